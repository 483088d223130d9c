"""A saved model as code or a spreadsheet that needs no Batten."""

from typing import Literal

from batten.models.equation import SavedModel
from batten.models.export import javascript, python, sql, workbook
from batten.models.export.limits import NUMBERS
from batten.models.export.model_expression import expression_of

CodeFormat = Literal["python", "javascript", "sql", "xlsx"]
Dialect = Literal["postgresql", "sqlite"]


def export_code(model: SavedModel, form: CodeFormat, dialect: Dialect) -> bytes:
    """Only SQL has a `dialect`."""
    formula = expression_of(model, NUMBERS[form])
    if form == "xlsx":
        return workbook.write(formula)
    if form == "sql":
        return sql.write(formula, sqlite=dialect == "sqlite").encode()
    return (python.write(formula) if form == "python" else javascript.write(formula)).encode()
