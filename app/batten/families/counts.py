"""What the families of counts share."""

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.families.likelihood import Likelihood
from batten.families.log_mean import LogMean


class Counts(LogMean):
    discrete = True

    def with_prior(self, rows: Likelihood, leverage: Floats, eta: Floats) -> Likelihood:
        return self.likelihood(rows.y + leverage / 2 / rows.w, rows.w, rows.offset)


def count_interval(mean: Floats, excess: Floats | float, variance: Floats, coverage: float) -> tuple[Floats, Floats]:
    """For a count whose variance is (1 + `excess`) times its mean, whose logarithm has that `variance`: the ends of a
    negative binomial with the same two moments."""
    odds = mean * np.expm1(variance).clip(min=1e-12) + np.maximum(excess, 0)
    return _quantile(mean / odds, odds, (1 - coverage) / 2), _quantile(mean / odds, odds, (1 + coverage) / 2)


def _quantile(size: Floats, odds: Floats, level: float) -> Floats:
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
