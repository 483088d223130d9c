"""The rows of a workbook's sheet."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from batten import limits
from batten.data.files.layout import Record
from batten.data.files.spelling import EXACT
from batten.data.table import label_of
from batten.errors import FileError, Notice, hint, quoted

_FORMULA_RESULT = re.compile(rb"</f>(?:<v>([^<]*)</v>|<v ?/>|</c>)")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def _inspect(archive: zipfile.ZipFile) -> list[Notice]:
    """A sheet is loaded as a full rectangle, so one stray cell far from the table could exhaust the memory."""
    results: set[bytes] = set()
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            letters, rows = set(), 0
            with archive.open(name) as sheet:
                while chunk := sheet.read(2**22):
                    results |= {b"0" if value in (b"", b"0") else b"" for value in _FORMULA_RESULT.findall(chunk)}
                    if cells := _FILLED_CELL.findall(chunk):
                        letters |= {cell[0] for cell in cells}
                        rows = max(rows, int(cells[-1][1][:10]))
            last = max(letters, key=lambda text: (len(text), text), default=b"")
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last[:5])))
            way_out = f"It reaches cell {last[:5].decode()}{rows}. Clear any stray cells, or save it as CSV."
            limits.require(rows * columns, limits.SHEET_CELLS, "cells in a sheet", way_out)
    message = (
        "Every formula in the workbook has a saved value of 0 or none, as when a program writes it without "
        "calculating. Open it in a spreadsheet and save it again."
    )
    return [Notice(code="formulas-not-calculated", message=message)] if results == {b"0"} else []


def _promise(sheet: CalamineSheet) -> tuple[int, int]:
    """How much a sheet looks like data: its rows with numbers, and its size, each counted up to 2."""
    numbered = sum(any(type(value) in (int, float) for value in row) for row in sheet.to_python(nrows=100))
    return min(numbered, 2), min(sheet.height, sheet.width, 2)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, float | int):
        return EXACT + label_of(value)
    return value.isoformat() if isinstance(value, date | datetime | time) else str(value)


class Workbook:
    """With no sheet named, it takes the first visible one that holds a table with numbers."""

    def __init__(self, raw: bytes, sheet: str | None) -> None:
        self.warnings = []
        if zipfile.is_zipfile(io.BytesIO(raw)) and raw.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(raw)) as archive:
                self.warnings = _inspect(archive)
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
            self.sheet, self._rows = best.name, best.to_python(skip_empty_area=False)
        except CalamineError as error:
            if "password" in str(error).lower():
                raise FileError("The workbook has a password. Save a copy without one.") from None
            raise FileError("The file is damaged or cut off, or is no workbook. Save it again.") from None

    def _named(self, sheet: str) -> str:
        numbered = {str(number): name for number, name in enumerate(self.sheets, 1)}
        if sheet not in self.sheets and sheet not in numbered:
            raise FileError(f"The workbook has no sheet {quoted(sheet)}. {hint(sheet, self.sheets)}")
        return sheet if sheet in self.sheets else numbered[sheet]

    def records(self) -> Iterator[Record]:
        return (Record(line, 1, [_text(value) for value in row]) for line, row in enumerate(self._rows, 1))
