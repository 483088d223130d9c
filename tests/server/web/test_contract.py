"""The OpenAPI document: that it changes only on purpose, and that the API keeps to it."""

import json
import os

from support import DATA
from support.fuzzing import fuzz

SNAPSHOT = DATA / "openapi.json"


def test_the_document_is_as_recorded(api):
    """Adding is allowed; removing or renaming breaks programs. BATTEN_TEST_RECORD=1 records it anew."""
    document = api.client.get("/openapi.json").json()
    del document["info"]["version"]
    if os.environ.get("BATTEN_TEST_RECORD"):
        parts = {f"paths {path}": item for path, item in document["paths"].items()}
        parts |= {f"schemas {name}": schema for name, schema in document["components"]["schemas"].items()}
        SNAPSHOT.write_text("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in parts.items()) + "\n}\n")
    recorded = json.loads(SNAPSHOT.read_text(encoding="utf-8"))
    for kind, found in ("paths", document["paths"]), ("schemas", document["components"]["schemas"]):
        assert found == {name.split(" ", 1)[1]: part for name, part in recorded.items() if name.startswith(kind)}


def test_generated_requests_get_no_fault_and_no_reply_outside_the_schema(server, tmp_path):
    done = fuzz(server, tmp_path, examples=3, phases="examples,fuzzing", only="models|jobs|datasets|smoothing-spline$")
    assert done.passed, done.report
    assert len(done.statuses) >= 17 and done.never_succeeded == {}
