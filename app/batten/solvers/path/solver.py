"""What every solver of deviance / (2 Σw) + λ P(b) has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import linalg

from batten.arrays import Floats, Ints
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint, counting
from batten.solvers.path.elastic_net.active_set import ROUNDING
from batten.solvers.path.moments import Moments
from batten.solvers.path.scaling import Scaling

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Solution:
    """`values` are the non-zero b, in columns `index`. `level` is the link where every column is at its centre.
    `bound` is P(b), and `iterations` are those of a first-order solver."""

    lam: float
    level: float
    index: Ints
    values: Floats
    deviance: float
    df: float
    bound: float
    optimality: float
    separated: bool = False
    iterations: int = 0


class Trace(NamedTuple):
    iterations: list[int]
    seconds: list[float]
    objective: list[float]
    optimality: list[float]


class PathSolver(ABC):
    """Solves one λ at a time, starting from an earlier answer. The λ of `null` is the smallest at which it is the
    optimum, and `gradient` is the negative gradient there. With `jumps` the path is not continuous in λ. Its
    df counts the `intercepts`, of which a partial likelihood has none."""

    jumps, intercepts = False, 1

    def __init__(self, scaling: Scaling, gradient: Floats, null: Solution) -> None:
        self.scaling, self.null_gradient, self.null, self.lambda_max = scaling, gradient, null, null.lam
        self.steepest, self.sparse = float(np.abs(gradient).max()), bool(null.lam < np.inf)

    @property
    def full_df(self) -> int:
        """That of the unpenalised fit, if the data determine it."""
        return self.intercepts + int(np.count_nonzero(self.scaling.sd))

    def solve(self, lam: float, with_df: bool = True) -> Solution:
        """Without `with_df` the df may be NaN."""
        checkpoint()
        if lam >= self.lambda_max:
            return replace(self.null, lam=lam)
        return self._solve(float(lam), with_df)

    @abstractmethod
    def _solve(self, lam: float, with_df: bool) -> Solution: ...

    @abstractmethod
    def curvature(self) -> Floats:
        """The Hessian at the null model, in any orthonormal coordinates."""

    def optimality(self, violation: float, lam: float) -> float:
        return violation and violation / (lam or (self.lambda_max if self.sparse else self.steepest))

    def grid(self, wide: bool) -> Floats:
        if self.sparse:
            return self.lambda_max * np.geomspace(1, 1e-2 if wide else 1e-4, 100)
        # Ridge shrinks a direction of curvature d by d / (d + λ): from 1% in all, to 99% of the weakest.
        hessian = self.curvature()
        varies = np.diag(hessian) > 0
        sd = np.sqrt(np.diag(hessian)[varies])
        strengths = linalg.eigvalsh(hessian[np.ix_(varies, varies)] / np.outer(sd, sd))
        strengths = strengths[strengths > 1e-10 * strengths[-1]]
        # Wide data can put every event in order, and hazards that came near to doing so would overflow.
        weakest = (np.median(strengths) if wide and not self.intercepts else strengths[0]) * sd.min() ** 2
        return np.geomspace(100 * float(sd @ sd), weakest / 100, 100)

    def path(self, lambdas: Floats, with_df: bool = True) -> list[Solution]:
        """Solved from the largest λ down, and returned in the order given."""
        inner = np.unique(lambdas[(lambdas > 0) & (lambdas < self.lambda_max)])[::-1]
        known = {one.lam: one for one in (self._together(inner, with_df) if len(inner) >= 4 else ())}
        solved = {i: known[lam] for i, lam in enumerate(lambdas.tolist()) if lam in known}
        rest = [i for i in np.argsort(-lambdas, kind="stable").tolist() if i not in solved]
        solved |= {i: self.solve(lambdas[i], with_df) for i in counting(rest, 1.0)}
        return [solved[i] for i in range(len(lambdas))]

    def _together(self, lambdas: Floats, with_df: bool) -> list[Solution]:
        """As many of the first of these falling λ as a quicker route can solve."""
        return []

    def slopes(self, solutions: Sequence[Solution]) -> tuple[Ints, Floats]:
        """The columns that any solution uses, and their coefficients (columns × solutions) in the data's units."""
        used = np.unique(np.concatenate([solution.index for solution in solutions]))
        slopes = np.zeros((len(used), len(solutions)))
        for i, solution in enumerate(solutions):
            slopes[np.searchsorted(used, solution.index), i] = solution.values / self.scaling.scale[solution.index]
        return used, slopes

    def links(self, solutions: Sequence[Solution], columns: Floats) -> Iterator[tuple[slice, Floats]]:
        """Blocks of rows of `columns`, each with its link (solutions × rows) before any offset."""
        used, slopes = self.slopes(solutions)
        levels, centre = np.array([[solution.level] for solution in solutions]), self.scaling.centre[used, None]
        for first in range(0, columns.shape[1], 2048):
            checkpoint()
            rows = slice(first, first + 2048)
            yield rows, levels + slopes.T @ (columns[used, rows] - centre)

    def deviances(self, solutions: Sequence[Solution], columns: Floats, likelihood: Likelihood) -> Floats:
        """Of these solutions on other rows."""
        total, everything = np.zeros(len(solutions)), np.arange(len(likelihood.y))
        for rows, eta in self.links(solutions, columns):
            part = likelihood.take(everything[rows])
            total += part.unit_deviances(eta) @ part.w
        return total

    def deviances_on(self, solutions: Sequence[Solution], own: Moments, other: Moments) -> Floats:
        """Residual sums of squares on other rows, from their moments and those of the rows that were fitted."""
        used, slopes = self.slopes(solutions)
        kept, signed = np.append(used, -1), np.vstack([-slopes, np.ones(len(solutions))])
        bias, whole = (other.shift - own.shift)[kept] @ signed, np.zeros((len(other.cross), len(solutions)))
        whole[kept] = signed
        # To gather most of the matrix takes longer than to multiply by it all.
        products = (other.cross @ whole)[kept] if 2 * len(kept) > len(whole) else other.cross[kept] @ whole
        spread = (signed * products).sum(axis=0)
        total: Floats = np.maximum(spread, 0) + other.weight * bias**2
        return total


class ElasticPath(PathSolver):
    """P(b) = α ‖b‖₁ + (1 - α) ‖b‖² / 2"""

    def __init__(self, alpha: float, scaling: Scaling, gradient: Floats, level: float, deviance: float) -> None:
        self.alpha, lambda_max = alpha, float(np.abs(gradient).max()) / alpha if alpha else np.inf
        null = Solution(lambda_max, level, np.empty(0, np.int64), np.empty(0), deviance, self.intercepts, 0.0, 0.0)
        super().__init__(scaling, gradient, null)

    def penalty(self, b: Floats) -> float:
        return self.alpha * float(np.abs(b).sum()) + (1 - self.alpha) * float(b @ b) / 2

    def tolerance(self, lam: float, b: Floats) -> float:
        """The violation to stop at: small beside λ, and beside the penalty's gradient, which is free of units."""
        pull = self.alpha + (1 - self.alpha) * float(np.abs(b).max(initial=0))
        return TOLERANCE * min(self.steepest, lam * min(pull, 1.0))


class GradientPath(ElasticPath):
    """One whose weights sum to 1, and whose gradients come from the rows. `_sd` is that of each scaled column, `_reach`
    the size of the response, and `_total` the real sum of the weights."""

    _sd: Floats
    _reach: float
    _total: float

    def _violations(
        self, gradient: Floats, score: float, weight: float, lam: float, fit: Floats
    ) -> tuple[Floats, float]:
        """How far each of the first columns is from optimal beyond rounding, and the worst, intercept included."""
        b, l1, sd = fit[1:], lam * self.alpha, self._sd[: len(gradient)]
        off = np.abs(gradient) - l1
        active = np.flatnonzero(b)
        off[active] = np.abs(gradient[active] - (lam - l1) * b[active] - l1 * np.sign(b[active]))
        noise = 2 * ROUNDING * (self._reach + weight * (abs(fit[0]) + np.abs(b) @ sd[: len(b)]))
        off -= noise * sd
        return off, max(float(off.max(initial=0)), abs(float(score)) - noise)
