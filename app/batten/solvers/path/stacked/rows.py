"""Paths that need IRLS, with a run of λ side by side."""

import numpy as np

from batten.arrays import Floats
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.glm.deviance_sums import added
from batten.solvers.glm.irls import Iterate
from batten.solvers.path.elastic_net.rows import RowPath
from batten.solvers.path.solver import TOLERANCE, Solution
from batten.solvers.path.stacked.loss import Measures, StackedLoss, are_dear, crosses, suits
from batten.solvers.path.stacked.newton import ElasticGoal, Settled, side_by_side
from batten.threads import spread

_RUN_ROWS = 2048


class StackedRows(StackedLoss):
    levels = 1

    def __init__(self, z: Floats, rows: Likelihood, sd: Floats, reach: float) -> None:
        self._runs = [(z[:, run], part) for run, part in rows.parts(_RUN_ROWS)]
        self.sd, self.dear, self._reach, self._count = np.append(1.0, sd), are_dear(*z.shape), reach, len(rows.y)

    def measure(self, fits: Floats, exact: bool) -> Measures:
        def sums(run: tuple[Floats, Likelihood]) -> tuple[Floats, ...]:
            z, rows = run
            link = rows.link(fits[:, 1:] @ z + fits[:, :1])
            deviance, (score, curvature) = rows.family.unit_deviances(rows, link), rows.family.derivatives(rows, link)
            return deviance @ rows.w, np.column_stack([score @ rows.w, (score * rows.w) @ z.T]), curvature @ rows.w

        deviance, gradient, weight = added(spread(sums, self._runs, size=self._count))
        return Measures(deviance, gradient, self._reach + weight * (np.abs(fits) @ self.sd))

    def hessians(self, fits: Floats) -> Floats:
        total = np.zeros((len(fits), len(self.sd), len(self.sd)))
        for z, rows in self._runs:
            checkpoint()
            total += crosses(z, rows.w * rows.family.derivatives(rows, rows.link(fits[:, 1:] @ z + fits[:, :1]))[1])
        return total


class StackedPath(RowPath):
    def _stacked(self) -> StackedLoss:
        return StackedRows(self._z, self._likelihood, self._sd, self._reach)

    def _together(self, lambdas: Floats, with_df: bool) -> list[Solution]:
        if not suits(len(self._z), len(self._score), self.alpha):
            return []
        null = np.append([self.null.level] * self.intercepts, np.zeros(len(self._z)))
        found = list(side_by_side(self._stacked(), ElasticGoal(self.alpha, self.steepest, TOLERANCE), null, lambdas))
        if found:
            self._resume(found[-1].lam, self._levelled(found[-1]), found[-1].gradient[self.intercepts :])
        return [self._described(one.lam, self._levelled(one), one.deviance, one.worst, with_df) for one in found]

    def _levelled(self, one: Settled) -> Floats:
        return one.fit if self.intercepts else np.append(self.null.level, one.fit)

    def _resume(self, lam: float, fit: Floats, gradient: Floats) -> None:
        """Lets the plain solver start there."""
        self._size, self._curvature, self._last, self._gradient = len(self._z), None, lam, gradient.copy()
        self._fit = Iterate(fit, fit[0] + fit[1:] @ self._z)

    def _described(self, lam: float, fit: Floats, deviance: float, worst: float, with_df: bool) -> Solution:
        b, l2 = fit[1:], lam * (1 - self.alpha)
        active = np.flatnonzero(b)
        active, df = active[np.argsort(self._order[active])], float(self.intercepts + len(active))
        if l2 and with_df:
            w = self._likelihood.working(eta := fit[0] + b @ self._z)[1]
            df = self.intercepts + self._ridge_trace(self._z[active], eta, w, l2)
        elif l2:
            df = np.nan
        optimality, deviance = self.optimality(worst, lam), deviance * self._total
        return Solution(lam, float(fit[0]), self._order[active], b[active], deviance, df, self.penalty(b), optimality)
