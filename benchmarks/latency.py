"""The times to start and to draw a first curve, and that of a one-row prediction against `GET /healthz`.

For the predictions the server logs as it does by default.
"""

import compileall
import os
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import httpx
import numpy as np
import page
from load import FITS, ROW, Caller, as_csv, summary
from workloads import correlated, wave

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, eventually, served

CALLS = {
    "`GET /healthz`": (None, 0),
    "A spline of 1,000,000 knots": ("large", 1),
    "Four smooths, with bands": ("additive", 4),
    "A lasso of 20 columns": ("path", 20),
}


def start(folder):
    began = time.perf_counter()
    with served(folder):
        return time.perf_counter() - began


def first_curve(folder):
    """The seconds from the command to what the page draws for a small file, and to `/healthz`."""
    file, began = as_csv(wave(200)), time.perf_counter()
    with (
        served(folder, ready=False) as (url, _),
        httpx.Client(base_url=url, timeout=300, trust_env=False) as client,
    ):
        api = Api(client)
        suggested = api.get(f"datasets/{api.upload(file)['id']}/suggestion")
        assert api.post(f"fits/{suggested['method']}", **suggested["request"], figures=True)["figures"]
        drawn = time.perf_counter() - began
        eventually(lambda: client.get("/healthz").status_code == 200, 600)
        return drawn, time.perf_counter() - began


def first_minute():
    """The first curve and `/healthz` with no kernel compiled, and the first curve with all of them cached."""
    with tempfile.TemporaryDirectory() as kernels, patch.dict(os.environ, NUMBA_CACHE_DIR=kernels):
        runs = []
        for _ in range(4):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(first_curve(folder))
    return *runs[0], statistics.median(drawn for drawn, _ in runs[1:])


def predictions(caller):
    # Both are made first, since the server closes a connection that stays idle for 5 s.
    files = as_csv(correlated(20_000, 20)), as_csv(wave(10**6))
    small, large = (caller.call("POST", "datasets", file)["id"] for file in files)
    for method, request in FITS.items():
        caller.call("POST", f"fits/{method}", {"data": small, "y": "y", "save_as": method} | request)
    caller.call("POST", "fits/smoothing-spline", {"data": large, "x": "x0", "y": "y", "save_as": "large"})

    def timed(model, columns):
        row = {"data": dict(list(ROW.items())[:columns])}
        caller.call(*(("POST", f"models/{model}/predict", row) if model else ("GET", "/healthz")))
        return caller.seconds

    return np.array([[timed(*call) for call in CALLS.values()] for _ in range(3000)])[100:].T


def main():
    # As pip does for an install that is not editable, even where Python is told to write no bytecode.
    compileall.compile_dir(Path(__file__).parents[1] / "app", quiet=1)
    fresh, compiled, cached = first_minute()
    with tempfile.TemporaryDirectory() as folder:
        starting = statistics.median(start(folder) for _ in range(5))
        with (
            Path(os.devnull).open("w") as nowhere,
            served(folder, log="info", errors=nowhere) as (url, _),
            closing(Caller(url)) as caller,
        ):
            seconds = predictions(caller)
    ratios = np.median(seconds, axis=1) / np.median(seconds[0])
    lines = [f"{name} | {summary(own)} | {ratio:.1f}×" for name, own, ratio in zip(CALLS, seconds, ratios, strict=True)]
    words = (
        f"From the command to `/healthz` takes {starting:.2f} s with the kernels cached, and to the first curve of a "
        f"small file {cached:.1f} s. In a fresh install that curve takes {fresh:.1f} s, or {fresh / cached:.1f} times "
        f"as long, and the last kernel is compiled after {compiled:.0f} s."
    )
    page.publish("latency", page.table("Alone | Median | 99th percentile | Against `/healthz`", lines) + f"\n\n{words}")
    return "Too slow." if ratios.max() > 2 or starting >= 3 or fresh > 5 * cached else 0


if __name__ == "__main__":
    sys.exit(main())
