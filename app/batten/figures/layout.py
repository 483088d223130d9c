"""What surrounds a figure's traces: axes, reference lines and their labels."""

from collections.abc import Sequence
from typing import Any

from batten.data.table import ColumnType
from batten.families.family import Family
from batten.figures.hover import set_hover_digits
from batten.figures.style import GREY, Trace, plain
from batten.results.common import Figure

PANEL_MARGIN = {"l": 44, "r": 8, "t": 16, "b": 44}


def held_out_title(family: Family) -> str:
    return "Held-out squared error" if family.least_squares else "Held-out deviance"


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


def rule_label(rule: str, x: float) -> dict[str, Any]:
    """Over the upright of "minimum" or "one SE". They face away from each other, since the two may coincide."""
    top = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "font": {"size": 11}}
    return {"name": rule, "text": rule, "x": x, "xanchor": "left" if rule == "minimum" else "right"} | top


def figure(traces: list[Trace], x: dict[str, Any], y: dict[str, Any], **more: Any) -> Figure:
    set_hover_digits(traces, x)
    layout = {
        "xaxis": x,
        "yaxis": y,
        "hovermode": "closest",
        "margin": {"l": 56, "r": 16, "t": 28, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": layout | more}
