"""Uploaded Parquet, whose columns have their types already."""

import io
from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl

from batten import limits
from batten.data.files.columns import TypedColumn
from batten.data.files.grid import Grid, unique_names
from batten.data.files.interpret import Reading, finish, type_columns
from batten.data.files.options import Format, ReadOptions
from batten.data.files.spelling import EXACT
from batten.errors import FileError, quoted

DAMAGED = "The Parquet file is damaged or cut off, and cannot be read. Save it again."


def _typed(name: str, column: pl.Series) -> TypedColumn | None:
    """None for a column of words. A duration counts in seconds."""
    dtype = column.dtype
    if dtype.is_numeric() or dtype == pl.Null:
        return TypedColumn("number", column)
    if dtype == pl.Date:
        return TypedColumn("date", column.to_physical())
    if dtype == pl.Datetime:
        return TypedColumn("datetime", column.dt.epoch("us") / 1e6)
    if dtype == pl.Duration:
        return TypedColumn("number", column.dt.total_microseconds() / 1e6)
    if dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Time):
        return None
    raise FileError(f"Column {quoted(name)} holds values of type {dtype}. Save the file without it.")


def _words(column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric():
        numbers = column.fill_nan(None) if column.dtype.is_float() else column
        return (EXACT + numbers.cast(pl.String).str.strip_suffix(".0")).fill_null("")
    return (column.dt.total_seconds() if column.dtype == pl.Duration else column).cast(pl.String).fill_null("")


def read_parquet(raw: bytes, options: ReadOptions) -> Reading:
    try:
        width = len(pl.read_parquet_schema(io.BytesIO(raw)))
        rows = pl.scan_parquet(raw).select(pl.len()).collect().item()
        limits.require(width, limits.COLUMNS, "columns", "Split the file.")
        limits.require(rows, limits.ROWS, "rows", "Split the file.")
        limits.require(rows * width, limits.DESIGN_CELLS, "cells", "Split the file.")
        # Polars reads some names as patterns, so columns are reached by position alone.
        columns = pl.read_parquet(raw).get_columns()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise FileError(DAMAGED) from None
    return from_columns(columns, options)


def from_columns(columns: list[pl.Series], options: ReadOptions) -> Reading:
    rows = len(columns[0]) if columns else 0
    if not rows:
        raise FileError("The file has no data rows.")
    names = unique_names([column.name for column in columns])
    columns = [column.alias("c") for column in columns]
    typed = [_typed(name, column) for name, column in zip(names, columns, strict=True)]
    retyped = {name for name, own in options.columns.items() if own.type}
    known = {
        j: one
        for j, one in enumerate(typed)
        if one and names[j] not in retyped and not (options.missing and one.type == "number")
    }
    # Strings stay labels unless the caller says otherwise: the file chose that type.
    labels = {name for name, one in zip(names, typed, strict=True) if one is None} - retyped
    grid = Grid(1 + np.arange(rows), lambda wanted: pl.concat([_words(columns[j]) for j in wanted]), known, labels)
    form = Format(kind="parquet", missing=options.missing)
    options = options.model_copy(update={"missing": options.missing or []})
    reading = finish(dict(zip(names, type_columns(grid, names, options, form), strict=True)), rows, form, options)
    extent = reading.table.extent
    infinite = set(compress(reading.table.slots, np.isinf(extent.low) | np.isinf(extent.high)))
    if not infinite:
        return reading
    # As text, an infinite value is a dirty cell like any other.
    grid = replace(grid, known={j: one for j, one in known.items() if names[j] not in infinite})
    return finish(dict(zip(names, type_columns(grid, names, options, form), strict=True)), rows, form, options)
