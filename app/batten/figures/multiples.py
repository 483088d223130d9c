"""Small multiples: a panel for each of a few groups, on shared axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.data.table import cells
from batten.figures.curves import band, line
from batten.figures.drawn import Drawing
from batten.figures.hazards import hazard_axis
from batten.figures.layout import axis, figure
from batten.figures.style import GREY, Trace, dots, plain, trace
from batten.figures.times import with_times
from batten.results.common import Figure

PANELS, _ACROSS, _POINTS = 24, 4, 300
_TOP_LEFT = {"x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom", "showarrow": False}


def _shared_range(heights: Sequence[Any], ends: Sequence[Any]) -> dict[str, Any]:
    """Of the rows and curves alone, if some band is so wide that it would flatten them all."""
    seen, reach = (np.concatenate([np.array(one, dtype=float) for one in part]) for part in (heights, ends))
    low, high = float(np.fmin.reduce(seen)), float(np.fmax.reduce(seen))
    span = high - low
    wild = span > 0 and ((reach < low - span) | (reach > high + span)).any()
    return {"range": [low - span / 8, high + span / 8]} if wild else {}


def multiples_of(groups: Sequence[tuple[str, Drawing]]) -> dict[str, Figure]:
    """Its `layout.meta` has the `levels` drawn, the `rows` and `columns` of its grid, and the titles of `x` and `y`."""
    panels = [(name, one.result.curve, one.scatter) for name, one in groups if one.result.curve and one.scatter]
    if not panels:
        return {}
    across, first = min(len(panels), _ACROSS), panels[0][2]
    down, dates = -(-len(panels) // across), {} if first.kind == "number" else {"type": "date"}
    ratios = hazard_axis([curve for _, curve, _ in panels]) if groups[0][1].result.family.censored else None
    y_title = ratios.pop("title")["text"] if ratios else first.y_name
    y_style = ratios or _shared_range(
        [one for _, curve, points in panels for one in (curve.mean, points.y)],
        [one for _, curve, _ in panels for one in (curve.lower, curve.upper)],
    )
    traces: list[Trace] = []
    axes: dict[str, Any] = {}
    titles = []
    for place, (name, curve, points) in enumerate(panels):
        own, few = str(place + 1 if place else ""), slice(None, None, -(-len(points.x) // _POINTS))
        on: dict[str, Any] = {"xaxis": f"x{own}", "yaxis": f"y{own}"}
        x, y = cells(points.x[few], points.kind), np.asarray(points.y[few]).tolist()
        if ratios:
            ends = [curve.x[0], curve.x[-1]]
            traces.append(trace("no-effect", ends, [1, 1], line={"color": GREY, "width": 1}, hoverinfo="skip", **on))
        else:
            traces.append(dots("points", x, y, {"color": GREY, "size": 4, "opacity": 0.7}, **on))
        traces.append(band(curve.x, curve.lower, curve.upper, 0, **on))
        traces.append(line(curve.x, curve.mean, curve.lower, curve.upper, 0, name=plain(name), **on))
        bottom, left = place + across >= len(panels), place % across == 0
        shared_x, shared_y = ({"matches": name} if place else {} for name in "xy")
        axes[f"xaxis{own}"] = axis(first.x_name if bottom else "", showticklabels=bottom, nticks=4, **dates, **shared_x)
        y_name = y_title if left and place // across == (down - 1) // 2 else ""
        axes[f"yaxis{own}"] = axis(y_name, showticklabels=left, nticks=4, **shared_y) | y_style
        title = plain(name if len(name) <= 30 else f"{name[:14]}…{name[-15:]}")
        titles.append({"text": title, "xref": f"x{own} domain", "yref": f"y{own} domain"} | _TOP_LEFT)
    grid = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.08, "ygap": 0.22}
    meta: dict[str, Any] = {"levels": [name for name, *_ in panels], "rows": down, "columns": across}
    meta |= {"x": plain(first.x_name), "y": plain(y_title)}
    first_axes = axes.pop("xaxis"), axes.pop("yaxis")
    whole = figure(traces, *first_axes, grid=grid, annotations=titles, meta=meta, **axes)
    return {"multiples": with_times(whole, first.times.strip("y") if ratios else first.times)}
