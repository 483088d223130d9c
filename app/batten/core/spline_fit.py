"""Smoothing-spline fits at a given λ, for each family."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.core.irls import Iterate, Outcome, irls
from batten.core.likelihood import Likelihood
from batten.core.smoother import Knots, Pass, Smoother


@dataclass(frozen=True)
class SplineFit:
    """The curve is `level` + `smoother` at `lam`. `eta` and `leverage` are of the sorted rows. `reml` is
    minus the log restricted likelihood, up to a constant. For the Gaussian family `outcome` is None."""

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
    outcome: Outcome | None = None
    greatest_variance: float = 0.0

    @property
    def gcv(self) -> float:
        rows = self.smoother.knots.rows
        return rows * self.deviance / self.residual_df**2 if self.residual_df > 0 else np.nan


class SplineProblem:
    """Rows sorted by x. Minimises deviance + λ ∫ f''² with x scaled to [0, 1]."""

    def __init__(self, x: Floats, likelihood: Likelihood) -> None:
        self.order = np.argsort(x)
        self.x, self.likelihood = x[self.order], likelihood.take(self.order)
        self.knots = Knots.of(self.x)
        self.level = self.likelihood.null_intercept()
        # The working problem of the null model. For the Gaussian family it is the whole problem, centred.
        self.r, self.w = self.likelihood.working(np.broadcast_to(self.level, len(x)))
        self.smoother = self.knots.pool(self.w, self.r)

    @property
    def separable(self) -> bool:
        """Whether a straight line, which costs no penalty, can improve the fit without end."""
        x, y = self.x, self.likelihood.y
        if self.likelihood.family == "gaussian":
            return False
        events = x[y > 0]
        if self.likelihood.family == "poisson":
            return bool(events[0] == x[-1] or events[-1] == x[0])
        others = x[y < 1]
        return bool(others[-1] <= events[0] or events[-1] <= others[0])

    def fit(self, lam: float, near: SplineFit | None = None) -> SplineFit:
        """`near` is a fit from which IRLS may start."""
        if self.likelihood.family == "gaussian":
            return self._gaussian(lam)
        return self._generalised(lam, near)

    def _gaussian(self, lam: float) -> SplineFit:
        knots, smoother = self.knots, self.smoother
        fitted = smoother.at_knots(lam)
        residual, slack = fitted.residual * (lam > 0), fitted.slack
        left_out = fitted.residual
        if len(knots.x) < knots.rows:
            within = self.r - knots.to_rows(smoother.y)
            within[knots.to_rows(smoother.w) == self.w] = 0
            residual, left_out = within + knots.to_rows(residual), within + knots.to_rows(left_out)
            slack = knots.to_rows(slack) + (knots.to_rows(smoother.w) - self.w) * knots.to_rows(fitted.variance)
        df, residual_df = self._degrees(lam, smoother.w, fitted.variance, fitted.slack)
        loocv = float(self.w @ (left_out / slack) ** 2) / knots.rows
        weighted, eta = self.w * residual, self.level + self.r - residual
        reml = ((knots.rows - 2) * np.log(weighted @ self.r) + fitted.log_det) / 2
        deviance = float(weighted @ residual)
        return SplineFit(lam, df, residual_df, deviance, loocv, reml, self.level, smoother, eta, 1 - slack)

    def _generalised(self, lam: float, near: SplineFit | None) -> SplineFit:
        knots, likelihood, m = self.knots, self.likelihood, len(self.knots.x)
        last: tuple[Smoother, Pass, Floats, Floats] | None = None

        # The coefficients are f at the knots and λKf, whose product is the penalty.
        def solve(current: Iterate, r: Floats, w: Floats) -> Iterate:
            nonlocal last
            smoother = knots.pool(w, current.eta + r)
            fitted = smoother.at_knots(lam)
            last = smoother, fitted, r, w
            f = smoother.y - fitted.residual
            return Iterate(np.array([f, smoother.w * fitted.residual]), knots.to_rows(f))

        start = Iterate(np.array([np.full(m, self.level), np.zeros(m)]), np.full(knots.rows, self.level))
        if near is not None and near.outcome is not None and 0 < near.lam < np.inf and lam < np.inf:
            coefficients, eta = near.outcome.iterate
            start = Iterate(coefficients * np.array([[1.0], [lam / near.lam]]), eta)
        outcome = irls(likelihood, start, solve, lambda pair: float(pair[0] @ pair[1]))
        assert last is not None
        smoother, fitted, r, w = last
        (f, force), eta = outcome.iterate
        deviance = max(likelihood.deviance(eta), 0.0)
        df, residual_df = self._degrees(lam, smoother.w, fitted.variance, fitted.slack)
        # One Newton step towards the fit without a row; for the Gaussian family this is the exact formula.
        variance = knots.to_rows(fitted.variance)
        slack = knots.to_rows(fitted.slack) + (knots.to_rows(smoother.w) - w) * variance
        loocv = likelihood.deviance(eta - r * w * variance / slack) / knots.rows
        reml = (deviance + float(f @ force) + fitted.log_det) / 2
        return SplineFit(
            lam, df, residual_df, deviance, loocv, reml, 0.0, smoother, eta, 1 - slack, outcome, variance.max()
        )

    def _degrees(self, lam: float, w: Floats, variance: Floats, slack: Floats) -> tuple[float, float]:
        """df and n - df, each summed from its own positive parts."""
        rows, m = self.knots.rows, len(w)
        if lam in (0, np.inf) or m == 2:
            df = m if lam == 0 else 2
            return float(df), float(rows - df)
        return float(w @ variance), rows - m + float(slack.sum())
