"""Colours, text and traces. Each trace has a `meta.role`, by which a client can find and restyle it."""

import html
import math
from collections.abc import Sequence
from typing import Any

Trace = dict[str, Any]

# Okabe and Ito's colours, which the colour-blind can tell apart, with two darker ones after them.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#8c6d31"]
GREY = "#7b8494"


def plain(text: object) -> str:
    """Plotly reads tags and %{...} in labels; this keeps a user's text as text."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def shortened(text: str, most: int) -> str:
    return plain(text if len(text) <= most else text[: most - 1] + "…")


def colour(index: int, opacity: float = 1.0) -> str:
    red, green, blue = bytes.fromhex(PALETTE[index % len(PALETTE)][1:])
    return f"rgba({red},{green},{blue},{opacity})"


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


def se_bars(se: Sequence[float | None]) -> dict[str, Any]:
    return {"type": "data", "array": se, "color": "#8886", "thickness": 1, "width": 0}
