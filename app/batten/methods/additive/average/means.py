"""Standardised means, risks and chances, with their errors by the delta method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.families.classes import Classes
from batten.families.links import Link
from batten.inference.baseline import BaselineHazard, risk_of
from batten.methods.additive.average.population import Population
from batten.methods.additive.average.rows import SetRows
from batten.solvers.glm.linear_fit import LinearEstimate


class Mean(NamedTuple):
    """Its error is `gradient` · that of the coefficients, plus `others` · independent ones of variance σ²."""

    value: float
    gradient: Floats
    others: Floats

    def on(self, scale: Link) -> "Mean":
        value = scale.function(np.float64(self.value))
        slope = 1.0 if np.isinf(value) else scale.slope(self.value)
        return Mean(value, self.gradient / slope, self.others / slope)

    def less(self, other: "Mean") -> "Mean":
        return Mean(self.value - other.value, self.gradient - other.gradient, self.others - other.others)


@dataclass(frozen=True)
class Averager:
    """`estimate` is of the coefficients, of which those at `random` are random effects."""

    population: Population
    estimate: LinearEstimate
    random: Ints
    sigma: float

    @cached_property
    def _doubts(self) -> Floats:
        return np.asarray(np.linalg.norm(self.estimate.root[:, self.random], axis=0))

    def evaluate(self, mean: Mean) -> tuple[float, float]:
        """Its value and unscaled variance; NaN if the data do not determine it."""
        known, variance = (float(one[0]) for one in self.estimate.evaluate(mean.gradient[None]))
        return (np.nan if np.isnan(known) else mean.value), variance + float(mean.others @ mean.others)

    def covariance(self, first: Mean, second: Mean) -> float:
        root = self.estimate.root
        return float((root @ first.gradient) @ (root @ second.gradient) + first.others @ second.others)

    def _mean(self, values: Floats, gradient: Floats, *others: Floats) -> Mean:
        """Fitted random effects are shrunk, so they scatter less than the population's by their own variance."""
        value = float(self.population.shares @ values)
        sampling, shrunk = self.population.errors(values - value) / self.sigma, gradient[self.random] * self._doubts
        return Mean(value, gradient, np.concatenate([sampling, shrunk, *others]))

    def response(self, rows: SetRows, link: Link) -> Mean:
        values = link.inverse(rows.links[0])
        return self._mean(values, *rows.errors(self.population.shares * link.slope(values)))

    def risks(self, rows: SetRows, baseline: BaselineHazard, strata: Ints, times: Sequence[float]) -> list[Mean]:
        """Each row is in its own of the `strata`."""
        each, shares, found = np.arange(len(baseline.labels)), self.population.shares, []
        for time in times:
            level = np.where(shares > 0, rows.links[0] + baseline.log_hazard_at(each, time)[strata], -np.inf)
            slopes, (means, variance) = shares * np.exp(level - np.exp(level)), baseline.errors_at(each, time)
            (gradient, _, shrunk), sums = rows.errors(slopes), np.bincount(strata, slopes, len(each))
            # The errors of eliminated effects cancel against the baseline's, which leaves only their shrinkage.
            own: Floats = np.sqrt(np.nan_to_num(variance)) * sums
            found.append(self._mean(risk_of(level), gradient - sums @ means, shrunk, own))
        return found

    def chances(self, rows: SetRows, family: Classes) -> list[Mean]:
        """The coefficients are each link's intercept, then each link's slopes, or one row of them for all."""
        chances, shares, found = family.chances(rows.links), self.population.shares, []
        design = rows.rows.predictor.linear
        unknown = design.evaluate(rows.errors(shares)[0][None])[0] if len(design.unknowable) else 0.0
        for values, slopes in zip(chances, family.log_odds_slopes(rows.links)[1], strict=True):
            weights = shares * values * (1 - values) * slopes
            parts = [rows.errors(one)[0][1:] for one in ([weights.sum(axis=0)] if family.ordered else weights)]
            found.append(self._mean(values + unknown, np.concatenate([weights.sum(axis=1), *parts])))
        return found
