"""Picks the solver that suits the data's shape, for the whole data and for each fold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import linalg

from batten.arrays import Floats, Ints
from batten.core.gram_path import GramPath
from batten.core.likelihood import Likelihood
from batten.core.moments import Moments, merge, moments
from batten.core.path import PathSolver, Solution
from batten.core.row_path import RowPath, standardised
from batten.threads import spread

# The folds' cross-products are kept together if they fit in this many numbers, or in the space of the data.
_SPARE_CELLS = 2**25


class WideRidge(PathSolver):
    """Ridge is unchanged by rotation, so on wide data it is solved along the few axes that the rows span."""

    def __init__(self, columns: Floats, likelihood: Likelihood, standardize: bool) -> None:
        z, scaling = standardised(columns, likelihood.w, standardize)
        axes, strengths, _ = linalg.svd(z * np.sqrt(likelihood.w), full_matrices=False)
        rank = max(int(np.count_nonzero(strengths > 1e-13 * strengths[0])), 1)
        self._axes = axes[:, :rank] * (scaling.sd > 0)[:, None]
        self._inner = inner = PathProblem(self._axes.T @ z, likelihood, 0.0, False).solver()
        super().__init__(0.0, scaling, self._axes @ inner.null_gradient, inner.null.level, inner.null.deviance)

    def curvature(self) -> Floats:
        return self._inner.curvature()

    def _solve(self, lam: float, with_df: bool) -> Solution:
        found = self._inner.solve(lam, with_df)
        turned = np.zeros(self._axes.shape[1])
        turned[found.index] = found.values
        b = self._axes @ turned
        # The violation's length bounds its largest entry in any coordinates.
        optimality = found.optimality * np.sqrt(len(turned))
        return replace(found, index=np.flatnonzero(b), values=b[b != 0], optimality=optimality)


class PathProblem:
    """`columns` is p × n. `folds` lists the rows of each fold, if there will be cross-validation on these columns."""

    def __init__(
        self, columns: Floats, likelihood: Likelihood, alpha: float, standardize: bool, folds: Sequence[Ints] = ()
    ) -> None:
        self.columns, self.likelihood = np.ascontiguousarray(columns), likelihood
        self.alpha, self.standardize, self.folds = alpha, standardize, folds
        p, n = columns.shape
        self._by_gram = likelihood.family == "gaussian" and p <= n
        self._by_parts = self._by_gram and 0 < len(folds) * p * p <= max(_SPARE_CELLS, p * n)

    def _moments(self, rows: Ints | None = None) -> Moments:
        y, offset = self.likelihood.y, self.likelihood.offset
        return moments(self.columns, y if offset is None else y - offset, self.likelihood.w, rows)

    @cached_property
    def _parts(self) -> list[Moments]:
        return spread(self._moments, self.folds)

    def solver(self) -> PathSolver:
        if self._by_gram:
            return GramPath(merge(self._parts) if self._by_parts else self._moments(), self.alpha, self.standardize)
        if self.alpha == 0 and len(self.columns) > len(self.likelihood.y):
            return WideRidge(self.columns, self.likelihood, self.standardize)
        return RowPath(self.columns, self.likelihood, self.alpha, self.standardize)

    def held_out(self, fold: int, lambdas: Floats) -> tuple[Floats, float]:
        """The fold's deviance at each λ when it is left out of the fit, and the worst optimality of those fits."""
        solver: PathSolver
        if self._by_parts:
            solver = GramPath(merge(self._parts[:fold] + self._parts[fold + 1 :]), self.alpha, self.standardize)
            solutions = solver.path(lambdas, with_df=False)
            deviances = solver.deviances_on(solutions, self._parts[fold])
        else:
            test = self.folds[fold]
            train = np.delete(np.arange(len(self.likelihood.y)), test)
            rest = PathProblem(
                self.columns.take(train, axis=1), self.likelihood.take(train), self.alpha, self.standardize
            )
            solver = rest.solver()
            solutions = solver.path(lambdas, with_df=False)
            deviances = solver.deviances(solutions, self.columns.take(test, axis=1), self.likelihood.take(test))
        return deviances, max(solution.optimality for solution in solutions)

    def twins(self, solver: PathSolver) -> tuple[int, int] | None:
        """Two columns that are the same up to shift and scale, found among those equally correlated with y."""
        scaling = solver.scaling
        varying = np.flatnonzero(scaling.sd)
        pull = np.abs(solver.null_gradient[varying]) * scaling.scale[varying] / scaling.sd[varying]
        order = np.argsort(pull)
        for place in np.flatnonzero(np.diff(pull[order]) <= 1e-10 * pull.max())[:100]:
            first, second = sorted(varying[order[place : place + 2]].tolist())
            a, b = ((self.columns[j] - scaling.centre[j]) / scaling.sd[j] for j in (first, second))
            if min(np.abs(a - b).max(), np.abs(a + b).max()) < 1e-9:
                return first, second
        return None
