"""The points at which curves are evaluated."""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Floats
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
