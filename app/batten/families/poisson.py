"""Counts, and rates with their exposures as weights."""

from typing import Any

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.families.counts import Counts, count_interval
from batten.families.family import Words
from batten.families.likelihood import Likelihood
from batten.families.log_mean import log_of_positive


class Poisson(Counts):
    name, canonical = "poisson", True
    words = Words(
        "Poisson",
        "a count",
        "mean",
        "Mean log count",
        "The mean is the expected count, and the link is its log.",
        "a mean above 0",
        "the zero counts from the rest",
        "count above 0",
        admitted="counts of 0 or more",
    )

    def variance(self, mean: Any) -> Any:
        return mean

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        # Written in log(μ / y), so that large counts keep their digits. For a tiny y that would overflow.
        excess = link - rows.once(log_of_positive)
        return 2 * np.where(rows.y > 1e-200, rows.y * (np.expm1(excess) - excess), np.exp(link))

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        return rows.y - (mean := np.exp(link)), mean

    def curvature_derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        return (mean := np.exp(link)), mean

    def constant(self, rows: Likelihood) -> float:
        return -2 * float(rows.w @ (special.xlogy(rows.y, rows.y) - rows.y - special.gammaln(rows.y + 1)))

    def _ends(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        lower, upper = count_interval(w * np.exp(link + variance / 2), scale - 1, variance, coverage)
        return lower / w, upper / w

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
