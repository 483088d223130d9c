"""Choosing λ on many rows with two or three exact fits, where a scan would take the time of forty.

A few thousand bins stand in for the rows while λ is searched for. Exact fits then correct the bins' answer. Wherever
the bins may have missed something, the full search of `smoothness` runs instead.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import optimize

from batten.arrays import Floats
from batten.caching import cached_property
from batten.families.links import IDENTITY, LOG
from batten.progress import advance
from batten.solvers.spline import smoothness
from batten.solvers.spline.blockwise import by_blocks, combined
from batten.solvers.spline.filters import LANES
from batten.solvers.spline.problem import SplineProblem, SplineSolution
from batten.solvers.spline.smoothness import Criterion, GeneralisedCriterion, LinearCriterion, Profile, chebyshev_points

LEAST_ROWS = 50_000
_BINS = 2048
# Bins stand in well for the rows only under a curve that has this many of them for each df.
_BINS_PER_DF = 12
_REACH, _TRIES = 0.6, 6


class BinnedRows:
    """No bin is long, in rows or in x. The two end knots have their own, which keeps the scale of λ."""

    def __init__(self, problem: SplineProblem) -> None:
        self.problem, x, knots, own = problem, problem.x, problem.knots, problem.likelihood
        even = np.searchsorted(x, np.linspace(x[0], x[-1], _BINS))
        starts = np.unique(np.concatenate([knots.starts[:: -(-len(knots.x) // _BINS)], knots.starts[[1, -1]], even]))
        w = np.add.reduceat(own.w, starts)

        def mean(values: Floats) -> Floats:
            return np.add.reduceat(combined(np.multiply, own.w, values), starts) / w

        middles = (x[0] + mean(x - x[0])).clip(x[0], x[-1])
        middles[[0, -1]] = x[[0, -1]]
        offset = np.log(mean(np.exp(own.offset))) if own.family.link is LOG and own.offset is not None else None
        y = mean(problem.working[0] if own.family.least_squares else own.y)
        means, within = own.family.likelihood(y.clip(*own.family.bounds), w, offset), 0.0
        if own.family.has_scale and not own.family.least_squares:
            within = own.deviance(np.full(len(x), problem.level)) - means.deviance(np.full(len(w), problem.level))
        self.bins = SplineProblem(middles, means, len(x), within)
        self.most_df = len(self.bins.knots.x) / _BINS_PER_DF
        self._links: tuple[Floats, Floats] | None = None

    @staticmethod
    def suits(problem: SplineProblem) -> bool:
        """Rows with different offsets have a mean only where those add to it or multiply it."""
        pools = (
            problem.family.canonical and problem.family.link in (IDENTITY, LOG)
        ) or problem.likelihood.offset is None
        return pools and problem.knots.rows >= LEAST_ROWS and len(problem.knots.x) >= _BINS

    @cached_property
    def _within(self) -> float:
        (r, w), means = self.problem.working, self.bins.likelihood
        return max(float(w * r @ r - means.w @ means.y**2), 0.0)

    def measure(self, criterion: Criterion) -> LinearCriterion:
        return LinearCriterion(self.bins.smoother, self.problem.knots.rows, self._within, criterion, True)

    def around(self, rho: float, criterion: Criterion) -> tuple[Chebyshev, Chebyshev]:
        """The bins' df and criterion near ρ."""
        points = chebyshev_points(rho - _REACH, rho + _REACH)
        if self.problem.family.least_squares:
            _, df, value, _ = self.measure(criterion)(points)
        else:
            trials = GeneralisedCriterion(self.bins, criterion)
            value = np.array([trials(at) for at in points])
            df = np.array([trials.seen[at][0] for at in points])
        return Chebyshev.fit(points, df, LANES - 1), Chebyshev.fit(points, np.nan_to_num(value), LANES - 1)

    def exact(self, rho: float) -> SplineSolution:
        """IRLS starts from the last fit's link, moved as the bins' has. The rest of that fit can be freed first."""
        advance(0.35)
        lam = float(np.exp(rho))
        if self.problem.family.least_squares:
            return self.problem.fit(lam)
        binned = self.bins.fit(lam).eta
        fit = self.problem.fit(lam, self._guess(binned))
        self._links = fit.eta, binned
        return fit

    def _guess(self, binned: Floats) -> Floats:
        x, known, self._links = self.problem.x, self._links, None
        link, change = np.empty(len(x)), binned if known is None else binned - known[1]

        def fill(rows: slice) -> None:
            link[rows] = np.interp(x[rows], self.bins.x, change) + (0.0 if known is None else known[0][rows])

        by_blocks(fill, len(x))
        return link


def _root(function: Callable[[float], float], near: float) -> float | None:
    low, high = near - _REACH, near + _REACH
    return float(optimize.brentq(function, low, high, xtol=1e-13)) if function(low) * function(high) < 0 else None


def _trusted(fit: SplineSolution) -> bool:
    return fit.outcome is None or smoothness.sound(fit)


def _fine_pattern(problem: SplineProblem, fit: SplineSolution) -> bool:
    """Whether neighbouring residuals agree, at any scale from two rows up to a bin.

    Summed over runs of rows, pure noise keeps its sum of squares. A pattern strong enough to pay for the df that would
    follow it raises that by half or more; chance, by 3% or so.
    """
    r, w = problem.likelihood.working(fit.eta)
    sums = w * r
    alone = float(sums @ sums)
    while len(sums) >= 2 * _BINS:
        sums = sums[:-1:2] + sums[1::2]
        if not sums @ sums <= 1.15 * alone:
            return True
    return False


def _by_df(guide: BinnedRows, df: float) -> SplineSolution | None:
    lam = smoothness.fit_by_df(guide.bins, df).lam if df <= guide.most_df else 0.0
    if not 0 < lam < np.inf:
        return None
    rho = float(np.log(lam))
    slope = guide.around(rho, "reml")[0].deriv()(rho)
    for _ in range(_TRIES):
        fit = guide.exact(rho)
        step = (df - fit.df) / slope
        if not (_trusted(fit) and abs(step) < _REACH):
            return None
        if abs(fit.df - df) <= 1e-9 * (df - 2):
            return fit
        rho += step
        del fit
    return None


def _by_criterion(guide: BinnedRows, criterion: Criterion) -> tuple[SplineSolution, Profile] | None:
    bins, least_squares = guide.bins, guide.problem.family.least_squares
    if least_squares:
        roughest = smoothness.lambda_for_df(bins.smoother, len(bins.knots.x) / 4)
        lam, profile = smoothness.scan(
            guide.measure(criterion), len(bins.knots.x), roughest, guide.problem.smoother.lambda_range()[1]
        )
    else:
        lam, profile = smoothness.search_generalised(bins, criterion, many_rows=True)
    if lam == np.inf:
        return guide.problem.fit(lam), profile
    if not lam:
        return None
    start = float(np.log(lam))
    df, value = guide.around(start, criterion)
    if df(start) > guide.most_df:
        return None
    # The exact criterion less the bins' is small and all but straight, so two fits give its slope.
    slope, rho, last = value.deriv(), start + 0.02, None
    for _ in range(_TRIES):
        fit = guide.exact(rho)
        excess = float(getattr(fit, criterion) - value(rho))
        if not (_trusted(fit) and np.isfinite(excess)):
            return None
        best = start if last is None else _root(slope + (excess - last[1]) / (rho - last[0]), start)
        if best is None:
            return None
        if abs(best - rho) < 2e-4:
            return fit, profile if least_squares else profile._replace(value=profile.value + excess)
        last, rho = (rho, excess), best
        del fit
    return None


def fit_by_df(problem: SplineProblem, df: float) -> SplineSolution:
    guided = df > 2 and BinnedRows.suits(problem) and not problem.separable
    return (_by_df(BinnedRows(problem), df) if guided else None) or smoothness.fit_by_df(problem, df)


def fit_by_criterion(problem: SplineProblem, criterion: Criterion) -> tuple[SplineSolution, Profile | None]:
    """Leave-one-out, and GCV outside least squares, depend on single rows, which bins cannot show."""
    of_sums = criterion == "reml" or (criterion == "gcv" and problem.family.least_squares)
    if of_sums and BinnedRows.suits(problem) and not smoothness.only_a_line(problem):
        found = _by_criterion(BinnedRows(problem), criterion)
        if found is not None and not _fine_pattern(problem, found[0]):
            return found
    return smoothness.fit_by_criterion(problem, criterion)
