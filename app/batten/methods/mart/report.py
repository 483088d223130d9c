"""The report of boosted trees."""

from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.methods.adaptive.report import AdaptiveReport, size_validation
from batten.methods.adaptive.result import MartFit, MartSize
from batten.methods.mart.fit import FittedBoosting


class MartReport(AdaptiveReport):
    schema = MartFit
    fit: FittedBoosting

    def _worth(self) -> Floats:
        return np.bincount(self.fit.frame.inputs.owner, self.fit.gains).astype(np.float64)

    def _fields(self) -> dict[str, Any]:
        fit, cv = self.fit, self.fit.validation
        tried = range(len(cv.mean if cv else fit.deviances))
        sizes = [MartSize(size=count, deviance=fit.deviances[count] if count <= fit.size else None) for count in tried]
        return super()._fields() | {"subsample": fit.share, "sizes": sizes, "cv": size_validation(cv, tried)}
