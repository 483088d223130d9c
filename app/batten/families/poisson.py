"""Counts, and rates with their exposures as weights."""

from typing import Any

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.errors import DataError, quoted
from batten.families.family import Family, Words
from batten.families.likelihood import Likelihood
from batten.families.links import LOG


def _log_of_counts(y: Floats) -> Floats:
    return np.log(np.where(y > 0, y, 1.0))


class Poisson(Family):
    name, link, canonical = "poisson", LOG, True
    words = Words(
        "Poisson",
        "a count",
        "mean",
        "Mean log count",
        "The mean is the expected count, and the link is its log.",
        "a mean above 0",
        "the zero counts from the rest",
        "count above 0",
    )
    discrete, bounds = True, (0.0, np.inf)

    def check(self, y: Floats, column: str) -> None:
        if y.min() < 0 or y.max() == 0:
            found = f"holds {y.min():g}" if y.min() < 0 else "is 0 in every row"
            raise DataError(f"The {self} family needs counts of 0 or more, not all 0, but {quoted(column)} {found}.")

    def variance(self, mean: Any) -> Any:
        return mean

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        # Written in log(μ / y), so that large counts keep their digits. For a tiny y that would overflow.
        excess = link - rows.once(_log_of_counts)
        return 2 * np.where(rows.y > 1e-200, rows.y * (np.expm1(excess) - excess), np.exp(link))

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        return rows.y - (mean := np.exp(link)), mean

    def curvature_derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        return (mean := np.exp(link)), mean

    def constant(self, rows: Likelihood) -> float:
        return -2 * float(rows.w @ (special.xlogy(rows.y, rows.y) - rows.y - special.gammaln(rows.y + 1)))

    def start(self, rows: Likelihood) -> float:
        exposure = 0.0 if rows.offset is None else special.logsumexp(rows.offset, b=rows.w / rows.total_weight)
        return float(np.log(rows.mean) - exposure)

    def leaf_step(self, newton: Floats) -> Floats:
        # Upwards Newton's step overshoots, and this is the exact one. Downwards the exact one may be infinite.
        return np.where(newton > 0, np.log1p(np.abs(newton)), newton)

    def with_prior(self, rows: Likelihood, leverage: Floats) -> Likelihood:
        return self.likelihood(rows.y + leverage / 2 / rows.w, rows.w, rows.offset)

    def new_observation(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        """The count is dispersed about an uncertain mean: a negative binomial with the same two moments."""
        mean = w * np.exp(link + variance / 2)
        odds = mean * np.expm1(variance).clip(min=1e-12) + np.maximum(scale - 1, 0)
        size = mean / odds
        return _count_quantile(size, odds, (1 - coverage) / 2) / w, _count_quantile(size, odds, (1 + coverage) / 2) / w

    def count_tails(self, rows: Likelihood, mean: Floats) -> tuple[Floats, Floats] | None:
        count = np.round(rows.w * rows.y)
        if not np.allclose(count, rows.w * rows.y, atol=1e-3):
            return None
        below, up_to = (special.gammaincc(count + step, rows.w * mean) for step in (0, 1))
        return np.where(count == 0, 0, below), up_to

    def dispersion_evidence(self, rows: Likelihood, mean: Floats) -> tuple[Floats, Floats] | None:
        """Weights on rates are exposures. On whole counts they repeat a row, and leave its variance alone."""
        repeats = np.ones_like(mean) if (rows.y % 1).any() else np.maximum(rows.w, 1)
        return repeats / (rows.w * mean), repeats


def _count_quantile(size: Floats, odds: Floats, level: float) -> Floats:
    """The least count whose negative binomial distribution function reaches `level`, by bisection."""
    mean = size * odds
    low, high = np.full_like(mean, -1), np.ceil(mean + np.sqrt(mean * (1 + odds) / (1 - level)))
    for _ in range(64):
        if not (high - low > 1).any():
            break
        middle = np.ceil((low + high) / 2)
        enough = special.betaincc(middle + 1, size, odds / (1 + odds)) >= level
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return np.abs(high)
