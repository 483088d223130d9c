"""The curves and bands of many groups at once. They are those of `SplineReport.banded`."""

from itertools import pairwise

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.data.table import ColumnType
from batten.inference.grids import drawing_grids
from batten.solvers.spline.grouped import GroupedSplines, Runs


def curves_of(
    fits: GroupedSplines, groups: Ints, kind: ColumnType, coverage: float, rougher: Floats | None
) -> dict[int, Floats]:
    """For each of `groups`, a row each for x, the mean, se, lower and upper. `rougher` is as in `WidenedCurve`, or
    NaN."""
    x, bounds = drawing_grids(fits.knot_x, fits.knots.bounds[groups], fits.m[groups], kind, fits.df[groups])
    points = Runs(bounds)
    value, variance = fits.evaluate(groups, fits.lam[groups], x, bounds)
    sigma = points.spread(fits.sigma[groups])
    if rougher is not None:
        other = fits.evaluate(groups, np.where(np.isnan(rougher), fits.lam, rougher)[groups], x, bounds)[0]
        variance += ((other - value) / sigma) ** 2
    mean, se = value + points.spread(fits.level[groups]), sigma * np.sqrt(variance)
    se[np.isinf(se)] = np.nan
    reach = se * points.spread(-special.stdtrit(fits.residual_df[groups], (1 - coverage) / 2))
    rows = np.array([x, mean, se, mean - reach, mean + reach])
    return {k: rows[:, a:b] for k, (a, b) in zip(groups.tolist(), pairwise(bounds.tolist()), strict=True)}
