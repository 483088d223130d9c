"""Splines as polynomial pieces."""

from collections.abc import Callable
from math import factorial

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.terms.expression import Piecewise

# A smoothing spline with more knots than this keeps only those that hold it within this share of its range.
THIN_ABOVE = 2_000
THINNING_ERROR = 1e-9


def taylor_pieces(column: str, edges: Floats, degree: int, f: Callable[[Floats, int], Floats]) -> Piecewise:
    """Each piece's Taylor series about its middle. The outer two carry on beyond the edges."""
    scales = np.diff(edges) / 2
    origins = np.minimum(edges[:-1] + scales, np.nextafter(edges[1:], -np.inf))
    series = [f(origins, j) * scales**j / factorial(j) for j in range(degree, -1, -1)]
    return Piecewise(column, edges[1:-1], np.column_stack([origins, scales, *series]))


def _hermite(x: Floats, y: Floats, slopes: Floats) -> list[Floats]:
    h, rise = np.diff(x), np.diff(y)
    first, last = slopes[:-1] * h, slopes[1:] * h
    return [x[:-1], h, first + last - 2 * rise, 3 * rise - 2 * first - last, first, y[:-1]]


def cubic_pieces(column: str, x: Floats, y: Floats, slopes: Floats) -> Piecewise:
    """The cubics with these values and slopes at `x`, and a line beyond each end."""
    span = x[-1] - x[0]
    before, after = ([x[end], span, 0, 0, slopes[end] * span, y[end]] for end in (0, -1))
    return Piecewise(column, x, np.vstack([before, np.column_stack(_hermite(x, y, slopes)), after]))


def needed_knots(x: Floats, y: Floats, slopes: Floats) -> Ints:
    """Halves each run of knots until one cubic follows the spline all along it.

    Between neighbouring knots the error e is itself a cubic, so |e| ≤ max |e| + (4/27) h Σ |e'| over the two.
    """
    kept, gaps = np.array([0, len(x) - 1]), np.diff(x)
    while True:
        runs = np.diff(kept)
        origin, h, a, b, c, d = (np.repeat(part, runs) for part in _hermite(x[kept], y[kept], slopes[kept]))
        t = (x[:-1] - origin) / h
        # Both errors are 0 at a kept knot, from either side.
        off = np.append(np.abs(((a * t + b) * t + c) * t + d - y[:-1]), 0)
        tilt = np.append(np.abs(((3 * a * t + 2 * b) * t + c) / h - slopes[:-1]), 0)
        bound = np.maximum(off[:-1], off[1:]) + 4 / 27 * gaps * (tilt[:-1] + tilt[1:])
        loose = (np.maximum.reduceat(bound, kept[:-1]) > THINNING_ERROR * np.ptp(y)) & (runs > 1)
        if not loose.any():
            return kept
        kept = np.union1d(kept, (kept[:-1] + runs // 2)[loose])
