"""How a new observation scatters about a fit, beyond what its family says."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.data.table import Table
from batten.inference.noise.spread import Spread

SCORES = np.linspace(-4, 4, 41)
_FEWEST_ROWS = 30


def skewness(residuals: Floats) -> float:
    return float(np.mean(residuals * residuals * residuals) / np.mean(residuals * residuals) ** 1.5)


def quantiles_unless_normal(residuals: Floats) -> Floats | None:
    """At the normal `SCORES`, if they are skewed or their tails are not a normal's: surely, and by enough to matter."""
    e, n = residuals[np.isfinite(residuals)], np.isfinite(residuals).sum()
    if n < _FEWEST_ROWS or not e.any():
        return None
    squares = e * e
    kurtosis = np.mean(squares * squares) / np.mean(squares) ** 2 - 3
    if abs(skewness(e)) < max(2.8 * np.sqrt(6 / n), 0.15) and abs(kurtosis) < max(4 * np.sqrt(24 / n), 0.4):
        return None
    # A new value is as likely to fall in any of the n + 1 gaps. Past the ends, each tail goes on as it came.
    scores, e = special.ndtri(np.arange(1, n + 1) / (n + 1)), np.sort(e)
    k = max(n // 10, 3)
    below, above = (e[k] - e[0]) / (scores[k] - scores[0]), (e[-1] - e[-1 - k]) / (scores[-1] - scores[-1 - k])
    beyond = below * np.minimum(SCORES - scores[0], 0) + above * np.maximum(SCORES - scores[-1], 0)
    return np.asarray(np.interp(SCORES, scores, e) + beyond)


@dataclass(frozen=True)
class NewScatter:
    """`quantiles` are of a standardised residual at the normal `SCORES`. A `positive` measure is never below 0. Its
    variance is `unit` times the fit's σ², times its relative spread."""

    spread: Spread | None = None
    quantiles: Floats | None = None
    positive: bool = False
    unit: float = 1.0

    def relative(self, table: Table | None, link: Floats) -> Floats | float:
        return self.unit * (1.0 if self.spread is None or table is None else self.spread.relative(table, link))

    def ends(
        self, link: Floats, variance: Floats, noise: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats] | None:
        """For a new observation with the variance `noise`, about a mean with that `variance`. The more of their sum is
        the mean's, the nearer the shape is to normal."""
        if self.quantiles is None:
            return None
        z, share = special.ndtri((1 + coverage) / 2), variance / (variance + noise)
        low, high = np.interp([-z, z], SCORES, self.quantiles) / z
        reach = critical * np.sqrt(variance + noise)
        return link + reach * (low + share * (-1 - low)), link + reach * (high + share * (1 - high))
