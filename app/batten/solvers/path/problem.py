"""Picks the solver that suits the data's shape, for the whole data and for each fold."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy import linalg

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.families.likelihood import Likelihood
from batten.families.partial_likelihood import PartialLikelihood
from batten.progress import checkpoint
from batten.solvers.cox.held_out import HeldOutTimes
from batten.solvers.path.classes.path import class_path
from batten.solvers.path.cox.elastic_net import StackedCoxPath, TallCoxPath, WideCoxPath
from batten.solvers.path.cox.information import in_time_order
from batten.solvers.path.cox.loss import CoxLoss
from batten.solvers.path.elastic_net import tall, wide
from batten.solvers.path.elastic_net.gram import GramPath
from batten.solvers.path.elastic_net.rows import RowPath
from batten.solvers.path.general.lars import LarsPath
from batten.solvers.path.general.losses import GramLoss, PathLoss, RowLoss
from batten.solvers.path.general.solver import GeneralPath
from batten.solvers.path.moments import Moments, merge, moments_of
from batten.solvers.path.scaling import standardised_rows
from batten.solvers.path.settings import PathSettings
from batten.solvers.path.solver import ElasticPath, PathSolver, Solution
from batten.solvers.path.stacked.rows import StackedPath
from batten.threads import blocks

# The folds' cross-products are kept together if they fit in this many numbers, or in the space of the data.
_SPARE_CELLS = 2**25


class WideRidge(ElasticPath):
    """Ridge is unchanged by rotation, so on wide data it is solved along the few axes that the rows span."""

    def __init__(self, columns: Floats, likelihood: Likelihood, standardize: bool) -> None:
        prepared = in_time_order if likelihood.family.censored else standardised_rows
        z, scaling, likelihood = prepared(columns, likelihood, standardize)
        axes, strengths, _ = linalg.svd(z * np.sqrt(likelihood.w), full_matrices=False)
        rank = max(int(np.count_nonzero(strengths > 1e-13 * strengths[0])), 1)
        self._axes = axes[:, :rank] * (scaling.sd > 0)[:, None]
        self._inner = inner = PathProblem(self._axes.T @ z, likelihood, PathSettings(0.0, False)).solver()
        self.intercepts = inner.intercepts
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


RawRows = tuple[Floats, Likelihood]


class HeldOutPath(NamedTuple):
    """A fold's deviance at each λ when it is left out of the fit, and last that of the model with no predictor; and the
    worst optimality of those fits. For times, `pairs` has the weights of its concordant and its comparable pairs."""

    deviances: Floats
    optimality: float
    pairs: Floats | None = None


def _row_path(columns: Floats, rows: Likelihood, alpha: float) -> type[RowPath]:
    censored = rows.family.censored
    if alpha and not rows.family.least_squares and tall.suits(*columns.shape):
        return TallCoxPath if censored else tall.TallPath
    if alpha and wide.suits(*columns.shape):
        return WideCoxPath if censored else wide.WidePath
    if rows.family.least_squares:
        return RowPath
    return StackedCoxPath if censored else StackedPath


def _loss(data: Moments | RawRows, standardize: bool) -> PathLoss:
    if isinstance(data, Moments):
        return GramLoss(data, standardize)
    return (CoxLoss if data[1].family.censored else RowLoss)(*data, standardize)


def _solver(data: Moments | RawRows, settings: PathSettings) -> PathSolver:
    if not isinstance(data, Moments) and data[1].family.categorical:
        return class_path(*data, settings)
    if settings.adaptive is not None:
        settings = replace(settings, factors=_adaptive_factors(data, settings, settings.adaptive))
    if not settings.elastic:
        return (LarsPath if settings.solver == "lars" else GeneralPath)(_loss(data, settings.standardize), settings)
    if isinstance(data, Moments):
        return GramPath(data, settings.alpha, settings.standardize)
    if settings.alpha == 0 and len(data[0]) > len(data[1].y):
        return WideRidge(*data, settings.standardize)
    return _row_path(*data, settings.alpha)(*data, settings.alpha, settings.standardize)


def _adaptive_factors(data: Moments | RawRows, settings: PathSettings, power: float) -> Floats:
    """Zou's (2006) weights, divided by the least of them so that λ keeps its units."""
    solver = _solver(data, settings.ridge)
    pilot, size = solver.solve(settings.pilot, False), np.zeros(len(solver.null_gradient))
    size[pilot.index] = np.abs(pilot.values)
    if settings.groups is not None:
        size = np.sqrt(np.bincount(settings.groups, size**2) / np.bincount(settings.groups))[settings.groups]
    weights = np.fmin((size.max() / size) ** power, 1e12)
    return np.asarray(weights if settings.factors is None else weights * settings.factors)


class PathProblem:
    """`columns` is p × n. `folds` lists the rows of each fold, if there will be cross-validation on these columns."""

    def __init__(
        self, columns: Floats, likelihood: Likelihood, settings: PathSettings, folds: Sequence[Ints] = ()
    ) -> None:
        self.columns, self.likelihood = np.ascontiguousarray(columns), likelihood
        self.settings, self.folds = settings, folds
        p, n = columns.shape
        self._by_gram = likelihood.family.least_squares and p <= n
        self._by_parts = self._by_gram and 0 < len(folds) * p * p <= max(_SPARE_CELLS, p * n)

    @property
    def summed(self) -> bool:
        """Whether a fold can be solved without going back to rows that are held here."""
        return self._by_parts

    @property
    def refit_seconds(self) -> float:
        """A guess at one core's time for a path on these rows."""
        return self.columns.size * (1e-8 if self._by_gram and self.settings.elastic else 2e-7)

    @property
    def fold_weights(self) -> Floats:
        return np.array([self.likelihood.w[rows].sum() for rows in self.folds])

    def _moments(self, sets: Sequence[Ints]) -> list[Moments]:
        y, offset = self.likelihood.y, self.likelihood.offset
        return moments_of(self.columns, y if offset is None else y - offset, self.likelihood.w, sets)

    @cached_property
    def _parts(self) -> list[Moments]:
        return self._moments(self.folds)

    @cached_property
    def _runs(self) -> dict[range, Moments]:
        """A few folds together, so that all but one fold take fewer sums."""
        runs = blocks(len(self._parts), isqrt(len(self._parts)))
        return {range(run.start, run.stop): merge(self._parts[run]) for run in runs}

    @cached_property
    def _data(self) -> Moments | RawRows:
        if self._by_parts:
            return merge(list(self._runs.values()))
        if self._by_gram:
            return self._moments([np.arange(len(self.likelihood.y))])[0]
        return self.columns, self.likelihood

    def following(self, settings: PathSettings) -> "PathProblem":
        """The same rows, whose cross-products are not formed again."""
        other = copy(self)
        other.settings, other._data = settings, self._data
        if self._by_parts:
            other._parts, other._runs = self._parts, self._runs
        return other

    def solver(self) -> PathSolver:
        return _solver(self._data, self.settings)

    def _rest(self, fold: int) -> Moments:
        beside = [self._parts[k] for run in self._runs if fold in run for k in run if k != fold]
        return merge([own for run, own in self._runs.items() if fold not in run] + beside)

    def without(self, fold: int) -> PathSolver:
        if self._by_parts:
            return _solver(self._rest(fold), self.settings)
        train = np.delete(np.arange(len(self.likelihood.y)), self.folds[fold])
        return PathProblem(self.columns.take(train, axis=1), self.likelihood.take(train), self.settings).solver()

    def held_out(self, fold: int, lambdas: Floats) -> HeldOutPath:
        rest, test = self._rest(fold) if self._by_parts else None, self.folds[fold]
        solver = self.without(fold) if rest is None else _solver(rest, self.settings)
        solutions = solver.path(lambdas, with_df=False)
        worst = max((one.optimality for one in solutions if not one.separated), default=0.0)
        solutions.append(self._bare(solver, fold))
        if isinstance(self.likelihood, PartialLikelihood):
            judge = HeldOutTimes(self.likelihood, test)
            found = np.array([(judge.deviance(eta), *judge.pairs(eta)) for eta in self._links(solver, solutions)])
            return HeldOutPath(found[:, 0], worst, found[:, 1:])
        if rest is None:
            deviances = solver.deviances(solutions, self.columns.take(test, axis=1), self.likelihood.take(test))
        else:
            deviances = solver.deviances_on(solutions, rest, self._parts[fold])
        return HeldOutPath(deviances, worst)

    def _bare(self, solver: PathSolver, fold: int) -> Solution:
        """The model with no predictor. A solver's own null model keeps those that have no penalty."""
        if not len(solver.null.index):
            return solver.null
        return self.following(PathSettings(1.0, self.settings.standardize)).without(fold).null

    def _links(self, solver: PathSolver, solutions: Sequence[Solution]) -> Iterator[Floats]:
        """Each one's, on all the rows."""
        for some in blocks(len(solutions), 10):
            for eta in np.hstack([link for _, link in solver.links(solutions[some], self.columns)]):
                checkpoint()
                yield eta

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
