"""Proximal Newton's method for a run of λ at once.

One λ at a time, a small table's time goes to Python, and a large one's to passes that wait on memory. Side by side,
the λ share each call, and the passes become matrix products. An answer counts only on its exact gradient, and what
does not settle is left to the plain solver.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.progress import checkpoint, credit, reserve
from batten.solvers.path.elastic_net.active_set import ROUNDING
from batten.solvers.path.stacked.loss import Measures, StackedLoss
from batten.solvers.path.stacked.quadratics import LevelledModel, between, levelled
from batten.threads import spread

_STEPS, _HALVINGS, _ROUGH_STEPS = 30, 12, 8
# What single precision can tell of a gradient, and of a deviance.
_ROUGH_GRADIENT, _ROUGH_DEVIANCE = 3e-7, 1e-5


class Settled(NamedTuple):
    lam: float
    fit: Floats
    gradient: Floats
    deviance: float
    worst: float


@dataclass(frozen=True)
class ElasticGoal:
    """A violation may be `tolerance` of the smaller of the penalty's gradient and the null model's `steepest`."""

    alpha: float
    steepest: float
    tolerance: float

    def penalty(self, b: Floats) -> Floats:
        return np.asarray(self.alpha * np.abs(b).sum(axis=1) + (1 - self.alpha) / 2 * (b * b).sum(axis=1))

    def allowed(self, lam: Floats, b: Floats) -> Floats:
        pull = np.minimum(self.alpha + (1 - self.alpha) * np.abs(b).max(axis=1), 1.0)
        return np.asarray(self.tolerance * np.minimum(self.steepest, lam * pull))


class _Run:
    """Its λ all start from one fit. The `anchor` is the latest Hessian on the path, with the fit it was taken at."""

    def __init__(
        self, loss: StackedLoss, goal: ElasticGoal, lam: Floats, start: Settled, anchor: tuple[LevelledModel, Floats]
    ) -> None:
        self._loss, self._goal, self._lam, self._q, self.anchor = loss, goal, lam, loss.levels, anchor
        self._fit, self._gradient = np.tile(start.fit, (len(lam), 1)), np.tile(start.gradient, (len(lam), 1))
        self._deviance, self._worst = np.full(len(lam), start.deviance), np.full(len(lam), np.inf)
        self._allowed = goal.allowed(lam, self._fit[:, self._q :])
        self._models, self._done = [anchor[0]] * len(lam), np.zeros(len(lam), bool)

    def settle(self) -> list[Settled]:
        """Those before the first that fails."""
        with suppress(np.linalg.LinAlgError):
            self._iterate()
        columns = self._lam.tolist(), self._fit, self._gradient, self._deviance.tolist(), self._worst.tolist()
        return list(map(Settled, *columns))[: int(np.append(self._done, False).argmin())]

    def _iterate(self) -> None:
        moving, exact = np.arange(len(self._lam)), not self._loss.rough
        for step in range(_STEPS):
            checkpoint()
            before = self._worst.copy()
            # Until they have models of their own, they must take turns with the factor of one.
            shared = len({id(self._models[k]) for k in moving.tolist()}) < len(moving)
            moving = self._move(moving, self._proposals(moving, step == 0, shared), exact)
            if exact:
                self._done[moving] = self._worst[moving] <= self._allowed[moving]
                moving = moving[~self._done[moving]]
            else:
                moving = moving[self._worst[moving] > np.maximum(30 * self._allowed[moving], _ROUGH_GRADIENT)]
            if len(moving) and not self._loss.dear:
                for k, model in zip(moving.tolist(), self._curved(moving), strict=True):
                    self._models[k] = model
                self.anchor = model, self._fit[k].copy()
            elif len(moving) and step == 1:
                self._share(moving, self.anchor)
            elif step > 2 and len(slow := moving[self._worst[moving] > before[moving] / 4]):
                self._share(slow, (self._curved(slow[:1])[0], self._fit[slow[0]].copy()))
            if not exact and (not len(moving) or step == _ROUGH_STEPS):
                moving, exact = np.arange(len(self._lam)), True
                self._deviance, self._worst[:] = self._deviance + _ROUGH_DEVIANCE, np.inf
            if not len(moving):
                return

    def _curved(self, some: Ints) -> list[LevelledModel]:
        return levelled(self._loss.hessians(self._fit[some]), self._q)

    def _share(self, some: Ints, near: tuple[LevelledModel, Floats]) -> None:
        """Takes a Hessian at the last of them, and gives each one between that and the `near` one."""
        last = self._fit[some[-1]].copy()
        far = near[0] if np.array_equal(last, near[1]) else self._curved(some[-1:])[0]
        for k, model in zip(some.tolist(), between([near[0], far], near[1], last, self._fit[some]), strict=True):
            self._models[k] = model
        if some[-1] == len(self._lam) - 1:
            self.anchor = far, last

    def _proposals(self, some: Ints, first: bool, shared: bool) -> Floats:
        """At `first`, each starts from the one before, so that they all choose alike among collinear columns."""
        fits, alpha, places = self._fit[some], self._goal.alpha, some.tolist()

        def propose(place: int) -> None:
            if first and place:
                fits[place] = fits[place - 1]
            penalty = (lam := float(self._lam[k := places[place]])) * alpha, lam * (1 - alpha)
            self._models[k].step(self._fit[k], self._gradient[k], *penalty, self._allowed[k] / 4, fits[place])

        spread(propose, range(len(some)), size=0 if shared else fits.shape[1] ** 2 / 8)
        return fits

    def _objective(self, some: Ints, fits: Floats, deviance: Floats) -> Floats:
        return deviance + 2 * self._lam[some] * self._goal.penalty(fits[:, self._q :])

    def _move(self, some: Ints, fits: Floats, exact: bool) -> Ints:
        """Halves the steps that lead uphill. Returns the λ that found a way down."""
        bound = self._objective(some, self._fit[some], self._deviance[some])
        bound, left = bound + (1e-12 if exact else _ROUGH_DEVIANCE) * (np.abs(bound) + 1), some
        for _ in range(_HALVINGS):
            found = self._loss.measure(fits, exact)
            down = (self._objective(left, fits, found.deviance) <= bound) & np.isfinite(found.gradient).all(axis=1)
            self._accept(left[down], fits[down], Measures(*(part[down] for part in found)))
            if down.all():
                return some
            left, bound = left[~down], bound[~down]
            fits = (fits[~down] + self._fit[left]) / 2
        return some[: int(np.searchsorted(some, left[0]))]

    def _accept(self, some: Ints, fits: Floats, found: Measures) -> None:
        self._fit[some], self._gradient[some], self._deviance[some] = fits, found.gradient, found.deviance
        lam, alpha, off = self._lam[some, None], self._goal.alpha, np.abs(found.gradient)
        b, pull = fits[:, self._q :], found.gradient[:, self._q :]
        off[:, self._q :] = np.abs(pull - lam * ((1 - alpha) * b + alpha * np.sign(b))) - lam * alpha * (b == 0)
        self._worst[some] = (off - 2 * ROUNDING * found.size[:, None] * self._loss.sd).max(axis=1, initial=0)
        self._allowed[some] = self._goal.allowed(self._lam[some], b)


def side_by_side(loss: StackedLoss, goal: ElasticGoal, null: Floats, lambdas: Floats) -> Iterator[Settled]:
    """The answers at falling `lambdas`, from the `null` fit, for as long as they settle."""
    at, each = loss.measure(null[None].copy(), True), reserve(0.95) / len(lambdas)
    last, (most, span) = Settled(np.inf, null, at.gradient[0], at.deviance[0], 0.0), (12, 3) if loss.dear else (34, 10)
    try:
        anchor = levelled(loss.hessians(null[None]), loss.levels)[0], null
    except np.linalg.LinAlgError:
        return
    while len(lambdas):
        count = int(np.count_nonzero(lambdas[:most] > lambdas[0] / span))
        run = _Run(loss, goal, lambdas[:count], last, anchor)
        with np.errstate(all="ignore"):
            settled = run.settle()
        credit(each * len(settled))
        yield from settled
        if len(settled) < count:
            return
        last, anchor, lambdas = settled[-1], run.anchor, lambdas[count:]
