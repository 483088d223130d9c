"""Batten against itself: the price of `noise: "auto"` on clean data, and of ten times the columns beside R's."""

import statistics
import sys
import tempfile
from pathlib import Path

import httpx
import page
from rows import LOGISTIC, ROWS, lasso, many_smooths
from speed import run_batten, run_r

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, running_server

PAIRS = 21
CLEAN = "GCV", "df 12", "1,000,000 rows, logistic", "100,000 rows, Gaussian", "100,000 rows, logistic", "path, 100,000"
WIDER = {
    "3 smooths to 30": [many_smooths(count) for count in (3, 30)],
    "Lasso, 20 columns to 200": [lasso("", 100_000, p, {}, "glmnet(x, y)", 0, 0) for p in (20, 200)],
    "Logistic lasso, 10 columns to 100": [
        lasso("", 100_000, p, LOGISTIC, "glmnet(x, y, family = 'binomial')", 0, 0) for p in (10, 100)
    ],
}


def noise_price(api, row):
    """The two take turns, so that a busy moment falls on both."""
    table, requests = row.data(), [row.request | {"noise": noise} for noise in ("auto", "plain")]
    turns = [[run_batten(api, table, None, row.method, one, 1)[0] for one in requests] for _ in range(PAIRS)]
    return statistics.median(auto / plain for auto, plain in turns)


def both_times(api, row, file):
    (table := row.data()).T.tofile(file)
    r = run_r(file, table.shape[1], row.peer, 3)
    grid = {"lambdas": r["lambdas"]} if "lambdas" in r else {}
    return run_batten(api, table, None, row.method, row.request | grid, 3)[0], r["seconds"]


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(folder) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=600) as client,
    ):
        api, file = Api(client), Path(folder) / "table"
        prices = {row.name: noise_price(api, row) for row in ROWS if any(part in row.name for part in CLEAN)}
        times = {name: [both_times(api, row, file) for row in rows] for name, rows in WIDER.items()}
    growth = {name: [wide[k] / narrow[k] for k in (0, 1)] for name, (narrow, wide) in times.items()}
    tables = (
        page.table("Clean data | `auto` over `plain`", [f"{name} | {price:.2f}×" for name, price in prices.items()]),
        page.table(
            "Ten times the columns | Batten's time grows | R's",
            [f"{name} | {ours:.1f}× | {theirs:.1f}×" for name, (ours, theirs) in growth.items()],
        ),
    )
    page.publish("proportions", "\n\n".join(tables))
    failed = [name for name, price in prices.items() if price > 1.15]
    failed += [name for name, (ours, theirs) in growth.items() if ours > theirs]
    return f"Past the bounds: {failed}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
