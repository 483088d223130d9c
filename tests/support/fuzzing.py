"""Schemathesis against a running Batten."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import httpx

from support import Api
from support.jobs import start

_CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@dataclass
class Fuzzed:
    passed: bool
    report: str
    statuses: dict[str, Counter]

    @property
    def never_succeeded(self):
        """A refusal passes every check, so these operations were not really tested."""
        return {name: seen for name, seen in self.statuses.items() if not any(200 <= code < 300 for code in seen)}


def _with_examples(api):
    """The OpenAPI document, with examples for the operations that need something made by an earlier call."""
    for name in "mass", "spare":
        fit = api.fit("smoothing-spline", "example-penguins", x="flipper_length_mm", y="body_mass_g", save_as=name)
    kept = {"datasets": "example-nile", "models": "mass", "jobs": start(api).split("/")[1]}
    spare = {"datasets": api.upload("x\n1\n")["id"], "models": fit["model"]["id"], "jobs": start(api).split("/")[1]}
    document = api.client.get("/openapi.json").json()
    for path, operations in document["paths"].items():
        for verb, operation in operations.items():
            for parameter in operation.get("parameters", []):
                if parameter["in"] == "path":
                    value = (spare if verb == "delete" else kept)[path.split("/")[3]]
                    parameter["examples"] = {"real": {"value": value}}
    model = document["paths"]["/api/v1/models"]["post"]["requestBody"]["content"]["application/json"]
    model["example"] = api.get("models/spare/export", exact=True)
    return document


def fuzz(url, folder, examples, phases="examples,coverage,fuzzing", only="."):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        document = _with_examples(Api(client))
    (folder / "openapi.json").write_text(json.dumps(document))
    (folder / "statuses").write_text("")
    shutil.copy(Path(__file__).with_name("fuzzing_hooks.py"), folder / "hooks.py")
    (folder / "schemathesis.toml").write_text('hooks = "hooks.py"\n')
    command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json", "--url", url, "--seed", "0"]
    command += ["--checks", _CHECKS, "--phases", phases, "--max-examples", str(examples), "--include-path-regex", only]
    command += ["--generation-database", "none", "--suppress-health-check", "all", "--request-timeout", "120"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)

    paths = {path: verbs for path, verbs in document["paths"].items() if re.search(only, path)}
    statuses = {f"{verb.upper()} {path}": Counter() for path, verbs in paths.items() for verb in verbs}
    for line in (folder / "statuses").read_text(encoding="utf-8").splitlines():
        operation, status = line.rsplit(" ", 1)
        statuses[operation][int(status)] += 1
    return Fuzzed(done.returncode == 0, done.stdout + done.stderr, statuses)
