"""The time and peak memory of every method and family at two sizes a factor of ten apart, through a REST call."""

import argparse
import io
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx
import page
from uploads import memory
from workloads import COX, as_frame, correlated, four, recast, series, subjects, wave

from batten.families import FAMILIES
from batten.methods import BY_NAME

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, served

SMOOTHS = [{"kind": "smooth", "column": f"x{j}"} for j in range(4)]
RANDOM = {"kind": "random", "column": "x1"}
RESPONSES = {"poisson": "counts", "negative-binomial": "counts", "gamma": "costs", "tweedie": "counts", "cox": "times"}
RESPONSES |= {"multinomial": "classes", "ordinal": "classes"}
OTHERS = [family for family in FAMILIES if family != "gaussian"]
FIFTY, TWENTY = partial(correlated, p=50), partial(correlated, p=20)
SPLINE_BYTES, PATH_BYTES = 300, 3 * 50 * 8
SLOW_SECONDS = 2


class Case(NamedTuple):
    """`rows` is the larger size. From 100,000 rows a fit may add at `most` so many bytes for each."""

    name: str
    workload: Callable
    rows: int
    method: str
    request: dict
    family: str = "gaussian"
    most: int | None = None

    def table(self, n):
        if self.family in RESPONSES:
            return recast(RESPONSES[self.family], self.workload, n)
        return self.workload(n, binary=True) if self.family == "binomial" else self.workload(n)

    @property
    def fields(self):
        return self.request | (COX if self.family == "cox" else {"family": self.family})


CASES = [
    *(
        Case("Smoothing spline", wave, 10**6, "smoothing-spline", {"x": "x0"}, family, SPLINE_BYTES)
        for family in ("gaussian", "binomial", "poisson", "negative-binomial", "gamma", "tweedie")
    ),
    Case("Smoothing spline, a series", series, 10**6, "smoothing-spline", {"x": "x0"}, most=SPLINE_BYTES),
    Case("Regression spline", wave, 10**6, "regression-spline", {"x": "x0"}),
    Case("Four smooths", four, 10**6, "additive", {"x": SMOOTHS}),
    *(Case("Four smooths", four, 200_000, "additive", {"x": SMOOTHS}, family) for family in OTHERS),
    Case("A smooth and subjects", subjects, 500_000, "additive", {"x": [SMOOTHS[0], RANDOM]}),
    Case("10-fold lasso, 50 columns", FIFTY, 500_000, "path", {"cv": {}}, most=PATH_BYTES),
    *(Case("Lasso, 50 columns", FIFTY, 100_000, "path", {}, family, PATH_BYTES) for family in OTHERS),
    Case("LARS, 50 columns", FIFTY, 500_000, "lars", {}, most=PATH_BYTES),
    Case("Best subsets, 20 columns", TWENTY, 500_000, "subset", {}),
    Case("MARS", four, 100_000, "mars", {}),
    *(Case("CART", four, 500_000, "cart", {}, family) for family in ("gaussian", "multinomial")),
    Case("MART", four, 100_000, "mart", {}),
]
assert {case.method for case in CASES} == set(BY_NAME)


def upload(api, case, n):
    as_frame(case.table(n), case.fields).write_parquet(file := io.BytesIO())
    return api.upload(file.getvalue())["id"]


def measure(case, sizes):
    """For each size, the median time, and what the first fit adds to the memory of a fresh server with the tables.
    The smaller goes first, so whatever its fits keep counts against the larger."""
    with (
        tempfile.TemporaryDirectory() as folder,
        served(folder) as (url, server),
        httpx.Client(base_url=url, trust_env=False, timeout=600) as client,
    ):
        api, found = Api(client), []
        tables = [upload(api, case, n) for n in sizes]
        time.sleep(1.5)  # Polars gives the upload's memory back after a while.
        before = memory(server.pid, "VmRSS")
        for data in tables:
            Path(f"/proc/{server.pid}/clear_refs").write_text("5")
            seconds, added = [], None
            # The server's first fit may load kernels, so only the larger size can do with one.
            while len(seconds) < 3 and not (found and sum(seconds) > SLOW_SECONDS):
                began = time.perf_counter()
                api.fit(case.method, data, y="y", **case.fields)
                seconds.append(time.perf_counter() - began)
                added = added or max(memory(server.pid, "VmHWM") - before, 1)
            found.append((statistics.median(seconds), added))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("match", nargs="?", default="", help="only fits whose name or family holds this text")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows")
    arguments, failed, lines = parser.parse_args(), [], []
    for case in (one for one in CASES if arguments.match in f"{one.name}, {one.family}"):
        n = round(case.rows * arguments.scale / 200) * 200
        (quick, small), (seconds, added) = measure(case, [n // 10, n])
        lines.append(
            f"{case.name} | {case.family} | {n:,} | {seconds:.2f} s | {seconds / quick:.1f}× | "
            f"{added / 1e6:,.0f} MB | {added / small:.1f}× | {added // n:,}"
        )
        print(lines[-1], file=sys.stderr)
        if seconds > 13 * quick or added > 11 * small or (case.most and n >= 10**5 and added > case.most * n):
            failed.append((case.name, case.family))
    if not arguments.match and arguments.scale == 1:
        heads = "Fit | Family | Rows | Time | Against a tenth | Memory added | Against a tenth | Bytes a row"
        page.publish("growth", page.table(heads, lines))
    return f"Past the bounds: {failed}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
