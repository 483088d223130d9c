"""What the solvers of paths for classes have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.path.classes.losses import slope_sets
from batten.solvers.path.scaling import Scaling
from batten.solvers.path.solver import PathSolver, Solution


@dataclass(frozen=True)
class ClassSolution(Solution):
    """`index` runs through the columns once for each set of slopes. `levels` has each link's, in place of `level`."""

    levels: Floats = field(kw_only=True)

    def slopes(self, sets: int, columns: int) -> Floats:
        b = np.zeros(sets * columns)
        b[self.index] = self.values
        return b.reshape(sets, columns)


def among(rows: Likelihood, levels: Sequence[str]) -> tuple[Ints, Likelihood]:
    """The places of the rows that are of these classes; and those rows, as if there were no other class."""
    family = cast(Classes, rows.family)
    codes = np.array([levels.index(one) if one in levels else -1 for one in family.levels])[family.codes(rows)]
    kept = np.flatnonzero(codes >= 0)
    return kept, replace(family, levels=tuple(levels)).likelihood(codes[kept].astype(np.float64), rows.w[kept])


class ClassSolver(PathSolver):
    """Its solutions are `ClassSolution`s. Its `null_gradient` has each column's largest over the sets of slopes."""

    def __init__(self, family: Classes, scaling: Scaling, gradient: Floats, null: Solution) -> None:
        super().__init__(scaling, np.abs(gradient).max(axis=0), null)
        self.family, self.gradients = family, gradient

    @property
    def full_df(self) -> int:
        sets = max(slope_sets(self.family) - 1, 1)
        return len(self.family.levels) - 1 + sets * int(np.count_nonzero(self.scaling.sd))

    def model(self, solution: Solution) -> tuple[Floats, Floats]:
        """The levels, and the slopes in the data's units (sets × columns)."""
        found = cast(ClassSolution, solution)
        return found.levels, found.slopes(*self.gradients.shape) / self.scaling.scale

    def deviances(self, solutions: Sequence[Solution], columns: Floats, likelihood: Likelihood) -> Floats:
        """Rows of a class that the fit never met are left out: they are impossible at every λ."""
        kept, rows = among(likelihood, self.family.levels)
        centred, total = columns[:, kept] - self.scaling.centre[:, None], np.empty(len(solutions))
        for place, (levels, slopes) in enumerate(map(self.model, solutions)):
            checkpoint()
            used = np.flatnonzero(slopes.any(axis=0))
            total[place] = rows.w @ rows.unit_deviances(levels[:, None] + slopes[:, used] @ centred[used])
        return total
