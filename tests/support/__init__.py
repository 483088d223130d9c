"""Helpers that tests share."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
from fastapi.testclient import TestClient

from batten.server.web.app import create_app
from batten.settings import Settings

DATA = Path(__file__).parents[1] / "data"
ROOT = Path(__file__).parents[2]


def strict_json(reply):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(reply.content, parse_constant=refuse)


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def close(got, want, tolerance):
    """Agreement relative to the largest wanted magnitude."""
    got, want = np.asarray(got, dtype=float), np.asarray(want, dtype=float)
    np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * np.abs(want).max(), equal_nan=False)


def assert_alike(got, want, tolerance=1e-11):
    """The same JSON, with numbers to a relative tolerance, and timings aside."""
    if isinstance(want, dict):
        assert got.keys() == want.keys()
        for name in want.keys() - {"seconds"}:
            assert_alike(got[name], want[name], tolerance)
    elif isinstance(want, list):
        for ours, theirs in zip(got, want, strict=True):
            assert_alike(ours, theirs, tolerance)
    else:
        assert got == want or (isinstance(want, float) and abs(got - want) <= tolerance * (abs(want) + 0.1)), (
            got,
            want,
        )


class Api:
    def __init__(self, client):
        self.client = client

    def send(self, route, **body):
        body = {name.rstrip("_"): value for name, value in body.items()}
        content = json.dumps(body, default=lambda array: array.tolist())
        return self.client.post(f"/api/v1/{route}", content=content, headers={"Content-Type": "application/json"})

    def post(self, route, **body):
        reply = self.send(route, **body)
        assert reply.status_code == 200, reply.text
        return strict_json(reply)

    def fit(self, method, data, **body):
        return self.post(f"fits/{method}", data=data, **body)

    def refusal(self, route, status=422, **body):
        return problem(self.send(route, **body), status)

    def get(self, route, **query):
        reply = self.client.get(f"/api/v1/{route}", params=query)
        assert reply.status_code == 200, reply.text
        return strict_json(reply)

    def send_file(self, content, **query):
        return self.client.post("/api/v1/datasets", content=content, params=query)

    def upload(self, content, **query):
        reply = self.send_file(content.read_bytes() if isinstance(content, Path) else content, **query)
        assert reply.status_code == 201, reply.text
        return strict_json(reply)

    def values(self, dataset):
        return self.get(f"datasets/{dataset['id']}/rows", limit=100_000)["columns"]


def problem(reply, status=422):
    """The detail of a refusal, which must be well-formed problem JSON."""
    assert reply.status_code == status, reply.text[:2000]
    assert reply.headers["content-type"] == "application/problem+json"
    body = strict_json(reply)
    assert body["status"] == status and body["code"] and isinstance(body["detail"], str)
    return body["detail"]


def eventually(condition, seconds=60):
    """Waits for it. A server that is not listening yet counts as false."""
    began = time.monotonic()
    while True:
        with suppress(httpx.ConnectError):
            if condition():
                return
        waited = time.monotonic() - began
        assert waited < seconds, "it never came true"
        # A long wait is for the compiler, which needs the cores.
        time.sleep(0.02 if waited < 5 else 0.1)


@contextmanager
def application(data_dir, **settings):
    """The application in this process."""
    with TestClient(create_app(Settings(data_dir=data_dir, **settings)), "http://localhost") as client:
        yield Api(client)


@contextmanager
def served(data_dir, *flags, python=sys.executable, ready=True, log="warning", errors=None):
    """The address and process of a real `batten serve`."""
    command = [python, "-m", "batten", "serve", "--port", "0", "--no-browser", "--data-dir", str(data_dir), *flags]
    with subprocess.Popen(
        [*command, "--log-level", log], stdout=subprocess.PIPE, stderr=errors, text=True, cwd=data_dir
    ) as process:
        try:
            url = re.search(r"http://[\d.:]+", process.stdout.readline())[0]
            with httpx.Client(timeout=300, trust_env=False) as client:
                eventually(lambda: client.get(f"{url}/healthz").status_code == 200 or not ready, 600)
            yield url, process
        finally:
            process.terminate()


@contextmanager
def running_server(*arguments, **more):
    with served(*arguments, **more) as (url, _):
        yield url
