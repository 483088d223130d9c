"""Which of many small groups may have more than plain noise. Those need the whole search, one by one."""

import numpy as np

from batten.arrays import Flags, Ints
from batten.data.table import Table
from batten.design.frame.request import FitRequest
from batten.inference.grouped_residuals import GroupChecks
from batten.inference.noise.columns import noise_columns
from batten.inference.noise.series import ROWS_PER_DF, SUSPECT, YEARS
from batten.inference.noise.spread_search import MATTERS
from batten.inference.noise.subjects import FEWEST
from batten.inference.residuals import LEVEL
from batten.solvers.sorting import sort_within
from batten.solvers.spline.grouped import GroupedSplines, Runs


def with_candidates(request: FitRequest, table: Table, bounds: Ints) -> Flags:
    """The groups in which a column that the fit does not use could name subjects, or be their time."""
    rows, found = Runs(bounds), np.zeros(len(bounds) - 1, bool)
    for name in noise_columns(table, request):
        labelled = name in table.labels
        x = np.nan_to_num(table.labels[name].codes.astype(np.float64) if labelled else table.numbers(name))
        ordered = sort_within(x, bounds)[1]
        fresh = np.append(True, ordered[1:] != ordered[:-1])
        fresh[bounds[:-1]] = True
        distinct = rows.sum(fresh.astype(np.float64))
        years = (ordered[bounds[:-1]] >= YEARS[0]) & (ordered[bounds[1:] - 1] <= YEARS[1])
        timed = False if labelled else years | (table.types[name] != "number")
        found |= (timed & (distinct > 1)) | ((distinct >= FEWEST) & (rows.sizes - distinct >= FEWEST))
    return found


def with_evidence(request: FitRequest, fits: GroupedSplines, checks: GroupChecks, dated: bool) -> Flags:
    found = np.zeros(len(fits.n), bool)
    if request.noise.spread == "auto":
        tested = np.isfinite([p_value for _, p_value in checks.spreads]).sum(axis=0).clip(min=1)
        for size, p_value in checks.spreads:
            found |= (p_value < 1.001 * LEVEL / tested) & (size >= MATTERS)
    if request.noise.correlation == "auto":
        gaps = np.where(fits.gaps[:-1] > 0, fits.gaps[:-1], np.inf)
        least = fits.knots.spread(np.minimum.reduceat(gaps, fits.knots.bounds[:-1]))
        gridded = (fits.m == fits.n) & (fits.knots.sum((gaps <= 2 * least).astype(np.float64)) >= 0.05 * (fits.n - 1))
        # This p-value is not quite the search's, so the bar is lower.
        found |= (gridded | dated) & (~(checks.serial[1] > 2 * SUSPECT) | (fits.df > fits.n / ROWS_PER_DF))
    return found
