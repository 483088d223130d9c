"""A model as a workbook of live formulas, with empty rows to fill in."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

from batten.design.terms.expression import is_label
from batten.models.export import limits
from batten.models.export.header import header
from batten.models.export.model_expression import ModelExpression
from batten.models.export.sheet_formulas import ROW, TABLES, SheetFormulas, SheetLine

_ROWS = 100
_USAGE = [
    "Type or paste values into the yellow cells. For more rows, copy a whole row down.",
    "A missing value or an unseen level gives #N/A. Times are in UTC.",
]
# As text, a level such as 007 or 1-2 stays as it was typed.
_SHOWN = {"number": "General", "date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss", "category": "@", "text": "@"}
_HEADING = {"bold": True, "bottom": 1, "text_wrap": True}
_WORKING = {"font_color": "#6B6B6B"}


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, which can move a knot past a value that lies on it."""

    def __format__(self, _: str) -> str:
        return repr(float(self))


def write(formula: ModelExpression) -> bytes:
    from xlsxwriter import Workbook

    cells, content = SheetFormulas(formula), BytesIO()
    book = Workbook(content, {"in_memory": True})
    _write_rows(book, formula, cells)
    _write_tables(book, cells.tables)
    book.close()
    return content.getvalue()


def _text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    limits.require(len(text), limits.CELL_CHARACTERS, "characters in a cell")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own XML, and not escape it.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _write_rows(book: Any, formula: ModelExpression, cells: SheetFormulas) -> None:
    sheet, lines = book.add_worksheet("Predict"), header(formula, [*_USAGE, *formula.notes])
    for row, line in enumerate(lines):
        _text(sheet, row, 0, line, book.add_format({"bold": row == 0}))
    top = len(lines) + 1
    rows = range(top + 1, top + 1 + _ROWS)
    fills = {
        kind: book.add_format({"num_format": shown, "bg_color": "#FFF9DB", "border": 1, "border_color": "#D9D9D9"})
        for kind, shown in _SHOWN.items()
    }
    for column, (name, kind) in enumerate(cells.inputs):
        _text(sheet, top, column, name, book.add_format(_HEADING | {"align": "left" if is_label(kind) else "right"}))
        for row in rows:
            sheet.write_blank(row, column, None, fills[kind])
    for first, steps, look in ((len(cells.inputs), cells.answers, {}), (cells.first_step, cells.steps, _WORKING)):
        title, plain = book.add_format(_HEADING | look | {"align": "right"}), book.add_format(look)
        for column, step in enumerate(steps, first):
            _text(sheet, top, column, step.title[:200], title)
            for row in rows:
                # With no saved value, a reader that does not calculate shows nothing, where it would show 0.
                sheet.write_formula(row, column, step.formula.replace(ROW, str(row + 1)), plain, "")
    sheet.set_column(0, cells.first_step - 2, 20)
    # The steps are folded away, since they show #N/A in every empty row.
    last = cells.first_step + len(cells.steps) - 1
    sheet.set_column(cells.first_step, last, 16, None, {"level": 1, "hidden": True})
    sheet.set_column(last + 1, last + 1, None, None, {"collapsed": True})
    sheet.set_selection(top + 1, 0, top + 1, 0)


def _write_tables(book: Any, lines: Sequence[SheetLine]) -> None:
    sheet, bold, plain = book.add_worksheet(TABLES), book.add_format({"bold": True}), book.add_format()
    sheet.set_column(0, 23, 20)
    for row, line in enumerate(lines):
        for column, value in enumerate(line.cells):
            if isinstance(value, str):
                _text(sheet, row, column, value, bold if line.heading else plain)
            else:
                sheet.write_number(row, column, _Exact(value))
