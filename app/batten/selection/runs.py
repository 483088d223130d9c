"""Folds for a series: runs of neighbouring rows."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints

_FEWEST_RUNS, _MOST_RUNS = 10, 50


@dataclass(frozen=True)
class SeriesRuns:
    """`edges` cut a column into runs of about equally many rows, which are dealt round `count` folds in turn."""

    column: str
    edges: Floats
    count: int

    @classmethod
    def of(cls, column: str, x: Floats, count: int, rho: float, dealt: bool) -> "SeriesRuns":
        """One run to a fold, unless they are `dealt`: a curve along x cannot be judged across a long gap, and still
        less beyond an end. Those runs are as short as the correlation `rho` allows, and the outer two half as long."""
        rho = float(np.clip(rho, 0, 0.99))
        # A run holds as much as four independent rows, so that most of it is far from the rows that predict it.
        room = max(int(len(x) / max(4 * (1 + rho) / (1 - rho), 8)), _FEWEST_RUNS)
        count = min(count, room)
        runs = count * max(round(min(room, _MOST_RUNS) / count), 1)
        n = len(ordered := np.sort(x[~np.isnan(x)]))
        firsts = np.arange(1, 2 * runs, 2) * n // (2 * runs) if dealt else np.arange(1, count) * n // count
        return cls(column, np.unique(ordered[firsts].clip(min=_second(ordered))), count)

    def folds(self, x: Floats) -> Ints:
        return np.searchsorted(self.edges, x, "right") % self.count


def _second(ordered: Floats) -> float:
    """The lowest edge that leaves the first run some rows."""
    return float(ordered[np.argmax(ordered > ordered[0])])
