"""A smoothing spline on a few evenly spaced knots, which has its curve and band but none of its rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TypeVar

import numpy as np
from scipy import linalg, optimize

from batten import limits
from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.rounding import rounded_ends
from batten.design.terms.smooths import Smooth
from batten.inference.curves import SmoothingCurve
from batten.inference.noise.spread import SpreadCurve
from batten.progress import checkpoint

Found = TypeVar("Found")

MOST_KNOTS = 2 * limits.KNOTS
# The promise is 5%. The rest is for the places between those that are checked.
_TOLERANCE = 0.048
_POINTS_A_PIECE, _LEAST_POINTS, _CHECKED_ROWS = 8, 400, 2_000
_REWEIGHTINGS, _MOST_BENT = 5, 200
# Given its values at knots h apart, the prior leaves the slope this variance, over h: at an end, and half within.
_SLOPE_VARIANCE = 12**-0.5


def _natural(knots: Floats, values: Floats) -> Smooth:
    return Smooth(knots, values, np.zeros(values.shape[1]))


@dataclass(frozen=True)
class CompactCurve:
    """The natural spline through `values` at evenly spaced `knots`, where the covariance is `root`' `root`.

    The knots cannot hold all that the prior leaves open. With the knots' range as the unit of x, it adds `drift` to
    the slope's variance for each unit that x moves, which is what widens the band beyond the ends.
    """

    knots: Floats
    values: Floats
    root: Floats
    drift: float

    @cached_property
    def _functions(self) -> Smooth:
        return _natural(self.knots, np.vstack([self.values, self.root]).T)

    def _open(self, x: Floats, order: int) -> Floats | float:
        low, high, h = self.knots[0], self.knots[-1], 1 / (len(self.knots) - 1)
        d = np.abs(x - x.clip(low, high)) / (high - low)
        if order == 1:
            return np.asarray(self.drift * (_SLOPE_VARIANCE * h * np.where(d > 0, 1, 0.5) + d) / (high - low) ** 2)
        return 0.0 if order else np.asarray(self.drift * (_SLOPE_VARIANCE * h + d / 3) * d * d)

    def estimate(self, x: Floats, order: int = 0) -> tuple[Floats, Floats]:
        found = self._functions.stable(x, order)
        return found[0], (found[1:] ** 2).sum(axis=0) + self._open(x, order)

    def against(self, x: Floats, reference: float) -> tuple[Floats, Floats]:
        at = np.array([reference])
        gaps = self._functions.stable(x) - self._functions.stable(at)
        beyond = (self._open(x, 0) + self._open(at, 0)) * (x != reference)
        return gaps[0], (gaps[1:] ** 2).sum(axis=0) + beyond


def _fewest(attempt: Callable[[int], Found | None], least: int, most: int) -> Found | None:
    """What the fewest knots give, by doubling and then halving."""
    failed, count = least - 1, least
    while count <= most and (found := attempt(count)) is None:
        failed, count = count, min(2 * count, most) if count < most else most + 1
    if count > most:
        return None
    while count - failed > 1:
        if (fewer := attempt(middle := (failed + count) // 2)) is None:
            failed = middle
        else:
            count, found = middle, fewer
    return found


def _grid(low: float, high: float, knots: int) -> Floats:
    pieces = knots - 1
    return np.linspace(low, high, pieces * max(_POINTS_A_PIECE, _LEAST_POINTS // pieces) + 1)


def _drift(trend: SmoothingCurve, low: float, high: float) -> float:
    """Beyond the rows the variance is a cubic, whose leading coefficient is a third of this."""
    variances = trend.estimate(high + (high - low) * np.arange(4.0))[1]
    return max(float(np.diff(variances, 3)[0]) / 2, 0.0)


def _heights(basis: Floats, target: Floats, allowed: Floats, even: slice) -> Floats | None:
    """Of a spline that stays this near the target everywhere. It is fitted on the `even` points alone."""
    w = (allowed[even].min() / allowed[even]).clip(1e-4) ** 2
    for _ in range(_REWEIGHTINGS):
        weighted = basis[:, even] * w
        heights = np.linalg.solve(weighted @ basis[:, even].T, weighted @ target[even])
        misses = np.abs(heights @ basis - target) / allowed
        if not 1 < misses.max() < 3:
            break
        # Lawson's step towards the least greatest error.
        w = w * (0.1 + misses[even])
    return heights if misses.max() <= 1 else None


def _root(covariance: Floats) -> Floats:
    sizes, axes = linalg.eigh(covariance)
    kept = sizes > 1e-13 * sizes[-1]
    return np.asarray((axes[:, kept] * np.sqrt(sizes[kept])).T)


def _bent(root: Floats, basis: Floats, variance: Floats) -> Floats:
    """The root, moved until it also gives this variance between the knots, where heavy rows make narrow dips."""
    unit = np.linalg.norm(root, axis=0)

    def misfit(flat: Floats) -> tuple[float, Floats]:
        checkpoint()
        functions = flat.reshape(root.shape) * unit @ basis
        found = (functions**2).sum(axis=0)
        misses = np.log(found / variance) / _TOLERANCE
        excess = np.sign(misses) * np.maximum(np.abs(misses) - 1, 0)
        return excess @ excess, (4 / _TOLERANCE * (functions * excess / found) @ basis.T * unit).ravel()

    found = optimize.minimize(misfit, (root / unit).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 300})
    return np.asarray(found.x.reshape(root.shape) * unit)


def compact_curve(trend: SmoothingCurve, sigma: float, most: int) -> CompactCurve | None:
    """With the fewest knots that keep the curve within 5% of its standard error, and that within 5% of itself. None
    if `most` are too few."""
    x, most = trend.curve.smoother.knots.x, min(most, MOST_KNOTS)
    (low, high), rows = rounded_ends(float(x[0]), float(x[-1])), x[:: 1 + len(x) // _CHECKED_ROWS]
    even = slice(-len(rows))

    @lru_cache(1)
    def exact(count: int) -> tuple[Floats, Floats, Floats]:
        """The basis, curve and variance on an even grid, and then at some rows."""
        points = np.append(_grid(low, high, count), rows)
        return _natural(np.linspace(low, high, count), np.eye(count)).stable(points), *trend.estimate(points)

    @cache
    def heights(count: int) -> Floats | None:
        checkpoint()
        basis, value, variance = exact(count)
        # A curve with no noise about it is held to its last digits but a few.
        allowed = np.fmax(_TOLERANCE * sigma * np.sqrt(variance), 1e-12 * np.abs(value).max() or 1e-300)
        return _heights(basis, value, allowed, even) if np.isfinite([value, variance]).all() else None

    def whole(count: int, bend: bool = False) -> CompactCurve | None:
        if (values := heights(count)) is None:
            return None
        knots, (basis, _, variance) = np.linspace(low, high, count), exact(count)
        root = _root(trend.covariance(knots))
        root = _bent(root, basis[:, even], variance[even]) if bend else root
        near = (np.abs(np.linalg.norm(root @ basis, axis=0) / np.sqrt(variance) - 1) <= _TOLERANCE).all()
        return CompactCurve(knots, values, root, _drift(trend, low, high)) if near else None

    # The band costs a pass over the rows for each try, so its search starts where the curve's ends.
    if (first := _fewest(heights, 2, most)) is None:
        return None
    return _fewest(whole, len(first), most) or whole(min(most, _MOST_BENT), bend=True)


def compact_spread(curve: SpreadCurve) -> SpreadCurve | None:
    """On the fewest evenly spaced knots that keep the spread within 2.5%, since its own are quantiles of the rows."""
    low, high = rounded_ends(float(curve.knots[0]), float(curve.knots[-1]))

    def attempt(count: int) -> SpreadCurve | None:
        knots = np.linspace(low, high, count)
        even = replace(curve, knots=knots, values=curve.at(knots))
        points = np.append(_grid(low, high, count), curve.knots)
        return even if np.abs(even.at(points) - curve.at(points)).max() <= _TOLERANCE else None

    return _fewest(attempt, 2, limits.KNOTS)
