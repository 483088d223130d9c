"""Residuals against the fit and against leverage, their quantiles, and calibration."""

from collections.abc import Sequence
from typing import Any

from batten.figures.layout import axis, figure, level
from batten.figures.style import GREY, Trace, colour, finite, plain, trace
from batten.results.answers import Calibration, Diagnostics
from batten.results.common import Figure, Values


def _points(role: str, x: Values, y: Values, index: int, name: str | None, **more: Any) -> Trace:
    marker = {"color": colour(index), "size": 5 if len(x) < 1000 else 4, "opacity": 0.55}
    label = {"name": plain(name or ""), "showlegend": name is not None, "legendgroup": str(index)}
    style = {"mode": "markers", "marker": marker, "hovertemplate": "%{x:.4g}, %{y:.4g}<extra></extra>"}
    return trace(role, x, y, **(style | label | more))


def _diagonal(values: Values) -> Trace:
    known = [value for value in values if value is not None and finite(value)]
    ends = [min(known, default=0), max(known, default=1)]
    return trace("diagonal", ends, ends, line={"color": GREY, "width": 1.25, "dash": "dot"}, hoverinfo="skip")


def _calibration(shares: Calibration, index: int, name: str | None) -> Trace:
    above, below = (
        [None if end is None or y is None else abs(end - y) for end, y in zip(ends, shares.observed, strict=True)]
        for ends in (shares.upper, shares.lower)
    )
    bars = {"array": above, "arrayminus": below, "color": colour(index, 0.6), "thickness": 1.25, "width": 0}
    marker = {"color": colour(index), "size": 7}
    return _points("calibration", shares.predicted, shares.observed, index, name, marker=marker, error_y=bars)


def diagnostic_figures(fits: Sequence[tuple[str | None, Diagnostics]]) -> dict[str, Figure]:
    hover = "Row %{customdata}: %{x:.4g}, %{y:.3g}<extra></extra>"
    figures = {}
    for key, field, title in ("residuals", "fitted", "Fitted value"), ("leverage", "leverage", "Leverage"):
        traces = [
            _points(key, getattr(one, field), one.residual, i, name, customdata=one.row, hovertemplate=hover)
            for i, (name, one) in enumerate(fits)
        ]
        figures[key] = figure(traces, axis(title), axis("Standardised residual"), shapes=[level("zero", 0)])
    quantiles = [
        _points("quantiles", one.quantiles.expected, one.quantiles.observed, i, name)
        for i, (name, one) in enumerate(fits)
    ]
    diagonal = _diagonal([value for one in quantiles for value in one["x"]])
    figures["quantiles"] = figure([diagonal, *quantiles], axis("Normal quantile"), axis("Residual"))
    if shares := [_calibration(one.calibration, i, name) for i, (name, one) in enumerate(fits) if one.calibration]:
        x, y = axis("Fitted probability"), axis("Observed share")
        figures["calibration"] = figure([_diagonal([0, 1]), *shares], x, y)
    return figures
