"""The deviance of classes as a function of some of the coefficients, with the rest held at 0."""

from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.path.classes.losses import ClassLoss, class_loss, slope_sets
from batten.threads import blocks, spread

# A run of rows stays in the cache between the product that gives its links and the one that gives its gradient.
_RUN_CELLS, _RUN_ROWS, _THREADS = 2**17, (1024, 8192), 4

Runs = list[tuple[slice, ClassLoss]]


class ClassRows:
    """`z` is columns × rows, and the weights sum to 1. A fit is one vector: the levels, then each set of slopes."""

    def __init__(self, z: Floats, family: Classes, rows: Likelihood) -> None:
        self.z, self.family, self.sets, self.level_count = z, family, slope_sets(family), family.link_count
        parts = rows.parts(int(np.clip(_RUN_CELLS // len(z), *_RUN_ROWS)))
        runs = [(run, class_loss(family, part)) for run, part in parts]
        self.shares = [runs[share] for share in blocks(len(runs), -(-len(runs) // _THREADS))]

    def slopes(self, fit: Floats) -> Floats:
        """A view, sets × columns."""
        return fit[self.level_count :].reshape(self.sets, -1)


class Evaluation(NamedTuple):
    """`gradient` is the negative one, in the levels and in every set of slopes on the working set's columns."""

    deviance: float
    gradient: Floats
    score: Floats


class WorkingSet:
    """`places` are those of its coefficients in a whole fit. They are sorted, and start with all the levels."""

    def __init__(self, rows: ClassRows, places: Ints) -> None:
        self.rows, self.places, (p, n), count = rows, places, rows.z.shape, rows.level_count
        self._sets, columns = np.divmod(places[count:] - count, p)
        used, among_used = np.unique(columns, return_inverse=True)
        self._z: Floats = rows.z if 2 * len(used) > p else rows.z[used]
        self._columns = columns if self._z is rows.z else among_used
        self._inner = np.r_[:count, count + self._sets * len(self._z) + self._columns]
        # In multiplications at the speed of a large matrix product. They only decide when a Hessian is worth its cost.
        self._pass_cost = n * (len(self._z) * (40 + 4 * rows.sets) + 300 * count) + 1e7
        self.hessian_passes = (len(places) * (n * (len(places) + 100) + len(places) ** 2 / 2) + 2e7) / self._pass_cost
        self.passes_dominate = self._pass_cost > 2e7 + 200 * len(places) ** 2

    def _unpacked(self, x: Floats) -> tuple[Floats, Floats]:
        slopes, count = np.zeros((self.rows.sets, len(self._z))), self.rows.level_count
        slopes[self._sets, self._columns] = x[count:]
        return x[:count], slopes

    def evaluate(self, x: Floats) -> Evaluation:
        (levels, slopes), score = self._unpacked(x), np.empty((self.rows.sets, self._z.shape[1]))

        def sums(runs: Runs) -> Floats:
            total = np.zeros(1 + len(levels) + slopes.size)
            for run, loss in runs:
                deviance, on_levels, score[:, run] = loss.scores(levels, slopes @ self._z[:, run])
                total += np.concatenate([[deviance], on_levels, (score[:, run] @ self._z[:, run].T).ravel()])
            return total

        total = np.sum(spread(sums, self.rows.shares, size=self._pass_cost / 3000), axis=0)
        return Evaluation(float(total[0]), total[1:], score)

    def gradient(self, at: Evaluation) -> Floats:
        return at.gradient[self._inner]

    def whole_gradient(self, at: Evaluation) -> Floats:
        if self._z is self.rows.z:
            return at.gradient
        return np.append(at.gradient[: self.rows.level_count], at.score @ self.rows.z.T)

    def hessian(self, x: Floats) -> Floats:
        levels, slopes = self._unpacked(x)

        def sums(runs: Runs) -> Floats:
            total = np.zeros((len(x), len(x)))
            for run, loss in runs:
                checkpoint()
                total += loss.hessian(levels, slopes @ self._z[:, run], self._z[self._columns, run], self._sets)
            return total

        first, *rest = spread(sums, self.rows.shares)
        return sum(rest, first)
