"""The rows of `at`, matched to the columns of a fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from batten import limits
from batten.arrays import Floats, Ints
from batten.core.likelihood import Family, inverse_link
from batten.errors import ColumnError, Notice, hint, quoted
from batten.methods.request import Columns
from batten.results.common import Predictions, Values
from batten.results.predictors import Predictor
from batten.table.inline import read_inline
from batten.table.model import SECONDS_A_DAY, ColumnType, Labels, Table, assemble, label_of


@dataclass(frozen=True)
class NewRows:
    """`table` holds the complete rows, which sit at `places` among all `count`."""

    table: Table
    places: Ints
    count: int
    offset: Floats

    def fill(self, values: Floats) -> Values:
        """One value for each row of `at`, undefined where the row is incomplete."""
        whole = np.full(self.count, np.nan)
        whole[self.places] = values
        filled: Values = whole.tolist()
        return filled


def read_new_rows(
    at: Columns, fitted: Table, predictors: Sequence[str], offset: str | None = None, field: str = "at"
) -> NewRows:
    names = list(dict.fromkeys([*predictors, *([] if offset is None else [offset])]))
    for name in names:
        if name not in at:
            near = hint(name, at).replace("Did you mean", "Is it").replace("Choose from", "It has") if at else ""
            raise ColumnError(f"'{field}' needs the column {quoted(name)}. {near}".rstrip())
    limits.require(len(at[names[0]]), limits.NEW_ROWS, f"rows in '{field}'", "Send them in several requests.")
    given = read_inline({name: at[name] for name in names}, field)
    table = assemble({name: _matched(given, at[name], name, fitted.types[name], field) for name in names}, given.rows)
    places = np.flatnonzero(~table.missing(names))
    table = table.take(places)
    return NewRows(table, places, given.rows, np.zeros(len(places)) if offset is None else table.numbers(offset))


def _matched(
    given: Table, raw: Sequence[object], name: str, wanted: ColumnType, field: str
) -> tuple[ColumnType, Floats | Labels]:
    kind = given.types[name]
    if wanted in ("category", "text"):
        if name in given.labels:
            return wanted, given.labels[name]
        found = zip(raw, given.cells(name), strict=True)
        words = [None if cell is None else value if isinstance(value, str) else label_of(cell) for value, cell in found]
        return wanted, Labels.of(pl.Series(words, dtype=pl.String))
    if given.missing_count(name) == given.rows:
        return wanted, np.full(given.rows, np.nan)
    if kind == wanted:
        return wanted, given.numbers(name)
    if {kind, wanted} == {"date", "datetime"}:
        return wanted, given.numbers(name) * SECONDS_A_DAY if kind == "date" else given.numbers(name) / SECONDS_A_DAY
    needs = "numbers" if wanted == "number" else "ISO 8601 dates, like 2024-12-31"
    example = next(cell for cell in given.cells(name) if cell is not None)
    raise ColumnError(
        f"In '{field}', column {quoted(name)} must hold {needs}, but it holds {quoted(label_of(example))}."
    )


def predict_means(predictor: Predictor, new: NewRows, family: Family, warnings: list[Notice]) -> Predictions:
    """For a method that has no bands."""
    warnings += predictor.cautions(new.table)
    link = predictor.link(new.table) + new.offset
    return Predictions(mean=new.fill(inverse_link(family, link)), link=new.fill(link))
