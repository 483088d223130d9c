"""A fitted curve on the link scale, as every answer needs it, whichever method made it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, special

from batten.arrays import Floats
from batten.solvers.glm.linear_fit import LinearEstimate
from batten.solvers.spline.curve import SplineCurve


class LinkCurve(ABC):
    """Variances and covariances are in units of σ²."""

    @abstractmethod
    def estimate(self, x: Floats, order: int = 0) -> tuple[Floats, Floats]:
        """A derivative and its variance."""

    @abstractmethod
    def neighbours(self, x: Floats, order: int = 0) -> Floats:
        """The covariance of a derivative at each of ascending `x` with that at the next."""

    @abstractmethod
    def against(self, x: Floats, reference: float) -> tuple[Floats, Floats]:
        """f(x) - f(reference), and its variance."""

    def is_frequentist(self, order: int) -> bool:
        return False

    def unexplained(self, x: Floats) -> Floats | float:
        """The variance of the random effects that a new observation has, and the curve leaves out."""
        return 0.0


@dataclass(frozen=True)
class BasisCurve(LinkCurve):
    """`rows(x, order)` gives that derivative of the design, one row for each x."""

    rows: Callable[[Floats, int], Floats]
    fit: LinearEstimate

    def estimate(self, x: Floats, order: int = 0) -> tuple[Floats, Floats]:
        return self.fit.evaluate(self.rows(x, order))

    def neighbours(self, x: Floats, order: int = 0) -> Floats:
        roots = self.rows(x, order) @ self.fit.root.T
        return np.asarray((roots[1:] * roots[:-1]).sum(axis=1))

    def against(self, x: Floats, reference: float) -> tuple[Floats, Floats]:
        rows = self.rows(np.append(x, reference), 0)
        return self.fit.evaluate(rows[:-1] - rows[-1])


@dataclass(frozen=True)
class SmoothingCurve(LinkCurve):
    curve: SplineCurve
    level: float
    frequentist: bool

    @property
    def width(self) -> int:
        """About how many numbers it works out for each x."""
        return 8

    def is_frequentist(self, order: int) -> bool:
        return self.frequentist or order == 2

    def estimate(self, x: Floats, order: int = 0) -> tuple[Floats, Floats]:
        value, variance = self.curve.evaluate(x, order, self.is_frequentist(order))
        return value + self.level * (order == 0), variance

    def stored(self) -> dict[str, Any]:
        """What a saved model holds of its covariance, beyond the textbook's."""
        return {}

    def _covariance(self, bayesian: Callable[[SplineCurve], Floats]) -> Floats:
        lam, step = self.curve.lam, 1e-4
        if lam == 0:
            return bayesian(self.curve) * np.nan
        if not self.frequentist or lam == np.inf:
            return bayesian(self.curve)
        # VWV is the derivative of λV in λ.
        above, below = (t * bayesian(SplineCurve(self.curve.smoother, lam * t)) for t in (1 + step, 1 - step))
        return (above - below) / (2 * step)

    def neighbours(self, x: Floats, order: int = 0) -> Floats:
        return self._covariance(lambda curve: curve.neighbours(x, order))

    def covariance(self, x: Floats) -> Floats:
        """Between every two of ascending `x`."""
        return self._covariance(lambda curve: curve.covariance(x))

    def against(self, x: Floats, reference: float) -> tuple[Floats, Floats]:
        value, variance = self.estimate(np.append(x, reference))
        shared = self._covariance(lambda curve: curve.with_point(x, reference))
        spread = np.maximum(variance[:-1] + variance[-1] - 2 * shared, 0)
        return value[:-1] - value[-1], np.where(x == reference, 0.0, spread)


@dataclass(frozen=True)
class CurveDifference(LinkCurve):
    """One trend less an independent one. Each has its own σ, so these variances are absolute."""

    first: LinkCurve
    second: LinkCurve
    scales: tuple[float, float]

    def _mixed(self, first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        return first[0] - second[0], self.scales[0] * first[1] + self.scales[1] * second[1]

    def estimate(self, x: Floats, order: int = 0) -> tuple[Floats, Floats]:
        return self._mixed(self.first.estimate(x, order), self.second.estimate(x, order))

    def neighbours(self, x: Floats, order: int = 0) -> Floats:
        return self.scales[0] * self.first.neighbours(x, order) + self.scales[1] * self.second.neighbours(x, order)

    def against(self, x: Floats, reference: float) -> tuple[Floats, Floats]:
        return self._mixed(self.first.against(x, reference), self.second.against(x, reference))


def simultaneous_critical(trend: LinkCurve, x: Floats, order: int, coverage: float, residual_df: float) -> float:
    """How many standard errors cover the whole curve over ascending `x`, by Hotelling's tube formula.

    The curve's errors trace a path on a sphere, and the chance of leaving the band grows with that path's length.
    `residual_df` is infinite where σ is known.
    """
    sd = np.sqrt(trend.estimate(x, order)[1])
    correlation = trend.neighbours(x, order) / sd[1:] / sd[:-1]
    varies = (sd[1:] > 1e-9 * np.nanmax(sd, initial=0)) & (sd[:-1] > 1e-9 * np.nanmax(sd, initial=0))
    length = float(np.arccos(np.abs(correlation[varies]).clip(max=1)).sum())
    if not (np.isfinite(length) and residual_df > 0):
        return np.nan

    def excess(c: float) -> float:
        decay = np.exp(-c * c / 2 if np.isinf(residual_df) else -residual_df / 2 * np.log1p(c * c / residual_df))
        return float(2 * special.stdtr(residual_df, -c) + length / np.pi * decay - (1 - coverage))

    return float(optimize.brentq(excess, 0, 1e12, maxiter=500)) if excess(1e12) < 0 else np.nan


def sign_changes(function: Callable[[Floats], Floats], x: Floats) -> tuple[Floats, Floats]:
    """Where a function's sign (-1, 0 or 1) changes along ascending `x`; and its sign on each of the stretches that
    those points divide the range into. An undefined value counts as 0."""
    signs = np.sign(np.nan_to_num(function(x)))
    cells = np.flatnonzero(signs[1:] != signs[:-1])
    low, high, each = x[cells], x[cells + 1], np.arange(len(cells))
    # All the brackets shrink together, since one evaluation may be a pass over the data.
    for _ in range(8 if len(cells) else 0):
        points = np.linspace(low, high, 17, axis=1)
        changed = np.sign(np.nan_to_num(function(points.ravel()))).reshape(points.shape) != signs[cells, None]
        changed[:, 0], changed[:, -1] = False, True
        first = changed.argmax(axis=1)
        low, high = points[each, first - 1], points[each, first]
    return high, np.append(signs[0], signs[cells + 1])
