"""The report of boosted trees."""

from typing import Any, ClassVar, cast

import numpy as np

from batten.arrays import Flags, Floats
from batten.methods.adaptive.report import AdaptiveReport, ClassTreesReport, size_validation
from batten.methods.adaptive.result import MartClassFit, MartFit, MartSize
from batten.methods.mart.fit import FittedBoosting
from batten.solvers.trees.forest import Forest
from batten.threads import blocks

_AVERAGED_ROWS = 500
_POINTS_AT_ONCE = 110


class MartReport(AdaptiveReport):
    schema: ClassVar[type[MartFit]] = MartFit
    fit: FittedBoosting

    def _worth(self) -> Floats:
        return np.bincount(self.fit.frame.inputs.owner, self.fit.gains).astype(np.float64)

    def _fields(self) -> dict[str, Any]:
        fit, cv = self.fit, self.fit.validation
        tried = range(len(cv.mean if cv else fit.deviances))
        sizes = [MartSize(size=count, deviance=fit.deviances[count] if count <= fit.size else None) for count in tried]
        return super()._fields() | {"subsample": fit.share, "sizes": sizes, "cv": size_validation(cv, tried)}


class MartClassReport(ClassTreesReport, MartReport):
    schema = MartClassFit
    fit: FittedBoosting

    def _mean_chances(self, moved: Flags, grid: Floats) -> Floats:
        """A chance is no sum of trees, so each row needs its own links at each point."""
        x, shares = self._averaged(_AVERAGED_ROWS)

        def at(points: Floats) -> Floats:
            parts = np.array([cast(Forest, model).crossed(x, moved, points).ravel() for model in self.fit.models])
            return self.family.chances(self.fit.joined(parts)).reshape(-1, points.shape[1], len(shares)) @ shares

        return np.hstack([at(grid[:, points]) for points in blocks(grid.shape[1], _POINTS_AT_ONCE)])
