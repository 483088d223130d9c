"""Coefficient paths, and the score that chooses among them.

λ runs from large to small: on a log axis, without 0, or for LARS on the linear axis along which its path is straight.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.figures.layout import axis, figure, held_out_title, rule_label, upright
from batten.figures.style import GREY, colour, dots, finite, plain, se_bars, shortened, trace
from batten.methods.path.diagnostic_figures import path_diagnostics
from batten.methods.path.result import LarsFit, PathFit, ScoredPath
from batten.results.common import Figure, Values

_LABELLED = 12
_DRAWN = 300
PER_SD = "Coefficient × the column's SD"


class LambdaAxis:
    """`values` are the λs that it has a place for, and `order` takes the fit's lists to those."""

    def __init__(self, fit: ScoredPath, linear: bool) -> None:
        lambdas, self.linear = np.array(fit.lambdas, dtype=float), linear
        self.order = np.argsort(-lambdas)[: len(lambdas) if linear else np.count_nonzero(lambdas)]
        self.values: list[float] = lambdas[self.order].tolist()
        lam = fit.chosen.lambda_
        self.chosen = [] if self.place(lam) is None else [upright("chosen", lam, "solid", colour(1))]

    def layout(self) -> dict[str, Any]:
        style = {"autorange": "reversed", "tickformat": ".4~g", "hoverformat": ".4~g"}
        if self.linear:
            return axis("λ", type="linear", **style)
        # Plotly labels the steps within a decade with a bare 2 and 5, which read as values.
        decades = math.log10(self.values[0] / self.values[-1]) if self.values else 0
        return axis("λ", type="log", **style, **({"dtick": math.ceil(decades / 6)} if decades >= 1.5 else {}))

    def place(self, lam: float | None) -> float | None:
        """Where an annotation at λ goes, if the axis has a place for it."""
        if lam is None or not finite(lam):
            return None
        return lam if self.linear else math.log10(lam) if lam else None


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


def path_lines(
    x: LambdaAxis,
    title: str,
    names: list[str],
    values: Floats,
    weights: list[float] | Floats,
    drawn: int = _DRAWN,
    inks: Ints | None = None,
    labels: int = _LABELLED,
) -> Figure:
    """A line for each row of `values`. Those of most weight are coloured and labelled: in turn, or by their `inks`."""
    paths, lambdas = values[:, x.order], x.values
    ranked = np.lexsort((-np.abs(paths).sum(axis=1), -np.array(weights)))[: drawn if lambdas else 0].tolist()
    traces, notes = [], []
    colours = {j: colour(rank if inks is None else int(inks[j])) for rank, j in enumerate(ranked[:labels])}
    for j in reversed(ranked):
        line = {"color": colours[j], "width": 2} if j in colours else {"color": "#8886", "width": 1}
        hover = f"{plain(names[j])}<br>λ %{{x}}: %{{y:.4g}}<extra></extra>"
        traces.append(trace("path", lambdas, paths[j].tolist(), name=plain(names[j]), line=line, hovertemplate=hover))
    labelled = ranked[:labels]
    heights = _spaced(paths[labelled, -1], float(np.ptp(paths)) / (labels + 7)) if labelled else np.empty(0)
    for j, height in zip(labelled, heights, strict=True):
        text = shortened(names[j], 20)
        place = {"xref": "paper", "x": 1, "xanchor": "left", "y": float(height), "showarrow": False}
        notes.append({"name": "label", "text": text, "font": {"color": colours[j], "size": 11}} | place)
    room = 24 + 6 * min(max((len(names[j]) for j in labelled), default=0), 20)
    y, margin = axis(title, zeroline=True, zerolinecolor=GREY), {"l": 56, "r": room, "t": 28, "b": 44}
    meta = {"paths_drawn": len(ranked), "paths": len(names)}
    return figure(traces, x.layout(), y, shapes=x.chosen, annotations=notes, margin=margin, meta=meta)


def _coefficients_figure(fit: PathFit, x: LambdaAxis) -> Figure:
    """Each coefficient times its column's standard deviation, so that their sizes can be compared."""
    names = list(fit.coefficients)
    values = _matrix(fit.coefficients, fit) * np.array([fit.scales[name] for name in names], dtype=float)[:, None]
    title = "Log hazard ratio per SD" if fit.family.censored else PER_SD
    return path_lines(x, title, names, values, [_standardised(fit, name) for name in names])


def _groups_figure(fit: PathFit, x: LambdaAxis) -> Figure:
    groups = [group for group in fit.groups or [] if any(group.norms)]
    norms = np.array([group.norms for group in groups], dtype=float).reshape(-1, len(fit.lambdas))
    weights = [math.hypot(*(_standardised(fit, column) for column in group.columns)) for group in groups]
    return path_lines(x, "Size of the group", [" + ".join(group.term_names) for group in groups], norms, weights)


def _correlations_figure(fit: LarsFit, x: LambdaAxis) -> Figure:
    """In the colours of the path."""
    names, values = list(fit.correlations), _matrix(fit.correlations, fit)
    drawn = path_lines(x, "Covariance with the residual", names, values, [_standardised(fit, name) for name in names])
    # Every line ends at 0, so labels there would say nothing.
    drawn["layout"]["annotations"] = []
    return drawn


def _cv_figure(fit: ScoredPath, x: LambdaAxis) -> Figure:
    assert fit.cv is not None
    mean, se = ([values[i] for i in x.order] for values in (fit.cv.mean, fit.cv.se))
    points = dots("cv", x.values, mean, {"color": colour(0), "size": 5}, "λ %{x}: %{y:.5g}", error_y=se_bars(se))
    rules = {"minimum": fit.cv.lambda_min, "one SE": fit.cv.lambda_1se}
    places = {rule: place for rule, lam in rules.items() if (place := x.place(lam)) is not None}
    shapes = [upright(rule, rules[rule]) for rule in places] + x.chosen
    labels = [rule_label(rule, place) for rule, place in places.items()]
    return figure([points], x.layout(), axis(held_out_title(fit.family)), shapes=shapes, annotations=labels)


def _information_figure(fit: ScoredPath, x: LambdaAxis) -> Figure:
    traces = [
        trace("information", x.values, [values[i] for i in x.order], name=name, line={"color": ink}, showlegend=True)
        for name, values, ink in (("BIC", fit.bic, colour(0)), ("AIC", fit.aic, colour(2)))
    ]
    return figure(traces, x.layout(), axis("Information criterion"), shapes=x.chosen)


def score_figures(fit: ScoredPath, x: LambdaAxis) -> dict[str, Figure]:
    return {"information": _information_figure(fit, x)} | ({"cv": _cv_figure(fit, x)} if fit.cv else {})


def path_figures(fit: PathFit) -> dict[str, Figure]:
    x = LambdaAxis(fit, linear=isinstance(fit, LarsFit))
    figures = {"path": _coefficients_figure(fit, x)} | score_figures(fit, x)
    if fit.groups:
        figures["groups"] = _groups_figure(fit, x)
    if isinstance(fit, LarsFit):
        figures["correlations"] = _correlations_figure(fit, x)
    return figures | path_diagnostics(fit)
