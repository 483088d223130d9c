"""The rows of a fit, when its table is read a block at a time."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.block_reader import BlockReader
from batten.data.table import Cell, Table, label_of
from batten.design.frame.trials import shares_of_trials
from batten.executor import Answer
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.deviance_sums import DesignRows, RowBlock, lift_of
from batten.solvers.glm.linear_fit import ColumnSpace


@dataclass(frozen=True)
class BlockSums:
    """What a pass needs, and so what is sent to a cluster's workers. `level` and `floor` are as in `DesignRows`."""

    reader: BlockReader
    family: Family
    y: str
    event: Cell
    offset: str | None
    n: int
    level: float = 0.0
    floor: float = 0.0
    log_offset: bool = False

    def likelihood(self, part: Table) -> Likelihood:
        weights, trials = self.reader.weights, self.reader.trials
        if trials is not None:
            y = shares_of_trials(part, self.y, trials)
        elif self.event is None:
            y = part.numbers(self.y)
        else:
            levels, codes = part.levels(self.y)
            y = np.array([float(label_of(level) == label_of(self.event)) for level in levels])[codes]
        w = np.ones(part.rows) if weights is None else part.numbers(weights)
        w = w if trials is None else w * part.numbers(trials)
        offset = None if self.offset is None else part.numbers(self.offset)
        return self.family.likelihood(y, w, np.log(offset) if offset is not None and self.log_offset else offset)

    def total(
        self,
        function: Callable[[Table, Likelihood], Answer | None],
        merge: Callable[[Sequence[Answer]], Answer],
        columns: Sequence[str],
    ) -> Answer:
        wanted = [*columns, self.y, *([] if self.offset is None else [self.offset])]
        found = self.reader.total(partial(_on_block, self, wanted, function), merge, len(wanted))
        assert found is not None
        return found


def _on_block(sums: BlockSums, wanted: Sequence[str], function: Callable[[Table, Likelihood], Any], block: int) -> Any:
    part = sums.reader.read(block, wanted)[0]
    return function(part, sums.likelihood(part)) if part.rows else None


class BlockRows(DesignRows):
    """`design` makes a block's columns from its `inputs`. With `among`, only the rows that it picks count."""

    def __init__(
        self,
        sums: BlockSums,
        design: Callable[[Table], Columns],
        inputs: Sequence[str],
        among: Callable[[Table], Flags] | None = None,
    ) -> None:
        self.sums, self._design, self._inputs, self._among = sums, design, inputs, among
        self.n, self.family, self.floor, self.level = sums.n, sums.family, sums.floor, sums.level
        self._mix: Floats | None = None

    def total(self, function: Callable[[RowBlock], Answer], merge: Callable[[Sequence[Answer]], Answer]) -> Answer:
        return self.sums.total(
            partial(_on_columns, self._design, self._mix, self._among, function), merge, self._inputs
        )

    def take(self, columns: Ints) -> DesignRows:
        other, width = copy(self), self.triangle.shape[1] - 1
        other.triangle = self.triangle[:, [*columns, width]]
        other._mix = np.eye(width)[columns] if self._mix is None else self._mix[columns]
        return other

    def orthonormal(self, free: Flags) -> tuple[ColumnSpace, DesignRows]:
        space, other = ColumnSpace.of(self.triangle[:, :-1][:, free]), copy(self)
        other._mix = lift_of(space, free) if self._mix is None else lift_of(space, free) @ self._mix
        return space, other


def _on_columns(
    design: Callable[[Table], Columns],
    mix: Floats | None,
    among: Callable[[Table], Flags] | None,
    function: Callable[[RowBlock], Any],
    part: Table,
    own: Likelihood,
) -> Any:
    if among is not None:
        rows = np.flatnonzero(among(part))
        part, own = part.take(rows), own.take(rows)
    if not part.rows:
        return None
    columns = design(part)
    return function(RowBlock(columns if mix is None else columns.mixed(mix), own))


def intercept_column(part: Table) -> Columns:
    return Dense(np.ones((1, part.rows)))
