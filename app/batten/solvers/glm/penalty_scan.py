"""Every fit of a quadratic model as one part of its penalty is multiplied by eᵗ, from one eigendecomposition."""

from copy import copy

import numpy as np
from scipy import optimize

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.errors import DataError
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.gram_form import UNEVEN, inverse_root
from batten.solvers.glm.reml import reml

_STEP = 0.25


def restricted(point: Expansion, places: Ints) -> Expansion:
    """To some coefficients. The others are 0 already."""
    if len(places) == len(point.b) and (np.diff(places) > 0).all():
        return point
    return Expansion(point.b[places], point.deviance, point.gradient[places], point.gram[np.ix_(places, places)])


def root_of(covariance: Floats) -> Floats:
    """R with R'R equal to it, and no more rows than its rank."""
    if not np.isfinite(covariance).all():
        raise DataError(UNEVEN)
    size = np.sqrt(np.diag(covariance).clip(min=1e-300))
    strengths, directions = np.linalg.eigh(covariance / size / size[:, None])
    real = strengths > 1e-13 * strengths[-1]
    return np.asarray((directions[:, real] * np.sqrt(strengths[real])).T * size)


def span_of(point: Expansion, fixed: Floats, moving: Floats) -> tuple[float, tuple[float, float]]:
    """The t at which neither the data nor the penalty swamps the other, and those at which each wholly does."""
    if not np.isfinite(point.deviance + point.gram.sum() + fixed.sum() + moving.sum()):
        raise DataError(UNEVEN)
    moves = moving > 0
    ratios = np.sort(np.log(moving[moves] / np.maximum(point.gram.diagonal()[moves], 1e-300)))
    if not len(ratios):
        return 0.0, (-9.0, -np.inf)
    quartile = np.interp((len(ratios) - 1) / 4, np.arange(len(ratios)), ratios)
    return -float(quartile), (-max(ratios[-1], 0) - 9, 9 - ratios[0])


def grid_over(ends: tuple[float, float]) -> Floats:
    return np.arange(max(ends[0], ends[1] - 80), ends[1], _STEP)


def lowest_on(grid: Floats, values: Floats) -> tuple[float, float]:
    """The t and the value there, by a parabola through the grid."""
    k = int(np.argmin(values))
    if not 0 < k < len(grid) - 1:
        return float(grid[k]), float(values[k])
    before, at, after = values[k - 1 : k + 2]
    shift = (before - after) / 2 / max(before - 2 * at + after, 1e-300)
    return float(grid[k] + shift * _STEP), float(at - shift * (before - after) / 4)


class PenaltyScan:
    """The deviance of n rows is the quadratic about `point`, and the penalty is diag(`fixed` + eᵗ `moving`).

    Methods take an array of t, and give a row for each.
    """

    def __init__(
        self,
        point: Expansion,
        fixed: Floats,
        moving: Floats,
        n: int,
        has_scale: bool = True,
        span: tuple[float, tuple[float, float]] | None = None,
    ) -> None:
        self._pivot, self._range = span or span_of(point, fixed, moving)
        self.n, self._has_scale, self._fixed, self._moving = n, has_scale, fixed, moving
        penalised, moves = (fixed + moving) > 0, moving > 0
        self.spare = n - int((~penalised).sum())
        root = inverse_root(point.gram + np.diag(fixed + np.exp(self._pivot) * moving))
        shares, turn = np.linalg.eigh((root * (np.exp(self._pivot) * moving)) @ root.T)
        shares[: (~moves).sum()] = 0
        self._shares, self._turn, self._log_det = shares.clip(0, 1), turn.T @ root, -2 * np.log(np.diag(root)).sum()
        self._about(point)

    def _about(self, point: Expansion) -> None:
        if not np.isfinite(point.deviance):
            raise DataError(UNEVEN)
        penalised = (self._fixed + self._moving) > 0
        # Unpenalised coefficients stay where they are, which keeps the digits of a response far from 0.
        self._origin, b = np.where(penalised, 0, point.b), np.where(penalised, point.b, 0)
        self._pull = self._turn @ (point.gradient + point.gram @ b)
        self._total = point.deviance + float(b @ (2 * point.gradient + point.gram @ b))

    def moved_to(self, point: Expansion) -> "PenaltyScan":
        """Another quadratic with the same cross-product."""
        other = copy(self)
        for name in "values", "lowest":
            vars(other).pop(name, None)
        other._about(point)
        return other

    def _shrinkage(self, t: Floats) -> Floats:
        return np.asarray(1 / (1 - self._shares + np.exp(t - self._pivot)[:, None] * self._shares + 1e-14))

    def penalty(self, t: float) -> Floats:
        return np.asarray(self._fixed + np.exp(t) * self._moving)

    def coefficients(self, t: Floats) -> Floats:
        return np.asarray(self._origin + (self._shrinkage(t) * self._pull) @ self._turn)

    def objective(self, t: Floats) -> Floats:
        """The deviance plus the penalty."""
        return self._objective(self._shrinkage(t))

    def _objective(self, shrinkage: Floats) -> Floats:
        return np.asarray(np.maximum(self._total - shrinkage @ self._pull**2, 1e-13 * self._total + 1e-300))

    def deviance(self, t: Floats) -> Floats:
        penalties = self._fixed + np.exp(t)[:, None] * self._moving
        return np.asarray(self.objective(t) - (penalties * self.coefficients(t) ** 2).sum(axis=1))

    def df(self, t: Floats) -> Floats:
        return np.asarray(self._shrinkage(t) @ (1 - self._shares - self._turn**2 @ self._fixed))

    def trace(self, t: Floats, matrix: Floats) -> Floats:
        """Of the unscaled covariance times it."""
        return np.asarray(self._shrinkage(t) @ (self._turn @ matrix * self._turn).sum(axis=1))

    def _determinant(self, t: Floats) -> tuple[Floats, Floats]:
        """The shrinkage, and REML's log determinant."""
        moves, log_det = self._moving > 0, self._log_det - np.log(shrinkage := self._shrinkage(t)).sum(axis=1)
        log_det -= np.log(self._fixed[moves] + np.exp(t)[:, None] * self._moving[moves]).sum(axis=1)
        return shrinkage, log_det

    def _reml(self, shrinkage: Floats, log_det: Floats) -> Floats:
        return np.asarray(reml(self._objective(shrinkage), log_det, self.spare, self._has_scale))

    def reml(self, t: Floats) -> Floats:
        return self._reml(*self._determinant(t))

    def root(self, t: float) -> Floats:
        """Of the unscaled covariance."""
        return np.asarray(np.sqrt(self._shrinkage(np.array([t]))).T * self._turn)

    def second_moment(self, t: Floats, weights: Floats, centre: Floats) -> Floats:
        """Of the coefficients about a centre, if the fits at t have those chances."""
        scales = self.objective(t) / self.spare if self._has_scale else 1.0
        apart = self.coefficients(t) - centre
        within = (self._turn.T * ((weights * scales) @ self._shrinkage(t))) @ self._turn
        return np.asarray(within + (apart.T * weights) @ apart)

    @cached_property
    def grid(self) -> Floats:
        """From all but no penalty, to all but an infinite one."""
        return grid_over(self._range) if self._moving.any() else np.zeros(1)

    @cached_property
    def _on_grid(self) -> tuple[Floats, Floats]:
        return self._determinant(self.grid)

    @cached_property
    def values(self) -> Floats:
        """REML on the grid."""
        return self._reml(*self._on_grid)

    @cached_property
    def lowest(self) -> tuple[float, float]:
        """REML's t and its value there."""
        return lowest_on(self.grid, self.values)

    def for_df(self, df: float) -> float:
        def excess(t: float) -> float:
            return float(self.df(np.array([t]))[0]) - df

        low, high = self.grid[0] - 10, self.grid[-1] + 10
        return float(low if excess(low) <= 0 else high if excess(high) >= 0 else optimize.brentq(excess, low, high))
