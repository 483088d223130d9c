"""Where the table sits among a file's lines: its header, and what lies above its data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from batten.arrays import Flags
from batten.data.files.options import ReadOptions, Reason
from batten.data.files.shape.cells import VALUE, WORD, Record
from batten.data.files.shape.head import Head
from batten.errors import FileError, Notice


@dataclass(frozen=True)
class Layout:
    """`above` pairs the rows before the data, the header aside, with why each is skipped; `body` has the first rows
    after those. `width` is the usual number of fields in a row, and `valued` marks the columns of numbers or dates."""

    header: Record | None
    above: list[tuple[Record, Reason]]
    body: Sequence[Record]
    width: int
    valued: Flags
    doubts: list[Notice]


def _doubts(head: Head, place: int | None, start: int) -> list[Notice]:
    """Numbers can be names or data."""
    if place is None and head.counts(start):
        line = head.rows[start].line
        message = f"Line {line} was taken as data. If it names the columns, set 'header_row' to {line}."
        return [Notice(code="no-header", message=message)]
    if place is not None and VALUE in head.kinds[place] and (WORD not in head.kinds[place] or head.words[place] > 1):
        line = head.rows[place].line
        message = f"The numbers on line {line} were taken as names. If they are data, set 'header_row' to 0."
        return [Notice(code="header-assumed", message=message)]
    return []


def find_layout(rows: Sequence[Record], options: ReadOptions) -> Layout:
    """`rows` are the first that are not blank. They reach past `options.header_row`, if the file does."""
    place = None
    if options.header_row:
        place = next((i for i, row in enumerate(rows) if row.line == options.header_row), None)
        if place is None:
            raise FileError(f"'header_row' is {options.header_row}, but no names start on line {options.header_row}.")
    skip = place or 0
    head = Head(rows[skip:], options)
    if options.header_row is None:
        place = head.header()
    if place is None:
        # With no header, the data starts at the first row of its shape that is more than a lone word.
        lone = (head.filled == 1) & (head.kinds == WORD).any(axis=1) & (head.used > 1)
        data = (i for i in range(head.first_data) if head.fits(i) and not lone[i] and not head.comment(i))
        start = next(data, head.first_data)
    else:
        start = next(i for i in count(place + 1) if not head.described(i - skip))
    kept = [i for i in range(0 if place is None else place + 1, start) if rows[i].line in options.keep_lines]
    above: list[tuple[Record, Reason]] = [
        (rows[i], "title" if place is None or i < place else "units") for i in range(start) if i not in (place, *kept)
    ]
    header, body = None if place is None else rows[place], [*(rows[i] for i in kept), *rows[start:]]
    doubts = _doubts(head, place, start) if options.header_row is None else []
    return Layout(header, above, body, head.width, head.valued, doubts)
