"""From a file's rows to a rectangle of cells with names, accounting for every line."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl

from batten import limits
from batten.arrays import Ints
from batten.data.files.columns import TypedColumn
from batten.data.files.layout import Layout, Record, find_layout
from batten.data.files.options import FileOptions, Lines, Reason, Skipped
from batten.data.files.spelling import EXACT
from batten.errors import FileError, Notice, counted, quoted

ROW_NAMES = "row_name"
_HEAD_ROWS, _HEAD_CELLS, _TAIL_ROWS, _CHUNK_CELLS = 300, 100_000, 30, 500_000
_CALLED = {
    "title": "above the table",
    "units": "units",
    "repeated-header": "the header again",
    "total": "a total",
    "note": "a note",
}


class LineLog:
    """What became of each line."""

    def __init__(self) -> None:
        self.header = self.data = 0
        self._skipped: dict[Reason, Skipped] = {}

    def skip(self, record: Record, reason: Reason) -> None:
        if reason not in self._skipped:
            text = " | ".join(filter(None, (cell.strip().lstrip(EXACT) for cell in record.cells[:20])))
            self._skipped[reason] = Skipped(reason=reason, text=text[:200])
        entry = self._skipped[reason]
        entry.count += record.span
        entry.lines += range(record.line, record.line + min(record.span, 100 - len(entry.lines)))

    def filled(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if (record.cells and record.cells[0].strip()) or "".join(record.cells).strip():
                yield record
            else:
                self.skip(record, "blank")

    def lines(self) -> Lines:
        skipped = sorted(self._skipped.values(), key=lambda entry: entry.lines[0])
        total = self.header + self.data + sum(entry.count for entry in skipped)
        return Lines(total=total, header=self.header, data=self.data, skipped=skipped)

    def warnings(self, lines_before: int = 0) -> list[Notice]:
        parts = [
            f"line {lines_before + entry.lines[0]} ({_CALLED[entry.reason]}: {quoted(entry.text)})"
            + (f" and {entry.count - 1:,} more like it" if entry.count > 1 else "")
            for entry in self.lines().skipped
            if entry.reason in _CALLED
        ]
        return [Notice(code="rows-skipped", message=f"Skipped {'; '.join(parts)}.")] if parts else []


@dataclass(frozen=True)
class Heading:
    """`given` are the header's own names, blank where it has none, and `line` is its own or 0. A row needs `needed`
    fields."""

    given: list[str]
    line: int
    needed: int
    row_names: bool


@dataclass(frozen=True)
class Grid:
    """`cells(columns)` gives those columns as text, one after the other. `known` holds any that are typed already,
    and `labels` names any that are words whatever they look like. `lines` has the line on which each row starts."""

    lines: Ints
    cells: Callable[[Sequence[int]], pl.Series]
    known: Mapping[int, TypedColumn]
    labels: Set[str] = frozenset()


def read_head(records: Iterator[Record], options: FileOptions, log: LineLog) -> tuple[Layout, Heading]:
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
    if layout.header is None:
        return layout, Heading([""] * layout.width, 0, layout.width, False)
    log.header = layout.header.span
    given = [" ".join(cell.lstrip(EXACT).split()).removeprefix("# ") for cell in layout.header.cells]
    if given[0] == "#" and len(given) == layout.width + 1:
        del given[0]
    row_names = len(given) == layout.width - 1 and any(
        row.cells[-1].strip() for row in head[layout.start :] if len(row.cells) == layout.width
    )
    given = [""] * row_names + given
    needed = max((j + 1 for j, name in enumerate(given) if name), default=0)
    return layout, Heading(given, layout.header.line, needed, row_names)


def _squared(record: Record, layout: Layout, heading: Heading) -> list[str]:
    """A row of unusual length, if it differs only by separators at its end."""
    cells, width = record.cells, len(heading.given)
    kept = width if len(cells) == layout.width else heading.needed
    if len(cells) < heading.needed or "".join(cells[kept:]).strip():
        other = f"the header on line {layout.header.line} calls for" if layout.header else "the other rows have"
        advice = (
            "Put quotes round any value that holds the delimiter" if len(cells) > width else "Fill in what is missing"
        )
        raise FileError(
            f"There {'is' if len(cells) == 1 else 'are'} {counted(len(cells), 'field')} on line {record.line}, but "
            f"{other} {width if len(cells) > width else heading.needed}. {advice}, or set 'delimiter' or 'header_row'."
        )
    return cells[:width] + [""] * (width - len(cells))


def _body(records: Iterator[Record], layout: Layout, options: FileOptions, log: LineLog) -> Iterator[Record]:
    """The rows of data. The last few are held back until it is clear whether they are totals or notes."""
    rows = chain(layout.head[layout.start :], records)
    held = deque(islice(rows, _TAIL_ROWS))
    for record in rows:
        yield held.popleft()
        held.append(record)
    for reason in layout.trailing(list(held), options) if held else ():
        log.skip(held.pop(), reason)
    yield from held


def gather(source: Iterable[Record], options: FileOptions, log: LineLog) -> tuple[Heading, Grid]:
    records = log.filled(source)
    layout, heading = read_head(records, options, log)
    width, repeat = len(heading.given), layout.header.cells if layout.header else None
    chunks: list[pl.Series] = []
    cells: list[str] = []
    lines: list[int] = []
    for record in _body(records, layout, options, log):
        if record.cells == repeat and layout.valued.any():
            log.skip(record, "repeated-header")
        elif len(record.cells) != layout.width and record.cells[0].startswith("#"):
            log.skip(record, "note")
        else:
            cells += record.cells if len(record.cells) == width else _squared(record, layout, heading)
            lines.append(record.line)
            log.data += record.span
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
