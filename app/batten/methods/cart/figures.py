"""A tree, drawn from its root down. A row that meets a split's condition goes left."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.data.times import time_text
from batten.figures.layout import axis, figure
from batten.figures.style import GREY, colour, dots, shortened, trace
from batten.methods.adaptive.result import Node, Split
from batten.results.common import Figure

_LEAVES = 12


def _number(value: float | None, digits: int, spread: float) -> str:
    """With enough digits to tell apart values that lie within `spread` of each other."""
    if value is None or not np.isfinite(value):
        return "–"
    if value and 0 < spread < abs(value):
        digits = min(digits + int(np.log10(abs(value) / spread)), 15)
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value:.{digits}g}"


def _condition(split: Split, most: int, digits: int, times: frozenset[str]) -> str:
    if split.levels is not None:
        return f"{shortened(split.column, most)}<br>is {shortened(', '.join(split.levels), most)}"
    cut = split.threshold.replace("T", " ") if isinstance(split.threshold, str) else f"{split.threshold:.{digits}g}"
    if split.column in times and isinstance(split.threshold, float):
        cut = time_text(split.threshold)
    return f"{shortened(split.column, most)}<br>≤ {cut}"


def _digits(split: Split, opened: dict[int, Split]) -> int:
    """Enough to keep a threshold's whole part, and to tell it from the others drawn for its column."""
    cuts = {one.threshold for one in opened.values() if one.column == split.column and isinstance(one.threshold, float)}
    least = max([5, *(len(f"{abs(cut):.0f}") + 1 for cut in cuts if abs(cut) < 1e11)])
    return next((digits for digits in range(least, 17) if len({f"{cut:.{digits}g}" for cut in cuts}) == len(cuts)), 17)


def _opened(nodes: Sequence[Node]) -> dict[int, Split]:
    """The splits that are drawn: from the root, always the one that gains most."""
    opened: dict[int, Split] = {}
    edge = [0]
    while len(edge) < _LEAVES and (splits := {i: split for i in edge if (split := nodes[i].split)}):
        best = max(splits, key=lambda i: splits[i].gain or 0)
        opened[best] = splits[best]
        edge = [i for i in edge if i != best] + [splits[best].yes, splits[best].no]
    return opened


def _places(opened: dict[int, Split]) -> dict[int, tuple[float, int]]:
    """Each node's position across and its depth. Ends are 1 apart, and a split lies midway between its children."""
    places: dict[int, tuple[float, int]] = {}

    def place(node: int, depth: int) -> float:
        if split := opened.get(node):
            across = (place(split.yes, depth + 1) + place(split.no, depth + 1)) / 2
        else:
            across = sum(other not in opened for other in places)
        places[node] = across, depth
        return across

    place(0, 0)
    return places


def tree_figure(nodes: Sequence[Node], times: frozenset[str]) -> Figure:
    opened = _opened(nodes)
    places = _places(opened)
    ends = [node for node in places if node not in opened]
    depth = max(down for _, down in places.values())
    means = np.nan_to_num(np.array([nodes[node].mean for node in ends], dtype=float))
    spread = float(np.ptp(means))
    branches: list[tuple[float | None, float | None]] = []
    notes: list[dict[str, Any]] = []
    for node, split in opened.items():
        (across, down), (left, _), (right, _) = places[node], places[split.yes], places[split.no]
        # A branch stops at the edge of its child, since a leaf's colour lets it show through.
        branches += [(left, down + 0.88), (left, down), (right, down), (right, down + 0.88), (None, None)]
        box = {"bgcolor": "#eef1f5", "bordercolor": GREY, "font": {"size": 11, "color": "#1b242e"}, "borderpad": 3}
        hover = f"{_condition(split, 80, 12, times)}<br>{nodes[node].rows:,} rows"
        text = _condition(split, 20, _digits(split, opened), times)
        notes.append({"name": "split", "x": across, "y": down, "text": text, "hovertext": hover} | box)
    for node in ends:
        one, (across, down) = nodes[node], places[node]
        text = f"<b>{_number(one.mean, 3, spread)}</b><br>n = {one.rows:,}" + ("<br>⋮" if one.split else "")
        notes.append({"name": "leaf", "x": across, "y": down, "text": text, "yanchor": "top", "yshift": -9})
    fills = [colour(0, round(0.15 + 0.85 * (mean - means.min()) / spread, 2) if spread else 1) for mean in means]
    marker = {"color": fills, "size": 15, "line": {"color": colour(0), "width": 1.25}}
    x, y = ([places[node][k] for node in ends] for k in (0, 1))
    lines = [point[0] for point in branches], [point[1] for point in branches]
    edges = trace("branches", *lines, line={"color": GREY, "width": 1.25}, hoverinfo="skip")
    return figure(
        [edges, dots("leaves", x, y, marker)],
        axis("", visible=False, fixedrange=True, range=[-0.6, len(ends) - 0.4]),
        axis("", visible=False, fixedrange=True, range=[depth + 0.3, -0.3]),
        annotations=[note | {"showarrow": False} for note in notes],
        margin={"l": 12, "r": 12, "t": 12, "b": 44},
        meta={"leaves_drawn": len(ends), "leaves": sum(one.split is None for one in nodes), "depth": depth},
    )
