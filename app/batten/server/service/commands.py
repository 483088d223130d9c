"""What the commands do to files, with no server."""

import csv
import re
from pathlib import Path
from typing import Any, TextIO

from threadpoolctl import threadpool_limits

from batten.complaints import checked
from batten.data.describe import Dataset
from batten.data.files.options import Conventions, ReadOptions
from batten.data.files.pieces import files_at
from batten.data.files.reader import FileReader
from batten.data.table import Cell, label_of
from batten.errors import BattenError, Notice
from batten.models.stored.compact import exact_form
from batten.models.stored.document import read_document
from batten.results.columns import prediction_columns
from batten.server.service.local import LocalFit, LocalReply, local_request
from batten.server.service.new_files import read_new_file
from batten.server.service.predicting import AskedBands, predict_rows, prove
from batten.server.store.database import Database
from batten.server.store.datasets import DatasetStore
from batten.settings import Allowance

# A spreadsheet may split a line at semicolons or tabs, whatever the quotes say, so a cell can start after those too.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")


def fit_file(method_name: str, file: Path, fields: dict[str, Any], reading: dict[str, Any]) -> LocalReply:
    """The result as JSON, the model if `fields` has `save_as`, every warning, and why any group has no fit."""
    options = checked(ReadOptions, reading)
    local_request(method_name, fields)
    read = FileReader(Allowance()).read(file, options)
    with threadpool_limits(1, "blas"):
        reply = LocalFit(method_name, read.table, fields, file.name, Conventions.of(read.format, options)).run()
    return reply._replace(
        document=reply.document and exact_form(reply.document), warnings=[*read.warnings, *reply.warnings]
    )


def import_files(data_dir: Path, path: Path, name: str, reading: dict[str, Any], types: dict[str, Any]) -> Dataset:
    given = checked(ReadOptions, reading).model_dump(exclude_unset=True).get("columns", {})
    columns = given | {column: given.get(column, {}) | {"type": kind} for column, kind in types.items()}
    files, options = files_at(path), checked(ReadOptions, reading | {"columns": columns})
    return DatasetStore(Database(data_dir), 0, FileReader(Allowance()), 0).add_files(name, files, options)


def predict_file(
    model_file: Path, file: Path, bands: dict[str, Any], reading: dict[str, Any]
) -> tuple[dict[str, list[Cell]], list[Notice]]:
    """The file's columns followed by the predictions, and the warnings."""
    model = prove(read_document(model_file.read_bytes()))
    read = read_new_file(file, model, checked(ReadOptions, reading), FileReader(Allowance()), echo=True)
    if (asked := checked(AskedBands, bands)).survival:
        raise BattenError("A CSV has no room for 'survival' curves. List the times as 'horizons'.")
    predictions, warnings = predict_rows(model, read.table, asked)
    columns = read.columns()
    for name, values in prediction_columns(predictions):
        while name in columns:
            name = f"predicted_{name}"
        columns[name] = values
    return columns, [*read.warnings, *warnings]


def write_csv(columns: dict[str, list[Cell]], target: TextIO) -> None:
    """Numbers keep every digit. Text that a spreadsheet would run gets an apostrophe."""

    def field(cell: Cell) -> str:
        if isinstance(cell, str):
            return _FORMULA_START.sub(r"\1'", cell)
        return "" if cell is None or cell - cell != 0 else label_of(cell)

    writer = csv.writer(target, lineterminator="\n")
    writer.writerow(map(field, columns))
    writer.writerows(map(field, row) for row in zip(*columns.values(), strict=True))
