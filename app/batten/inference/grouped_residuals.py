"""The checks of `residuals` for each of `GroupedSplines`, as array operations over all the groups."""

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.inference.residuals import LEVEL, MATTERS_SERIAL, MATTERS_SPREAD, STRETCHES, ResidualTest, worst
from batten.solvers.sorting import sort_within
from batten.solvers.spline.grouped import GroupedSplines


def _autocorrelation(fits: GroupedSplines, pearson: Floats) -> tuple[Floats, Floats]:
    e, knots = fits.ties.sum(pearson) / np.sqrt(fits.ties.sizes), fits.knots
    products = e * np.roll(e, 1)
    products[knots.bounds[:-1]] = 0
    total = knots.sum(e * e)
    size = knots.sum(products) / total + fits.df / fits.m
    error = np.maximum(np.sqrt(knots.sum(products**2)) / total, 0.7 / np.sqrt(fits.m))
    return size, np.where((fits.m >= 20) & (2 * fits.df <= fits.m), special.ndtr(-size / error), np.nan)


def _uneven_spread(fits: GroupedSplines, size: Floats, x: Floats, ordered: Floats) -> tuple[Floats, Floats]:
    rows, stretches = fits.rows, np.minimum(fits.n // 12, STRETCHES)
    cell = np.repeat(STRETCHES * np.arange(len(fits.n)), fits.n)
    for k in range(1, STRETCHES):
        place = rows.bounds[:-1] + np.where(k < stretches, k * (fits.n - 1) // np.maximum(stretches, 1), fits.n - 1)
        cell += x > rows.spread(ordered[place])

    def by_cell(values: Floats | None) -> Floats:
        return np.bincount(cell, values, STRETCHES * len(fits.n)).reshape(-1, STRETCHES).astype(np.float64)

    counts = by_cell(None)
    means, used = by_cell(size) / np.maximum(counts, 1), counts >= 5
    scatter, counts = (by_cell((size - means.ravel()[cell]) ** 2) * used).sum(axis=1), counts * used
    k, n = used.sum(axis=1), counts.sum(axis=1)
    between = (counts * (means - ((counts * means).sum(axis=1) / n)[:, None]) ** 2).sum(axis=1)
    ratio = means.max(axis=1, where=used, initial=0) / means.min(axis=1, where=used, initial=np.inf)
    return ratio, np.where(k >= 2, special.fdtrc(k - 1, n - k, between / (k - 1) / (scatter / (n - k))), np.nan)


class GroupChecks:
    """The size and p-value of each check, for every group."""

    def __init__(self, fits: GroupedSplines) -> None:
        pearson = fits.residual * np.sqrt(fits.w / fits.slack) / fits.rows.spread(fits.sigma)
        mean = fits.ties.spread(np.nan_to_num(fits.y - fits.residual)[fits.ties.bounds[:-1]])
        self.serial, self._enough = _autocorrelation(fits, pearson), fits.n - fits.df >= 10
        self.spreads = [
            _uneven_spread(fits, np.abs(pearson), x, ordered)
            for x, ordered in ((fits.x, fits.x), (mean, sort_within(mean, fits.rows.bounds)[1]))
        ]

    def suspects(self) -> dict[int, tuple[ResidualTest, ResidualTest]]:
        """The checks of autocorrelation and spread, for each group where one may have failed."""
        serial, spreads = self.serial, self.spreads
        low = np.array([serial[1], spreads[0][1], spreads[1][1]]) < LEVEL
        return {
            k: (
                worst([ResidualTest(serial[0][k], serial[1][k])], MATTERS_SERIAL),
                worst([ResidualTest(size[k], p_value[k]) for size, p_value in spreads], MATTERS_SPREAD),
            )
            for k in np.flatnonzero(low.any(axis=0) & self._enough).tolist()
        }
