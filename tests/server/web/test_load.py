"""Limits on predictions, bodies and time; health; and a shutdown."""

import socket
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
from support import Api, application, eventually, problem, served
from support.jobs import ENDLESS, NILE, start

from batten import progress
from batten.data.files.isolation.pool import CHILDREN
from batten.server.service import queue
from batten.server.web import fits, predictions

JSON = {"Content-Type": "application/json"}
YEARS = {"data": {"year": [1900] * 100}}


def gauge(api, name, value):
    return f"batten_{name} {value}.0" in api.client.get("/metrics").text


def peak_of(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture
def gate(monkeypatch):
    """While it is shut, predictions wait."""
    opened, predict_rows = threading.Event(), predictions.predict_rows

    def held(*arguments):
        while not opened.wait(0.01):
            progress.checkpoint()
        return predict_rows(*arguments)

    monkeypatch.setattr(predictions, "predict_rows", held)
    yield opened
    opened.set()


def test_predictions_queue_apart_from_fits(tmp_path, api, gate):
    with application(tmp_path, workers=1, queue_length=0) as api, ThreadPoolExecutor() as pool:
        api.post("fits/smoothing-spline", **NILE, save_as="nile")
        first = pool.submit(api.post, "models/nile/predict", **YEARS)
        eventually(lambda: gauge(api, "predictions_running", 1))
        reply = api.send("models/nile/predict", **YEARS)
        assert "queue is full" in problem(reply, 429) and int(reply.headers["retry-after"]) >= 1
        api.post("fits/smoothing-spline", **NILE)
        gate.set()
        assert len(first.result()["predictions"]["mean"]) == 100


@pytest.fixture(scope="module")
def levels():
    rng, g = np.random.default_rng(0), np.arange(1500) % 300
    return {"x": rng.uniform(size=1500), "g": [f"g{k}" for k in g], "y": np.sin(g) + rng.normal(size=1500)}


@pytest.mark.parametrize(("method", "fields"), [("additive", {"x": ["x", "g"]}), ("path", {"lambdas": [0.001]})])
def test_new_rows_never_become_one_matrix(api, levels, method, fields):
    rows = 60_000
    new = {"x": [0.5] * rows, "g": levels["g"][:300] * (rows // 300)}
    for call in (
        lambda: api.fit(method, levels, y="y", at=new, save_as="levels", **fields),
        lambda: api.post("models/levels/predict", data=new),
    ):
        answer, peak = peak_of(call)
        mean = answer["predictions"]["mean"]
        assert peak < 8 * rows * 300 and mean[-300:] == pytest.approx(mean[:300], abs=1e-12)


@pytest.mark.parametrize("route", ["models/nile/predict", "fits/additive", "compare", "models"])
@pytest.mark.parametrize(
    "body",
    [
        '{"data": [' + "1," * 100_000 + "1]}",
        '{"data": {"x": [' + "[]," * 100_000 + "1]}}",
        '{"data": "a", "y": "y", "x": [' + "{}," * 100_000 + "1]}",
        '{"data": "a", ' + "".join(f'"k{k}": 1,' for k in range(20_000)) + '"y": "y"}',
    ],
    ids=["rows", "cells", "terms", "fields"],
)
def test_a_complaint_costs_little_more_than_parsing(api, route, body):
    api.post("fits/smoothing-spline", **NILE, save_as="nile")
    body = '{"format": "batten-model", "format_version": 2, ' + body[1:] if route == "models" else body
    reply, peak = peak_of(lambda: api.client.post(f"/api/v1/{route}", content=body, headers=JSON))
    assert len(problem(reply)) < 1000 and peak < 60 * len(body)


def test_bodies_share_the_memory(tmp_path, api, gate):
    with application(tmp_path, memory_bytes=3 * 10**7) as api, ThreadPoolExecutor() as pool:
        api.post("fits/smoothing-spline", **NILE, save_as="nile")
        assert "This JSON would need" in api.refusal("models/nile/predict", 413, data=[{}] * 200_000)
        large = {"data": {"year": [1900] * 100, "note": ["x" * 25_000] * 100}}
        first = pool.submit(api.post, "models/nile/predict", **large)
        eventually(lambda: gauge(api, "predictions_running", 1))
        assert "other large requests" in api.refusal("models/nile/predict", 429, **large)
        gate.set()
        assert first.result() == api.post("models/nile/predict", **large)


def test_a_fit_has_a_ceiling_on_its_time_and_an_upload_has_its_own(tmp_path, api):
    with application(tmp_path, fit_seconds=0.001) as api:
        assert "BATTEN_FIT_SECONDS" in api.refusal("fits/subset", 413, **ENDLESS)
        api.upload("x,y\n" + "1,2\n" * 10_000)


def test_a_panic_gives_its_place_back(tmp_path, monkeypatch):
    class Panic(BaseException):
        pass

    def panic(*_):
        raise Panic

    with application(tmp_path, workers=1, queue_length=0) as api:
        monkeypatch.setattr(fits, "run_fit", panic)
        for _ in range(2):
            api.refusal("fits/smoothing-spline", 500, **NILE)


def test_health_fails_while_no_work_can_be_done(tmp_path, api, monkeypatch):
    deaf = threading.Event()
    monkeypatch.setattr(fits, "run_fit", lambda *_: deaf.wait(30) and progress.checkpoint())
    monkeypatch.setattr(queue, "_STUCK_SECONDS", 0)
    with application(tmp_path, workers=1, queue_length=0) as api:

        def health():
            return api.client.get("/healthz")

        job = start(api)
        eventually(lambda: health().status_code == 200)
        api.client.app.state.context.queue.cancel(api.client.app.state.context.queue.running[0])
        assert "will not stop" in problem(health(), 503)
        deaf.set()
        assert api.get(job, wait=30)["status"] == "cancelled" and health().status_code == 200
        with monkeypatch.context() as patch:
            patch.setattr(type(CHILDREN), "healthy", property(lambda _: False, lambda *_: None), raising=False)
            assert "reads files" in problem(health(), 503)
        (tmp_path / "batten.db").unlink()
        assert "data directory" in problem(health(), 503) and health().json()["code"] == "unhealthy"


def test_a_caller_who_hangs_up_cancels_the_prediction(server, levels):
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        api, address = Api(client), urlsplit(server)
        terms = ["x", "g", {"kind": "interaction", "terms": ["x", "g"]}]
        api.fit("additive", levels, y="y", x=terms, noise="plain", save_as="slow")
        body = b"x,g\n" + b"0.5,g1\n" * 900_000
        head = f"POST /api/v1/models/slow/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        with socket.create_connection((address.hostname, address.port)) as caller:
            caller.sendall(head.encode() + body)
            eventually(lambda: gauge(api, "predictions_running", 1))
        eventually(lambda: gauge(api, "predictions_running", 0))
        assert 'route="/api/v1/models/{id}/predict",status="409"' in client.get("/metrics").text


def test_a_shutdown_lets_an_upload_end_and_tells_one_that_does_not(tmp_path, api):
    head = b"POST /api/v1/datasets HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 8\r\n\r\n"
    with served(tmp_path, "--shutdown-seconds", "4", ready=False) as (url, process):
        address = urlsplit(url).hostname, urlsplit(url).port
        with socket.create_connection(address, 30) as slow, socket.create_connection(address, 30) as stalled:
            for caller in slow, stalled:
                caller.sendall(head)
                assert b" 100 " in caller.recv(100)
            process.terminate()
            threading.Event().wait(1.5)
            slow.sendall(b"x,y\n1,2\n")
            assert b" 201 " in slow.recv(20) and b" 503 " in stalled.recv(20)
