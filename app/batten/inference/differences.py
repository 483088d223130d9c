"""Differences between the curves of groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from batten.arrays import Floats
from batten.data.table import Cell, label_of
from batten.errors import DataError, Notice, listed, quoted
from batten.inference.answers import BandedCurve
from batten.inference.bands import Bands
from batten.inference.curves import CurveDifference
from batten.inference.request import CurveRequest
from batten.results.answers import Difference


def uncompared(levels: Sequence[str], baseline: str, compared: Sequence[str]) -> list[Notice]:
    apart = [level for level in levels if level != baseline and level not in compared]
    message = f"There is no difference for {listed(apart)}: its range of x does not overlap that of {quoted(baseline)}."
    return [Notice(code="no-overlap", message=message)] if apart else []


def overlap(grid: Floats, low: float, high: float) -> Floats:
    return np.union1d(grid[(grid > low) & (grid < high)], [low, high]) if low < high else np.empty(0)


@np.errstate(all="ignore")
def group_differences(
    request: CurveRequest, groups: list[tuple[Cell, BandedCurve]]
) -> tuple[list[Difference], list[Notice]]:
    """Between curves that were fitted apart. A group whose x does not overlap the baseline's is left out."""
    assert request.difference is not None
    if len(groups) < 2:
        raise DataError(f"A 'difference' needs two groups with a curve, and there {'is 1' if groups else 'are none'}.")
    baseline, base = groups[request.difference.baseline_among([label_of(level) for level, _ in groups])]
    differences = []
    for level, one in groups:
        grid = overlap(
            np.union1d(one.grid, base.grid), max(one.grid[0], base.grid[0]), min(one.grid[-1], base.grid[-1])
        )
        if one is not base and len(grid):
            # Welch and Satterthwaite's df, at the curves' typical variances.
            parts = np.array(
                [c.bands.sigma**2 * np.nanmean(np.append(c.trend.estimate(grid)[1], 0)) for c in (one, base)]
            )
            df = 1 / float(
                (parts / parts.sum()) ** 2 @ (1 / np.array([one.bands.residual_df, base.bands.residual_df])) + 1e-300
            )
            gap = CurveDifference(one.trend, base.trend, (one.bands.sigma**2, base.bands.sigma**2))
            stretch = np.sqrt(np.average([one.bands.stretch**2, base.bands.stretch**2], weights=parts + 1e-300))
            bands = Bands(request.family, 1.0, df if df < 1e100 else np.inf, request.coverage)
            bands = replace(bands, stretch=float(stretch), trusted=one.bands.trusted and base.bands.trusted)
            differences.append(BandedCurve(gap, grid, one.kind, bands).difference(level, baseline))
    labels, compared = [label_of(level) for level, _ in groups], [label_of(one.level) for one in differences]
    return differences, uncompared(labels, label_of(baseline), compared)
