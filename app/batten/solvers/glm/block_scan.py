"""A scan of a penalty that touches few of many coefficients. The others are eliminated, so it costs O(p²)."""

import numpy as np

from batten.arrays import Floats
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.penalty_scan import PenaltyScan, span_of


class BlockScan:
    """As `PenaltyScan`, but that its `df` and `reml` each lack a constant. `inverse` is of X'WX + S at t = 0."""

    def __init__(
        self, point: Expansion, fixed: Floats, moving: Floats, n: int, has_scale: bool, inverse: Floats
    ) -> None:
        own, s = moving > 0, fixed + moving
        size, others = np.sqrt(np.diag(inverse)[own])[:, None], np.where(own, 0, fixed)
        # How all the coefficients follow each of the block's, and where they are when those are 0.
        self._follow = np.linalg.solve(inverse[np.ix_(own, own)] / size / size.T, inverse[own] / size) / size
        best = point.b + inverse @ (point.gradient - s * point.b)
        self._origin = best - best[own] @ self._follow
        step = self._origin - point.b
        gradient = point.gradient - point.gram @ step
        self._shrunk = (self._follow * others) @ self._follow.T
        reduced = Expansion(
            np.zeros(len(size)),
            float(point.deviance - step @ (point.gradient + gradient) + others @ self._origin**2),
            self._follow @ (gradient - others * self._origin),
            self._follow @ point.gram @ self._follow.T + self._shrunk,
        )
        spare = n - int((s == 0).sum())
        self._scan = PenaltyScan(reduced, fixed[own], moving[own], spare, has_scale, span_of(point, fixed, moving))
        self.grid, self.reml = self._scan.grid, self._scan.reml

    def coefficients(self, t: Floats) -> Floats:
        return np.asarray(self._origin + self._scan.coefficients(t) @ self._follow)

    def df(self, t: Floats) -> Floats:
        return self._scan.df(t) - self._scan.trace(t, self._shrunk)
