"""A term of two numbers, as a contour map and in three dimensions. Both are blank far from the data."""

from typing import Any

import numpy as np

from batten.data.table import cells
from batten.design.rounding import round_step
from batten.figures.drawn import PartialResiduals
from batten.figures.layout import axis, axis_format, figure
from batten.figures.style import Trace, dots, plain
from batten.methods.additive.result import Surface
from batten.results.common import Figure

# The palette's blue and orange, about a pale 0.
_SCALE = [[0, "#0072b2"], [0.25, "#7fb8d8"], [0.5, "#f1efe9"], [0.75, "#eeab78"], [1, "#d55e00"]]


def _heights(kind: str, surface: Surface) -> Trace:
    z = [
        [value if near else None for value, near in zip(values, supported, strict=True)]
        for values, supported in zip(surface.mean, surface.supported, strict=True)
    ]
    hover = "%{x}, %{y}<br><b>%{z:.4g}</b><extra></extra>"
    style = {"colorscale": _SCALE, "hovertemplate": hover, "connectgaps": False}
    return {"type": kind, "meta": {"role": kind}, "x": surface.x, "y": surface.y, "z": z} | style


def _contours(reach: float) -> dict[str, float]:
    """About 20, at round heights. Plotly forgets those that it chose itself when a figure is only resized."""
    size = round_step(-reach, reach)
    end = size * int(reach / size)
    return {"start": -end, "end": end, "size": size}


def contour_figure(surface: Surface, rows: PartialResiduals, title: str) -> Figure:
    bar = {"title": {"text": title, "side": "right"}, "thickness": 10, "outlinewidth": 0}
    heights = _heights("contour", surface)
    # Plotly's own `zmid` does not centre the colours of a contour map.
    reach = float(np.nan_to_num(np.abs(np.array(heights["z"], dtype=float)), posinf=0).max()) or 1.0
    scale = {"zmin": -reach, "zmax": reach, "contours": _contours(reach), "colorbar": bar}
    style = scale | {"line": {"width": 0.5, "color": "#0005"}, "hoverongaps": False}
    x, y = (cells(values, kind) for values, kind in zip(rows.x, rows.kinds, strict=True))
    points = dots("points", x, y, {"color": "#1b242e", "size": 3, "opacity": 0.4})
    across, up = (
        axis(name, range=[grid[0], grid[-1]], showgrid=False, **axis_format(kind))
        for name, kind, grid in zip(rows.x_names, rows.kinds, (surface.x, surface.y), strict=True)
    )
    return figure([heights | style, points], across, up)


def surface_figure(surface: Surface, rows: PartialResiduals) -> Figure:
    def edge(name: str) -> dict[str, Any]:
        return {"title": {"text": plain(name), "font": {"size": 12}}, "nticks": 5, "tickfont": {"size": 10}}

    x, y = (edge(name) | axis_format(kind) for name, kind in zip(rows.x_names, rows.kinds, strict=True))
    scene = {
        "xaxis": x,
        "yaxis": y,
        "zaxis": edge(""),
        "aspectratio": {"x": 1, "y": 1, "z": 0.7},
        "camera": {"eye": {"x": -1.4, "y": -1.55, "z": 0.85}, "center": {"x": 0, "y": 0, "z": -0.2}},
    }
    layout = {"scene": scene, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    return {"data": [_heights("surface", surface) | {"cmid": 0, "showscale": False}], "layout": layout}
