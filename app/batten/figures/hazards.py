"""The hazard ratio along a column, as journals print it, and the risks that go with it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.data.table import cells
from batten.data.times import time_text
from batten.figures.answers import ratio_axis
from batten.figures.curves import BANDED_GROUPS, Curves, curve_traces, interval_traces, log_axis, x_axis
from batten.figures.drawn import Drawing, Scatter
from batten.figures.layout import axis, figure, level, upright
from batten.figures.style import Trace, colour, dots, finite, trace
from batten.results.common import Figure, Interval, Risk
from batten.results.curves import Curve

_BINS, _HISTOGRAMS, _BANDED_RISKS, _MOST_TICKS = 40, 6, 4, 8
_WIDEST_BAND = 100
_LADDERS = (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)
_UNITS = "minutes", "hours", "days", "weeks", "months", "years"
_DASHES = "solid", "dash", "dot", "dashdot"


def _known_part(curve: Curve) -> Interval:
    """Where its band is narrow enough to say anything."""
    estimate, lower, upper = (np.array(one, dtype=float) for one in (curve.mean, curve.lower, curve.upper))
    known = (upper / _WIDEST_BAND <= lower) & (np.abs(np.log10(estimate.clip(1e-300))) <= np.log10(_WIDEST_BAND))
    return Interval(estimate=estimate[known].tolist(), lower=lower[known].tolist(), upper=upper[known].tolist())


def hazard_axis(curves: Sequence[Curve]) -> dict[str, Any]:
    """Logarithmic, with ticks at the finest round numbers that have room. A tiny group may run off it."""
    whole = [Interval(estimate=one.mean, lower=one.lower, upper=one.upper) for one in curves]
    own = ratio_axis("Hazard ratio", list(map(_known_part, curves)) if len(curves) > 1 else whole)
    low, high = own["range"]
    if high - low < 0.35:
        return own | {"dtick": "L0.1" if high - low > 0.16 else "L0.05"}
    for ladder in _LADDERS if high - low < _MOST_TICKS else ():
        ticks = [float(f"{s}e{p}") for p in range(-9, 10) for s in ladder if low <= np.log10(s) + p <= high]
        if len(ticks) <= _MOST_TICKS:
            return {key: value for key, value in own.items() if key != "dtick"} | {"tickvals": ticks}
    return own


def _edges(x: Floats, log: bool) -> Floats:
    """Each bin of whole numbers holds equally many of them."""
    low, high = x.min(), x.max()
    if log:
        return np.geomspace(low, high, _BINS + 1)
    if (x % 1).any() or high - low < 10:
        return np.linspace(low, high, _BINS + 1)
    width = np.ceil((high - low + 1) / _BINS)
    return np.asarray(low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1))


def _histograms(scatters: Sequence[Scatter]) -> list[Trace]:
    """As outlines, which lie true on an axis of dates or logarithms. Many groups share one."""
    first, parts = scatters[0], [one.x[one.x > 0] if one.log_x else one.x for one in scatters]
    edges, traces = _edges(np.concatenate(parts), first.log_x), []
    apart = 1 < len(parts) <= _HISTOGRAMS
    for index, x in enumerate(parts if apart else [np.concatenate(parts)]):
        heights = [0, *np.repeat(np.histogram(x, edges)[0], 2).tolist(), 0]
        fill, ink = (colour(index, 0.2), colour(index, 0.7)) if apart else ("#7b849455", "#7b8494")
        style = {"fill": "tozeroy", "fillcolor": fill, "line": {"width": 0.75, "color": ink}, "hoverinfo": "skip"}
        group = {"legendgroup": str(index)} if apart else {}
        traces.append(trace("histogram", cells(np.repeat(edges, 2), first.kind), heights, yaxis="y2", **style, **group))
    return traces


def _over_histogram(traces: list[Trace], y: dict[str, Any], fits: Curves, shapes: list[dict[str, Any]]) -> Figure:
    scatters = [one for *_, one in fits]
    x = x_axis(scatters[0]) | {"anchor": "y2"}
    x |= log_axis([one.x[one.x > 0] for one in scatters]) if scatters[0].log_x else {}
    below = {"domain": [0, 0.14], "rangemode": "tozero", "visible": False, "fixedrange": True}
    meta = {"points": sum(len(one.x) for one in scatters), "points_drawn": 0, "points_off_axis": 0, "density": False}
    return figure(_histograms(scatters) + traces, x, y | {"domain": [0.17, 1]}, yaxis2=below, shapes=shapes, meta=meta)


def hazard_ratio_figure(fits: Curves, drawings: Sequence[Drawing]) -> Figure:
    traces = curve_traces(fits)
    for index, one in enumerate(drawings):
        marker = {"symbol": "diamond", "size": 11, "color": colour(index), "line": {"width": 1.5, "color": "#fff"}}
        traces.append(dots("reference", [one.origin], [1], marker, "Reference: %{x}", legendgroup=str(index)))
    knots = [upright("knot", knot) for knot in drawings[0].knots if len(drawings) == 1]
    y = hazard_axis([curve for _, curve, _ in fits])
    return _over_histogram(traces, y, fits, [level("no-effect", 1, "dash"), *knots])


def _risk_traces(curve: Curve, risk: Risk, index: int, name: str, banded: bool) -> list[Trace]:
    one = Interval(estimate=risk.estimate, lower=risk.lower or risk.estimate, upper=risk.upper or risk.estimate)
    traces = interval_traces(curve.x, one, index, name, True, banded)
    traces[-1]["hovertemplate"] = traces[-1]["hovertemplate"].replace(":.4g", ":.1%")
    traces[-1]["meta"]["horizon"] = risk.horizon
    return traces


def _horizon(horizon: float, time: str) -> str:
    """Such as '5 years', if that is the column's name."""
    if time.lower() in _UNITS:
        return f"{horizon:g} {time.lower().removesuffix('s' * (horizon == 1))}"
    return f"{horizon:g} ({time})"


def risks_figure(fits: Curves, clock: bool) -> Figure | None:
    """Horizons differ in colour; or, if groups do, in their dashes. None if all are past the end of follow-up."""
    lines = [
        (index, place, name, curve, risk)
        for index, (name, curve, _) in enumerate(fits[:BANDED_GROUPS])
        for place, risk in enumerate(curve.risks or ())
        if any(map(finite, risk.estimate))
    ]
    traces = []
    for index, place, name, curve, risk in lines:
        when = time_text(risk.horizon) if clock else _horizon(risk.horizon, fits[0][2].y_name)
        ink, label = (place, f"By {when}") if name is None else (index, f"{name}, by {when}")
        traces += _risk_traces(curve, risk, ink, label, len(lines) <= _BANDED_RISKS)
        traces[-1]["line"]["dash"] = "solid" if name is None else _DASHES[place % len(_DASHES)]
    y = axis("Risk of the event", tickformat=".3~%", rangemode="tozero")
    drawn = _over_histogram(traces, y, fits, [])
    # Even a lone line needs its horizon named.
    return drawn | {"layout": drawn["layout"] | {"showlegend": True}} if lines else None
