"""Paths for any penalty, family and solver."""

from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

import numpy as np
from scipy import linalg

from batten.arrays import Flags, Floats, Ints
from batten.progress import checkpoint
from batten.solvers.path.general import proximal
from batten.solvers.path.general.losses import PathLoss, PathPoint, Subproblem
from batten.solvers.path.general.proximal import PenaltyWeights
from batten.solvers.path.general.quadratic import Quadratic, hat_trace
from batten.solvers.path.settings import PathSettings
from batten.solvers.path.solver import TOLERANCE, PathSolver, Solution, Trace

# Up to this many columns, a working set would save nothing.
_FEW = 300
# A first-order solver gets this many iterations on a quadratic, or fewer if they would take this many products.
_ITERATIONS, _PRODUCTS = 5_000, 1e8
# A trace gets this many times more.
_PATIENCE = 40


def _diagonalised(loss: PathLoss, matrix: Floats) -> tuple[Floats, Floats]:
    """Axes along which ‖Γb‖² is a weighted sum of squares, and those weights."""
    _, strengths, axes = linalg.svd(matrix, full_matrices=len(matrix) < matrix.shape[1], lapack_driver="gesvd")
    weights = np.zeros(len(axes))
    weights[: len(strengths)] = np.where(strengths > 1e-15 * len(axes) * strengths[0], strengths, 0) ** 2
    possible = (np.abs(axes) @ np.sqrt(loss.variance)) ** 2
    loss.recast(lambda rows: axes @ rows)
    real = loss.variance > 1e-14 * possible
    loss.recast(lambda rows: np.ascontiguousarray((rows.T * real).T))
    return axes.T, weights


def _penalty(loss: PathLoss, settings: PathSettings, factors: Floats, order: Ints) -> PenaltyWeights:
    """Of the loss's columns, which were put in this order."""
    p, rest = len(order), (1 - settings.alpha) * factors[order]
    sign, l1 = np.zeros(p) if settings.signs is None else settings.signs[order], settings.alpha * factors[order]
    if settings.groups is None:
        return PenaltyWeights(l1, rest, np.zeros(p), sign, np.ones(p, np.int64), np.empty((p, 0)), float(settings.q))
    size = np.bincount(settings.groups)[settings.groups[order]]
    metric = np.zeros((p, size.max() if settings.orthonormalize else 0))
    for first in proximal.block_starts(size).tolist() if settings.orthonormalize else ():
        if size[first] > 1:
            own = np.arange(first, first + size[first])
            metric[own, : len(own)] = loss.covariance(own, own)
    l1 += (
        (size == 1) * rest * (np.sqrt(np.where(loss.variance > 0, loss.variance, 1)) if settings.orthonormalize else 1)
    )
    return PenaltyWeights(l1, np.zeros(p), (size > 1) * rest * np.sqrt(size), sign, size, metric, 2.0)


class GeneralPath(PathSolver):
    """It works on the columns in an order of its own: group by group, or strongest first where the order of descent
    could change a local optimum. Each λ starts from the nearest larger one that has been solved."""

    def __init__(self, loss: PathLoss, settings: PathSettings) -> None:
        p = len(loss.variance)
        self._loss, self._settings, self._iterations, self.intercepts = loss, settings, 0, loss.intercepts
        self.factors = factors = np.ones(p) if settings.factors is None else settings.factors
        self._axes, self._order = None, np.arange(p)
        if settings.matrix is not None:
            self._axes, factors = _diagonalised(loss, settings.matrix)
        elif settings.groups is not None or settings.q < 1:
            pull = np.abs(loss.at(loss.origin, np.zeros(p)).gradient) / np.sqrt(loss.variance)
            self._order = np.argsort(-pull if settings.groups is None else settings.groups, kind="stable")
            loss.recast(lambda rows: np.ascontiguousarray(rows[self._order]))
        self._penalty, self._free = _penalty(loss, settings, factors, self._order), factors[self._order] == 0
        starts = proximal.block_starts(self._penalty.size)
        self._blocks = np.repeat(np.arange(len(starts)), self._penalty.size[starts])
        self._origin = self._minimise(np.flatnonzero(self._free), 0.0, 0.0, loss.at(loss.origin, np.zeros(p)), True)
        gradient = self._origin.gradient
        gradient = gradient * (
            ~self._free & (np.abs(gradient) > self._origin.noise) & (gradient * self._penalty.sign >= 0)
        )
        self._unit = self._threshold(gradient) if settings.sparse else self._balance(gradient)
        self._solved = {np.inf: self._origin}
        self.jumps = settings.q < 1 or settings.relax < 1
        null = self._describe(self._origin, 0.0, True)
        null = replace(null, lam=self._unit if settings.sparse else np.inf, bound=0.0)
        super().__init__(loss.scaling, self._restored(gradient), null)

    def _restored(self, values: Floats) -> Floats:
        """In the caller's columns."""
        if self._axes is not None:
            return self._axes @ values
        restored = np.empty(len(values))
        restored[self._order] = values
        return restored

    def _threshold(self, gradient: Floats) -> float:
        """The smallest λ at which no step leaves the null model, by bisection on its logarithm."""
        h = self._loss.diagonal(self._origin) if self._settings.q < 1 else np.ones(len(gradient))
        zero, low, high = np.zeros(len(gradient)), 1e-300, 1e300
        for _ in range(64):
            middle = np.sqrt(low) * np.sqrt(high)
            low, high = (
                (middle, high) if proximal.step(self._penalty, middle, gradient, zero, h).any() else (low, middle)
            )
        return float(high) if gradient.any() else 0.0

    def _balance(self, gradient: Floats) -> float:
        """A λ at which the penalty pulls about as hard as the data."""
        pulled = gradient != 0
        g, h = np.abs(gradient[pulled]), self._loss.diagonal(self._origin)[pulled]
        return float((g / self._penalty.power[pulled] / (g / h) ** (self._penalty.q - 1)).max(initial=0))

    def curvature(self) -> Floats:
        hessian, free = self._loss.hessian(self._origin, np.arange(len(self._free))), self._free
        shared, root = hessian[free][:, ~free], np.sqrt(self._penalty.power[~free])
        left = hessian[~free][:, ~free] - shared.T @ np.linalg.lstsq(hessian[free][:, free], shared)[0]
        real = left.diagonal() > 1e-12 * hessian.diagonal()[~free]
        return np.asarray((left / root / root[:, None])[real][:, real]) if real.any() else np.ones((1, 1))

    def grid(self, wide: bool) -> Floats:
        if 1 < self._settings.q < 2:
            return self._unit * np.geomspace((100.0 * len(self._free)) ** (self._settings.q - 1), 1e-4, 100)
        return super().grid(wide)

    def _tolerance(self, lam: float) -> float:
        return TOLERANCE * min(lam, self.steepest * min(lam / self._unit, 1.0)) if self._unit else 0.0

    def _minimise(
        self, columns: Ints, lam: float, tolerance: float, start: PathPoint, direct: bool = False
    ) -> PathPoint:
        solver = self._settings.solver

        def solve(quadratic: Quadratic, c: Floats, b: Floats, enough: float, _: Callable[[Floats], float]) -> None:
            done, most = 0, min(_ITERATIONS, _PRODUCTS / max(len(b), 1) ** 2)
            if not direct and solver != "auto" and solver != "lars":
                for count in quadratic.first_order(solver, c, lam, b, 1.0):
                    done += count
                    if (reached := quadratic.worst(c, lam, b) <= enough) or done >= most:
                        break
                self._iterations += done
                if reached and self._penalty.q >= 1:
                    return
            quadratic.direct(c, lam, b, enough)

        return self._loss.minimise(Subproblem(columns, self._penalty.on(columns), lam, tolerance, solve), start)

    def _whole(self, columns: Flags) -> Flags:
        """These columns, and the rest of their groups."""
        return np.asarray(np.bincount(self._blocks, columns)[self._blocks] > 0)

    def _urgency(self, point: PathPoint, lam: float) -> Floats:
        if self._settings.q < 1 and lam:
            h = self._loss.diagonal(point)
            return np.abs(proximal.step(self._penalty, lam, point.gradient, point.b, h)) * np.sqrt(h)
        return proximal.violations(self._penalty, lam, point.gradient, point.b)[0] - point.noise - self._tolerance(lam)

    def _optimum(self, lam: float) -> PathPoint:
        point = self._solved[min(known for known in self._solved if known >= lam)]
        everything = len(point.b) <= _FEW or not self._settings.sparse
        inside, first = self._whole((point.b != 0) | self._free | everything), True
        while True:
            checkpoint()
            urgency = np.zeros(len(inside)) if everything else self._urgency(point, lam) * ~inside
            wanted = np.argsort(-urgency)[: min(np.count_nonzero(urgency > 0), max(50, int(inside.sum())))]
            if not first and (point.separated or not len(wanted)):
                self._solved[lam] = point
                return point
            inside[wanted], first = True, False
            inside = self._whole(inside)
            point = self._minimise(np.flatnonzero(inside), lam, self._tolerance(lam), point)

    def _violation(self, point: PathPoint, lam: float, among: Flags | None = None) -> float:
        excess = proximal.violations(self._penalty, lam, point.gradient, point.b)[0] - point.noise
        if self._axes is not None:
            # The violation's length bounds its largest entry in any coordinates.
            excess = np.array([np.linalg.norm(excess.clip(min=0))])
        return max(float((excess if among is None else excess[among]).max(initial=0)), point.imbalance)

    def _solve(self, lam: float, with_df: bool) -> Solution:
        self._iterations, share = 0, self._settings.relax
        point = self._optimum(lam)
        worst = self._violation(point, lam)
        if share < 1:
            kept = self._whole((point.b != 0) | self._free)
            point = self._minimise(np.flatnonzero(kept), share * lam, self._tolerance(share * lam), point)
            worst = max(worst, self._violation(point, share * lam, kept))
        found = self._describe(point, share * lam, with_df)
        return replace(found, lam=lam, optimality=self.optimality(worst, lam), iterations=self._iterations)

    def _degrees(self, point: PathPoint, lam: float) -> float:
        active = np.flatnonzero(point.b)
        # Below q = 1 the curvature is negative, and each coefficient counts once.
        bend = proximal.curvature(self._penalty, point.b, active) * (lam * (self._penalty.q >= 1))
        bend = np.nan_to_num(bend, posinf=1e300)
        return self.intercepts + (hat_trace(self._loss.hessian(point, active), bend) if len(active) else 0.0)

    def _describe(self, point: PathPoint, lam: float, with_df: bool) -> Solution:
        b, bound = self._restored(point.b), proximal.value(self._penalty, point.b)
        df = self._degrees(point, lam) if with_df else np.nan
        return Solution(lam, point.level, np.flatnonzero(b), b[b != 0], point.deviance, df, bound, 0.0, point.separated)

    def _record(self, trace: Trace, lam: float, point: PathPoint, iterations: int, seconds: float) -> None:
        trace.iterations.append(iterations)
        trace.seconds.append(seconds)
        trace.objective.append(point.deviance / (2 * self._loss.weight) + lam * proximal.value(self._penalty, point.b))
        trace.optimality.append(self.optimality(self._violation(point, lam), lam))

    def trace(self, lam: float) -> Trace:
        """The first-order solver alone, on every column, from the null model."""
        trace, solver, columns = Trace([], [], [], []), self._settings.solver, np.arange(len(self._free))
        assert solver != "auto" and solver != "lars"
        self._record(trace, lam, self._origin, 0, 0.0)
        most, resumed = _PATIENCE * min(_ITERATIONS, _PRODUCTS / len(columns) ** 2), perf_counter()

        def solve(quadratic: Quadratic, c: Floats, b: Floats, enough: float, level: Callable[[Floats], float]) -> None:
            nonlocal resumed
            for count in quadratic.first_order(solver, c, lam, b, 0.1) if trace.iterations[-1] < most else ():
                seconds = trace.seconds[-1] + perf_counter() - resumed
                self._record(trace, lam, self._loss.at(level(b), b.copy()), trace.iterations[-1] + count, seconds)
                over = quadratic.worst(c, lam, b) <= enough or trace.iterations[-1] >= most
                resumed = perf_counter()
                if over:
                    return

        self._loss.minimise(Subproblem(columns, self._penalty, lam, self._tolerance(lam), solve), self._origin)
        return trace
