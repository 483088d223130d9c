"""How strongly rows depend on each other, by the restricted likelihood; and how sure that is.

At each ρ and share, the smoothness is chosen again by scaling all the free penalties together. Searches run on
atanh ρ, and on the log odds of the share.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from batten.arrays import Floats, Ints
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.penalty_scan import PenaltyScan, restricted
from batten.solvers.noise.lowest_reml import lowest_reml
from batten.solvers.noise.whitened_rows import WhitenedRows
from batten.solvers.noise.whitening import Correlation
from batten.threads import spread

_SHARES = -7.0, 9.0
# A fit whose log restricted likelihood is this far below the best has no say in an average.
_NEGLIGIBLE = 4.0
# The prior on λ is this negative power of it. A flat one on log λ would put all its weight on the straight line.
_TILT = 0.15


class Penalties(NamedTuple):
    """The diagonal penalty on the coefficients at `places`. Each row of `free` is one that REML chose."""

    places: Ints
    fixed: Floats
    free: Floats

    @property
    def total(self) -> Floats:
        return np.asarray(self.fixed + self.free.sum(axis=0))


def _minimum(function: Callable[[float], float], points: Floats, tolerance: float) -> float:
    """Walks along the points until the function is far above its lowest, and then refines that."""
    values: list[float] = []
    for point in points:
        values.append(function(point))
        if len(values) > 2 and values[-1] > values[-2] > min(values) + 10:
            break
    k = int(np.argmin(values))
    bounds = points[max(k - 1, 0)], points[min(k + 1, len(points) - 1)]
    found = optimize.minimize_scalar(function, bounds=bounds, method="bounded", options={"xatol": tolerance})
    return float(found.x if found.fun < values[k] else points[k])


class DependenceSearch:
    """Whatever lasts for over a tenth of a lone series is taken for the trend of a smooth, and ρ is not negative,
    unless the series was `named`. Then only a memory as long as the series is ruled out, which cannot be told from its
    level."""

    def __init__(self, rows: WhitenedRows, penalties: Penalties, has_scale: bool, named: bool = False) -> None:
        self.rows, self.penalties, self.has_scale = rows, penalties, has_scale
        self._values: dict[Correlation, float] = {}
        gaps = rows.arrangement.gaps
        steps = gaps[np.isfinite(gaps)]
        longest = np.clip(steps.sum() / (count := np.isinf(gaps).sum()) / 2, 30 if count == 1 else 200, 1e7)
        self._widest = float(np.arctanh(np.exp(-1 / longest)))
        highest = np.exp(-1 / (longest if named or not len(penalties.free) else np.clip(steps.sum() / 10, 2, longest)))
        whole = named and np.allclose(steps, steps.round(), atol=0.01) and 2 * (steps < 1.5).sum() > len(steps)
        self._ends = -1.5 * bool(whole), float(np.arctanh(highest))
        self._tolerance = min(0.3 / np.sqrt(rows.n), 0.004)

    def _problem(self, dependence: Correlation) -> tuple[Expansion, Floats, Floats, int, bool]:
        point = restricted(self.rows.at(dependence), self.penalties.places)
        return point, self.penalties.fixed, self.penalties.free.sum(axis=0), self.rows.n, self.has_scale

    def scan(self, dependence: Correlation) -> PenaltyScan:
        return PenaltyScan(*self._problem(dependence))

    def value(self, dependence: Correlation, scan: PenaltyScan | None = None) -> float:
        """Minus the log restricted likelihood."""
        if dependence not in self._values:
            lowest = scan.lowest[1] if scan else lowest_reml(*self._problem(dependence))
            self._values[dependence] = lowest + self.rows.log_det(dependence) / 2
        return self._values[dependence]

    def with_share(self, start: Correlation) -> Correlation:
        def at(odds: float) -> Correlation:
            return start._replace(share=float(special.expit(odds)))

        return at(_minimum(lambda odds: self.value(at(odds)), np.linspace(*_SHARES, 7), 0.02))

    def with_rho(self, start: Correlation) -> Correlation:
        """From a ρ other than 0, only its neighbourhood is searched. Any share moves with it."""

        def at(u: float, share: float = start.share) -> Correlation:
            return Correlation(float(np.tanh(u)), share)

        self.rows.expect_search()
        (low, high), u = self._ends, float(np.arctanh(start.rho))
        points = np.unique(np.clip(u + np.array([-0.3, 0.3]) if u else np.arange(low, high + 0.5, 0.5), low, high))
        if not (u and start.share):
            u = _minimum(lambda u: self.value(at(u)), points, self._tolerance)
        if not start.share:
            return at(u)
        first = np.array([np.clip(u, low, high), np.clip(special.logit(start.share), _SHARES[0] + 1, _SHARES[1])])
        corners = first + np.array([[0, 0], [0.2 if u + 0.2 < high else -0.2, 0], [0, -0.6]])
        found = optimize.minimize(
            lambda v: self.value(at(v[0], float(special.expit(v[1])))),
            first,
            method="Nelder-Mead",
            bounds=[self._ends, _SHARES],
            options={"initial_simplex": corners, "xatol": 0.1, "fatol": 0.01},
        )
        return at(found.x[0], float(special.expit(found.x[1])))

    def with_nugget(self, start: Correlation) -> Correlation:
        """A slower series under independent noise. Its neighbours keep about the correlation that they had."""

        def at(v: Floats) -> Correlation:
            rho = float(np.tanh(v[1]))
            return Correlation(rho, nugget=float(np.clip(1 - np.tanh(v[0]) / rho, 0, 0.98)))

        near, high = float(np.arctanh(start.neighbours)), self._ends[1]
        if not 0 < near < high - 0.05:
            return start
        slowest = [float(np.arctanh(start.rho))] if start.nugget else np.linspace(near, high, 6)[1:-1]
        values = spread(lambda u: self.value(at(np.array([near, u]))), slowest, size=self.rows.shared_rows)
        first = np.array([near, slowest[int(np.argmin(values))]])
        if self.value(at(first)) > self.value(start) + 2:
            return start
        corners = first + np.array(
            [[0, 0], [min(1 / np.sqrt(self.rows.n), (high - near) / 2), 0], [0, -0.2 * (first[1] - near)]]
        )
        found = optimize.minimize(
            lambda v: self.value(at(v)),
            first.clip(max=high),
            method="Nelder-Mead",
            bounds=[(1e-3, high)] * 2,
            options={"initial_simplex": corners.clip(max=high), "xatol": 0.1, "fatol": 0.02},
        )
        return at(found.x)

    def plausible(self, best: Correlation) -> list[tuple[float, Correlation, PenaltyScan]]:
        """Values of ρ about the best, each with its chance under a prior that is flat in ρ. With a nugget, the
        correlation of neighbours is well known, and stays."""
        pairs = np.isfinite(self.rows.arrangement.gaps).sum()
        step, scan = 1.3 / np.sqrt(pairs * (1 - best.rho**2)) / (1 - best.nugget), self.scan(best)
        found, least = [(1 - best.rho**2, best, scan)], self.value(best, scan)
        # So many rows leave no doubt of ρ that would show in a band.
        for side in (-1, 1) if step > 0.01 else ():
            for u in np.arctanh(best.rho) + side * min(step, 0.4) * np.arange(1, 13):
                if not min(self._ends[0], -0.5) <= u <= self._widest:
                    break
                dependence = best._replace(rho=float(np.tanh(u)))
                if best.nugget:
                    dependence = dependence._replace(nugget=1 - best.neighbours / max(dependence.rho, best.neighbours))
                excess = self.value(dependence, scan := self.scan(dependence)) - least
                found.append((np.exp(-excess) * (1 - dependence.rho**2), dependence, scan))
                if excess > _NEGLIGIBLE:
                    break
        total = sum(chance for chance, _, _ in found)
        return [(chance / total, dependence, scan) for chance, dependence, scan in found]

    def covariance(self, best: Correlation, b: Floats) -> Floats:
        """The mean square of the coefficients about b, over ρ and the smoothness (Wood, Pya and Säfken 2016)."""
        total = np.zeros((len(b), len(b)))
        for chance, _, scan in self.plausible(best):
            weights = np.exp(scan.values.min() - scan.values - _TILT * (scan.grid - scan.lowest[0]))
            real = weights > 1e-6 * weights.max()
            total += chance * scan.second_moment(scan.grid[real], weights[real] / weights[real].sum(), b)
        return total
