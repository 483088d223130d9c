"""The loss for every other penalty."""

from batten.arrays import Floats
from batten.solvers.path.cox.information import RiskCurvature, hazards_at, in_time_order, information_diagonal
from batten.solvers.path.curvature import Curvature
from batten.solvers.path.general.losses import PathPoint, RowLoss


class CoxLoss(RowLoss):
    intercepts = 0
    _prepared = staticmethod(in_time_order)

    def _curved(self, z: Floats, eta: Floats, w: Floats) -> Curvature:
        return RiskCurvature.at(hazards_at(self._likelihood, eta), z)

    def diagonal(self, point: PathPoint) -> Floats:
        return information_diagonal(hazards_at(self._likelihood, self._eta(point.level, point.b)), self._z)
