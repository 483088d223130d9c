"""A merged cell's value fills its range, but a title, a note or a heading over the names stays one cell."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from batten.errors import FileError

Corners = tuple[tuple[int, int], tuple[int, int]]
_Rows = Sequence[list[Any]]


class _Range(NamedTuple):
    """As far as it lies within the sheet. It ends before `bottom` and `right`."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def width(self) -> int:
        return self.right - self.left


def _clipped(rows: _Rows, top: int, left: int, last: tuple[int, int]) -> _Range:
    """It ends at the next value under its own. pandas writes ranges that reach too far."""
    end = min(last[0] + 1, len(rows))
    bottom = next((i for i in range(top + 1, end) if rows[i][left] != ""), end)
    return _Range(top, left, bottom, min(last[1] + 1, len(rows[0])))


def _ranges(rows: _Rows, merged: Iterable[Corners]) -> list[_Range]:
    """Those that have a value."""
    height, width = len(rows), len(rows[0])
    within = ((i, j, last) for (i, j), last in dict(merged).items() if i <= last[0] and j <= last[1])
    ranges = [_clipped(rows, i, j, last) for i, j, last in within if i < height and j < width and rows[i][j] != ""]
    if sum((one.bottom - one.top) * one.width for one in ranges) > 2 * height * width:
        raise FileError("The sheet's merged cells overlap, so it is damaged. Save it again.")
    return sorted(ranges)


def _fill(rows: _Rows, one: _Range, own: Sequence[int]) -> None:
    """A row with no cell of its `own` stays blank, or a record that is two rows high would count twice."""
    value = rows[one.top][one.left]
    for row in (rows[i] for i in range(one.top, one.bottom) if own[i]):
        row[one.left : one.right] = [value if cell == "" else cell for cell in row[one.left : one.right]]


def _counts(rows: _Rows) -> list[int]:
    return [len(row) - row.count("") for row in rows]


def fill_merged(rows: _Rows, merged: Iterable[Corners]) -> set[int]:
    """A range of several columns is filled only within the table: beside another cell, and below a row that is as full
    without such a range, as the header is. Gives the rows that are notes: words alone across the table."""
    if not (ranges := _ranges(rows, merged)):
        return set()
    own, tall, wide = _counts(rows), [one for one in ranges if one.width == 1], [one for one in ranges if one.width > 1]
    for one in tall:
        _fill(rows, one, own)
    counts, gains = _counts(rows), [0] * len(rows)
    for one in wide:
        gains[one.top] += one.width - 1
    fullest = list(accumulate((0 if gain else count for count, gain in zip(counts, gains, strict=True)), max))
    headings = set()
    for one in wide:
        if counts[one.top] > 1 and counts[one.top] + gains[one.top] <= fullest[one.top]:
            _fill(rows, one, own)
        elif not _under_names(one, counts, fullest) and _has_cells_below(rows, one):
            headings.add(one.top)
    # A name as high as a heading and the names under it belongs among those.
    for one in tall:
        if one.top in headings and one.bottom - one.top > 1 and own[one.bottom - 1]:
            rows[one.top][one.left] = ""
    alone = (one for one in wide if counts[one.top] == 1 and isinstance(rows[one.top][one.left], str))
    return {one.top for one in alone if 1 < fullest[one.top] < 2 * one.width}


def _under_names(one: _Range, counts: Sequence[int], fullest: Sequence[int]) -> bool:
    return one.bottom >= len(counts) or fullest[one.top] >= counts[one.bottom]


def _has_cells_below(rows: _Rows, one: _Range) -> bool:
    return any(cell != "" for cell in rows[one.bottom][one.left + 1 : one.right])
