"""A table as a Parquet file: columns c0, c1, ... of doubles or strings. Their names and types are kept elsewhere."""

import json
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from batten.data.describe import Column, remarks_of, times_of
from batten.data.table import Labels, Table, assemble

# The metadata that has the levels of each column which lists them in an order of its own.
_LISTED = "batten.levels"


def write_table(table: Table, path: Path) -> None:
    columns = [
        table.labels[name].words().alias(f"c{j}") if name in table.labels else pl.Series(f"c{j}", table.numbers(name))
        for j, name in enumerate(table.types)
    ]
    listed = {name: list(one.levels) for name, one in table.labels.items() if one.order == one.levels}
    metadata = {_LISTED: json.dumps(listed)} if listed else None
    try:
        pl.DataFrame(columns).write_parquet(path, compression="uncompressed", statistics=False, metadata=metadata)
    except pl.exceptions.ComputeError as error:
        # This is how Polars reports a full disk.
        raise OSError(str(error).rpartition("error: ")[2].split(" (os ")[0]) from error


def read_table(path: Path, columns: Sequence[Column]) -> Table:
    frame = pl.read_parquet(path, glob=False)
    with path.open("rb") as file:
        listed = json.loads(pl.read_parquet_metadata(file).get(_LISTED, "{}"))

    def labels(name: str, words: pl.Series) -> Labels:
        return Labels.of(words).listed_as(listed[name]) if name in listed else Labels.of(words)

    parts = {
        column["name"]: (column["type"], labels(column["name"], values) if values.dtype == pl.String else values)
        for column, values in zip(columns, frame.get_columns(), strict=True)
    }
    orders = {column["name"]: column["order"] for column in columns if "order" in column}
    return assemble(parts, frame.height, remarks_of(columns), times_of(columns)).ordered_as(orders)
