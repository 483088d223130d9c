"""Leaving out the rows that lack a value or have no weight."""

from collections.abc import Sequence
from itertools import filterfalse

import numpy as np

from batten import limits
from batten.arrays import Flags, Ints
from batten.data.table import Table
from batten.design.rounding import steadied
from batten.errors import DataError, Notice, listed, quoted
from batten.results.common import Rows


def complete_rows(
    table: Table, names: Sequence[str], weights: str | None = None, trials: str | None = None
) -> tuple[Table, Rows, list[Notice], Ints]:
    """Drops the rows that lack one of `names` or have no weight or no trials. Also says which were kept.

    A column that varies only by rounding in those comes back constant."""
    for name in filterfalse(table.types.__contains__, names):
        table.type_of(name)
    _check_magnitudes(table, names)
    lacking = table.missing(names)
    weightless = _zeros(table, weights, "Weights") & ~lacking
    untried = _zeros(table, trials, "Trials") & ~lacking & ~weightless
    kept = np.flatnonzero(~(lacking | weightless | untried))
    rows = Rows(used=len(kept), dropped=table.rows - len(kept))
    if not table.rows:
        raise DataError("The data has no rows.")
    if not rows.dropped:
        return steadied(table, names), rows, [], kept
    gappy = sorted((name for name in names if table.missing_count(name)), key=table.missing_count, reverse=True)
    causes = [f"{int(lacking.sum()):,} with no value in {listed(gappy)}"] if gappy else []
    causes += [f"{int(weightless.sum()):,} with a weight of 0"] if weightless.any() else []
    causes += [f"{int(untried.sum()):,} with no trials"] if untried.any() else []
    if not rows.used:
        raise DataError(f"No row is left to fit: {' and '.join(causes)}.")
    message = f"Left out {rows.dropped:,} of {table.rows:,} rows: {' and '.join(causes)}."
    return steadied(table.take(kept, names), names), rows, [Notice(code="rows-dropped", message=message)], kept


def _zeros(table: Table, name: str | None, what: str) -> Flags:
    if name is None:
        return np.zeros(table.rows, bool)
    w = table.numbers(name)
    for row in np.flatnonzero(w < 0)[:1]:
        raise DataError(
            f"{what} cannot be negative, but {quoted(name)} is {w[row]:g} in row {table.places(row) + 1:,}."
        )
    return np.asarray(w == 0)


def _check_magnitudes(table: Table, names: Sequence[str]) -> None:
    size = np.maximum(np.abs(table.extent.low), np.abs(table.extent.high))
    extreme = (size > limits.MAGNITUDE) | ((size > 0) & (size < 1 / limits.MAGNITUDE))
    for name in names if extreme.any() else ():
        if name in table.slots and extreme[table.slots[name]]:
            raise DataError(
                f"Column {quoted(name)} reaches {size[table.slots[name]]:g}. Change its units so that its largest "
                f"value lies between {1 / limits.MAGNITUDE:g} and {limits.MAGNITUDE:g}."
            )
