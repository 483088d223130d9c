"""Fifty clients mix uploads, fits and predictions. Every answer must be right or a 429, and memory must stay level."""

import http.client
import json
import multiprocessing
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
from uploads import memory
from workloads import correlated, wave

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import served

CLIENTS, SECONDS = 50, 120
FITS = {
    "smoothing-spline": {"x": "x0"},
    "additive": {"x": [{"kind": "smooth", "column": f"x{j}"} for j in range(4)]},
    "path": {"cv": {}},
}


class Caller:
    """A lean client, since it shares the cores with the server."""

    def __init__(self, url):
        self.connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=120)
        self.close = self.connection.close

    def call(self, verb, route, body=None):
        headers = {"Content-Type": "application/json"} if isinstance(body, dict) else {}
        content, began = json.dumps(body).encode() if headers else body, time.perf_counter()
        self.connection.request(verb, route if route[0] == "/" else f"/api/v1/{route}", content, headers)
        reply = self.connection.getresponse()
        text, self.seconds = reply.read(), time.perf_counter() - began
        if reply.status == 429:
            self.retry_after = int(reply.headers["Retry-After"])
            return None
        assert reply.status < 300, text
        return json.loads(text or "{}")


def as_csv(table):
    names = [*(f"x{j}" for j in range(table.shape[1] - 1)), "y"]
    return "\n".join([",".join(names), *(",".join(map(repr, row)) for row in table.tolist())]).encode()


ROW = {f"x{j}": [0.3] for j in range(20)}


def busy(url, seed, file, dataset, known):
    rng, counts, end = random.Random(seed), Counter(), time.monotonic() + SECONDS
    while time.monotonic() < end:
        kind, method = rng.choice(["upload", "fit", "fit", "predict", "predict"]), rng.choice(list(FITS))
        with closing(Caller(url)) as caller:
            if kind == "upload":
                if answer := caller.call("POST", "datasets", file):
                    assert answer["columns"] == known["columns"]
                    caller.call("DELETE", f"datasets/{answer['id']}")
            else:
                fit = {"data": dataset, "y": "y", "at": ROW} | FITS[method]
                route, body = (f"fits/{method}", fit) if kind == "fit" else (f"models/{method}/predict", {"data": ROW})
                if answer := caller.call("POST", route, body):
                    np.testing.assert_allclose(answer["predictions"]["mean"], known[method], rtol=1e-12)
                assert answer or kind == "fit"
        counts[kind if answer else "429"] += 1
        time.sleep(0 if answer else min(caller.retry_after, 3))
    return counts


def crowd(*arguments):
    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(lambda seed: busy(arguments[0], seed, *arguments[1:]), range(CLIENTS)), Counter())


def summary(seconds):
    return " | ".join(f"{1000 * value:.2f} ms" for value in np.quantile(seconds, [0.5, 0.99]))


def main():
    with tempfile.TemporaryDirectory() as folder, served(folder) as (url, server), closing(Caller(url)) as caller:
        file = as_csv(correlated(20_000, 20))
        dataset = caller.call("POST", "datasets", file)
        known = {"columns": dataset["columns"]}
        for method, request in FITS.items():
            body = {"data": dataset["id"], "y": "y", "at": ROW, "save_as": method} | request
            known[method] = caller.call("POST", f"fits/{method}", body)["predictions"]["mean"]
        large = caller.call("POST", "datasets", as_csv(wave(10**6)))["id"]
        caller.call("POST", "fits/smoothing-spline", {"data": large, "x": "x0", "y": "y", "df": 12, "save_as": "large"})

        def timed(route, body=None):
            caller.call("POST" if body else "GET", route, body)
            return caller.seconds

        seconds, sizes = [], []
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            load = pool.submit(crowd, url, file, dataset["id"], known)
            while not load.done():
                seconds.append([timed("models/large/predict", {"data": {"x0": [0.3]}}), timed("/healthz")])
                sizes.append(memory(server.pid, "VmRSS") / 1e6)
                time.sleep(0.02)
            counts = load.result()
        print("| Under load | Median | 99th percentile |\n|---|---|---|")
        for name, own in zip(("A spline of 1,000,000 knots", "`GET /healthz`"), np.array(seconds).T, strict=True):
            print(f"| {name} | {summary(own)} |")
        quarters = [f"{np.median(part):.0f}" for part in np.array_split(sizes, 4)]
        print(f"\nAnswers, all right: {dict(counts)}. Memory in each quarter of the run: {', '.join(quarters)} MB.")


if __name__ == "__main__":
    main()
