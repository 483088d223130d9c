"""A quicker way to the grid of a large, regular text file: Polars splits it, and parses its plain numbers.

It is about ten times as fast as the general reader, and gives up at anything that the two could read differently.
"""

import io
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from batten import limits
from batten.data.files.columns import TypedColumn
from batten.data.files.delimited import TextFile
from batten.data.files.encoding import detect_encoding
from batten.data.files.footer import trailing
from batten.data.files.grid import Grid, Heading, LineLog, read_head
from batten.data.files.interpret import shows_point
from batten.data.files.layout import Layout, Record
from batten.data.files.options import Format, ReadOptions
from batten.data.files.spelling import MISSING
from batten.errors import FileError

SMALLEST = 2**20
_HEAD_BYTES, _HEAD_LINES = 2**17, 10


def _ends(content: Path | bytes) -> tuple[bytes, bytes]:
    """Whole lines from the start, and the last line with whatever blank space follows it."""
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
        lines = file.readlines(_HEAD_BYTES)
        lines += [file.readline() for _ in range(_HEAD_LINES - len(lines))]
        file.seek(max(file.seek(0, io.SEEK_END) - 4 * max(map(len, lines)) - 4096, 0))
        tail = file.read()
    return b"".join(lines), tail[tail.rstrip().rfind(b"\n") + 1 :]


def _guess(layout: Layout) -> list[type[pl.DataType]]:
    """A type for each column that cannot change a value: a wrong guess fails to parse."""
    rows = [row.cells for row in layout.body if len(row.cells) == layout.width]
    cells = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
    shape = (len(rows), layout.width)
    missing = cells.is_in(["", *MISSING])
    whole = np.asarray((missing | cells.cast(pl.Int64, strict=False).is_not_null()).to_numpy().reshape(shape).all(0))
    values = cells.cast(pl.Float64, strict=False)
    plain = (missing | values.is_not_null()).to_numpy().reshape(shape).all(axis=0)
    plain &= shows_point(values.to_numpy().reshape(shape).T)
    return [pl.Float64 if plain[j] else pl.Int64 if whole[j] else pl.String for j in range(layout.width)]


def _parse(
    content: Path | bytes, delimiter: str, skip: int, types: list[type[pl.DataType]], missing: list[str] | None = None
) -> list[pl.Series] | None:
    schema = {f"c{j}": dtype for j, dtype in enumerate(types)}
    try:
        return pl.read_csv(
            content,
            has_header=False,
            separator=delimiter,
            skip_lines=skip,
            schema=schema,
            null_values=missing,
            glob=False,
        ).get_columns()
    except pl.exceptions.PolarsError:
        return None


def _parse_typed(
    content: Path | bytes, delimiter: str, skip: int, types: list[type[pl.DataType]], head: Sequence[Record]
) -> list[pl.Series] | None:
    """Looking for the spellings of a missing value adds 40% to the time, so numbers that start without one are first
    read without looking. Any such spelling then fails to parse, or gives NaN."""
    if pl.String not in types and all(map(set(MISSING).isdisjoint, (row.cells for row in head))):
        columns = _parse(content, delimiter, skip, types)
        if columns and not any(math.isnan(column.sum()) for column in columns):
            return columns
    return _parse(content, delimiter, skip, types, MISSING)


def _is_regular(content: Path | bytes, columns: list[pl.Series], delimiter: str, outside: int) -> bool:
    """Polars pads short rows and keeps blank ones, and knows nothing of notes. `outside` counts other delimiters."""
    words = [column for column in columns if column.dtype == pl.String]
    text = pl.concat(words) if words else pl.Series(dtype=pl.String)
    if text.str.contains('["\r\n]|^ ').any():
        return False
    if not any(column.dtype != pl.String and not column.has_nulls() for column in columns):
        blank = np.ones(len(columns[0]), bool)
        for column in columns:
            empty = column.str.strip_chars().fill_null("") == "" if column.dtype == pl.String else column.is_null()
            blank &= empty.to_numpy()
            if not blank.any():
                break
        else:
            return False
    if not columns[-1].has_nulls():
        return True
    inside = text.str.count_matches(delimiter, literal=True).sum()
    raw = content.read_bytes() if isinstance(content, Path) else content
    return raw.count(delimiter.encode()) == outside + inside + len(columns[0]) * (len(columns) - 1)


def read_regular(content: Path | bytes, options: ReadOptions) -> tuple[Heading, Grid, Format, LineLog] | None:
    head, tail = _ends(content)
    log = LineLog()
    try:
        source = TextFile(head, options.encoding or detect_encoding(head), options)
        layout, heading = read_head(log.filled(source.records(log)), options, log)
        delimiter, body = source.delimiter, layout.body
        if source.encoding not in ("utf-8", "utf-8-sig") or delimiter not in (",", ";", "\t", "|") or not body:
            return None
        last = next(TextFile(tail, "utf-8", ReadOptions(delimiter=delimiter)).records(LineLog()))
    except (FileError, StopIteration):
        return None
    skip, starts = body[0].line - 1, head.splitlines(keepends=True)
    if (
        len(heading.given) != layout.width
        or len(last.cells) != layout.width
        or trailing([last._replace(line=limits.ROWS)], layout, options)
    ):
        return None
    if any(not line.endswith(b"\n") for line in starts[: skip + 1]) or (not skip and head.startswith(b"\xef\xbb\xbf")):
        return None

    words: list[type[pl.DataType]] = [pl.String] * layout.width
    untouched = options.missing is None and options.decimal is None and not options.columns
    guess = _guess(layout) if untouched else words
    guess[0] = guess[0] if heading.given[0] or layout.header is None else pl.String
    typed = _parse_typed(content, delimiter, skip, guess, body) if guess != words else None
    columns = typed or _parse(content, delimiter, skip, words)
    if columns is None:
        return None
    blanks = max(tail.count(b"\n", len(tail.rstrip(b"\r\n"))) - 1, 0)
    rows = len(columns[0]) - blanks
    limits.require(rows, limits.ROWS, "rows", "Split the file.")
    columns = [column.head(rows) for column in columns] if blanks else columns
    if not _is_regular(content, columns, delimiter, b"".join(starts[:skip]).count(delimiter.encode())):
        return None
    if layout.header and columns[-1].dtype == pl.String and (columns[-1] == layout.header.cells[-1]).any():
        return None
    log.data = rows
    if blanks:
        log.skip(Record(skip + rows + 1, blanks, []), "blank")
    known = {
        j: TypedColumn("number", column, convention=("decimal", ".") if column.dtype == pl.Float64 else None)
        for j, column in enumerate(columns)
        if column.dtype != pl.String
    }
    text = [column.fill_null("") if j not in known else column for j, column in enumerate(columns)]
    grid = Grid(skip + 1 + np.arange(rows), lambda wanted: pl.concat([text[j] for j in wanted]), known)
    return heading, grid, Format(kind="text", encoding=source.encoding, delimiter=delimiter), log
