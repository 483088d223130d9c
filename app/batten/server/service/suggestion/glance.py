"""A look at some of a table's rows and columns: enough to tell how they go together."""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.describe import FEW, Column
from batten.data.table import Table

SAMPLE = 20_000
_ROWS, _FIRST, _LAST = 6000, 40, 10


def ranks_of(values: Floats) -> Floats:
    """Centred and of length 1. A missing value is in the middle."""
    known = np.sort(values[~np.isnan(values)])
    places = np.searchsorted(known, values) + np.searchsorted(known, values, "right") - len(known)
    places = np.where(np.isnan(values), 0.0, places)
    return np.asarray(places / (np.linalg.norm(places) or 1.0))


def values_of(table: Table, name: str) -> Floats:
    """Labels as their codes. NaN is missing."""
    if name not in table.labels:
        return table.numbers(name)
    codes = table.labels[name].codes
    return np.where(codes < 0, np.nan, codes)


class Seen:
    """One column. `values` are from rows all over the table, and `head` is its first rows, which keep their runs."""

    def __init__(self, column: Column, table: Table) -> None:
        self.column, self.name, self._table = column, column["name"], table
        self.labelled = self.name in table.labels
        self.dated = column["type"] in ("date", "datetime") or "shown_as" in column
        self.number = not (self.labelled or self.dated)

    @cached_property
    def values(self) -> Floats:
        rows = self._table.rows
        # At random, since a stride could keep to one visit or one month.
        some = np.sort(np.random.default_rng(0).choice(rows, _ROWS, replace=False)) if rows > _ROWS else slice(None)
        return values_of(self._table, self.name)[some]

    @cached_property
    def head(self) -> Floats:
        return values_of(self._table, self.name)[:_ROWS].copy()

    @cached_property
    def tally(self) -> tuple[Floats, Ints]:
        """Of the first rows, unless those have no value. It is never empty."""
        known = next(filter(len, (one[~np.isnan(one)] for one in (self.head, self.values))), np.full(1, np.nan))
        return np.unique(known, return_counts=True)

    @cached_property
    def distinct(self) -> int:
        return self.column.get("distinct") or max(len(self.tally[0]), FEW + 1)

    @cached_property
    def whole(self) -> bool:
        return self.number and not (self.values % 1 > 0).any()

    @cached_property
    def ranks(self) -> Floats:
        return ranks_of(self.values)

    @cached_property
    def parts(self) -> Ints:
        """Each row's level, or its eighth; of a short table, fewer. -1 is missing."""
        known = ~np.isnan(self.values)
        levels, most = np.unique(self.values[known]), int(np.clip(known.sum() // 4, 2, 8))
        few = self.labelled or len(levels) <= most
        cuts = levels if few else np.quantile(self.values[known], np.arange(1, most) / most)
        return np.where(known, np.searchsorted(cuts, self.values), -1)

    @property
    def rising(self) -> bool:
        """Whether the file is sorted by it."""
        return bool((np.diff(self.head[~np.isnan(self.head)]) >= 0).all())

    @property
    def designed(self) -> bool:
        """Whether someone set it: its values come equally often, or at even steps."""
        levels, counts = self.tally
        if len(levels) < 2 or counts.max() > 1.1 * counts.min():
            return False
        return bool(counts.min() > 1 or (not self.labelled and np.ptp(np.diff(levels)) < 0.02 * np.diff(levels).min()))

    def explains(self, y: "Seen") -> float:
        """The share of the variance of y's ranks between its parts, less what chance gives."""
        both = (self.parts >= 0) & ~np.isnan(y.values)
        parts, counts = self.parts[both], np.bincount(self.parts[both])
        if both.sum() <= (used := np.count_nonzero(counts)) or used < 2:
            return 0.0
        # Classes have no order, so each is an outcome of its own.
        each = (y.values[both] == y.tally[0][:FEW, None]) * 1.0 if y.labelled else y.ranks[both][None]
        each = each - each.mean(axis=1, keepdims=True)
        between = sum((np.bincount(parts, one) ** 2 / counts.clip(min=1)).sum() for one in each)
        share = float(np.nan_to_num(between / (each * each).sum()))
        return max(1 - (1 - share) * (len(parts) - 1) / (len(parts) - used), 0.0)

    def fixes(self, other: "Seen") -> bool:
        """Whether rows that share its value share the other's."""
        return count_pairs(self, other) <= len(self.tally[0])


def count_pairs(first: Seen, second: Seen) -> int:
    """The distinct pairs of values in the first rows."""
    pairs = first.head + 1j * second.head
    return len(np.unique(pairs[~np.isnan(pairs)]))


def studied(columns: Sequence[Seen]) -> list[Seen]:
    """Of a wide table, the columns at its two ends."""
    return list(columns) if len(columns) <= _FIRST + _LAST else [*columns[:_FIRST], *columns[-_LAST:]]


def chance(rows: int) -> float:
    """More than one column `explains` of another by chance."""
    return min(12 / min(rows, _ROWS), 0.4)
