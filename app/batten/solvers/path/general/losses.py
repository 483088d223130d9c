"""deviance / (2 Σw) on centred and scaled columns, as a path with any penalty needs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.likelihood import Likelihood
from batten.solvers.glm.irls import Iterate, irls
from batten.solvers.path.curvature import Curvature
from batten.solvers.path.elastic_net.active_set import ROUNDING
from batten.solvers.path.general import proximal
from batten.solvers.path.general.proximal import PenaltyWeights
from batten.solvers.path.general.quadratic import Quadratic
from batten.solvers.path.moments import Moments
from batten.solvers.path.scaling import Scaling, standardised_rows


class PathPoint(NamedTuple):
    """`gradient` is negated, and known to within `noise`. `imbalance` is the intercept's, beyond its noise."""

    level: float
    b: Floats
    gradient: Floats
    noise: Floats
    deviance: float
    imbalance: float = 0.0
    separated: bool = False


@dataclass(frozen=True)
class Subproblem:
    """To minimise over `columns`, with the other coefficients at 0. `penalty` is that of these columns.

    `solve(quadratic, c, b, tolerance, level)` improves b in place; `level(b)` is the intercept that goes with any b.
    """

    columns: Ints
    penalty: PenaltyWeights
    lam: float
    tolerance: float
    solve: Callable[[Quadratic, Floats, Floats, float, Callable[[Floats], float]], None]


class PathLoss(ABC):
    """`variance` is each column's. `rank` bounds how many of them can be independent."""

    scaling: Scaling
    variance: Floats
    weight: float
    rank: int
    origin: float
    intercepts = 1

    @abstractmethod
    def at(self, level: float, b: Floats) -> PathPoint: ...

    @abstractmethod
    def minimise(self, task: Subproblem, start: PathPoint) -> PathPoint: ...

    @abstractmethod
    def hessian(self, point: PathPoint, columns: Ints) -> Floats:
        """With the intercept profiled out."""

    @abstractmethod
    def diagonal(self, point: PathPoint) -> Floats:
        """Of the Hessian."""

    @abstractmethod
    def covariance(self, rows: Ints, columns: Ints) -> Floats: ...

    @abstractmethod
    def times(self, b: Floats) -> Floats:
        """The covariance times b."""

    @abstractmethod
    def recast(self, change: Callable[[Floats], Floats]) -> None:
        """Takes new columns, which `change` makes by combining the rows of a matrix."""

    def placed(self, columns: Ints, b: Floats) -> Floats:
        whole = np.zeros(len(self.variance))
        whole[columns] = b
        return whole


class GramLoss(PathLoss):
    def __init__(self, moments: Moments, standardize: bool) -> None:
        covariance, self.weight = moments.cross / moments.weight, moments.weight
        self.scaling = Scaling.of(moments.mean[:-1], np.diag(covariance)[:-1], standardize)
        scale = self.scaling.scale
        self._gram, self._c = covariance[:-1, :-1] / scale / scale[:, None], covariance[-1, :-1] / scale
        self.origin, self._total, self.rank = float(moments.mean[-1]), float(moments.cross[-1, -1]), len(scale)
        self.variance = self._gram.diagonal()
        self._last: tuple[bytes, Quadratic] | None = None

    def at(self, level: float, b: Floats) -> PathPoint:
        gradient, sd = self._c - self._gram @ b, np.sqrt(self.variance)
        deviance = max(self._total - self.weight * float(b @ (self._c + gradient)), 0.0)
        return PathPoint(level, b, gradient, ROUNDING * (np.abs(self._c) + sd * (np.abs(b) @ sd)), deviance)

    def minimise(self, task: Subproblem, start: PathPoint) -> PathPoint:
        columns, b = task.columns, start.b[task.columns]
        if self._last is None or self._last[0] != columns.tobytes():
            self._last = columns.tobytes(), Quadratic(self.covariance(columns, columns), task.penalty)
        task.solve(self._last[1], self._c[columns], b, task.tolerance, lambda _: self.origin)
        return self.at(self.origin, self.placed(columns, b))

    def hessian(self, point: PathPoint, columns: Ints) -> Floats:
        return self.covariance(columns, columns)

    def diagonal(self, point: PathPoint) -> Floats:
        return self.variance.copy()

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        return self._gram[rows[:, None], columns]

    def times(self, b: Floats) -> Floats:
        return self._gram @ b

    def recast(self, change: Callable[[Floats], Floats]) -> None:
        self._gram, self._c = change(change(self._gram).T), change(self._c)
        self.variance = self._gram.diagonal().clip(min=0)


class RowLoss(PathLoss):
    _prepared = staticmethod(standardised_rows)

    def __init__(self, columns: Floats, likelihood: Likelihood, standardize: bool) -> None:
        self._z, self.scaling, likelihood = self._prepared(columns, likelihood, standardize)
        self.weight, self.origin = likelihood.total_weight, likelihood.family.start(likelihood)
        # Weights that sum to 1 make the deviance twice the smooth part of the objective.
        self._likelihood, self._shift = likelihood.normalised()
        self._reach = float(np.sqrt(self._likelihood.w @ self._likelihood.y**2))
        self.rank, self._weights_move = min(len(columns), len(likelihood.y) - 1), not likelihood.family.least_squares
        self.variance = (self.scaling.sd / self.scaling.scale) ** 2
        self._last: tuple[bytes, Curvature, Quadratic] | None = None

    def _eta(self, level: float, b: Floats) -> Floats:
        used = np.flatnonzero(b)
        return level - self._shift + (b @ self._z if 2 * len(used) > len(b) else b[used] @ self._z[used])

    def _noise(self, w: Floats, level: float, b: Floats, sd: Floats) -> float:
        return 2 * ROUNDING * (self._reach + float(w.sum()) * (abs(level) + float(np.abs(b) @ sd)))

    def at(self, level: float, b: Floats) -> PathPoint:
        eta, sd = self._eta(level, b), np.sqrt(self.variance)
        r, w = self._likelihood.working(eta)
        noise, deviance = self._noise(w, level, b, sd), self._likelihood.deviance(eta) * self.weight
        return PathPoint(level, b, self._z @ (w * r), noise * sd, deviance, max(abs(float(w @ r)) - noise, 0.0))

    def _curved(self, z: Floats, eta: Floats, w: Floats) -> Curvature:
        """`w` are the working weights at `eta`, which are all that independent rows need."""
        return Curvature.of_rows(z, w)

    def _local(self, task: Subproblem, z: Floats, eta: Floats, w: Floats, slow: bool) -> tuple[Curvature, Quadratic]:
        """The gradient is always exact, so a stale Hessian costs steps and never accuracy."""
        key = task.columns.tobytes()
        if self._last is None or self._last[0] != key or (self._weights_move and (slow or z.size * len(z) < 5e6)):
            curvature = self._curved(z, eta, w)
            self._last = key, curvature, Quadratic(curvature.matrix, task.penalty, (w / self._likelihood.w).max())
        return self._last[1:]

    def minimise(self, task: Subproblem, start: PathPoint) -> PathPoint:
        z = self._z if len(task.columns) == len(self._z) else self._z[task.columns]
        sd, convex = np.sqrt(self.variance[task.columns]), task.penalty.q >= 1
        before, settled, frozen = np.inf, convex, False

        def penalty(fit: Floats) -> float:
            return 2 * task.lam * proximal.value(task.penalty, fit[1:])

        def objective(fit: Iterate) -> float:
            return self._likelihood.deviance(fit.eta) + penalty(fit.coefficients)

        def step(now: Iterate, r: Floats, w: Floats) -> Iterate | None:
            nonlocal before, settled, frozen
            level, old, total = now.coefficients[0], now.coefficients[1:], float(w @ r)
            gradient, noise = z @ (w * r), self._noise(w, level, old, sd)
            excess = proximal.violations(task.penalty, task.lam, gradient, old)[0] - noise * sd
            worst = max(float(excess.max(initial=0)), abs(total) - noise)
            if worst <= task.tolerance and settled:
                return None
            curvature, quadratic = self._local(task, z, now.eta, w, worst > before / 10 or task.lam == 0 or not convex)
            c, before = curvature.pull(now.coefficients, total, gradient), worst
            # Far from the optimum, the quadratic is not worth solving closely.
            tolerance = max(task.tolerance / 2, worst / 1000 * self._weights_move)

            moved = partial(curvature.level, now.coefficients, total)

            def propose() -> Iterate:
                b = old.copy()
                if frozen:
                    quadratic.direct(c, task.lam, b, tolerance, entries=False)
                else:
                    task.solve(quadratic, c, b, tolerance, lambda b: self._shift + moved(b))
                return Iterate(np.append(moved(b), b), moved(b) + b @ z)

            proposal = propose()
            if not convex:
                settled = frozen or np.array_equal(proposal.coefficients[1:] != 0, old != 0)
                # A jump that the quadratic likes and the deviance does not cannot be mended by going half way.
                if not settled and objective(proposal) > objective(now):
                    frozen = settled = True
                    return propose()
            return proposal

        b = start.b[task.columns]
        first = Iterate(np.append(start.level - self._shift, b), start.level - self._shift + b @ z)
        outcome = irls(self._likelihood, first, step, penalty)
        fit, own = outcome.iterate.coefficients, task.penalty
        unbounded = self._weights_move and not (task.lam * (own.l1 + own.power + own.norm)).all()
        found = self.at(self._shift + float(fit[0]), self.placed(task.columns, fit[1:]))
        return found._replace(separated=unbounded and outcome.status == "separation")

    def hessian(self, point: PathPoint, columns: Ints) -> Floats:
        eta = self._eta(point.level, point.b)
        return self._curved(self._z[columns], eta, self._likelihood.working(eta)[1]).matrix

    def diagonal(self, point: PathPoint) -> Floats:
        if not self._weights_move:
            return self.variance.copy()
        w = self._likelihood.working(self._eta(point.level, point.b))[1]
        return np.asarray(np.einsum("ji,ji,i->j", self._z, self._z, w) - (self._z @ w) ** 2 / w.sum())

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        return (self._z[rows] * self._likelihood.w) @ self._z[columns].T

    def times(self, b: Floats) -> Floats:
        return self._z @ (self._likelihood.w * self._eta(self._shift, b))

    def recast(self, change: Callable[[Floats], Floats]) -> None:
        self._z = change(self._z)
        self.variance = np.einsum("ji,ji,i->j", self._z, self._z, self._likelihood.w)
