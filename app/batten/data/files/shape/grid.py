"""From a file's rows to a rectangle of cells with names."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import polars as pl

from batten import limits
from batten.arrays import Ints
from batten.data.files.columns import TypedColumn
from batten.data.files.options import ReadOptions
from batten.data.files.shape.cells import Record
from batten.data.files.shape.footer import trailing
from batten.data.files.shape.layout import Layout, find_layout
from batten.data.files.shape.line_log import LineLog
from batten.data.files.spelling import EXACT, MISSING
from batten.errors import FileError, Notice, counted

ROW_NAMES = "row_name"
_HEAD_ROWS, _HEAD_CELLS, _TAIL_ROWS, _CHUNK_CELLS = 300, 100_000, 30, 500_000


@dataclass(frozen=True)
class Heading:
    """`given` are the header's own names, blank where it has none, and `line` is its own or 0. A row needs `needed`
    fields."""

    given: list[str]
    line: int
    needed: int
    row_names: bool
    doubts: Sequence[Notice] = ()


@dataclass(frozen=True)
class Grid:
    """`cells(columns)` gives those columns as text, one after the other. `known` holds any that are typed already,
    and `labels` names any that are words whatever they look like. `lines` has the line on which each row starts."""

    lines: Ints
    cells: Callable[[Sequence[int]], pl.Series]
    known: Mapping[int, TypedColumn]
    labels: Set[str] = frozenset()

    def without(self, rows: Ints) -> "Grid":
        count = len(self.lines)
        kept = np.delete(np.arange(count), rows)

        def cells(columns: Sequence[int]) -> pl.Series:
            return self.cells(columns).gather(np.add.outer(count * np.arange(len(columns)), kept).ravel())

        known = {j: replace(one, values=np.asarray(one.values)[kept]) for j, one in self.known.items()}
        return Grid(self.lines[kept], cells, known, self.labels)


def read_head(records: Iterator[Record], options: ReadOptions, log: LineLog) -> tuple[Layout, Heading]:
    """Takes the first of `records`, which are not blank, and enters what lies above the data in the log."""
    head: list[Record] = []
    rows = cells = 0
    for record in records:
        limits.require(len(record.cells), limits.COLUMNS, "columns", "Split the file.")
        head.append(record)
        if record.line >= (options.header_row or 0):
            rows, cells = rows + 1, cells + len(record.cells)
        if rows >= _HEAD_ROWS or (rows >= 8 and cells >= _HEAD_CELLS):
            break
    if not head:
        raise FileError("The file is empty.")
    layout = find_layout(head, options)
    for record, reason in layout.above:
        log.skip(record, reason)
    log.header = layout.header.span if layout.header else 0
    return layout, _heading(layout, options.delimiter == " ")


def _heading(layout: Layout, spaced: bool) -> Heading:
    """Between aligned spaces there is room for a remark after the last column."""
    if layout.header is None:
        return Heading([""] * (layout.width + spaced), 0, layout.width, False, layout.doubts)
    given = [re.sub("^# (?!of )", "", " ".join(cell.lstrip(EXACT).split())) for cell in layout.header.cells]
    if given[0] == "#" and len(given) == layout.width + 1:
        del given[0]
    widths = {len(row.cells) for row in layout.body if row.cells[-1].strip()}
    row_names = len(given) == layout.width - 1 and layout.width in widths and not (spaced and len(given) in widths)
    given = [""] * row_names + given
    needed = max((j + 1 for j, name in enumerate(given) if name), default=0)
    return Heading(given + [""] * spaced, layout.header.line, needed, row_names, layout.doubts)


def _squared(cells: list[str], layout: Layout, heading: Heading, spaced: bool) -> list[str] | None:
    """A row of unusual length, if it differs only by separators at its end, or by a remark after its last value."""
    width = len(heading.given)
    if spaced and len(cells) >= width:
        last, remark = cells[width - 2], " ".join(cells[width - 1 :])
        ends = last, "".join(layout.body[0].cells[width - 2 : width - 1])
        follows_value = not any(end.isalpha() and end not in MISSING for end in ends)
        if not remark or (follows_value and not re.match(r"[-+.]?\d", remark) and remark not in MISSING):
            return [*cells[: width - 1], remark]
        return None
    if len(cells) < heading.needed or "".join(cells[width if len(cells) == layout.width else heading.needed :]).strip():
        return None
    return cells[:width] + [""] * (width - len(cells))


def _misshapen(record: Record, layout: Layout, heading: Heading) -> FileError:
    count, long = len(record.cells), len(record.cells) > heading.needed
    other = f"the header on line {heading.line} calls for" if layout.header else "the other rows have"
    advice = "Put quotes round any value that holds the delimiter" if long else "Fill in what is missing"
    return FileError(
        f"There {'is' if count == 1 else 'are'} {counted(count, 'field')} on line {record.line}, but {other} "
        f"{heading.needed}. {advice}, or set 'delimiter' or 'header_row'."
    )


def _body(
    records: Iterator[Record], layout: Layout, needed: int, options: ReadOptions, log: LineLog
) -> Iterator[Record]:
    """The rows of data. The last few are held back until it is clear whether they are notes."""
    rows = chain(layout.body, records)
    held = deque(islice(rows, _TAIL_ROWS))
    for record in rows:
        yield held.popleft()
        held.append(record)
    skipped = trailing(list(held), layout, options) if held else {}
    data = [record for record in held if record.line not in skipped]
    for record in (record for record in held if record.line in skipped):
        log.skip(record, skipped[record.line])
    if data and options.delimiter == "\t" and data[-1] is held[-1]:
        # Copying and pasting trims the text, and so the tabs before empty cells at its end.
        data[-1] = data[-1]._replace(cells=data[-1].cells + [""] * (needed - len(data[-1].cells)))
    yield from data


def gather(source: Iterable[Record], options: ReadOptions, log: LineLog) -> tuple[Heading, Grid]:
    records = log.filled(source)
    layout, heading = read_head(records, options, log)
    width, repeat = len(heading.given), layout.header.cells if layout.header else None
    spaced, kept, left_out = options.delimiter == " ", set(options.keep_lines), set(options.skip_lines)
    chunks: list[pl.Series] = []
    cells: list[str] = []
    lines: list[int] = []
    for record in _body(records, layout, heading.needed, options, log):
        # A note that is put back has fewer cells than the rows of data.
        row = record.cells + [""] * (width - len(record.cells)) if record.line in kept else record.cells
        if row == repeat and layout.valued.any() and record.line not in kept:
            log.skip(record, "repeated-header")
        elif len(row) != layout.width and row[0].startswith("#") and record.line not in kept:
            log.skip(record, "note")
        elif square := row if len(row) == width and not spaced else _squared(row, layout, heading, spaced):
            cells += square
            lines.append(record.line)
            log.data += record.span
        elif record.line in left_out:
            log.skip(record, "left-out")
        else:
            raise _misshapen(record, layout, heading)
        if len(cells) >= _CHUNK_CELLS:
            limits.require(len(lines), limits.ROWS, "rows", "Split the file.")
            chunks.append(pl.Series(cells, dtype=pl.String))
            cells = []
    if not lines:
        raise FileError("The file has a header but no data rows. If its only row is data, set 'header_row' to 0.")
    limits.require(len(lines), limits.ROWS, "rows", "Split the file.")
    stacked = pl.concat([*chunks, pl.Series(cells, dtype=pl.String)], rechunk=True)
    starts = width * np.arange(len(lines))
    return heading, Grid(np.array(lines), lambda columns: stacked.gather(np.add.outer(columns, starts).ravel()), {})


def unique_names(given: Sequence[str], row_names: bool = False) -> list[str]:
    """Blank names become column_3 and the like, and repeats become x_2. A name that the file gives comes first."""
    taken, seen = set(given), set()
    names: list[str] = []
    counts: dict[str, int] = {}
    for position, own in enumerate(given):
        name = stem = own or (ROW_NAMES if row_names and position == 0 else f"column_{position + 1}")
        while name in seen or (name != own and name in taken):
            counts[stem] = counts.get(stem, 1) + 1
            name = f"{stem}_{counts[stem]}"
        seen.add(name)
        names.append(name)
    return names
