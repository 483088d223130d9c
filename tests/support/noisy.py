"""Made-up tables whose rows scatter as real ones do, and how often a default band covers their truth."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import signal, special

AT = np.linspace(0.03, 0.97, 40)
FITS = {
    "Smoothing spline": ("smoothing-spline", {"x": "x"}),
    "Additive": ("additive", {"x": [{"column": "x", "kind": "smooth"}]}),
    "Natural, df 6": ("regression-spline", {"x": {"column": "x", "kind": "natural", "df": 6}}),
}


class Noisy(NamedTuple):
    """`table(rng)` has x in [0, 1] and y, whose mean is `truth(x)`."""

    table: Callable
    truth: Callable
    request: dict = {}  # noqa: RUF012


def hill(x):
    return 2 * np.exp(-(((x - 0.4) / 0.25) ** 2)) + x


def level(x):
    return 0 * x


def amount(x):
    return np.exp(0.5 + 0.7 * hill(x))


def chance(x):
    return special.expit(hill(x) - 1.5)


def autoregression(rng, n, rho):
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=n + 200))[200:]


def scattered(observe, n=250):
    def table(rng):
        return {"x": (x := rng.uniform(size=n)), "y": observe(rng, x)}

    return table


def series(rho, truth=hill, n=300, kept=1.0, own=0.0):
    def table(rng):
        x, rows = np.linspace(0, 1, n), rng.uniform(size=n) < kept
        y = truth(x) + 0.5 * autoregression(rng, n, rho) + own * rng.normal(size=n)
        return {"x": x[rows], "y": y[rows]}

    return table


def visits(subjects, each):
    def table(rng):
        who, x = np.repeat(np.arange(subjects), each), rng.uniform(size=subjects * each)
        own = rng.normal(size=(2, subjects))[:, who]
        y = hill(x) + 0.7 * own[0] + own[1] * (x - 0.5) + 0.3 * rng.normal(size=len(x))
        return {"x": x, "y": y, "who": np.char.add("s", who.astype(str))}

    return table


def batches(rng, n=200):
    x, trials = rng.uniform(size=n), rng.integers(20, 60, n)
    return {"x": x, "y": rng.binomial(trials, rng.beta(10 * chance(x), 10 * (1 - chance(x)))), "trials": trials}


def survey(rng, n=800):
    x = rng.uniform(size=n)
    return {"x": x, "y": 1 * (rng.uniform(size=n) < chance(x)), "w": np.round(1000 * rng.lognormal(0, 0.5, n))}


KINDS = {
    "Clean": Noisy(scattered(lambda rng, x: hill(x) + 0.5 * rng.normal(size=len(x))), hill),
    "A clean series": Noisy(series(0), hill),
    "Spread that fans out": Noisy(scattered(lambda rng, x: hill(x) + (0.1 + x * x) * rng.normal(size=len(x))), hill),
    "Log-normal amounts": Noisy(scattered(lambda rng, x: amount(x) * rng.lognormal(-0.18, 0.6, len(x))), amount),
    "A series, ρ = 0.7": Noisy(series(0.7), hill),
    "ρ = 0.85, with gaps": Noisy(series(0.85, n=500, kept=0.6), hill),
    "ρ = 0.85 under independent noise": Noisy(series(0.85, n=400, own=0.5), hill),
    "ρ = 0.7, with no trend": Noisy(series(0.7, level), level),
    "Clumped counts": Noisy(
        scattered(lambda rng, x: rng.negative_binomial(2, 2 / (2 + amount(x)))), amount, {"family": "poisson"}
    ),
    "Uneven batches": Noisy(batches, chance, {"family": "binomial", "trials": "trials"}),
    "Survey weights": Noisy(survey, chance, {"family": "binomial", "weights": "w"}),
    "12 subjects of 20 rows": Noisy(visits(12, 20), hill),
    "100 subjects of 3": Noisy(visits(100, 3), hill),
}


def coverage(api, kind, fit, draws, **more):
    """The share of `AT` that the band covers, over that many draws; and each fit."""
    (method, fields), fits = FITS[fit], []
    for seed in range(draws):
        table = KINDS[kind].table(np.random.default_rng(seed))
        fits.append(api.fit(method, table, y="y", at={"x": AT}, **fields | KINDS[kind].request | more))
    lower, upper = (np.array([one["predictions"][end] for one in fits]) for end in ("lower", "upper"))
    truth = KINDS[kind].truth(AT)
    return np.mean((lower <= truth) & (truth <= upper)), fits
