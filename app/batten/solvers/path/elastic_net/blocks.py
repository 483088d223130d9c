"""Paths that need IRLS, on rows that are summed a block at a time."""

from functools import partial

import numpy as np

from batten.arrays import Floats
from batten.solvers.glm.deviance_sums import DesignRows, Expansion, RowBlock, SummedLoss, added, measure
from batten.solvers.glm.irls import Iterate, irls
from batten.solvers.path.curvature import Curvature
from batten.solvers.path.elastic_net.batches import BatchedPath, BatchMember, member_sums
from batten.solvers.path.general.quadratic import hat_trace
from batten.solvers.path.moments import Moments
from batten.solvers.path.scaling import Scaling
from batten.solvers.path.solver import Solution


def _block_sums(unit: Floats | None, levels: Floats, slopes: Floats, block: RowBlock) -> tuple[Floats, ...]:
    z = block.columns.matrix()[1:]
    return member_sums(
        z, None if unit is None else (z / unit[:, None]).astype(np.float32), block.likelihood, levels, slopes
    )


class BlockPath(BatchedPath):
    """`rows` have the intercept and then the columns under this `scaling`. `moments` are theirs before it, and
    `level` is their null model."""

    def __init__(self, rows: DesignRows, level: float, moments: Moments, scaling: Scaling, alpha: float) -> None:
        self._rows, self._total, self._sd = rows, moments.weight, scaling.sd / scaling.scale
        self._reach = float(np.sqrt(moments.mean[-1] ** 2 + moments.cross[-1, -1] / moments.weight))
        self._origin = self._point = measure(rows, np.append(level, np.zeros(len(self._sd))))
        self._start: Floats | None = None
        super().__init__(
            alpha, scaling, self._origin.gradient[1:] / self._total, float(self._origin.b[0]), self._origin.deviance
        )

    def curvature(self) -> Floats:
        return Curvature.of_hessian(self._origin.gram / self._total).matrix

    def _sums(self, members: list[BatchMember], exact: bool, curved: bool) -> tuple[Floats, ...]:
        fits = np.array([one.fit for one in members])
        found = self._rows.total(partial(_block_sums, self._unit if curved else None, fits[:, :1], fits[:, 1:]), added)
        return tuple(part / self._total for part in found)

    def _resume_from(self, last: BatchMember) -> None:
        self._start = last.fit

    def _solution(self, one: BatchMember, with_df: bool) -> Solution:
        exact = measure(self._rows, one.fit) if with_df and self.alpha < 1 else None
        return self._described(one.lam, one.fit, one.deviance * self._total, one.worst, exact)

    def _described(
        self, lam: float, fit: Floats, deviance: float, worst: float, at: Expansion | None, separated: bool = False
    ) -> Solution:
        active = np.flatnonzero(fit[1:])
        b, df = fit[1:][active], float(len(active))
        if at is not None and self.alpha < 1:
            gram = Curvature.of_hessian(at.gram / self._total).matrix
            df = hat_trace(gram[np.ix_(active, active)], lam * (1 - self.alpha) * np.eye(len(b)))
        return Solution(
            lam, float(fit[0]), active, b, deviance, 1 + df, self.penalty(b), self.optimality(worst, lam), separated
        )

    def _worst(self, point: Expansion, lam: float) -> float:
        gradient = point.gradient / self._total
        return self._violations(gradient[1:], gradient[0], point.gram[0, 0] / self._total, lam, point.b)[1]

    def _solve(self, lam: float, with_df: bool) -> Solution:
        """Newton's method, at one pass a step."""
        start, self._start = self._point if self._start is None else measure(self._rows, self._start), None
        loss = SummedLoss(self._rows, start)

        def step(now: Iterate, gradient: Floats, gram: Floats) -> Iterate | None:
            if self._worst(loss.current, lam) <= (tolerance := self.tolerance(lam, now.coefficients[1:])):
                return None
            hessian, pull = Curvature.of_hessian(gram / self._total), gradient / self._total
            fit = hessian.step(now.coefficients, pull[0], pull[1:], lam, self.alpha, tolerance / 2)
            return Iterate(fit, fit)

        outcome = irls(loss, Iterate(start.b, start.b), step, lambda fit: 2 * self._total * lam * self.penalty(fit[1:]))
        self._point = point = loss.at(outcome.iterate.coefficients)
        return self._described(
            lam, point.b, point.deviance, self._worst(point, lam), point, outcome.status == "separation" and lam == 0
        )
