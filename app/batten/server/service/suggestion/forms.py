"""Where a smoothing spline would run through every row, and what to draw there."""

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.inference.noise.scatter import skewness
from batten.server.service.suggestion.glance import Seen

_MOST_ROWS, _MOST_DF = 2000, 60


def df_without_noise(table: Table, x: Seen, y: Seen) -> int | None:
    """A df for every four rows, if y has next to no noise from one x to the next. Under ten rows, one or two."""
    known = ~np.isnan(x.values + y.values)
    if 4 <= table.rows < 10:
        return 2 if known.sum() >= 7 else 1
    if table.rows > _MOST_ROWS or x.tally[1].max() > 1 or y.labelled or known.sum() < 10:
        return None
    order = np.argsort(x.values[known])
    u, v = x.values[known][order], y.values[known][order]
    evident = (x.rising or x.designed) and (len(u) >= 100 or x.explains(y) > 0.1)
    smooth = (evident and _bends_agree(u, v)) or (len(u) < 20 and _left_by(u, v, 3) < 0.01 * len(v) * v.var())
    return int(np.clip(len(u) // 4, 3, _MOST_DF)) if smooth else None


def _bends_agree(x: Floats, y: Floats) -> bool:
    """Neighbouring second differences of noise have a correlation of -2/3, and those of a random walk -1/2."""
    bends = np.diff(np.diff(y) / np.diff(x))
    return bool(bends[1:] @ bends[:-1] > -0.3 * (bends @ bends))


def _left_by(x: Floats, y: Floats, degree: int) -> float:
    """The sum of squares about a polynomial."""
    basis = np.linalg.qr(np.vander((x - x.mean()) / x.std(), degree + 1))[0]
    return float(np.sum((y - basis @ (basis.T @ y)) ** 2))


def is_power_law(x: Seen, y: Seen) -> bool:
    """Whether both run over orders of magnitude, crowded at the low end, and their logarithms lie along a line."""
    known = ~np.isnan(x.values + y.values)
    both = np.array([x.values[known], y.values[known]])
    if not (x.number and y.number and known.sum() >= 10 and both.min() > 0):
        return False
    if any(one.max() < 30 * one.min() or skewness(one - one.mean()) < 1.5 for one in both):
        return False
    u, v = np.log(both) - np.log(both).mean(axis=1, keepdims=True)
    line, bent = _left_by(u, v, 1), _left_by(u, v, 3)
    return bool(line < 0.7 * (v @ v) and bent > (1 - max(8 / len(u), 0.02)) * line)
