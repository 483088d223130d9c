"""Logistic and Poisson paths on many rows, several λ at a time.

One λ at a time, every step is two passes that wait on memory. With the λ side by side the passes become matrix
products. Steps use an approximate Hessian, between those at a batch's two ends, and the first steps single precision.
An answer counts only on its exact gradient over all rows and columns, so neither costs accuracy. What does not settle
is left to `RowPath`.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats, Ints
from batten.core.active_set import ActiveSet
from batten.core.dual_newton import dual_trace
from batten.core.irls import Iterate
from batten.core.jit import summing_kernel
from batten.core.path import Solution
from batten.core.row_path import RowPath
from batten.progress import checkpoint, credit, reserve
from batten.threads import blocks, spread

_BATCH, _STEPS = 20, 16
_BLOCK_CELLS, _PARTS = 2**18, 4
# Each further digit costs a pass. This leaves the optimality at 1e-8.
_SLACK = 10


def suits(p: int, n: int) -> bool:
    return n >= 20 * p and n * p >= 1_000_000 and p <= 1000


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


@dataclass
class _Member:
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


class TallPath(RowPath):
    def path(self, lambdas: Floats, with_df: bool = True) -> list[Solution]:
        waiting = np.unique(lambdas[(lambdas > 0) & (lambdas < self.lambda_max)])[::-1].tolist()
        solved = self._batches(waiting, with_df) if len(waiting) >= 4 else {}
        # `RowPath` reorders the columns.
        vars(self).pop("_single", None)
        rest = np.array([lam for lam in lambdas.tolist() if lam not in solved])
        solved |= zip(rest.tolist(), super().path(rest, with_df), strict=True)
        return [solved[lam] for lam in lambdas.tolist()]

    def _batches(self, waiting: list[float], with_df: bool) -> dict[float, Solution]:
        solved: dict[float, Solution] = {}
        p, each = len(self._z), reserve(0.95) / len(waiting)
        last = _Member(self.lambda_max, np.append(self.null.level, np.zeros(p)), np.zeros(p + 1))
        hessian = self._measure([last], exact=True, curved=True)
        # The Hessian is in single precision, which cannot tell nearly collinear columns from collinear ones.
        scaled = (hessian / np.outer(*[np.append(1, self._sd)] * 2))[np.ix_(*[np.append(True, self._sd > 0)] * 2)]
        if not (np.isfinite(scaled).all() and np.linalg.eigvalsh(scaled)[0] > 1e-4):
            return solved
        since, constant = last.weight, self.null.deviance - 2 * self._total * last.loss
        while waiting:
            # A batch spans no more than a factor of 6 in λ.
            count = max(sum(lam > waiting[0] / 6 for lam in waiting[:_BATCH]), 1)
            members = [_Member(lam, last.fit, last.gradient, last.weight) for lam in waiting[:count]]
            hessian, since = self._settle(members, last.lam, hessian, since)
            for one in members:
                if not self._settled(one):
                    count = len(waiting)
                    break
                solved[one.lam], last = self._solution(one, constant + 2 * self._total * one.loss, with_df), one
                credit(each)
            waiting = waiting[count:]
        self._size, self._curvature, self._last, self._gradient = p, None, last.lam, last.gradient[1:].copy()
        self._fit = Iterate(last.fit, last.fit[0] + last.fit[1:] @ self._z)
        return solved

    def _settle(self, members: list[_Member], before: float, hessian: Floats, since: float) -> tuple[Floats, float]:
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

    def _settled(self, one: _Member) -> bool:
        return one.exact and one.worst <= _SLACK * self.tolerance(one.lam, one.fit[1:])

    def _near_enough(self, one: _Member) -> bool:
        """For one more step to settle it, or for single precision to tell no more."""
        return one.worst <= max(30 * _SLACK * self.tolerance(one.lam, one.fit[1:]), 1e-7 * self._reach * self._sd.max())

    @cached_property
    def _single(self) -> tuple[NDArray[np.float32], Floats]:
        """The columns in single precision, and what they were divided by to stay within its range."""
        single, unit = np.empty(self._z.shape, np.float32), np.where(self._sd > 0, self._sd, 1.0)
        spread(lambda part: np.multiply(self._z[part], 1 / unit[part, None], out=single[part]), blocks(len(unit), 16))
        return single, unit

    def _step(self, one: _Member) -> None:
        b, l1 = one.fit[1:].copy(), one.lam * self.alpha
        c = one.gradient[1:] - one.mean * one.gradient[0] + one.gram @ b
        one.active.solve(one.gram, c, l1, one.lam - l1, self.tolerance(one.lam, b), b)
        one.fit = np.append(one.fit[0] + one.gradient[0] / one.weight - one.mean @ (b - one.fit[1:]), b)

    def _measure(self, members: list[_Member], exact: bool, curved: bool) -> Floats:
        """One pass for all of them. If `curved`, it also returns the last one's Hessian per unit of weight."""
        (p, n), own, (single, unit) = self._z.shape, self._likelihood, self._single
        z, scale = (self._z, np.ones(p)) if exact else (single, unit)
        slopes: Any = (np.array([one.fit[1:] for one in members]) * scale).astype(z.dtype)
        for one, rounded in zip(members, slopes, strict=True):
            one.fit = np.append(one.fit[0], rounded / scale)
        levels, poisson = np.array([one.fit[:1] for one in members]), own.family == "poisson"
        used = np.flatnonzero(slopes.any(axis=0))
        chosen: Ints | slice = used if 3 * len(used) < p else slice(None)
        slopes = np.ascontiguousarray(slopes[:, chosen])

        def part(rows: slice) -> tuple[Floats, Floats, Floats]:
            gradients, sums = np.zeros((len(members), p)), np.zeros((len(members), 3))
            hessian = np.zeros((p + 1, p + 1) if curved else 0)
            for inner in blocks(rows.stop - rows.start, max(_BLOCK_CELLS // p, 1024)):
                checkpoint()
                here = slice(rows.start + inner.start, rows.start + inner.stop)
                link, w = (
                    slopes @ z[chosen, here] + (levels if own.offset is None else levels + own.offset[here]),
                    own.w[here],
                )
                power = np.exp(link if poisson else -np.abs(link))
                if curved:
                    weighted = np.empty((p + 1, len(w)), np.float32)
                    weighted[0] = np.sqrt(w * power[-1] / (1 if poisson else (1 + power[-1]) ** 2))
                    np.multiply(single[:, here], weighted[0].copy(), out=weighted[1:])
                    hessian += weighted @ weighted.T
                _scores(link, power, np.array(own.y[here]), w, poisson, sums)
                if exact and not poisson:
                    sums[:, 2] += np.log1p(power, out=power) @ w
                gradients += link.astype(z.dtype, copy=False) @ z[:, here].T
            return gradients, sums, hessian

        parts = spread(part, blocks(n, -(-n // _PARTS)))
        gradients, sums, hessian = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
        for one, gradient, (score, weight, loss) in zip(members, gradients * scale, sums, strict=True):
            one.gradient, one.weight, one.loss, one.exact = np.append(score, gradient), weight, loss, exact
            one.worst = self._violations(gradient, score, weight, one.lam, one.fit)[1]
        return np.asarray(hessian / hessian[0, 0] * np.outer(*[np.append(1, unit)] * 2) if curved else hessian)

    def _solution(self, one: _Member, deviance: float, with_df: bool) -> Solution:
        b, l2 = one.fit[1:], one.lam * (1 - self.alpha)
        active = np.flatnonzero(b)
        active, df = active[np.argsort(self._order[active])], 1.0 + len(active)
        if l2:
            w = self._likelihood.working(one.fit[0] + b @ self._z)[1] if with_df else None
            df = np.nan if w is None else 1 + dual_trace(self._z[active], w, l2)
        optimality = self.optimality(one.worst, one.lam)
        return Solution(
            one.lam, float(one.fit[0]), self._order[active], b[active], deviance, df, self.penalty(b), optimality
        )
