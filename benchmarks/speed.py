"""One REST call on a warm server against R's call on data that it already holds, with both answers checked.

Each timed call is the first fit of a freshly uploaded dataset. Times are medians, and only their ratio matters.
"""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import polars as pl
from scipy import special
from workloads import correlated, unrelated, wave

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, running_server

AT = np.linspace(0.01, 0.99, 99)
LOGISTIC = {"family": "binomial"}


@dataclass(frozen=True)
class Row:
    name: str
    data: partial
    method: str
    request: dict
    peer: str


def spline(name, request, peer):
    data = partial(wave, 10**6, binary="family" in request)
    return Row(f"Smoothing spline, 1,000,000 rows, {name}", data, "smoothing-spline", request, peer)


def lasso(name, n, p, request, peer):
    return Row(f"{name}, {n:,} × {p:,}", partial(correlated, n, p, binary="family" in request), "path", request, peer)


ROWS = [
    spline("GCV", {"select": "gcv"}, "smooth.spline(x, y)"),
    spline("df 12", {"df": 12}, "smooth.spline(x, y, df = 12)"),
    spline("logistic, REML", LOGISTIC, "bam(y ~ s(x, bs = 'cr', k = 40), family = binomial, discrete = TRUE)"),
    lasso("Lasso path", 100_000, 200, {}, "glmnet(x, y)"),
    lasso("Lasso path", 5_000, 1_000, {}, "glmnet(x, y)"),
    lasso("Lasso path", 200, 20_000, {"select": "bic"}, "glmnet(x, y)"),
    lasso("10-fold lasso", 100_000, 200, {"cv": {}}, "cv.glmnet(x, y)"),
    lasso("10-fold lasso", 5_000, 1_000, {"cv": {}}, "cv.glmnet(x, y)"),
    lasso("Logistic lasso path", 100_000, 200, LOGISTIC, "glmnet(x, y, family = 'binomial')"),
    Row("Best subsets, 1,000 × 40", partial(unrelated, 1000, 40), "subset", {}, "regsubsets(x, y, nvmax = 40)"),
]


def run_peer(table, call, repeats, folder):
    table.T.tofile(folder / "table")
    script = Path(__file__).with_name("peers.R")
    command = [os.environ["RSCRIPT"], script, folder / "table", str(table.shape[1]), call, str(repeats)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def run_batten(api, table, method, request, repeats):
    names = [f"x{j}" for j in range(table.shape[1] - 1)]
    pl.DataFrame(table, schema=[*names, "y"], orient="row").write_parquet(file := io.BytesIO())
    seconds = []
    for _ in range(repeats):
        data = api.upload(file.getvalue())["id"]
        start = time.perf_counter()
        reply = api.send(f"fits/{method}", data=data, y="y", **request)
        seconds.append(time.perf_counter() - start)
        api.client.delete(f"/api/v1/datasets/{data}")
    return statistics.median(seconds), reply.raise_for_status().json()


def worst_violation(table, lambdas, intercepts, slopes, binary):
    """The lasso's optimality conditions, as a share of λ, over the whole path."""
    x, y = table[:, :-1], table[:, -1:]
    link = np.array(intercepts) + x @ slopes.T
    pull = ((x - x.mean(axis=0)).T @ (y - (special.expit(link) if binary else link)) / len(x)).T / x.std(axis=0)
    lam = np.array(lambdas)[:, None]
    return (np.where(slopes == 0, np.abs(pull) - lam, np.abs(pull - lam * np.sign(slopes))) / lam).max()


def measure(api, row, repeats, folder):
    """The two times, a sentence on accuracy, and whether Batten's answer is right."""
    table = row.data()
    peer = run_peer(table, row.peer, repeats, folder)
    if row.method == "path":
        seconds, fit = run_batten(api, table, "path", row.request | {"lambdas": peer["lambdas"]}, repeats)
        zeros = [0] * len(fit["lambdas"])
        slopes = np.array([fit["coefficients"].get(f"x{j}", zeros) for j in range(table.shape[1] - 1)]).T
        ours, theirs = (
            worst_violation(table, side["lambdas"], side["intercepts"], np.array(b), "family" in row.request)
            for side, b in ((fit, slopes), (peer, peer["slopes"]))
        )
        return seconds, peer["seconds"], f"optimality {ours:.0e}; R's {theirs:.0e}", ours <= 1e-6
    if row.method == "subset":
        seconds, fit = run_batten(api, table, "subset", row.request, repeats)
        gap = np.abs(np.array([size["rss"] for size in fit["sizes"][1:]]) / peer["rss"] - 1).max()
        return seconds, peer["seconds"], f"each size's RSS within {gap:.0e} of R's", fit["proved"] and gap < 1e-9
    seconds, fit = run_batten(api, table, row.method, row.request | {"x": "x0", "at": {"x0": AT}}, repeats)
    # R thins the knots and stops its search sooner, so the two agree only to a fraction of a standard error.
    gap = np.sqrt(np.mean(((np.array(fit["predictions"]["link"]) - peer["link"]) / fit["predictions"]["se"]) ** 2))
    return seconds, peer["seconds"], f"df {fit['df']:.2f}; R's {peer['df']:.2f}; curves {gap:.2f} SE apart", gap < 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("match", nargs="?", default="", help="only rows whose name holds this text")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    wrong = []
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(folder) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=600) as client,
    ):
        print("| Workload | Peer | Batten | Peer's time | Faster by | Accuracy |\n|---|---|---|---|---|---|")
        for row in (row for row in ROWS if arguments.match in row.name):
            ours, theirs, accuracy, right = measure(Api(client), row, arguments.repeats, Path(folder))
            peer = row.peer.split("(")[0]
            print(
                f"| {row.name} | `{peer}` | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f}× | {accuracy} |",
                flush=True,
            )
            wrong += [] if right else [row.name]
    return f"Wrong answers: {wrong}" if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
