"""Logistic and Poisson paths on many rows, several λ at a time.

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
from batten.jit import summing_kernel
from batten.progress import checkpoint, credit, reserve
from batten.solvers.path.elastic_net.active_set import ActiveSet
from batten.solvers.path.solver import GradientPath, Solution
from batten.threads import blocks

_BATCH, _STEPS, _BLOCK_CELLS = 20, 16, 2**18
# Each further digit costs a pass. This leaves the optimality at 1e-8.
_SLACK = 10


@summing_kernel
def _scores(link: Floats, power: Floats, y: Floats, w: Floats, poisson: bool, sums: Floats) -> None:
    """`power` is exp(link), or for the binomial family exp(-|link|). Puts each row's w (y - μ) in `link`. Adds the
    sum of those, the sum of the working weights, and the part of half the deviance that takes no logarithm."""
    for k in range(len(link)):
        eta, e, score, weight, loss = link[k], power[k], 0.0, 0.0, 0.0
        for i in range(len(y)):
            if poisson:
                mean, v, own = e[i], e[i], e[i] - y[i] * eta[i]
            else:
                commoner = 1 / (1 + e[i])
                mean, v = commoner if eta[i] > 0 else e[i] * commoner, e[i] * commoner * commoner
                own = max(eta[i], 0.0) - y[i] * eta[i]
            eta[i] = w[i] * (y[i] - mean)
            score, weight, loss = score + eta[i], weight + w[i] * v, loss + w[i] * own
        sums[k, 0] += score
        sums[k, 1] += weight
        sums[k, 2] += loss


def member_sums(
    z: NDArray[Any], single: NDArray[np.float32] | None, own: Likelihood, levels: Floats, slopes: NDArray[Any]
) -> tuple[Floats, ...]:
    """Over some rows, for each row of `slopes`: the gradient, and the sums of `_scores`. With `single`, also the last
    one's Hessian on those columns. The precision is that of `z`, and only double precision completes the deviance."""
    (p, n), poisson, used = z.shape, own.family == "poisson", np.flatnonzero(slopes.any(axis=0))
    chosen: Ints | slice = used if 3 * len(used) < p else slice(None)
    gradients, sums, hessian = (
        np.zeros(slopes.shape),
        np.zeros((len(slopes), 3)),
        np.zeros(0 if single is None else (p + 1, p + 1)),
    )
    slopes = np.ascontiguousarray(slopes[:, chosen])
    for here in blocks(n, max(_BLOCK_CELLS // p, 1024)):
        checkpoint()
        link, w = (
            slopes @ z[chosen, here] + (levels if own.offset is None else levels + own.offset[here]),
            np.array(own.w[here]),
        )
        power = np.exp(link if poisson else -np.abs(link))
        if single is not None:
            weighted = np.empty((p + 1, len(w)), np.float32)
            weighted[0] = np.sqrt(w * power[-1] / (1 if poisson else (1 + power[-1]) ** 2))
            np.multiply(single[:, here], weighted[0].copy(), out=weighted[1:])
            hessian += weighted @ weighted.T
        _scores(link, power, np.array(own.y[here]), w, poisson, sums)
        if z.dtype == np.float64 and not poisson:
            sums[:, 2] += np.log1p(power, out=power) @ w
        gradients += link.astype(z.dtype, copy=False) @ z[:, here].T
    return gradients, sums, hessian


@dataclass
class BatchMember:
    """One λ. `fit` and `gradient` start with the intercept. `loss` is half the deviance, up to a constant."""

    lam: float
    fit: Floats
    gradient: Floats
    weight: float = 0.0
    loss: float = 0.0
    worst: float = np.inf
    exact: bool = False
    mean: Floats = field(default_factory=lambda: np.empty(0))
    gram: Floats = field(default_factory=lambda: np.empty(0))
    active: ActiveSet = field(default_factory=ActiveSet)

    def assume(self, hessian: Floats) -> None:
        """`hessian` is per unit of weight. The intercept is profiled out of it."""
        self.mean, self.active = hessian[0, 1:], ActiveSet()
        self.gram = self.weight * (hessian[1:, 1:] - np.outer(self.mean, self.mean))


class BatchedPath(GradientPath):
    @abstractmethod
    def _sums(self, members: list[BatchMember], exact: bool, curved: bool) -> tuple[Floats, ...]:
        """One pass of `member_sums`. The Hessian is on columns divided by `_unit`."""

    @abstractmethod
    def _solution(self, one: BatchMember, deviance: float, with_df: bool) -> Solution: ...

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
        since, constant = last.weight, self.null.deviance - 2 * self._total * last.loss
        while waiting:
            # A batch spans no more than a factor of 6 in λ.
            count = max(sum(lam > waiting[0] / 6 for lam in waiting[:_BATCH]), 1)
            members = [BatchMember(lam, last.fit, last.gradient, last.weight) for lam in waiting[:count]]
            hessian, since = self._settle(members, last.lam, hessian, since)
            for one in members:
                if not self._settled(one):
                    count = len(waiting)
                    break
                solved[one.lam], last = self._solution(one, constant + 2 * self._total * one.loss, with_df), one
                credit(each)
            waiting = waiting[count:]
        self._resume_from(last)
        return solved

    def _settle(self, members: list[BatchMember], before: float, hessian: Floats, since: float) -> tuple[Floats, float]:
        """They start at the answer for the λ `before`. `hessian` was taken where the working weights summed to `since`.
        Returns the same two for their far end."""
        members[0].assume(hessian)
        for one in members:
            one.mean, one.gram, one.active = members[0].mean, members[0].gram, members[0].active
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
                one.assume(hessian + (far - hessian) * (np.log(before / one.lam) / span))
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
        b, l1 = one.fit[1:].copy(), one.lam * self.alpha
        c = one.gradient[1:] - one.mean * one.gradient[0] + one.gram @ b
        one.active.solve(one.gram, c, l1, one.lam - l1, self.tolerance(one.lam, b), b)
        one.fit = np.append(one.fit[0] + one.gradient[0] / one.weight - one.mean @ (b - one.fit[1:]), b)

    def _measure(self, members: list[BatchMember], exact: bool, curved: bool) -> Floats:
        """If `curved`, it returns the last one's Hessian per unit of weight."""
        gradients, sums, hessian = self._sums(members, exact, curved)
        for one, gradient, (score, weight, loss) in zip(members, gradients, sums, strict=True):
            one.gradient, one.weight, one.loss, one.exact = np.append(score, gradient), weight, loss, exact
            one.worst = self._violations(gradient, score, weight, one.lam, one.fit)[1]
        return np.asarray(hessian / hessian[0, 0] * np.outer(*[np.append(1, self._unit)] * 2) if curved else hessian)
