"""The rows of a workbook's sheet."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from batten.data.files.grid import LineLog
from batten.data.files.layout import Record
from batten.data.files.merged import Corners, fill_merged
from batten.data.files.options import ReadOptions
from batten.data.files.sheet_xml import inspect, ods_merged, require_extent, without_far_dates
from batten.data.files.spelling import EXACT
from batten.data.table import label_of
from batten.data.times import time_text
from batten.errors import FileError, hint, quoted


class _FarDate(FileError):
    pass


def _rows(sheet: CalamineSheet, count: int | None = None) -> list[list[Any]]:
    """From the top left corner; or `count` rows, from the first that is filled."""
    try:
        return sheet.to_python(skip_empty_area=count is not None, nrows=count)
    except BaseException as error:
        # The class of a panic cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise _FarDate(
            f"A date or duration in row {_first_bad_row(sheet):,} of the sheet {quoted(sheet.name)} is far out of "
            "range. Mend or clear that cell."
        ) from None


def _first_bad_row(sheet: CalamineSheet) -> int:
    row = 1
    with suppress(BaseException):
        for _ in sheet.iter_rows():
            row += 1
    return row


def _promise(sheet: CalamineSheet) -> tuple[int, int]:
    """How much a sheet looks like data: its rows with numbers, and its size, each counted up to 2."""
    numbered = sum(any(type(value) in (int, float) for value in row) for row in _rows(sheet, 100))
    return min(numbered, 2), min(sheet.height, sheet.width, 2)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        return time_text(value.total_seconds(), 6, full=True)
    if isinstance(value, float | int):
        return EXACT + label_of(value)
    return value.isoformat() if isinstance(value, date | datetime | time) else str(value)


class Workbook:
    """With no sheet named, it takes the first visible one that holds a table with numbers."""

    _merged: list[Corners] | None

    def __init__(self, raw: bytes, sheet: str | None) -> None:
        archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(b"PK") else None
        self.warnings = inspect(archive) if archive else []
        try:
            self._load(raw, sheet)
        except _FarDate:
            if archive is None:
                raise
            self._load(without_far_dates(archive), sheet)
        if self._merged is None and archive and "content.xml" in archive.namelist():
            self._merged = ods_merged(archive.read("content.xml"), self.sheet)
        self._notes = fill_merged(self._rows, self._merged or [])

    def _load(self, raw: bytes, sheet: str | None) -> None:
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
            entries = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
            self.sheets = [entry.name for entry in entries]
            visible = [entry.name for entry in entries if entry.visible == SheetVisibleEnum.Visible]
            best = None
            for name in visible if sheet is None else [self._named(sheet)]:
                loaded = book.get_sheet_by_name(name)
                if best is None or _promise(loaded) > _promise(best):
                    best = loaded
                if _promise(best) == (2, 2):
                    break
            if best is None or not best.height:
                raise FileError("The workbook is empty." if sheet is None else f"The sheet {quoted(sheet)} is empty.")
            require_extent(*(1 + last for last in best.end or (0, 0)))
            self.sheet, self._rows, self._merged = best.name, _rows(best), best.merged_cell_ranges
        except CalamineError as error:
            if "password" in str(error).lower():
                raise FileError("The workbook has a password. Save a copy without one.") from None
            raise FileError("The file is damaged or cut off, or is no workbook. Save it again.") from None

    def _named(self, sheet: str) -> str:
        numbered = {str(number): name for number, name in enumerate(self.sheets, 1)}
        if sheet not in self.sheets and sheet not in numbered:
            raise FileError(f"The workbook has no sheet {quoted(sheet)}. {hint(sheet, self.sheets)}")
        return sheet if sheet in self.sheets else numbered[sheet]

    def records(self, log: LineLog, options: ReadOptions) -> Iterator[Record]:
        notes = {i + 1 for i in self._notes} - {options.header_row, *options.keep_lines}
        for line, row in enumerate(self._rows, 1):
            record = Record(line, 1, [_text(value) for value in row])
            if line in notes:
                log.skip(record, "note")
            else:
                yield record
