"""Schemathesis against a running Batten."""

import subprocess
import sys
from pathlib import Path

import httpx

_CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Made-up ids and columns are refused at the door, so most are swapped for real ones.
_HOOKS = """
import zlib
import schemathesis

NUMBERS = ["flipper_length_mm", "bill_length_mm", "bill_depth_mm"]

def real(node, turn):
    if isinstance(node, list):
        return [real(item, turn + i) for i, item in enumerate(node)]
    if not isinstance(node, dict):
        return NUMBERS[turn % 3] if isinstance(node, str) else node
    named = {"x", "column", "columns", "terms", "along"}
    return {key: real(value, turn) if key in named else value for key, value in node.items()}

@schemathesis.hook
def map_case(context, case):
    turn, path = zlib.crc32(repr((case.body, case.query, case.path_parameters)).encode(errors="replace")), case.path
    if turn % 4 and "{id}" in path and case.method.upper() != "DELETE" and "jobs" not in path:
        case.path_parameters = {"id": "mass" if "models" in path else "example-penguins"}
    if turn % 4 and isinstance(case.body, dict) and "data" in case.body:
        case.body = real(case.body, turn) | {"data": "example-penguins"}
        for field, column in ("y", "body_mass_g"), ("by", "species"):
            if field in case.body:
                case.body[field] = column
        for field in ["weights", "offset", "where", "event", "at"][: turn % 7]:
            case.body.pop(field, None)
    return case
"""


def fuzz(url, folder, examples, phases="examples,coverage,fuzzing", only="."):
    body = {"data": "example-penguins", "x": "flipper_length_mm", "y": "body_mass_g", "save_as": "mass"}
    httpx.post(f"{url}/api/v1/fits/smoothing-spline", json=body, trust_env=False, timeout=60).raise_for_status()
    (folder / "hooks.py").write_text(_HOOKS)
    (folder / "schemathesis.toml").write_text('hooks = "hooks.py"\n')
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json", "--seed", "0"]
    command += ["--checks", _CHECKS, "--phases", phases, "--max-examples", str(examples), "--include-path-regex", only]
    command += ["--generation-database", "none", "--suppress-health-check", "all", "--request-timeout", "120"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)
