"""Gaussian paths for tall data, which never touch the rows once their cross-products are known."""

import numpy as np
from scipy import linalg

from batten.arrays import Floats
from batten.solvers.path.elastic_net.active_set import ActiveSet, violations
from batten.solvers.path.moments import Moments
from batten.solvers.path.scaling import Scaling
from batten.solvers.path.solver import ElasticPath, Solution


class GramPath(ElasticPath):
    def __init__(self, moments: Moments, alpha: float, standardize: bool) -> None:
        self._moments = moments
        scaling = Scaling.of(moments.mean[:-1], np.diag(moments.cross)[:-1] / moments.weight, standardize)
        shrink = 1 / scaling.scale / np.sqrt(moments.weight)
        self._gram: Floats = moments.cross[:-1, :-1] * shrink
        self._gram *= shrink[:, None]
        gradient = moments.cross[-1, :-1] / moments.weight / scaling.scale
        super().__init__(alpha, scaling, gradient, float(moments.mean[-1]), float(moments.cross[-1, -1]))
        self._b, self._product, self._active = np.zeros(len(gradient)), np.zeros(len(gradient)), ActiveSet()
        self._eigen: tuple[Floats, Floats] | None = None
        # One eigendecomposition gives all of ridge, but only if no column is too small beside another to show in it.
        sizes = np.diag(self._gram)[scaling.sd > 0]
        if alpha == 0 and len(sizes) and sizes.max() < 1e6 * sizes.min():
            strengths, directions = linalg.eigh(self._gram, driver="evd")
            real = strengths > 1e-15 * len(sizes) * strengths[-1]
            self._eigen = strengths[real], directions[:, real] * (scaling.sd > 0)[:, None]

    def curvature(self) -> Floats:
        return self._gram

    def _solve(self, lam: float, with_df: bool) -> Solution:
        b, c, l1, l2 = self._b, self.null_gradient, lam * self.alpha, lam * (1 - self.alpha)
        if self._eigen is None:
            worst, self._product = self._active.solve(self._gram, c, l1, l2, self.tolerance(lam, b), b, self._product)
            gradient = c - self._product - l2 * b
            df = self._active.trace() if with_df else np.nan
        else:
            strengths, directions = self._eigen
            b = directions @ (c @ directions / (strengths + l2))
            b += directions @ (violations(self._gram, c, l1, l2, b)[0] @ directions / (strengths + l2))
            df = float((strengths / (strengths + l2)).sum())
            gradient, excess = violations(self._gram, c, l1, l2, b)
            worst = float(excess.max())
        deviance = max(self.null.deviance - self._moments.weight * float(b @ (c + gradient + l2 * b)), 0.0)
        index = np.flatnonzero(b)
        optimality = self.optimality(worst, lam)
        return Solution(lam, self.null.level, index, b[index], deviance, 1 + df, self.penalty(b), optimality)
