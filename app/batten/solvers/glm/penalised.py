"""Penalised fits at given smoothing parameters, with the restricted likelihood and its exact derivatives.

Minimises deviance + β'Sβ, where S = Σ exp(ρₖ) diag(dₖ). Terms come in bases that make every penalty diagonal, so
log det⁺ S is a plain sum and a huge ρ costs no accuracy. The derivatives follow Wood (2011).
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.solvers.glm.deviance_sums import (
    DesignRows,
    Expansion,
    QuadraticLoss,
    RowBlock,
    added,
    lift_of,
    loss_on,
    measure,
)
from batten.solvers.glm.gram_form import WHOLE, GramForm
from batten.solvers.glm.irls import IrlsOutcome
from batten.solvers.glm.linear_fit import LinearFit
from batten.solvers.glm.newton import penalised_irls
from batten.solvers.glm.reml import reml

AT_REST, _CHORDS, _NEAR = 1e-10, 6, 0.2


@dataclass(frozen=True)
class PenalisedFit:
    """A converged fit. `penalties` are the exp(ρₖ) dₖ, `reml` is to be minimised, and `rest` is as in `fit`."""

    rho: Floats
    penalties: Floats
    outcome: IrlsOutcome
    point: Expansion
    deviance: float
    objective: float
    root: Floats
    reml: float
    form: GramForm = WHOLE
    rest: float = AT_REST

    @cached_property
    def inverse(self) -> Floats:
        """Of X'WX + S, if that is held whole."""
        return self.root.T @ self.root

    @property
    def df(self) -> Floats:
        return np.asarray(1 - self.form.variances(self.root) * self.penalties.sum(axis=0))


def _weight_sums(b: Floats, root: Floats, moves: Floats, block: RowBlock) -> tuple[Floats, ...]:
    """What the change of the working weights adds to REML's derivatives. `moves` are those of b in each ρ."""
    columns, likelihood = block
    w1, w2 = likelihood.family.curvature_derivatives(likelihood, likelihood.link(columns.times(b)))
    w1, w2, variances = likelihood.w * w1, likelihood.w * w2, columns.variances(root)
    drifts = np.array([columns.times(move) for move in moves]).reshape(len(moves), len(w1))
    crosses = np.array([columns.cross(w1 * drift) for drift in drifts])
    return columns.against(variances * w1), crosses, (drifts * (variances * w2)) @ drifts.T


def _information(b: Floats, block: RowBlock) -> tuple[Floats]:
    return (block.columns.cross(block.likelihood.scoring(block.columns.times(b))[1]),)


def _overlap(b: Floats, block: RowBlock) -> tuple[float, float]:
    return block.likelihood.overlap(block.columns.times(b))


def _widest(parts: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return max(other for other, _ in parts), min(event for _, event in parts)


class PenalisedProblem:
    """`diagonals` has a row dₖ for each smoothing parameter.

    It works in coordinates of its own: the unpenalised columns made orthonormal, and then the penalised ones.
    """

    # On this many rows the working weights hardly move with ρ. A search may then plan as if they stood still.
    many_rows = 20_000
    # With so many the information costs several times the score.
    many_columns = 150

    def __init__(self, rows: DesignRows, diagonals: Floats) -> None:
        self.n, self.family = rows.n, rows.family
        self._free = np.asarray(~diagonals.any(axis=0))
        self._arrange(rows, diagonals)
        level = rows.level / self.lift[0, 0] * np.eye(1, self.diagonals.shape[1])[0]
        self.null = measure(self.rows, level, gram=self.rows.null_gram)
        self._loss = loss_on(self.rows, self.null)

    def _arrange(self, rows: DesignRows, diagonals: Floats) -> None:
        self._space, self.rows = rows.orthonormal(self._free)
        self.form, self.lift = rows.form, lift_of(self._space, self._free)
        self.diagonals = self._reordered(diagonals)

    def _reordered(self, diagonals: Floats) -> Floats:
        return np.hstack([np.zeros((len(diagonals), self.unpenalised)), diagonals[:, ~self._free]])

    @property
    def unpenalised(self) -> int:
        return len(self._space.known)

    @property
    def weights_move(self) -> bool:
        return self._loss.weights_move

    def frozen(self, point: Expansion) -> "PenalisedProblem":
        """IRLS's working model there, which takes no pass over the rows."""
        other = copy(self)
        other._loss = QuadraticLoss(self.rows, point)
        return other

    def apart(self) -> "PenalisedProblem":
        """A copy for another thread, since a loss remembers where it has been."""
        other = copy(self)
        other._loss = copy(self._loss)
        return other

    def at(self, coefficients: Floats) -> Expansion:
        """In the caller's coordinates, and 0 for any that were eliminated."""
        kept, b = self.lift.any(axis=0), np.zeros(len(self.null.b))
        b[: len(self.lift)] = np.linalg.solve(self.lift[:, kept].T, coefficients[kept])
        return measure(self.rows, b)

    def fit(
        self, rho: Floats, start: Expansion | None = None, constraints: Floats | None = None, rest: float = AT_REST
    ) -> PenalisedFit:
        """Each row of `constraints`, times the coefficients in the caller's coordinates, is kept at 0 or more.
        IRLS ends when its next step would move the link by less than `rest`, on average."""
        penalties, self._loss.current = np.exp(rho)[:, None] * self.diagonals, start or self.null
        s, bounds = penalties.sum(axis=0), None if constraints is None else self.lift @ constraints.T
        costly = self.weights_move and self.n >= self.many_rows and len(self.lift) >= self.many_columns
        onward = partial(self._by_chords, s, rest) if costly and bounds is None else None
        outcome, point, root, _ = penalised_irls(self._loss, s, lambda step: self._move(step) < rest, bounds, onward)
        deviance = max(point.deviance, 0.0)
        # Below this floor a least-squares fit is exact, and what is left is rounding.
        objective = deviance + float(s @ point.b**2) + 1e-28 * self.null.deviance + 1e-300
        log_det = self.form.log_det(root) - np.log(s[self.unpenalised :]).sum()
        value = reml(np.float64(objective), log_det, self._spare, self.family.has_scale)
        return PenalisedFit(rho, penalties, outcome, point, deviance, objective, root, float(value), self.form, rest)

    def _move(self, step: Floats) -> float:
        """Of the link, on average."""
        return float(np.sqrt(abs(step @ self.form.times(self.null.gram, step))) * abs(self.lift[0, 0]))

    def _by_chords(self, s: Floats, rest: float, root: Floats, b: Floats, step: Floats) -> Floats:
        """Further steps on the last information, for as long as they shrink quickly. Each takes only the score."""
        last = due = self._move(step)
        for _ in range(_CHORDS if last < _NEAR else 0):
            if due * min(last, 1) < rest:
                break
            step = self.form.solve(root, measure(self.rows, b, gram=self.null.gram).gradient - s * b)
            if not (move := self._move(step)) < last / 4:
                break
            b, last, due = b + step, move, 2 * move / last
        return b

    @property
    def _spare(self) -> float:
        return float(max(self.family.worth(self.n) - self.unpenalised, min(self.n - self.unpenalised, 0.5)))

    def expected(self, trial: PenalisedFit) -> PenalisedFit:
        """With Fisher's information in place of Newton's, for the covariance and the df."""
        if self.family.canonical:
            return trial
        (gram,) = self.rows.total(partial(_information, trial.point.b), added)
        return replace(
            trial, point=trial.point._replace(gram=gram), root=self.form.root(gram, trial.penalties.sum(axis=0))
        )

    def separated(self, trial: PenalisedFit) -> bool:
        if not self.family.binary or not self.weights_move or trial.deviance >= 1e-3 * self.null.deviance:
            return False
        other, event = self.rows.total(partial(_overlap, trial.point.b), _widest)
        return bool(other < event)

    def derivatives(self, trial: PenalisedFit) -> tuple[Floats, Floats]:
        """The gradient and Hessian of `reml` in ρ. On `many_rows` the Hessian leaves out the change of the weights,
        which would cost a cross-product for each ρ. So it does where levels are eliminated."""
        b, form, s = trial.point.b, self.form, trial.penalties
        moves = -form.solve(trial.root, s * b)
        first = s @ (b * b)
        second = np.diag(first) + 2 * (s * b) @ moves.T
        # With H = X'WX + S: the traces of H⁻¹ times its changes, times its second derivatives, and of their products.
        traces = s @ form.variances(trial.root)
        curvature, products = np.diag(traces), form.squared(trial.root, s) @ s.T
        if self.family.has_scale:
            first, second = first / trial.objective, second / trial.objective
            first, second = self._spare * first, self._spare * (second - np.outer(first, first))
        if self.weights_move:
            wanted = moves if self.n < self.many_rows and form.whole else moves[:0]
            pull, crosses, bends = self.rows.total(partial(_weight_sums, b, trial.root, wanted), added)
            traces += moves @ pull
            if len(wanted):
                back = form.solve(trial.root, pull)
                mixed = (s * back) @ moves.T
                curvature += bends - (back @ crosses) @ moves.T + np.diag(moves @ pull) - mixed - mixed.T
                ratios = np.array(
                    [trial.root @ (np.diag(d) + cross) @ trial.root.T for d, cross in zip(s, crosses, strict=True)]
                )
                products = ratios.reshape(len(s), -1) @ ratios.reshape(len(s), -1).T
        shares = s[:, self.unpenalised :] / s[:, self.unpenalised :].sum(axis=0)
        gradient = first + traces - shares.sum(axis=1)
        hessian = second + curvature - products - np.diag(shares.sum(axis=1)) + shares @ shares.T
        return gradient / 2, hessian / 2

    def derivatives_by(self, trial: PenalisedFit, slope: Callable[[], Floats]) -> tuple[Floats, Floats]:
        """The same from the `slope` of log det H in the coefficients. The gradient is exact. The Hessian lacks the
        parts that would cost an information matrix for each ρ."""
        gradient, hessian = PenalisedProblem.derivatives(self.frozen(trial.point), trial)
        if not self.weights_move:
            return gradient, hessian
        pull, moves = slope(), -self.form.solve(trial.root, trial.penalties * trial.point.b)
        mixed = (trial.penalties * self.form.solve(trial.root, pull)) @ moves.T
        return gradient + moves @ pull / 2, hessian + (np.diag(moves @ pull) - mixed - mixed.T) / 2

    def result(self, trial: PenalisedFit) -> LinearFit:
        """In the caller's coordinates."""
        free, inner, rank = self._free, self._space, self.unpenalised
        p, s = len(self.lift), trial.penalties.sum(axis=0)
        kept, lengths, unknowable = ~free, np.ones(len(free)), np.zeros((len(inner.unknowable), len(free)))
        kept[free], lengths[free], unknowable[:, free] = inner.kept, inner.lengths, inner.unknowable
        lengths[~free] = np.sqrt(self.form.diagonal(self.null.gram)[rank:p]).clip(min=inner.lengths[0])
        shrunk_twice = s * self.form.squared(trial.root, s[None])[0]
        df, test_df = kept.astype(np.float64), kept.astype(np.float64)
        df[~free], test_df[~free] = trial.df[rank:p], 1 - shrunk_twice[rank:p]
        b, root, outcome = (
            trial.point.b[:p] @ self.lift,
            trial.root[:p, :p] @ self.lift,
            trial.outcome if self.weights_move else None,
        )
        return LinearFit(b, root, unknowable, lengths, kept, trial.deviance, df, test_df, outcome)


def fit_unpenalised(rows: DesignRows, size: int, kind: type[PenalisedProblem] = PenalisedProblem) -> LinearFit:
    problem = kind(rows, np.empty((0, size)))
    return problem.result(problem.expected(problem.fit(np.empty(0))))
