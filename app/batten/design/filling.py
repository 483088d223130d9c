"""What stands in for a missing value: a number column's mean, or a level of its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, count

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.table import ColumnType, Labels, Table, label_of

# From a matrix and its held-out rows, the matrix of that fold.
Refill = Callable[[Floats, Ints], Floats]


def known_means(values: Floats, known: Flags, otherwise: Floats | float) -> Floats:
    """Of each row of a matrix. Rounding never takes one outside the values, so a constant column stays constant."""
    counts = known.sum(axis=1)
    means = values.sum(axis=1, where=known) / counts.clip(min=1)
    ends = values.min(axis=1, where=known, initial=np.inf), values.max(axis=1, where=known, initial=-np.inf)
    return np.where(counts > 0, means.clip(*ends), otherwise)


def missing_level(levels: Iterable[str]) -> str:
    """A name that none of these labels has, in any letter case."""
    taken = {level.strip().casefold() for level in levels}
    return next(name for name in chain(["(missing)"], (f"(missing {k})" for k in count(2))) if name not in taken)


@dataclass(frozen=True)
class Filling:
    """For each column, a number or the name of a level. Number codes that get a level become labels."""

    values: Mapping[str, float | str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.values)

    @classmethod
    def of_numbers(cls, table: Table, names: Sequence[str]) -> "Filling":
        """A column that has no value gets 0, and so is constant."""
        values = table.stack(names)
        return cls(dict(zip(names, known_means(values, ~np.isnan(values), 0.0).tolist(), strict=True)))

    def types(self, given: Mapping[str, ColumnType]) -> Mapping[str, ColumnType]:
        """Those of a table once it is filled."""
        coded = [
            name for name, one in self.values.items() if isinstance(one, str) and given.get(name, "text") != "text"
        ]
        return {**given, **dict.fromkeys(coded, "category")} if coded else given

    def holes(self, table: Table) -> dict[str, int]:
        """How many values it fills in each column that has any."""
        counts = {name: table.missing_count(name) for name in self.values if name in table.types}
        return {name: found for name, found in counts.items() if found}

    def filled(self, table: Table) -> Table:
        if not self.values:
            return table
        own = {name: value for name, value in self.values.items() if name in table.types}
        levels = {name: _with_level(table, name, value) for name, value in own.items() if isinstance(value, str)}
        numbers = [name for name in table.slots if name not in levels]
        block, means = table.stack(numbers), np.array([own.get(name, np.nan) for name in numbers], np.float64)
        block = np.where(np.isnan(block), means[:, None], block)
        labels, times = {**table.labels, **levels}, table.times.difference(levels)
        return Table(self.types(table.types), block, labels, table.remarks, table.origin, times=times)


def _with_level(table: Table, name: str, level: str) -> Labels:
    """It comes last, so that it is no category's baseline."""
    if name in table.labels:
        levels, codes = list(table.labels[name].levels), table.labels[name].codes
    else:
        found, places = table.levels(name)
        levels, codes = list(map(label_of, found)), places.astype(np.int32)
    levels += [level] * (level not in levels)
    return Labels(np.where(codes < 0, np.int32(levels.index(level)), codes), levels)


@dataclass(frozen=True)
class Holes:
    """Where a matrix of columns × rows was filled: `flags` has a row for each of the `places` in it."""

    places: Ints
    flags: Flags

    def means(self, matrix: Floats, held_out: Ints | None = None) -> Floats:
        """A column that has no value in the other rows is constant there, whatever fills it."""
        known, values = ~self.flags, matrix[self.places]
        if held_out is not None:
            known[:, held_out] = False
        return known_means(values, known, values[np.arange(len(values)), self.flags.argmax(axis=1)])

    def filled(self, matrix: Floats, means: Floats) -> Floats:
        matrix = matrix.copy()
        matrix[self.places] = np.where(self.flags, means[:, None], matrix[self.places])
        return matrix

    def without(self, matrix: Floats, held_out: Ints) -> Floats:
        """All the rows, filled with the means of those that are not held out."""
        return self.filled(matrix, self.means(matrix, held_out))


@dataclass(frozen=True, kw_only=True)
class FilledTable(Table):
    """It remembers what its `filling` put in, so that a fold can learn its own means. `flags` has a row for each of the
    `gappy` number columns."""

    filling: Filling
    gappy: Sequence[str]
    flags: Flags

    @classmethod
    def of(cls, table: Table, filling: Filling) -> "FilledTable":
        gappy = [name for name, value in filling.values.items() if not isinstance(value, str)]
        return cls._around(filling.filled(table), filling, gappy, np.isnan(table.stack(gappy)))

    @classmethod
    def _around(cls, own: Table, filling: Filling, gappy: Sequence[str], flags: Flags) -> "FilledTable":
        parts = own.types, own.block, own.labels, own.remarks, own.origin
        return cls(*parts, times=own.times, filling=filling, gappy=gappy, flags=flags)

    def take(self, rows: Ints, names: Iterable[str] | None = None) -> "FilledTable":
        part = super().take(rows, names)
        kept = np.array([name in part.types for name in self.gappy], bool)
        return self._around(part, self.filling, list(compress(self.gappy, kept)), self.flags[:, rows][kept])

    def means(self) -> Floats:
        """Of the `gappy` columns, in these rows alone."""
        return Holes(self.slots_of(self.gappy), self.flags).means(self.block)

    def refilled(self, means: Floats) -> "FilledTable":
        return replace(self, block=Holes(self.slots_of(self.gappy), self.flags).filled(self.block, means), orders=None)


def refill_of(table: Table, columns: Sequence[str]) -> Refill | None:
    """For a matrix of the table's rows that starts with these number columns, if any of them was filled."""
    if not isinstance(table, FilledTable):
        return None
    places = {name: place for place, name in enumerate(columns)}
    kept = np.array([name in places for name in table.gappy], bool)
    found = np.array([places[name] for name in compress(table.gappy, kept)], np.int64)
    return Holes(found, table.flags[kept]).without if len(found) else None
