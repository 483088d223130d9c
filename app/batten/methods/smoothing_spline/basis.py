"""A smoothing spline on fewer knots, for rows that are not independent.

With `KNOTS_PER_DF` its curve and band are those of a knot at every x to about a hundredth of a standard error.
"""

from copy import copy
from typing import NamedTuple

import numpy as np
from scipy import optimize

from batten.arrays import Floats
from batten.design.terms.smooths import Smooth
from batten.methods.noise.generalised import BasisFit, CurveBasis
from batten.methods.smoothing_spline.request import SmoothingSplineRequest
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.penalty_scan import PenaltyScan
from batten.solvers.noise.dependence import Penalties
from batten.solvers.spline.smoothness import Profile

KNOTS_PER_DF, _FEWEST_KNOTS, _MOST_KNOTS, _DENSE_CELLS = 5, 32, 320, 200_000


class Smoothness(NamedTuple):
    lam: float
    profile: Profile | None


def knots_for(df: float, distinct: int) -> int:
    return int(min(max(KNOTS_PER_DF * df, _FEWEST_KNOTS), distinct, _MOST_KNOTS))


class SplineBasis(CurveBasis):
    """Its knots are among the `distinct` x: half evenly spaced in rank, and half in x. λ is chosen by REML."""

    def __init__(self, x: Floats, distinct: Floats, count: int) -> None:
        places = np.linspace(0, 1, len(distinct)) + (distinct - distinct[0]) / (distinct[-1] - distinct[0])
        chosen = np.unique(np.searchsorted(places, np.linspace(0, 2, count)).clip(max=len(distinct) - 1))
        knots = distinct if count == len(distinct) else distinct[chosen]
        # Knots that all but tie would only cost digits.
        knots = knots[(np.diff(knots, append=np.inf) > 1e-6 * np.ptp(knots)) | (knots == knots[0])]
        space, self.count, self.n = Smooth.on(knots), count, len(x)
        self.space = Smooth(knots, space.values / space.values[0, 0], space.roughness / space.values[0, 0] ** 2)
        small = len(x) * len(knots) < _DENSE_CELLS
        self.columns: Columns = Dense(np.ascontiguousarray(self.space.stable(x))) if small else self.space.compact(x)
        self._request: SmoothingSplineRequest | None = None
        self._unit = 1.0

    def asked(self, request: SmoothingSplineRequest, unit: float) -> "SplineBasis":
        """With the smoothness of that request, for weights that were divided by `unit`."""
        other = copy(self)
        other._request, other._unit = request, unit
        return other

    def penalties(self, lam: float, weight: float, free: bool = False) -> Penalties:
        """λ is kept finite, for rows of that total `weight`."""
        penalty, size = np.clip(lam, 1e-22 * weight, 1e6 * weight) * self.space.roughness, self.space.size
        if free and penalty.any():
            return Penalties(np.arange(size), np.zeros(size), penalty[None])
        return Penalties(np.arange(size), penalty, np.empty((0, size)))

    def solve(self, point: Expansion) -> BasisFit:
        scan = PenaltyScan(point, np.zeros(self.space.size), self.space.roughness, self.n, self.has_scale)
        t, profile = self._choose(scan)
        at, free = np.array([t]), self._request is None or self._request.criterion == "reml"
        df, penalties = float(scan.df(at)[0]), self.penalties(np.exp(t), point.gram[0, 0], free)
        smoothness = Smoothness(np.inf if df < 2 + 1e-4 else float(np.exp(t)), profile)
        return BasisFit(scan.coefficients(at)[0], penalties, scan.root(t), df, float(scan.objective(at)[0]), smoothness)

    def _choose(self, scan: PenaltyScan) -> tuple[float, Profile | None]:
        request, grid = self._request, scan.grid
        if len(grid) == 1:
            return 0.0, None
        if request is not None and request.df is not None:
            return scan.for_df(request.df), None
        if request is not None and request.lambda_ is not None:
            return float(np.clip(np.log(request.lambda_ / self._unit), grid[0] - 10, grid[-1] + 10)), None

        def criterion(t: Floats) -> Floats:
            """Leaving one row out says nothing where its neighbours share its noise, so GCV stands in for that."""
            if request is None or request.criterion == "reml":
                return scan.reml(t)
            return self.n * scan.deviance(t) / (self.n - scan.df(t)) ** 2

        values = criterion(grid)
        k, profile = int(np.nanargmin(values)), Profile(np.exp(grid[::-1]), scan.df(grid)[::-1], values[::-1])
        if not 0 < k < len(grid) - 1:
            return float(grid[k] + 10 * (k > 0)), profile
        found = optimize.minimize_scalar(
            lambda t: criterion(np.array([t]))[0],
            bounds=grid[[k - 1, k + 1]],
            method="bounded",
            options={"xatol": 1e-6},
        )
        return float(found.x), profile
