"""Penalised fits at given smoothing parameters, with the restricted likelihood and its exact derivatives.

Minimises deviance + β'Sβ, where S = Σ exp(ρₖ) diag(dₖ). Terms come in bases that make every penalty diagonal, so
log det⁺ S is a plain sum and a huge ρ costs no accuracy. The derivatives follow Wood (2011).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, optimize

from batten.arrays import Floats
from batten.core.irls import Iterate, Outcome, irls
from batten.core.least_squares import Frame, LinearFit, triangle_of
from batten.core.likelihood import Likelihood
from batten.progress import checkpoint
from batten.threads import spread

_BLOCK = 2048


def inverse_root(hessian: Floats) -> Floats:
    """A lower triangle R with R'R the inverse. The slight ridge lets it survive separation."""
    size = np.sqrt(np.diag(hessian))
    factor = linalg.cholesky(hessian / size / size[:, None] + 1e-15 * len(size) * np.eye(len(size)), lower=True)
    return np.asarray(linalg.lapack.dtrtri(factor, lower=True)[0] / size)


@dataclass(frozen=True)
class Trial:
    """A converged fit. `penalties` are the exp(ρₖ) dₖ, `gram` is X'WX, and `reml` is to be minimised."""

    rho: Floats
    penalties: Floats
    outcome: Outcome
    deviance: float
    objective: float
    gram: Floats
    root: Floats
    reml: float

    @cached_property
    def inverse(self) -> Floats:
        return self.root.T @ self.root

    @property
    def df(self) -> Floats:
        return np.asarray(1 - np.diag(self.inverse) * self.penalties.sum(axis=0))


class PenalisedProblem:
    """`columns` is p × n, and starts with the intercept. `diagonals` has a row dₖ for each smoothing parameter.

    It works in coordinates of its own: the unpenalised columns made orthonormal, and then the penalised ones.
    """

    def __init__(self, columns: Floats, likelihood: Likelihood, diagonals: Floats) -> None:
        self.likelihood, (p, n) = likelihood, columns.shape
        level = likelihood.null_intercept()
        r, w = likelihood.working(np.full(n, level))
        self._free = free = np.asarray(~diagonals.any(axis=0))
        self._frame = Frame.of(triangle_of(columns[free], w, r)[:, :-1])
        self.unpenalised = rank = len(self._frame.known)
        self.lift = np.vstack([self._frame.known @ np.eye(p)[free], np.eye(p)[~free]])
        self._x = np.vstack([self._frame.known @ columns[free], columns[~free]])
        self.diagonals = np.hstack([np.zeros((len(diagonals), rank)), diagonals[:, ~free]])
        self._null = Iterate(level / self.lift[0, 0] * np.eye(1, len(self._x))[0], np.full(n, level))
        self.null_deviance, self.null_gram = likelihood.deviance(self._null.eta), self._cross(w)

    def _cross(self, w: Floats) -> Floats:
        def part(first: int) -> Floats:
            checkpoint()
            block, weight = self._x[:, first : first + _BLOCK], w[first : first + _BLOCK]
            if weight.min() < 0:
                return (block * weight) @ block.T
            block = block * np.sqrt(weight)
            return block @ block.T

        def total(starts: range) -> Floats:
            return sum(map(part, starts), np.zeros((len(self._x), len(self._x))))

        starts = range(0, len(w), _BLOCK)
        return np.asarray(sum(spread(total, [starts[i::4] for i in range(min(4, len(starts)))])))

    def fit(self, rho: Floats, near: Trial | None = None, constraints: Floats | None = None) -> Trial:
        """Each row of `constraints`, times the coefficients in the caller's coordinates, is kept at 0 or more."""
        penalties = np.exp(rho)[:, None] * self.diagonals
        s, gaussian = penalties.sum(axis=0), self.likelihood.family == "gaussian"
        gram, root, steps = self.null_gram, np.empty(0), 0

        def solve(now: Iterate, r: Floats, w: Floats) -> Iterate | None:
            nonlocal gram, root, steps
            steps += 1
            # A second Gaussian step only refines the first.
            if gaussian and steps > 2:
                return None
            if not gaussian or steps == 1:
                gram = gram if gaussian else near.gram if near and steps == 1 else self._cross(w)
                root = inverse_root(gram + np.diag(s))
            b = now.coefficients + root @ (self._x @ (w * r) - s * now.coefficients) @ root
            if constraints is not None:
                pushes = root @ self.lift @ constraints.T
                pushes /= np.linalg.norm(pushes, axis=0)
                b += pushes @ optimize.nnls(pushes, -linalg.solve_triangular(root.T, b), maxiter=100 * len(b))[0] @ root
            return Iterate(b, b @ self._x)

        outcome = irls(
            self.likelihood, near.outcome.iterate if near else self._null, solve, lambda b: float(s @ (b * b))
        )
        b, eta = outcome.iterate
        deviance = max(self.likelihood.deviance(eta), 0.0)
        # Below this floor a Gaussian fit is exact, and what is left is rounding.
        objective = deviance + float(s @ (b * b)) + 1e-28 * self.null_deviance + 1e-300
        fit = self._spare * np.log(objective) if gaussian else objective
        reml = (fit - 2 * np.log(np.diag(root)).sum() - np.log(s[self.unpenalised :]).sum()) / 2
        return Trial(rho, penalties, outcome, deviance, objective, gram, root, float(reml))

    @property
    def _spare(self) -> int:
        return len(self.likelihood.y) - self.unpenalised

    def derivatives(self, trial: Trial) -> tuple[Floats, Floats]:
        """The gradient and Hessian of `reml` in ρ."""
        (b, eta), inverse, s = trial.outcome.iterate, trial.inverse, trial.penalties
        moves = -(s * b) @ inverse
        first = s @ (b * b)
        second = np.diag(first) + 2 * (s * b) @ moves.T
        # The changes of H = X'WX + S, and the traces of H⁻¹ times its second derivatives.
        changes, curvature = [np.diag(row) for row in s], np.diag(s @ np.diag(inverse))
        if self.likelihood.family == "gaussian":
            first, second = first / trial.objective, second / trial.objective
            first, second = self._spare * first, self._spare * (second - np.outer(first, first))
        else:
            w1, w2 = self.likelihood.weight_derivatives(eta)
            drifts, spread_ = moves @ self._x, self.variances(trial.root, self._x)
            changes = [change + self._cross(w1 * drift) for change, drift in zip(changes, drifts, strict=True)]
            pull = self._x @ (spread_ * w1)
            back = inverse @ pull
            mixed = (s * back) @ moves.T
            curvature += (drifts * (spread_ * w2 - w1 * (back @ self._x))) @ drifts.T
            curvature += np.diag(moves @ pull) - mixed - mixed.T
        ratios = np.array([trial.root @ change @ trial.root.T for change in changes])
        flat = ratios.reshape(len(s), -1)
        shares = s[:, self.unpenalised :] / s[:, self.unpenalised :].sum(axis=0)
        gradient = first + np.trace(ratios, axis1=1, axis2=2) - shares.sum(axis=1)
        hessian = second + curvature - flat @ flat.T - np.diag(shares.sum(axis=1)) + shares @ shares.T
        return gradient / 2, hessian / 2

    @staticmethod
    def variances(root: Floats, columns: Floats) -> Floats:
        blocks = (columns[:, first : first + _BLOCK] for first in range(0, columns.shape[1], _BLOCK))
        return np.concatenate(spread(lambda block: ((root @ block) ** 2).sum(axis=0), blocks))

    def result(self, trial: Trial) -> LinearFit:
        """In the caller's coordinates."""
        free, inner, rank = self._free, self._frame, self.unpenalised
        kept, lengths, unknowable = ~free, np.ones(len(free)), np.zeros((len(inner.unknowable), len(free)))
        kept[free], lengths[free], unknowable[:, free] = inner.kept, inner.lengths, inner.unknowable
        lengths[~free] = np.sqrt(np.diag(self.null_gram)[rank:]).clip(min=inner.lengths[0])
        shrinkage = trial.inverse * trial.penalties.sum(axis=0)
        df, test_df = kept.astype(np.float64), kept.astype(np.float64)
        df[~free], test_df[~free] = trial.df[rank:], 1 - (shrinkage * shrinkage.T).sum(axis=1)[rank:]
        outcome = None if self.likelihood.family == "gaussian" else trial.outcome
        frame, coefficients = (
            Frame(kept, self.lift, unknowable, lengths),
            trial.outcome.iterate.coefficients @ self.lift,
        )
        return LinearFit(coefficients, trial.root @ self.lift, frame, trial.deviance, df, test_df, outcome)
