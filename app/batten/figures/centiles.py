"""Centiles as a fan over the rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.data.table import Cell
from batten.figures.curves import BANDED_GROUPS, Curves, band, rows_figure
from batten.figures.drawn import Scatter
from batten.figures.style import Trace, colour, finite, plain, trace
from batten.results.centiles import ordinal
from batten.results.common import Centile, Figure

# A label is about so many pixels wide, and this share of the plot high.
_LABEL_WIDTH, _LABEL_HEIGHT = 36, 0.04


def _line(x: Sequence[Cell], one: Centile, index: int, name: str | None, named: bool) -> Trace:
    title, middle = ordinal(one.centile), one.centile == 50
    hover = f"%{{x}}<br>{'' if name is None else f'{plain(name)}, '}{title} centile: <b>%{{y:.4g}}</b><extra></extra>"
    stroke = {"color": colour(index, 1 if middle else 0.85), "width": 2.5 if middle else 1.25}
    own = {"name": title if name is None else plain(name), "showlegend": named, "legendgroup": str(index)}
    drawn = trace("centile", x, one.values, line=stroke, hovertemplate=hover, **own)
    drawn["meta"]["centile"] = one.centile
    return drawn


def _label(x: Sequence[Cell], one: Centile, index: int, logs: tuple[bool, bool]) -> list[dict[str, Any]]:
    """Just past the end of its line. On a log axis Plotly places a label by the logarithm."""
    ends: list[Any] = [x[-1], one.values[-1]]
    if not finite(ends[1]) or any(log and end <= 0 for end, log in zip(ends, logs, strict=True)):
        return []
    across, up = (float(np.log10(end)) if log else end for end, log in zip(ends, logs, strict=True))
    style = {
        "showarrow": False,
        "xanchor": "left",
        "font": {"size": 11, "color": colour(index)},
    }
    return [{"name": "centile", "text": ordinal(one.centile), "x": across, "y": up} | style]


def _apart(lines: Sequence[Centile], scatter: Scatter) -> list[Centile]:
    """Those whose labels have room: the highest, the lowest and the median first."""
    values = np.array([one.values[-1] for one in lines] + scatter.y.tolist(), float)
    values = np.log(np.where(values > 0, values, np.nan)) if scatter.log_y else values
    known, kept = values[np.isfinite(values)], list[int]()
    room, places = _LABEL_HEIGHT * np.ptp(known) if len(known) else 0, range(len(lines))
    for i in [*places[-1:], *places[:1], *sorted(places, key=lambda i: abs(lines[i].centile - 50))]:
        if not any(i == j or abs(values[i] - values[j]) <= room for j in kept):
            kept.append(i)
    return [lines[i] for i in sorted(kept)]


def centiles_figure(fits: Curves) -> Figure:
    fills: list[Trace] = []
    lines: list[Trace] = []
    # Any other group's labels would lie on the rows.
    labels, furthest = [], int(np.argmax([scatter.x.max(initial=-np.inf) for *_, scatter in fits]))
    for index, (name, curve, scatter) in enumerate(fits):
        own = sorted(curve.centiles or [], key=lambda one: one.centile)
        shade = {"fillcolor": colour(index, 0.3 / (len(own) // 2 + 1) / len(fits)), "legendgroup": str(index)}
        for low, high in list(zip(own, own[::-1], strict=True))[: len(own) // 2 * (len(fits) <= BANDED_GROUPS)]:
            fills.append(band(curve.x, low.values, high.values, index, "fan", **shade))
        lines += [
            _line(curve.x, one, index, name, name is not None and i == len(own) // 2) for i, one in enumerate(own)
        ]
        for one in _apart(own, scatter) if index == furthest else ():
            labels += _label(curve.x, one, index, (scatter.log_x, scatter.log_y))
    figure = rows_figure(fits, fills + lines, annotations=labels)
    figure["layout"]["margin"] = figure["layout"]["margin"] | {"r": 8 + _LABEL_WIDTH * bool(labels)}
    return figure
