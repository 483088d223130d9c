"""The quadratic model of the deviance on a working set, and its minimiser under the elastic net."""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from batten.arrays import Floats
from batten.solvers.path.elastic_net.active_set import ActiveSet

_DEPENDENT = 1e-13


def _inverse_root(hessian: Floats) -> Floats:
    """R with RR' a generalised inverse. It has a column for each direction that changes the fit."""
    unit = 1 / np.sqrt(np.maximum(np.diag(hessian), 1e-300))
    strengths, directions = linalg.eigh(hessian * unit * unit[:, None])
    real = strengths > _DEPENDENT * strengths[-1]
    return np.asarray(directions[:, real] * unit[:, None] / np.sqrt(strengths[real]))


class ProfiledQuadratic:
    """The coefficients whose factor is 0 are profiled out. The others are multiplied by their factors, which gives
    them all one threshold. It may lag behind the fit: that costs steps, and never accuracy."""

    def __init__(self, hessian: Floats, factors: Floats) -> None:
        self._free, self._held = np.flatnonzero(factors == 0), np.flatnonzero(factors)
        self._factors, self._root = factors[self._held], _inverse_root(hessian[np.ix_(self._free, self._free)])
        self._border = self._root.T @ hessian[np.ix_(self._free, self._held)] / self._factors
        self._gram = hessian[np.ix_(self._held, self._held)]
        if (self._factors != 1).any():
            self._gram /= np.outer(self._factors, self._factors)
        least = np.maximum(_DEPENDENT * np.diag(self._gram), 1e-300)
        self._gram -= self._border.T @ self._border
        self._diagonal = np.maximum(np.diag(self._gram), least)
        self._active, self._l2 = ActiveSet(), np.nan

    @property
    def free_rank(self) -> int:
        return int(self._root.shape[1])

    def _with_ridge(self, l2: float) -> Floats:
        np.fill_diagonal(self._gram, self._diagonal + l2 / self._factors)
        return self._gram

    def step(self, x: Floats, gradient: Floats, l1: float, l2: float, tolerance: float) -> Floats:
        """The minimiser of the model about `x`, where the deviance has that negative gradient."""
        start, pull, gram = x[self._held] * self._factors, gradient[self._free] @ self._root, self._with_ridge(l2)
        u, moved = start.copy(), x.copy()
        if len(u):
            if l2 != self._l2:
                self._active, self._l2 = (
                    ActiveSet.of(gram, np.flatnonzero(u) if l1 or not l2 else np.arange(len(u))),
                    l2,
                )
            product = gram @ u
            c = (gradient[self._held] - l2 * u) / self._factors - pull @ self._border + product
            self._active.solve(gram, c, l1, 0.0, tolerance / self._factors.max(), u, product)
        moved[self._held] = u / self._factors
        moved[self._free] += self._root @ (pull - self._border @ (u - start))
        return moved

    def trace(self, x: Floats, l2: float) -> float:
        """tr H (H + λP'')⁻¹ on the penalised coefficients that are not 0."""
        active = np.flatnonzero(x[self._held])
        if not (l2 and len(active)):
            return float(len(active))
        gram, ridge = self._with_ridge(l2)[np.ix_(active, active)], l2 / self._factors[active]
        # A ridge that is lost in the rounding of the Hessian could not tell a flat direction from a real one.
        ridge = ridge + (more := np.maximum(1e-10 * np.diag(gram) - ridge, 0))
        np.fill_diagonal(gram, np.diag(gram) + more)
        inverse = lapack.dtrtri(lapack.dpotrf(gram.T, overwrite_a=True)[0], overwrite_c=True)[0]
        return len(active) - float(ridge @ np.einsum("ij,ij->i", inverse, inverse))
