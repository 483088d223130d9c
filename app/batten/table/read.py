"""From an uploaded file to a table."""

from dataclasses import dataclass
from pathlib import Path

import chardet
import polars as pl

from batten import limits
from batten.errors import FileError, Notice
from batten.table.describe import Format
from batten.table.model import Table
from batten.table.typed import from_frame

_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "NULL"]


@dataclass(frozen=True)
class Reading:
    table: Table
    format: Format
    warnings: list[Notice]


def read_file(path: Path) -> Reading:
    raw = path.read_bytes()
    if not raw.strip():
        raise FileError("The file is empty.")
    try:
        if raw.startswith(b"PAR1"):
            frame, form = pl.read_parquet(raw), Format(kind="parquet")
        else:
            encoding = chardet.detect(raw, max_bytes=len(raw))["encoding"] or "utf-8"
            text = raw.decode(encoding).encode()
            frame = pl.read_csv(text, null_values=_MISSING, infer_schema_length=None, try_parse_dates=True)
            form = Format(kind="text", encoding=encoding, delimiter=",")
    except (pl.exceptions.PolarsError, UnicodeError) as error:
        raise FileError(f"The file cannot be read: {str(error).splitlines()[0]}") from None
    if not frame.height:
        raise FileError("The file has a header but no data rows.")
    limits.require(frame.height, limits.ROWS, "rows", "Split the file.")
    limits.require(frame.width, limits.COLUMNS, "columns", "Split the file.")
    return Reading(from_frame(frame, frame.columns), form, [])
