"""The typed table that every fit reads."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from batten import limits
from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.errors import ColumnError, UnknownColumnError, hint, quoted
from batten.threads import CORES, spread

ColumnType = Literal["number", "category", "date", "datetime", "text"]
Cell = float | str | None

SECONDS_A_DAY = 86_400
_LONG = 50_000


@dataclass(frozen=True)
class Labels:
    """A column of words: `codes` index `levels`, and -1 is missing. The first level is the baseline: they are in
    code-point order, unless a data frame or a Parquet enum lists them. `order` is that of grades, if declared."""

    codes: NDArray[np.int32]
    levels: Sequence[str]
    order: Sequence[str] | None = None

    @classmethod
    def of(cls, words: pl.Series, known: Sequence[str] | None = None) -> "Labels":
        levels = words.drop_nulls().unique().sort() if known is None else pl.Series(known, dtype=pl.String)
        codes = words.cast(pl.Enum(levels)).to_physical().cast(pl.Int32).fill_null(-1)
        return cls(codes.to_numpy(), known or levels.to_list())

    def listed_as(self, order: Sequence[str]) -> "Labels":
        """With its levels in a declared order, if that has them all."""
        places = {level: place for place, level in enumerate(self.levels)}
        levels = [level for level in dict.fromkeys(order) if level in places]
        if len(levels) < len(places):
            return self
        codes = np.append(np.argsort([places[level] for level in levels]), -1).astype(np.int32)
        return Labels(codes[self.codes], levels, levels)

    def words(self) -> pl.Series:
        return pl.Series([*self.levels, None], dtype=pl.String).gather(self.codes)

    def cells(self) -> list[Cell]:
        return [self.levels[code] if code >= 0 else None for code in self.codes.tolist()]

    @staticmethod
    def kind(levels: int, present: int) -> ColumnType:
        """Words that mostly do not repeat, such as names, are text."""
        return "category" if levels <= min(max(20, present // 2), limits.LEVELS) else "text"

    @property
    def type(self) -> ColumnType:
        return self.kind(len(self.levels), int(np.count_nonzero(self.codes >= 0)))


class Extent(NamedTuple):
    """One entry per row of a table's block. `low` and `high` are NaN where every value is missing."""

    missing: Ints
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Table:
    """Numbers, dates (in days) and datetimes (in seconds) share one `block`, a row of it for each such column in the
    order of `types`, with NaN for missing. `remarks` say why a column that looks like numbers or dates is text.
    `times` are the numbers that count seconds, and are shown as times.
    If it was taken from another table, `origin` has each row's place in the first of that line."""

    types: Mapping[str, ColumnType]
    block: Floats
    labels: Mapping[str, Labels]
    remarks: Mapping[str, str] = field(default_factory=dict)
    origin: Ints | None = None
    orders: dict[str, tuple[Ints, Floats]] | None = None
    times: frozenset[str] = frozenset()

    @property
    def rows(self) -> int:
        return int(self.block.shape[1])

    @cached_property
    def slots(self) -> dict[str, int]:
        return {name: slot for slot, name in enumerate(name for name in self.types if name not in self.labels)}

    @cached_property
    def extent(self) -> Extent:
        low, high = self.block.min(axis=1, initial=np.inf), self.block.max(axis=1, initial=-np.inf)
        missing, gappy = np.zeros(len(low), np.int64), np.flatnonzero(np.isnan(low))
        if len(gappy):
            part = self.block[gappy]
            missing[gappy] = np.isnan(part).sum(axis=1)
            low[gappy], high[gappy] = np.fmin.reduce(part, axis=1), np.fmax.reduce(part, axis=1)
        return Extent(missing, low, high)

    def ordered_as(self, orders: Mapping[str, Sequence[str]]) -> "Table":
        labels = {name: replace(one, order=one.order or orders.get(name)) for name, one in self.labels.items()}
        return replace(self, labels=labels) if orders else self

    def for_one_fit(self) -> "Table":
        """The same table, with room to keep its columns' sorted `orders` for as long as the fit takes."""
        table = replace(self, orders={})
        vars(table).update(slots=self.slots, extent=self.extent)
        return table

    def type_of(self, name: str) -> ColumnType:
        if name not in self.types:
            raise UnknownColumnError(f"No column {quoted(name)}. {hint(name, self.types)}")
        return self.types[name]

    def numbers(self, name: str) -> Floats:
        if self.type_of(name) in ("category", "text"):
            levels = self.labels[name].levels
            found = f"labels such as {quoted(levels[0])}" if levels else "labels"
            raise ColumnError(self.remarks.get(name, f"Column {quoted(name)} holds {found}, and numbers are needed."))
        column: Floats = self.block[self.slots[name]]
        return column

    def require_values(self, names: Iterable[str]) -> None:
        """Refuses a data frame's column of lists or the like, which has a remark and no values."""
        for name in filter(self.remarks.__contains__, names if self.remarks else ()):
            if name in self.labels and not self.labels[name].levels:
                raise ColumnError(self.remarks[name])

    def slots_of(self, names: Sequence[str]) -> Ints:
        return np.fromiter(map(self.slots.__getitem__, names), np.int64, len(names))

    def stack(self, names: Sequence[str]) -> Floats:
        """Number columns as rows of a matrix, which is a view if they are neighbours."""
        slots = self.slots_of(names)
        if len(slots) and (np.diff(slots) == 1).all():
            return self.block[slots[0] : slots[-1] + 1]
        return self.block[slots]

    def missing_count(self, name: str) -> int:
        if name in self.labels:
            return int(np.count_nonzero(self.labels[name].codes < 0))
        return int(self.extent.missing[self.slots[name]])

    @cached_property
    def usable(self) -> list[str]:
        """The columns that have any value, but for text."""
        rows, counts = self.rows, dict(zip(self.slots, self.extent.missing.tolist(), strict=True))
        counts |= {name: self.missing_count(name) for name in self.labels}
        return [name for name, kind in self.types.items() if kind != "text" and counts[name] < rows]

    def missing(self, names: Iterable[str]) -> Flags:
        """The rows that lack a value in any of these columns."""
        lacking = np.zeros(self.rows, dtype=bool)
        for name in names if self.labels or self.extent.missing.any() else ():
            if name in self.labels:
                lacking |= self.labels[name].codes < 0
            elif self.extent.missing[self.slots[name]]:
                lacking |= np.isnan(self.block[self.slots[name]])
        return lacking

    def take(self, rows: Ints, names: Iterable[str] | None = None) -> "Table":
        types = self.types if names is None else {name: self.types[name] for name in names}
        slots = np.array([self.slots[name] for name in types if name not in self.labels], dtype=np.int64)
        block = self.block.take(rows, axis=1) if names is None else self.block[slots[:, None], rows]
        labels = {name: replace(one, codes=one.codes[rows]) for name, one in self.labels.items() if name in types}
        return Table(types, np.ascontiguousarray(block), labels, self.remarks, self.places(rows), times=self.times)

    def places(self, rows: Ints) -> Ints:
        """Where these rows are in the data as it was given."""
        return rows if self.origin is None else self.origin[rows]

    def levels(self, name: str) -> tuple[list[Cell], Ints]:
        """The distinct values of any column in sorted order, and each row's place among them (-1 if missing)."""
        kind = self.type_of(name)
        values = self.labels[name].codes if name in self.labels else self.numbers(name)
        present = ~self.missing([name])
        distinct, inverse = np.unique(values[present], return_inverse=True)
        codes = np.full(self.rows, -1)
        codes[present] = inverse
        if name in self.labels:
            return [self.labels[name].levels[int(code)] for code in distinct], codes
        return cells(distinct.astype(np.float64), kind), codes

    def add_to(self, digest: Any) -> None:
        """Feeds a hash the names, types and values."""
        digest.update(json.dumps([self.rows, list(self.types.items())]).encode())
        for name in self.types:
            if name in self.labels:
                digest.update(json.dumps(list(self.labels[name].levels)).encode())
                digest.update(self.labels[name].codes.astype("<i4"))
            else:
                values = self.numbers(name)
                # NaN and 0 each have several spellings in bits.
                digest.update(np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8", copy=False))

    def cells(self, name: str) -> list[Cell]:
        if name in self.labels:
            return self.labels[name].cells()
        return cells(self.numbers(name), self.types[name])


def cells(values: Floats, kind: ColumnType) -> list[Cell]:
    """Values as JSON holds them. Dates that fall within a day, such as a knot's, come with their time."""
    present = np.isfinite(values)
    shown: list[Cell] = values.tolist()
    if kind in ("date", "datetime"):
        seconds = np.where(present, values, 0) * (SECONDS_A_DAY if kind == "date" else 1)
        whole = np.floor(seconds)
        micro = whole.astype(np.int64) * 10**6 + np.round((seconds - whole) * 1e6).astype(np.int64)
        unit: Literal["D", "s", "us"] = "us" if (micro % 10**6).any() else "s"
        if kind == "date" and not (seconds % SECONDS_A_DAY).any():
            unit = "D"
        shown = np.datetime_as_string(micro.astype("datetime64[us]"), unit=unit).tolist()
    return shown if present.all() else [cell if there else None for cell, there in zip(shown, present, strict=True)]


def label_of(cell: Cell | bool) -> str:
    """How a value reads as a label: 2.0 is '2'."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float | int):
        return repr(float(cell) + 0.0).removesuffix(".0")
    return str(cell)


def places_of(wanted: str, labels: Sequence[str]) -> list[int]:
    """Of that very label; or else of those that differ from it only in letter case and outer spaces."""
    return [i for i, one in enumerate(labels) if one == wanted] or [
        i for i, one in enumerate(labels) if one.casefold() == wanted.strip().casefold()
    ]


def assemble(
    columns: Mapping[str, tuple[ColumnType, Floats | pl.Series | Labels]],
    rows: int,
    remarks: Mapping[str, str] | None = None,
    times: frozenset[str] = frozenset(),
) -> Table:
    labels = {name: values for name, (_, values) in columns.items() if isinstance(values, Labels)}
    numbers = [values for _, values in columns.values() if not isinstance(values, Labels)]
    block = np.empty((len(numbers), rows))

    def fill(slots: range) -> None:
        for slot in slots:
            values = numbers[slot]
            if isinstance(values, pl.Series):
                # A chunk at a time, since joining them first would copy the column twice.
                floats = values if values.dtype == pl.Float64 else values.cast(pl.Float64)
                chunks = floats.get_chunks() if rows > _LONG else [floats]
                np.concatenate([chunk.to_numpy() for chunk in chunks], out=block[slot])
            else:
                block[slot] = values

    threads = CORES if rows > _LONG else 1
    spread(fill, [range(first, len(numbers), threads) for first in range(threads)])
    return Table({name: kind for name, (kind, _) in columns.items()}, block, labels, remarks or {}, times=times)
