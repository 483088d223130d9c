"""A file of new rows, read for a model."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from batten import limits
from batten.data.files.as_written import read_with_text
from batten.data.files.options import Format, ReadOptions
from batten.data.files.reader import FileReader
from batten.data.table import Cell, Labels, Table, assemble
from batten.errors import Notice
from batten.models.equation import SavedModel


@dataclass(frozen=True)
class NewFile:
    """`table` is for the model. `written` has some of its columns as the text that the file holds."""

    table: Table
    written: dict[str, list[Cell]]
    warnings: list[Notice]

    def columns(self) -> dict[str, list[Cell]]:
        count = self.table.rows * len(self.table.types)
        limits.require(count, limits.RESULT_CELLS, "cells to give back", "Send fewer.")
        found = {name: self.table.cells(name) for name in self.table.types}
        for name, texts in self.written.items():
            # As text, a negative number would be taken for a formula.
            pairs = zip(found[name], texts, strict=True)
            found[name] = [read if isinstance(read, float) and read < 0 else text for read, text in pairs]
        return found


def read_new_file(file: Path, model: SavedModel, options: ReadOptions, reader: FileReader, echo: bool) -> NewFile:
    """A few rows cannot show that 007 or NA is a label, or that two spellings are two levels. The model can.

    With `echo`, the columns that it does not use are kept as written, so that identifiers come back whole.
    """
    most, types = reader.allowance.max_upload_bytes, dict(model.types)
    reading, text = reader.run(partial(read_with_text, file.resolve(), options, most, types, model.conventions, echo))
    table, form = reading.table, reading.format
    # A column that the model needs and cannot read is an error, and the others do not matter.
    warnings = [*(one for one in reading.warnings if one.code in ("rows-skipped", "totals-kept")), *_gaps(form)]
    if any("faults" in reading.facts.get(name, ()) for name in types):
        warnings += [one for one in reading.warnings if one.code == "fault-codes"]
    if not text:
        return NewFile(table, {}, warnings)
    parts = {name: (kind, table.labels.get(name) or table.numbers(name)) for name, kind in table.types.items()}
    for name in text.keys() & model.types.keys():
        known = model.levels.get(name, ())
        pairs = zip(text[name].cells(), table.missing([name]).tolist(), strict=True)
        words = [None if missing and word not in known else word for word, missing in pairs]
        parts[name] = "category", Labels.of(pl.Series(words, dtype=pl.String))
    written = {name: column.cells() for name, column in text.items() if name not in model.types}
    return NewFile(assemble(parts, table.rows, table.remarks, table.times), written, warnings)


def _gaps(form: Format) -> list[Notice]:
    """An empty line among the rows is nothing to a fit, but it shifts the predictions after it."""
    for blank in (one for one in form.lines.skipped if one.reason == "blank") if form.lines else ():
        inner = [line for line in blank.lines if line > (form.header_row or 0)]
        if form.lines and inner and len(inner) + blank.count - len(blank.lines) <= form.lines.total - inner[0]:
            message = (
                f"Lines with no value at all, from line {inner[0]:,} on, have no place among the predictions. "
                "Write NA in one to keep it."
            )
            return [Notice(code="rows-skipped", message=message)]
    return []
