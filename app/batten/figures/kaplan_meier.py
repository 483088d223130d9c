"""Kaplan-Meier curves. The numbers at risk lie in the margin, so that their rows are as high on any screen."""

from typing import Any

import numpy as np

from batten.data.table import label_of
from batten.figures.curves import band, line
from batten.figures.layout import axis, figure
from batten.figures.style import PALETTE, Trace, colour, dots, shortened
from batten.figures.times import with_times
from batten.results.common import Figure
from batten.results.survival import KaplanMeier, LogRank, SurvivalSteps

_BANDED, _TABLE_TOP, _ROW, _LETTERS, _LETTER = 4, 46, 15, 10, 6.5
_DASHES = "solid", "dash"


def _name(curve: SurvivalSteps) -> str:
    return "All" if curve.level is None else label_of(curve.level)


def _band(curve: SurvivalSteps, index: int) -> Trace:
    x, lower, upper = (np.repeat(np.array(one, float), 2).tolist() for one in (curve.times, curve.lower, curve.upper))
    return band(x[1:], lower[:-1], upper[:-1], index, fillcolor=colour(index, 0.15), legendgroup=str(index))


def _steps(curve: SurvivalSteps, index: int) -> list[Trace]:
    named = {"name": shortened(_name(curve), 30), "showlegend": curve.level is not None, "legendgroup": str(index)}
    steps = line(curve.times, curve.estimate, curve.lower, curve.upper, index, **named)
    steps["line"] |= {"shape": "hv", "width": 2, "dash": _DASHES[index // len(PALETTE) % 2]}
    steps["hovertemplate"] = steps["hovertemplate"].replace(":.4g", ":.1%")
    heights = np.array(curve.estimate)[np.searchsorted(np.array(curve.times), np.array(curve.censored), "right") - 1]
    marker = {"symbol": "line-ns-open", "color": colour(index), "size": 6, "opacity": 0.7}
    return [steps, dots("censored", curve.censored, heights.tolist(), marker, legendgroup=str(index))]


def _count(value: float) -> str:
    size, letter = next(pair for pair in ((1e6, "M"), (1e3, "k"), (1, "")) if value >= 10 * pair[0] or pair[0] == 1)
    return f"{value / size:.0f}{letter}"


def _cell(role: str, text: str, row: int, index: int | None, **place: Any) -> dict[str, Any]:
    font = {"size": 11} | ({} if index is None else {"color": colour(index)})
    below = {"yref": "paper", "y": 0, "yanchor": "top", "yshift": -_TABLE_TOP - _ROW * row}
    return {"name": role, "text": text, "showarrow": False, "font": font} | below | place


def _table(found: KaplanMeier, left: int) -> list[dict[str, Any]]:
    edge: dict[str, Any] = {"xref": "paper", "x": 0, "xanchor": "left", "xshift": -left}
    cells = [_cell("at-risk-title", "<b>Number at risk</b>", 0, None, **edge)]
    for index, curve in enumerate(found.curves):
        cells.append(_cell("at-risk-level", shortened(_name(curve), _LETTERS), index + 1, index, **edge))
        for time, count in zip(found.at_risk_times, curve.at_risk, strict=True):
            cells.append(_cell("at-risk", _count(count or 0), index + 1, index, x=time, xanchor="center"))
    return cells


def _verdict(test: LogRank | None) -> list[dict[str, Any]]:
    if test is None or test.p_value is None:
        return []
    text = "Log-rank p " + ("&lt; 0.001" if test.p_value < 0.001 else f"= {test.p_value:.2g}")
    corner = {"xref": "paper", "yref": "paper", "x": 0.01, "y": 0.02, "xanchor": "left", "yanchor": "bottom"}
    return [{"name": "log-rank", "text": text, "showarrow": False} | corner]


def kaplan_meier_figure(found: KaplanMeier, time: str, clock: bool) -> Figure:
    """`layout.meta.table_height` is how many pixels the numbers at risk take."""
    curves = found.curves
    traces = [_band(curve, index) for index, curve in enumerate(curves) if len(curves) <= _BANDED]
    traces += [one for index, curve in enumerate(curves) for one in _steps(curve, index)]
    times = np.array([*found.at_risk_times, *(curve.times[end] for curve in curves for end in (0, -1))], float)
    span = [float(times.min()), float(times.max() + (np.ptp(times) or 1) / 50)]
    x = axis(time, range=span, tickvals=found.at_risk_times, tickangle=0, hoverformat=".5~g", tickformat=",.12~g")
    y = axis("Free of the event", range=[0, 1.02], tickformat=".0%", dtick=0.25)
    left = max(64, int(_LETTER * min(max(len(_name(curve)) for curve in curves), _LETTERS)) + 22)
    height = _ROW * (len(curves) + 1)
    margin = {"l": left, "r": 20, "t": 28, "b": _TABLE_TOP + height + 6}
    notes = _table(found, left - 2) + _verdict(found.log_rank)
    drawn = figure(traces, x, y, annotations=notes, shapes=[], margin=margin, meta={"table_height": height})
    drawn["layout"]["legend"] |= {
        "title": {"text": shortened(found.by or "", 20), "side": "left", "font": {"size": 11.5}}
    }
    return with_times(drawn, "x" * clock)
