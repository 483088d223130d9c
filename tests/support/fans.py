"""Responses of known shapes, and the shares of new rows that fall under the centiles fitted to them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

CENTILES = [3, 50, 97]


class Shape(NamedTuple):
    """`draw` gives the columns of so many rows, with x from 0 to 18."""

    draw: Callable
    request: dict = {}  # noqa: RUF012
    method: str = "smoothing-spline"


def along(observe, **request):
    def draw(rng, n):
        x = rng.uniform(0, 18, n)
        return {"x": x, "y": observe(rng, x)}

    return Shape(draw, request)


def weight_at(age):
    return 3.4 + 6 * (1 - np.exp(-age / 0.5)) + 1.9 * age + 22 / (1 + np.exp(13 - age))


def growth(rng, x):
    return weight_at(x) * np.exp((0.1 + 0.006 * x) * rng.normal(size=len(x)))


def turning_skew(rng, x):
    g = (x - 9) / 15
    return 50 + x + 3 * np.expm1(g * rng.normal(size=len(x))) / g


def with_zeros(rng, x):
    return (rng.random(len(x)) > 0.6 - x / 31) * rng.gamma(1.5, 10 + 3 * x)


def sexes(rng, n):
    x, boy = rng.uniform(0, 18, n), rng.random(n) < 0.5
    y = weight_at(x) * np.exp(0.01 * x * boy + np.where(boy, 0.2, 0.08) * rng.normal(size=n))
    return {"x": x, "y": y, "sex": np.where(boy, "boy", "girl")}


def precisions(rng, n):
    x, w = rng.uniform(0, 18, n), rng.choice([1.0, 4, 16], n)
    return {"x": x, "y": np.sin(x / 3) + rng.normal(size=n) / np.sqrt(w), "w": w}


def exposures(rng, n):
    x, offset = rng.uniform(0, 18, n), rng.normal(size=n)
    return {"x": x, "y": rng.negative_binomial(3, 3 / (3 + np.exp(offset + x / 6))) * 1.0, "offset": offset}


def children(rng, n):
    x, child = rng.uniform(0, 18, n), np.arange(n) // 5
    y = weight_at(x) * np.exp(0.12 * rng.normal(size=n)[child] + 0.04 * rng.normal(size=n))
    return {"x": x, "y": y, "child": np.char.add(f"{rng.integers(10**6)}-", child.astype(str))}


SMOOTH = {"column": "x", "kind": "smooth"}
SHAPES = {
    "log-normal growth": along(growth),
    "changing skew": along(turning_skew),
    "heavy tails": along(lambda rng, x: 100 + 2 * x + (1 + x / 6) * rng.standard_t(3, len(x))),
    "negative values": along(lambda rng, x: 3 * np.sin(x / 3) - 2 + (0.5 + x / 9) * rng.gamma(3, 0.6, len(x))),
    "zeros": along(with_zeros),
    "zeros, tweedie": along(with_zeros, family="tweedie"),
    "gamma, changing shape": along(lambda rng, x: rng.gamma(1 + x, (5 + x) / (1 + x)), family="gamma"),
    "poisson": along(lambda rng, x: rng.poisson(0.5 + x) * 1.0, family="poisson"),
    "counts with exposures": Shape(exposures, {"family": "negative-binomial", "offset": "offset"}),
    "weights": Shape(precisions, {"weights": "w"}),
    "a sex with its own spread": Shape(sexes, {"x": [SMOOTH, "sex"]}, "additive"),
    "subjects": Shape(children, {"x": [SMOOTH, {"column": "child", "kind": "random"}]}, "additive"),
}


def held_out(api, name, n, seed, fresh=5_000):
    """Percentages for each centile and fifth of x, and the fit. Of rows that lie on a line, so many count as under it
    as bring the share nearest its centile."""
    shape, rng = SHAPES[name], np.random.default_rng(seed)
    data, new = shape.draw(rng, n), shape.draw(rng, fresh)
    request = {"x": "x", "y": "y", "centiles": CENTILES, "at": new} | shape.request
    fit = api.fit(shape.method, data, **request)
    lines = np.array([one["values"] for one in fit["predictions"]["centiles"]])
    fifths = [new["x"] // 3.6 == k for k in range(5)]
    under, up_to = (
        100 * np.array([own[:, rows].mean(axis=1) for rows in fifths]).T
        for own in (new["y"] < lines, new["y"] <= lines)
    )
    return np.clip(np.array(CENTILES)[:, None], under, up_to), fit
