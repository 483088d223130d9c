"""Axes of seconds that read as times. Plotly's own date axes know neither 26:00 nor -00:10."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.data.times import time_text
from batten.figures.style import Trace, finite
from batten.results.common import Figure

_HOUR, _DAY = 3600, 86_400
_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]
_STEPS += [unit * count for unit in (1, 60) for count in (1, 2, 5, 10, 15, 30)]
_STEPS += [_HOUR * count for count in (1, 2, 3, 6, 12)] + [_DAY * c * 10**p for p in range(7) for c in (1, 2, 5)]
_TICKS = 7


def _ticks(low: float, high: float, axis: dict[str, Any]) -> dict[str, Any]:
    most = axis.get("nticks", _TICKS)
    step = next((step for step in _STEPS if step * most >= (high - low or 300)), (high - low) / most)
    values = [round(k * step, 3) for k in range(math.floor(low / step), math.ceil(high / step) + 1)]
    if axis.get("type") == "log" and high > 10 * low:
        values = [step for step in _STEPS if low <= step <= high]
        values = values[:: 1 + len(values) // most]
    # Alone, 00:12 would be taken for 12 seconds.
    full = max(-low, high) < _HOUR or any(value % 60 for value in values)
    return {"tickmode": "array", "tickvals": values, "ticktext": [time_text(value, full=full) for value in values]}


def _texts(values: Sequence[float | None], span: float) -> list[str]:
    decimals = 0 if span > 1000 else 3
    return [time_text(value, decimals) if value is not None and finite(value) else "" for value in values]


def _hover(trace: Trace, letter: str, span: float) -> None:
    """Its times are written out at the end of its `customdata`, which starts with the ends of any band."""
    template, own = trace.get("hovertemplate", ""), rf"%\{{{letter}(:[^}}]*)?\}}"
    if not re.search(own, template):
        return
    if "z" in trace:
        texts = np.array(_texts(trace[letter], span))
        grid = np.broadcast_to(texts if letter == "x" else texts[:, None], np.shape(trace["z"]))
        key = "text" if letter == "x" else "hovertext"
        trace |= {key: grid.tolist(), "hovertemplate": re.sub(own, f"%{{{key}}}", template)}
        return
    rows, shown = trace.get("customdata") or [[] for _ in trace[letter]], {own: trace[letter]}
    if letter == "y" and "customdata[0]:" in template:
        shown |= {rf"%\{{customdata\[{end}\]:[^}}]*\}}": [row[end] for row in rows] for end in (0, 1)}
    for pattern, values in shown.items():
        template = re.sub(pattern, f"%{{customdata[{len(rows[0]) if rows else 0}]}}", template)
        rows = [[*row, text] for row, text in zip(rows, _texts(values, span), strict=True)]
    trace |= {"customdata": rows, "hovertemplate": template}


def with_times(figure: Figure, letters: str) -> Figure:
    """Changes the axes of those `letters`, and lists them in `layout.meta.time_axes`. The values stay seconds."""
    layout = figure["layout"]
    axes = layout.get("scene", layout)
    for letter in letters:
        # The rug has a y axis of its own.
        traces = [one for one in figure["data"] if one["meta"]["role"] != "rug"]
        values = np.array([value for one in traces for value in one[letter]], dtype=float)
        if not len(values := values[np.isfinite(values)]):
            continue
        low, high = float(values.min()), float(values.max())
        names = [name for name, axis in axes.items() if name.startswith(f"{letter}axis") and axis.get("visible", True)]
        for name in names:
            axes[name] = axes[name] | _ticks(low, high, axes[name])
        for one in traces:
            _hover(one, letter, high - low)
        meta = layout.get("meta", {})
        layout["meta"] = meta | {"time_axes": [*meta.get("time_axes", []), *names]}
    return figure
