"""The noise that was found in the rows of a fit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import Table
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.inference.diagnostics import ResidualChecks
from batten.inference.noise.series import Series
from batten.inference.noise.spread import Spread
from batten.inference.noise.subjects import Subjects
from batten.results.common import CorrelationUsed, NoiseUsed, SubjectUsed
from batten.solvers.noise.whitening import Arrangement, Correlation

# A fit's weights lie within this factor of their geometric mean.
_WIDEST = 20.0


def _over(own: Likelihood, factor: Floats | float) -> Likelihood:
    return own.family.likelihood(own.y, own.w if np.ndim(factor) == 0 and factor == 1 else own.w / factor, own.offset)


@dataclass(frozen=True)
class RowNoise:
    """A row's variance is `scale` × its `relative` × the family's, over its weight. `scale` is σ², or the dispersion.

    A fit under it divides the weights by `unit` too: about the dispersion, which then weighs on the smoothness.
    Subjects are `pooled` if each has one response: a fit then counts each once. The spread `weighs` on a fit, or only
    on its covariance. `marginal` is as in `NoiseSearch`. The variance is `even` if it was examined and found so, where
    only the shape of the residuals changes.
    """

    scale: float = 1.0
    unit: float = 1.0
    dispersed: bool = False
    spread: Spread | None = None
    relative: Floats | float = 1.0
    subjects: Subjects | None = None
    series: Series | None = None
    dependence: Correlation = Correlation()  # noqa: RUF009
    survey: bool = False
    pooled: bool = False
    even: bool = False
    weighs: bool = True
    marginal: bool = False
    subject_count: int | None = None

    @property
    def dependent(self) -> bool:
        return self.subjects is not None or self.series is not None

    @property
    def count(self) -> int:
        """Of the subjects. There may be more than these rows have."""
        return self.subject_count or (self.subjects.count if self.subjects else 0)

    @property
    def found(self) -> bool:
        return self.dependent or self.dispersed or self.survey or self.spread is not None

    @property
    def robust(self) -> bool:
        """Whether a covariance is read from the residuals, and not from this model."""
        return self.survey or self.subjects is not None

    def standardised(self, own: Likelihood) -> Likelihood:
        """With weights that give every row one variance."""
        return _over(own, self.unit * self.relative)

    @cached_property
    def _tempered(self) -> Any:
        if self.spread is None or not self.weighs:
            return 1.0
        return np.clip(self.relative, self.spread.middle / _WIDEST, self.spread.middle * _WIDEST)

    @property
    def tempered(self) -> bool:
        return self.spread is not None and not np.array_equal(self._tempered, self.relative)

    def weighted(self, own: Likelihood) -> Likelihood:
        """With the weights of a fit. Those are `tempered`: a curve has one smoothness, and under weights that span many
        orders it would be chosen for the quietest stretch and flatten all the rest."""
        repeats = self.subjects.sizes[self.subjects.codes] if self.subjects and self.pooled else 1.0
        return _over(own, self.unit * self._tempered * repeats)

    @cached_property
    def arrangement(self) -> Arrangement:
        """Of rows that are `dependent`."""
        if self.subjects is None:
            assert self.series is not None
            return Arrangement(self.series.order, self.series.gaps)
        codes = self.subjects.codes
        order = np.argsort(codes, kind="stable") if self.series is None else self.series.order
        gaps = np.full(len(codes), np.inf) if self.series is None else self.series.gaps
        return Arrangement(
            order, gaps, codes[order], self._tempered[order] ** -0.5 if np.ndim(self._tempered) else None
        )

    def checks(self, checks: ResidualChecks, own: Likelihood) -> ResidualChecks:
        """Of what this noise leaves unexplained in a fit's residuals."""
        checks = checks.in_table_order()
        sigma = float(np.sqrt(self.scale / self.unit))
        residuals = replace(checks.residuals, likelihood=self.standardised(own), sigma=sigma)
        if self.dependent:
            whitened = self.arrangement.whiten(residuals.raw, self.dependence)
            residuals = replace(residuals, whitened=whitened, subjects=self.subjects.codes if self.subjects else None)
        excused = ["overdispersion"] * (self.dispersed or self.robust) + ["uneven-spread"] * self.robust
        excused += ["autocorrelation"] * bool(self.subjects and (self.pooled or self.marginal or self.series))
        return replace(checks, residuals=residuals, excused=excused, squared=self.spread is not None)

    def misfit(self, own: Likelihood, eta: Floats) -> Floats:
        """The deviance and the likelihood's constant under this noise, which add up over rows. Outside least squares
        they are the extended quasi-likelihood's, in which dependence shows only through the df."""
        prior, own = own, self.standardised(own)
        if self.dispersed:
            return np.array([own.deviance(eta), prior.constant + np.log(prior.w / own.w).sum()])
        if not (self.dependent and own.family.least_squares):
            return np.array([own.deviance(eta), own.constant])
        whitened = self.arrangement.whiten(own.working(eta)[0] * np.sqrt(own.w), self.dependence)
        return np.array([whitened @ whitened, own.constant + self.arrangement.log_det(self.dependence)])

    def aic(self, family: Family, n: int, misfit: Floats, df: float) -> float:
        own = self.dispersed + (self.spread.df if self.spread else 0) + np.count_nonzero(self.dependence)
        factor = self.scale / self.unit if self.dispersed else 1
        deviance, constant = misfit[0] / factor, misfit[1] + n * np.log(factor)
        return float(family.misfit(deviance, n) + constant + 2 * (df + own + family.has_scale + len(family.parameters)))

    def on(self, table: Table, link: Floats) -> "RowNoise":
        """The same noise for other rows, whose pilot's fit has that link."""
        subjects = self.subjects and Subjects.of(table, self.subjects.column)
        relative = 1.0 if self.spread is None else self.spread.relative(table, link)
        return replace(self, relative=relative, subjects=subjects, series=self.series and self.series.on(table))

    @property
    def columns(self) -> list[str]:
        """Those that `on` reads, besides the model's own."""
        series = [self.series.column, self.series.within] if self.series else []
        return list(filter(None, [self.subjects.column if self.subjects else None, *series]))

    def outline(self) -> "RowNoise":
        """Without its rows."""
        none = np.empty(0, np.int64)
        subjects = self.subjects and replace(self.subjects, codes=none)
        series = self.series and replace(self.series, order=none, gaps=np.empty(0))
        return replace(self, relative=1.0, subjects=subjects, series=series)

    @property
    def used(self) -> NoiseUsed:
        used, (_, share, nugget) = NoiseUsed(dispersion=self.scale if self.dispersed else 1.0), self.dependence
        if self.spread is not None:
            low, high = np.quantile(self.relative, [0.025, 0.975])
            used.spread, used.spread_ratio = "varying", float(np.sqrt(high / low))
            used.spread_follows = [part.column for part in self.spread.parts]
        if self.series is not None:
            used.correlation = CorrelationUsed(
                along=self.series.column, rho=self.dependence.neighbours, step=self.series.step, nugget=nugget or None
            )
        if self.subjects is not None:
            used.subject = SubjectUsed(column=self.subjects.column, count=self.count)
            if self.count < len(self.subjects.codes) or self.subject_count:
                used.subject.share = 1.0 if self.pooled else share * (share > 1e-3)
        used.marginal = self.marginal or None
        used.survey_weights = self.survey or None
        return used
