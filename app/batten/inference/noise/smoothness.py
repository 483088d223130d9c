"""What a band adds because REML knows the smoothness only roughly.

Two rougher fits are read from the restricted likelihood. The curve's distance from the one at a standard error joins
its covariance, as in Wood, Pya and Säfken (2016); a likelihood limit, unlike a derivative, also works at the straight
line. A simultaneous band fails wherever any detail was missed, so it is as wide as that of the roughest fit in the 95%
interval: variances grow as the df.
"""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from batten.arrays import Floats
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.penalty_scan import PenaltyScan
from batten.solvers.spline.smoothness import Profile

_LIMITS = np.array([0.5, 1.92])


class Rougher(NamedTuple):
    """The log λ at a standard error, and the df at the 95% limit."""

    t: float
    df: float


def _rougher(t: Floats, values: Floats, df: Floats) -> Rougher:
    """Along falling t, from the chosen one."""
    rise = np.sqrt(np.maximum.accumulate(np.nan_to_num(values - values[0], nan=np.inf).clip(0, 1e6)))
    one, far = np.interp(np.sqrt(_LIMITS), rise, t)
    return Rougher(float(one), float(np.interp(far, t[::-1], df[::-1])))


def rougher_spline(profile: Profile, lam: float) -> Rougher | None:
    real = np.isfinite(profile.value)
    if real.sum() < 3 or not lam > profile.lam[real][-1]:
        return None
    known, place = np.unique(np.log(profile.lam[real]), return_index=True)
    curves = CubicSpline(known, np.column_stack([profile.value[real][place], np.log(profile.df[real][place])]))
    t = np.arange(min(np.log(lam), known[-1]), known[0] - 0.5, -0.1)
    values, log_df = curves(t).T
    return _rougher(t, values, np.exp(log_df))


def rougher_terms(point: Expansion, fixed: Floats, free: Floats, n: int, has_scale: bool) -> tuple[Floats, float]:
    """For each `free` penalty, how the coefficients move. Also the factor on a simultaneous band."""
    moves, own, added = np.zeros((len(free), len(point.b))), 0.0, 0.0
    for k, moving in enumerate(free):
        scan = PenaltyScan(point, fixed + np.delete(free, k, axis=0).sum(axis=0), moving, n, has_scale)
        top = min(0.0, scan.grid[-1])
        t = np.append(top, scan.grid[scan.grid < top][::-1])
        df = scan.df(t)
        found = _rougher(t, scan.reml(t), df)
        moves[k] = np.diff(scan.coefficients(np.array([top, found.t])), axis=0)[0]
        # With its line and the intercept.
        own += 2 + df[0] - float(scan.df(scan.grid[-1:])[0])
        added += found.df - df[0]
    return np.nan_to_num(moves), float(np.sqrt(1 + max(added, 0) / own)) if own > 0 else 1.0
