"""Chooses all of an additive model's smoothing parameters together, by Newton's method on REML."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import optimize

from batten.arrays import Flags, Floats, Ints
from batten.progress import advance
from batten.solvers.glm.deviance_sums import Expansion, measure
from batten.solvers.glm.irls import IrlsOutcome, IrlsStep
from batten.solvers.glm.penalised import AT_REST, PenalisedFit, PenalisedProblem

# How far ρ may go past the values at which its penalty matches the data.
_REACH = 18.0
_GRADIENT = 1e-6
# The gradient that will do on a working model that is about to be replaced.
_ROUGHLY = 0.5


class DfTarget(NamedTuple):
    """The smoothing parameters of a term whose penalised columns are to have this df."""

    parameters: Ints
    df: float


class SmoothnessSearch:
    def __init__(self, problem: PenalisedProblem, targets: Sequence[DfTarget]) -> None:
        self.problem, self.targets = problem, targets
        strengths = problem.form.diagonal(problem.null.gram)
        strengths = strengths.clip(min=1e-6 * np.median(strengths[problem.unpenalised :]) + 1e-300)
        matched = [np.log(strengths[d > 0] / d[d > 0]) for d in problem.diagonals]
        self.start = np.array([np.median(values) for values in matched])
        self.low, self.high = (
            np.array([end(v) for v in matched]) + sign * _REACH for end, sign in ((min, -1), (max, 1))
        )
        self.free = np.ones(len(matched), bool)
        for target in targets:
            self.free[target.parameters] = False
        self.optimum: PenalisedFit | None = None
        self._guess: Floats | None = None
        self._steps: list[IrlsStep] = []
        self._outcomes: list[IrlsOutcome] = []

    def apart(self) -> "SmoothnessSearch":
        """A copy for another thread."""
        other = copy(self)
        other.problem, other._steps, other._outcomes = self.problem.apart(), [], []
        return other

    @property
    def _rehearses(self) -> bool:
        return self.problem.weights_move and self.problem.n >= self.problem.many_rows

    def best(self, guess: Floats | None = None) -> tuple[PenalisedFit, bool]:
        """As `choose`, with the trace of IRLS, and any separation, of a fresh start. On many rows, where all went well,
        the trace is of the search's own steps, which may start from a `guess` at the caller's coefficients."""
        self._guess, self._steps, self._outcomes = guess, [], []
        found, converged = self.choose()
        self.optimum = found if converged else None
        if self._rehearses and converged and all(one.status == "converged" for one in self._outcomes):
            trace = [*self._steps, *(step for one in self._outcomes for step in one.trace)]
            return replace(found, outcome=replace(found.outcome, trace=trace)), True
        return self.problem.fit(found.rho), converged

    def choose(self, near: PenalisedFit | None = None, straight: Ints | None = None) -> tuple[PenalisedFit, bool]:
        """The best fit, and whether the search converged. The `straight` parameters are held at their upper limit."""
        rho, free = (near.rho if near else self.start).copy(), self.free.copy()
        targets = [target for target in self.targets if straight is None or target.parameters[0] not in straight]
        if straight is not None:
            rho[straight], free[straight] = self.high[straight], False
        start = near.point if near and np.array_equal(near.rho, rho) else None
        if near is None and self._rehearses:
            rho, start = self._rehearse(rho, free)
        solved = near if near and start is not None and near.rest <= AT_REST else None
        trial = self._taken(solved or self.problem.fit(rho, start))
        # A term's df moves a little with the other terms and the working weights, so the two searches take turns.
        for _ in range(50):
            if targets:
                trial = self._taken(self.problem.fit(self._matched(trial, targets), trial.point))
            trial, converged = self._newton(self.problem, trial, free)
            if not targets or np.abs(self._matched(trial, targets) - trial.rho).max() < 1e-7:
                return trial, converged
        return trial, False

    def _taken(self, trial: PenalisedFit) -> PenalisedFit:
        self._outcomes.append(trial.outcome)
        return trial

    def _rehearse(self, rho: Floats, free: Flags) -> tuple[Floats, Expansion]:
        """A start for the exact search, at one pass a round: ρ is chosen on the working model at each step of IRLS."""
        point, first = self.problem.null, rho
        guessed = self._guess is not None and (near := self.problem.at(self._guess)).deviance < point.deviance
        for _ in range(0 if guessed else 10):
            working = self.problem.frozen(point)
            trial = self._newton(working, working.fit(rho, point), free, _ROUGHLY)[0]
            after, s = measure(self.problem.rows, trial.point.b, point.b), trial.penalties.sum(axis=0)
            if not (objective := after.deviance + float(s @ after.b**2)) < point.deviance + s @ point.b**2:
                break
            rho, point = trial.rho, after
            self._steps.append(IrlsStep(after.deviance, objective, 0, after.moved))
            if after.moved < 0.1:
                break
        # An early, crude model may have sent a term out to where the criterion is flat, so the last starts afresh.
        working = self.problem.frozen(point := near if guessed else point)
        return self._newton(working, working.fit(first, point), free)[0].rho, point

    def _matched(self, trial: PenalisedFit, targets: Sequence[DfTarget]) -> Floats:
        """ρ with each target met in turn, at these working weights."""
        rho, diagonals, gram = trial.rho.copy(), self.problem.diagonals, self.problem.expected(trial).point.gram

        def excess(shift: float, parameters: Ints, df: float) -> float:
            rho[parameters] = self.start[parameters] + shift
            s = np.exp(rho) @ diagonals
            shrunk = trial.form.variances(trial.form.root(gram, s)) * s
            return float((1 - shrunk)[diagonals[parameters].any(axis=0)].sum()) - df

        for target in targets:
            low = (self.low - self.start)[target.parameters].min()
            high = (self.high - self.start)[target.parameters].max()
            if excess(low, *target) > 0 and excess(high, *target) < 0:
                excess(optimize.brentq(excess, low, high, args=tuple(target), xtol=1e-9), *target)
        return rho

    def _newton(
        self, problem: PenalisedProblem, trial: PenalisedFit, free: Flags, enough: float = _GRADIENT
    ) -> tuple[PenalisedFit, bool]:
        for _ in range(100 if free.any() else 0):
            advance(0.15 if problem is self.problem else 0.0)
            if problem.separated(trial):
                break
            gradient, hessian = problem.derivatives(trial)
            blocked = np.where(gradient < 0, trial.rho >= self.high, trial.rho <= self.low)
            moving = free & ~blocked & (np.abs(gradient) > _GRADIENT / 10)
            if not (np.abs(gradient[moving]) > enough).any():
                break
            curvatures, directions = np.linalg.eigh(hessian[np.ix_(moving, moving)])
            step = np.zeros(len(free))
            step[moving] = -directions @ (gradient[moving] @ directions / np.abs(curvatures).clip(min=1e-10))
            # Near a straight line the criterion levels off like exp(-ρ), where Newton's steps stay at 1.
            step[(np.abs(step - 1) < 0.05) & (np.abs(gradient) < 0.02)] = 5
            step *= min(1, 5 / np.abs(step).max())
            noise = 1e-13 * (abs(trial.reml) + problem.n)
            for _ in range(12):
                tried = problem.fit(np.clip(trial.rho + step, self.low, self.high), trial.point)
                if tried.reml <= trial.reml + noise:
                    break
                step /= 2
            else:
                return trial, bool(np.abs(gradient[moving]).max() < 1e-2)
            trial, gain = self._taken(tried) if problem is self.problem else tried, trial.reml - tried.reml
            if gain <= noise and np.abs(gradient[moving]).max() < 1e-3:
                break
        else:
            return trial, not free.any()
        return trial, True
