"""How far paths stand above the one BLAS product that they cannot do without, and what a second core gains."""

import os
import statistics
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import page
from rows import ROWS
from speed import run_batten
from uploads import timed

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Api, running_server

SHARED = "GCV", "100,000 rows, logistic", "thirty-smooths", "10-fold lasso, 5,000", "Logistic lasso"


@contextmanager
def serving(cores):
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(everywhere)[:cores])
    with tempfile.TemporaryDirectory() as folder, running_server(folder) as url:
        os.sched_setaffinity(0, everywhere)
        with httpx.Client(base_url=url, trust_env=False, timeout=600) as client:
            yield Api(client)


def seconds(api, row, table):
    return run_batten(api, table, np.arange(len(table)) % 10, row.method, row.request, 3)[0]


def floor(row, table):
    """The cross-product of tall least squares. Otherwise, the gradients that prove 100 answers optimal."""
    x = np.asfortranarray(table[:, :-1])
    by_gram = len(x) > x.shape[1] and "family" not in row.request
    other = x if by_gram else np.ones((len(x), 500 if row.request.get("family") == "multinomial" else 100))
    return statistics.median(timed(np.dot, x.T, other)[0] for _ in range(5))


def main():
    floors, gains = [], {}
    with serving(1) as one, serving(2) as two:
        for row in ROWS:
            shared = any(part in row.name for part in SHARED)
            if not (shared or row.method == "path"):
                continue
            ours = seconds(two, row, table := row.data())
            if shared:
                gains[row.name] = seconds(one, row, table) / ours
            if row.method == "path":
                floors.append(f"{row.name} | {1e3 * (least := floor(row, table)):.0f} ms | {ours / least:.1f}×")
    cores = page.table("Workload | One core over two", [f"{name} | {gain:.1f}×" for name, gain in gains.items()])
    page.publish("floors", page.table("Workload | The product | Batten over that", floors) + f"\n\n{cores}")
    return "A second core gains nothing." if max(gains.values()) < 1.3 else 0


if __name__ == "__main__":
    sys.exit(main())
