"""Finds subtotals from the top down, and then the rows at the foot. A table may also have them the other way up."""

import warnings
from collections.abc import Iterator

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.files.totals.evidence import Evidence, Sums
from batten.data.files.totals.looks import DATA, ODD, OWN_LABEL, SAYS_SO, UNLABELLED, looks_of
from batten.data.table import Table
from batten.errors import Notice, quoted

# The evidence that a row needs, by its looks: within the table, where there are many to try, and at its foot.
_WITHIN = np.array([np.inf, np.inf, 4.5, 2.5, -1.0])
_AT_FOOT = np.array([np.inf, 8.0, 3.0, 1.2, -1.0])
# What is left of that after a first subtotal, or if they go on to the table's end.
_AGAIN, _ALL_TOGETHER = 1.0, 6.0
_COLUMNS, _LONGEST_GROUP, _GROUPS_KEPT, _FOOT, _MOST_SORTED = 20, 4_096, 200, 8, 100_000


class _Search:
    def __init__(self, values: Floats, looks: Ints) -> None:
        self._values, self._looks, self._evidence = values, looks, Evidence(values)

    def _next(self, start: int, bars: Floats, costly: bool) -> tuple[int, float] | None:
        """The first row that sums up those from `start`, with the evidence; or that says so and does not."""
        for size in 64, _LONGEST_GROUP:
            part, looks = self._values[:, start : start + size], self._looks[start + 1 : start + size]
            if not len(looks):
                return None
            sums, row = Sums.each(part[:, :-1]).running(), part[:, 1:]
            found = self._evidence.of_total(row, sums)
            # Values that double add up at every step.
            doubling = np.isclose(row, sums.total, 0.05, 0).any(axis=0) & (np.arange(len(looks)) > 1)
            found[1:][doubling[:-1] & doubling[1:] & (looks[1:] < ODD)] = -np.inf
            alone = np.array_equal(part[:, 0][shown := ~np.isnan(row[:, 0])], row[shown, 0]) and shown.any()
            found[0] = bars[looks[0]] if alone and looks[0] >= (SAYS_SO if costly else ODD) else -np.inf
            tries = 1.5 * np.log10(np.arange(len(looks)).clip(2) / 2) * (looks < SAYS_SO)
            if len(hits := np.flatnonzero((passed := found - tries >= bars[looks]) | (looks == SAYS_SO))):
                return start + 1 + int(hits[0]), float(found[hits[0]]) if passed[hits[0]] else -np.inf
        return None

    def _above_subtotals(self, row: int, groups: Sums) -> bool:
        """Whether it sums up the last few groups, or all."""
        found = self._evidence.of_total(self._values[:, row, None], groups.running())
        return bool((found - np.log10(len(found)) >= _AT_FOOT[self._looks[row]]).any())

    def subtotals(self, first_bars: Floats) -> Iterator[tuple[int, float]]:
        """`groups` has the latest first, and the oldest as one."""
        start, bars, groups = 0, first_bars, Sums.each(self._values[:, :0])
        while hit := self._next(start, bars, bars is first_bars):
            group, start = Sums.each(self._values[:, start : hit[0]]).running().at(slice(-1, None)), hit[0] + 1
            oldest = groups.at(slice(_GROUPS_KEPT, None)).running().at(slice(-1, None))
            groups = group.before(groups.at(slice(_GROUPS_KEPT))).before(oldest)
            if hit[1] > -np.inf:
                yield hit
                bars = np.minimum(bars, np.maximum(_WITHIN - 2, _AGAIN))
            while start < len(self._looks) and self._above_subtotals(start, groups):
                yield start, 0.0
                start += 1

    def within(self) -> list[int]:
        if self._looks.max() < OWN_LABEL:
            return []
        sure = [row for row, _ in self.subtotals(_WITHIN)]
        if sure and sure[0] < _LONGEST_GROUP and self._looks[sure[0]] == SAYS_SO:
            return sure
        # Small numbers prove little one group at a time.
        found = dict(self.subtotals(np.where(np.isinf(_WITHIN), np.inf, np.minimum(_WITHIN, _AGAIN))))
        whole = len(found) > max(len(sure), 1) and max(found) >= len(self._looks) - 2
        return list(found) if whole and sum(found.values()) >= _ALL_TOGETHER else sure

    def _of_foot(self, rows: Floats, data: Floats, looks: Ints) -> Floats:
        """The evidence that each row has some statistic of the data."""
        total, counted = np.nansum(data, axis=1, keepdims=True), (~np.isnan(data)).sum(axis=1, keepdims=True)
        low, high = (way.reduce(data, axis=1, keepdims=True) for way in (np.fmin, np.fmax))
        sums = Sums(total, counted, (np.abs(data) > 0).sum(axis=1, keepdims=True), low, high)
        found = self._evidence.of_total(rows, sums)
        if data.shape[1] > 2 and np.isclose(2 * data[:, -1:], total, 0.025, 0).any():
            found[looks < ODD] = -np.inf
        if (len(found) > 1 or looks[0] >= ODD) and data.shape[1] <= _MOST_SORTED:
            middle, spread = np.nanmedian(data, axis=1, keepdims=True), np.nanstd(data, axis=1, keepdims=True)
            sample = spread * np.sqrt(counted / (counted - 1))
            for figure in middle, low, high, spread, sample, sample / np.sqrt(counted):
                found = np.maximum(found, self._evidence.of_figure(rows, figure, sums))
            # A count proves nothing, since rows are often numbered.
            found = np.where(((rows == counted) | np.isnan(rows)).all(axis=0), np.maximum(found, 0), found)
        # Some of the rows that it adds up may have been left out.
        above = ((rows > high) | np.isnan(rows)).all(axis=0) & (rows > 1.5 * high).any(axis=0)
        return np.where(above & (looks == SAYS_SO), np.maximum(found, 0), found)

    def at_foot(self, taken: list[int], most: int) -> list[int]:
        """The last rows, if each has a statistic of all the others and together they are sure."""
        rows = np.delete(np.arange(len(self._looks)), taken)
        apart = int(np.cumprod(self._looks[rows[: -most - 1 : -1]] > DATA).sum())
        for count in range(min(apart, len(rows) - 2), 0, -1):
            foot, looks = rows[-count:], self._looks[rows[-count:]]
            found = self._of_foot(self._values[:, foot], self._values[:, rows[:-count]], looks)
            bar = _AT_FOOT[looks].min() + count - 1 - 2 * (foot[0] - 1 in taken)
            if (found >= -1).all() and found.clip(0).sum() >= (bar if looks.min() == SAYS_SO else max(bar, 1)):
                return list(foot.tolist())
        return []


def _may_end_in_sums(table: Table, slots: Ints) -> bool:
    """Spares a large table of plain numbers the search."""
    last = table.block[slots, -1]
    extreme = (last == table.extent.high[slots]) | (last == table.extent.low[slots])
    return 2 * int(extreme.sum()) >= max(len(slots), 3)


def find_totals(table: Table) -> tuple[Ints, Flags]:
    """The rows that sum up others, and which rows say that they do."""
    names = [name for name, kind in table.types.items() if kind == "number"]
    slots, looks = table.slots_of(names[:_COLUMNS]), looks_of(table)
    found: list[int] = []
    if len(slots) and table.rows > 2 and (looks.max() > UNLABELLED or _may_end_in_sums(table, slots)):
        values = table.stack(names[:_COLUMNS])
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            search = _Search(values, looks)
            found = search.within()
            found += search.at_foot(found, _FOOT if table.rows <= _MOST_SORTED and looks[-1] > UNLABELLED else 1)
            if not found and looks[0] > UNLABELLED:
                search = _Search(values[:, ::-1], looks[::-1])
                found = search.within()
                found = [table.rows - 1 - row for row in found + search.at_foot(found, 1)]
    return np.sort(np.array(found, np.int64)), looks == SAYS_SO


def kept_totals(table: Table, rows: Ints, lines: Ints) -> list[Notice]:
    """For rows that call themselves totals, and do not add up."""
    labels = table.take(rows[:1], table.labels)
    said = [str(cell) for name in table.labels for cell in labels.cells(name) if "total" in str(cell).lower()]
    if not said:
        return []
    more = f", and {len(rows) - 1:,} more like it," if len(rows) > 1 else ""
    message = (
        f"The row {quoted(said[0])} on line {lines[rows[0]]}{more} does not add up the rows beside it, and was kept as "
        "data. If it is a total, leave it out."
    )
    return [Notice(code="totals-kept", message=message)]
