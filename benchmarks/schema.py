"""The long fuzz run, over the whole API: no 500, no reply outside the schema, and success for what is valid.

Its argument is the number of examples for each operation.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import ROOT, running_server
from support.fuzzing import fuzz

examples = int(sys.argv[1]) if len(sys.argv) > 1 else 50
with tempfile.TemporaryDirectory() as folder, running_server(folder) as url:
    done = fuzz(url, Path(folder), examples)
print(done.report)
for operation, statuses in done.never_succeeded.items():
    print(f"{operation} never succeeded: {dict(statuses)}")
valid = subprocess.run(
    [sys.executable, "-m", "pytest", "tests/server/web/test_valid_requests.py"],
    cwd=ROOT,
    env=os.environ | {"BATTEN_TEST_EXAMPLES": str(examples)},
)
sys.exit(not done.passed or bool(done.never_succeeded) or valid.returncode)
