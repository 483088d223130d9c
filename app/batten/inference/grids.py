"""The points at which curves are evaluated."""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import ColumnType, Table
from batten.design.terms.curve import CurveTerm
from batten.design.terms.knots import ascending


def drawing_grid(x: Floats, kind: ColumnType, df: float, also: Floats | None = None) -> Floats:
    """Points for drawing a curve over sorted `x`: even ones, and more where x is dense. Dates stay whole."""
    count = int(np.clip(8 * df, 200, 3000))
    even = np.linspace(x[0], x[-1], count + 1)
    dense = x[np.linspace(0, len(x) - 1, min(len(x), count // 2)).round().astype(np.int64)]
    if kind == "date" or (kind == "datetime" and x[-1] - x[0] > count):
        even = np.clip(even.round(), x[0], x[-1])
    return np.unique(np.concatenate([even, dense, [] if also is None else also]))


def drawing_grids(x: Floats, starts: Ints, sizes: Ints, kind: ColumnType, df: Floats) -> tuple[Floats, Ints]:
    """`drawing_grid` for many stretches of x, end to end, and the bounds between them."""
    counts = np.clip(8 * df, 200, 3000).astype(np.int64)
    low, high, few = x[starts, None], x[starts + sizes - 1, None], np.minimum(sizes, counts // 2)[:, None]
    grids: list[Floats] = [x[:0]] * len(df)
    for count in np.unique(counts).tolist():
        own = np.flatnonzero(counts == count)
        even = np.linspace(low[own, 0], high[own, 0], count + 1, axis=1)
        if kind in ("date", "datetime"):
            whole = (kind == "date") | (high[own] - low[own] > count)
            even = np.where(whole, np.clip(even.round(), low[own], high[own]), even)
        last = sizes[own, None] - 1
        places = np.minimum((np.arange(few[own].max()) * (last / (few[own] - 1))).round().astype(np.int64), last)
        both = np.sort(np.hstack([even, x[starts[own, None] + places]]), axis=1)
        fresh = np.diff(both, prepend=-np.inf) > 0
        for k, row, kept in zip(own.tolist(), both, fresh, strict=True):
            grids[k] = row[kept]
    return np.concatenate(grids), np.cumsum([0, *map(len, grids)])


def term_grid(shapes: Sequence[CurveTerm], table: Table) -> Floats:
    """A drawing grid for terms of one column. It holds their knots, and the point just before any jump."""
    x, kind = ascending(table, shapes[0].column)[1], shapes[0].kind
    step = {"date": 1.0, "datetime": 1e-3}.get(kind)
    also, size = [], 0.0
    for shape in shapes:
        knots, jumps = (at if step is None else np.ceil(at / step) * step for at in (shape.knots, shape.space.jumps))
        also += [knots, jumps - (step or np.maximum(1e-9 * (x[-1] - x[0]), np.spacing(np.abs(jumps))))]
        size = max(size, shape.space.size * ((x[-1] - x[0]) / shape.space.cycle if shape.space.cycle else 1))
    return drawing_grid(x, kind, size, np.concatenate(also).clip(x[0], x[-1]))


def cycle_grid(shape: CurveTerm, start: float) -> Floats:
    """One cycle of a curve that repeats. Dates keep to whole days."""
    grid = np.linspace(start, start + (shape.space.cycle or 0), 200)
    return np.unique(grid.round()) if shape.kind == "date" else grid
