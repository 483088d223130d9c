"""A saved model as code or a spreadsheet that needs no Batten."""

from typing import Literal

from batten.results.equation import Model

CodeFormat = Literal["python", "javascript", "sql", "xlsx"]
Dialect = Literal["postgresql", "sqlite"]


def export_code(model: Model, form: CodeFormat, dialect: Dialect) -> bytes:
    raise NotImplementedError
