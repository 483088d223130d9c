"""The problem behind a path, on rows in memory or on a table in blocks."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from batten import limits
from batten.arrays import Flags, Floats, Ints
from batten.data.table import Table, label_of
from batten.design.frame.block_sums import BlockRows, BlockSums
from batten.design.frame.model_frame import ModelFrame
from batten.design.matrix import Design
from batten.design.terms.term import Indicators
from batten.errors import DataError
from batten.families.likelihood import Likelihood
from batten.selection.folds import FoldSpec, make_folds
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.deviance_sums import RowBlock, added
from batten.solvers.path.elastic_net.blocks import BlockPath
from batten.solvers.path.moments import Moments, merge, moments_of
from batten.solvers.path.problem import PathProblem
from batten.solvers.path.recipe import PathSettings
from batten.solvers.path.solver import PathSolver, Scaling


def path_problem(design: Design, sample: ModelFrame, recipe: PathSettings, folds: FoldSpec | None) -> PathProblem:
    if sample.whole is not None:
        return BlockProblem(design, sample, sample.whole, recipe, folds)
    return PathProblem(
        design.matrix(sample.table), sample.likelihood, recipe, make_folds(folds, sample) if folds else []
    )


@dataclass(frozen=True)
class _Dealer:
    """A row's fold must follow from the row alone: from its level of `given`, or from a hash of its place or group."""

    count: int
    spec: FoldSpec
    given: Indicators | None

    @classmethod
    def of(cls, spec: FoldSpec | None, sample: ModelFrame) -> "_Dealer":
        if spec is None or spec.column is None:
            return cls(1 if spec is None else spec.folds or 10, spec or FoldSpec(), None)
        levels = [label_of(level) for level in sample.table.levels(spec.column)[0]]
        limits.require(len(levels), limits.FOLDS, "or more folds", "Give the column as 'group' instead.")
        return cls(len(levels), spec, Indicators(spec.column, spec.column, levels, 0))

    def folds(self, part: Table) -> Ints:
        if self.given is not None:
            return self.given.codes(part)
        keys = part.places(np.arange(part.rows))
        if self.spec.group is not None:
            levels, codes = part.levels(self.spec.group)
            keys = np.array([zlib.crc32(label_of(level).encode()) for level in levels])[codes]
        # SplitMix64 (Steele, Lea and Flood 2014).
        mixed = (keys.astype(np.uint64) + np.uint64(self.spec.seed * 0xD1B54A32D192ED03 % 2**64)) * np.uint64(
            0x9E3779B97F4A7C15
        )
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return ((mixed >> np.uint64(32)) % np.uint64(self.count)).astype(np.int64)

    def picks(self, fold: int, inside: bool, part: Table) -> Flags:
        return np.asarray((self.folds(part) == fold) == inside)


def _moments(design: Design, dealer: _Dealer, origin: Floats, part: Table, own: Likelihood) -> dict[int, Moments]:
    folds = dealer.folds(part)
    sets = {fold: np.flatnonzero(folds == fold) for fold in np.flatnonzero(np.bincount(folds)).tolist()}
    y = own.y if own.offset is None or own.family != "gaussian" else own.y - own.offset
    return dict(
        zip(
            sets,
            moments_of(np.ascontiguousarray(design.matrix(part)), y, own.w, list(sets.values()), origin),
            strict=True,
        )
    )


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
    """One pass gives each fold's cross-products. `columns` and `likelihood` are the glimpse's."""

    def __init__(
        self, design: Design, sample: ModelFrame, whole: BlockSums, recipe: PathSettings, folds: FoldSpec | None
    ) -> None:
        limits.require(len(design.names), limits.MODEL_COLUMNS, "columns for a table in blocks", "Use fewer terms.")
        super().__init__(design.matrix(sample.table), sample.likelihood, recipe)
        self._design, self._whole, self._dealer = design, whole, _Dealer.of(folds, sample)
        limits.require(
            self._dealer.count * len(design.names) ** 2, limits.RESULT_CELLS, "cross-products", "Use fewer folds."
        )
        self._inputs = [*(column for term in design.terms for column in term.inputs), *self._dealer.spec.columns]
        origin = np.append(self.columns[:, 0], sample.likelihood.y[0])
        found = whole.total(partial(_moments, design, self._dealer, origin), _by_fold, self._inputs)
        self._numbers, self._parts, self._by_parts = list(found), list(found.values()), True
        self._data = merge(self._parts)
        if folds is not None:
            self.folds = [np.empty(0, np.int64)] * len(found)
            if len(found) < 2:
                raise DataError("Cross-validation needs at least 2 folds, and all the rows fall in one.")

    @property
    def fold_weights(self) -> Floats:
        return np.array([part.weight for part in self._parts])

    def _rows(self, scaling: Scaling, fold: int | None, inside: bool = False) -> BlockRows:
        among = None if fold is None else partial(self._dealer.picks, self._numbers[fold], inside)
        return BlockRows(self._whole, partial(_scaled, self._design, scaling), self._inputs, among)

    def _generalised(self, moments: Moments, fold: int | None) -> PathSolver:
        if not 0 < moments.mean[-1] < (1 if self._whole.family == "binomial" else np.inf):
            raise DataError("One fold holds every event, so the fit without that fold is impossible. Use other folds.")
        scaling = Scaling.of(moments.mean[:-1], np.diag(moments.cross)[:-1] / moments.weight, self.recipe.standardize)
        return BlockPath(self._rows(scaling, fold), moments, scaling, self.recipe.alpha)

    def solver(self) -> PathSolver:
        return super().solver() if self._whole.family == "gaussian" else self._generalised(merge(self._parts), None)

    def held_out(self, fold: int, lambdas: Floats) -> tuple[Floats, float]:
        if self._whole.family == "gaussian":
            return super().held_out(fold, lambdas)
        solver = self._generalised(self._rest(fold), fold)
        solutions, fits = solver.path(lambdas, with_df=False), np.zeros((len(lambdas), len(solver.null_gradient) + 1))
        for fit, solution in zip(fits, solutions, strict=True):
            fit[0], fit[1 + solution.index] = solution.level, solution.values
        (deviances,) = self._rows(solver.scaling, fold, inside=True).total(partial(_deviances, fits), added)
        return deviances, max((one.optimality for one in solutions if not one.separated), default=0.0)
