"""A fitted smoothing spline, with its variances, at any x."""

from dataclasses import dataclass, field

import numpy as np

from batten.arrays import Flags, Floats
from batten.caching import cached_property
from batten.solvers.spline import filters
from batten.solvers.spline.smoother import Smoother


@dataclass(frozen=True)
class SplineCurve:
    """Variances are in units of σ². The first evaluation passes over the knots; later ones take a few steps a point."""

    smoother: Smoother
    lam: float
    _milestones: dict[bool, Floats] = field(default_factory=dict)

    @cached_property
    def _q(self) -> float:
        return self.smoother.precision(self.lam)

    def _at(self, points: Floats, order: int, noisy: bool) -> Floats:
        smoother = self.smoother
        data = smoother.knots.gaps, smoother.scaled_w, smoother.y, self._q
        if noisy not in self._milestones:
            self._milestones[noisy] = smoother.milestones(self.lam, noisy)
        ups, downs = self._milestones[noisy]
        return filters.evaluate(smoother.knots.x, *data, ups, downs, np.array(points, dtype=np.float64), order)

    def evaluate(self, at: Floats, order: int, frequentist: bool) -> tuple[Floats, Floats]:
        """A derivative per unit of x, and its variance.

        The second derivative has only a frequentist variance: under the prior it is white noise.
        """
        found, x = self._at(at, order, frequentist), self.smoother.knots.x
        variance = found[1 if frequentist else 2 + 2 * order]
        if self.lam == 0 and len(x) > 2 and not frequentist:
            variance[(x.take(np.searchsorted(x, at), mode="clip") != at) | (order > 0)] = np.inf
        unit = np.float64(self.smoother.knots.span) ** order
        return found[0] / unit, np.maximum(variance, 0) / self.smoother.unit / unit / unit

    def _chain(self, points: Floats, fresh: Flags, mirrored: bool = False) -> tuple[Floats, Floats]:
        """The Bayesian covariance of (f, f') at each of ascending points; and what carries it to the last `fresh` one
        before, or with `mirrored` the next after, where slopes have the opposite sign."""
        knots, step = self.smoother.knots, -1 if mirrored else 1
        level, cross, slope = self._at(points, 0, False)[2:] / self.smoother.unit
        own = np.array([[level, step * cross], [step * cross, slope]])
        # The points join the knots with no weight.
        places = np.searchsorted(knots.x, points)
        x, w = np.insert(knots.x, places, points), np.insert(self.smoother.scaled_w, places, 0.0)
        places += np.arange(len(points))
        marks = np.zeros(len(x), bool)
        marks[places] = fresh
        h = np.concatenate([[0], np.diff(x), [0]]) / knots.span
        carried = filters.carried(h[::step].copy(), w[::step].copy(), self._q, marks[::step].copy())[::step][places]
        return own, carried

    def _covariances(self, points: Floats, fresh: Flags, mirrored: bool = False) -> Floats:
        return np.asarray(np.einsum("ijn,njk->nik", *self._chain(points, fresh, mirrored)))

    def neighbours(self, points: Floats, order: int) -> Floats:
        """The Bayesian covariance of f or f' at each of ascending points with that at the next."""
        pairs = self._covariances(points, np.ones(len(points), bool))[1:, order, order]
        return np.asarray(pairs / np.float64(self.smoother.knots.span) ** (2 * order))

    def with_point(self, at: Floats, reference: float) -> Floats:
        """The Bayesian covariance of f at each of `at` with f at `reference`; 0 at the reference itself."""
        points, back = np.unique(np.append(at, reference), return_inverse=True)
        sides = [self._covariances(points, points == reference, mirrored)[:, 0, 0] for mirrored in (False, True)]
        return np.asarray((sides[0] + sides[1])[back[:-1]])

    def covariance(self, points: Floats) -> Floats:
        """The Bayesian covariance matrix of f at ascending points. The posterior of (f, f') is a Markov chain."""
        k = len(points)
        own, steps = self._chain(points, np.ones(k, bool))
        found, reached = np.diag(own[0, 0]), own[0].T
        for lag in range(1, k):
            reached = np.einsum("nj,njk->nk", reached[1:], steps[1 : k - lag + 1])
            places = np.arange(k - lag)
            found[places + lag, places] = found[places, places + lag] = reached[:, 0]
        return found
