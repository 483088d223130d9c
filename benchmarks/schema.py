"""Schemathesis over the whole API: no 500, and no reply outside the schema."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import running_server
from support.fuzzing import fuzz

with tempfile.TemporaryDirectory() as folder, running_server(folder) as url:
    done = fuzz(url, Path(folder), examples=int(sys.argv[1]) if len(sys.argv) > 1 else 50)
print(done.stdout)
sys.exit(done.returncode)
