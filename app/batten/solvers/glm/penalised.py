"""Penalised fits at given smoothing parameters, with the restricted likelihood and its exact derivatives.

Minimises deviance + β'Sβ, where S = Σ exp(ρₖ) diag(dₖ). Terms come in bases that make every penalty diagonal, so
log det⁺ S is a plain sum and a huge ρ costs no accuracy. The derivatives follow Wood (2011).
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import linalg, optimize

from batten.arrays import Floats
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.deviance_sums import (
    DesignRows,
    Expansion,
    QuadraticLoss,
    RowBlock,
    SummedLoss,
    added,
    lift_of,
    measure,
)
from batten.solvers.glm.irls import IrlsOutcome, Iterate, irls
from batten.solvers.glm.least_squares import ColumnSpace, LinearFit

# On this many rows the working weights hardly move with ρ. A search may then plan as if they stood still.
MANY_ROWS = 20_000


def inverse_root(hessian: Floats) -> Floats:
    """A lower triangle R with R'R the inverse. The slight ridge lets it survive separation."""
    size = np.sqrt(np.diag(hessian))
    factor = np.linalg.cholesky(hessian / size / size[:, None] + 1e-15 * len(size) * np.eye(len(size)))
    return np.asarray(linalg.lapack.dtrtri(factor, lower=True)[0] / size)


@dataclass(frozen=True)
class PenalisedFit:
    """A converged fit. `penalties` are the exp(ρₖ) dₖ, and `reml` is to be minimised."""

    rho: Floats
    penalties: Floats
    outcome: IrlsOutcome
    point: Expansion
    deviance: float
    objective: float
    root: Floats
    reml: float

    @cached_property
    def inverse(self) -> Floats:
        return self.root.T @ self.root

    @property
    def df(self) -> Floats:
        return np.asarray(1 - np.diag(self.inverse) * self.penalties.sum(axis=0))


def _weight_sums(b: Floats, root: Floats, moves: Floats, block: RowBlock) -> tuple[Floats, ...]:
    """What the change of the working weights adds to REML's derivatives. `moves` are those of b in each ρ."""
    columns, likelihood = block
    (w1, w2), variances = likelihood.weight_derivatives(columns.times(b)), columns.variances(root)
    drifts = np.array([columns.times(move) for move in moves]).reshape(len(moves), len(w1))
    crosses = np.array([columns.cross(w1 * drift) for drift in drifts])
    return columns.against(variances * w1), crosses, (drifts * (variances * w2)) @ drifts.T


def _extremes(b: Floats, block: RowBlock) -> tuple[float, float]:
    link, y = block.likelihood.link(block.columns.times(b)), block.likelihood.y
    return link[y < 1].max(initial=-np.inf), link[y > 0].min(initial=np.inf)


def _widest(parts: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return max(other for other, _ in parts), min(event for _, event in parts)


class PenalisedProblem:
    """`diagonals` has a row dₖ for each smoothing parameter.

    It works in coordinates of its own: the unpenalised columns made orthonormal, and then the penalised ones.
    """

    def __init__(self, rows: DesignRows, diagonals: Floats) -> None:
        self.n, self.family = rows.n, rows.family
        self._free = free = np.asarray(~diagonals.any(axis=0))
        self._frame, self.rows = rows.orthonormal(free)
        self.unpenalised, self.lift = len(self._frame.known), lift_of(self._frame, free)
        self.diagonals = np.hstack([np.zeros((len(diagonals), self.unpenalised)), diagonals[:, ~free]])
        self.null = measure(self.rows, rows.level / self.lift[0, 0] * np.eye(1, len(self.lift))[0])
        self._loss = (QuadraticLoss if self.family == "gaussian" else SummedLoss)(self.rows, self.null)

    @property
    def weights_move(self) -> bool:
        return not isinstance(self._loss, QuadraticLoss)

    def frozen(self, point: Expansion) -> "PenalisedProblem":
        """IRLS's working model there, which takes no pass over the rows."""
        other = copy(self)
        other._loss = QuadraticLoss(self.rows, point)
        return other

    def fit(
        self, rho: Floats, start: Expansion | None = None, constraints: Floats | None = None, rest: float = 1e-10
    ) -> PenalisedFit:
        """Each row of `constraints`, times the coefficients in the caller's coordinates, is kept at 0 or more.
        IRLS ends when its next step would move the link by less than `rest`, on average."""
        penalties, loss = np.exp(rho)[:, None] * self.diagonals, self._loss
        s, root, steps = penalties.sum(axis=0), np.empty(0), 0
        loss.current = start = start or self.null

        def solve(now: Iterate, gradient: Floats, gram: Floats) -> Iterate | None:
            nonlocal root, steps
            steps += 1
            # With fixed weights, a second step only refines the first.
            if steps > 2 and not self.weights_move:
                return None
            if steps == 1 or self.weights_move:
                root = inverse_root(gram + np.diag(s))
            b = now.coefficients + root @ (gradient - s * now.coefficients) @ root
            if constraints is not None:
                pushes = root @ self.lift @ constraints.T
                pushes /= np.linalg.norm(pushes, axis=0)
                b += pushes @ optimize.nnls(pushes, -linalg.solve_triangular(root.T, b), maxiter=100 * len(b))[0] @ root
            # The step's size is known before the pass that would take it.
            step = b - now.coefficients
            settled = self.weights_move and steps > 1 and step @ self.null.gram @ step < (rest / self.lift[0, 0]) ** 2
            return None if settled else Iterate(b, b)

        outcome = irls(loss, Iterate(start.b, start.b), solve, lambda b: float(s @ (b * b)))
        point = loss.at(outcome.iterate.coefficients)
        deviance = max(point.deviance, 0.0)
        # Below this floor a Gaussian fit is exact, and what is left is rounding.
        objective = deviance + float(s @ point.b**2) + 1e-28 * self.null.deviance + 1e-300
        fit = self._spare * np.log(objective) if self.family == "gaussian" else objective
        reml = (fit - 2 * np.log(np.diag(root)).sum() - np.log(s[self.unpenalised :]).sum()) / 2
        return PenalisedFit(rho, penalties, outcome, point, deviance, objective, root, float(reml))

    @property
    def _spare(self) -> int:
        return self.n - self.unpenalised

    def separated(self, trial: PenalisedFit) -> bool:
        if self.family != "binomial" or not self.weights_move or trial.deviance >= 1e-3 * self.null.deviance:
            return False
        other, event = self.rows.total(partial(_extremes, trial.point.b), _widest)
        return bool(other < event)

    def derivatives(self, trial: PenalisedFit) -> tuple[Floats, Floats]:
        """The gradient and Hessian of `reml` in ρ. On `MANY_ROWS` the Hessian leaves out the change of the weights,
        which would cost a cross-product for each ρ."""
        b, inverse, s = trial.point.b, trial.inverse, trial.penalties
        moves = -(s * b) @ inverse
        first = s @ (b * b)
        second = np.diag(first) + 2 * (s * b) @ moves.T
        # With H = X'WX + S: the traces of H⁻¹ times its changes, times its second derivatives, and of their products.
        traces = s @ np.diag(inverse)
        curvature, products = np.diag(traces), s @ inverse**2 @ s.T
        if self.family == "gaussian":
            first, second = first / trial.objective, second / trial.objective
            first, second = self._spare * first, self._spare * (second - np.outer(first, first))
        elif self.weights_move:
            wanted = moves if self.n < MANY_ROWS else moves[:0]
            pull, crosses, bends = self.rows.total(partial(_weight_sums, b, trial.root, wanted), added)
            traces += moves @ pull
            if len(wanted):
                back = inverse @ pull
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

    def result(self, trial: PenalisedFit, columns: Columns) -> LinearFit:
        """In the caller's coordinates. IRLS's outcome has the link on the rows of `columns`."""
        free, inner, rank = self._free, self._frame, self.unpenalised
        kept, lengths, unknowable = ~free, np.ones(len(free)), np.zeros((len(inner.unknowable), len(free)))
        kept[free], lengths[free], unknowable[:, free] = inner.kept, inner.lengths, inner.unknowable
        lengths[~free] = np.sqrt(np.diag(self.null.gram)[rank:]).clip(min=inner.lengths[0])
        shrinkage = trial.inverse * trial.penalties.sum(axis=0)
        df, test_df = kept.astype(np.float64), kept.astype(np.float64)
        df[~free], test_df[~free] = trial.df[rank:], 1 - (shrinkage * shrinkage.T).sum(axis=1)[rank:]
        frame, coefficients, outcome = (
            ColumnSpace(kept, self.lift, unknowable, lengths),
            trial.point.b @ self.lift,
            None,
        )
        if self.family != "gaussian":
            outcome = replace(trial.outcome, iterate=Iterate(coefficients, columns.times(coefficients)))
        return LinearFit(coefficients, trial.root @ self.lift, frame, trial.deviance, df, test_df, outcome)
