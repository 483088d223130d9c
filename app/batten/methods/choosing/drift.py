"""Telling correlation along a column from a trend along it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.inference.noise.series import Series
from batten.inference.noise.subjects import Subjects

_STRETCH, _MOST_WAVES, _MOST_COLUMNS = 2000, 60, 500
# Below this, the neighbours of a held-out row tell a fit next to nothing about it.
_MATTERS = 0.15


class Drift(NamedTuple):
    """`gain` is what BIC gains by `rho`, each side having the trend that suits it best."""

    rho: float
    p_value: float
    gain: float

    def evident(self, tried: int) -> bool:
        return self.rho > _MATTERS and self.gain > 0 and self.p_value < 0.03 / tried


def likely_grids(table: Table, predictors: Sequence[str]) -> list[str]:
    """The dates, and the numbers whose first values show several equal gaps as their least, and no tie. It looks at
    all the columns at once, and spares measurements a look of their own."""
    names = [name for name in predictors[:_MOST_COLUMNS] if name in table.slots]
    if table.rows < 16 or not names:
        return []
    # Among so many points of a grid in any order, about 25 are neighbours.
    first = table.block[table.slots_of(names), : int(5 * table.rows**0.5)]
    first.sort(axis=1)
    gaps = np.diff(first, axis=1)
    gaps.partition(7, axis=1)
    least = np.sort(gaps[:, :8], axis=1)
    even = (least[:, 0] > 0) & (least[:, 7] < 1.2 * least[:, 1])
    return [name for name, grid in zip(names, even, strict=True) if grid or table.types[name] != "number"]


def drift(series: Series, x: Floats, residuals: Floats, modelled: bool, subjects: Subjects | None = None) -> Drift:
    """Of a stretch from the middle of the series. Where the fits can follow x, it is `modelled`, and a smooth trend
    along it is no correlation."""
    first = max(len(x) - _STRETCH, 0) // 2
    # Rows that tie are shuffled, since their order in a file may follow the response.
    rows = np.random.default_rng(0).permutation(series.order[first : first + _STRETCH])
    within = subjects and Subjects("", np.unique(subjects.codes[rows], return_inverse=True)[1])
    if (part := Series.of(series.column, x[rows], within)) is None or not residuals[rows].any():
        return Drift(0.0, 1.0, 0.0)
    t, n = (x[rows] - x[rows].min()) / np.ptp(x[rows]), len(rows)
    waves = np.cos(np.pi * np.arange(1, min(len(np.unique(t)) // 4, _MOST_WAVES))[:, None] * t) if modelled else []
    # The powers take the slopes at the ends, which cosines are slow to follow.
    trends = np.linalg.qr(np.array([np.ones(n), *([t, t * t] if len(waves) else []), *waves]).T)[0].T
    left = residuals[rows] - np.cumsum(trends * (trends @ residuals[rows])[:, None], axis=0)
    ordered, squares = left[:, part.order], np.einsum("ij,ij->i", left, left) + 1e-300
    lag = ((ordered[:, 1:] * ordered[:, :-1]) @ (part.gaps[1:] < 2.5) / squares).clip(0, 0.999)
    alone = n * np.log(squares) + np.log(n) * np.arange(len(left))
    together = alone + n * np.log1p(-(lag**2)) + np.log(n)
    best = int(np.argmin(together))
    rho, p_value = part.lag_one(left[best], best + 1)
    return Drift(float(np.clip(rho, -0.99, 0.99)), p_value, float(alone.min() - together[best]))
