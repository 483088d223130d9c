"""How surely a row's numbers sum up other rows: minus the logarithm, to base 10, of the chance that data would.

Arrays have a row for each column of the table.
"""

from typing import NamedTuple

import numpy as np

from batten.arrays import Flags, Floats

_SAMPLE = 2_000
# What a cell that agrees with nothing costs: among sums, where it may be a rate; among averages; and out of range.
_RATE, _NO_AVERAGE, _STRAY = 0.3, 1.5, 2.0
# Unlike a sum, an average looks like any other value.
_AVERAGE = 1.0


class Sums(NamedTuple):
    """Of some runs of rows. `counted` are the cells with a value, and `sized` those that are not 0 either."""

    total: Floats
    counted: Floats
    sized: Floats
    gaps: Floats
    low: Floats
    high: Floats

    @classmethod
    def each(cls, values: Floats) -> "Sums":
        present, total = ~np.isnan(values), np.nan_to_num(values)
        return cls(total, 1.0 * present, 1.0 * (total != 0), 1.0 * ~present, values, values)

    @classmethod
    def over(cls, values: Floats) -> "Sums":
        """Of the runs along the last axis."""
        counted = (~np.isnan(values)).sum(axis=-1)
        counts = counted, (np.abs(values) > 0).sum(axis=-1), values.shape[-1] - counted
        return cls(np.nansum(values, axis=-1), *counts, np.fmin.reduce(values, -1), np.fmax.reduce(values, -1))

    def running(self) -> "Sums":
        ways = np.add, np.add, np.add, np.add, np.fmin, np.fmax
        return Sums(*(way.accumulate(part, axis=1) for way, part in zip(ways, self, strict=True)))

    def at(self, runs: slice) -> "Sums":
        return Sums(*(part[:, runs] for part in self))

    def before(self, later: "Sums") -> "Sums":
        return Sums(*map(np.hstack, zip(self, later, strict=True)))


def _last_digit(values: Floats) -> Floats:
    """The place of each value's last digit that is not 0, as a power of ten."""
    size = 10 ** np.floor(np.log10(np.abs(values)))
    found = size * 1e-10
    for digits in range(9, -1, -1):
        steps = values / (step := size / 10**digits)
        found = np.where(np.abs(steps - np.rint(steps)) < 1e-13 * np.abs(steps), step, found)
    return np.where(values == 0, np.nan, found)


def _in_every_column(row: Floats, near: Flags, found: Floats) -> Floats:
    whole = np.where(np.isnan(row), 0, np.where(near, found, -_NO_AVERAGE)).sum(axis=0) - _AVERAGE
    return np.where(near.any(axis=0), whole, -np.inf)


class Evidence:
    def __init__(self, values: Floats) -> None:
        self._sorted = np.sort(values[:, :_SAMPLE], axis=1)
        places = np.sort(_last_digit(self._sorted), axis=1)
        # Not the finest place, which may be that of an average.
        self._unit = np.take_along_axis(places, np.isfinite(places).sum(axis=1, keepdims=True) // 4, axis=1)

    def _of_match(self, row: Floats, chance: Floats) -> Floats:
        """A value that the column has anyway, such as a dose, is no surprise."""
        pairs = zip(self._sorted, row, strict=True)
        ties = np.array([own.searchsorted(cells, "right") - own.searchsorted(cells) - 1 for own, cells in pairs])
        return np.asarray(np.nan_to_num(-np.log10(np.maximum(chance, ties / self._sorted.shape[1]).clip(1e-9, 1))))

    def _of_sum(self, row: Floats, digit: Floats, sums: Sums) -> tuple[Flags, Floats]:
        """The rows and the sum may each have been rounded, and the sum may hold a few cells that are withheld."""
        miss, size, largest = np.abs(row - sums.total), np.abs(sums.total), np.fmax(-sums.low, sums.high)
        own = np.minimum(digit, np.maximum(self._unit, 1))
        slack = np.fmax(self._unit * np.minimum(sums.sized / 2, np.sqrt(sums.sized)), 0.003 * size)
        near = miss <= np.minimum(slack + np.nan_to_num(own) / 2, 0.03 * size) + 1e-9 * largest
        near |= (4 * sums.gaps <= sums.sized) & (sums.low >= 0) & (row > size) & (miss <= sums.gaps * largest)
        # Data is seldom so far above the rest, and the more so the more rows there are.
        rarity = np.minimum(largest / size, 1) ** np.where(sums.sized < 5, 1, 1.5)
        chance = (self._unit + 2 * miss) / np.fmax(size, sums.high - sums.low) * rarity
        return near, np.where((sums.sized > 1) & (row != 0), self._of_match(row, chance), 0)

    def _of_figure(self, row: Floats, digit: Floats, figure: Floats, sums: Sums) -> tuple[Flags, Floats]:
        miss, own = np.abs(row - figure), np.fmin(digit, 1)
        near = miss <= 0.501 * own + self._unit.clip(max=1) * (own < self._unit) / 2
        chance = np.maximum(np.minimum(own, self._unit), 2 * miss) / (sums.high - sums.low)
        return near, np.where(row != 0, self._of_match(row, chance), 0)

    def of_total(self, row: Floats, sums: Sums) -> Floats:
        """For each run, that the row has its sums or its averages. Beside a sum, a column may hold any average."""
        adds, of_sum = self._of_sum(row, digit := _last_digit(row), sums)
        averages, of_mean = self._of_figure(row, digit, sums.total / sums.counted, sums)
        within = (sums.low <= row) & (row <= sums.high) | (row == sums.counted)
        others = np.where(averages, of_mean, np.where(within, -_RATE, -_STRAY))
        summed = np.where(np.isnan(row), 0, np.where(adds, of_sum, others)).sum(axis=0)
        summed[~(adds & (of_sum > 0)).any(axis=0)] = -np.inf
        return np.asarray(np.maximum(summed, _in_every_column(row, averages, of_mean)))

    def of_figure(self, row: Floats, figure: Floats, sums: Sums) -> Floats:
        """That it has this figure, such as the mean, in every column but those that name its group."""
        row = np.where((row == sums.low) & (row == sums.high), np.nan, row)
        return _in_every_column(row, *self._of_figure(row, _last_digit(row), figure, sums))
