"""Passes over a table in blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.data.where import Clause, columns_tested
from batten.errors import DataError, quoted
from batten.executor import Answer, fan_out
from batten.threads import blocks

_RUNS, _CELLS_A_SECOND = 32, 5e7


@dataclass(frozen=True)
class BlockReader:
    """Gives a block's rows that pass `where`, have a value in all of `names`, and have some weight and trials."""

    table: BlockTable
    names: Sequence[str]
    where: Sequence[Clause]
    weights: str | None
    trials: str | None = None

    def read(self, block: int, wanted: Sequence[str]) -> tuple[Table, int]:
        """Also says how many passed `where`."""
        gappy = [name for name in self.names if name in self.table.gappy]
        sizes = {what: name for what, name in (("Weights", self.weights), ("Trials", self.trials)) if name is not None}
        needed = [*wanted, *gappy, *columns_tested(self.where), *sizes.values()]
        part = self.table.read(block, list(dict.fromkeys(needed)))
        met = np.logical_and.reduce([np.ones(part.rows, bool), *(clause.met(part) for clause in self.where)])
        kept = met & ~part.missing(gappy)
        for what, name in sizes.items():
            w = part.numbers(name)
            for row in np.flatnonzero(met & (w < 0))[:1]:
                raise DataError(
                    f"{what} cannot be negative, but {quoted(name)} is {w[row]:g} in row {part.places(row) + 1:,}."
                )
            kept &= w > 0
        return part if kept.all() else part.take(np.flatnonzero(kept)), int(met.sum())

    def total(
        self, function: Callable[[int], Answer | None], merge: Callable[[Sequence[Answer]], Answer], width: int
    ) -> Answer | None:
        """One pass, of `width` columns. Blocks are merged in runs that depend on the table alone, so that sums round
        the same wherever they are made. A block with no rows answers None."""
        count = len(self.table.sizes)
        runs = [range(part.start, part.stop) for part in blocks(count, -(-count // _RUNS))]
        found = fan_out(_run, (function, merge), runs, 0.3, sum(self.table.sizes) * width / _CELLS_A_SECOND)
        return _merged(merge, found)


def _merged(merge: Callable[[Sequence[Answer]], Answer], found: Sequence[Answer | None]) -> Answer | None:
    real = [one for one in found if one is not None]
    return merge(real) if len(real) > 1 else next(iter(real), None)


def _run(shared: tuple[Callable[[int], Any], Callable[[Sequence[Any]], Any]], run: range) -> Any:
    (function, merge), total = shared, None
    for block in run:
        total = _merged(merge, [total, function(block)])
    return total
