"""Paths that need IRLS on many rows, several λ at a time.

One λ at a time, every step is two passes that wait on memory. With the λ side by side the passes become matrix
products. Steps use an approximate Hessian, between those at a batch's two ends, and the first steps single precision.
An answer counts only on its exact gradient over all rows and columns, so neither costs accuracy. What does not settle
is left to the solver's plain `_solve`.
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats, Ints
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint, credit, reserve
from batten.solvers.path.curvature import Curvature
from batten.solvers.path.solver import GradientPath, Solution
from batten.threads import blocks

_BATCH, _SPAN, _BLOCK_CELLS, _LINK_CELLS, _HESSIAN_CELLS = 20, 6, 2**18, 2**16, 2**22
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
    for here in blocks(n, min(max(_BLOCK_CELLS // p, 1024), max(_LINK_CELLS // len(slopes), 512))):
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
        pull = np.multiply(score, rows.w, out=np.empty(score.shape, z.dtype))
        # Each precision has its own quicker way round.
        gradients += pull @ z[:, here].T if z.dtype == np.float64 else (z[:, here] @ pull.T).T
    return gradients, sums, hessian


@dataclass
class BatchMember:
    """One λ. `fit` and `gradient` start with the intercept. `deviance` is for each unit of prior weight.
    `before` is the `worst` violation of one step earlier."""

    lam: float
    fit: Floats
    gradient: Floats
    weight: float = 0.0
    deviance: float = 0.0
    worst: float = np.inf
    before: float = np.inf
    exact: bool = False
    hessian: Curvature = field(init=False)


class Anchor(NamedTuple):
    """A Hessian per unit of working weight, and the weight and the fit at which it was taken."""

    hessian: Floats
    weight: float
    fit: Floats

    def is_stale_for(self, one: BatchMember) -> bool:
        """A partial likelihood's weights always have the same sum, so the link's move counts too."""
        way = one.fit - self.fit
        return bool(abs(one.weight / self.weight - 1) > 0.01 or way @ self.hessian @ way > 0.01)

    def towards(self, far: "Anchor", one: BatchMember) -> Curvature:
        """By how far its fit is along the line between theirs."""
        if far is self:
            return Curvature.of_hessian(one.weight * self.hessian)
        along = far.hessian @ (way := far.fit - self.fit)
        share = np.clip((one.fit - self.fit) @ along / max(float(way @ along), 1e-300), 0, 1.25)
        hessian = one.weight * (1 - share) * self.hessian
        hessian += one.weight * share * far.hessian
        return Curvature.of_hessian(hessian)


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

    def _together(self, lambdas: Floats, with_df: bool) -> list[Solution]:
        solved = self._batches(lambdas.tolist(), with_df) if self.alpha else []
        return solved or super()._together(lambdas, with_df)

    def _batches(self, waiting: list[float], with_df: bool) -> list[Solution]:
        solved: list[Solution] = []
        p, each = len(self._sd), reserve(0.95) / len(waiting) / 2
        last = BatchMember(self.lambda_max, np.append(self.null.level, np.zeros(p)), np.zeros(p + 1))
        hessian = self._measure([last], exact=False, curved=True)
        # The Hessian is in single precision, which cannot tell nearly collinear columns from collinear ones.
        scaled = (hessian / np.outer(*[np.append(1, self._sd)] * 2))[np.ix_(*[np.append(True, self._sd > 0)] * 2)]
        if not (np.isfinite(scaled).all() and np.linalg.eigvalsh(scaled)[0] > 1e-4):
            return solved
        anchor, nearly = Anchor(hessian, last.weight, last.fit), list[BatchMember]()
        while waiting:
            count = max(sum(lam > waiting[0] / _SPAN for lam in waiting[:_BATCH]), 1)
            start = nearly[-1] if nearly else last
            members = [BatchMember(lam, start.fit, start.gradient, start.weight) for lam in waiting[:count]]
            anchor, waiting, nearly = self._approach(members, anchor), waiting[count:], nearly + members
            credit(each * count)
            if waiting and (len(nearly) + _BATCH) * p * p <= _HESSIAN_CELLS and all(map(self._closing, members)):
                continue
            self._finish(nearly)
            for one in takewhile(self._settled, nearly):
                solved.append(self._solution(last := one, with_df))
                credit(each)
            waiting, nearly = waiting if last is nearly[-1] else [], []
        self._resume_from(last)
        return solved

    def _approach(self, members: list[BatchMember], near: Anchor) -> Anchor:
        """They start at one fit, which is `near` the last Hessian. Returns the one at their far end."""
        shared = Curvature.of_hessian(members[0].weight * near.hessian)
        for one in members:
            one.hessian = shared
        moving, far = members, near
        for step in range(9):
            # It is taken once the far end is near its answer, if it has moved; and again if steps are slow.
            curved = (step == 1 and near.is_stale_for(moving[-1])) or step == 7
            if (found := self._advance(moving, False, curved)) is None:
                break
            if curved:
                far = Anchor(found, moving[-1].weight, moving[-1].fit)
            for one in members if curved or step == 0 or (step == 2 and far is not near) else ():
                one.hessian = near.towards(far, one)
            moving = [one for one in moving if not self._near_enough(one)]
            if not moving or (step >= 1 + (far is not near) and all(map(self._closing, moving))):
                break
        return far

    def _finish(self, members: list[BatchMember]) -> None:
        """A pass costs far less for each of many, so several batches take their last steps together."""
        moving = members
        for _ in range(4):
            moving = [one for one in moving if not self._near_enough(one)]
            # A pass for a few would cost more than their further exact steps.
            if 4 * len(moving) <= len(members) or self._advance(moving, False, False) is None:
                break
        moving = list(takewhile(lambda one: np.isfinite(one.worst), members))
        for step in range(10):
            if not moving or (found := self._advance(moving, True, step in (4, 7))) is None:
                break
            for one in moving if step in (4, 7) else ():
                if one.lam < _SPAN * moving[-1].lam:
                    one.hessian = Curvature.of_hessian(one.weight * found)
            moving = [one for one in moving if not self._settled(one)]

    def _advance(self, members: list[BatchMember], exact: bool, curved: bool) -> Floats | None:
        """A step and a pass. Returns what `_measure` does, or nothing if some number has overflowed."""
        for one in members:
            self._step(one)
        found = self._measure(members, exact, curved)
        return found if np.isfinite(found).all() and np.isfinite([one.worst for one in members]).all() else None

    def _closing(self, one: BatchMember) -> bool:
        """Whether it is on its way so surely that the next batch may start from it."""
        return self._near_enough(one) or one.worst < min(one.before / 10, one.lam / 50)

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
            one.before, one.worst = one.worst, self._violations(gradient, score, weight, one.lam, one.fit)[1]
        return np.asarray(hessian / hessian[0, 0] * np.outer(*[np.append(1, self._unit)] * 2) if curved else hessian)
