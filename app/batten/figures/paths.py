"""Coefficient paths, and the score that chooses among them. λ runs from large to small on a log axis, without 0."""

import math
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.figures.style import GREY, axis, colour, figure, finite, plain, trace, upright
from batten.results.common import Figure
from batten.results.paths import PathFit

_LABELLED = 12
_DRAWN = 300


def _positive(fit: PathFit) -> tuple[Ints, list[float]]:
    lambdas = np.array(fit.lambdas, dtype=float)
    order = np.argsort(-lambdas)[: np.count_nonzero(lambdas)]
    return order, lambdas[order].tolist()


def _lambda_axis(lambdas: list[float]) -> dict[str, Any]:
    # Plotly labels the steps within a decade with a bare 2 and 5, which read as values.
    decades = math.log10(lambdas[0] / lambdas[-1]) if lambdas else 0
    ticks = {"dtick": math.ceil(decades / 6)} if decades >= 1.5 else {}
    return axis("λ", type="log", autorange="reversed", tickformat=".4~g", hoverformat=".4~g", **ticks)


def _chosen_mark(fit: PathFit) -> list[dict[str, Any]]:
    lam = fit.chosen.lambda_
    return [upright("chosen", lam, "solid", colour(1))] if finite(lam) and lam else []


def _spaced(ends: Floats, gap: float) -> Floats:
    """Heights near `ends` and at least `gap` apart: crowded labels spread evenly about their own middle."""
    order = np.argsort(ends)
    steps = gap * np.arange(len(ends))
    level = ends[order] - steps
    spaced = np.empty(len(ends))
    spaced[order] = (np.maximum.accumulate(level) + np.minimum.accumulate(level[::-1])[::-1]) / 2 + steps
    return spaced


def path_figure(fit: PathFit) -> Figure:
    """Each coefficient times its column's standard deviation, so that their sizes can be compared."""
    order, lambdas = _positive(fit)
    names = list(fit.coefficients) if lambdas else []
    scales = np.array([fit.scales[name] for name in names], dtype=float)[:, None]
    paths = np.array([fit.coefficients[name] for name in names], dtype=float).reshape(-1, len(fit.lambdas))
    paths = paths[:, order] * scales
    chosen = np.abs([fit.chosen.coefficients[name] or 0.0 for name in names]) * scales[:, 0]
    ranked = np.lexsort((-np.abs(paths).sum(axis=1), -chosen))[:_DRAWN].tolist()
    traces, notes = [], []
    for rank, j in reversed(list(enumerate(ranked))):
        line = {"color": colour(rank), "width": 2} if rank < _LABELLED else {"color": "#8886", "width": 1}
        hover = f"{plain(names[j])}<br>λ %{{x}}: %{{y:.4g}}<extra></extra>"
        traces.append(trace("path", lambdas, paths[j].tolist(), name=plain(names[j]), line=line, hovertemplate=hover))
    labelled = ranked[:_LABELLED]
    heights = _spaced(paths[labelled, -1], float(np.ptp(paths)) / 19) if labelled else np.empty(0)
    for rank, (j, height) in enumerate(zip(labelled, heights, strict=True)):
        text = plain(names[j] if len(names[j]) <= 20 else names[j][:19] + "…")
        place = {"xref": "paper", "x": 1, "xanchor": "left", "y": float(height), "showarrow": False}
        notes.append({"name": "label", "text": text, "font": {"color": colour(rank), "size": 11}} | place)
    room = 24 + 6 * min(max((len(names[j]) for j in labelled), default=0), 20)
    return figure(
        traces,
        _lambda_axis(lambdas),
        axis("Coefficient × the column's SD", zeroline=True, zerolinecolor=GREY),
        shapes=_chosen_mark(fit),
        annotations=notes,
        margin={"l": 56, "r": room, "t": 28, "b": 44},
        meta={"paths_drawn": len(ranked), "paths": len(names)},
    )


def cv_figure(fit: PathFit) -> Figure:
    assert fit.cv is not None
    order, lambdas = _positive(fit)
    mean, se = ([values[i] for i in order] for values in (fit.cv.mean, fit.cv.se))
    bars = {"type": "data", "array": se, "color": "#8886", "thickness": 1, "width": 0}
    hover = "λ %{x}: %{y:.5g}<extra></extra>"
    points = trace(
        "cv", lambdas, mean, mode="markers", marker={"color": colour(0), "size": 5}, error_y=bars, hovertemplate=hover
    )
    marks = [("minimum", fit.cv.lambda_min, "left"), ("one SE", fit.cv.lambda_1se, "right")]
    top = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "font": {"size": 11}}
    return figure(
        [points],
        _lambda_axis(lambdas),
        axis("Held-out squared error" if fit.family == "gaussian" else "Held-out deviance"),
        shapes=[upright(name, lam) for name, lam, _ in marks if lam] + _chosen_mark(fit),
        annotations=[
            {"name": n, "text": n, "x": math.log10(lam), "xanchor": side} | top for n, lam, side in marks if lam
        ],
    )


def information_figure(fit: PathFit) -> Figure:
    order, lambdas = _positive(fit)
    traces = [
        trace(
            "information",
            lambdas,
            [values[i] for i in order],
            name=name,
            line={"color": colour(index)},
            showlegend=True,
        )
        for index, name, values in ((0, "BIC", fit.bic), (2, "AIC", fit.aic))
    ]
    return figure(traces, _lambda_axis(lambdas), axis("Information criterion"), shapes=_chosen_mark(fit))
