"""Uploaded Parquet, whose columns have their types already."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl

from batten import limits
from batten.data.files.columns import TypedColumn
from batten.data.files.grid import Grid, unique_names
from batten.data.files.interpret import Reading, finish, type_columns
from batten.data.files.options import Format, ReadOptions
from batten.data.files.spelling import EXACT
from batten.data.table import SECONDS_A_DAY
from batten.errors import FileError, LimitError, quoted

# The years 1 to 9999, in days from 1970.
_FIRST_DAY, _DAY_AFTER = -719_162, 2_932_897
_TICKS = {"ms": 10**3, "us": 10**6, "ns": 10**9}


def _far(column: pl.Series) -> pl.Series:
    """Which dates lie outside the years that can be written. Some programs store 'infinity' so."""
    a_day = SECONDS_A_DAY * _TICKS[column.dtype.time_unit] if isinstance(column.dtype, pl.Datetime) else 1
    return ~(column.to_physical() // a_day).is_between(_FIRST_DAY, _DAY_AFTER, "left").fill_null(True)


def _has_far_dates(column: pl.Series) -> bool:
    return column.dtype in (pl.Date, pl.Datetime) and _far(column).any()


def _typed(name: str, column: pl.Series) -> TypedColumn | None:
    """None for a column of words. A time or a duration counts in seconds."""
    dtype = column.dtype
    if dtype.is_numeric() or dtype == pl.Null:
        return TypedColumn("number", column)
    if dtype == pl.Date:
        return TypedColumn("date", column.to_physical())
    if dtype == pl.Datetime:
        return TypedColumn("datetime", column.dt.epoch("us") / 1e6)
    if dtype in (pl.Duration, pl.Time):
        ticks = _TICKS[getattr(dtype, "time_unit", "ns")]
        return TypedColumn("number", column.to_physical().to_numpy() / ticks, facts={"shown_as": "time"})
    if dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean):
        return None
    raise FileError(f"Column {quoted(name)} holds values of type {dtype}. Save the file without it.")


def _words(column: pl.Series) -> pl.Series:
    if _has_far_dates(column):
        far = _far(column)
        return pl.select(pl.when(~far).then(column)).to_series().cast(pl.String).set(far, "out of range").fill_null("")
    if column.dtype.is_numeric():
        numbers = column.fill_nan(None) if column.dtype.is_float() else column
        return (EXACT + numbers.cast(pl.String).str.strip_suffix(".0")).fill_null("")
    return (column.dt.total_seconds() if column.dtype == pl.Duration else column).cast(pl.String).fill_null("")


@contextmanager
def _or_damaged() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise FileError("The Parquet file is damaged or cut off, and cannot be read. Save it again.") from None


def _scan(content: Path | bytes, schema: dict[str, pl.DataType] | None = None) -> pl.LazyFrame:
    casts = pl.ScanCastOptions(datetime_cast="nanosecond-downcast")
    return pl.scan_parquet(content, glob=False, hive_partitioning=False, schema=schema, cast_options=casts)


@_or_damaged()
def parquet_shape(content: Path | bytes) -> tuple[int, int]:
    whole = _scan(content)
    rows, width = whole.select(pl.len()).collect().item(), len(whole.collect_schema())
    limits.require(width, limits.COLUMNS, "columns", "Split the file.")
    return rows, width


def read_parquet(raw: bytes, options: ReadOptions, max_bytes: int) -> Reading:
    rows, width = parquet_shape(raw)
    limits.require(rows, limits.ROWS, "rows", "Split the file.")
    limits.require(rows * width, limits.DESIGN_CELLS, "cells", "Split the file.")
    return parquet_rows(raw, 0, None, options, max_bytes)


def parquet_rows(content: Path | bytes, first: int, count: int | None, options: ReadOptions, max_bytes: int) -> Reading:
    with _or_damaged():
        # Polars reads some names as patterns, so columns are reached by position alone.
        columns = _scan(content).slice(first, count).collect().get_columns()
        if any(map(_overflowed, columns)):
            schema = {one.name: pl.Datetime("us") if _overflowed(one) else one.dtype for one in columns}
            columns = _scan(content, schema).slice(first, count).collect().get_columns()
        _require_text_within(columns, max_bytes)
    return _from_columns(columns, options)


def _overflowed(column: pl.Series) -> bool:
    """Polars reads Spark's timestamps in nanoseconds, and any outside the years 1678 to 2262 as the last there is."""
    return column.dtype == pl.Datetime("ns") and column.to_physical().max() == 2**63 - 1


def _text_bytes(column: pl.Series) -> int:
    return int((column.str if column.dtype == pl.String else column.cat).len_bytes().cast(pl.Int64).sum())


def _require_text_within(columns: list[pl.Series], max_bytes: int) -> None:
    """A label is stored once, however many rows have it."""
    labels = (one for one in columns if one.dtype in (pl.String, pl.Categorical, pl.Enum))
    sizes = {one.name: _text_bytes(one.alias("c")) for one in labels}
    if sum(sizes.values()) > max_bytes:
        name = max(sizes, key=sizes.__getitem__)
        raise LimitError(
            f"The file unpacks to more than the limit of {max_bytes:,} bytes: column {quoted(name)} holds "
            f"{sizes[name]:,} bytes of text. Save the file without it, or raise BATTEN_MAX_UPLOAD_BYTES."
        )


def _from_columns(columns: list[pl.Series], options: ReadOptions) -> Reading:
    rows = len(columns[0]) if columns else 0
    if not rows:
        raise FileError("The file has no data rows.")
    names = unique_names([column.name for column in columns])
    columns = [column.alias("c") for column in columns]
    typed = [_typed(name, column) for name, column in zip(names, columns, strict=True)]
    retyped = {name for name, own in options.columns.items() if own.type}
    # As text, a date out of range is a dirty cell like any other.
    retyped |= set(compress(names, map(_has_far_dates, columns)))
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
