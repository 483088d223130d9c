"""Files of any size, read a piece at a time by the rules of an upload."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from batten.data.files.formats.parquet import parquet_rows, parquet_shape
from batten.data.files.interpret import Reading
from batten.data.files.options import Format, ReadOptions
from batten.data.files.read import read_file
from batten.data.files.reader import FileReader
from batten.errors import BattenError, CellsError, FileError

PIECE_CELLS, PIECE_BYTES = 3_000_000, 2**25
_TEXT = ".csv", ".tsv", ".txt", ".psv"


def files_at(path: Path) -> list[Path]:
    """In order of their names. Those that start with a dot or an underscore are other programs' notes."""
    if not path.is_dir():
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
    )
    for file in found:
        if file.suffix.lower() not in (".parquet", ".pq", *_TEXT):
            raise FileError(f"{file} is not named as a Parquet or CSV file. Move it out of the folder.")
        if any("=" in part for part in file.relative_to(path).parts[:-1]):
            raise FileError(f"{file.parent} has a column in its name, which would be lost. Write it into the files.")
    if not found:
        raise FileError(f"{path} holds no Parquet or CSV file.")
    return found


def pieces_of(file: Path, options: ReadOptions, scratch: Path, reader: FileReader) -> Iterator[tuple[Reading, float]]:
    """Each with the share of the file that it is. `scratch` is a file that it may write."""
    with file.open("rb") as stream:
        start = stream.read(5)
        parquet = start[:4] == b"PAR1" and start[4:] < b" " and start[4:] not in b"\t\r\n"
        stream.seek(0)
        if parquet:
            yield from _parquet(file.resolve(), options, reader)
        else:
            yield from _text(stream, file.stat().st_size, options, scratch.resolve(), reader)


def _parquet(file: Path, options: ReadOptions, reader: FileReader) -> Iterator[tuple[Reading, float]]:
    rows, width = reader.run(partial(parquet_shape, file))
    size, max_bytes = max(PIECE_CELLS // max(width, 1), 100), reader.allowance.max_upload_bytes
    for first in range(0, rows, size):
        reading = reader.run(partial(parquet_rows, file, first, size, options, max_bytes))
        yield reading, reading.table.rows / rows


def _whole_records(text: bytes) -> int:
    """How much of it ends at a line break outside quotes. A stray quote leaves none, and then any break will do."""
    data = np.frombuffer(text, np.uint8)
    breaks, quotes = np.flatnonzero(data == ord("\n")), np.flatnonzero(data == ord('"'))
    outside = breaks[np.searchsorted(quotes, breaks) % 2 == 0]
    if not len(breaks):
        raise FileError(f"No line ends within {len(text):,} bytes. Save the file with one row on each line.")
    return 1 + int(outside[-1] if len(outside) and outside[-1] > len(text) // 2 else breaks[-1])


def _text(
    stream: BinaryIO, size: int, options: ReadOptions, scratch: Path, reader: FileReader
) -> Iterator[tuple[Reading, float]]:
    header, rest, line = b"", b"", 1
    while (text := rest + stream.read(PIECE_BYTES)).strip() or line == 1:
        if size > PIECE_BYTES and line == 1 and (b"\0" in text[:1000] or text.startswith((b"\x1f\x8b", b"PK\x03\x04"))):
            raise FileError(
                "A large file must be plain text in UTF-8 or a code page, not packed or UTF-16. Convert it."
            )
        end = len(text) if stream.tell() >= size else _whole_records(text)
        text, rest = text[:end], text[end:]
        scratch.write_bytes(header + text)
        try:
            reading = reader.run(
                partial(read_file, scratch, options, 100 * PIECE_BYTES, line - 1 - header.count(b"\n"))
            )
        except BattenError as error:
            if line == 1 or isinstance(error, CellsError):
                raise
            raise FileError(f"Counting line {line:,} as line {1 + bool(header)}: {error.detail}") from None
        if line == 1 and stream.tell() - len(rest) < size:
            options, header = _settled(options, reading.format), _header(text, reading.format)
        yield reading, end / max(size, 1)
        line += max(text.count(b"\n"), 1)


def _header(text: bytes, form: Format) -> bytes:
    if not form.header_row:
        return b""
    lines, header = islice(text.splitlines(keepends=True), form.header_row - 1, None), b""
    # A quoted name may hold a line break.
    for line in islice(lines, 100):
        header += line
        if header.count(b'"') % 2 == 0:
            return header
    return header.splitlines(keepends=True)[0]


def _settled(options: ReadOptions, form: Format) -> ReadOptions:
    """Later pieces keep to what the first showed. Between commas a point is a decimal point anyway, and to say so would
    close the quick route."""
    decimal = options.decimal if (form.delimiter, form.decimal) == (",", ".") else form.decimal
    found = {"encoding": form.encoding, "delimiter": form.delimiter, "date_order": form.date_order, "decimal": decimal}
    return options.model_copy(update=found | {"header_row": min(form.header_row or 0, 1)})
