"""The time and peak memory of a fit at each tenfold size, through a REST call."""

import io
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
import page
from uploads import memory
from workloads import COX, as_frame, correlated, four, recast, wave

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, served

SMOOTHS = {"x": [{"kind": "smooth", "column": f"x{j}"} for j in range(4)]}
LOGISTIC = {"family": "binomial"}
# With the most bytes that a fit may add for each row.
FITS = [
    ("Smoothing spline", wave, 7, "smoothing-spline", {"x": "x0"}, 300),
    ("Logistic spline", lambda n: wave(n, True), 7, "smoothing-spline", {"x": "x0"} | LOGISTIC, 300),
    ("Four smooths", four, 6, "additive", SMOOTHS, None),
    ("10-fold lasso, 50 columns", lambda n: correlated(n, 50), 6, "path", {"cv": {}}, 3 * 50 * 8),
    ("Logistic lasso, 50 columns", lambda n: correlated(n, 50, True), 6, "path", LOGISTIC, 3 * 50 * 8),
    ("Four smooths, Cox", lambda n: recast("times", four, n), 6, "additive", SMOOTHS | COX, None),
    ("Cox lasso, 50 columns", lambda n: recast("times", correlated, n, 50), 6, "path", COX, 3 * 50 * 8),
]


def measure(table, method, request):
    """The median time, and the memory that a fresh server adds to that of the table for its first fit."""
    as_frame(table, request).write_parquet(file := io.BytesIO())
    with (
        tempfile.TemporaryDirectory() as folder,
        served(folder) as (url, server),
        httpx.Client(base_url=url, trust_env=False, timeout=600) as client,
    ):
        api, seconds, added = Api(client), [], None
        data = api.upload(file.getvalue())["id"]
        time.sleep(1.5)  # Polars gives the upload's memory back after a while.
        before = memory(server.pid, "VmRSS")
        Path(f"/proc/{server.pid}/clear_refs").write_text("5")
        for _ in range(3):
            began = time.perf_counter()
            api.fit(method, data, y="y", **request)
            seconds.append(time.perf_counter() - began)
            added = added or memory(server.pid, "VmHWM") - before
    return statistics.median(seconds), added


def main():
    failed, lines = [], []
    for name, make, largest, method, request, most in FITS:
        last = None
        for n in (10**power for power in range(largest - 2, largest + 1)):
            seconds, added = measure(make(n), method, request)
            longer, larger = (
                (f"{now / then:.1f}×" for now, then in zip((seconds, added), last, strict=True)) if last else ("", "")
            )
            lines.append(
                f"{name} | {n:,} | {seconds:.2f} s | {longer} | {added / 1e6:,.0f} MB | {larger} | {added // n}"
            )
            if (last and (seconds > 13 * last[0] or added > 11 * last[1])) or (
                most and n >= 10**5 and added > most * n
            ):
                failed.append((name, n))
            last = seconds, added
    page.publish("growth", page.table("Fit | Rows | Time | Growth | Memory added | Growth | Bytes a row", lines))
    return f"Past the bounds: {failed}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
