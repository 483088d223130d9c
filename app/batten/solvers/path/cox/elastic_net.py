"""The elastic net, on data of each shape."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from batten.arrays import Floats
from batten.families.partial_likelihood import Hazards, PartialLikelihood
from batten.solvers.glm.irls import Iterate
from batten.solvers.path.cox.information import RiskCurvature, hazards_at, in_time_order, link_root, rough_information
from batten.solvers.path.cox.stacked import StackedTimes
from batten.solvers.path.curvature import Curvature
from batten.solvers.path.elastic_net.batches import BatchMember
from batten.solvers.path.elastic_net.dual_newton import by_residuals, shrunk_trace
from batten.solvers.path.elastic_net.rows import RowPath
from batten.solvers.path.elastic_net.tall import TallPath
from batten.solvers.path.elastic_net.wide import WidePath
from batten.solvers.path.stacked.loss import StackedLoss
from batten.solvers.path.stacked.rows import StackedPath
from batten.threads import blocks, spread

_FEW_COLUMNS = 70


class CoxPath(RowPath):
    intercepts = 0
    _prepared = staticmethod(in_time_order)

    def _curved(self, z: Floats, eta: Floats, w: Floats) -> Curvature:
        return RiskCurvature.at(hazards_at(self._likelihood, eta), z)

    def _dual_step(self, z: Floats, now: Iterate, r: Floats, w: Floats, l1: float, l2: float) -> Floats:
        root = link_root(hazards_at(self._likelihood, now.eta))
        target = now.eta @ root + linalg.solve_triangular(root, w * r, lower=True)
        return np.append(0.0, by_residuals(z @ root, target, l1, l2, now.coefficients[1:]))

    def _ridge_trace(self, z: Floats, eta: Floats, w: Floats, l2: float) -> float:
        hazards = hazards_at(self._likelihood, eta)
        if len(z) <= len(eta):
            return shrunk_trace(RiskCurvature.at(hazards, z).matrix, l2)
        a = z @ link_root(hazards)
        return shrunk_trace(a.T @ a, l2)


class WideCoxPath(CoxPath, WidePath):
    pass


class StackedCoxPath(CoxPath, StackedPath):
    def _stacked(self) -> StackedLoss:
        return StackedTimes(self._z, cast(PartialLikelihood, self._likelihood), self._sd, self._reach)


class TallCoxPath(StackedCoxPath, TallPath):
    def _sums(self, members: list[BatchMember], exact: bool, curved: bool) -> tuple[Floats, ...]:
        # On few columns the hazards take the time, and a copy in single precision would only add to the memory.
        wide = len(self._z) > _FEW_COLUMNS
        z, scale, slopes = self._in_precision(members, exact or not wide)
        sums, hessian = np.zeros((len(members), 3)), np.zeros([(len(z) + 1) * curved] * 2)

        last: list[Hazards] = []

        def to_score(k: int, link: NDArray[Any]) -> None:
            hazards = hazards_at(self._likelihood, link.astype(np.float64, copy=False))
            sums[k, 1:] = hazards.expected.sum(), hazards.deviance if exact else 0.0
            link[:] = hazards.score
            if curved and k == len(members) - 1:
                last.append(hazards)

        def part(some: slice) -> Any:
            links = slopes[some] @ z
            for k, link in enumerate(links, some.start):
                to_score(k, link)
            return links @ z.T

        # More at once are quicker, but their links must stay small beside the columns.
        gradients = np.vstack(spread(part, blocks(len(members), 10 if wide else 5))) * scale
        if curved:
            hessian[0, 0], hessian[1:, 1:] = sums[-1, 1], rough_information(last[0], z, self._unit / scale)
        return gradients, sums, hessian
