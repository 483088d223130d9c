"""Paths that need IRLS on many rows, several λ at a time.

One λ at a time, every step is two passes that wait on memory. With the λ side by side the passes become matrix
products. Steps use an approximate Hessian, between those at a batch's two ends, and the first steps single precision.
An answer counts only on its exact gradient over all rows and columns, so neither costs accuracy. What does not settle
is left to the solver's plain `_solve`.
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats, Ints
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint, credit, reserve
from batten.solvers.path.curvature import Curvature
from batten.solvers.path.solver import GradientPath, Solution
from batten.threads import blocks

_BATCH, _STEPS, _BLOCK_CELLS = 20, 16, 2**18
# Each further digit costs a pass. This leaves the optimality at 1e-8.
_SLACK = 10


def member_sums(
    z: NDArray[Any], single: NDArray[np.float32] | None, own: Likelihood, levels: Floats, slopes: NDArray[Any]
) -> tuple[Floats, ...]:
    """Over some rows, for each row of `slopes`: the gradient, and the sums of the scores, the working weights and the
    deviance. With `single`, also the last one's Hessian on those columns. The precision is that of `z`, and only
    double precision gives the deviance."""
    (p, n), used = z.shape, np.flatnonzero(slopes.any(axis=0))
    chosen: Ints | slice = used if 3 * len(used) < p else slice(None)
    gradients, sums = np.zeros(slopes.shape), np.zeros((len(slopes), 3))
    hessian, slopes = np.zeros(0 if single is None else (p + 1, p + 1)), np.ascontiguousarray(slopes[:, chosen])
    for here in blocks(n, max(_BLOCK_CELLS // p, 1024)):
        checkpoint()
        rows = own.take(here)
        link = slopes @ z[chosen, here] + rows.link(levels)
        score, curvature = own.family.derivatives(rows, link)
        if single is not None:
            weighted = np.empty((p + 1, len(rows.w)), np.float32)
            weighted[0] = np.sqrt(rows.w * curvature[-1])
            np.multiply(single[:, here], weighted[0].copy(), out=weighted[1:])
            hessian += weighted @ weighted.T
        sums[:, 0] += score @ rows.w
        sums[:, 1] += curvature @ rows.w
        if z.dtype == np.float64:
            sums[:, 2] += own.family.unit_deviances(rows, link) @ rows.w
        gradients += np.multiply(score, rows.w, out=np.empty(score.shape, z.dtype)) @ z[:, here].T
    return gradients, sums, hessian


@dataclass
class BatchMember:
    """One λ. `fit` and `gradient` start with the intercept. `deviance` is for each unit of prior weight."""

    lam: float
    fit: Floats
    gradient: Floats
    weight: float = 0.0
    deviance: float = 0.0
    worst: float = np.inf
    exact: bool = False
    hessian: Curvature = field(init=False)


class BatchedPath(GradientPath):
    @abstractmethod
    def _sums(self, members: list[BatchMember], exact: bool, curved: bool) -> tuple[Floats, ...]:
        """One pass of `member_sums`. The Hessian is on columns divided by `_unit`."""

    @abstractmethod
    def _solution(self, one: BatchMember, with_df: bool) -> Solution: ...

    @abstractmethod
    def _resume_from(self, last: BatchMember) -> None:
        """Lets the plain solver start there."""

    @property
    def _unit(self) -> Floats:
        """What keeps the columns within the range of single precision."""
        return np.where(self._sd > 0, self._sd, 1.0)

    def path(self, lambdas: Floats, with_df: bool = True) -> list[Solution]:
        waiting = np.unique(lambdas[(lambdas > 0) & (lambdas < self.lambda_max)])[::-1].tolist()
        solved = self._batches(waiting, with_df) if len(waiting) >= 4 and self.alpha else {}
        rest = np.array([lam for lam in lambdas.tolist() if lam not in solved])
        solved |= zip(rest.tolist(), super().path(rest, with_df), strict=True)
        return [solved[lam] for lam in lambdas.tolist()]

    def _batches(self, waiting: list[float], with_df: bool) -> dict[float, Solution]:
        solved: dict[float, Solution] = {}
        p, each = len(self._sd), reserve(0.95) / len(waiting)
        last = BatchMember(self.lambda_max, np.append(self.null.level, np.zeros(p)), np.zeros(p + 1))
        hessian = self._measure([last], exact=True, curved=True)
        # The Hessian is in single precision, which cannot tell nearly collinear columns from collinear ones.
        scaled = (hessian / np.outer(*[np.append(1, self._sd)] * 2))[np.ix_(*[np.append(True, self._sd > 0)] * 2)]
        if not (np.isfinite(scaled).all() and np.linalg.eigvalsh(scaled)[0] > 1e-4):
            return solved
        since = last.weight
        while waiting:
            # A batch spans no more than a factor of 6 in λ.
            count = max(sum(lam > waiting[0] / 6 for lam in waiting[:_BATCH]), 1)
            members = [BatchMember(lam, last.fit, last.gradient, last.weight) for lam in waiting[:count]]
            hessian, since = self._settle(members, last.lam, hessian, since)
            for one in members:
                if not self._settled(one):
                    count = len(waiting)
                    break
                solved[one.lam], last = self._solution(one, with_df), one
                credit(each)
            waiting = waiting[count:]
        self._resume_from(last)
        return solved

    def _settle(self, members: list[BatchMember], before: float, hessian: Floats, since: float) -> tuple[Floats, float]:
        """They start at the answer for the λ `before`. `hessian` was taken where the working weights summed to `since`.
        Returns the same two for their far end."""
        shared = Curvature.of_hessian(members[0].weight * hessian)
        for one in members:
            one.hessian = shared
        moving, far, span, exact = members, hessian, np.log(before / members[-1].lam), False
        for step in range(_STEPS):
            for one in moving:
                self._step(one)
            # It is taken once the far end is near its answer, if the weights have moved; and again if steps are slow.
            curved = (step == 1 and abs(moving[-1].weight / since - 1) > 0.01) or step in (7, 12)
            found = self._measure(moving, exact, curved)
            if not (np.isfinite(found).all() and np.isfinite([one.worst for one in moving]).all()):
                break
            if curved:
                far, since, span = found, moving[-1].weight, np.log(before / moving[-1].lam)
            for one in members if curved or step == 0 else ():
                one.hessian = Curvature.of_hessian(
                    one.weight * (hessian + (far - hessian) * (np.log(before / one.lam) / span))
                )
            moving = [one for one in moving if not (self._settled(one) if exact else self._near_enough(one))]
            if not moving and exact:
                break
            if not exact and (not moving or step == 8):
                moving, exact = members, True
        return far, since

    def _settled(self, one: BatchMember) -> bool:
        return one.exact and one.worst <= _SLACK * self.tolerance(one.lam, one.fit[1:])

    def _near_enough(self, one: BatchMember) -> bool:
        """For one more step to settle it, or for single precision to tell no more."""
        return one.worst <= max(30 * _SLACK * self.tolerance(one.lam, one.fit[1:]), 1e-7 * self._reach * self._sd.max())

    def _step(self, one: BatchMember) -> None:
        tolerance, one.hessian.total = self.tolerance(one.lam, one.fit[1:]), one.weight
        one.fit = one.hessian.step(one.fit, one.gradient[0], one.gradient[1:], one.lam, self.alpha, tolerance)

    def _measure(self, members: list[BatchMember], exact: bool, curved: bool) -> Floats:
        """If `curved`, it returns the last one's Hessian per unit of weight."""
        gradients, sums, hessian = self._sums(members, exact, curved)
        for one, gradient, (score, weight, deviance) in zip(members, gradients, sums, strict=True):
            one.gradient, one.weight, one.deviance, one.exact = np.append(score, gradient), weight, deviance, exact
            one.worst = self._violations(gradient, score, weight, one.lam, one.fit)[1]
        return np.asarray(hessian / hessian[0, 0] * np.outer(*[np.append(1, self._unit)] * 2) if curved else hessian)
