"""Finds subtotals from the top down, and then the rows at the foot. A table may also have them the other way up."""

import warnings
from collections.abc import Iterable, Iterator

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.data.files.shape.totals.evidence import Evidence, Sums
from batten.data.files.shape.totals.looks import (
    DATA,
    ODD,
    OWN_LABEL,
    SAYS_SO,
    UNLABELLED,
    Looks,
    cycle_lengths,
    looks_of,
)
from batten.data.table import Table
from batten.errors import Notice, quoted

# The evidence that a row needs, by its looks: within the table, where there are many to try, and at its foot.
_WITHIN = np.array([np.inf, np.inf, 4.5, 2.5, -1.0])
_AT_FOOT = np.array([np.inf, 8.0, 3.0, 1.2, -1.0])
# The least for each of several subtotals; and for all together, if they go on to the table's end and if they do not.
_AGAIN, _ALL_TOGETHER, _ALONE = 1.0, 6.0, 8.0
_COLUMNS, _LONGEST_GROUP, _GROUPS_KEPT, _FOOT, _MOST_SORTED = 20, 1_000, 200, 8, 100_000


class _Ledger:
    def __init__(self, values: Floats, looks: Looks) -> None:
        self._values, self._looks, self._marked = values, looks, np.flatnonzero(looks >= ODD)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._values)

    def _of_run(self, start: int, size: int) -> tuple[Floats, Flags]:
        """For each row after `start`: the evidence that it sums up those from there, and whether they keep doubling."""
        part = self._values[:, start : start + size]
        sums, row = Sums.each(part[:, :-1]).running(), part[:, 1:]
        adds = np.isclose(row, sums.total, 0.05, 0).any(axis=0) & (np.arange(row.shape[1]) > 1)
        return self._evidence.of_total(row, sums), adds & np.append(False, adds[:-1])

    def _reach(self, start: int) -> int:
        """A longer group is tried only as far as the next row that looks the part."""
        ahead = self._marked[self._marked.searchsorted(start + 1) :][:1] - start + 1
        return max([_LONGEST_GROUP, *ahead[ahead <= _MOST_SORTED].tolist()])

    def _next(self, start: int, bars: Floats, first: bool) -> tuple[int, float] | None:
        """The first row that sums up those from `start`, with the evidence; or that says so and does not."""
        for size in (64, self._reach(start)) if start else (self._reach(0),):
            if not len(looks := self._looks[start + 1 : start + size]):
                return None
            found, doubling = self._of_run(start, size) if start else self._from_top
            found = np.where(doubling & (looks < ODD), -np.inf, found)
            above, row = self._values[:, start : start + 2].T
            repeats = (row == above).any() and ((row == above) | np.isnan(row)).all()
            found[0] = bars[looks[0]] if repeats and looks[0] >= (SAYS_SO if first else ODD) else -np.inf
            tries = 1.5 * np.log10(np.arange(len(looks)).clip(2) / 2) * (looks < SAYS_SO)
            if len(hits := np.flatnonzero((passed := found - tries >= bars[looks]) | (looks == SAYS_SO))):
                return start + 1 + int(hits[0]), float(found[hits[0]]) if passed[hits[0]] else -np.inf
        return None

    @cached_property
    def _from_top(self) -> tuple[Floats, Flags]:
        return self._of_run(0, self._reach(0))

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
            # Such as SD and CV under each Mean: no data looks like them.
            odd = ODD if hit[1] > -np.inf and self._looks[0] < ODD <= self._looks[hit[0]] else np.inf
            while start < len(self._looks) and (self._looks[start] >= odd or self._above_subtotals(start, groups)):
                yield start, 0.0
                start += 1

    def within(self) -> list[int]:
        if self._looks.max() < OWN_LABEL:
            return []
        sure, claims = dict(self.subtotals(_WITHIN)), np.flatnonzero(self._looks == SAYS_SO)
        if 2 * len(sure.keys() & set(claims.tolist())) < len(claims) - 1:
            # Most do not add up, so that word is a label like any other.
            self._looks = np.where(self._looks == SAYS_SO, OWN_LABEL, self._looks)
            return self.within()
        if sure and self._looks[min(sure)] == SAYS_SO:
            return list(sure)
        # Small numbers prove little one group at a time.
        found = dict(self.subtotals(np.where(np.isinf(_WITHIN), np.inf, np.minimum(_WITHIN, _AGAIN))))
        if len(found) > max(len(sure), 1) and self._reaches_foot(found) and sum(found.values()) >= _ALL_TOGETHER:
            return list(found)
        return list(sure) if sure and (self._reaches_foot(sure) or sum(sure.values()) >= _ALONE) else []

    def _reaches_foot(self, rows: Iterable[int]) -> bool:
        return max(rows) >= len(self._looks) - 2

    def of_cycles(self, length: int) -> list[int]:
        """The last row of each cycle of labels, such as a thirteenth month, if every one sums up its cycle."""
        ends = np.arange(length - 1, len(self._looks), length)
        cycles = self._values.reshape(len(self._values), -1, length)
        for count in _FOOT, len(ends):
            found = self._evidence.of_total(cycles[:, :count, -1], Sums.over(cycles[:, :count, :-1]))
            if found.min() < 0 or found.sum() < _ALONE:
                return []
        return list(ends.tolist())

    def parts_of(self, total: int) -> list[int]:
        """The few rows after a total, if they only split it another way."""
        rest = self._values[:, None, total + 1 :]
        if not 1 < rest.shape[-1] <= _FOOT or self._looks[total + 1 :].min() == DATA:
            return []
        sure = self._evidence.of_total(self._values[:, total, None], Sums.over(rest))[0] >= _AT_FOOT[OWN_LABEL]
        return list(range(total + 1, len(self._looks))) * bool(sure)

    def _of_foot(self, rows: Floats, data: Floats, looks: Looks, alone: bool) -> Floats:
        """The evidence that each row has some statistic of the data."""
        total, counted, _, _, low, high = sums = Sums.over(data[:, None])
        found = self._evidence.of_total(rows, sums)
        if data.shape[1] > 2 and np.isclose(2 * data[:, -1:], total, 0.025, 0).any():
            found[looks < ODD] = -np.inf
        # Among so many figures, one would fit a lone row by chance.
        if not alone and data.shape[1] <= _MOST_SORTED:
            middle, spread = np.nanmedian(data, axis=1, keepdims=True), np.nanstd(data, axis=1, keepdims=True)
            sample = spread * np.sqrt(counted / (counted - 1))
            for figure in middle, spread, sample, sample / np.sqrt(counted):
                found = np.maximum(found, self._evidence.of_figure(rows, figure, sums))
            # These prove nothing, since rows are often sorted and numbered.
            for figure in low, high, counted:
                found = np.where(((rows == figure) | np.isnan(rows)).all(axis=0), np.maximum(found, 0), found)
        # Some of the rows that it adds up may have been left out.
        above = ~(rows < low).any(axis=0) & (rows > 1.5 * high).any(axis=0)
        return np.where(above & (looks == SAYS_SO), np.maximum(found, 0), found)

    def at_foot(self, taken: list[int], most: int) -> list[int]:
        """The last rows, if each has a statistic of all the others and together they are sure."""
        rows = np.delete(np.arange(len(self._looks)), taken)
        apart = int(np.cumprod(self._looks[rows[: -most - 1 : -1]] > DATA).sum())
        for count in range(min(apart, len(rows) - 2), 0, -1):
            foot, looks = rows[-count:], self._looks[rows[-count:]]
            follows, data = foot[0] - 1 in taken, self._values[:, rows[:-count]]
            found = self._of_foot(self._values[:, foot], data, looks, count == 1 and not follows)
            bar = _AT_FOOT[looks].min() + count - 1 - 2 * follows
            if (found >= -1).all() and found.clip(0).sum() >= (bar if looks.min() == SAYS_SO else max(bar, 1)):
                return list(foot.tolist())
        return []


def _may_sum_all(table: Table, slots: Ints, row: int, looks: Looks) -> bool:
    """Spares a large table a pass over its numbers: a sum is the extreme of its column."""
    if looks[row] >= ODD or (table.rows <= _LONGEST_GROUP and looks[row] == OWN_LABEL):
        return True
    own = table.block[slots, row]
    extreme = (own == table.extent.high[slots]) | (own == table.extent.low[slots])
    return bool(looks[row] > DATA and extreme.sum() >= (max(len(slots) / 2, 2) if looks[row] == UNLABELLED else 1))


def _from_one_end(table: Table, names: list[str], looks: Looks, step: int) -> list[int]:
    """A `step` of -1 reads the table from its last row up."""
    ledger = _Ledger(table.stack(names)[:, ::step], looks[::step])
    found = ledger.within()
    found += ledger.parts_of(found[-1]) if len(found) == 1 and step > 0 else []
    for length in () if found else cycle_lengths(table):
        found = found or ledger.of_cycles(length)
    if found or _may_sum_all(table, table.slots_of(names), -(step > 0), looks):
        several = step > 0 and table.rows <= _MOST_SORTED and looks[-1] > UNLABELLED
        found += ledger.at_foot(found, _FOOT if several else 1)
    return found if step > 0 else [table.rows - 1 - row for row in found]


def find_totals(table: Table) -> tuple[Ints, Ints]:
    """The rows that sum up others, and those that say that they do."""
    names, looks = [name for name, kind in table.types.items() if kind == "number"][:_COLUMNS], looks_of(table)
    # With no numbers to check, its word is all there is.
    found = [table.rows - 1] if not names and len(table.types) > 1 and SAYS_SO in looks[-1:] else []
    if names and table.rows > 2:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            found = _from_one_end(table, names, looks, 1)
            # A pivot table has its subtotals above their rows, and its grand total below.
            if looks[0] > UNLABELLED and min(found, default=table.rows) == (rows := table.rows - len(found)):
                found += _from_one_end(table.take(np.arange(rows)) if found else table, names, looks[:rows], -1)
    return np.sort(np.array(found, np.int64)), np.flatnonzero(looks == SAYS_SO)


def kept_totals(table: Table, rows: Ints, lines: Ints) -> list[Notice]:
    """For rows that call themselves totals, and do not add up."""
    labels = table.take(rows[:1], table.labels)
    said = [str(cell) for name in table.labels for cell in labels.cells(name) if "total" in str(cell).lower()]
    if not said or len(said[0].split()) > 2:
        return []
    more = f", and {len(rows) - 1:,} more like it," if len(rows) > 1 else ""
    message = (
        f"The row {quoted(said[0])} on line {lines[rows[0]]}{more} does not add up the rows beside it, and was kept as "
        "data. If it is a total, leave it out."
    )
    return [Notice(code="totals-kept", message=message)]
