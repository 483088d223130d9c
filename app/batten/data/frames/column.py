"""One column of a caller's, typed as its library declares it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from batten import limits
from batten.arrays import Floats
from batten.data.identifiers import TOO_LONG, too_long
from batten.data.inline import ISO, read_column
from batten.data.table import Cell, ColumnType, Labels, cells, label_of
from batten.errors import BattenError, quoted

_TICKS = {"ms": 10**3, "us": 10**6, "ns": 10**9}
# The years 1 to 9999, in seconds from 1970.
_FIRST_SECOND, _SECOND_AFTER = -62_135_596_800, 253_402_300_800


@dataclass(frozen=True)
class GivenColumn:
    """`timed` numbers count seconds. One that cannot be fitted has a `remark`, no values, and an `odd` cell that
    stands for them in JSON. `loose` labels are plain strings, which nothing declared to be labels."""

    type: ColumnType
    values: Floats | Labels
    remark: str | None = None
    timed: bool = False
    loose: bool = False
    odd: Any = None

    @property
    def rows(self) -> int:
        return len(self.values.codes if isinstance(self.values, Labels) else self.values)

    def cells(self) -> Sequence[Cell]:
        if self.odd is not None:
            return [self.odd] * self.rows
        return self.values.cells() if isinstance(self.values, Labels) else cells(self.values, self.type)

    def take(self, places: Any) -> "GivenColumn":
        """-1 is missing."""
        if isinstance(self.values, Labels):
            return replace(self, values=Labels(np.append(self.values.codes, np.int32(-1))[places], self.values.levels))
        return replace(self, values=np.append(self.values, np.nan)[places])

    def with_dates(self) -> "GivenColumn":
        """As in JSON, plain strings are dates if every one is a real date in ISO 8601."""
        if not (self.loose and isinstance(own := self.values, Labels) and own.levels):
            return self
        if not all(map(ISO.match, own.levels)):
            return self
        try:
            return GivenColumn(*read_column(own.levels, "")).take(own.codes)
        except BattenError:
            return self


@dataclass(frozen=True)
class Categories:
    """`codes` index the `kinds`, and -1 is missing. `ordered` says that those run from lowest to highest."""

    codes: Any
    kinds: GivenColumn
    ordered: bool

    def column(self) -> GivenColumn:
        """Its levels are those that occur, in the declared order."""
        if self.kinds.odd is not None:
            return self.kinds.take(self.codes)
        names = [None if cell is None else label_of(cell) for cell in self.kinds.cells()]
        used = np.unique(self.codes[self.codes >= 0]).tolist()
        levels = list(dict.fromkeys(name for code in used if (name := names[code]) is not None))
        place = {level: code for code, level in enumerate(levels)}
        codes = np.array([*(place.get(name or "", -1) for name in names), -1], np.int32)[self.codes]
        # pandas sorts words that it is given no order for, and high < low < medium is nobody's intention.
        declared = self.ordered or self.kinds.type == "number" or levels != sorted(levels)
        kind: ColumnType = "category" if len(levels) <= limits.LEVELS else "text"
        return GivenColumn(kind, Labels(codes, levels, levels if declared else None))


def unfit(name: str, rows: int, why: str, odd: Any = None) -> GivenColumn:
    """It is refused only by a fit that uses it."""
    return GivenColumn(
        "text", Labels(np.full(rows, -1, np.int32), []), f"Column {quoted(name)} {why}", odd=odd or [why]
    )


def unfit_type(name: str, rows: int, kind: object) -> GivenColumn:
    why = f"holds values of the type {kind}, and only numbers, dates and labels can be fitted."
    return unfit(name, rows, why, [str(kind)])


def of_floats(name: str, values: Floats) -> GivenColumn:
    for row in np.flatnonzero(np.isinf(values))[:1]:
        why = f"holds an infinite number in row {row + 1:,}. Make it missing, or leave the row out."
        return unfit(name, len(values), why, np.inf)
    return GivenColumn("number", values)


def of_seconds(name: str, seconds: Floats, kind: ColumnType = "datetime") -> GivenColumn:
    for row in np.flatnonzero((seconds < _FIRST_SECOND) | (seconds >= _SECOND_AFTER))[:1]:
        return unfit(name, len(seconds), f"holds a date outside the years 1 to 9999 in row {row + 1:,}.")
    return GivenColumn(kind, seconds / 86_400 if kind == "date" else seconds)


def of_words(words: pl.Series) -> GivenColumn:
    labels = Labels.of(words.replace("", None))
    return GivenColumn(labels.type, labels, loose=True)


def of_polars(name: str, series: pl.Series) -> GivenColumn | Categories:
    # Polars would read some names as patterns.
    series, dtype = series.alias("c"), series.dtype
    if dtype.is_numeric() or dtype == pl.Null:
        return _of_numbers(name, series)
    if dtype == pl.String:
        return of_words(series)
    if dtype == pl.Boolean:
        return GivenColumn("category", Labels.of(series.cast(pl.String)))
    if isinstance(dtype, pl.Enum):
        return Categories(
            series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy(), of_words(dtype.categories), True
        )
    if dtype == pl.Categorical:
        labels = Labels.of(series.cast(pl.String))
        return Categories(labels.codes, of_words(pl.Series(labels.levels, dtype=pl.String)), False)
    if dtype == pl.Date:
        return of_seconds(name, _floats(series.to_physical()) * 86_400, "date")
    if dtype not in (pl.Datetime, pl.Duration, pl.Time):
        return unfit_type(name, len(series), dtype.base_type())
    ticks, a_second = series.to_physical(), _TICKS[getattr(dtype, "time_unit", "ns")]
    if dtype != pl.Datetime:
        return GivenColumn("number", _floats(ticks) / a_second, timed=True)
    # A zone's moments are held in UTC. Nanoseconds since 1970 are too many for a double.
    return of_seconds(name, _floats(ticks // 1000) / 1e6 if a_second > 1e6 else _floats(ticks) / a_second)


def _floats(series: pl.Series) -> Floats:
    return (series if series.dtype == pl.Float64 else series.cast(pl.Float64)).to_numpy()


def _of_numbers(name: str, series: pl.Series) -> GivenColumn:
    values = _floats(series)
    if not series.dtype.is_float() and (np.abs(values) >= TOO_LONG).any():
        digits = series.cast(pl.String).str.replace(r"\.0+$", "")
        if not digits.str.contains(".", literal=True).any():
            return GivenColumn("text", Labels.of(digits), too_long(name, "Make them floats to round them."))
    return of_floats(name, values)
