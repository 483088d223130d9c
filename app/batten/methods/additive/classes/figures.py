"""Each class's chance along a column, with its band and the shares that were seen."""

from typing import Any

import numpy as np

from batten.data.table import ColumnType
from batten.figures.curves import BANDED_GROUPS, band, line
from batten.figures.layout import axis, axis_format, figure, levels_axis
from batten.figures.style import PALETTE, Trace, colour, dots, plain, shortened
from batten.methods.additive.classes.result import ClassCurve
from batten.results.common import Figure

_DASHES = ["solid", "dash", "dot", "dashdot"]
_SYMBOLS = ["circle", "square", "diamond", "triangle-up"]
_NAME = 40


def chances_figure(curve: ClassCurve, kind: ColumnType) -> Figure:
    draw = _at_levels if curve.categorical else _curved
    traces = [one for index, level in enumerate(curve.classes) for one in draw(curve, index, level)]
    traces.sort(key=lambda one: one["meta"]["role"] != "band")
    across = axis(curve.column, **axis_format(kind))
    if curve.categorical:
        across = levels_axis(curve.column, [shortened(str(level), _NAME) for level in curve.x])
    return figure(traces, across, axis("Probability", range=[-0.02, 1.02] if _reach(curve) > 0.7 else None))


def _reach(curve: ClassCurve) -> float:
    return float(np.nan_to_num(np.array([one.upper for one in curve.classes.values()], dtype=float)).max())


def _entry(index: int, level: str) -> dict[str, Any]:
    return {"name": shortened(level, _NAME), "showlegend": True, "legendgroup": str(index)}


def _style(styles: list[str], index: int) -> str:
    """For when the colours come round again."""
    return styles[index // len(PALETTE) % len(styles)]


def _observed(curve: ClassCurve, index: int, level: str, x: list[Any]) -> Trace:
    marker = {"color": colour(index, 0.8), "size": 6, "symbol": f"{_style(_SYMBOLS, index)}-open"}
    hover = f"{plain(level)}<br>%{{y:.3g}} of the rows"
    return dots("observed", x, curve.observed.classes[level], marker, hover, legendgroup=str(index))


def _curved(curve: ClassCurve, index: int, level: str) -> list[Trace]:
    own = curve.classes[level]
    assert own.lower is not None and own.upper is not None
    drawn = line(curve.x, own.mean, own.lower, own.upper, index, **_entry(index, level))
    drawn["line"]["dash"] = _style(_DASHES, index)
    drawn["hovertemplate"] = f"{plain(level)}<br>{drawn['hovertemplate']}"
    if len(curve.classes) > BANDED_GROUPS:
        return [drawn]
    shade = band(curve.x, own.lower, own.upper, index, legendgroup=str(index), fillcolor=colour(index, 0.14))
    return [shade, _observed(curve, index, level, curve.observed.x), drawn]


def _at_levels(curve: ClassCurve, index: int, level: str) -> list[Trace]:
    own = curve.classes[level]
    mean, lower, upper = np.array([own.mean, own.lower, own.upper], dtype=float)
    x = (np.arange(len(mean)) + 0.7 * ((index + 0.5) / len(curve.classes) - 0.5)).round(3).tolist()
    hover = f"{plain(level)}<br>%{{text}}<br><b>%{{y:.4g}}</b> (%{{customdata[0]:.4g}} to %{{customdata[1]:.4g}})"
    marker = {"color": colour(index), "size": 8, "symbol": _style(_SYMBOLS, index)}
    drawn = dots("chances", x, own.mean, marker, hover, text=list(map(plain, curve.x)), **_entry(index, level))
    reach = {"array": (upper - mean).tolist(), "arrayminus": (mean - lower).tolist()}
    drawn["error_y"] = reach | {"color": colour(index), "thickness": 1.5, "width": 0}
    drawn["customdata"] = np.column_stack([lower, upper]).tolist()
    return [_observed(curve, index, level, x), drawn]
