"""Leaving out the rows that lack a value or have no weight."""

from collections.abc import Sequence
from itertools import filterfalse

import numpy as np

from batten import limits
from batten.arrays import Ints
from batten.data.table import Table
from batten.errors import DataError, Notice, listed, quoted
from batten.results.common import Rows


def complete_rows(
    table: Table, names: Sequence[str], weights: str | None = None
) -> tuple[Table, Rows, list[Notice], Ints]:
    """Drops the rows that lack one of `names` or have no weight. Also says which were kept."""
    for name in filterfalse(table.types.__contains__, names):
        table.type_of(name)
    _check_magnitudes(table, names)
    lacking = table.missing(names)
    weightless = np.zeros_like(lacking)
    if weights is not None:
        w = table.numbers(weights)
        if (w < 0).any():
            row = int(np.argmax(w < 0))
            number = table.places(np.array([row]))[0] + 1
            raise DataError(f"Weights cannot be negative, but {quoted(weights)} is {w[row]:g} in row {number:,}.")
        weightless = (w == 0) & ~lacking
    kept = np.flatnonzero(~(lacking | weightless))
    rows = Rows(used=len(kept), dropped=table.rows - len(kept))
    if not table.rows:
        raise DataError("The data has no rows.")
    if not rows.dropped:
        return table, rows, [], kept
    gappy = sorted((name for name in names if table.missing_count(name)), key=table.missing_count, reverse=True)
    causes = [f"{int(lacking.sum()):,} with no value in {listed(gappy)}"] if gappy else []
    causes += [f"{int(weightless.sum()):,} with a weight of 0"] if weightless.any() else []
    if not rows.used:
        raise DataError(f"No row is left to fit: {' and '.join(causes)}.")
    message = f"Left out {rows.dropped:,} of {table.rows:,} rows: {' and '.join(causes)}."
    return table.take(kept, names), rows, [Notice(code="rows-dropped", message=message)], kept


def _check_magnitudes(table: Table, names: Sequence[str]) -> None:
    size = np.maximum(np.abs(table.extent.low), np.abs(table.extent.high))
    extreme = (size > limits.MAGNITUDE) | ((size > 0) & (size < 1 / limits.MAGNITUDE))
    for name in names if extreme.any() else ():
        if name in table.slots and extreme[table.slots[name]]:
            raise DataError(
                f"Column {quoted(name)} reaches {size[table.slots[name]]:g}. Change its units so that its largest "
                f"value lies between {1 / limits.MAGNITUDE:g} and {limits.MAGNITUDE:g}."
            )
