"""How long a large fit may go on once it is cancelled: the longest that any of its threads runs between checkpoints."""

import threading
import time
from contextlib import suppress

import numpy as np
from threadpoolctl import threadpool_limits
from workloads import correlated, unrelated, wave

from batten import progress
from batten.data.table import assemble
from batten.methods import METHODS
from batten.server.service.fits import run_fit
from batten.server.service.warm_up import warm_up

SECONDS = 6
LOGISTIC = {"family": "binomial"}
SMOOTHS = {"x": [{"kind": "smooth", "column": f"x{j}"} for j in range(4)]}
WORK = [
    ("smoothing-spline", wave, [10**6], {"x": "x0"}),
    ("smoothing-spline", wave, [10**7], {"x": "x0"}),
    ("smoothing-spline", wave, [10**6, True], {"x": "x0"} | LOGISTIC),
    ("additive", correlated, [10**6, 4, True], SMOOTHS | LOGISTIC),
    ("path", correlated, [10**5, 200, True], {"cv": {}} | LOGISTIC),
    ("path", correlated, [5000, 2000], {"cv": {}}),
    ("path", correlated, [5000, 2000], {"penalty": {"kind": "ridge"}, "cv": {}}),
    ("path", correlated, [2000, 500], {"penalty": {"kind": "lq", "q": 0.5}}),
    ("lars", correlated, [5000, 900], {}),
    ("subset", unrelated, [1000, 150], {}),
    ("mars", correlated, [10**5, 20], {"degree": 2}),
    ("cart", correlated, [10**6, 10], {}),
    ("mart", correlated, [10**5, 20], {"subsample": 1, "max_size": 30}),
]


class Stopwatch(progress.Progress):
    """Each time a checkpoint asks, notes how much its thread has computed since the last."""

    def __init__(self):
        super().__init__()
        self.longest, self.last, self.end = 0.0, threading.local(), time.monotonic() + SECONDS

    def ask(self):
        now = time.thread_time()
        self.longest, self.last.at = max(self.longest, now - getattr(self.last, "at", now)), now
        return time.monotonic() > self.end

    cancelled = property(ask, lambda *_: None)


def main():
    warm_up()
    print("| Method | Rows × columns | Request | Longest stretch |\n|---|---|---|---|")
    for name, make, shape, more in WORK:
        values, method = make(*shape), next(one for one in METHODS if one.name == name)
        names = [*(f"x{j}" for j in range(values.shape[1] - 1)), "y"]
        table = assemble(
            {name: ("number", np.array(own)) for name, own in zip(names, values.T, strict=True)}, len(values)
        )
        request = method.request.model_validate({"data": "", "y": "y"} | more)
        with suppress(progress.Cancelled), threadpool_limits(1), progress.watching(watch := Stopwatch()):
            run_fit(method, request, table)
        asked = ", ".join(f"{key} {value}" for key, value in more.items() if key != "x")
        print(f"| {name} | {len(values):,} × {len(names) - 1:,} | {asked} | {watch.longest:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
