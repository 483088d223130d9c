"""A table, new rows, and a request for each kind of model that can be saved."""

import numpy as np

_rng = np.random.default_rng(7)
_a, _b, _g = (
    _rng.uniform(1, 4, 120),
    _rng.normal(size=120),
    np.array(["007", "low", "Low", "=high"])[np.arange(120) % 4],
)
_signal = np.sin(2 * _a) + _b / 2 + (_g == "low")
TABLE = {
    "a": _a.round(3),
    "b": _b.round(3),
    "twin": 2 * _b.round(3),
    "g": _g,
    "code": np.arange(120) % 3,
    "day": (np.datetime64("2024-01-01") + _rng.integers(0, 700, 120)).astype(str),
    "w": _rng.integers(1, 4, 120),
    "o": _rng.uniform(-0.2, 0.2, 120).round(3),
    "y": (_signal + _rng.normal(size=120) / 3).round(3),
    "sick": np.where(_signal + _rng.logistic(size=120) > 0, "yes", "no"),
    "count": _rng.poisson(np.exp(1 + _signal / 2)),
}
AT = {
    "a": [1.5, 2.5, 9, None, 3, 2],
    "b": [0, -1, 0.5, 0, 1, 0.25],
    "twin": [0, -2, 1, 0, 5, 0.5],
    "g": ["007", "Low", "low", "low", "new", "=high"],
    "code": [0, 1, 2, 0, 1, 2],
    "day": ["2024-03-01", "2025-01-31", "2030-01-01", "2024-05-05", "2024-12-24", "2025-06-01"],
    "w": [1, 2, 3, 1, 2, 0.5],
    "o": [0, 0.1, 0, 0, 0, -0.1],
}


def term(kind, column="a", **more):
    return {"kind": kind, "column": column, **more}


_LIST = {"x": ["a", "b", "g"]}
CASES = {
    "spline": ("smoothing-spline", {"x": "a", "weights": "w", "intervals": ["prediction"], "coverage": 0.8}),
    "spline of dates": ("smoothing-spline", {"x": "day", "df": 4, "band": "frequentist", "derivative": 2}),
    "line": ("smoothing-spline", {"x": "a", "df": 2}),
    "logistic spline": (
        "smoothing-spline",
        {"x": "a", "y": "sick", "family": "binomial", "df": 5, "reference": {"a": 2}},
    ),
    "natural": ("regression-spline", {"x": term("natural", df=4), "derivative": 1}),
    "broken": ("regression-spline", {"x": term("piecewise", degree=1, continuity=-1, knots=[2.5])}),
    "smooths": (
        "additive",
        {
            "x": [
                term("smooth", k=5, by="g"),
                term("polynomial", "b", degree=2),
                term("periodic", "day", period=365.25),
            ],
            "reference": {"g": "low", "day": "2024-06-01"},
        },
    ),
    "counts": (
        "additive",
        {
            "x": [{"kind": "tensor", "columns": ["a", "b"], "k": 3}, term("category", "code", baseline=1)],
            "y": "count",
            "family": "poisson",
            "offset": "o",
            "intervals": ["prediction"],
        },
    ),
    "collinear": ("additive", {"x": [term("log"), "b", "twin", {"kind": "interaction", "terms": ["g", "b"]}]}),
    "nothing kept": ("additive", {"x": ["o"], "stepwise": {"select": "bic"}}),
    "lasso": ("path", {"x": [term("bspline", df=4), term("natural", "b", df=2), "g", "w", "o"], "lambda": 0.02}),
    "lars": ("lars", _LIST),
    "subset": ("subset", {"x": [{"kind": "taylor", "columns": ["a", "b"]}, "g", "o"]}),
    "mars": ("mars", _LIST),
    "cart": ("cart", _LIST | {"size": 6}),
    "mart": ("mart", _LIST | {"y": "sick", "family": "binomial", "size": 5}),
    "by group": ("smoothing-spline/grouped", {"x": "a", "by": "g", "df": 4, "derivative": 1}),
}


def save(api, name, data=TABLE, **more):
    method, request = CASES[name]
    return api.fit(method, data, **{"y": "y", "at": AT, "save_as": name} | request | more)


def expected(fit):
    """The predictions that a fit made for `AT`; in a grouped fit, each row's from its own group."""
    if "groups" not in fit:
        return fit["predictions"]
    own = {group["level"]: group["fit"]["predictions"] for group in fit["groups"]}

    def pick(parts):
        first = parts["low"]
        if isinstance(first, dict):
            return {name: pick({level: part[name] for level, part in parts.items()}) for name in first}
        return (
            [parts[g][i] if g in parts else None for i, g in enumerate(AT["g"])] if isinstance(first, list) else first
        )

    return pick(own)
