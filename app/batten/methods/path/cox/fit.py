"""A path whose chosen model has a baseline hazard."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import cast

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import Table
from batten.families.partial_likelihood import PartialLikelihood
from batten.inference.baseline import BaselineHazard
from batten.methods.path.fit import FittedPath, fit_path
from batten.methods.path.request import PathRequest


@dataclass
class FittedCoxPath(FittedPath):
    strata: Sequence[str] = field(kw_only=True)

    @cached_property
    def eta(self) -> Floats:
        """The predictor's link, from the columns that the path has already."""
        return np.concatenate([link[0] for _, link in self.path.solver.links([self.chosen], self.path.problem.columns)])

    @cached_property
    def baseline(self) -> BaselineHazard:
        rows = self.frame.subsample()
        return BaselineHazard.of(cast(PartialLikelihood, rows.likelihood).hazards(self.eta), rows.table, self.strata)


def fit_cox_path(request: PathRequest, table: Table) -> FittedCoxPath:
    fit = fit_path(request, table)
    return FittedCoxPath(**{one.name: getattr(fit, one.name) for one in fields(fit)}, strata=request.strata_columns)
