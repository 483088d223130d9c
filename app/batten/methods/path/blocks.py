"""The problem behind a path, on rows in memory or on a table in blocks."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.block_frame import BlockFrame
from batten.design.frame.block_sums import BlockRows, intercept_column
from batten.design.frame.model_frame import Observations
from batten.design.matrix import Design
from batten.design.terms.term import inputs_of
from batten.errors import DataError
from batten.families.likelihood import Likelihood
from batten.methods.choosing.dependence import Dependence
from batten.methods.choosing.in_blocks import folds_in_blocks
from batten.selection.folds import FoldSpec
from batten.selection.hashed_folds import HashedFolds
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.deviance_sums import RowBlock, added
from batten.solvers.glm.null_model import null_fit
from batten.solvers.path.elastic_net.blocks import BlockPath
from batten.solvers.path.moments import Moments, merge, moments_of
from batten.solvers.path.problem import HeldOutPath, PathProblem
from batten.solvers.path.scaling import Scaling
from batten.solvers.path.settings import PathSettings
from batten.solvers.path.solver import PathSolver


def path_problem(
    design: Design, frame: Observations, settings: PathSettings, folds: FoldSpec | None, dependence: Dependence
) -> PathProblem:
    if isinstance(frame, BlockFrame):
        return BlockProblem(design, frame, settings, folds_in_blocks(folds, dependence, frame))
    rows = frame.subsample()
    return PathProblem(
        design.matrix(rows.table), rows.likelihood, settings, dependence.folds(folds, rows) if folds else []
    )


def _moments(design: Design, dealer: HashedFolds, origin: Floats, part: Table, own: Likelihood) -> dict[int, Moments]:
    folds = dealer.folds(part)
    sets = {fold: np.flatnonzero(folds == fold) for fold in np.flatnonzero(np.bincount(folds)).tolist()}
    y = own.y if own.offset is None or not own.family.least_squares else own.y - own.offset
    found = moments_of(np.ascontiguousarray(design.matrix(part)), y, own.w, list(sets.values()), origin)
    return dict(zip(sets, found, strict=True))


def _by_fold(parts: Sequence[dict[int, Moments]]) -> dict[int, Moments]:
    return {
        fold: merge([part[fold] for part in parts if fold in part])
        for fold in sorted({k for part in parts for k in part})
    }


def _scaled(design: Design, scaling: Scaling, part: Table) -> Columns:
    columns = np.ones((len(scaling.centre) + 1, part.rows))
    np.subtract(design.matrix(part), scaling.centre[:, None], out=columns[1:])
    columns[1:] /= scaling.scale[:, None]
    return Dense(columns)


def _deviances(fits: Floats, block: RowBlock) -> tuple[Floats, ...]:
    return (np.array([block.likelihood.deviance(block.columns.times(fit)) for fit in fits]),)


class BlockProblem(PathProblem):
    """One pass gives each fold's cross-products. `columns` and `likelihood` are the subsample's."""

    def __init__(self, design: Design, frame: BlockFrame, settings: PathSettings, dealer: HashedFolds) -> None:
        limits.require(len(design.names), limits.MODEL_COLUMNS, "columns for a table in blocks", "Use fewer terms.")
        subsample, sums = frame.subsample(), frame.sums
        super().__init__(design.matrix(subsample.table), subsample.likelihood, settings)
        self._design, self._sums, self._dealer = design, sums, dealer
        limits.require(
            self._dealer.count * len(design.names) ** 2, limits.RESULT_CELLS, "cross-products", "Use fewer folds."
        )
        self._inputs = [*inputs_of(design.terms), *dealer.columns]
        origin = np.append(self.columns[:, 0], subsample.likelihood.y[0])
        found = sums.total(partial(_moments, design, self._dealer, origin), _by_fold, self._inputs)
        self._numbers, self._parts, self._by_parts = list(found), list(found.values()), True
        self._data = merge(self._parts)
        if dealer.validates:
            self.folds = [np.empty(0, np.int64)] * len(found)
            if len(found) < 2:
                raise DataError("Cross-validation needs at least 2 folds, and all the rows fall in one.")

    @property
    def fold_weights(self) -> Floats:
        return np.array([part.weight for part in self._parts])

    def _rows(self, design: Callable[[Table], Columns], fold: int | None, inside: bool = False) -> BlockRows:
        among = None if fold is None else partial(self._dealer.picks, self._numbers[fold], inside)
        return BlockRows(self._sums, design, self._inputs, among)

    def _generalised(self, moments: Moments, fold: int | None) -> PathSolver:
        if not self._sums.family.bounds[0] < moments.mean[-1] < self._sums.family.bounds[1]:
            raise DataError("One fold holds every event, so the fit without that fold is impossible. Use other folds.")
        scaling = Scaling.of(moments.mean[:-1], np.diag(moments.cross)[:-1] / moments.weight, self.settings.standardize)
        level = float(null_fit(self._rows(intercept_column, fold)).b[0])
        return BlockPath(
            self._rows(partial(_scaled, self._design, scaling), fold), level, moments, scaling, self.settings.alpha
        )

    def solver(self) -> PathSolver:
        return super().solver() if self._sums.family.least_squares else self._generalised(merge(self._parts), None)

    def held_out(self, fold: int, lambdas: Floats) -> HeldOutPath:
        if self._sums.family.least_squares:
            return super().held_out(fold, lambdas)
        solver = self._generalised(self._rest(fold), fold)
        solutions = [*solver.path(lambdas, with_df=False), solver.null]
        fits = np.zeros((len(solutions), len(solver.null_gradient) + 1))
        for fit, solution in zip(fits, solutions, strict=True):
            fit[0], fit[1 + solution.index] = solution.level, solution.values
        rows = self._rows(partial(_scaled, self._design, solver.scaling), fold, inside=True)
        (deviances,) = rows.total(partial(_deviances, fits), added)
        return HeldOutPath(deviances, max((one.optimality for one in solutions if not one.separated), default=0.0))
