"""Penalised fits of several classes. The loop, REML and its search are those of one linear predictor."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.errors import DataError
from batten.solvers.additive.class_likelihoods import CountedClasses
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.deviance_sums import RowBlock, RowsInMemory, SummedLoss, added, lift_of, measure
from batten.solvers.glm.linear_fit import ColumnSpace
from batten.solvers.glm.penalised import PenalisedFit, PenalisedProblem

_FIRTH_ROUNDS, _FIRTH_TOLERANCE = 50, 1e-3
# Two cases at even odds give a cut this much.
_LEAST_INFORMATION = 0.5


def _pull(b: Floats, root: Floats, block: RowBlock) -> tuple[Floats]:
    """The slope of log det H in the coefficients."""
    x, rows = block.columns, cast(CountedClasses, block.likelihood)
    bends = rows.bends(rows.predictors(x, b), rows.covariances(x, root))
    return (rows.gathered(np.array([x.against(own) for own in bends])),)


def _log_odds(b: Floats, root: Floats, block: RowBlock) -> Floats:
    x, rows = block.columns, cast(CountedClasses, block.likelihood)
    return np.array(rows.family.log_odds(rows.predictors(x, b), rows.covariances(x, root)))


class ClassProblem(PenalisedProblem):
    """It is given `diagonals` with an entry for each of the `columns`, and `space` is of those too. All else has an
    entry for each coefficient."""

    def __init__(self, columns: Columns, likelihood: CountedClasses, diagonals: Floats) -> None:
        self.columns, self.likelihood, self._given = columns, likelihood, diagonals
        self.n, self.family = columns.shape[1], likelihood.family
        free, self.repeats = np.asarray(~diagonals.any(axis=0)), likelihood.repeats(columns.shape[0])
        self.space, self.rows = RowsInMemory(columns, likelihood, level=0.0).orthonormal(free)
        kept, lengths = self.space.kept.repeat(self.repeats[free]), self.space.lengths.repeat(self.repeats[free])
        self._space = ColumnSpace(kept, likelihood.widened(self.space.known), np.empty((0, len(kept))), lengths)
        self._free, self.form = np.repeat(free, self.repeats), self.rows.form
        self.lift = lift_of(self._space, self._free)
        self.diagonals = self._reordered(np.repeat(diagonals, self.repeats, axis=1))
        counts = likelihood.counts.sum(axis=1)
        levels = likelihood.family.link_of(counts / counts.sum()) @ likelihood.contrasts / self.lift[0, 0]
        self.null = measure(self.rows, np.pad(levels, (0, len(self.lift) - len(levels))))
        self._loss = SummedLoss(self.rows, self.null)

    def given(self, likelihood: CountedClasses) -> "ClassProblem":
        return ClassProblem(self.columns, likelihood, self._given)

    def expected(self, trial: PenalisedFit) -> PenalisedFit:
        """The observed information serves, as in R's `polr`."""
        return trial

    def separated(self, trial: PenalisedFit) -> bool:
        return self.weights_move and trial.deviance < 1e-6 * self.null.deviance

    def leaves_gap(self, trial: PenalisedFit) -> bool:
        """Whether some cut lies in a gap between the grades. The other cuts keep the slopes finite, but the likelihood
        is flat in that one, so its variance says nothing of where the gap ends."""
        if not (rows := self.likelihood).family.ordered:
            return False
        link = rows.predictors(self.columns, trial.point.b @ self.lift)
        below, above = np.cumsum(rows.counts, 0)[:-1], np.cumsum(rows.counts[::-1], 0)[-2::-1]
        mistaken = np.where(link > 0, below, above).any(axis=1)
        information = special.expit(link) * special.expit(-link) @ rows.w
        return bool((~mistaken & (information < _LEAST_INFORMATION)).any())

    def derivatives(self, trial: PenalisedFit) -> tuple[Floats, Floats]:
        return self.derivatives_by(trial, lambda: self.rows.total(partial(_pull, trial.point.b, trial.root), added)[0])

    def log_odds(self, trial: PenalisedFit) -> Floats:
        """Of each class in each row, and then their variances."""
        return self.rows.total(partial(_log_odds, trial.point.b, trial.root), partial(np.concatenate, axis=2))

    def leverages(self, trial: PenalisedFit) -> Floats:
        """Classes × rows. They add up to about the df."""
        value, variance = self.log_odds(trial)
        return np.asarray(self.likelihood.w * special.expit(value) * special.expit(-value) ** 2 * variance)

    def finite_fit(self) -> PenalisedFit | None:
        """With no penalty. Separation may leave so little information that there is none."""
        try:
            return self.fit(np.empty(0))
        except DataError:
            return None


def with_added_cases(problem: ClassProblem, rho: Floats) -> CountedClasses:
    """Rows whose fit is finite: each class of each gains half its leverage in that same fit. With no order and no
    penalty, that gives Firth's (1993) estimate."""
    own, trial = problem.likelihood, None
    extra = np.broadcast_to(own.w / own.total_weight * problem.unpenalised / 2 / len(own.counts), own.counts.shape)
    for _ in range(_FIRTH_ROUNDS):
        fuller = problem.given(replace(own, counts=own.counts + extra))
        trial = fuller.fit(rho, None if trial is None else measure(fuller.rows, trial.point.b), rest=1e-4)
        root = problem.form.root(measure(problem.rows, trial.point.b).gram, trial.penalties.sum(axis=0))
        last, extra = extra, problem.leverages(replace(trial, root=root)) / 2
        if np.abs(extra - last).sum() < _FIRTH_TOLERANCE * extra.sum():
            break
    return replace(own, counts=own.counts + extra)
