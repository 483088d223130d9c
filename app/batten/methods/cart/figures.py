"""A tree, drawn from its root down. A row that meets a split's condition goes left."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.data.times import time_text
from batten.figures.layout import axis, figure
from batten.figures.style import GREY, colour, dots, shortened, trace
from batten.methods.adaptive.result import BaseNode, ClassNode, Node, Split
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


def _opened(nodes: Sequence[BaseNode]) -> dict[int, Split]:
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


def _mean_leaves(leaves: Sequence[Node]) -> tuple[list[dict[str, str]], dict[str, Any]]:
    """Their words, and their marker: the higher the mean, the darker."""
    means = np.nan_to_num(np.array([one.mean for one in leaves], dtype=float))
    spread = float(np.ptp(means))
    fills = [colour(0, round(0.15 + 0.85 * (mean - means.min()) / spread, 2) if spread else 1) for mean in means]
    words = [{"text": f"<b>{_number(one.mean, 3, spread)}</b>"} for one in leaves]
    return words, {"color": fills, "line": {"color": colour(0), "width": 1.25}}


def _class_leaves(leaves: Sequence[ClassNode]) -> tuple[list[dict[str, str]], dict[str, Any]]:
    """Each has the colour of its most likely class: the surer, the darker."""
    words, fills, edges = [], [], []
    for one in leaves:
        k, share = list(one.classes).index(one.label), one.classes[one.label] or 0.0
        hover = "<br>".join(f"{shortened(level, 40)}: {own:.1%}" for level, own in one.classes.items())
        words.append({"text": f"<b>{shortened(one.label, 10)}</b><br>{share:.0%}", "hovertext": hover})
        fills.append(colour(k, round(share, 2)))
        edges.append(colour(k))
    return words, {"color": fills, "line": {"color": edges, "width": 1.25}}


def tree_figure(nodes: Sequence[BaseNode], times: frozenset[str]) -> Figure:
    opened = _opened(nodes)
    places = _places(opened)
    ends = [node for node in places if node not in opened]
    depth = max(down for _, down in places.values())
    leaves: list[Any] = [nodes[node] for node in ends]
    of_classes = isinstance(nodes[0], ClassNode)
    words, marker = _class_leaves(leaves) if of_classes else _mean_leaves(leaves)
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
    for node, said in zip(ends, words, strict=True):
        one, (across, down) = nodes[node], places[node]
        text = f"{said['text']}<br>n = {one.rows:,}" + ("<br>⋮" if one.split else "")
        notes.append(said | {"name": "leaf", "x": across, "y": down, "text": text, "yanchor": "top", "yshift": -9})
    x, y = ([places[node][k] for node in ends] for k in (0, 1))
    lines = [point[0] for point in branches], [point[1] for point in branches]
    edges = trace("branches", *lines, line={"color": GREY, "width": 1.25}, hoverinfo="skip")
    return figure(
        [edges, dots("leaves", x, y, marker | {"size": 15})],
        axis("", visible=False, fixedrange=True, range=[-0.6, len(ends) - 0.4]),
        axis("", visible=False, fixedrange=True, range=[depth + 0.3, -0.3]),
        annotations=[note | {"showarrow": False} for note in notes],
        margin={"l": 12, "r": 12, "t": 12, "b": 60 if of_classes else 44},
        meta={"leaves_drawn": len(ends), "leaves": sum(one.split is None for one in nodes), "depth": depth},
    )
