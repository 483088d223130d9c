"""What all figures share. Each trace has a `meta.role`, by which a client can find and restyle it."""

import html
import math
from collections.abc import Sequence
from typing import Any

from batten.data.table import ColumnType
from batten.families.family import Family
from batten.results.common import Figure

Trace = dict[str, Any]

# Okabe and Ito's colours, which the colour-blind can tell apart, with two darker ones after them.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#8c6d31"]
GREY = "#7b8494"
PANEL_MARGIN = {"l": 44, "r": 8, "t": 16, "b": 44}


def plain(text: object) -> str:
    """Plotly reads tags and %{...} in labels; this keeps a user's text as text."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def shortened(text: str, most: int) -> str:
    return plain(text if len(text) <= most else text[: most - 1] + "…")


def colour(index: int, opacity: float = 1.0) -> str:
    red, green, blue = bytes.fromhex(PALETTE[index % len(PALETTE)][1:])
    return f"rgba({red},{green},{blue},{opacity})"


def held_out_title(family: Family) -> str:
    return "Held-out squared error" if family.least_squares else "Held-out deviance"


def finite(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _hover(text: str | None) -> dict[str, str]:
    return {"hoverinfo": "skip"} if text is None else {"hovertemplate": f"{text}<extra></extra>"}


def trace(role: str, x: Sequence[object], y: Sequence[object], **more: Any) -> Trace:
    return {"type": "scatter", "mode": "lines", "meta": {"role": role}, "x": x, "y": y, "showlegend": False} | more


def dots(
    role: str, x: Sequence[object], y: Sequence[object], marker: dict[str, Any], hover: str | None = None, **more: Any
) -> Trace:
    """Without `hover` they ignore the pointer."""
    return trace(role, x, y, mode="markers", marker=marker, **_hover(hover), **more)


def bars(role: str, lengths: Sequence[object], y: Sequence[object], hover: str, **more: Any) -> Trace:
    style = {"type": "bar", "orientation": "h", "marker": {"color": colour(0)}}
    return {"meta": {"role": role}, "x": lengths, "y": y} | style | _hover(hover) | more


def axis(title: str, **more: Any) -> dict[str, Any]:
    style = {"zeroline": False, "automargin": True, "gridcolor": "#8882", "ticklabelstandoff": 4}
    return {"title": {"text": plain(title)}} | style | more


def axis_format(kind: ColumnType) -> dict[str, Any]:
    return {"hoverformat": ".5~g"} if kind == "number" else {"type": "date"}


def levels_axis(title: str, labels: Sequence[str]) -> dict[str, Any]:
    """For levels drawn at 0, 1, 2 and so on."""
    count = len(labels)
    return axis(title, tickvals=list(range(count)), ticktext=labels, range=[-0.5, count - 0.5], showgrid=False)


def upright(role: str, x: object, dash: str = "dot", line: str = GREY) -> dict[str, Any]:
    """A vertical line over the whole height."""
    style = {"color": line, "width": 1.25, "dash": dash}
    return {"type": "line", "name": role, "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": style}


def level(role: str, y: float, dash: str = "dot") -> dict[str, Any]:
    """A horizontal line over the whole width."""
    style = {"color": GREY, "width": 1.25, "dash": dash}
    return {"type": "line", "name": role, "y0": y, "y1": y, "xref": "paper", "x0": 0, "x1": 1, "line": style}


def se_bars(se: Sequence[float | None]) -> dict[str, Any]:
    return {"type": "data", "array": se, "color": "#8886", "thickness": 1, "width": 0}


def rule_label(rule: str, x: float) -> dict[str, Any]:
    """Over the upright of "minimum" or "one SE". They face away from each other, since the two may coincide."""
    top = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "font": {"size": 11}}
    return {"name": rule, "text": rule, "x": x, "xanchor": "left" if rule == "minimum" else "right"} | top


def figure(traces: list[Trace], x: dict[str, Any], y: dict[str, Any], **more: Any) -> Figure:
    layout = {
        "xaxis": x,
        "yaxis": y,
        "hovermode": "closest",
        "margin": {"l": 56, "r": 16, "t": 28, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": layout | more}
