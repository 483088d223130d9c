"""Where a smoothing spline would run through every row, and what to draw there."""

import numpy as np

from batten.data.table import Table
from batten.inference.noise.scatter import skewness
from batten.server.service.suggestion.glance import Seen

_MOST_ROWS, _MOST_DF = 2000, 60


def df_without_noise(table: Table, x: Seen, y: Seen) -> int | None:
    """A df for every four rows, if y has next to no noise from one x to the next. Neighbouring second differences then
    agree, where those of noise have a correlation of -2/3, and those of a random walk -1/2."""
    if table.rows > _MOST_ROWS or x.tally[1].max() > 1 or y.labelled:
        return None
    known = ~np.isnan(x.values + y.values)
    order = np.argsort(x.values[known])
    bends = np.diff(np.diff(y.values[known][order]) / np.diff(x.values[known][order]))
    smooth = len(bends) >= 8 and bends[1:] @ bends[:-1] > -0.3 * (bends @ bends) and (x.rising or x.designed)
    return int(np.clip(known.sum() // 4, 3, _MOST_DF)) if smooth and x.explains(y) > 0.1 else None


def is_power_law(x: Seen, y: Seen) -> bool:
    """Whether both run over orders of magnitude, crowded at the low end, and their logarithms lie along a line."""
    known = ~np.isnan(x.values + y.values)
    both = np.array([x.values[known], y.values[known]])
    if not (x.number and y.number and known.sum() >= 10 and both.min() > 0):
        return False
    if any(one.max() < 30 * one.min() or skewness(one - one.mean()) < 1.5 for one in both):
        return False
    u, v = np.log(both) - np.log(both).mean(axis=1, keepdims=True)
    line, bent = (np.linalg.lstsq(np.vander(u, terms), v)[1].sum() for terms in (2, 4))
    return bool(line < 0.7 * (v @ v) and bent > (1 - max(8 / len(u), 0.02)) * line)
