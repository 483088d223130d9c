"""Least angle regression, its lasso form and forward stagewise (Efron, Hastie, Johnstone and Tibshirani 2004).

λ is the largest correlation with the residual. At a corner, the columns that reach it are `tied`, and the direction d
in which b moves as λ falls minimises ½ d'Gd - s'd over them, s being their signs. The variants differ only in which
entries of d must agree with s: none, those whose coefficient is 0, or all. Solving that problem settles any tie.
"""

from bisect import bisect_left
from collections.abc import Iterator
from time import perf_counter
from typing import NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.progress import advance, checkpoint
from batten.solvers.path.elastic_net.active_set import CholeskyFactor
from batten.solvers.path.general.losses import PathLoss, PathPoint
from batten.solvers.path.general.solver import GeneralPath
from batten.solvers.path.settings import PathSettings
from batten.solvers.path.solver import Trace

_TIE = 1e-10
_FIXED_STEPS = 20_000
_KEPT = 500


class Corner(NamedTuple):
    """`values` are the coefficients in `columns`. `moving` are the columns whose coefficients change after it."""

    lam: float
    columns: Ints
    values: Floats
    moving: Ints
    steps: int
    seconds: float


class LarsPath(GeneralPath):
    """`finished` is false if the path was cut off at its limit of steps."""

    def __init__(self, loss: PathLoss, settings: PathSettings) -> None:
        super().__init__(loss, settings)
        self.jumps, self.finished, self._began = self.jumps or settings.step is not None, True, perf_counter()
        self.corners = list(self._exact() if settings.step is None else self._stepped(settings.step))

    def _corner(self, lam: float, b: Floats, moving: Ints, steps: int) -> Corner:
        return Corner(lam, np.flatnonzero(b), b[b != 0], moving, steps, perf_counter() - self._began)

    def _enter(self, factor: CholeskyFactor, j: int) -> bool:
        cross = self._loss.covariance(np.array([j]), factor.columns)[0]
        return factor.add(j, cross, float(self._loss.variance[j]))

    def _direction(self, factor: CholeskyFactor, d: Floats, s: Floats, tied: Flags, bound: Flags) -> Floats:
        """Lawson and Hanson's method, from the last direction. It updates `d`, and returns G d."""
        waiting = tied.copy()
        for _ in range(10 * int(tied.sum()) + 10):
            while len(active := factor.columns):
                new, old = factor.solve(s[active]), d[active]
                shares = np.where(bound[active] & (s[active] * new <= 0), np.nan_to_num(old / (old - new)), np.inf)
                place = int(np.argmin(shares))
                d[active] = new if shares[place] > 1 else old + shares[place] * (new - old)
                if shares[place] > 1:
                    break
                d[active[place]], waiting[active[place]] = 0.0, old[place] != 0
                factor.remove(place)
            a = self._loss.times(d)
            waiting[active] = False
            # A tied column must move if its correlation would otherwise fall more slowly than λ.
            lag = np.where(waiting, np.where(bound, 1 - a / s, 1.0), 0.0)
            for j in np.flatnonzero(lag > _TIE)[np.argsort(-lag[lag > _TIE].round(9), kind="stable")].tolist():
                waiting[j] = False
                if self._enter(factor, j):
                    break
            else:
                break
        return a

    def _exact(self) -> Iterator[Corner]:
        loss, variant, f, sign = self._loss, self._settings.variant, self._penalty.l1, self._penalty.sign
        lam, b, g, factor = self.lambda_max, self._origin.b.copy(), self._origin.gradient, CholeskyFactor(loss.rank)
        for j in np.argsort(b == 0, kind="stable").tolist():
            if self._free[j]:
                self._enter(factor, j)
        usable, d, s = ~self._free & (loss.variance > 0), np.zeros(len(b)), np.zeros(len(b))
        arrived, before, steps = np.zeros(len(b), bool), None, 0
        while lam > 0:
            advance(0.5 / loss.rank)
            tied = usable & (arrived | ((np.abs(g) >= f * lam * (1 - _TIE)) & (g * sign >= 0)))
            s = np.where(d != 0, s, np.sign(g) * f)
            tied |= usable & (d != 0)
            bound = tied & {"lar": False, "lasso": b == 0, "stagewise": True}[variant]
            a, active = self._direction(factor, d, s, tied, bound), factor.columns
            if before is None or set(before) != set(active):
                yield self._corner(lam, b, active, steps)
            if steps == 50 * loss.rank + 100:
                self.finished = False
                return
            # How far λ can fall before each idle column's correlation meets it, from below and from above.
            meets = np.full(len(b), np.inf)
            for side in -1.0, 1.0:
                closing = usable & (f - side * a > _TIE * f) & (side * sign >= 0) & ~(tied & (side * s > 0))
                closing[active] = False
                meets = np.minimum(meets, np.where(closing, (f * lam - side * g).clip(min=0) / (f - side * a), np.inf))
            leaves = np.where(usable & (np.sign(b) * d < 0) & (variant == "lasso"), -b / d, np.inf)
            fall = min(lam, meets.min(), leaves.min())
            fall = lam if lam - fall < 1e-9 * lam + 1e-14 * self.lambda_max else fall
            b += fall * d
            lam, steps, before = lam - fall, steps + 1, active
            # Rounding would otherwise pile up over the corners.
            b[active] += factor.solve((loss.at(loss.origin, b).gradient - lam * s)[active])
            left = leaves <= fall * (1 + _TIE)
            b[left], arrived = 0.0, left | (meets <= fall * (1 + _TIE))
            for place in np.flatnonzero(left[active])[::-1].tolist():
                factor.remove(place)
            d[left], g = 0.0, loss.at(loss.origin, b).gradient
        yield self._corner(0.0, b, factor.columns, steps)

    def _stepped(self, size: float) -> Iterator[Corner]:
        """It ends when a step would not lower the residual sum of squares. λ rises now and then, so the fit at a λ is
        the first to reach it. Some hundreds of those stand in for corners."""
        loss, g, rows = self._loss, self._origin.gradient.copy(), {}
        columns: list[int] = []
        ways, peaks = [], []
        while True:
            checkpoint()
            j = int(np.argmax(np.abs(g)))
            peaks.append(abs(float(g[j])))
            self.finished = bool(peaks[-1] <= size * loss.variance[j] / 2)
            if self.finished or len(columns) == _FIXED_STEPS:
                break
            if j not in rows:
                rows[j] = size * loss.times(loss.placed(np.array([j]), np.ones(1)))
            columns.append(j)
            ways.append(np.sign(g[j]))
            g -= ways[-1] * rows[j]
        self._moves, self._lows = (np.array(columns, np.int64), np.array(ways)), np.minimum.accumulate(peaks)
        records = np.unique(-self._lows, return_index=True)[1]
        kept = records[np.unique(np.linspace(0, len(records) - 1, _KEPT).round().astype(np.int64))].tolist()
        for start, end in zip(kept, [*kept[1:], kept[-1]], strict=True):
            yield self._corner(peaks[start], self._after(start), np.unique(self._moves[0][:end]), start)

    def _after(self, steps: int) -> Floats:
        columns, ways = self._moves
        return np.asarray((self._settings.step or 0.0) * np.bincount(columns[:steps], ways[:steps], len(self._free)))

    def _at(self, corner: Corner) -> Floats:
        return self._loss.placed(corner.columns, corner.values)

    def _optimum(self, lam: float) -> PathPoint:
        if self._settings.step is not None:
            steps = int(np.searchsorted(-self._lows, -max(lam, self._lows[-1])))
            return self._loss.at(self._loss.origin, self._after(steps))
        place = min(bisect_left(self.corners, -lam, key=lambda corner: -corner.lam), len(self.corners) - 1)
        above, below = self.corners[max(place - 1, 0)], self.corners[place]
        share = (lam - below.lam) / (above.lam - below.lam) if above.lam > lam > below.lam else 0
        return self._loss.at(self._loss.origin, (1 - share) * self._at(below) + share * self._at(above))

    def _violation(self, point: PathPoint, lam: float, among: Flags | None = None) -> float:
        if self._settings.variant == "lasso":
            return super()._violation(point, lam, among)
        return max(float((np.abs(point.gradient) - point.noise).max()) - lam, 0.0)

    def _degrees(self, point: PathPoint, lam: float) -> float:
        return 1.0 + min(int(np.count_nonzero(point.b)), self._loss.rank)

    def correlations(self, columns: Ints) -> Floats:
        """Each column's covariance with the residual (columns × corners)."""
        return np.array([self._loss.at(self._loss.origin, self._at(one)).gradient[columns] for one in self.corners]).T

    def trace(self, lam: float) -> Trace:
        """An iteration is a corner."""
        trace = Trace([], [], [], [])
        for corner in self.corners:
            self._record(trace, lam, self._optimum(max(corner.lam, lam)), corner.steps, corner.seconds)
            if corner.lam <= lam:
                break
        return trace
