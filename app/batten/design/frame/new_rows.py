"""New rows, matched to the columns of a fit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
import polars as pl
from pydantic import WithJsonSchema

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.identifiers import holds_identifiers
from batten.data.inline import read_inline
from batten.data.table import SECONDS_A_DAY, ColumnType, Labels, Table, assemble, label_of
from batten.data.times import parse_times
from batten.design.filling import Filling
from batten.design.terms.expression import is_label
from batten.errors import ColumnError, Notice, counted, hint, listed, quoted
from batten.results.common import Values

# The values are checked a column at a time when the table is built, which is quicker and gives better messages.
InlineValue = Annotated[Any, WithJsonSchema({"type": ["number", "string", "boolean", "null"]})]
InlineColumns = dict[str, list[InlineValue]]


@dataclass(frozen=True)
class NewRows:
    """`table` holds the complete rows, which sit at `places` among all `count`. They may have `weights`.

    `given` has all the rows, and the columns that they need, if some are incomplete."""

    table: Table
    places: Ints
    count: int
    offset: Floats
    weights: Floats | None = None
    given: "GivenRows | None" = None

    def filled(self, filling: Filling, warnings: list[Notice]) -> "NewRows":
        """With the rows that this completes."""
        if not filling:
            return self
        if self.given is None:
            return replace(self, table=filling.filled(self.table))
        table, needed = self.given.table, self.given.needed
        if holes := filling.holes(table):
            filled = counted(sum(holes.values()), "missing value")
            message = f"In the new rows, filled {filled} of {listed(list(holes))} as in the fit."
            warnings.append(Notice(code="values-filled", message=message))
        if lacking := [name for name in needed if name not in filling.values and table.missing_count(name)]:
            message = f"The fit has nothing to fill {listed(lacking)} with, so rows that lack that have no prediction."
            warnings.append(Notice(code="unseen-level", message=message))
        return replace(self, **vars(self.given._replace(table=filling.filled(table)).complete()))

    def fill(self, values: Floats) -> Values:
        """One value for each row asked about, undefined where the row is incomplete."""
        whole = values
        if len(self.places) < self.count:
            whole = np.full(self.count, np.nan)
            whole[self.places] = values
        filled: Values = whole.tolist()
        return filled


class GivenRows(NamedTuple):
    table: Table
    needed: Sequence[str]
    offset: str | None
    weights: str | None
    log_offset: bool = False

    def complete(self) -> NewRows:
        table, count = self.table, self.table.rows
        gappy = table.labels or np.isnan(table.block).any()
        places = np.flatnonzero(~table.missing(self.needed)) if gappy else np.arange(count)
        if self.log_offset:
            places = places[table.numbers(str(self.offset))[places] > 0]
        if lost := len(places) < count:
            table = table.take(places)
        shift = np.zeros(table.rows) if self.offset is None else table.numbers(self.offset)
        shift = np.log(shift) if self.log_offset else shift
        weights = None if self.weights is None else table.numbers(self.weights)
        return NewRows(table, places, count, shift, weights, self if lost else None)


def read_new_rows(
    at: InlineColumns | Table,
    types: Mapping[str, ColumnType],
    predictors: Sequence[str],
    offset: str | None = None,
    weights: str | None = None,
    field: str = "at",
    optional: Collection[str] = (),
    times: frozenset[str] = frozenset(),
    log_offset: bool = False,
) -> NewRows:
    """`types` and `times` are those of the fitted columns. The column of `weights` may be absent, and so may the
    `optional` predictors or any of their values."""
    names = list(dict.fromkeys([*predictors, *([] if offset is None else [offset])]))
    present = at.types if isinstance(at, Table) else at
    weights = weights if weights is not None and weights in present else None
    table = match_columns(
        at,
        {name: types[name] for name in names} | ({} if weights is None else {weights: "number"}),
        field,
        optional,
        times,
    )
    needed = [name for name in names if name not in optional or name == offset]
    return GivenRows(table, needed, offset, weights, log_offset).complete()


def match_columns(
    at: InlineColumns | Table,
    types: Mapping[str, ColumnType],
    field: str,
    optional: Collection[str] = (),
    times: frozenset[str] = frozenset(),
) -> Table:
    """These columns of the new rows, each with the type that it had in the fit. An `optional` one may be absent, and
    then has no values."""
    if times:
        return replace(match_columns(_in_seconds(at, times & types.keys(), field), types, field, optional), times=times)
    present = at.types if isinstance(at, Table) else at
    if absent := [name for name in optional if name not in present]:
        there = {name: kind for name, kind in types.items() if name not in absent}
        return _with_blanks(match_columns(at, there, field, there.keys() & optional), types)
    for name in types:
        if name not in present:
            near = hint(name, present).replace("Did you mean", "Is it").replace("Choose from", "It has")
            raise ColumnError(f"'{field}' needs the column {quoted(name)}. {near if present else ''}".rstrip())
    # A model of the intercept alone takes its number of rows from any column.
    names = list(types or present)[: len(types) or 1]
    rows = at.rows if isinstance(at, Table) else max((len(at[name]) for name in names[:1]), default=0)
    limits.require(rows, limits.NEW_ROWS, f"rows in '{field}'", "Send them in several requests.")
    labels = {name for name, kind in types.items() if is_label(kind)}
    given = at if isinstance(at, Table) else read_inline({name: at[name] for name in names}, field, labels)
    given.require_values(types)
    if given.types == types:
        return given
    given = _with_codes(given, [name for name in optional if types.get(name) == "number" and name in given.labels])
    return assemble({name: _matched(given, name, kind, field) for name, kind in types.items()}, rows)


def _in_seconds(at: InlineColumns | Table, times: Collection[str], field: str) -> InlineColumns | Table:
    """A time may be written out, or be a number of seconds."""
    if not isinstance(at, Table):
        return at | {name: _seconds(at[name], name, field) for name in times if name in at}
    parts = {name: (kind, at.labels.get(name) or at.numbers(name)) for name, kind in at.types.items()}
    for name in (at.labels.keys() - at.remarks.keys()).intersection(times):
        parts[name] = "number", np.array(_seconds(at.cells(name), name, field), dtype=np.float64)
    return assemble(parts, at.rows, at.remarks)


def _seconds(values: Sequence[object], name: str, field: str) -> list[Any]:
    words = list(dict.fromkeys(value for value in values if isinstance(value, str) and value))
    if not words:
        return list(values)
    found = dict(zip(words, parse_times(words).tolist(), strict=True))
    for word in (word for word, seconds in found.items() if seconds != seconds):
        raise ColumnError(
            f"In '{field}', column {quoted(name)} must hold seconds or times, like 08:10, but it holds {quoted(word)}."
        )
    return [found.get(value) if isinstance(value, str) else value for value in values]


def _with_blanks(table: Table, types: Mapping[str, ColumnType]) -> Table:
    def column(name: str) -> Floats | Labels:
        if name in table.types:
            return table.labels.get(name) or table.numbers(name)
        return Labels(np.full(table.rows, -1, np.int32), []) if is_label(types[name]) else np.full(table.rows, np.nan)

    return assemble({name: (kind, column(name)) for name, kind in types.items()}, table.rows)


def _with_codes(table: Table, names: Sequence[str]) -> Table:
    """Where levels were numbers, a word such as "new" is a level that the fit did not see."""
    if not names:
        return table
    parts = {name: (kind, table.labels.get(name) or table.numbers(name)) for name, kind in table.types.items()}
    for name in names:
        parts[name] = "number", table.labels[name].words().cast(pl.Float64, strict=False).to_numpy()
    return assemble(parts, table.rows, table.remarks)


def _matched(given: Table, name: str, wanted: ColumnType, field: str) -> tuple[ColumnType, Floats | Labels]:
    kind = given.types[name]
    if wanted in ("category", "text"):
        if name in given.labels:
            return wanted, given.labels[name]
        words = [None if cell is None else label_of(cell) for cell in given.cells(name)]
        return wanted, Labels.of(pl.Series(words, dtype=pl.String))
    if kind == wanted:
        return wanted, given.numbers(name)
    if given.missing_count(name) == given.rows:
        return wanted, np.full(given.rows, np.nan)
    if {kind, wanted} == {"date", "datetime"}:
        return wanted, given.numbers(name) * SECONDS_A_DAY if kind == "date" else given.numbers(name) / SECONDS_A_DAY
    if wanted == "number" and (holds_identifiers(given, name) or (kind == "category" and given.labels[name].order)):
        numbers = given.labels[name].words().cast(pl.Float64, strict=False)
        if numbers.null_count() == given.missing_count(name):
            return wanted, numbers.to_numpy()
    if name in given.remarks:
        raise ColumnError(given.remarks[name])
    needs = "numbers" if wanted == "number" else "ISO 8601 dates, like 2024-12-31"
    example = next(cell for cell in given.cells(name) if cell is not None)
    raise ColumnError(
        f"In '{field}', column {quoted(name)} must hold {needs}, but it holds {quoted(label_of(example))}."
    )
