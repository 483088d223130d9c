"""Curves with their bands, criteria against df, and basis functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.data.table import Cell, cells
from batten.design.terms.curve import CurveTerm
from batten.figures.drawn import Scatter
from batten.figures.layout import axis, axis_format, figure, upright
from batten.figures.scatters import drawable, scatter_traces
from batten.figures.style import GREY, Trace, colour, finite, plain, trace
from batten.figures.subjects import subject_traces
from batten.results.common import Band, Figure, Interval, Values
from batten.results.curves import CriterionCurve, Curve

BANDED_GROUPS = 12
_SKETCHED = 60

# One curve with no name, or one for each named group.
Curves = Sequence[tuple[str | None, Curve, Scatter]]


def band(x: Sequence[Cell], lower: Values, upper: Values, index: int, role: str = "band", **more: Any) -> Trace:
    known = [i for i, (low, high) in enumerate(zip(lower, upper, strict=True)) if finite(low) and finite(high)]
    # One closed outline for each unbroken run of the grid.
    runs = np.split(np.array(known, dtype=np.int64), np.flatnonzero(np.diff(known) > 1) + 1)
    xs = [value for run in runs for value in (*(x[i] for i in run), *(x[i] for i in run[::-1]), None)]
    ys = [value for run in runs for value in (*(upper[i] for i in run), *(lower[i] for i in run[::-1]), None)]
    style = {"fill": "toself", "fillcolor": colour(index, 0.2), "line": {"width": 0}, "hoverinfo": "skip"}
    return trace(role, xs[:-1], ys[:-1], **(style | more))


def line(x: Sequence[Cell], y: Values, lower: Values, upper: Values, index: int, **more: Any) -> Trace:
    hover = "%{x}<br><b>%{y:.4g}</b> (%{customdata[0]:.4g} to %{customdata[1]:.4g})<extra></extra>"
    ends = [list(pair) for pair in zip(lower, upper, strict=True)]
    stroke = {"color": colour(index), "width": 2.5}
    return trace("curve", x, y, line=stroke, customdata=ends, hovertemplate=hover, **more)


def interval_traces(x: Sequence[Cell], one: Interval, index: int, name: str, named: bool, banded: bool) -> list[Trace]:
    """Its band and its line, which the legend hides together. Only one that is `named` has an entry there."""
    group = str(index)
    drawn = line(x, one.estimate, one.lower, one.upper, index, name=plain(name), showlegend=named, legendgroup=group)
    return [band(x, one.lower, one.upper, index, legendgroup=group), drawn] if banded else [drawn]


def wider_band(x: Sequence[Cell], wider: Band, index: int, role: str, **more: Any) -> Trace:
    """Outlined and fainter, to be told from the pointwise band within it."""
    dash, opacity = ("dot", 0.05) if role == "prediction" else ("dash", 0.08)
    style = {"fillcolor": colour(index, opacity), "line": {"width": 1, "dash": dash, "color": colour(index, 0.7)}}
    return band(x, wider.lower, wider.upper, index, role, **style, **more)


def x_axis(scatter: Scatter) -> dict[str, Any]:
    return axis(scatter.x_name, **axis_format(scatter.kind))


def log_axis(parts: Sequence[Floats]) -> dict[str, Any]:
    """The range is that of the points: a band that nears 0 would otherwise stretch it over many decades."""
    logs = np.log10(np.concatenate(parts))
    low, high = (logs.min(), logs.max()) if len(logs) else (0.0, 1.0)
    margin = 0.05 * (high - low) or 0.1
    ticks = {"dtick": int(np.ceil((high - low) / 8))} if high - low > 2 else {}
    return {"type": "log", "range": [float(low - margin), float(high + margin)], "minorloglabels": "complete"} | ticks


def curve_traces(fits: Curves) -> list[Trace]:
    bands: list[Trace] = []
    lines: list[Trace] = []
    for index, (name, curve, _) in enumerate(fits):
        group: dict[str, Any] = {"legendgroup": str(index)}
        if len(fits) <= BANDED_GROUPS:
            for role, wider in ("prediction", curve.prediction), ("simultaneous", curve.simultaneous):
                bands.extend([wider_band(curve.x, wider, index, role, **group)] if wider else [])
            bands.append(band(curve.x, curve.lower, curve.upper, index, **group))
        label = {"name": "Fit" if name is None else plain(name), "showlegend": name is not None}
        lines.append(line(curve.x, curve.mean, curve.lower, curve.upper, index, **label, **group))
    return bands + lines


def curve_figure(fits: Curves, knots: Sequence[Cell] = ()) -> Figure:
    drawn = rows_figure(fits, curve_traces(fits), shapes=[upright("knot", knot) for knot in knots])
    drawn["layout"]["yaxis"] |= {} if fits[0][2].log_y else _about_the_rows(fits)
    return drawn


def _about_the_rows(fits: Curves) -> dict[str, Any]:
    """Across a gap in x, a band on the log scale can be so wide that it would flatten all else."""
    values = np.concatenate([np.append(scatter.y, np.array(curve.mean, float)) for _, curve, scatter in fits])
    values = values[np.isfinite(values)]
    tops = np.concatenate([np.array(curve.upper, float) for _, curve, _ in fits])
    if not (len(values) and (span := float(np.ptp(values))) and (tops > values.max() + 3 * span).any()):
        return {}
    return {"range": [float(values.min()) - span / 20, float(values.max()) + span / 2]}


def rows_figure(fits: Curves, above: list[Trace], **more: Any) -> Figure:
    """The rows behind the curves, with those traces over them."""
    scatters, grouped, scatter = [one for *_, one in fits], fits[0][0] is not None, fits[0][2]
    below, meta = scatter_traces(scatters, grouped)
    below += subject_traces(scatters, grouped)
    x = x_axis(scatter) | {"anchor": "y2"} | (log_axis([drawable(one).x for *_, one in fits]) if scatter.log_x else {})
    y = axis(scatter.y_name, domain=[0.04, 1]) | (
        log_axis([drawable(one).y for *_, one in fits]) if scatter.log_y else {}
    )
    rug = {"domain": [0, 0.035], "range": [0, 1], "visible": False, "fixedrange": True}
    return figure(below + above, x, y, yaxis2=rug, **more, meta=meta)


def derivative_figure(fits: Curves) -> Figure:
    traces = []
    for index, (name, curve, _) in enumerate(fits):
        if curve.derivative is not None:
            traces += interval_traces(curve.x, curve.derivative, index, name or "Derivative", name is not None, True)
    return figure(traces, x_axis(fits[0][2]), axis("Derivative", zeroline=True, zerolinecolor=GREY))


def criterion_figure(fits: Sequence[tuple[str | None, CriterionCurve, float]]) -> Figure:
    """Each criterion around its chosen df. Several are shown as their excess over their own minimum."""
    traces, shapes = [], []
    for index, (name, criterion, chosen) in enumerate(fits):
        df, values = np.array(criterion.df, dtype=float), np.array(criterion.values, dtype=float)
        near = np.isfinite(values) & (df <= max(5 * chosen, 20))
        if len(fits) > 1 and near.any():
            values = values - values[near].min()
        hover = "df %{x:.3g}: %{y:.6g}<extra></extra>"
        style = {"line": {"color": colour(index), "width": 2}, "hovertemplate": hover, "name": plain(name or "")}
        traces.append(trace("criterion", df[near].tolist(), values[near].tolist(), **style))
        shapes.append(upright("chosen", chosen, "dash", colour(index)))
    title = fits[0][1].name.upper() + (" above its minimum" if len(fits) > 1 else "")
    ticks = [2, 3, *(step * 10**power for power in range(8) for step in (5, 10, 20))]
    return figure(traces, axis("Degrees of freedom", type="log", tickvals=ticks), axis(title), shapes=shapes)


def basis_figure(term: CurveTerm, grid: Floats) -> Figure:
    """Functions of very different sizes, such as powers, are each scaled to a height of 1."""
    few, x = slice(None, None, 1 + len(term.names) // _SKETCHED), cells(grid, term.kind)
    values, names, knots = term.space.shown(grid)[few], term.names[few], cells(term.knots, term.kind)
    heights = np.abs(values).max(axis=1, keepdims=True)
    scaled = heights.max() > 1 + 1e-9 and len(values) > 1
    rows = values / np.where(heights > 0, heights, 1) if scaled else values
    traces = [
        trace("basis", x, row.tolist(), name=plain(name), line={"color": colour(i), "width": 1.75})
        for i, (name, row) in enumerate(zip(names, rows, strict=True))
    ]
    across, up = axis(term.column, showgrid=not knots), axis("Value, each scaled to 1" if scaled else "Value")
    meta = {"functions_drawn": len(names), "functions": len(term.names)}
    return figure(traces, across, up, shapes=[upright("knot", knot, line="#8887") for knot in knots], meta=meta)
