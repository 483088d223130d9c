"""P-values for the terms of a model."""

from contextlib import suppress

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.errors import DataError
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.gram_form import inverse_root


def _tail(statistic: Floats, df: float, residual_df: float) -> Floats:
    """Of a χ² on `df`; or of df × F, if the scale was estimated on a finite `residual_df`."""
    if np.isinf(residual_df):
        return np.asarray(special.chdtrc(df, statistic))
    return np.asarray(special.fdtrc(df, residual_df, statistic / df))


def ratio_test(gain: float, df: float, scale: float, residual_df: float) -> float:
    """For a fall in deviance between nested models."""
    return float(_tail(np.array(max(gain, 0.0)) / scale, df, residual_df)) if df > 0 else np.nan


def curvature_test(gain: float, parameters: int) -> float:
    """For the gain in log restricted likelihood over a straight line. The line lies on the boundary of the smooths, so
    each smoothing parameter adds a χ²₁ only half the time. That is conservative (Crainiceanu and Ruppert 2004)."""
    df = np.arange(1, parameters + 1)
    return float(special.comb(parameters, df) @ special.chdtrc(df, 2 * gain) / 2.0**parameters) if gain > 1e-5 else 1.0


def wald_test(
    coefficients: Floats, root: Floats, metric: Floats, rank: float, residual_df: float
) -> tuple[float, float]:
    """The statistic and p-value for a term being 0 (Wood 2013). `root`' `root` is the coefficients' covariance, and
    `metric`' `metric` the weighted cross-product of their columns.

    Directions that the penalty has removed must not count, so the covariance is inverted at the fractional `rank`.
    """
    directions, sd, _ = np.linalg.svd(metric @ root.T, full_matrices=False)
    real = sd > 1e-12 * sd[0]
    z = (directions.T @ metric @ coefficients)[real] / sd[real]
    whole = max(int(rank + 1e-7), 1)
    part = rank - whole
    if part < 1e-7 or whole >= len(z):
        statistic = float(z[:whole] @ z[:whole])
        return statistic, float(_tail(np.array(statistic), min(whole, len(z)), residual_df))
    # The sign between the last two directions is arbitrary, so both are averaged.
    base, cross = z[:whole] @ z[:whole] + part * z[whole] ** 2, np.sqrt(2 * part * (1 - part)) * z[whole - 1] * z[whole]
    # The statistic is χ²(whole - 1) + a χ²₁ + b χ²₁: a χ²(whole + 1) times a factor that depends only on direction.
    a = (1 + part + np.sqrt(1 - part**2)) / 2
    if not _tail(np.array((base - abs(cross)) / a), whole + 1, residual_df):
        return float(base), 0.0
    angle = (np.arange(64) + 0.5) * np.pi / 128
    pair = a * np.cos(angle) ** 2 + (1 + part - a) * np.sin(angle) ** 2
    nodes, weights = special.roots_jacobi(48, (whole - 3) / 2, 0) if whole > 1 else (np.ones(1), np.ones(1))
    factor = 1 + (nodes[:, None] + 1) / 2 * (pair - 1)
    tails = [
        _tail(value / factor, whole + 1, residual_df).mean(axis=1) @ weights for value in (base + cross, base - cross)
    ]
    return float(base), float(np.mean(tails) / weights.sum())


def _whitener(cross: Floats, least: float) -> Floats:
    strengths, directions = np.linalg.eigh(cross)
    return np.asarray((directions[:, strengths > least] / np.sqrt(strengths[strengths > least])).T)


def _spanning(cross: Floats, least: float) -> Floats:
    """A `_whitener`, by the quicker way if no direction can be that weak."""
    with suppress(DataError), np.errstate(all="ignore"):
        if ((root := inverse_root(cross)) ** 2).sum() < 1 / least:
            return root
    return _whitener(cross, least)


class AddedColumnsTest:
    """Whether more columns explain working residuals `r` beyond what these `columns`, unpenalised, could.
    The residuals have `spent` so many df on something else. Their scale is known to lie between the `scales`."""

    def __init__(self, columns: Columns, w: Floats, r: Floats, scales: tuple[float, float], spent: float = 0) -> None:
        self._columns, self._w, self._r, self._scales, self._spent = columns, w, r, scales, spent
        self._finite = np.isfinite(gram := columns.cross(w)).all() and np.isfinite(r).all()
        if self._finite:
            size = np.sqrt(np.diag(gram)).clip(min=1e-150)
            self._first = _spanning(gram / size / size[:, None], 1e-9) / size
            self._known = self._first @ columns.against(w * r)

    def p_value(self, more: Columns) -> float:
        w, r = self._w, self._r
        if not self._finite or not np.isfinite(gram := more.cross(w)).all():
            return np.nan
        size, known = np.sqrt(np.diag(gram)).clip(min=1e-150), self._known
        shared = self._first @ more.between(self._columns, w).T / size
        left = _whitener(gram / size / size[:, None] - shared.T @ shared, 1e-6)
        added = left @ (more.against(w * r) / size - known @ shared)
        if (spare := len(r) - len(known) - len(added) - self._spent) <= 0:
            return np.nan
        scale = max(float(w * r @ r - known @ known - added @ added), 0) / spare
        return ratio_test(float(added @ added), len(added), float(np.clip(scale, *self._scales)), spare)
