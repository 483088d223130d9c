"""The quadratic model of the deviance on which every path takes its proximal Newton steps."""

from dataclasses import dataclass, field

import numpy as np

from batten.arrays import Floats
from batten.solvers.path.elastic_net.active_set import ActiveSet
from batten.solvers.path.moments import moments


@dataclass
class Curvature:
    """A Hessian with the intercept profiled out: the sum of the working weights, the columns' means under those, and
    the cross-products about them. `matrix` may have room for more columns.

    It may lag behind the fit. The gradient is always exact, so a stale Hessian costs steps and never accuracy.
    """

    total: float
    mean: Floats
    matrix: Floats
    active: ActiveSet = field(default_factory=ActiveSet)

    @classmethod
    def of_rows(cls, z: Floats, v: Floats) -> "Curvature":
        summary = moments(z, v, v)
        return cls(summary.weight, summary.mean[:-1], np.ascontiguousarray(summary.cross[:-1, :-1]))

    @classmethod
    def of_hessian(cls, hessian: Floats) -> "Curvature":
        """Its first column is the intercept's."""
        mean = hessian[0, 1:] / hessian[0, 0]
        matrix = np.outer(root := mean * np.sqrt(hessian[0, 0]), root)
        return cls(float(hessian[0, 0]), mean, np.subtract(hessian[1:, 1:], matrix, out=matrix))

    def extend(self, z: Floats, v: Floats) -> None:
        """To the columns that `z` has gained, at the weights `v` that it was taken at."""
        old, new = len(self.mean), len(z)
        if new > len(self.matrix):
            matrix = np.empty((new + new // 2, new + new // 2))
            matrix[:old, :old] = self.matrix[:old, :old]
            self.matrix = matrix
        self.mean = np.append(self.mean, z[old:] @ v / self.total)
        border = self._weighed(z[old:], self.mean[old:], v) @ z.T
        self.matrix[old:new, :new], self.matrix[:new, old:new] = border, border.T

    def _weighed(self, z: Floats, mean: Floats, v: Floats) -> Floats:
        return np.asarray((z - mean[:, None]) * v)

    def pull(self, fit: Floats, score: float, gradient: Floats) -> Floats:
        """The c of ½ b'Gb - c'b about a `fit`, which starts with the intercept. `score` is the intercept's gradient."""
        return gradient - self.mean * score + self.matrix[: len(gradient), : len(gradient)] @ fit[1:]

    def level(self, fit: Floats, score: float, b: Floats) -> float:
        """The intercept that goes with other slopes."""
        return float(fit[0] + score / self.total - self.mean @ (b - fit[1:]))

    def step(self, fit: Floats, score: float, gradient: Floats, lam: float, alpha: float, tolerance: float) -> Floats:
        """The next fit under the elastic net."""
        b = fit[1:].copy()
        self.active.solve(self.matrix, self.pull(fit, score, gradient), lam * alpha, lam * (1 - alpha), tolerance, b)
        return np.append(self.level(fit, score, b), b)
