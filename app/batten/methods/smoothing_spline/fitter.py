"""A smoothing spline under its noise."""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.design.terms.smooths import Smooth
from batten.families.likelihood import Likelihood
from batten.inference.curves import SmoothingCurve
from batten.inference.noise.smoothness import Rougher, rougher_spline
from batten.inference.noise.wald import curvature_p_value
from batten.inference.noise.widened import WidenedCurve
from batten.methods.curves import FittedCurve
from batten.methods.noise.covariance import Estimator, covariance_of
from batten.methods.noise.fitting import CurveFitter, lack_of_fit
from batten.methods.noise.generalised import CurveBasis, GeneralisedFit
from batten.methods.noise.search import NoiseSearch
from batten.methods.smoothing_spline.basis import KNOTS_PER_DF, SplineBasis, knots_for
from batten.methods.smoothing_spline.fit import FittedSpline, fit_independent, spline_frame
from batten.methods.smoothing_spline.held_noise import held
from batten.methods.smoothing_spline.request import SmoothingSplineRequest
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.firth import firth_rows
from batten.solvers.spline.curve import SplineCurve
from batten.solvers.spline.problem import SortedRows
from batten.solvers.spline.smoother import Knots, Smoother
from batten.solvers.spline.smoothness import Profile

_MANY_ROWS = 100_000


def fit_spline(request: SmoothingSplineRequest, table: Table) -> FittedSpline:
    return SplineFitter(request).run(spline_frame(request, table))


def allowing_for_smoothness(
    trend: SmoothingCurve, profile: Profile | None, df: float, sigma: float
) -> tuple[SmoothingCurve, float]:
    """With REML's `profile`, if that chose λ. Also the `stretch` of its bands."""
    if profile is None or not sigma > 0 or (rougher := rougher_spline(profile, trend.curve.lam)) is None:
        return trend, 1.0
    return widened_by(trend, rougher, df, sigma)


def widened_by(trend: SmoothingCurve, rougher: Rougher, df: float, sigma: float) -> tuple[SmoothingCurve, float]:
    widened = WidenedCurve(trend.curve, trend.level, False, rougher=float(np.exp(rougher.t)), sigma=sigma)
    return widened, float(np.sqrt(max(rougher.df / df, 1)))


@dataclass
class SplineFitter(CurveFitter[FittedSpline]):
    request: SmoothingSplineRequest
    _first: SortedRows = field(init=False)
    _last: SplineBasis | None = field(default=None, init=False)

    def textbook(self, frame: ModelFrame) -> FittedSpline:
        fit = fit_independent(self.request, frame)
        self._first, self._last = fit.problem.sorted, None
        return fit

    @property
    def _distinct(self) -> Floats:
        return self._first.knots.x

    @property
    def chooses(self) -> bool:
        return self.request.criterion == "reml"

    def spares_textbook(self, frame: ModelFrame) -> bool:
        return self.chooses and frame.rows.used >= _MANY_ROWS

    def search(self, start: NoiseSearch, survey: bool) -> NoiseSearch:
        return held(start, self.request, partial(super().search, start, survey))

    def fit(self, frame: ModelFrame) -> FittedSpline:
        free = self.request.model_copy(update=dict.fromkeys(["df", "lambda_", "select"]))
        return fit_independent(free, frame, self._first)

    def like(self, fit: GeneralisedFit, frame: ModelFrame) -> FittedSpline:
        df = float(np.clip(fit.fit.df, 2, len(self._distinct)))
        return fit_independent(self.request.model_copy(update={"df": df, "lambda_": None, "select": None}), frame)

    def _basis(self, frame: ModelFrame, df: float) -> SplineBasis:
        count = knots_for(df, len(self._distinct))
        if self._last is None or self._last.count != count:
            self._last = SplineBasis(frame.table.numbers(self.request.x), self._distinct, count)
        return copy(self._last)

    def basis(self, frame: ModelFrame, df: float) -> CurveBasis:
        """A fit that ignores dependence is too rough, so fewer knots for each df will do to choose between the two."""
        return self._basis(frame, df * 2 / KNOTS_PER_DF)

    def resized(self, fit: GeneralisedFit, frame: ModelFrame) -> CurveBasis:
        count, needed = cast(SplineBasis, fit.basis).count, knots_for(fit.fit.df, len(self._distinct))
        shrinks = count > 2 * needed and not fit.basis.settled
        if not (shrinks or count < needed):
            return fit.basis
        basis = self._basis(frame, 1.3 * fit.fit.df).like(fit.basis)
        basis.settled = True
        return basis

    def shortfall(self, independent: FittedCurve, start: GeneralisedFit) -> float:
        exact, basis = cast(FittedSpline, independent), cast(SplineBasis, start.basis)
        if (
            not exact.frame.family.least_squares
            or basis.count >= knots_for(exact.df, 10**9)
            or basis.count == len(self._distinct)
        ):
            return 0.0
        scan = start.search().scan(start.dependence)
        gained = exact.problem.fit(np.inf).reml - exact.solution.reml
        return max(float(np.nan_to_num(gained)) - float(scan.values[-1] - scan.lowest[1]), 0.0)

    def firth(self, frame: ModelFrame, separated: FittedSpline) -> Likelihood:
        x = frame.table.numbers(self.request.x)
        return firth_rows(Dense(np.array([np.ones(len(x)), (x - x.mean()) / np.ptp(x)])), frame.likelihood)

    def under(self, search: NoiseSearch) -> FittedSpline:
        noise, free, frame, spec = search.noise, self.chooses, search.frame, self.request.noise
        if not noise.found:
            fit, unit = cast(FittedSpline, search.textbook), 1.0
        elif free and search.marginal is not None:
            fit, unit = cast(FittedSpline, search.marginal), 1.0
        elif not (free or spec.pins):
            fit, unit = cast(FittedSpline, search.textbook), 1.0
            search.noise = noise = replace(noise, scale=noise.scale * lack_of_fit(search))
        elif search.generalised is not None and (free or spec.columns):
            search.noise = replace(noise, weighs=free or spec.spread == "varying")
            return self._generalised(search, cast(FittedSpline, search.textbook))
        else:
            unit, lam = noise.unit, self.request.lambda_
            asked = self.request.model_copy(update={"lambda_": lam and lam / unit})
            weighted = frame.given(noise.weighted(frame.likelihood))
            fit = cast(FittedSpline, search.independent) if free else fit_independent(asked, weighted, self._first)
        if noise.found:
            fit = replace(fit, unit=unit)
        fit.noise = noise
        if noise.dependent or noise.survey or noise.tempered or (noise.spread and not (free or spec.pins)):
            return self._with_errors(search, fit)
        sigma = fit.bands(frame.family).sigma
        trend, fit.stretch = allowing_for_smoothness(fit.predictor.trend, fit.profile if free else None, fit.df, sigma)
        fit.predictor = replace(fit.predictor, trend=trend)
        return fit

    def _with_errors(self, search: NoiseSearch, fit: FittedSpline) -> FittedSpline:
        """An exact spline, whose covariance is worked out on a basis."""
        residuals, basis = fit._own_residuals().in_table_order().residuals, self._basis(search.frame, fit.df)
        own, trend = residuals.likelihood, fit.predictor.trend
        b: Any = np.linalg.solve(basis.space.values, trend.estimate(basis.space.knots)[0])
        penalties = basis.penalties(fit.solution.lam, own.total_weight, self.chooses and not search.noise.marginal)
        return self._finished(search, fit, basis, Estimator(basis.columns, own, residuals.eta, b, penalties))

    def _generalised(self, search: NoiseSearch, textbook: FittedSpline) -> FittedSpline:
        fit, noise, frame = search.generalised, search.noise, search.frame
        assert fit is not None
        weighted = noise.weighted(frame.likelihood)
        if not self.chooses:
            basis = self._basis(frame, max(textbook.df, fit.fit.df)).like(fit.basis).asked(self.request, noise.unit)
            start = GeneralisedFit.start(basis, weighted, fit.eta, noise.arrangement)
            fit = start.on(start.rows, noise.dependence).converged(weighted)[0]
        basis, (lam, profile), order = cast(SplineBasis, fit.basis), fit.fit.detail, textbook.problem.order
        knots, level = basis.space.knots, float(fit.fit.b[0])
        through = SplineCurve(
            Smoother(Knots.of(knots), np.ones(len(knots)), basis.space.values[:, 1:] @ fit.fit.b[1:]), 0.0
        )
        found = replace(
            textbook,
            frame=frame.given(frame.likelihood),
            predictor=replace(textbook.predictor, trend=SmoothingCurve(through, level, False)),
            df=2.0 if lam == np.inf else fit.fit.df,
            residual_df=frame.rows.used - fit.fit.df,
            loocv=np.nan,
            profile=profile,
            solution=replace(textbook.solution, lam=lam, eta=fit.eta[order], leverage=fit.leverage[order]),
            unit=noise.unit,
            noise=noise,
            outcome=None,
        )
        if self.request.df is not None and found.df < 0.99 * self.request.df:
            message = (
                f"Under this noise a curve has a df of at most {found.df:.0f}. Leave out the parts that are named."
            )
            found.frame.warn("at-boundary", message)
        curve = Estimator(basis.columns, weighted, fit.eta, fit.fit.b, fit.fit.penalties, noise.dependence, fit.rows)
        return self._finished(search, found, basis, curve)

    def _finished(self, search: NoiseSearch, fit: FittedSpline, basis: SplineBasis, curve: Estimator) -> FittedSpline:
        root, fit.stretch, df = covariance_of(search, curve, fit.unit, self.request.band == "bayesian")
        space, trend = basis.space, fit.predictor.trend
        errors = Smooth(space.knots, space.values @ root.T, np.zeros(len(root)))
        # Detail too fine for the basis has the textbook's variance, times the most that correlation can add.
        beyond = 1 - df / fit.df if fit.df > space.size / 3 else 0.0
        own = beyond * min(search.noise.dependence.long_run, search.frame.rows.used / fit.df) if beyond > 1e-3 else 0.0
        fit.predictor = replace(fit.predictor, trend=WidenedCurve(trend.curve, trend.level, False, own, errors))
        fit.curvature = partial(curvature_p_value, basis.columns, curve.b, root, fit.df, fit.bands(search.frame.family))
        return fit
