"""The tests of a model's terms, when its covariance is not the textbook's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.errors import Notice
from batten.inference.noise.wald import beyond_lines, robust_test
from batten.methods.additive.result import BasisCheck, WaldTest
from batten.methods.additive.terms.checks import TermChecks
from batten.results.curves import Comparison
from batten.solvers.glm.columns import Columns


class NoiseAllowance(NamedTuple):
    """`root` is of the covariance that bands take. Under a `sandwich` the
    fit's likelihood is not the noise's, so only Wald's tests hold. `dependent` residuals would look like missed
    detail."""

    root: Floats
    sandwich: bool = False
    dependent: bool = False


@dataclass(frozen=True)
class ChecksUnderNoise(TermChecks):
    """`own` are the checks of the fit with its own covariance."""

    own: TermChecks
    allowance: NoiseAllowance

    @property
    def design(self) -> Columns:
        return self.own.design

    @property
    def variances(self) -> Floats:
        return self.own.variances

    @property
    def working(self) -> tuple[Floats, Floats]:
        return self.own.working

    @property
    def bases(self) -> dict[int, tuple[BasisCheck, object]]:
        return {} if self.allowance.dependent else self.own.bases

    @property
    def warnings(self) -> Iterator[Notice]:
        return (one for one in self.own.warnings if not (self.allowance.dependent and one.code == "basis-too-small"))

    def _robust(self, span: slice, gram: Floats, rank: float) -> tuple[float, float]:
        linear, bands = self.fit.linear, replace(self.bands, residual_df=self.residual_df(span))
        return robust_test(linear.coefficients[span], linear.root[:, span], gram, rank, bands)

    def wald(self, span: slice) -> WaldTest:
        rank = float(self.fit.linear.test_df[span].sum())
        if not self.allowance.sandwich or rank < 0.5:
            return self.own.wald(span)
        statistic, p_value = self._robust(span, self.design.take(span).cross(self.working[1]), rank)
        return WaldTest(
            statistic=statistic / rank if self.bands.family.has_scale else statistic, df=rank, p_value=p_value
        )

    def drop(self, i: int, test: WaldTest, stepwise: bool) -> Comparison | None:
        found = self.own.drop(i, test, stepwise)
        return found.model_copy(update={"p_value": test.p_value}) if found and self.allowance.sandwich else found

    def nonlinear(self, i: int) -> Comparison | None:
        if (found := self.own.nonlinear(i)) is None or not self.allowance.sandwich:
            return found
        span, table, term = self.fit.spans[i], self.model.subsample.table, self.model.terms[i]
        lines = table.stack([one.column for one in term.curves])
        for category in term.categories:
            levels = (category.codes(table) == np.arange(len(category.levels))[:, None]).astype(np.float64)
            lines = np.vstack([levels[1:], *(levels * line for line in lines)])
        straight = max(sum(len(one.levels) for one in term.categories), len(term.curves))
        if self.model.specs[i].surface_mains is not None and term.penalties:
            lines = self.design.take(span.start + np.flatnonzero(~np.any(term.penalties, axis=0))).matrix()
            straight = len(lines)
        rank = float(self.fit.linear.test_df[span].sum()) - straight
        p_value = (
            self._robust(span, beyond_lines(self.design.take(span), lines), max(rank, 1))[1] if rank > 0.01 else 1.0
        )
        return found.model_copy(update={"p_value": p_value})
