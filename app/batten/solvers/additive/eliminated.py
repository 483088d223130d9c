"""A penalised fit with random effects for many levels, in time and memory linear in the rows and the levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.solvers.additive.arrow import Arrow, LevelColumns
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.deviance_sums import Answer, DesignRows, RowBlock, lift_of
from batten.solvers.glm.linear_fit import ColumnSpace
from batten.solvers.glm.penalised import PenalisedFit, PenalisedProblem


@dataclass(frozen=True)
class LevelEffects:
    """One random term's effect at each level. Its error is that of the ordinary coefficients times -`pulls`, plus
    `roots` times q independent errors of unit variance, which the terms of one level share."""

    values: Floats
    pulls: Floats
    roots: Floats


class LevelRows(DesignRows):
    """The last 2q columns of `rows` only carry each row's level and value, for each of q random terms."""

    form: Arrow

    def __init__(self, rows: DesignRows, form: Arrow) -> None:
        self._rows, self.form = rows, form
        self.n, self.family, self.floor, self.level = rows.n, rows.family, rows.floor, rows.level

    def total(self, function: Callable[[RowBlock], Answer], merge: Callable[[Sequence[Answer]], Answer]) -> Answer:
        return self._rows.total(partial(_with_levels, self.form, function), merge)

    def take(self, columns: Ints) -> DesignRows:
        raise NotImplementedError

    def orthonormal(self, free: Flags) -> tuple[ColumnSpace, DesignRows]:
        raise NotImplementedError


def _with_levels(form: Arrow, function: Callable[[RowBlock], Answer], block: RowBlock) -> Answer:
    carried = block.columns.take(slice(form.p, None)).matrix()
    columns = LevelColumns(form, block.columns.take(slice(form.p)), carried[0].astype(np.int64), carried[1::2])
    return function(RowBlock(cast(Columns, columns), block.likelihood))


class EliminatedProblem(PenalisedProblem):
    """`rows` are as `LevelRows` takes them, and `diagonals` has their ordinary columns alone. The smoothing
    `parameters` of the random terms, whose rows of it are 0, are ridges on the effects of all the `levels`."""

    form: Arrow

    def __init__(self, rows: DesignRows, diagonals: Floats, parameters: Ints, levels: int) -> None:
        self._parameters, self._levels = parameters, levels
        super().__init__(rows, diagonals)

    def _arrange(self, rows: DesignRows, diagonals: Floats) -> None:
        q, free = len(self._parameters), self._free
        self._space, mixed = rows.orthonormal(np.append(free, np.zeros(2 * q, bool)))
        self.lift = lift_of(self._space, free)
        self.form = Arrow(len(self.lift), self._levels, q)
        self.rows, ridges = LevelRows(mixed, self.form), np.zeros((len(diagonals), q))
        ridges[self._parameters, np.arange(q)] = 1
        self.diagonals = np.hstack([self._reordered(diagonals), np.tile(ridges, self._levels)])

    def effects(self, trial: PenalisedFit, point: Floats) -> list[tuple[LevelEffects, float]]:
        """Of each random term, in the caller's coordinates, with its df. `point` has the coefficients."""
        (_, pulls, roots), p, q = self.form.parts(trial.root), self.form.p, self.form.q
        kept, theirs = self.lift.any(axis=0), np.zeros((len(pulls), self.lift.shape[1]))
        theirs[:, kept] = pulls @ np.linalg.inv(self.lift[:, kept]).T
        df = trial.df
        return [
            (LevelEffects(point[p + k :: q].copy(), theirs[k::q], roots[:, :, k].copy()), float(df[p + k :: q].sum()))
            for k in range(q)
        ]
