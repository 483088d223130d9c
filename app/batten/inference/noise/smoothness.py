"""What a band adds because REML knows the smoothness only roughly.

Two rougher fits are read from the restricted likelihood. The curve's distance from the one at a standard error joins
its covariance, as in Wood, Pya and Säfken (2016); a likelihood limit, unlike a derivative, also works at the straight
line. A simultaneous band fails wherever any detail was missed, so it is as wide as that of the roughest fit in the 95%
interval: variances grow as the df.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline

from batten.arrays import Floats, Ints
from batten.solvers.glm.block_scan import BlockScan
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.gram_form import inverse_root
from batten.solvers.glm.penalty_scan import PenaltyScan
from batten.solvers.spline.smoothness import Profile

_LIMITS = np.array([0.5, 1.92])
_NEAR = 40

# Eliminating fewer coefficients than this saves nothing.
_MANY_OTHERS = 50


class Rougher(NamedTuple):
    """The log λ at a standard error, and the df at the 95% limit."""

    t: float
    df: float


def _rougher(t: Floats, values: Floats, df: Floats) -> Rougher:
    """Along falling t, from the chosen one."""
    rise = np.sqrt(np.maximum.accumulate(np.maximum(np.fmin(values - values[0], 1e6), 0)))
    one, far = np.interp(np.sqrt(_LIMITS), rise, t)
    return Rougher(float(one), float(np.interp(far, t[::-1], df[::-1])))


def rougher_spline(profile: Profile, lam: float) -> Rougher | None:
    real = np.isfinite(profile.value)
    if real.sum() < 3 or not lam > profile.lam[real][-1]:
        return None
    known, place = np.unique(np.log(profile.lam[real]), return_index=True)
    both = np.column_stack([profile.value[real][place], np.log(profile.df[real][place])])
    curves = make_interp_spline(known, both, min(3, len(known) - 1), check_finite=False)
    t = np.arange(min(np.log(lam), known[-1]), known[0] - 0.5, -0.1)
    values, log_df = curves(t).T
    return _rougher(t, values, np.exp(log_df))


def rougher_splines(rho: Floats, df: Floats, value: Floats, lam: Floats) -> Floats:
    """`rougher_spline` for a row each of finite profiles, on even and falling grids of ρ = log λ: a row of t and one
    of df, with NaN for None."""
    count, rows = rho.shape[1], np.arange(len(lam))[:, None]
    pieces = CubicSpline(np.arange(count), np.array([value.T, np.log(df.T)]), axis=1).c
    top, found = np.minimum(np.log(lam), rho[:, 0]), np.full((2, len(lam)), np.nan)
    lengths = np.ceil((top - rho[:, -1] + 0.5) / 0.1).astype(np.int64)

    def along(own: Ints, steps: int) -> tuple[Floats, Floats]:
        t = top[own, None] - 0.1 * np.minimum(np.arange(steps), lengths[own, None] - 1)
        place = (rho[own, :1] - t) / (rho[own, :1] - rho[own, -1:]) * (count - 1)
        piece = place.astype(np.int64).clip(0, count - 2)
        return t, np.polyval(pieces[:, piece, :, rows[own]].transpose(2, 3, 0, 1), place - piece)

    # Nearly all pass both limits within a few steps, and what lies beyond has no say.
    waiting = np.flatnonzero(np.log(lam) > rho[:, -1])
    for steps in _NEAR, max(lengths.max(), _NEAR + 1):
        t, (values, log_df) = along(waiting, steps)
        done = (values.max(axis=1) - values[:, 0] > 1.01 * _LIMITS[-1]) | (steps > _NEAR)
        for k in np.flatnonzero(done).tolist():
            found[:, waiting[k]] = _rougher(t[k], values[k], np.exp(log_df[k]))
        waiting = waiting[~done]
    return found


def _scans(point: Expansion, fixed: Floats, free: Floats, n: int, has_scale: bool) -> Iterator[PenaltyScan | BlockScan]:
    inverse = None
    for k, moving in enumerate(free):
        rest = fixed + np.delete(free, k, axis=0).sum(axis=0)
        if (moving == 0).sum() < _MANY_OTHERS or not moving.any():
            yield PenaltyScan(point, rest, moving, n, has_scale)
            continue
        if inverse is None:
            root = inverse_root(point.gram + np.diag(rest + moving))
            inverse = root.T @ root
        yield BlockScan(point, rest, moving, n, has_scale, inverse)


def rougher_terms(point: Expansion, fixed: Floats, free: Floats, n: int, has_scale: bool) -> tuple[Floats, float]:
    """For each `free` penalty, how the coefficients move. Also the factor on a simultaneous band."""
    moves, own, added = np.zeros((len(free), len(point.b))), 0.0, 0.0
    for k, scan in enumerate(_scans(point, fixed, free, n, has_scale)):
        top = min(0.0, scan.grid[-1])
        t = np.append(top, scan.grid[scan.grid < top][::-1])
        df = scan.df(t)
        found = _rougher(t, scan.reml(t), df)
        moves[k] = np.diff(scan.coefficients(np.array([top, found.t])), axis=0)[0]
        # With its line and the intercept.
        own += 2 + df[0] - float(scan.df(scan.grid[-1:])[0])
        added += found.df - df[0]
    return np.nan_to_num(moves), float(np.sqrt(1 + max(added, 0) / own)) if own > 0 else 1.0
