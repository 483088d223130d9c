"""The rows of a fit, when its table is read a block at a time."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.block_reader import BlockReader
from batten.data.table import Cell, Table, label_of
from batten.executor import Answer
from batten.families.likelihood import Family, Likelihood
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.deviance_sums import DesignRows, RowBlock, RowsInMemory, added, lift_of, null_point
from batten.solvers.glm.least_squares import ColumnSpace, triangle_of
from batten.threads import blocks


@dataclass(frozen=True)
class BlockSums:
    """The rest is filled in by `summed`. `level` is the intercept-only fit, and `constant` that of a `Likelihood`."""

    reader: BlockReader
    family: Family
    y: str
    event: Cell
    offset: str | None
    n: int
    level: float
    weight: float = 0.0
    constant: float = 0.0
    floor: float = 0.0
    null_deviance: float = 0.0
    rarer: float = np.inf

    def likelihood(self, part: Table) -> Likelihood:
        weights = self.reader.weights
        if self.event is None:
            y = part.numbers(self.y)
        else:
            levels, codes = part.levels(self.y)
            y = np.array([float(label_of(level) == label_of(self.event)) for level in levels])[codes]
        w = np.ones(part.rows) if weights is None else part.numbers(weights)
        return Likelihood(self.family, y, w, None if self.offset is None else part.numbers(self.offset))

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

    def summed(self) -> "BlockSums":
        weight, events, constant, fractions, count = self.total(_totals, added, [])
        mean = events / weight
        floor = {"gaussian": 0.0, "binomial": min(mean, 1 - mean), "poisson": mean}[self.family] * weight
        # Whole weights are counts of trials. Others say nothing of how many were seen.
        rarer = min(count, self.n - count) if fractions else min(events, weight - events)
        whole = replace(self, weight=weight, constant=constant, floor=floor, rarer=rarer)
        null = null_point(BlockRows(whole, _intercept, []), 1)
        return replace(whole, level=float(null.b[0]), null_deviance=max(null.deviance, 0.0))


def _on_block(whole: BlockSums, wanted: Sequence[str], function: Callable[[Table, Likelihood], Any], block: int) -> Any:
    part = whole.reader.read(block, wanted)[0]
    return function(part, whole.likelihood(part)) if part.rows else None


def _totals(_: Table, own: Likelihood) -> tuple[float, ...]:
    return (
        own.total_weight,
        float(own.w @ own.y),
        own.constant,
        float((own.w != np.floor(own.w)).any()),
        float(own.y.sum()),
    )


def _intercept(part: Table) -> Columns:
    return Dense(np.ones((1, part.rows)))


class BlockRows(DesignRows):
    """`design` makes a block's columns from its `inputs`. With `among`, only the rows that it picks count."""

    def __init__(
        self,
        whole: BlockSums,
        design: Callable[[Table], Columns],
        inputs: Sequence[str],
        among: Callable[[Table], Flags] | None = None,
    ) -> None:
        self.whole, self._design, self._inputs, self._among = whole, design, inputs, among
        self.n, self.family, self.floor, self.level = whole.n, whole.family, whole.floor, whole.level
        self._mix: Floats | None = None
        self.triangle: Floats = np.empty((0, 0))

    def total(self, function: Callable[[RowBlock], Answer], merge: Callable[[Sequence[Answer]], Answer]) -> Answer:
        return self.whole.total(
            partial(_on_columns, self._design, self._mix, self._among, function), merge, self._inputs
        )

    def factored(self) -> "BlockRows":
        """With the R of √w [X r] at the intercept-only fit, from which any choice of columns gets its frame."""
        other = copy(self)
        other.triangle = self.total(partial(_triangle, self.level), _stacked)
        return other

    def take(self, columns: Ints) -> DesignRows:
        """Of a `factored` design. For the Gaussian family that R is all there is to know, so no pass follows."""
        triangle = self.triangle[:, columns]
        if self.family == "gaussian":
            y = self.triangle[:, -1] + self.level * self.triangle[:, 0]
            return RowsInMemory(
                Dense(triangle.T.copy()), Likelihood("gaussian", y, np.ones(len(y))), self.n, self.level
            )
        other = copy(self)
        other._mix, other.triangle = np.eye(self.triangle.shape[1] - 1)[columns], triangle
        return other

    def orthonormal(self, free: Flags) -> tuple[ColumnSpace, DesignRows]:
        assert self._mix is not None
        frame, other = ColumnSpace.of(self.triangle[:, free]), copy(self)
        other._mix = lift_of(frame, free) @ self._mix
        return frame, other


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


def _triangle(level: float, block: RowBlock) -> Floats:
    r, w = block.likelihood.working(np.full(block.columns.shape[1], level))
    return _stacked([triangle_of(block.columns.on(rows).matrix(), w[rows], r[rows]) for rows in blocks(len(w), 2**15)])


def _stacked(triangles: Sequence[Floats]) -> Floats:
    return np.asarray(np.linalg.qr(np.vstack(triangles), mode="r"))
