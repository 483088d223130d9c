"""What counts and amounts share: a mean above 0, whose logarithm is the link."""

from abc import abstractmethod
from typing import Any

import numpy as np
from scipy import special

from batten.arrays import Flags, Floats
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.families.links import LOG

_MOMENTS_UP_TO = 1.0


def log_of_positive(y: Floats) -> Floats:
    """0 for a response of 0."""
    return np.log(np.where(y > 0, y, 1.0))


def stirling_error(x: Any) -> Any:
    """log Γ(x) less Stirling's approximation. Log densities that are written with it lose no digits for a large x."""
    u = 1 / np.maximum(x, 15) ** 2
    series = np.sqrt(u) * (1 / 12 - u * (1 / 360 - u * (1 / 1260 - u * (1 / 1680 - u / 1188))))
    small = np.minimum(x, 15)
    direct = special.gammaln(small) - (small - 0.5) * np.log(small) + small - np.log(2 * np.pi) / 2
    return np.where(x < 15, direct, series)


class LogMean(Family):
    link, bounds = LOG, (0.0, np.inf)

    def admits(self, y: Floats) -> Flags:
        return y >= 0

    def start(self, rows: Likelihood) -> float:
        exposure = 0.0 if rows.offset is None else special.logsumexp(rows.offset, b=rows.w / rows.total_weight)
        return float(np.log(rows.mean) - exposure)

    def leaf_step(self, newton: Floats) -> Floats:
        # Upwards the step overshoots, and this is the exact one. Downwards the exact one may be infinite.
        return np.where(newton > 0, np.log1p(np.abs(newton)), newton)

    def new_observation(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        """A law with the moments of a very uncertain mean has nearly all its mass at 0. So the rest of that uncertainty
        moves the ends instead."""
        within = np.minimum(variance, _MOMENTS_UP_TO)
        lower, upper = self._ends(link, np.where(np.isinf(variance), np.nan, within), w, scale, coverage, critical)
        reach = np.exp(critical * (np.sqrt(variance) - np.sqrt(within)))
        lower, upper = lower / reach, upper * reach
        if self.discrete:
            lower, upper = (np.where(reach > 1, np.round(end * w) / w, end) for end in (lower, upper))
        return lower, upper

    @abstractmethod
    def _ends(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        """Of the law that has a new observation's two moments."""
