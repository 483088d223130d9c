"""Some rows of a table in blocks, which stand in for it wherever sums will not do."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from batten import limits
from batten.arrays import Ints
from batten.data.block_reader import BlockReader
from batten.data.blocks import concatenated
from batten.data.table import Table

SUBSAMPLE_CELLS = 4_000_000
_MOST_CODES, _RUN = 1001, 250


class Subsample(NamedTuple):
    """`even` has every so many rows. `rare` has others that hold an extreme, or a level."""

    even: list[Table]
    rare: Table
    used: int
    passed: int

    @property
    def table(self) -> Table:
        return concatenated([*self.even, self.rare])


def _notable(table: Table, coded: Sequence[str], names: Sequence[str]) -> Ints:
    if not table.rows:
        return np.empty(0, np.int64)
    if len(table.types) > len(names):
        table = table.take(np.arange(table.rows), names)
    levels: dict[str, Any] = {name: one.codes for name, one in table.labels.items()}
    levels |= {name: table.numbers(name) for name in coded if name in table.slots}
    most = dict.fromkeys(coded, limits.RANDOM_LEVELS + 1)
    firsts = [np.unique(own, return_index=True)[1][: most.get(name, _MOST_CODES)] for name, own in levels.items()]
    return np.unique(np.concatenate([table.block.argmin(axis=1), table.block.argmax(axis=1), *firsts]))


def _from_block(
    reader: BlockReader, names: Sequence[str], coded: Sequence[str], step: int, run: int, block: int
) -> Subsample:
    part, passed = reader.read(block, names)
    # Scattered by the golden ratio, so that a cycle in the rows does not hide.
    even = (part.places(np.arange(part.rows)) // run * 0.6180339887498949) % 1 * step < 1
    notable = _notable(part, coded, reader.names)
    chosen, rare = (part.take(rows, names) for rows in (np.flatnonzero(even), notable[~even[notable]]))
    return Subsample([chosen], rare, part.rows, passed)


def _together(coded: Sequence[str], names: Sequence[str], parts: Sequence[Subsample]) -> Subsample:
    rare, even = concatenated([part.rare for part in parts]), [one for part in parts for one in part.even]
    return Subsample(
        even,
        rare.take(_notable(rare, coded, names)),
        sum(part.used for part in parts),
        sum(part.passed for part in parts),
    )


def draw_subsample(reader: BlockReader, coded: Sequence[str], spare: Sequence[str] | None = None) -> Subsample:
    """Rows to learn terms from and to draw: all of them, if they are few enough. `coded` number columns are labels.

    To learn the noise too it takes any `spare` columns, and its rows come in runs of neighbours.
    """
    names, run = [*reader.names, *(spare or ())], 1 if spare is None else _RUN
    step = -(-sum(reader.table.sizes) * max(len(names), 8) // SUBSAMPLE_CELLS)
    found: Subsample | None = reader.total(
        partial(_from_block, reader, names, coded, step, run), partial(_together, coded, reader.names), len(names)
    )
    assert found is not None
    return found
