"""From an uploaded file to a table. What kind of file it is goes by its bytes, never by its name."""

import gzip
import io
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from batten.arrays import Ints
from batten.data.files import regular
from batten.data.files.delimited import TextFile
from batten.data.files.encoding import detect_encoding, encoding_choices
from batten.data.files.grid import LineLog, gather
from batten.data.files.interpret import Reading, interpret
from batten.data.files.options import Format, ReadOptions
from batten.data.files.parquet import read_parquet
from batten.data.files.stat_files import read_stat_file, stat_kind
from batten.data.files.workbook import Workbook
from batten.errors import BattenError, FileError, LimitError, listed

_GZIP, _ZIP, _OLD_OFFICE, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_OTHER_KINDS = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!\x1a": "a RAR archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"**COMPRESSED** **COMPRESSED**": "a SAS CPORT archive",
    bytes(12) + b"\xc2\xea\x81\x63": "a SAS catalogue of formats",
    b"SQLite format 3": "a database",
    b"{\\rtf": "a document",
}


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)


def growth(path: Path) -> int:
    """About how many times its own size a file of this kind takes to read."""
    start = _start(path)
    if start.startswith((_GZIP, _ZIP)) or stat_kind(start):
        return 30
    return 10 if start.startswith((_OLD_OFFICE, _PARQUET)) else 5


class OpenedFile:
    """Unpacked once, to at most `max_bytes`, however often it is read.

    A damaged file can abort the process, so one from outside goes through a `FileReader`.
    """

    def __init__(self, path: Path, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._content, self._archive = _unpacked(path, max_bytes)

    def read(self, options: ReadOptions, lines_before: int = 0) -> Reading:
        """Warnings add `lines_before` to their line numbers."""
        options = options.past(lines_before)
        reading = _read_regular(self._content, options, lines_before)
        if reading is None:
            raw = self._content.read_bytes() if isinstance(self._content, Path) else self._content
            reading = _read_bytes(raw, options, self._max_bytes, lines_before)
        return replace(reading, format=reading.format.model_copy(update={"archive": self._archive}))


def read_file(path: Path, options: ReadOptions, max_bytes: int, lines_before: int = 0) -> Reading:
    """Without the rows' lines, which would only have to be sent to the parent."""
    return replace(OpenedFile(path, max_bytes).read(options, lines_before), lines=np.empty(0, np.int64))


def lines_of(path: Path, options: ReadOptions, max_bytes: int) -> Ints:
    return OpenedFile(path, max_bytes).read(options).lines


def _unpacked(path: Path, max_bytes: int) -> tuple[Path | bytes, str | None]:
    """What an archive holds, and its kind; or the file itself."""
    start = _start(path)
    if start.startswith(_GZIP):
        raw, archive = _gunzip(path, max_bytes), "gzip"
    elif start.startswith(_ZIP) and (member := _unzip(path.read_bytes(), max_bytes)) is not None:
        raw, archive = member, "zip"
    else:
        return path, None
    if raw.startswith(_GZIP) or (raw.startswith(_ZIP) and _unzip(raw, max_bytes) is not None):
        raise FileError("The archive holds another archive. Unpack it, and upload the table itself.")
    return raw, archive


def _read_regular(content: Path | bytes, options: ReadOptions, lines_before: int) -> Reading | None:
    start, size = (_start(content), content.stat().st_size) if isinstance(content, Path) else (content, len(content))
    binary = start.startswith((_ZIP, _OLD_OFFICE, _PARQUET, *_OTHER_KINDS)) or stat_kind(start)
    if binary or options.sheet is not None or size < regular.SMALLEST:
        return None
    found = regular.read_regular(content, options)
    if found is None:
        return None
    reading = interpret(*found, options, lines_before)
    # Polars took any 'inf' or overlong identifier for a number.
    extent = reading.table.extent
    return None if (np.maximum(-extent.low, extent.high) >= 2**53).any() else reading


def _read_bytes(raw: bytes, options: ReadOptions, max_bytes: int, lines_before: int) -> Reading:
    for start, kind in _OTHER_KINDS.items():
        if raw.startswith(start):
            raise FileError(f"The file is {kind}, not a table. Export the table as CSV, as a workbook or as Parquet.")
    if not raw or raw.isspace():
        raise FileError("The file is empty.")
    # A text file may start with a column named PAR1, but then text follows.
    if raw.startswith(_PARQUET) and (
        raw.endswith(_PARQUET) or raw[4:5] < b"\t" or (b"\t" < raw[4:5] < b" " and raw[4:5] not in b"\r\n")
    ):
        _refuse_options(options, "Parquet", "encoding", "delimiter", "header_row", "sheet")
        return read_parquet(raw, options, max_bytes)
    if stat := stat_kind(raw):
        _refuse_options(options, f"from {stat.name}", "delimiter", "header_row", "sheet")
        return read_stat_file(raw, stat, options)
    log, cautions = LineLog(), []
    if raw.startswith((_ZIP, _OLD_OFFICE)):
        _refuse_options(options, "a workbook", "encoding", "delimiter")
        book = Workbook(raw, options.sheet)
        cautions = book.warnings
        records, form = book.records(log, options), Format(kind="workbook", sheet=book.sheet, sheets=book.sheets)
    else:
        _refuse_options(options, "text", "sheet")
        text = TextFile(raw, options.encoding or detect_encoding(raw), options)
        records, form = text.records(log), Format(kind="text", encoding=text.encoding, delimiter=text.delimiter)
        form.encodings = encoding_choices(raw, text.encoding)
    heading, grid = gather(records, options.model_copy(update={"delimiter": form.delimiter}), log)
    reading = interpret(heading, grid, form, log, options, lines_before)
    return replace(reading, warnings=cautions + reading.warnings)


def _refuse_options(options: ReadOptions, kind: str, *names: str) -> None:
    if given := [name for name in names if getattr(options, name) is not None]:
        raise BattenError(f"The file is {kind}, to which {listed(given)} cannot apply. Leave that out.")


def _require_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise LimitError(
            f"The file unpacks to more than the limit of {max_bytes:,} bytes. "
            "Send less, or raise BATTEN_MAX_UPLOAD_BYTES."
        )


def _gunzip(path: Path, max_bytes: int) -> bytes:
    try:
        with gzip.open(path) as file, io.BytesIO() as unpacked:
            while chunk := file.read(2**20):
                _require_size(unpacked.tell() + len(chunk), max_bytes)
                unpacked.write(chunk)
            return unpacked.getvalue()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise FileError("The gzip archive is damaged or cut off. Pack the file again.") from None


def _unzip(raw: bytes, max_bytes: int) -> bytes | None:
    """The one file that a zip archive holds, or None if the archive is a workbook."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            _require_size(sum(entry.file_size for entry in archive.infolist()), max_bytes)
            files = (name for name in archive.namelist() if not name.endswith("/"))
            names = [name for name in files if not name.endswith(".DS_Store") and not name.startswith("__MACOSX/")]
            if "content.xml" in names or any(name.startswith("xl/") for name in names):
                # This finds damage that would pass for data, and holds each part to the size that it declares.
                if archive.testzip():
                    raise zipfile.BadZipFile
                return None
            if "[Content_Types].xml" in names:
                raise FileError("The file is a document or a presentation, not a table. Save the table as a workbook.")
            if len(names) != 1:
                raise FileError(
                    f"The zip archive holds {len(names):,} files ({listed(names)}). Upload one table at a time."
                )
            return archive.read(names[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError):
        raise FileError("The workbook or zip archive is damaged or cut off. Save it again.") from None
    except RuntimeError:
        raise FileError("The zip archive has a password. Unpack it, and upload the table itself.") from None
