"""The rows behind a curve: as points, or where they are too many, as a density with the lone points beside it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import cells
from batten.figures.drawn import Scatter
from batten.figures.style import GREY, Trace, colour, dots

_POINTS = 4000
_LONE = 700
_RUG = 600
_BINS = 140, 70
# More densities than this hide each other.
_LAYERS = 4


def drawable(scatter: Scatter) -> Scatter:
    """A log axis has no place for 0 or less."""
    if not scatter.log_x and not scatter.log_y:
        return scatter
    kept = ((scatter.x > 0) | (not scatter.log_x)) & ((scatter.y > 0) | (not scatter.log_y))
    subjects = None if scatter.subjects is None else scatter.subjects[kept]
    return replace(scatter, x=scatter.x[kept], y=scatter.y[kept], subjects=subjects)


def _thinned(x: Floats, y: Floats, most: int) -> Ints:
    """A seeded sample of the rows, with the ends of x and the highest and lowest of each stretch of it."""
    if len(x) <= most:
        return np.arange(len(x))
    stretches = max(most // 40, 1)
    stretch = ((x - x.min()) * (stretches / (np.ptp(x) or 1.0))).astype(np.int64)
    ends = np.array([x.argmin(), x.argmax()])
    kept = [np.random.default_rng(0).choice(len(x), most - 2 * stretches, replace=False), ends]
    for extreme, start in (np.maximum, -np.inf), (np.minimum, np.inf):
        best = np.full(stretches + 1, start)
        extreme.at(best, stretch, y)
        rows = np.flatnonzero(y == best[stretch])
        kept.append(rows[np.unique(stretch[rows], return_index=True)[1]])
    return np.unique(np.concatenate(kept))


def _binned(values: Floats, log: bool, count: int) -> tuple[Ints, Floats]:
    """Each value's bin, or -1, and the edges. They leave out the far tails, so one outlier cannot coarsen them."""
    scaled, tail = np.log(values) if log else values, min(100, len(values) // 200)
    low, high = np.partition(scaled, [tail, len(values) - 1 - tail])[[tail, -1 - tail]]
    width = (high - low) / (count - 1) or max(abs(low), 1.0) / 1e4
    place, edges = (scaled - low) / width + 0.5, low + width * (np.arange(count + 1) - 0.5)
    return np.where((place >= 0) & (place < count), place, -1).astype(np.int64), np.exp(edges) if log else edges


def _density(scatter: Scatter, ink: int | None, lone: int) -> tuple[Trace, Ints]:
    """Also gives the rows to draw as points: those outside it, and those of its emptiest cells."""
    (column, x), (row, y) = _binned(scatter.x, scatter.log_x, _BINS[0]), _binned(scatter.y, scatter.log_y, _BINS[1])
    inside = (column >= 0) & (row >= 0)
    cell = np.where(inside, row * _BINS[0] + column, 0)
    counts = np.bincount(cell[inside], minlength=_BINS[0] * _BINS[1])
    held = np.cumsum([size * np.count_nonzero(counts == size) for size in (1, 2, 3)])
    counts[counts <= np.count_nonzero(held <= lone)] = 0
    shades = np.sqrt(counts / max(counts.max(), 1)).round(2).reshape(_BINS[::-1])
    pale, full = ("rgba(123,132,148,0.12)", "rgba(123,132,148,0.85)")
    scale = [[0, pale], [1, full]] if ink is None else [[0, colour(ink, 0.1)], [1, colour(ink, 0.6)]]
    heat = {
        "type": "heatmap",
        "meta": {"role": "density", "points": int(counts.sum())},
        "x": cells(x, scatter.kind),
        "y": y.tolist(),
        "z": np.where(counts.reshape(shades.shape) > 0, shades, np.nan).tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": scale,
        "showscale": False,
        "hoverinfo": "skip",
    }
    return heat, np.flatnonzero(~inside | (counts[cell] == 0))


def scatter_traces(scatters: Sequence[Scatter], grouped: bool) -> tuple[list[Trace], dict[str, Any]]:
    """The traces, and what a caption needs to know of them."""
    total, scatters = sum(len(one.x) for one in scatters), [drawable(one) for one in scatters]
    shown = sum(len(one.x) for one in scatters)
    if shown > _POINTS and len(scatters) > _LAYERS:
        x, y = (np.concatenate([getattr(one, axis) for one in scatters]) for axis in "xy")
        scatters, grouped = [replace(scatters[0], x=x, y=y)], False
    traces: list[Trace] = []
    drawn, dense = 0, False
    for index, scatter in enumerate(scatters):
        group: dict[str, Any] = {"legendgroup": str(index)} if grouped else {}
        rows = np.arange(len(scatter.x))
        if shown > _POINTS and len(rows) > _POINTS // len(scatters):
            heat, rows = _density(scatter, index if grouped else None, _LONE // len(scatters))
            rows, dense = rows[_thinned(scatter.x[rows], scatter.y[rows], _POINTS // len(scatters))], True
            traces.insert(0, heat | group)
        drawn += len(rows)
        ink, faint = colour(index) if grouped else GREY, float(np.clip(12 / np.sqrt(max(shown, 1)), 0.25, 0.7))
        marker = {"color": ink, "size": 6 if shown < 1000 else 4, "opacity": 0.55 if shown > _POINTS else faint}
        xs, ys = cells(scatter.x[rows], scatter.kind), scatter.y[rows].tolist()
        traces.append(dots("points", xs, ys, marker, "%{x}, %{y:.5~g}", **group))
        ticks = np.unique(scatter.x[:: 1 + len(scatter.x) // _POINTS])
        marks = cells(ticks[:: 1 + len(ticks) * len(scatters) // (_RUG // 4 if dense else _RUG)], scatter.kind)
        marker = {"symbol": "line-ns-open", "color": ink, "size": 9, "opacity": 0.5}
        traces.append(dots("rug", marks, [0.5] * len(marks), marker, yaxis="y2", **group))
    return traces, {"points": total, "points_drawn": drawn, "points_off_axis": total - shown, "density": dense}
