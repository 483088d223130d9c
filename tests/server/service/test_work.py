"""The queue, jobs, cancelling and the limit on memory."""

import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest
from support import Api, application, eventually, problem, served
from support.jobs import ASYNC, ENDLESS, NILE, start

from batten import progress
from batten.data.table import assemble
from batten.methods import METHODS
from batten.server.service import memory
from batten.server.service.fits import run_fit
from batten.server.web import fits


@pytest.fixture
def gate(monkeypatch):
    """While it is shut, fits stop half way."""
    opened = threading.Event()

    def held(*arguments):
        progress.advance(0.5)
        while not opened.wait(0.01):
            progress.checkpoint()
        return run_fit(*arguments)

    monkeypatch.setattr(fits, "run_fit", held)
    return opened


def test_a_job_ends_as_the_call_would_have(api):
    job = api.get(route := start(api), wait=30)
    assert (job["status"], job["progress"], job["result"]) == (
        "succeeded",
        1,
        api.post("fits/smoothing-spline", **NILE),
    )
    assert api.client.delete(f"/api/v1/{route}").json()["status"] == "succeeded"
    assert "No job" in problem(api.client.get(f"/api/v1/{route}"), 404)
    job = api.get(start(api, body=NILE | {"x": "yaer"}), wait=30)
    assert (job["status"], job["error"]["code"]) == ("failed", "unknown-column")
    patient = api.client.post("/api/v1/fits/smoothing-spline", json=NILE, headers={"Prefer": "wait=30, respond-async"})
    assert patient.status_code == 200


def test_a_full_queue_refuses_fits_and_delays_no_prediction(tmp_path, gate):
    with application(tmp_path, workers=1, queue_length=1) as api:
        gate.set()
        api.post("fits/smoothing-spline", **NILE, save_as="nile")
        gate.clear()
        first, second = start(api, body=NILE | {"save_as": "never"}), start(api)
        eventually(lambda: api.get(first)["progress"] == 0.5)
        assert [api.get(job)["status"] for job in (first, second)] == ["running", "queued"]
        for reply in api.send("fits/smoothing-spline", **NILE), api.send_file("a\n1\n"):
            assert "queue is full" in problem(reply, 429) and int(reply.headers["retry-after"]) >= 1
        for rows in 1, 1000:
            assert len(api.post("models/nile/predict", data={"year": [1900] * rows})["predictions"]["mean"]) == rows
        assert "batten_work_waiting 1.0" in api.client.get("/metrics").text
        assert api.client.delete(f"/api/v1/{first}").json()["status"] == "cancelled"
        gate.set()
        assert api.get(second, wait=30)["status"] == "succeeded"
        assert api.get(first)["error"]["code"] == "cancelled" and api.get("models")["total"] == 1


def test_fits_take_turns_with_the_memory_or_are_refused(tmp_path, gate, monkeypatch):
    with application(tmp_path, memory_bytes=3 * 10**6) as api:
        wide = {
            "data": "example-breast-cancer",
            "y": "mean_area",
            "x": [{"kind": "smooth", "column": "mean_radius", "k": 400}],
        }
        reply = api.client.post("/api/v1/fits/additive", json=wide, headers=ASYNC)
        assert "BATTEN_MEMORY_BYTES" in problem(reply, 413)
        sizes = iter([2 * 10**6, 2 * 10**6, 10**6])
        monkeypatch.setattr(memory, "for_fit", lambda *_: next(sizes))
        jobs = [start(api) for _ in range(3)]
        assert [api.get(job)["status"] for job in jobs] == ["running", "queued", "running"]
        gate.set()
        assert [api.get(job, wait=30)["status"] for job in jobs] == ["succeeded"] * 3


SMOOTHS = [{"kind": "smooth", "column": f"x{j}", "k": 10} for j in range(3)]
LOGISTIC = {"y": "z", "family": "binomial"}
SIZED = [
    ("smoothing-spline", 40_000, 1, {"x": "x0"}),
    ("smoothing-spline", 20_000, 1, {"x": "x0", "df": 5} | LOGISTIC),
    ("regression-spline", 20_000, 1, {"x": {"kind": "bspline", "column": "x0", "df": 20}}),
    ("additive", 10_000, 3, {"x": SMOOTHS} | LOGISTIC),
    ("path", 20_000, 30, {"cv": {}}),
    ("path", 100, 3_000, {"select": "bic"}),
    ("path", 5_000, 20, {"cv": {"folds": 3}, "lambdas": [0.01]} | LOGISTIC),
    ("path", 10_000, 20, {"lambdas": [0.01]} | LOGISTIC | {"family": "multinomial"}),
    ("lars", 20_000, 20, {}),
    ("subset", 20_000, 12, {}),
    ("mars", 10_000, 4, {"max_size": 12}),
    ("cart", 10_000, 8, {"cv": {"folds": 3}}),
    ("mart", 10_000, 8, {"max_size": 10}),
]


class Watched(progress.Progress):
    """Notes the progress at each checkpoint, and cancels at the `last`."""

    def __init__(self, last=None):
        super().__init__()
        self.seen, self.last = [], last

    cancelled = property(
        lambda self: self.seen.append(self.done) or len(self.seen) >= (self.last or 1e99), lambda *_: None
    )


@pytest.mark.parametrize(("name", "n", "p", "more"), SIZED)
def test_a_fit_keeps_to_its_estimate_reports_progress_and_can_be_stopped(api, name, n, p, more):
    rng, method = np.random.default_rng(0), next(one for one in METHODS if one.name == name)
    x = rng.normal(size=(p, n))
    y = np.sin(x[0]) + x[-1] + rng.normal(size=n)
    columns = {f"x{j}": row for j, row in enumerate(x)} | {more.get("y", "y"): 1.0 * (y > 0) if "y" in more else y}
    table = assemble({name: ("number", values) for name, values in columns.items()}, n)
    request = method.request.model_validate({"data": "", "y": "y"} | more)
    tracemalloc.start()
    with progress.watching(whole := Watched()):
        run_fit(method, request, table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= memory.for_fit(method, request, table) <= 8 * peak
    assert whole.done == pytest.approx(1) and len(whole.seen) > 5
    with pytest.raises(progress.Cancelled), progress.watching(half := Watched(len(whole.seen) // 2)):
        run_fit(method, request, table)
    assert half.done < 0.96


def running(api):
    return "batten_work_running 1.0" in api.client.get("/metrics").text


def test_a_caller_who_hangs_up_cancels_the_fit(server):
    with httpx.Client(base_url=server, trust_env=False) as client, ThreadPoolExecutor() as pool:
        call = pool.submit(httpx.post, f"{server}/api/v1/fits/subset", json=ENDLESS, timeout=1.5, trust_env=False)
        eventually(lambda: running(Api(client)))
        assert isinstance(call.exception(), httpx.ReadTimeout)
        eventually(lambda: not running(Api(client)))


def test_work_cut_off_by_a_shutdown_or_a_crash_says_so(tmp_path):
    with (
        served(tmp_path, "--shutdown-seconds", "0.2") as (url, process),
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        api = Api(client)
        done = api.get(finished := start(api), wait=30)
        with ThreadPoolExecutor() as pool:
            call = pool.submit(api.send, "fits/subset", **ENDLESS)
            eventually(lambda: running(api))
            stopped = start(api, "subset", ENDLESS)
            process.terminate()
            assert "shut down" in problem(call.result(), 503)
        assert process.wait(30) in (0, -signal.SIGTERM)
    with (
        served(tmp_path, ready=False) as (url, process),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        killed = start(Api(client), "subset", ENDLESS)
        process.kill()
    with application(tmp_path) as api:
        assert api.get(finished) == done
        for job, cause in (stopped, "shut down"), (killed, "restarted"):
            assert api.get(job)["status"] == "interrupted" and cause in api.get(job)["error"]["detail"]
