"""Data and accessors that the tests of paths share."""

import numpy as np
from scipy import special

MEAN = {"gaussian": lambda eta: eta, "binomial": special.expit, "poisson": np.exp}
# Of the families that have parameters of their own, all with the log link.
VARIANCE = {
    "gamma": lambda mean: mean**2,
    "negative-binomial": lambda mean, theta: mean + mean**2 / theta,
    "tweedie": lambda mean, power: mean**power,
}


def simulate(family, n, p, seed=0):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    offset = rng.normal(0, 0.3, n)
    eta = z @ ((-1) ** np.arange(p) * np.exp(-np.arange(p) / 3)) / 2 + offset
    y = {
        "gaussian": lambda: eta + rng.normal(size=n),
        "binomial": lambda: (rng.uniform(size=n) < special.expit(eta)) * 1.0,
        "poisson": lambda: rng.poisson(np.exp(eta)) * 1.0,
        "gamma": lambda: rng.gamma(2, np.exp(eta) / 2),
        "negative-binomial": lambda: rng.poisson(rng.gamma(2, np.exp(eta) / 2)) * 1.0,
        "tweedie": lambda: rng.gamma(rng.poisson(np.exp(eta / 2)), np.exp(eta / 2)),
    }[family]()
    x = z * rng.uniform(0.2, 5, p) + rng.normal(0, 10, p)
    return {f"x{j}": x[:, j] for j in range(p)} | {"y": y, "w": rng.uniform(0.2, 3, n), "o": offset}


def design(data):
    names = [name for name in data if name.startswith("x")]
    x, w = np.column_stack([data[name] for name in names]), data["w"] / data["w"].sum()
    return names, x, w, np.sqrt(w @ (x - w @ x) ** 2)


def slopes(fit, names):
    return np.array([fit["coefficients"].get(name, [0] * len(fit["lambdas"])) for name in names]).T


def chosen(fit, names):
    return np.array([fit["chosen"]["coefficients"][name] for name in names])
