"""The data that the benchmarks fit. Each function returns a matrix whose last column is y."""

import numpy as np
import polars as pl
from scipy import special
from scipy.signal import lfilter

COX = {"family": "cox", "status": "status"}


def wave_curve(x):
    return np.sin(12 * (x + 0.2)) / (x + 0.2)


def respond(rng, signal, noise, binary):
    if binary:
        return 1.0 * (rng.uniform(size=len(signal)) < special.expit(signal))
    return signal + noise * rng.normal(size=len(signal))


def wave(n, binary=False):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=n)
    return np.column_stack([x, respond(rng, wave_curve(x), 1.0, binary)])


def four(n, binary=False):
    """Gu and Wahba's additive test function, with a fourth column that has no effect."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(n, 4))
    a, b, c, _ = x.T
    f = 2 * np.sin(np.pi * a) + np.exp(2 * b) + 0.2 * c**11 * (10 * (1 - c)) ** 6 + 10 * (10 * c) ** 3 * (1 - c) ** 10
    return np.column_stack([x, respond(rng, (f - 8) / 2 if binary else f, 2.0, binary)])


def smooths(n, count):
    """The first half of the columns each add a sine."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(n, count))
    return np.column_stack([x, respond(rng, np.sin(6 * x[:, : (count + 1) // 2]).sum(axis=1), 1.0, False)])


def series(n, rho=0.7):
    x, shocks = np.linspace(0, 1, n), np.random.default_rng(0).normal(size=n)
    return np.column_stack([x, wave_curve(x) + lfilter([np.sqrt(1 - rho**2)], [1, -rho], shocks)])


def subjects(n, each=20):
    (x, y), who = wave(n).T, np.arange(n) // each
    return np.column_stack([x, who, y + np.random.default_rng(1).normal(size=n // each)[who]])


def correlated(n, p, binary=False):
    """Normal columns, each pair correlated 0.5, with slopes that alternate and decay."""
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(n, p)) + rng.normal(size=(n, 1))) / np.sqrt(2)
    j = np.arange(1, p + 1)
    signal = x @ ((-1.0) ** j * np.exp(-j / 10))
    return np.column_stack([x, respond(rng, signal, signal.std() / 3, binary)])


def unrelated(n, p):
    """With nothing to find, a search can rule out the least."""
    table = correlated(n, p)
    table[:, -1] = np.random.default_rng(1).normal(size=n)
    return table


def _censored(event, leaving):
    """A censored time is negated, so that the response stays one column."""
    return np.where(event <= leaving, event, -leaving)


def as_frame(table, request):
    """With `y` and, if the request reads one, a `status`."""
    frame = pl.DataFrame(table, schema=[*(f"x{j}" for j in range(table.shape[1] - 1)), "y"], orient="row")
    return frame.with_columns(y=pl.col("y").abs(), status=(pl.col("y") > 0) * 1.0) if "status" in request else frame


def recast(kind, workload, *sizes):
    """A workload with another kind of response, drawn from its standardised y."""
    rng, table = np.random.default_rng(1), workload(*sizes)
    z = (table[:, -1] - table[:, -1].mean()) / table[:, -1].std()
    table[:, -1] = {
        "counts": lambda: rng.negative_binomial(2, 2 / (2 + np.exp(1 + z / 2))),
        "costs": lambda: rng.gamma(2, np.exp(z / 2) / 2),
        "times": lambda: _censored(rng.exponential(np.exp(-z)), rng.exponential(2, len(z))),
        "classes": lambda: np.digitize(z + rng.logistic(size=len(z)), [-1.5, -0.5, 0.5, 1.5]),
    }[kind]()
    return table
