"""The smoothing spline as a linear smoother: fits at the knots, and the curve with its variances anywhere."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.core import filters
from batten.threads import spread

# Below this λ, relative to the mean weight, the filter's products would leave the range of a double.
_LEAST_LAMBDA = 1e-100


class Pass(NamedTuple):
    """One fit, at the knots. `slack` is 1 - leverage."""

    residual: Floats
    variance: Floats
    slack: Floats
    log_det: float


class Scores(NamedTuple):
    """Summaries of fits, one entry per λ."""

    df: Floats
    slack: Floats
    rss: Floats
    press: Floats
    penalised: Floats
    log_det: Floats


@dataclass(frozen=True)
class Knots:
    """The distinct values of sorted x. `gaps` are on x scaled to [0, 1], in the form that the filters take."""

    x: Floats
    gaps: Floats
    starts: Ints
    rows: int

    @classmethod
    def of(cls, x: Floats, pool: bool = True) -> "Knots":
        """Without `pool`, tied rows stay apart with gaps of 0."""
        starts = np.flatnonzero(np.concatenate([[True], x[1:] != x[:-1]])) if pool else np.arange(len(x))
        distinct = x if len(starts) == len(x) else x[starts]
        # Differences come before scaling: timestamps a millisecond apart keep their gap.
        gaps = np.zeros(len(distinct) + 1)
        np.subtract(distinct[1:], distinct[:-1], out=gaps[1:-1])
        gaps /= x[-1] - x[0]
        return cls(distinct, gaps, starts, len(x))

    @property
    def span(self) -> float:
        return float(self.x[-1] - self.x[0])

    def pool(self, w: Floats, y: Floats) -> "Smoother":
        if len(self.x) == self.rows:
            return Smoother(self, w, y)
        total = np.add.reduceat(w, self.starts)
        return Smoother(self, total, np.add.reduceat(w * y, self.starts) / total)

    def to_rows(self, values: Floats) -> Floats:
        return values if len(self.x) == self.rows else np.repeat(values, np.diff(self.starts, append=self.rows))


class Smoother:
    """Minimises Σ w (y - f)² + λ ∫ f''² for one weight and response at each knot. λ may be 0 or infinite."""

    def __init__(self, knots: Knots, w: Floats, y: Floats) -> None:
        self.knots, self.w, self.y = knots, w, y
        self._unit = float(w.mean())
        self._w = w if self._unit == 1 else w / self._unit

    def lambda_range(self) -> tuple[float, float]:
        """From a λ that all but interpolates to one that all but gives the straight line."""
        gaps = self.knots.gaps
        least = 1e-5 * float(self._w.min()) * float(gaps.min(where=gaps > 0, initial=1.0)) ** 3
        return self._unit * max(least, _LEAST_LAMBDA), 100 * self._unit * len(self.w)

    def _precision(self, lam: float) -> float:
        # Interpolation is reached, to rounding, long before λ is 0.
        least = 1e-13 * self.lambda_range()[0] / self._unit if lam < 1e-20 * self._unit else 0.0
        return 1 / max(lam / self._unit, least, _LEAST_LAMBDA)

    def at_knots(self, lam: float) -> Pass:
        residual, variance, slack, log_det = filters.smooth(self.knots.gaps, self._w, self.y, self._precision(lam))
        variance /= self._unit
        return Pass(residual, variance, slack, log_det + 2 * np.log(self._unit))

    def scores(self, lambdas: Floats) -> Scores:
        lanes = np.resize(self._unit / lambdas, (-(-len(lambdas) // filters.LANES), filters.LANES))
        parts = spread(lambda q: filters.score(self.knots.gaps, self._w, self.y, q), lanes)
        df, slack, rss, press, penalised, log_det = np.hstack(parts)[:, : len(lambdas)]
        unit = self._unit
        return Scores(df, slack, unit * rss, unit * press, unit * penalised, log_det + 2 * np.log(unit))

    def _sides(self, q: float, points: Floats, noisy: bool = False) -> tuple[Floats, Floats, Floats, list[Floats]]:
        """Both filters' states at ascending points, the determinant of their sum, and their sampling covariances."""
        (up, up_noise), (down, down_noise) = spread(lambda side: self._states(q, points, side, noisy), (False, True))
        det = up[3] + down[3] + up[0] * down[2] + up[2] * down[0] + 2 * up[1] * down[1]
        return up, down, det, [up_noise, down_noise]

    def evaluate(self, lam: float, at: Floats, order: int, frequentist: bool) -> tuple[Floats, Floats]:
        """A derivative at `at`, per unit of x, and its variance in units of σ².

        The second derivative has only a frequentist variance: under the prior it is white noise.
        """
        points, back = np.unique(at, return_inverse=True)
        q = self._precision(lam)
        up, down, det, noises = self._sides(q, points, frequentist)
        weights = _functional(order, down, q) / det, (-1) ** order * _functional(order, up, q) / det
        value = (weights[0] * up[4:]).sum(axis=0) + (weights[1] * down[4:]).sum(axis=0)
        if frequentist:
            variance = sum(np.einsum("in,nij,jn->n", a, noise, a) for a, noise in zip(weights, noises, strict=True))
        else:
            variance = (up[2 - 2 * order] + down[2 - 2 * order]) / det
            if lam == 0 and len(self.w) > 2:
                variance[~np.isin(points, self.knots.x) | (order > 0)] = np.inf
        unit = np.float64(self.knots.span) ** order
        return value[back] / unit, np.maximum(variance, 0)[back] / self._unit / unit / unit

    def _covariances(self, lam: float, points: Floats, fresh: Flags, mirrored: bool = False) -> Floats:
        """The Bayesian covariance of (f, f') at each of ascending points with that at the last `fresh` one before it,
        or with `mirrored` the next after it, where slopes have the opposite sign."""
        q, step = self._precision(lam), -1 if mirrored else 1
        up, down, det, _ = self._sides(q, points)
        cross = step * (down[1] - up[1])
        own = np.array([[up[2] + down[2], cross], [cross, up[0] + down[0]]]) / det / self._unit
        # The points join the knots with no weight.
        places = np.searchsorted(self.knots.x, points)
        x, w = np.insert(self.knots.x, places, points), np.insert(self._w, places, 0.0)
        places += np.arange(len(points))
        marks = np.zeros(len(x), bool)
        marks[places] = fresh
        h = np.concatenate([[0], np.diff(x), [0]]) / self.knots.span
        carried = filters.carried(h[::step].copy(), w[::step].copy(), q, marks[::step].copy())[::step][places]
        return np.asarray(np.einsum("ijn,njk->nik", own, carried))

    def neighbours(self, lam: float, points: Floats, order: int) -> Floats:
        """The Bayesian covariance of f or f' at each of ascending points with that at the next."""
        pairs = self._covariances(lam, points, np.ones(len(points), bool))[1:, order, order]
        return np.asarray(pairs / np.float64(self.knots.span) ** (2 * order))

    def with_point(self, lam: float, at: Floats, reference: float) -> Floats:
        """The Bayesian covariance of f at each of `at` with f at `reference`; 0 at the reference itself."""
        points, back = np.unique(np.append(at, reference), return_inverse=True)
        sides = [self._covariances(lam, points, points == reference, mirrored)[:, 0, 0] for mirrored in (False, True)]
        return np.asarray((sides[0] + sides[1])[back[:-1]])

    def _states(self, q: float, points: Floats, mirrored: bool, noisy: bool) -> tuple[Floats, Floats]:
        """One filter's states (8 × points) and covariances. A knot at a point counts for the upward filter."""
        x, arrays = self.knots.x, (self.knots.gaps, self._w, self.y)
        knot = np.searchsorted(x, points, side="right") - (not mirrored)
        beyond = np.abs(points - x[np.clip(knot, 0, len(x) - 1)]) / self.knots.span
        if mirrored:
            knot, beyond = (len(x) - 1 - knot)[::-1].copy(), beyond[::-1].copy()
        step = -1 if mirrored else 1
        h, w, y = (np.ascontiguousarray(array[::step]) for array in arrays)
        found, noise = filters.states(h, w, y, q, knot, beyond, noisy)
        return found[::step].T, noise[::step]


def _functional(order: int, other: Floats, q: float) -> Floats:
    """Weights on one filter's (η, μ) that give det × a derivative of f, given the other filter's state."""
    j11, j12, j22, d = other[:4]
    zero, one = np.zeros_like(d), np.ones_like(d)
    if order == 0:
        return np.array([j22, j12, one, zero])
    if order == 1:
        return np.array([j12, j11, zero, one])
    return np.array([zero, -q * d, q * j12, -q * j22])
