"""The rows of a workbook's sheet."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from batten import limits
from batten.errors import FileError, hint, quoted
from batten.table.layout import Record
from batten.table.model import label_of
from batten.table.spelling import EXACT

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def require_compact(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far from the table could exhaust the memory."""
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            letters, rows = set(), 0
            with archive.open(name) as sheet:
                while chunk := sheet.read(2**22):
                    if cells := _FILLED_CELL.findall(chunk):
                        letters |= {cell[0] for cell in cells}
                        rows = max(rows, int(cells[-1][1][:10]))
            last = max(letters, key=lambda text: (len(text), text), default=b"")
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last[:5])))
            way_out = f"It reaches cell {last[:5].decode()}{rows}. Clear any stray cells, or save it as CSV."
            limits.require(rows * columns, limits.SHEET_CELLS, "cells in a sheet", way_out)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return EXACT + label_of(value)
    return value.isoformat() if isinstance(value, date | datetime | time) else str(value)


class Workbook:
    """With no sheet named, it takes the first visible one that holds a table of two rows and two columns."""

    def __init__(self, raw: bytes, sheet: str | None) -> None:
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
            entries = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
            self.sheets = [entry.name for entry in entries]
            visible = [entry.name for entry in entries if entry.visible == SheetVisibleEnum.Visible]
            best = None
            for name in visible if sheet is None else [self._named(sheet)]:
                loaded = book.get_sheet_by_name(name)
                if best is None or min(loaded.height, loaded.width, 2) > min(best.height, best.width, 2):
                    best = loaded
                if min(best.height, best.width) >= 2:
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
