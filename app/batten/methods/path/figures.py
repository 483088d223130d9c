"""Coefficient paths, and the score that chooses among them.

λ runs from large to small: on a log axis, without 0, or for LARS on the linear axis along which its path is straight.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.figures.style import GREY, axis, colour, figure, finite, held_out_title, plain, shortened, trace, upright
from batten.methods.path.extra_figures import extra_figures
from batten.methods.path.result import LarsFit, PathFit
from batten.results.common import Figure, Values

_LABELLED = 12
_DRAWN = 300


def _drawn(fit: PathFit) -> tuple[Ints, list[float]]:
    lambdas = np.array(fit.lambdas, dtype=float)
    order = np.argsort(-lambdas)[: len(lambdas) if isinstance(fit, LarsFit) else np.count_nonzero(lambdas)]
    return order, lambdas[order].tolist()


def _lambda_axis(fit: PathFit) -> dict[str, Any]:
    style = {"autorange": "reversed", "tickformat": ".4~g", "hoverformat": ".4~g"}
    if isinstance(fit, LarsFit):
        return axis("λ", type="linear", **style)
    lambdas = _drawn(fit)[1]
    # Plotly labels the steps within a decade with a bare 2 and 5, which read as values.
    decades = math.log10(lambdas[0] / lambdas[-1]) if lambdas else 0
    return axis("λ", type="log", **style, **({"dtick": math.ceil(decades / 6)} if decades >= 1.5 else {}))


def _place(fit: PathFit, lam: float | None) -> float | None:
    """Where an annotation at λ goes, if the axis has a place for it."""
    if lam is None or not finite(lam):
        return None
    return lam if isinstance(fit, LarsFit) else math.log10(lam) if lam else None


def _chosen_mark(fit: PathFit) -> list[dict[str, Any]]:
    lam = fit.chosen.lambda_
    return [] if _place(fit, lam) is None else [upright("chosen", lam, "solid", colour(1))]


def _spaced(ends: Floats, gap: float) -> Floats:
    """Heights near `ends` and at least `gap` apart: crowded labels spread evenly about their own middle."""
    order = np.argsort(ends)
    steps = gap * np.arange(len(ends))
    level = ends[order] - steps
    spaced = np.empty(len(ends))
    spaced[order] = (np.maximum.accumulate(level) + np.minimum.accumulate(level[::-1])[::-1]) / 2 + steps
    return spaced


def _matrix(rows: Mapping[str, Values], fit: PathFit) -> Floats:
    return np.array(list(rows.values()), dtype=float).reshape(-1, len(fit.lambdas))


def _standardised(fit: PathFit, column: str) -> float:
    return abs((fit.chosen.coefficients[column] or 0.0) * (fit.scales[column] or 0.0))


def _lines(fit: PathFit, title: str, names: list[str], values: Floats, weights: list[float]) -> Figure:
    """A line for each row of `values`. Those of most weight are coloured and labelled."""
    order, lambdas = _drawn(fit)
    paths = values[:, order]
    ranked = np.lexsort((-np.abs(paths).sum(axis=1), -np.array(weights)))[: _DRAWN if lambdas else 0].tolist()
    traces, notes = [], []
    for rank, j in reversed(list(enumerate(ranked))):
        line = {"color": colour(rank), "width": 2} if rank < _LABELLED else {"color": "#8886", "width": 1}
        hover = f"{plain(names[j])}<br>λ %{{x}}: %{{y:.4g}}<extra></extra>"
        traces.append(trace("path", lambdas, paths[j].tolist(), name=plain(names[j]), line=line, hovertemplate=hover))
    labelled = ranked[:_LABELLED]
    heights = _spaced(paths[labelled, -1], float(np.ptp(paths)) / 19) if labelled else np.empty(0)
    for rank, (j, height) in enumerate(zip(labelled, heights, strict=True)):
        text = shortened(names[j], 20)
        place = {"xref": "paper", "x": 1, "xanchor": "left", "y": float(height), "showarrow": False}
        notes.append({"name": "label", "text": text, "font": {"color": colour(rank), "size": 11}} | place)
    room = 24 + 6 * min(max((len(names[j]) for j in labelled), default=0), 20)
    return figure(
        traces,
        _lambda_axis(fit),
        axis(title, zeroline=True, zerolinecolor=GREY),
        shapes=_chosen_mark(fit),
        annotations=notes,
        margin={"l": 56, "r": room, "t": 28, "b": 44},
        meta={"paths_drawn": len(ranked), "paths": len(names)},
    )


def path_figure(fit: PathFit) -> Figure:
    """Each coefficient times its column's standard deviation, so that their sizes can be compared."""
    names = list(fit.coefficients)
    values = _matrix(fit.coefficients, fit) * np.array([fit.scales[name] for name in names], dtype=float)[:, None]
    return _lines(fit, "Coefficient × the column's SD", names, values, [_standardised(fit, name) for name in names])


def groups_figure(fit: PathFit) -> Figure:
    groups = [group for group in fit.groups or [] if any(group.norms)]
    norms = np.array([group.norms for group in groups], dtype=float).reshape(-1, len(fit.lambdas))
    weights = [math.hypot(*(_standardised(fit, column) for column in group.columns)) for group in groups]
    return _lines(fit, "Size of the group", [" + ".join(group.term_names) for group in groups], norms, weights)


def correlations_figure(fit: LarsFit) -> Figure:
    """In the colours of the path."""
    names, values = list(fit.correlations), _matrix(fit.correlations, fit)
    drawn = _lines(fit, "Covariance with the residual", names, values, [_standardised(fit, name) for name in names])
    # Every line ends at 0, so labels there would say nothing.
    drawn["layout"]["annotations"] = []
    return drawn


def cv_figure(fit: PathFit) -> Figure:
    assert fit.cv is not None
    order, lambdas = _drawn(fit)
    mean, se = ([values[i] for i in order] for values in (fit.cv.mean, fit.cv.se))
    bars = {"type": "data", "array": se, "color": "#8886", "thickness": 1, "width": 0}
    hover = "λ %{x}: %{y:.5g}<extra></extra>"
    points = trace(
        "cv", lambdas, mean, mode="markers", marker={"color": colour(0), "size": 5}, error_y=bars, hovertemplate=hover
    )
    marks = [("minimum", fit.cv.lambda_min, "left"), ("one SE", fit.cv.lambda_1se, "right")]
    marks = [mark for mark in marks if _place(fit, mark[1]) is not None]
    top = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "font": {"size": 11}}
    return figure(
        [points],
        _lambda_axis(fit),
        axis(held_out_title(fit.family)),
        shapes=[upright(name, lam) for name, lam, _ in marks] + _chosen_mark(fit),
        annotations=[{"name": n, "text": n, "x": _place(fit, lam), "xanchor": side} | top for n, lam, side in marks],
    )


def information_figure(fit: PathFit) -> Figure:
    order, lambdas = _drawn(fit)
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
    return figure(traces, _lambda_axis(fit), axis("Information criterion"), shapes=_chosen_mark(fit))


def path_figures(fit: PathFit) -> dict[str, Figure]:
    figures = {"path": path_figure(fit), "information": information_figure(fit)}
    if fit.cv:
        figures["cv"] = cv_figure(fit)
    if fit.groups:
        figures["groups"] = groups_figure(fit)
    if isinstance(fit, LarsFit):
        figures["correlations"] = correlations_figure(fit)
    return figures | extra_figures(fit)
