"""Smoothing-spline fits at a given λ, for each family."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.families.likelihood import Likelihood
from batten.solvers.glm.irls import IrlsOutcome, Iterate, irls
from batten.solvers.glm.reml import reml
from batten.solvers.sorting import sort_rows
from batten.solvers.spline.blockwise import by_blocks, combined
from batten.solvers.spline.smoother import KnotFit, Knots, Smoother
from batten.threads import spread


@dataclass(frozen=True)
class SplineSolution:
    """The curve is `level` + `smoother` at `lam`. `eta` and `leverage` are of the sorted rows. `reml` is
    minus the log restricted likelihood, up to a constant. For least squares `outcome` is None."""

    lam: float
    df: float
    residual_df: float
    deviance: float
    loocv: float
    reml: float
    level: float
    smoother: Smoother
    eta: Floats
    leverage: Floats
    outcome: IrlsOutcome | None = None
    greatest_variance: float = 0.0

    @property
    def gcv(self) -> float:
        return gcv(self.deviance, self.smoother.knots.rows, self.residual_df)


def gcv(deviance: float, n: int, residual_df: float) -> float:
    return n * deviance / residual_df**2 if residual_df > 0 else np.nan


def _ends(flags: Flags) -> list[int]:
    return [int(flags.argmax()), -1 - int(flags[::-1].argmax())]


class SortedRows(NamedTuple):
    order: Ints
    x: Floats
    knots: Knots


class SplineProblem:
    """Rows sorted by x. Minimises deviance + λ ∫ f''² with x scaled to [0, 1].

    If they are the means of `n` others, REML's scale is that of those, with the deviance `within` the means.
    Another problem on the same x lends its order and knots to one that is `like` it."""

    order: Ints
    x: Floats

    def __init__(
        self,
        x: Floats,
        likelihood: Likelihood,
        n: int | None = None,
        within: float = 0.0,
        like: SortedRows | None = None,
    ) -> None:
        self._spare, self._within = max(likelihood.family.worth(n or len(x)) - 2, 0.5), within
        self.order, self.x = (like.order, like.x) if like else sort_rows(x)
        tasks: list[Callable[[], Any]] = [
            lambda: likelihood.take(self.order),
            lambda: like.knots if like else Knots.of(self.x),
        ]
        done = spread(lambda task: task(), tasks, size=len(x))
        self.likelihood: Likelihood = done[0]
        self.knots: Knots = done[1]
        self.family, self.level = likelihood.family, likelihood.family.start(self.likelihood)

    @property
    def sorted(self) -> SortedRows:
        return SortedRows(self.order, self.x, self.knots)

    @cached_property
    def working(self) -> tuple[Floats, Floats]:
        """The null model's residuals and weights. For least squares they are the whole problem, centred."""
        return self.likelihood.scoring(np.broadcast_to(self.level, len(self.x)))

    @cached_property
    def smoother(self) -> Smoother:
        return self.knots.pool(*self.working[::-1])

    @cached_property
    def separable(self) -> bool:
        """Whether a straight line, which costs no penalty, can improve the fit without end."""
        y, (low, high) = self.likelihood.y, self.family.bounds
        if self.family.least_squares:
            return False
        up, down = self.x[_ends(y > low)], self.x[_ends(y < high)]
        return bool(down[-1] <= up[0] or up[-1] <= down[0])

    def fit(self, lam: float, near: SplineSolution | Floats | None = None) -> SplineSolution:
        """`near` is a fit from which IRLS may start, or a close guess at each row's link."""
        if self.family.least_squares:
            return self._least_squares(lam)
        return self._generalised(lam, near)

    def _least_squares(self, lam: float) -> SplineSolution:
        knots, smoother, (centred, weights) = self.knots, self.smoother, self.working
        fitted = smoother.at_knots(lam)
        residual, slack = fitted.residual if lam else np.zeros(len(knots.x)), fitted.slack
        left_out = fitted.residual
        if len(knots.x) < knots.rows:
            within = centred - knots.to_rows(smoother.y)
            within[knots.to_rows(smoother.w) == weights] = 0
            residual, left_out = within + knots.to_rows(residual), within + knots.to_rows(left_out)
            slack = knots.to_rows(slack) + (knots.to_rows(smoother.w) - weights) * knots.to_rows(fitted.variance)
        df, residual_df = self._degrees(lam, smoother.w, fitted.variance, fitted.slack)

        # The link and the leverage take the places of the residuals and the slack.
        def finish(rows: slice) -> tuple[Any, Any, Any]:
            w, r, own = weights[rows], centred[rows], residual[rows]
            weighted = w * own
            sums = w @ (left_out[rows] / slack[rows]) ** 2, weighted @ r, weighted @ own
            np.subtract(self.level + r, own, out=own)
            np.subtract(1, slack[rows], out=slack[rows])
            return sums

        press, objective, deviance = np.sum(by_blocks(finish, knots.rows), axis=0)
        value = reml(objective, fitted.log_det, np.float64(knots.rows - 2), self.family.has_scale)
        loocv = float(press) / knots.rows
        return SplineSolution(
            lam, df, residual_df, float(deviance), loocv, value, self.level, smoother, residual, slack
        )

    def _generalised(self, lam: float, near: SplineSolution | Floats | None) -> SplineSolution:
        knots, likelihood, m = self.knots, self.likelihood, len(self.knots.x)
        last: tuple[Smoother, KnotFit, Floats, Floats] | None = None

        # The coefficients are f at the knots and λKf, whose product is the penalty.
        def solve(current: Iterate, r: Floats, w: Floats) -> Iterate:
            nonlocal last
            last = None  # Its arrays may go before the next are made.
            smoother = knots.pool(w, combined(np.add, current.eta, r))
            fitted = smoother.at_knots(lam)
            last = smoother, fitted, r, w
            pair = np.empty((2, m))
            combined(np.subtract, smoother.y, fitted.residual, pair[0])
            combined(np.multiply, smoother.w, fitted.residual, pair[1])
            return Iterate(pair, knots.to_rows(pair[0]))

        if isinstance(near, np.ndarray):
            # A guess has no penalty to be judged by, so the first step from it is taken on trust.
            start = solve(Iterate(np.empty(0), near), *likelihood.working(near))
        elif near is not None and near.outcome is not None and 0 < near.lam < np.inf and lam < np.inf:
            coefficients, eta = near.outcome.iterate
            start = Iterate(coefficients * np.array([[1.0], [lam / near.lam]]), eta)
        else:
            start = Iterate(np.array([np.full(m, self.level), np.zeros(m)]), np.full(knots.rows, self.level))
        outcome = irls(likelihood, start, solve, lambda pair: float(pair[0] @ pair[1]))
        assert last is not None
        (f, force), eta = outcome.iterate
        deviance = max(outcome.trace[-1].deviance if outcome.trace else likelihood.deviance(eta), 0.0)
        value = reml(self._within + deviance + float(f @ force), last[1].log_det, self._spare, self.family.has_scale)
        if not self.family.canonical:
            # Fisher's weights leave the curve where it is, and give its covariance and df.
            solve(outcome.iterate, *likelihood.scoring(eta))
        smoother, fitted, r, w = last
        df, residual_df = self._degrees(lam, smoother.w, fitted.variance, fitted.slack)
        # One Newton step towards the fit without a row; for least squares this is the exact formula.
        variance = knots.to_rows(fitted.variance)
        slack = knots.to_rows(fitted.slack)
        if m < knots.rows:
            slack = slack + (knots.to_rows(smoother.w) - w) * variance
        left_out, leverage = np.empty(knots.rows), np.empty(knots.rows)

        def finish(rows: slice) -> None:
            left_out[rows] = eta[rows] - r[rows] * w[rows] * variance[rows] / slack[rows]
            np.subtract(1, slack[rows], out=leverage[rows])

        by_blocks(finish, knots.rows)
        loocv = likelihood.deviance(left_out) / knots.rows
        return SplineSolution(
            lam, df, residual_df, deviance, loocv, value, 0.0, smoother, eta, leverage, outcome, variance.max()
        )

    def _degrees(self, lam: float, w: Floats, variance: Floats, slack: Floats) -> tuple[float, float]:
        """df and n - df, each summed from its own positive parts."""
        rows, m = self.knots.rows, len(w)
        if lam in (0, np.inf) or m == 2:
            df = m if lam == 0 else 2
            return float(df), float(rows - df)
        return float(w @ variance), rows - m + float(slack.sum())
