"""Parquet files. A column that cannot be a number, a date or words is left out."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import polars as pl
from pydantic import ValidationError

from batten import limits
from batten.data.files.formats.typed import WORDS, Variable, declared, read_variables
from batten.data.files.interpret import Reading
from batten.data.files.options import Format, ReadOptions
from batten.data.frames.parquet import KEY, Declarations, Declared
from batten.errors import FileError, LimitError, Notice, listed, quoted

_NANOSECONDS = pl.Datetime("ns")
_UUID_BYTES, _DECIMAL_DIGITS = 16, 38

# Without these, Polars panics at a zone such as +05:30 and at an interval, which it can then name but not load.
os.environ.update(POLARS_IGNORE_TIMEZONE_PARSE_ERROR="1", POLARS_IMPORT_INTERVAL_AS_STRUCT="1")
pl.Config.reload_env_vars()


@contextmanager
def _or_damaged() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        if "LogicalType" in str(error):
            raise FileError(
                "The Parquet file is damaged, or has a column of a new type such as VARIANT. Save it without that."
            ) from None
        raise FileError("The Parquet file is damaged or cut off, and cannot be read. Save it again.") from None


def _scan(content: Path | bytes, schema: dict[str, pl.DataType] | None = None) -> pl.LazyFrame:
    """Of the columns in `schema`. Polars would read some names in an expression as patterns."""
    casts = pl.ScanCastOptions(datetime_cast="nanosecond-downcast")
    return pl.scan_parquet(
        content, glob=False, hive_partitioning=False, schema=schema, cast_options=casts, extra_columns="ignore"
    )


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
    return _listed(parquet_rows(raw, 0, None, options, max_bytes), raw)


@_or_damaged()
def _listed(reading: Reading, raw: bytes) -> Reading:
    """An enum's first level is its baseline."""
    labels = dict(reading.table.labels)
    for name, dtype in _scan(raw).collect_schema().items() if labels else ():
        if isinstance(dtype, pl.Enum) and name in labels:
            labels[name] = labels[name].listed_as(dtype.categories.to_list())
    return replace(reading, table=replace(reading.table, labels=labels)) if labels else reading


def _declarations(content: Path | bytes) -> dict[str, Declared] | None:
    """Those of a table that the client sent. An imported file has none."""
    text = pl.read_parquet_metadata(BytesIO(content)).get(KEY) if isinstance(content, bytes) else None
    with suppress(ValidationError):
        return None if text is None else Declarations.model_validate_json(text).columns
    return None


def parquet_rows(content: Path | bytes, first: int, count: int | None, options: ReadOptions, max_bytes: int) -> Reading:
    with _or_damaged():
        schema = (whole := _scan(content)).collect_schema()
        wanted = {name: dtype for name, dtype in schema.items() if _may_serve(dtype)}
        scan = whole if len(wanted) == len(schema) else _scan(content, wanted)
        loaded = zip(wanted, _load(content, scan, first, count) if wanted else [], strict=True)
        columns = {name: plain for name, one in loaded if (plain := _plain(one.alias("c"))) is not None}
        _require_text_within(columns, max_bytes)
        told = _declarations(content)
    cautions = []
    if left_out := [name for name in schema if name not in columns]:
        message = f"Left out {listed(left_out, 20)}: lists, records, intervals and other such types cannot be fitted."
        cautions = [Notice(code="column-left-out", message=message)]
        if not columns:
            raise FileError(f"The file has no column that can be read. {message}")
    variables = {name: _variable(one) for name, one in columns.items()}
    if told is not None:
        own = (told.keys() & variables.keys()) - options.columns.keys()
        variables |= {name: _as_told(variables[name], told[name]) for name in own}
        options = options.model_copy(update={"fault_codes": bool(options.fault_codes)})
    reading = read_variables(variables, options, Format(kind="parquet"))
    return replace(reading, warnings=cautions + reading.warnings)


def _variable(column: pl.Series) -> Variable:
    return Variable(
        column, facts=declared(column.dtype.categories.to_list()) if isinstance(column.dtype, pl.Enum) else {}
    )


def _as_told(variable: Variable, told: Declared) -> Variable:
    if variable.values.dtype not in WORDS:
        return (
            replace(variable, facts={"shown_as": "time"})
            if told.timed and variable.values.dtype.is_float()
            else variable
        )
    facts = {"remark": told.remark} if told.remark and told.type == "text" else {}
    return replace(variable, type=told.type, facts={**variable.facts, **facts}, verbatim=True)


def _may_serve(dtype: pl.DataType) -> bool:
    """What an extension's numbers mean, such as those of pandas's periods, is not known."""
    if isinstance(dtype, pl.BaseExtension):
        return dtype.ext_storage() in (pl.String, pl.Binary) or dtype.ext_name() == "arrow.bool8"
    if isinstance(dtype, pl.Decimal):
        return (dtype.precision or 0) <= _DECIMAL_DIGITS
    return not dtype.is_nested()


def _load(content: Path | bytes, scan: pl.LazyFrame, first: int, count: int | None) -> list[pl.Series]:
    columns = scan.slice(first, count).collect().get_columns()
    if far := {one.name: pl.Datetime("us") for one in columns if _overflowed(one)}:
        return _scan(content, dict(scan.collect_schema()) | far).slice(first, count).collect().get_columns()
    return columns


def _overflowed(column: pl.Series) -> bool:
    """Polars reads Spark's timestamps in nanoseconds, and any outside the years 1678 to 2262 as the last there is."""
    return column.dtype == _NANOSECONDS and column.to_physical().max() == 2**63 - 1


def _plain(column: pl.Series) -> pl.Series | None:
    """As numbers, dates or words, if it can be."""
    if column.dtype.is_numeric():
        return column
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
        column = column != 0 if column.dtype == pl.Int8 else column
    if isinstance(dtype := column.dtype, pl.Datetime) and dtype.time_zone:
        # It is stored in UTC, so its zone need not be one that Polars knows.
        return column.to_physical().cast(pl.Datetime(dtype.time_unit))
    return _text(column) if dtype == pl.Binary else column


def _text(column: pl.Series) -> pl.Series | None:
    """Some programs store words as bytes, and Polars gives a UUID so."""
    with suppress(pl.exceptions.PolarsError):
        if not column.drop_nulls().head(100).cast(pl.String).str.contains(r"[\x00-\x08]").any():
            return column.cast(pl.String)
    if (column.bin.size() != _UUID_BYTES).any():
        return None
    return column.bin.encode("hex").str.replace("(.{8})(.{4})(.{4})(.{4})", "${1}-${2}-${3}-${4}-")


def _text_bytes(column: pl.Series) -> int:
    return int((column.str if column.dtype == pl.String else column.cat).len_bytes().cast(pl.Int64).sum())


def _require_text_within(columns: dict[str, pl.Series], max_bytes: int) -> None:
    """A label is stored once, however many rows have it."""
    sizes = {name: _text_bytes(one) for name, one in columns.items() if one.dtype in WORDS}
    if sum(sizes.values()) > max_bytes:
        name = max(sizes, key=sizes.__getitem__)
        raise LimitError(
            f"The file unpacks to more than the limit of {max_bytes:,} bytes: column {quoted(name)} holds "
            f"{sizes[name]:,} bytes of text. Save the file without it, or raise BATTEN_MAX_UPLOAD_BYTES."
        )
