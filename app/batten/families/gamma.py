"""Positive amounts whose spread is in proportion to their mean."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from batten.arrays import Flags, Floats
from batten.families.amounts import LOOSEST, TIGHTEST, Amounts
from batten.families.family import Words
from batten.families.learning import Box
from batten.families.likelihood import Likelihood
from batten.families.log_mean import log_of_positive, stirling_error


@dataclass(frozen=True, kw_only=True)
class Gamma(Amounts):
    name = "gamma"
    words = Words(
        "Gamma",
        "an amount above 0",
        "mean",
        "Mean log amount",
        "The mean is the expected amount, and the link is its log.",
        "a mean above 0",
        "the least amounts from the rest",
        "row",
        distribution="gamma",
        admitted="amounts above 0",
    )

    def admits(self, y: Floats) -> Flags:
        return y > 0

    def variance(self, mean: Any) -> Any:
        return mean * mean

    def information(self, mean: Any) -> Any:
        return np.ones_like(mean)

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        excess = rows.once(log_of_positive) - link
        return np.asarray(2 * (np.expm1(excess) - excess))

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        ratio = np.exp(rows.once(log_of_positive) - link)
        return ratio - 1, ratio

    def curvature_derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        ratio = self.derivatives(rows, link)[1]
        return -ratio, ratio

    def constant(self, rows: Likelihood) -> float:
        shape = (rows.w[:1] if rows.even else rows.w) / self.dispersion
        each = np.log(2 * np.pi / shape) + 2 * stirling_error(shape)
        return float(each.mean() * len(rows.y) + 2 * rows.once(log_of_positive).sum())

    def coordinates(self, rows: Likelihood, link: Floats) -> Box:
        return Box(*np.array([[self._log_scale(rows, link)], [TIGHTEST], [LOOSEST]]))

    def at(self, point: Floats, rows: Likelihood) -> Self:
        return replace(self, scale=float(np.exp(point[0])) * self._unit(rows))

    def caution(self, rows: Likelihood) -> str | None:
        return None

    def _ends(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        mean, squared, tail = self._widened(link, variance, scale / w, critical)
        shape = 1 / np.maximum(squared, 1e-300)
        return mean * special.gammaincinv(shape, tail) / shape, mean * special.gammainccinv(shape, tail) / shape
