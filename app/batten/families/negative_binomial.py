"""Counts that come in clumps."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from batten.arrays import Flags, Floats
from batten.families.counts import Counts, count_interval
from batten.families.family import Words
from batten.families.learning import Box, Learning
from batten.families.likelihood import Likelihood
from batten.families.log_mean import log_of_positive, stirling_error

# θ is searched by log(1 + mean / θ), which reaches the Poisson family at 0 with a slope that is not 0.
_NEAREST, _TINY = 2e-4, 1e-4


@dataclass(frozen=True)
class NegativeBinomial(Counts, Learning):
    """The variance is μ + μ² / θ. A weight repeats its row."""

    theta: float | None = None

    name = "negative-binomial"
    words = Words(
        "Negative binomial",
        "a count that comes in clumps",
        "mean",
        "Mean log count",
        "The mean is the expected count, and the link is its log.",
        "a mean above 0",
        "the zero counts from the rest",
        "count above 0",
        distribution="negative binomial",
        admitted="whole counts of 0 or more",
    )

    @property
    def _theta(self) -> float:
        return self.theta or 1.0

    @property
    def parameters(self) -> dict[str, float]:
        return {"theta": self._theta}

    def admits(self, y: Floats) -> Flags:
        return np.asarray((y >= 0) & (y % 1 == 0))

    def variance(self, mean: Any) -> Any:
        return mean * (1 + mean / self._theta)

    def information(self, mean: Any) -> Any:
        return mean / (1 + mean / self._theta)

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        y, theta, mean = rows.y, self._theta, np.exp(link)
        nearer = np.log1p((mean - y) / (y + theta))
        return np.asarray(2 * (y * (rows.once(log_of_positive) - link) + (y + theta) * nearer))

    def _shares(self, link: Floats) -> tuple[Floats, Floats]:
        """μ and θ, each over their sum."""
        odds = np.exp(np.minimum(link - np.log(self._theta), 700))
        rest = 1 / (1 + odds)
        return odds * rest, rest

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        share, rest = self._shares(link)
        return rows.y * rest - self._theta * share, (rows.y + self._theta) * share * rest

    def curvature_derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        share, rest = self._shares(link)
        curvature = (rows.y + self._theta) * share * rest
        return curvature * (rest - share), curvature * (1 - 6 * share * rest)

    def constant(self, rows: Likelihood) -> float:
        y, w, theta = rows.y, rows.w, self._theta
        if y.max() < len(y) and not (y != (whole := y.astype(np.int64))).any():
            y, w = np.arange(y.max() + 1), np.bincount(whole, w).astype(np.float64)
        y, w = y[y > 0], w[y > 0]
        errors = stirling_error(y) + stirling_error(theta) - stirling_error(y + theta)
        return float(w @ (np.log(2 * np.pi * y) + np.log1p(y / theta) + 2 * errors))

    def coordinates(self, rows: Likelihood, link: Floats) -> Box:
        mean = np.exp(link)
        inverse = 1 / self.theta if self.theta else rows.w @ ((rows.y - mean) ** 2 - mean) / (rows.w @ mean**2)
        start, furthest = np.log1p(rows.mean * max(inverse, 0)), np.log1p(2 * rows.mean / _TINY) + _NEAREST
        return Box(*np.array([[start], [_NEAREST], [furthest]]))

    def at(self, point: Floats, rows: Likelihood) -> Self:
        return type(self)(float(rows.mean / np.expm1(point[0])))

    def caution(self, rows: Likelihood) -> str | None:
        if self._theta < _TINY:
            return "θ ran to 0: nearly all the total is in a few rows, so the counts say little of the mean."
        if np.log1p(rows.mean / self._theta) > 1.01 * _NEAREST:
            return None
        return (
            "θ ran to infinity: the counts vary no more than Poisson counts do. This is the Poisson fit in all but "
            "name, and the family 'poisson' is simpler."
        )

    def _ends(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        mean = np.exp(link + variance / 2)
        return count_interval(mean, scale * (1 + mean * np.exp(variance) / self._theta) - 1, variance, coverage)

    def count_tails(self, rows: Likelihood, mean: Floats) -> tuple[Floats, Floats] | None:
        below, up_to = (special.betaincc(rows.y + step, self._theta, mean / (mean + self._theta)) for step in (0, 1))
        return np.where(rows.y == 0, 0, below), up_to

    def dispersion_evidence(self, rows: Likelihood, mean: Floats) -> tuple[Floats, Floats] | None:
        return 6 / self._theta + 1 / self.variance(mean), rows.w
