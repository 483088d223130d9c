"""A file of new rows is read twice: by the usual rules, and with some columns as the text that it holds."""

from collections.abc import Mapping
from pathlib import Path

from batten.data.files.interpret import Reading
from batten.data.files.options import ColumnOptions, ReadOptions
from batten.data.files.read import OpenedFile
from batten.data.table import Labels


def read_with_text(
    path: Path, options: ReadOptions, max_bytes: int, types: Mapping[str, str], echo: bool
) -> tuple[Reading, dict[str, Labels]]:
    """The text is of the columns that are labels in `types` and, with `echo`, of those that `types` lacks."""
    file = OpenedFile(path, max_bytes)
    reading = file.read(options)
    table, form = reading.table, reading.format
    labels = [name for name in table.types if types.get(name) in ("category", "text")]
    unused = [name for name in table.types if name not in types] if echo else []
    names = [*labels, *(name for name in unused if form.kind == "text" or name in table.labels)]
    if not names:
        return reading, {}
    as_text = dict.fromkeys(names, ColumnOptions(type="text", merge_labels=False))
    same = {"encoding": form.encoding, "delimiter": form.delimiter, "header_row": form.header_row}
    text = file.read(options.model_copy(update=same | {"columns": as_text, "missing": []})).table
    if text.rows != table.rows or not as_text.keys() <= text.labels.keys():
        return reading, {}
    return reading, {name: text.labels[name] for name in names}
