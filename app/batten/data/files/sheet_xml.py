"""What a workbook's XML shows that calamine does not tell."""

import io
import re
import zipfile
from collections.abc import Iterator
from html import unescape

from xlsxwriter.utility import xl_col_to_name

from batten import limits
from batten.data.files.merged import Corners
from batten.errors import Notice

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_FORMULA_RESULT = re.compile(rb"</f>(?:<v>([^<]*)</v>|<v ?/>|</c>)")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:\w+="[^"<]*" )*?r="([A-Z]+)(\d+)"[^<>]*(?<!/)>')
_STYLED_NEGATIVE = re.compile(rb'( s="\d+")([^<>]*>(?:<f[^<]*(?:</f>)?)?<v>-(\d+(?:\.\d*)?(?:[eE]\+?\d+)?)</v>)')
_ODS_START = re.compile(rb"<table:table(-row)?\b(?!-)([^<>]*)>")
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^<>]*)>")
_ODS_NAME = re.compile(rb'<table:table\s[^<>]*?table:name="([^"]*)"')
_ROWS_SPANNED, _COLUMNS_SPANNED = (re.compile(rb'%b-spanned="(\d{1,18})"' % what) for what in (b"rows", b"columns"))
_ROWS_REPEATED, _COLUMNS_REPEATED = (re.compile(rb'%b-repeated="(\d{1,18})"' % what) for what in (b"rows", b"columns"))


def require_extent(rows: int, columns: int) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far from the table takes a great deal of memory."""
    way_out = f"It reaches cell {xl_col_to_name(max(columns - 1, 0))}{rows}. Clear any stray cells, or save it as CSV."
    limits.require(rows * columns, limits.SHEET_CELLS, "cells in a sheet", way_out)


def inspect(archive: zipfile.ZipFile) -> list[Notice]:
    """Names a stray cell before the memory is spent on it, and warns of formulas with no values."""
    results: set[bytes] = set()
    for name in archive.namelist():
        if name == "content.xml":
            _inspect_ods(archive.read(name))
        elif _SHEET.fullmatch(name):
            results |= _inspect_xlsx(archive, name)
    message = (
        "Every formula in the workbook has a saved value of 0 or none, as when a program writes it without "
        "calculating. Open it in a spreadsheet and save it again."
    )
    return [Notice(code="formulas-not-calculated", message=message)] if results == {b"0"} else []


def _inspect_xlsx(archive: zipfile.ZipFile, name: str) -> set[bytes]:
    """Gives '0' if some formula has no result but that, and '' if some has another."""
    results, letters, rows = set[bytes](), set[bytes](), 0
    with archive.open(name) as sheet:
        while chunk := sheet.read(2**22):
            results |= {b"0" if value in (b"", b"0") else b"" for value in _FORMULA_RESULT.findall(chunk)}
            if cells := _FILLED_CELL.findall(chunk):
                letters |= {cell[0] for cell in cells}
                rows = max(rows, int(cells[-1][1][:10]))
    last = max(letters, key=lambda text: (len(text), text), default=b"")
    require_extent(rows, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last[:5]))))
    return results


def _ods_rows(content: bytes) -> Iterator[tuple[int, bytes]]:
    """The number in its sheet of each row's last repeat, and its cells. Each sheet starts with a row 0."""
    row, start = 0, 0
    for tag in _ODS_START.finditer(content):
        yield row, content[start : tag.start()]
        repeated = _ROWS_REPEATED.search(tag[2])
        row, start = row + (int(repeated[1]) if repeated else 1) if tag[1] else 0, tag.end()
    yield row, content[start:]


def _inspect_ods(content: bytes) -> None:
    columns = 0
    for row, cells in _ods_rows(content):
        if not row:
            columns = 0
        elif (last := cells.rfind(b"office:value-type")) >= 0:
            filled = cells[: cells.find(b">", last)]
            count = filled.count(b"<table:table-cell") + filled.count(b"<table:covered-table-cell")
            columns = max(columns, count + sum(int(repeats) - 1 for repeats in _COLUMNS_REPEATED.findall(filled)))
            if row * columns > limits.SHEET_CELLS:
                require_extent(row, columns)


def _count(attribute: re.Pattern[bytes], tag: bytes) -> int:
    return max(int(found[1]), 1) if (found := attribute.search(tag)) else 1


def ods_merged(content: bytes, sheet: str) -> list[Corners]:
    """The first and last cell of each merged range, counted from 0."""
    tables = _ODS_NAME.finditer(content) if b"-spanned=" in content else ()
    start = next((one.start() for one in tables if unescape(one[1].decode(errors="replace")) == sheet), len(content))
    found, top = [], 0
    for last, cells in _ods_rows(content[start : content.find(b"</table:table>", start)]):
        left = 0
        for tag in _ODS_CELL.findall(cells) if b"-spanned=" in cells else ():
            bottom, right = top + _count(_ROWS_SPANNED, tag) - 1, left + _count(_COLUMNS_SPANNED, tag) - 1
            if (bottom, right) != (top, left):
                found.append(((top, left), (bottom, right)))
            left += _count(_COLUMNS_REPEATED, tag)
        top = last
    return found


def without_far_dates(archive: zipfile.ZipFile) -> bytes:
    """An .xlsx in which numbers far below zero have lost their format. As dates they make calamine panic."""

    def plain(cell: re.Match[bytes]) -> bytes:
        return cell[2] if float(cell[3]) > 1e9 else cell[0]

    with zipfile.ZipFile(copy := io.BytesIO(), "w") as mended:
        for name in dict.fromkeys(archive.namelist()):
            part = archive.read(name)
            mended.writestr(name, _STYLED_NEGATIVE.sub(plain, part) if _SHEET.fullmatch(name) else part)
    return copy.getvalue()
