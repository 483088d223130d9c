"""Choosing a smoothing spline's λ: from a df, or as the optimum of a criterion. Searches run on ρ = log λ."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev
from scipy import optimize

from batten.arrays import Floats, Ints
from batten.progress import advance
from batten.solvers.glm.reml import reml
from batten.solvers.spline.filters import LANES
from batten.solvers.spline.problem import SplineProblem, SplineSolution
from batten.solvers.spline.smoother import Knots, Smoother, SmootherSums

Criterion = Literal["reml", "gcv", "loocv"]

FINE_STEP = 0.25
_NODES = -np.cos(np.pi * np.arange(LANES) / (LANES - 1))
_FINE = np.linspace(-1, 1, 201)
_TO_SERIES, _ON_FINE = np.linalg.inv(chebyshev.chebvander(_NODES, LANES - 1)), chebyshev.chebvander(_FINE, LANES - 1)
_DEGREES = np.arange(LANES, dtype=np.float64)[:, None]
_DERIVATIVES = np.array([np.pad(chebyshev.chebder(np.eye(LANES), k), [(0, k), (0, 0)]) for k in (1, 2)])
# Up to this many rows, a scan that needs IRLS runs it at every λ.
_FULL_SCAN_ROWS = 10_000
# A rougher fit whose log restricted likelihood is this far below the best is out of the question.
_IMPLAUSIBLE = 10.0


class Profile(NamedTuple):
    """A criterion along a grid of λ, largest first. `cut_short` says that it was still falling where the scan ended."""

    lam: Floats
    df: Floats
    value: Floats
    cut_short: bool = False


def chebyshev_points(low: float, high: float) -> Floats:
    """Chebyshev points. Every summary is analytic within π of the real ρ axis, so over a window no wider than 4
    the polynomial through one pass of the lanes is good to about nine digits."""
    return (low + high) / 2 + (high - low) / 2 * _NODES


def lowest_points(values: Floats) -> tuple[Floats, Floats]:
    """For each row of values at `chebyshev_points(-1, 1)`: where its polynomial is lowest, and how low."""
    series = _TO_SERIES @ (values - values[:, :1]).T
    t = _FINE[np.argmin(_ON_FINE @ series, axis=0)]
    both = _DERIVATIVES @ series
    low, high = np.maximum(t - 2 / (len(_FINE) - 1), -1), np.minimum(t + 2 / (len(_FINE) - 1), 1)
    for _ in range(3):
        slope, bend = np.einsum("jk,ijk->ik", np.cos(_DEGREES * np.arccos(t)), both)
        t = np.minimum(np.maximum(t - slope / np.where(bend > 0, bend, np.inf), low), high)
    return t, values[:, 0] + np.einsum("jk,jk->k", np.cos(_DEGREES * np.arccos(t)), series)


def lambda_for_df(smoother: Smoother, df: float) -> float:
    """The λ at which the linear smoother's trace is `df`, which lies strictly between 2 and the number of knots."""
    m = len(smoother.w)
    least, most = np.log(smoother.lambda_range())
    guess = np.log(smoother.w.sum()) - 4 * np.log((df - 1) / 0.354)
    low, high = guess - 1.5, guess + 1.5
    while True:
        rho = chebyshev_points(low, high)
        scores = smoother.left_out(np.exp(rho))
        # This is nearly linear in ρ, from end to end.
        excess = np.log(np.maximum(scores.df - 2, 1e-300) / scores.slack) - np.log((df - 2) / (m - df))
        above = int(np.count_nonzero(excess > 0))
        if above == 0:
            if low < least - 20:
                return 0.0
            low, high = max(low - 40, least - 21), low
        elif above == LANES:
            if high > most + 10:
                return np.inf
            low, high = high, most + 11
        elif high - low > 4:
            low, high = rho[above - 1] - 0.01, rho[above] + 0.01
        else:
            curve = Chebyshev.fit(rho, excess, LANES - 1)
            return float(np.exp(optimize.brentq(curve, rho[0], rho[-1], xtol=1e-13)))


def fit_by_df(problem: SplineProblem, df: float) -> SplineSolution:
    if df == len(problem.knots.x) > 2:
        return problem.fit(0.0)
    if df == 2 or problem.separable:
        return problem.fit(np.inf)
    fit = problem.fit(lambda_for_df(problem.smoother, df))
    if fit.outcome is None or fit.lam in (0, np.inf):
        return fit

    # The working weights move with λ, so the trace is matched over converged fits.
    def excess(rho: float) -> float:
        nonlocal fit
        fit = problem.fit(float(np.exp(rho)), fit)
        return fit.df - df

    rho, step = float(np.log(fit.lam)), 1.0 if fit.df > df else -1.0
    for _ in range(100):
        if excess(rho + step) * step <= 0:
            return problem.fit(float(np.exp(optimize.brentq(excess, rho, rho + step, xtol=1e-10))))
        if step < 0 and not sound(fit):
            break
        rho += step
    return fit


def only_a_line(problem: SplineProblem) -> bool:
    """Whether there is nothing to choose."""
    return len(problem.knots.x) == 2 or problem.separable or _is_line(problem)


def fit_by_criterion(problem: SplineProblem, criterion: Criterion) -> tuple[SplineSolution, Profile | None]:
    """The fit at the criterion's global minimum, and the criterion's curve unless there was nothing to choose."""
    if only_a_line(problem):
        return problem.fit(np.inf), None
    if problem.family.least_squares:
        lam, profile = _search_linear(problem, *problem.working, criterion)
    else:
        lam, profile = search_generalised(problem, criterion, problem.knots.rows > _FULL_SCAN_ROWS)
    return problem.fit(lam), profile


def _is_line(problem: SplineProblem) -> bool:
    """Whether the response is a straight line to rounding, when a criterion would only measure that rounding."""
    if not problem.family.least_squares:
        return False
    few = slice(None, None, max(len(problem.x) // 64, 1))
    for rows in few, slice(None):
        t, r = (problem.x[rows] - problem.x[0]) / problem.knots.span, problem.working[0][rows]
        t, r = t - t.mean(), r - r.mean()
        if t.any() and np.abs(r - t * (t @ r) / (t @ t)).max() > 1e-14 * np.abs(problem.likelihood.y[rows]).max():
            return False
    return True


@dataclass(frozen=True)
class LinearCriterion:
    """A least-squares criterion on n rows, along ρ. `within` is their sum of squares about the knots' means."""

    smoother: Smoother
    n: int
    within: float
    criterion: Criterion
    has_scale: bool

    def __call__(self, rho: Floats) -> Profile:
        own, lam = self.smoother, np.exp(rho)
        s = own.left_out(lam) if self.criterion == "loocv" else own.sums(lam, self.criterion == "reml")
        value = criterion_of(s, self.n, len(self.smoother.w), self.within, self.criterion, self.has_scale)
        return Profile(lam, s.df, value)


def criterion_of(s: SmootherSums, n: Any, m: Any, within: Any, criterion: Criterion, has_scale: bool = True) -> Floats:
    """For n rows on m knots. Each of those may be an array, for many problems at once."""
    if criterion == "loocv":
        return np.asarray(s.squares / n)
    if criterion == "gcv":
        return np.asarray(n * (within + s.squares) / (n - m + s.slack) ** 2)
    return np.asarray(reml(within * has_scale + s.squares, s.log_det, n - 2, has_scale))


def _search_linear(problem: SplineProblem, y: Floats, w: Floats, criterion: Criterion) -> tuple[float, Profile]:
    knots, n = problem.knots, problem.knots.rows
    pooled = knots.pool(w, y)
    m = len(pooled.w)
    smoother = Knots.of(problem.x, pool=False).pool(w, y) if criterion == "loocv" and m < n else pooled
    within = float(w @ (y - knots.to_rows(pooled.y)) ** 2) if m < n else 0.0
    return scan(LinearCriterion(smoother, n, within, criterion, problem.family.has_scale), m, *pooled.lambda_range())


def scan_grid(count: int, lowest_lambda: float, highest_lambda: float) -> Floats:
    least, most = np.log(lowest_lambda), np.log(highest_lambda)
    step = FINE_STEP if count <= 20_000 else 0.75 if count <= 200_000 else 1.9
    return np.linspace(most, least, LANES * int(np.ceil((most - least) / step / LANES)))


def scan(measure: LinearCriterion, m: int, lowest_lambda: float, highest_lambda: float) -> tuple[float, Profile]:
    """Scans a range of λ for `m` distinct knots, then refines every dip that could be the lowest. The two ends of the
    range count as 0 and infinity."""
    rho = scan_grid(len(measure.smoother.w), lowest_lambda, highest_lambda)
    profile = measure(rho)
    value = np.nan_to_num(profile.value, nan=np.inf)
    best = [(value[0], np.inf), (value[-1], 0.0)]
    for i in _dips(value):
        window = measure(chebyshev_points(rho[i + 1], rho[i - 1])).value
        if np.isfinite(window).all() and 2 + 1e-4 < profile.df[i] < m - 1e-2:
            (t,), (reached,) = lowest_points(window[None])
            best.append((reached, float(np.exp(rho[i] + t * (rho[i - 1] - rho[i + 1]) / 2))))
    lowest = min(entry[0] for entry in best)
    # Where the criterion is flat to rounding, the smoothest fit wins.
    return max(lam for reached, lam in best if reached <= lowest + 1e-13 * abs(lowest)), profile


def _dips(value: Floats) -> Ints:
    """The few interior local minima of a grid that might, between its points, fall below its lowest value."""
    inner = 1 + np.flatnonzero((value[1:-1] < value[:-2]) & (value[1:-1] <= value[2:]))
    depth = (value[inner - 1] + value[inner + 1]) / 2 - value[inner]
    hopeful = inner[value[inner] - depth <= value.min()]
    return np.asarray(hopeful[np.argsort(value[hopeful])[:4]])


def sound(fit: SplineSolution) -> bool:
    return fit.outcome is not None and fit.outcome.status == "converged"


class GeneralisedCriterion:
    """Converged IRLS fits along ρ, each started from the one before."""

    def __init__(self, problem: SplineProblem, criterion: Criterion) -> None:
        self.problem, self.criterion = problem, criterion
        self.latest: SplineSolution | None = None
        self._null_deviance = problem.likelihood.deviance(np.full(problem.knots.rows, problem.level))
        self.seen: dict[float, tuple[float, float, float]] = {}

    def __call__(self, rho: float) -> float:
        if rho not in self.seen:
            advance(0.08)
            self.latest = self.problem.fit(float(np.exp(rho)), self.latest)
            value = getattr(self.latest, self.criterion)
            self.seen[rho] = self.latest.df, value if np.isfinite(value) else np.inf, self.latest.reml
        return self.seen[rho][1]

    @property
    def degenerate(self) -> bool:
        fit = self.latest
        assert fit is not None and fit.outcome is not None
        certain = fit.deviance < 0.01 * self._null_deviance
        return not sound(fit) or (certain and self.problem.likelihood.splits(fit.outcome.iterate.eta))

    def profile(self) -> Profile:
        rho = sorted(self.seen, reverse=True)
        df, value, restricted = np.array([self.seen[at] for at in rho]).T
        # On sparse counts and rare events, GCV and approximate leave-one-out have false dips at very rough fits.
        end = len(rho)
        if self.criterion != "reml" and np.isfinite(restricted).any():
            end = 1 + int(np.flatnonzero(restricted <= np.nanmin(restricted) + _IMPLAUSIBLE)[-1])
        return Profile(np.exp(rho[:end]), df[:end], value[:end], end < len(rho))


def search_generalised(problem: SplineProblem, criterion: Criterion, many_rows: bool) -> tuple[float, Profile]:
    """As λ falls, a binary fit's weights vanish and every criterion falls without end. That is no optimum, so the
    scan stops once the curve is all but certain of every row, and its last point counts only if nothing comes close."""
    trials = GeneralisedCriterion(problem, criterion)
    least, most = np.log(problem.smoother.lambda_range())
    if many_rows:
        _walk(trials, _guide(problem, most - 8), least, most)
    else:
        for rho in np.concatenate([np.arange(most, most - 8, -2.0), np.arange(most - 8, least, -0.7)]):
            trials(float(rho))
            if trials.degenerate or trials.seen[rho][0] > len(problem.knots.x) - 1e-2:
                break
    lam, df, value, trimmed = trials.profile()
    rho = np.log(lam)
    best = [(value[0], np.inf)] if rho[0] >= most - 1e-9 and value[0] <= value[:2].min() else []
    # With the falling end masked, a dip need only compete with the line and the other dips.
    rising = len(value) - int(np.argmax(np.diff(value, prepend=-np.inf)[::-1] > 0))
    for i in _dips(value[:rising]):
        found = _minimum(trials, rho[i + 1], rho[i - 1])
        best.append((trials(found), float(np.exp(found)) if df[i] > 2 + 1e-4 else np.inf))
    saturated = df[-1] > len(problem.knots.x) - 1e-2
    margin = 0.0 if saturated and len(problem.knots.x) < problem.knots.rows else 10.0 if criterion == "reml" else np.inf
    if not best or value[-1] < min(best)[0] - margin:
        return float(lam[-1]), Profile(lam, df, value, trimmed)
    return min(best)[1], Profile(lam, df, value)


def _minimum(function: Callable[[float], float], low: float, high: float) -> float:
    return float(optimize.minimize_scalar(function, bounds=(low, high), method="bounded", options={"xatol": 3e-4}).x)


def _guide(problem: SplineProblem, smoothest: float) -> float:
    """A start for the search on many rows: REML's global optimum on the working linear model, taken twice."""
    lam, _ = _search_linear(problem, *problem.working, "reml")
    fit = problem.fit(min(lam, np.exp(smoothest)) or np.exp(smoothest))
    assert fit.outcome is not None
    eta = fit.outcome.iterate.eta
    r, w = problem.likelihood.scoring(eta)
    lam, _ = _search_linear(problem, eta + r - problem.level, w, "reml")
    return float(np.log(min(lam or fit.lam, np.exp(smoothest))))


def _walk(trials: GeneralisedCriterion, start: float, least: float, most: float) -> None:
    """Tries λ on each side of `start` until the criterion has risen, a little further on smaller data."""
    reach = 3 if trials.problem.knots.rows <= 200_000 else 1
    for step, end in (1.0, most), (-1.0, least):
        rho, rises = start, 0
        trials(start)
        while rises < reach and rho != end and (step > 0 or not (trials.degenerate or trials.profile().cut_short)):
            before, rho = trials(rho), float(np.clip(rho + step, least, most))
            rises = rises + 1 if trials(rho) > before else 0
