"""Each space of functions, and the smoothing spline, as polynomial pieces."""

from collections.abc import Callable
from dataclasses import replace
from math import factorial

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.terms.bases import Natural, Pieces, Powers
from batten.design.terms.smooths import Periodic, Smooth
from batten.design.terms.term import CurveTerm
from batten.models.export import limits
from batten.models.export.formula import Piecewise
from batten.models.predictors import CurvePredictor

# A smoothing spline with more knots than this keeps only those that hold it within this share of its range.
_THIN_ABOVE = 2_000
THINNING_ERROR = 1e-9

Derivative = Callable[[Floats, int], Floats]


def shape_curve(shape: CurveTerm, weights: Floats, stable: bool) -> Piecewise:
    space, column = shape.space, shape.column

    def f(x: Floats, order: int) -> Floats:
        return weights @ (space.stable if stable else space.shown)(x, order)

    if isinstance(space, Powers):
        return _expanded(column, np.array([shape.low, shape.high]), space.size, f)
    if isinstance(space, Pieces):
        return _expanded(column, np.insert(space.boundary, 1, space.knots), space.degree, f)
    if isinstance(space, Periodic):
        x, phases = np.append(space.knots, space.knots[0]), np.append(space.knots - space.knots[0], space.period)
        return replace(_cubics(column, phases, f(x, 0), f(x, 1)), start=float(x[0]), period=space.period)
    assert isinstance(space, Natural | Smooth)
    x = space.knots if isinstance(space, Smooth) else np.insert(space.boundary, 1, space.knots)
    return _cubics(column, x, f(x, 0), f(x, 1))


def spline_curve(predictor: CurvePredictor) -> tuple[Piecewise, bool]:
    """Without the trend's level. Also says whether knots were left out."""
    spline = predictor.trend.curve
    x = spline.smoother.knots.x
    limits.require(len(x), limits.SPLINE_KNOTS, "knots")
    y, slopes = (spline.evaluate(x, order, frequentist=False)[0] for order in (0, 1))
    kept = _needed(x, y, slopes) if len(x) > _THIN_ABOVE else np.arange(len(x))
    return _cubics(predictor.along, x[kept], y[kept], slopes[kept]), len(kept) < len(x)


def _expanded(column: str, edges: Floats, degree: int, f: Derivative) -> Piecewise:
    """Each piece's Taylor series about its middle. The outer two carry on beyond the edges."""
    scales = np.diff(edges) / 2
    origins = np.minimum(edges[:-1] + scales, np.nextafter(edges[1:], -np.inf))
    series = [f(origins, j) * scales**j / factorial(j) for j in range(degree, -1, -1)]
    return Piecewise(column, edges[1:-1], np.column_stack([origins, scales, *series]))


def _hermite(x: Floats, y: Floats, slopes: Floats) -> list[Floats]:
    h, rise = np.diff(x), np.diff(y)
    first, last = slopes[:-1] * h, slopes[1:] * h
    return [x[:-1], h, first + last - 2 * rise, 3 * rise - 2 * first - last, first, y[:-1]]


def _cubics(column: str, x: Floats, y: Floats, slopes: Floats) -> Piecewise:
    """The cubics with these values and slopes at `x`, and a line beyond each end."""
    span = x[-1] - x[0]
    before, after = ([x[end], span, 0, 0, slopes[end] * span, y[end]] for end in (0, -1))
    return Piecewise(column, x, np.vstack([before, np.column_stack(_hermite(x, y, slopes)), after]))


def _needed(x: Floats, y: Floats, slopes: Floats) -> Ints:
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
