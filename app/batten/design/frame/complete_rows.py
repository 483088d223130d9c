"""Leaving out the rows that lack a value or have no weight."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import filterfalse

import numpy as np

from batten import limits
from batten.arrays import Flags, Ints
from batten.data.block_reader import BlockReader
from batten.data.table import Table
from batten.design.rounding import steadied
from batten.errors import DataError, Notice, listed, quoted
from batten.results.common import Rows


def complete_rows(
    table: Table,
    names: Sequence[str],
    weights: str | None = None,
    trials: str | None = None,
    spared: Collection[str] = (),
    timeless: Mapping[str, Flags] | None = None,
) -> tuple[Table, Rows, list[Notice], Ints]:
    """Drops the rows that lack one of `names`, have no weight or trials, or are `timeless`. Says which were kept.

    The `spared` columns may lack values. One that varies only by rounding in those rows comes back constant."""
    for name in filterfalse(table.types.__contains__, names):
        table.type_of(name)
    table.require_values(names)
    _check_magnitudes(table, names)
    needed = list(filterfalse(set(spared).__contains__, names)) if spared else names
    lacking = table.missing(needed)
    weightless = _zeros(table, weights, "Weights") & ~lacking
    untried = _zeros(table, trials, "Trials") & ~lacking & ~weightless
    lost = lacking | weightless | untried
    idle = {}
    for cause, own in (timeless or {}).items():
        idle[cause], lost = int((own & ~lost).sum()), lost | own
    kept = np.flatnonzero(~lost)
    rows = Rows(used=len(kept), dropped=table.rows - len(kept))
    if not table.rows:
        raise DataError("The data has no rows.")
    if not rows.dropped:
        return steadied(table, names), rows, [], kept
    counts = {name: count for name in needed if (count := table.missing_count(name))}
    rows, gappy = Rows.counting(rows.used, rows.dropped, counts), sorted(counts, key=counts.__getitem__, reverse=True)
    causes = [f"{int(lacking.sum()):,} with no value in {listed(gappy)}"] if gappy else []
    causes += [f"{int(weightless.sum()):,} with a weight of 0"] if weightless.any() else []
    causes += [f"{int(untried.sum()):,} with no trials"] if untried.any() else []
    causes += [f"{count:,} that {cause}" for cause, count in idle.items() if count]
    if not rows.used:
        raise DataError(f"No row is left to fit: {' and '.join(causes)}.")
    message = f"Left out {rows.dropped:,} of {table.rows:,} rows: {' and '.join(causes)}."
    return steadied(table.take(kept, names), names), rows, [Notice(code="rows-dropped", message=message)], kept


def usable_rows(table: Table, names: Iterable[str], weights: str | None, trials: str | None) -> Flags:
    return ~(table.missing(names) | _zeros(table, weights, "Weights") | _zeros(table, trials, "Trials"))


def count_holes(reader: BlockReader, names: Sequence[str]) -> dict[str, int]:
    """Among the rows of a table in blocks that pass `where`. It takes a pass over these columns."""
    every = BlockReader(reader.table, [], reader.where, None)
    counts = every.total(partial(_holes_of_block, every, names), _added, len(names)) if names else None
    return {name: count for name, count in zip(names, counts or (), strict=False) if count}


def _holes_of_block(reader: BlockReader, names: Sequence[str], block: int) -> list[int]:
    return list(map(reader.read(block, names)[0].missing_count, names))


def _added(parts: Sequence[list[int]]) -> list[int]:
    return list(map(sum, zip(*parts, strict=True)))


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
