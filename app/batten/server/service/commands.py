"""What the commands do to files, with no server."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from batten.complaints import checked
from batten.data.describe import Dataset
from batten.data.files.options import Conventions, ReadOptions
from batten.data.files.pieces import files_at
from batten.data.files.reader import FileReader
from batten.data.table import Cell, label_of
from batten.errors import BattenError, Notice, hint, quoted
from batten.methods import BY_NAME
from batten.models.stored.compact import exact_form
from batten.models.stored.document import Document, read_document
from batten.results.groups import grouped_warnings
from batten.server.service import memory
from batten.server.service.fits import Keeper, run_fit
from batten.server.service.groups import GroupedReply
from batten.server.service.new_files import read_new_file
from batten.server.service.predicting import AskedBands, predict_rows, prove
from batten.server.service.queue import require_memory
from batten.server.service.saving import source_of
from batten.server.store.database import Database
from batten.server.store.datasets import DatasetStore
from batten.settings import Allowance

# A spreadsheet may split a line at semicolons or tabs, whatever the quotes say, so a cell can start after those too.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")


def fit_file(
    method_name: str, file: Path, fields: dict[str, Any], reading: dict[str, Any]
) -> tuple[bytes, Document | None, list[Notice], list[str]]:
    """The result as JSON, the model if `fields` has `save_as`, every warning, and why any group has no fit."""
    if method_name not in BY_NAME:
        raise BattenError(f"No method {quoted(method_name)}. {hint(method_name, BY_NAME)}")
    method, allowed, documents, x = BY_NAME[method_name], Allowance(), list[Document](), fields.get("x")
    if method_name in ("smoothing-spline", "regression-spline") and isinstance(x, list) and len(x) == 1:
        fields = fields | {"x": x[0]}
    request = checked(method.grouped_request if "by" in fields else method.request, fields | {"data": file.name})
    read = FileReader(allowed).read(file, options := checked(ReadOptions, reading))
    require_memory(memory.for_fit(method, request, read.table), allowed.memory_bytes)
    usual = Conventions.of(read.format, options)
    keeper = Keeper(documents.append, lambda: source_of(read.table, None, file.name, usual))
    with threadpool_limits(1, "blas"):
        result = run_fit(method, request, read.table, None if request.save_as is None else keeper)
    document = exact_form(documents[0]) if documents else None
    if not isinstance(result, GroupedReply):
        return result.model_dump_json().encode(), document, [*read.warnings, *result.warnings], []
    each = grouped_warnings([(one.level, one.warnings or []) for one in result.outcomes])
    failures = [f"No fit for {quoted(label_of(one.level))}: {one.error.detail}" for one in result.outcomes if one.error]
    return result.json(), document, [*read.warnings, *result.head.warnings, *each], failures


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
    for name, values in _lists(predictions):
        while name in columns:
            name = f"predicted_{name}"
        columns[name] = values
    return columns, [*read.warnings, *warnings]


def _lists(part: BaseModel, prefix: str = "") -> Iterator[tuple[str, list[Cell]]]:
    for name, value in part:
        if isinstance(value, BaseModel):
            yield from _lists(value, f"{name}_")
        elif name == "centiles":
            yield from ((f"centile_{one.centile:.10g}", one.values) for one in value or ())
        elif name == "risks":
            for risk in value or ():
                stem = f"risk_{label_of(risk.horizon)}"
                yield from ((f"{stem}_{end}".removesuffix("_estimate"), own) for end, own in _lists(risk))
        elif isinstance(value, dict):
            yield from (one for level, chance in value.items() for one in _lists(chance, f"{level}_"))
        elif isinstance(value, list):
            yield prefix + name, value


def write_csv(columns: dict[str, list[Cell]], target: TextIO) -> None:
    """Numbers keep every digit. Text that a spreadsheet would run gets an apostrophe."""

    def field(cell: Cell) -> str:
        if isinstance(cell, str):
            return _FORMULA_START.sub(r"\1'", cell)
        return "" if cell is None or cell - cell != 0 else label_of(cell)

    writer = csv.writer(target, lineterminator="\n")
    writer.writerow(map(field, columns))
    writer.writerows(map(field, row) for row in zip(*columns.values(), strict=True))
