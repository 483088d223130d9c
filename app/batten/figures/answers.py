"""What was read from a curve: marks on it, its contrast with a reference, and differences between groups."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.data.table import Cell, label_of
from batten.figures.curves import BANDED_GROUPS, Curves, interval_traces, wider_band, x_axis
from batten.figures.drawn import Scatter
from batten.figures.layout import axis, figure, level
from batten.figures.style import Trace, colour, dots
from batten.results.answers import Difference, Features, Inverse, Stretch
from batten.results.common import Contrast, Figure, Interval
from batten.results.curves import CurveResult

_GREEN, _ORANGE = 2, 1


def _title(contrast: Contrast) -> str:
    return contrast.scale.replace("-", " ").capitalize()


def _shaded(role: str, stretches: Sequence[Stretch], index: int) -> list[dict[str, Any]]:
    tall = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1}
    style = {"layer": "below", "fillcolor": colour(index, 0.12), "line": {"width": 0}}
    return [{"name": role, "x0": one.start, "x1": one.end} | tall | style for one in stretches]


def _marks(role: str, x: Sequence[Cell], y: Sequence[float | None], symbol: str, index: int) -> Trace:
    marker = {"symbol": symbol, "size": 12, "color": colour(index), "line": {"width": 1.5, "color": "#fff"}}
    return dots(role, x, y, marker, role.capitalize() + " at %{x}: %{y:.4g}", legendgroup=str(index))


def _turns(features: Features, index: int) -> list[Trace]:
    """Only the sure ones: every wiggle has a top."""
    kinds = ("peak", features.peaks, "triangle-up"), ("trough", features.troughs, "triangle-down")
    return [
        _marks(role, [turn.x for turn in sure], [turn.mean for turn in sure], symbol, index)
        for role, turns, symbol in kinds
        if (sure := [turn for turn in turns if turn.sure])
    ]


def _crossings(inverse: Inverse, index: int) -> Trace:
    x = [crossing.x for crossing in inverse.crossings]
    return _marks("crossing", x, [inverse.y] * len(x), "circle", index)


def marked(curves: Figure, fits: Sequence[CurveResult]) -> Figure:
    """Adds peaks, troughs and crossings. Stretches are shaded only under a lone curve, as several would overlap."""
    traces: list[Trace] = []
    shapes = [level("target", inverse.y) for inverse in fits[0].inverse or []]
    for index, fit in enumerate(fits):
        traces += [_crossings(inverse, index) for inverse in fit.inverse or [] if inverse.crossings]
        traces += _turns(fit.features, index) if fit.features else []
        if fit.features and len(fits) == 1:
            shapes += _shaded("rising", fit.features.rising, _GREEN) + _shaded("falling", fit.features.falling, _ORANGE)
    layout = curves["layout"]
    return {"data": curves["data"] + traces, "layout": layout | {"shapes": layout["shapes"] + shapes}}


def ratio_axis(title: str, contrasts: Sequence[Interval]) -> dict[str, Any]:
    # A band runs off to 0 or infinity where events are scarce, and would flatten the curve.
    with np.errstate(all="ignore"):
        logs = np.log10(np.array([v for one in contrasts for v in (*one.lower, *one.upper)], dtype=float))
        middle = np.log10(np.array([1, *(v for one in contrasts for v in one.estimate)], dtype=float))
    middle = middle[np.isfinite(middle)]
    logs = np.append(logs[np.isfinite(logs)], middle).clip(middle.min() - 1.5, middle.max() + 1.5)
    low, high = float(logs.min()) - 0.03, float(logs.max()) + 0.03
    ticks: dict[str, Any] = {"dtick": math.ceil((high - low) / 7)}
    if high - low < 3:
        ticks = {"tickvals": [s * 10.0**p for p in range(-3, 4) for s in (1, 2, 5)]} if high - low > 1 else {}
    return axis(title, type="log", range=[low, high], tickformat=".3~g", **ticks)


def _effects(
    traces: list[Trace], contrasts: Sequence[Contrast], scatter: Scatter, shapes: Sequence[dict[str, Any]] = ()
) -> Figure:
    title, ratio = _title(contrasts[0]), contrasts[0].scale != "difference"
    y = ratio_axis(title, contrasts) if ratio else axis(title)
    return figure(traces, x_axis(scatter), y, shapes=[level("no-effect", float(ratio), "solid"), *shapes])


def contrast_figure(fits: Curves) -> Figure:
    traces, contrasts, banded = [], [], len(fits) <= BANDED_GROUPS
    for index, (name, curve, _) in enumerate(fits):
        if (one := curve.contrast) is not None:
            traces += interval_traces(curve.x, one, index, name or _title(one), name is not None, banded)
            contrasts.append(one)
    return _effects(traces, contrasts, fits[0][2])


def differences_figure(differences: Sequence[Difference], fits: Curves) -> Figure:
    """A group keeps the colour of its curve in `fits`, if it has one there."""
    places = {name: index for index, (name, _, _) in enumerate(fits)}
    traces, banded = [], len(differences) <= BANDED_GROUPS
    for place, one in enumerate(differences):
        index, name = places.get(label_of(one.level), place), f"{label_of(one.level)} against {label_of(one.baseline)}"
        if banded:
            traces.append(wider_band(one.x, one.simultaneous, index, "simultaneous", legendgroup=str(index)))
        traces += interval_traces(one.x, one, index, name, True, banded)
    first = differences[0]
    shapes = _shaded("above", first.above, _GREEN) + _shaded("below", first.below, _ORANGE)
    return _effects(traces, differences, fits[0][2], shapes if len(differences) == 1 else [])
