"""Tables to and from Polars frames whose columns already have types, as Parquet's do."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from batten.errors import FileError, quoted
from batten.table.model import ColumnType, Labels, Table


def from_frame(frame: pl.DataFrame, names: list[str]) -> Table:
    """Polars reads some names as patterns, so a frame's columns go by position and the user's `names` stay apart."""
    types: dict[str, ColumnType] = {}
    labels: dict[str, Labels] = {}
    numbers: list[pl.Series] = []
    for name, column in zip(names, frame.get_columns(), strict=True):
        dtype = column.dtype
        if dtype.is_numeric() or dtype == pl.Null:
            types[name] = "number"
            numbers.append(column if dtype == pl.Float64 else column.cast(pl.Float64))
        elif dtype == pl.Date:
            types[name] = "date"
            numbers.append(column.to_physical().cast(pl.Float64))
        elif dtype == pl.Datetime:
            types[name] = "datetime"
            numbers.append(column.dt.epoch("us") / 1e6)
        elif dtype == pl.Duration:
            types[name] = "number"
            numbers.append(column.dt.total_microseconds() / 1e6)
        elif dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Time):
            labels[name] = Labels.of(column.cast(pl.String))
            types[name] = labels[name].type
        else:
            raise FileError(f"Column {quoted(name)} holds values of type {dtype}. Save the file without it.")
    block = np.empty((len(numbers), frame.height))
    for values, column in zip(block, numbers, strict=True):
        values[:] = column.to_numpy()
    table = Table(types, block, labels)
    for slot in np.flatnonzero(np.isinf(table.extent.low) | np.isinf(table.extent.high))[: 1 if frame.height else 0]:
        row = int(np.flatnonzero(np.isinf(block[slot]))[0]) + 1
        name = list(table.slots)[slot]
        raise FileError(f"Column {quoted(name)} is infinite in row {row:,}. Leave the cell empty, or give a number.")
    return table


def to_frame(table: Table) -> pl.DataFrame:
    """The stored form: columns c0, c1, ... of doubles or strings."""
    return pl.DataFrame(
        [
            table.labels[name].words().alias(f"c{i}")
            if name in table.labels
            else pl.Series(f"c{i}", table.numbers(name))
            for i, name in enumerate(table.types)
        ]
    )


def from_stored(frame: pl.DataFrame, types: Mapping[str, ColumnType], remarks: Mapping[str, str]) -> Table:
    table = from_frame(frame, list(types))
    return Table(types, table.block, table.labels, remarks)
