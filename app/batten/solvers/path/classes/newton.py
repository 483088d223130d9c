"""Proximal Newton's method for classes, on a working set and with a Hessian that is kept while it serves."""

from functools import partial

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.solvers.glm.irls import Iterate, irls
from batten.solvers.path.classes.quadratic import ProfiledQuadratic
from batten.solvers.path.classes.secants import Secants
from batten.solvers.path.classes.working_set import ClassRows, Evaluation, WorkingSet
from batten.solvers.path.elastic_net.active_set import ROUNDING

_ROUNDS, _PATIENCE = 200, 4
# The steps that a λ takes even with a fresh Hessian, and the fewest idle coefficients in a working set.
_USUAL_STEPS, _SPARE = 4, 40


class ClassNewton:
    """Minimises deviance / 2 + Σ factor (l1 |b| + l2 b² / 2). `factors` and `sd` have an entry for each coefficient of
    a fit. It is also the loss that IRLS sees, whose `eta` is the working set's coefficients."""

    floor = 1.0

    def __init__(self, rows: ClassRows, factors: Floats, sd: Floats, levels: Floats) -> None:
        self._rows, self._factors, self._sd, self.family = rows, factors, sd, rows.family
        self.fit, self.gradient = np.append(levels, np.zeros(len(sd) - len(levels))), np.zeros(len(sd))
        self._l1, self._l2, self._tolerance, self._debt = np.inf, 0.0, 0.0, 0.0
        self._choose(0)

    def _choose(self, spare: int) -> None:
        """A new working set: what is in the fit, and the `spare` coefficients that are nearest to entering."""
        inside = ((self.fit != 0) | (self._factors == 0)) & (self._sd > 0)
        idle = np.flatnonzero(~inside & (self._sd > 0))
        count = int(inside[self._rows.level_count :].sum())
        limits.require(count, limits.DESIGN_RANK, "coefficients in one fit", "Give larger 'lambdas'.")
        if spare < len(idle):
            idle = idle[np.argpartition(-np.abs(self.gradient[idle]) / self._factors[idle], spare)[:spare]]
        inside[idle] = True
        self._set, self._seen = WorkingSet(self._rows, np.flatnonzero(inside)), np.empty(0)
        self._curve(self.fit[self._set.places])

    def resume(self, fit: Floats, gradient: Floats) -> None:
        """From an answer that was found elsewhere."""
        self.fit, self.gradient, self._debt = fit.copy(), gradient.copy(), np.inf

    def _curve(self, x: Floats) -> None:
        hessian, self._debt = self._set.hessian(x), 0.0
        self._model, self._secants = ProfiledQuadratic(hessian, self._factors[self._set.places]), Secants(hessian)

    def _at(self, x: Floats) -> Evaluation:
        if not np.array_equal(x, self._seen):
            self._seen, self._evaluation = x, self._set.evaluate(x)
        return self._evaluation

    def deviance(self, eta: Floats) -> float:
        return self._at(eta).deviance

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        return self._set.gradient(self._at(eta)), np.empty(0)

    def distance(self, old: Floats, new: Floats) -> float:
        return float((np.abs(new - old) * self._sd[self._set.places]).max())

    @property
    def fitted_deviance(self) -> float:
        return self.deviance(self.fit[self._set.places])

    def violations(self, b: Floats, gradient: Floats, places: slice | Ints = slice(None)) -> Floats:
        """How far each coefficient is from optimal, beyond the rounding of its gradient."""
        factors, sd = self._factors[places], self._sd[places]
        l1 = np.where(factors > 0, self._l1, 0.0) * factors
        off = np.where(b == 0, np.abs(gradient) - l1, np.abs(gradient - self._l2 * factors * b - np.copysign(l1, b)))
        # Half the deviance bounds the mean curvature.
        noise = 2 * ROUNDING * (1 + min(self._evaluation.deviance, 1.0) / 2 * float(np.abs(b) @ sd))
        return np.asarray(np.maximum(off - noise * sd, 0))

    def minimise(self, l1: float, l2: float, tolerance: float) -> bool:
        """Moves `fit` to the optimum, and `gradient` with it. Returns whether that is at infinity."""
        self._l1, self._l2, self._tolerance, self._steps, self._before = l1, l2, tolerance, 0, np.inf
        least, idle, separated = np.inf, 0, False
        if self._debt > self._set.hessian_passes or self._lacks_any():
            self._choose(self._spare)
        for _ in range(_ROUNDS):
            separated |= self._descend()
            off = self.violations(self.fit, self.gradient)
            least, idle = min(least, off.max()), 0 if off.max() < least / 2 else idle + 1
            if np.delete(off, self._set.places).max(initial=0) > tolerance:
                self._choose(self._spare)
                least, self._before = np.inf, np.inf
            elif off.max() <= tolerance or separated or idle == _PATIENCE:
                break
        return separated

    @property
    def _spare(self) -> int:
        """Under ridge, every coefficient enters."""
        return len(self.fit) if self._l2 and not self._l1 else _SPARE + int(np.count_nonzero(self.fit)) // 2

    def _lacks_any(self) -> bool:
        outside = np.delete(np.abs(self.gradient) / np.where(self._factors, self._factors, 1), self._set.places)
        return bool(outside.max(initial=0) > self._l1)

    def _descend(self) -> bool:
        """To the optimum on the working set."""
        places = self._set.places
        factors, x = self._factors[places], self.fit[places]

        def penalty(b: Floats) -> float:
            size = float(factors @ np.abs(b))
            return size and 2 * self._l1 * size + self._l2 * float(factors @ b**2)

        outcome = irls(self, Iterate(x, x), self._step, penalty)
        self.fit[places] = x = outcome.iterate.eta
        self.gradient = self._set.whole_gradient(self._at(x))
        if outcome.status == "not-converged":
            self._curve(x)
        return outcome.status == "separation" and (self._l1 + self._l2 == 0 or not factors.any())

    def _step(self, now: Iterate, gradient: Floats, _: Floats) -> Iterate | None:
        worst = float(self.violations(now.eta, gradient, self._set.places).max())
        if worst <= self._tolerance:
            return None
        # A new Hessian is due once the steps lost to the old one have cost as much.
        self._steps += 1
        self._debt += (self._steps > _USUAL_STEPS) + 10 * (worst > self._before / 3)
        if self._debt > self._set.hessian_passes * (1 + (worst < self._before / 10)) or not self._tolerance:
            self._curve(now.eta)
        minimiser = partial(self._model.step, now.eta, l1=self._l1, l2=self._l2, tolerance=self._tolerance / 4)
        cheap = not self._set.passes_dominate
        self._before, x = worst, minimiser(gradient) if cheap else self._secants.step(now.eta, gradient, minimiser)
        return Iterate(x, x)

    def df(self) -> float:
        if self._l2:
            self._choose(self._spare)
        return self._model.free_rank + self._model.trace(self.fit[self._set.places], self._l2)
