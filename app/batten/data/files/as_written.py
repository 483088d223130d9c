"""A file of new rows is read by the usual rules, then as the model's own data was wherever those leave a doubt, and
with some columns as the text that it holds."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from batten.data.files.interpret import Reading
from batten.data.files.options import ColumnOptions, Conventions, ReadOptions
from batten.data.files.read import OpenedFile
from batten.data.table import ColumnType, Labels
from batten.errors import CellsError

_DATES = "date", "datetime"


def read_with_text(
    path: Path, options: ReadOptions, max_bytes: int, types: Mapping[str, ColumnType], usual: Conventions, echo: bool
) -> tuple[Reading, dict[str, Labels]]:
    """The text is of the columns that are labels in `types` and, with `echo`, of those that `types` lacks."""
    file = OpenedFile(path, max_bytes)
    options = options if options.missing is not None else options.model_copy(update={"missing": usual.missing})
    reading = _as_usual(file, options, types, usual)
    table, form = reading.table, reading.format
    labels = [name for name in table.types if types.get(name) in ("category", "text")]
    unused = [name for name in table.types if name not in types] if echo else []
    names = [*labels, *(name for name in unused if form.kind == "text" or name in table.labels)]
    if not names:
        return reading, {}
    as_text = dict.fromkeys(names, ColumnOptions(type="text", merge_labels=False))
    same = {"encoding": form.encoding, "delimiter": form.delimiter, "header_row": form.header_row}
    text = file.read(options.model_copy(update=same | {"columns": as_text, "missing": []}))
    # Totals are known by their numbers, so as text they stay.
    rows = np.flatnonzero(np.isin(text.lines, reading.lines))
    if len(rows) != table.rows or not as_text.keys() <= text.table.labels.keys():
        return reading, {}
    return reading, dict(text.table.take(rows, names).labels)


def _as_usual(file: OpenedFile, options: ReadOptions, types: Mapping[str, ColumnType], usual: Conventions) -> Reading:
    """The model's way is taken only if every cell can be read so."""
    reading = file.read(options)
    names = (name for name in reading.table.types if name in types and name not in options.columns)
    settled = {name: own for name in names if (own := _settled(reading, name, types[name], usual, options))}
    with suppress(CellsError):
        again = file.read(options.model_copy(update={"columns": options.columns | settled})) if settled else reading
        if not any("dirty" in again.facts.get(name, ()) for name in settled):
            return again
    return reading


def _settled(
    reading: Reading, name: str, wanted: ColumnType, usual: Conventions, given: ReadOptions
) -> ColumnOptions | None:
    """What the model knows of a column that the file does not show."""
    kind = reading.table.types[name]
    if wanted in ("category", "text"):
        return None
    if question := reading.facts.get(name, {}).get("question"):
        choice = getattr(usual, question["option"])
        offered = any(one["choice"] == choice for one in question["readings"])
        return ColumnOptions(**{question["option"]: choice}) if offered else None
    if wanted in _DATES and kind in _DATES:
        # 24/01/15 cannot start with its month, which does not prove that it starts with its day.
        return ColumnOptions(date_order="ymd") if usual.date_order == "ymd" and not given.date_order else None
    if wanted in _DATES and kind == "number" and reading.table.missing_count(name) < reading.table.rows:
        return ColumnOptions(type=wanted)
    # A few rows may all have labelled codes, or look like the month 10.2021.
    alike = (reading.format.kind, kind) in (("stata", "category"), ("spss", "category"), ("text", "date"))
    return ColumnOptions(type=wanted) if wanted == "number" and alike else None
