"""Gaussian smoothing splines for many small groups at once, each with its own λ by GCV or REML.

Fitted one by one, a group of 200 rows is nine tenths Python. Here every step is one array operation over all the
groups, which lie end to end. A group that is at all unusual is marked, and left to the plain route.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.progress import checkpoint
from batten.solvers.sorting import sort_within
from batten.solvers.spline import filters
from batten.solvers.spline.curve import SplineCurve
from batten.solvers.spline.filters import LANES
from batten.solvers.spline.smoother import Knots, Smoother, sums_over
from batten.solvers.spline.smoothness import FINE_STEP, Criterion, chebyshev_points, criterion_of, lowest_points

_STEP = 0.9
_MOST_DIPS = 4


@dataclass(frozen=True)
class Runs:
    """Stretches of an array, between `bounds`."""

    bounds: Ints

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def _single(self) -> bool:
        return bool(self.bounds[-1] == len(self.bounds) - 1)

    def sum(self, values: Floats) -> Floats:
        return values if self._single else np.add.reduceat(values, self.bounds[:-1])

    def spread(self, values: Floats) -> Floats:
        return values if self._single else np.repeat(values, self.sizes)

    def of(self, k: int) -> slice:
        return slice(self.bounds[k], self.bounds[k + 1])


class GroupedSplines:
    """Rows are sorted within `rows`; `ties` pools them into knots; and `knots` has each group's."""

    def __init__(self, x: Floats, y: Floats, w: Floats, bounds: Ints, criterion: Criterion) -> None:
        self.rows, self.criterion = Runs(bounds), criterion
        order, self.x = sort_within(x, bounds)
        self.y, self.w, self.n = y[order], w[order], self.rows.sizes
        fresh = np.append(True, self.x[1:] != self.x[:-1])
        fresh[bounds[:-1]] = True
        self.ties = Runs(np.append(np.flatnonzero(fresh), len(x)))
        self.knots = Runs(np.searchsorted(self.ties.bounds, bounds))
        self.m, self.span = self.knots.sizes, self.x[bounds[1:] - 1] - self.x[bounds[:-1]]
        self._spans = np.column_stack([self.knots.bounds[:-1], self.knots.bounds[1:]])
        self.level = self.rows.sum(self.w * self.y) / self.rows.sum(self.w)
        r = self.y - self.rows.spread(self.level)
        self.knot_x, self.knot_w = self.x[fresh], self.ties.sum(self.w)
        self.knot_y = np.where(self.ties.sizes == 1, r[fresh], self.ties.sum(self.w * r) / self.knot_w)
        self.gaps = np.append(np.diff(self.knot_x, prepend=0) / self.knots.spread(self.span), 0)
        self.gaps[self.knots.bounds] = 0
        self.unit = self.knots.sum(self.knot_w) / self.m
        self._scaled_w = self.knot_w / self.knots.spread(self.unit)
        apart = r - self.ties.spread(self.knot_y)
        self._within = self.rows.sum(self.w * apart**2)
        self.lam = self._search()
        self._fit(apart)

    def _measure(self, groups: Ints, rho: Floats) -> tuple[Floats, Floats]:
        """The df and the criterion of each of `groups` at its row of ρ."""
        checkpoint()
        data, reml = (self.gaps, self._scaled_w, self.knot_y, self._spans[groups]), self.criterion == "reml"
        sums = sums_over(*data, self.unit[groups], np.exp(rho), reml)
        n, m, within = self.n[groups, None], self.m[groups, None], self._within[groups, None]
        return sums.df, criterion_of(sums, n, m, within, self.criterion)

    def _search(self) -> Floats:
        """As `smoothness.scan`, on a coarser grid. NaN where interpolation wins, or the criterion is undefined."""
        starts, everyone = self.knots.bounds[:-1], np.arange(len(self.n))
        nearest = np.minimum.reduceat(np.where(self.gaps[:-1] > 0, self.gaps[:-1], 1.0), starts)
        least = np.log(self.unit * np.maximum(1e-5 * np.minimum.reduceat(self._scaled_w, starts) * nearest**3, 1e-100))
        most = np.log(100 * self.unit * self.m)
        # A few groups with near-ties must not lengthen everyone's scan, so theirs is coarser, up to a point.
        count = LANES * int(np.ceil(np.median(most - least) / _STEP / LANES))
        self._ends = most, least
        self.rho = rho = np.linspace(most, least, count, axis=1)
        self.scan_df, self.scan_value = df, value = self._measure(everyone, rho)
        inner, depth = value[:, 1:-1], (value[:, :-2] + value[:, 2:]) / 2 - value[:, 1:-1]
        dips = (inner < value[:, :-2]) & (inner <= value[:, 2:]) & (inner - depth <= value.min(axis=1, keepdims=True))
        dips &= (df[:, 1:-1] > 2 + 1e-4) & (df[:, 1:-1] < self.m[:, None] - 1e-2)
        groups, places = np.nonzero(dips)
        middle, reach = rho[groups, places + 1], (rho[:, 0] - rho[:, 1])[groups]
        t, reached = lowest_points(self._measure(groups, middle[:, None] + reach[:, None] * chebyshev_points(-1, 1))[1])
        lowest, lam = np.minimum(value[:, 0], value[:, -1]), np.zeros(len(everyone))
        np.minimum.at(lowest, groups, reached)
        # Where the criterion is flat to rounding, the smoothest fit wins.
        enough = lowest + 1e-13 * np.abs(lowest)
        np.maximum.at(lam, groups, np.where(reached <= enough[groups], np.exp(middle + reach * t), 0.0))
        lam[value[:, 0] <= enough] = np.inf
        plain = np.isfinite(value).all(axis=1) & (dips.sum(axis=1) <= _MOST_DIPS) & (rho[:, 0] - rho[:, 1] < 1.3)
        return np.where(plain & (lam > 1e-18 * self.unit), lam, np.nan)

    def _fit(self, apart: Floats) -> None:
        q, out, ties, rows = np.nan_to_num(self.unit / self.lam), np.empty((3, len(self.knot_x))), self.ties, self.rows
        filters.smooth_each(self.gaps, self._scaled_w, self.knot_y, self.knots.bounds, q, out)
        residual, variance, slack = out[0], out[1] / self.knots.spread(self.unit), out[2]
        line = np.isinf(self.lam)
        self.df = np.where(line, 2.0, self.knots.sum(self.knot_w * variance))
        self.residual_df = np.where(line, self.n - 2.0, self.n - self.m + self.knots.sum(slack))
        self.residual = apart + ties.spread(residual)
        self.slack = ties.spread(slack) + (ties.spread(self.knot_w) - self.w) * ties.spread(variance)
        self.deviance = rows.sum(self.w * self.residual**2)
        self.loocv = rows.sum(self.w * (self.residual / self.slack) ** 2) / self.n
        self.sigma = np.sqrt(self.deviance / self.residual_df)

    def evaluate(self, groups: Ints, lam: Floats, points: Floats, bounds: Ints) -> tuple[Floats, Floats]:
        """`curve` and its Bayesian variance for each of `groups`, at a λ, and at its points between the `bounds`."""
        checkpoint()
        spans, out = self._spans[groups], np.empty((2, len(points)))
        data, unit = (self.knot_x, self.gaps, self._scaled_w, self.knot_y), self.unit[groups]
        filters.evaluate_each(*data, spans, 1 / (lam / unit), points, bounds, out)
        return out[0], np.maximum(out[1], 0) / np.repeat(unit, np.diff(bounds))

    def curve(self, k: int) -> SplineCurve:
        """About the group's `level`."""
        own, starts = self.knots.of(k), self.ties.bounds[self.knots.of(k)] - self.rows.bounds[k]
        knots = Knots(self.knot_x[own], self.gaps[own.start : own.stop + 1], starts, int(self.n[k]))
        return SplineCurve(Smoother(knots, self.knot_w[own], self.knot_y[own]), float(self.lam[k]))

    def profiles(self, groups: Ints) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
        """ρ, the df and the criterion on the finer grid of a group that is fitted alone: a row for each of those
        `groups` whose grids have one length."""
        most, least = self._ends
        counts = LANES * np.ceil((most - least)[groups] / FINE_STEP / LANES).astype(np.int64)
        for count in np.unique(counts).tolist():
            own = groups[counts == count]
            rho = np.linspace(most[own], least[own], count, axis=1)
            yield own, rho, *self._measure(own, rho)

    @property
    def ordinary(self) -> Flags:
        """Those with enough knots and noise, and no row that the curve must pass through."""
        noisy = self.sigma**2 > 1e-20 * self.rows.sum(self.w * self.y**2) / self.n
        loose = np.minimum.reduceat(self.slack, self.rows.bounds[:-1]) > 0.011
        return np.asarray((self.lam > 0) & (self.m > 3) & noisy & loose & (self.residual_df >= 0.05 * self.n))
