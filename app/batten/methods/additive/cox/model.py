"""A list of terms under the partial likelihood."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.design.terms.specs import TermSpec
from batten.families.partial_likelihood import Hazards, PartialLikelihood
from batten.methods.additive.model import AdditiveModel
from batten.solvers.cox.problem import CoxProblem, FrailtyProblem
from batten.solvers.cox.rows import RiskRows


class CoxModel(AdditiveModel):
    problems = CoxProblem, FrailtyProblem

    def __init__(self, specs: Sequence[TermSpec], frame: ModelFrame) -> None:
        super().__init__(specs, frame)
        self._tilt: Floats | None = None
        self._rows = self._sorted(self.likelihood)

    @property
    def likelihood(self) -> PartialLikelihood:
        return cast(PartialLikelihood, self.subsample.likelihood)

    def _sorted(self, rows: PartialLikelihood) -> RiskRows:
        carried: Ints = np.concatenate([np.empty(0, np.int64), *(self._own[i] for i in self._carriers)])
        return RiskRows.of(self.columns, rows, carried, self._tilt)

    def information_at(self, columns: Ints, hazards: Hazards) -> Floats:
        eta = hazards.link - self.likelihood.link(np.zeros(len(hazards.link)))
        return cast(RiskRows, self._rows).information(columns, eta[RiskRows.order(self.likelihood)])

    def discounted(self, factor: float) -> "CoxModel":
        """With every weight divided by it."""
        rows = replace(self.likelihood, w=self.likelihood.w / factor)
        other = self.on(self._sorted(rows))
        other.subsample = replace(self.subsample, likelihood=rows)
        return other

    def with_firth(self) -> "CoxModel":
        """With Jeffreys' prior on the columns that no penalty keeps finite."""
        layout = self.layout({i: own for i, own in enumerate(self._own) if i not in self._carriers})
        free = layout.columns[~layout.diagonals.any(axis=0)]
        other = self.on(self._rows)
        other._tilt = CoxProblem(self._rows.take(free), np.empty((0, len(free)))).firth_tilt()
        other._rows = other._sorted(self.likelihood)
        return other
