"""From columns that have their types already, as in Parquet, Stata, SPSS and SAS files, to a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from batten import limits
from batten.data.files.column_types import type_columns
from batten.data.files.columns import TypedColumn
from batten.data.files.interpret import Reading, finish
from batten.data.files.options import ColumnOptions, Format, ReadOptions
from batten.data.files.shape.grid import Grid, unique_names
from batten.data.files.spelling import EXACT
from batten.data.identifiers import TOO_LONG, too_long
from batten.data.table import SECONDS_A_DAY, ColumnType, Labels
from batten.errors import FileError, Notice

# The years 1 to 9999, in days from 1970.
_FIRST_DAY, _DAY_AFTER = -719_162, 2_932_897
_TICKS = {"ms": 10**3, "us": 10**6, "ns": 10**9}
WORDS = pl.String, pl.Categorical, pl.Enum


@dataclass(frozen=True)
class Variable:
    """A column, and what else its file says of it. Words are of `type`, unless the caller gives another. If they
    are `verbatim`, they are not trimmed or merged."""

    values: pl.Series
    type: ColumnType | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)
    warning: Notice | None = None
    verbatim: bool = False


def declared(order: list[str]) -> dict[str, Any]:
    """The fact of an order of labels, if they could be a response's classes."""
    return {"order": [label[:200] for label in order]} if 2 < len(order) <= limits.CLASSES else {}


def _far(column: pl.Series) -> pl.Series:
    """Which dates lie outside the years that can be written. Some programs store 'infinity' so."""
    a_day = SECONDS_A_DAY * _TICKS[column.dtype.time_unit] if isinstance(column.dtype, pl.Datetime) else 1
    return ~(column.to_physical() // a_day).is_between(_FIRST_DAY, _DAY_AFTER, "left").fill_null(True)


def _has_far_dates(column: pl.Series) -> bool:
    return column.dtype in (pl.Date, pl.Datetime) and _far(column).any()


def _typed(column: pl.Series) -> TypedColumn | None:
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
    return None


def _digits(column: pl.Series) -> pl.Series:
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String).str.replace(r"\.0+$", "")


def _words(column: pl.Series) -> pl.Series:
    if _has_far_dates(column):
        far = _far(column)
        return pl.select(pl.when(~far).then(column)).to_series().cast(pl.String).set(far, "out of range").fill_null("")
    if column.dtype.is_numeric():
        return (EXACT + _digits(column)).fill_null("")
    return (column.dt.total_seconds() if column.dtype == pl.Duration else column).cast(pl.String).fill_null("")


def read_variables(variables: Mapping[str, Variable], options: ReadOptions, form: Format) -> Reading:
    """Their series must not bear the file's names, some of which Polars would read as patterns."""
    if not any(len(one.values) for one in variables.values()):
        raise FileError("The file has no data rows.")
    named = dict(zip(unique_names(list(variables)), variables.values(), strict=True))
    reading = _read(named, options, form)
    extent = reading.table.extent
    large = compress(reading.table.slots, np.maximum(-extent.low, extent.high) >= TOO_LONG)
    spelt = {name: found for name in large if (found := _spelt_out(name, named[name], options))}
    return _read(named | spelt, options, form) if spelt else reading


def _spelt_out(name: str, variable: Variable, options: ReadOptions) -> Variable | None:
    """As text, an infinite value is a dirty cell like any other, and a long whole number keeps its digits."""
    values = variable.values
    if values.dtype.is_float():
        return replace(variable, values=_words(values), type="number") if values.is_infinite().any() else None
    if not values.dtype.is_numeric() or options.columns.get(name, ColumnOptions()).type:
        return None
    if (digits := _digits(values)).str.contains(".", literal=True).any():
        return None
    return replace(variable, values=digits, type="text", facts={"remark": too_long(name)})


def _read(variables: Mapping[str, Variable], options: ReadOptions, form: Format) -> Reading:
    names, columns = list(variables), [one.values for one in variables.values()]
    rows, typed = len(columns[0]), list(map(_typed, columns))
    retyped = {name for name, own in options.columns.items() if own.type}
    retyped |= {name for name, one in variables.items() if one.type == "number"}
    # As text, a date out of range is a dirty cell like any other.
    retyped |= set(compress(names, map(_has_far_dates, columns)))
    known = {
        j: one
        for j, one in enumerate(typed)
        if one and names[j] not in retyped and not (options.missing and one.type == "number")
    }
    known |= {
        j: TypedColumn(one.type, Labels.of(one.values.cast(pl.String)))
        for j, one in enumerate(variables.values())
        if one.verbatim and one.type and not options.missing
    }
    # Strings stay labels unless the caller says otherwise: the file chose that type.
    labels = {name for name, one in zip(names, typed, strict=True) if one is None} - retyped
    own = {
        name: options.columns.get(name, ColumnOptions()).model_copy(update={"type": variables[name].type})
        for name in labels
        if variables[name].type
    }
    grid = Grid(1 + np.arange(rows), lambda wanted: pl.concat([_words(columns[j]) for j in wanted]), known, labels)
    form = form.model_copy(update={"missing": options.missing})
    options = options.model_copy(update={"missing": options.missing or [], "columns": options.columns | own})
    found = dict(zip(names, type_columns(grid, names, options, form), strict=True))
    for one, variable in zip(found.values(), variables.values(), strict=True):
        if variable.facts or variable.warning:
            one.facts, one.warning = {**variable.facts, **one.facts}, variable.warning or one.warning
    return finish(found, rows, form, options)
