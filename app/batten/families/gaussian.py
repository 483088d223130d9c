"""Measurements."""

from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.families.family import Family, Words
from batten.families.likelihood import Likelihood
from batten.families.links import IDENTITY


class Gaussian(Family):
    name, link = "gaussian", IDENTITY
    words = Words("Gaussian", "a measurement", "mean", "Mean prediction", "The mean equals the link.")
    least_squares = has_scale = canonical = True

    def variance(self, mean: Any) -> Any:
        return np.ones_like(mean)

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        return (rows.y - link) ** 2

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        return rows.y - link, np.ones_like(link)

    def constant(self, rows: Likelihood) -> float:
        return -float(np.log(rows.w).sum())

    def misfit(self, deviance: Floats, n: int) -> Floats:
        return np.asarray(n * (np.log(2 * np.pi * deviance / n) + 1))

    def surprise(self, rows: Likelihood, link: Floats, sigma: float | None) -> float:
        scale = np.float64(sigma) ** 2
        squares = rows.w @ self.unit_deviances(rows, link)
        return float(squares / scale + len(rows.y) * np.log(2 * np.pi * scale) + rows.constant)

    def new_observation(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        half = critical * np.sqrt(np.where(np.isinf(variance), np.nan, variance + scale / w))
        return link - half, link + half


class UnitVariance(Gaussian):
    """IRLS's working model of a family that has no scale."""

    has_scale = False
