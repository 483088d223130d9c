"""Fitting a smoothing spline, and choosing its smoothness."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.digits import rough
from batten.errors import BattenError, DataError, DfError, quoted
from batten.inference.curves import SmoothingCurve
from batten.inference.diagnostics import ResidualChecks
from batten.inference.residuals import Axis, Residuals
from batten.methods.curves import FittedCurve
from batten.methods.smoothing_spline.request import SmoothingSplineRequest
from batten.models.predictors import CurvePredictor
from batten.solvers.spline.binned_search import fit_by_criterion, fit_by_df
from batten.solvers.spline.curve import SplineCurve
from batten.solvers.spline.problem import SortedRows, SplineProblem, SplineSolution
from batten.solvers.spline.smoother import Knots
from batten.solvers.spline.smoothness import Profile


@dataclass
class FittedSpline(FittedCurve):
    """`problem` has the weights of the fit. Where its likelihood gives no valid test against the straight line,
    `curvature` gives the p-value."""

    frame: ModelFrame
    predictor: CurvePredictor
    loocv: float
    profile: Profile | None
    problem: SplineProblem
    solution: SplineSolution
    curvature: Callable[[], float] | None = None

    @property
    def lam(self) -> float:
        return self.solution.lam * self.unit

    @property
    def knots(self) -> Knots:
        return self.problem.knots

    @cached_property
    def eta(self) -> Floats:
        eta = np.empty(len(self.solution.eta))
        eta[self.problem.order] = self.solution.eta
        return eta

    def order_by(self, column: str) -> Ints | None:
        return self.problem.order

    def _own_residuals(self) -> ResidualChecks:
        problem, solution, sigma = self.problem, self.solution, self.bands(self.frame.family).sigma
        residuals = Residuals(problem.likelihood, solution.eta, solution.leverage, sigma, self.df)
        starts, n = problem.knots.starts, len(problem.x)
        axis = Axis(problem.x, starts if len(starts) == n else np.arange(n))
        return ResidualChecks(residuals, {self.predictor.along: axis}, order=problem.order)


def spline_frame(request: SmoothingSplineRequest, table: Table) -> ModelFrame:
    table.numbers(request.x)
    frame = model_frame(table, request)
    x = frame.table.numbers(request.x)
    if x.min() == x.max():
        raise DataError(f"A curve needs at least 2 distinct values of {quoted(request.x)}, and the rows used have 1.")
    if request.difference is not None:
        raise BattenError("A 'difference' is between groups. Send this to fits/smoothing-spline/grouped with 'by'.")
    return frame


def fit_independent(request: SmoothingSplineRequest, frame: ModelFrame, like: SortedRows | None = None) -> FittedSpline:
    problem = SplineProblem(frame.table.numbers(request.x), frame.likelihood, like=like)
    spline, profile = _choose(request, problem, frame)
    frame.judge(spline.outcome, problem.likelihood, spline.eta)
    # A standard error of 100 on the link scale leaves the mean free over 170 orders of magnitude.
    if problem.separable or spline.greatest_variance * frame.family.dispersion > 100**2:
        frame.warn_separation()
    trend = SmoothingCurve(SplineCurve(spline.smoother, spline.lam), spline.level, False)
    return FittedSpline(
        frame=frame,
        predictor=CurvePredictor(request.x, frame.table.types[request.x], trend),
        deviance=spline.deviance,
        df=spline.df,
        residual_df=spline.residual_df,
        outcome=spline.outcome,
        loocv=spline.loocv,
        profile=profile,
        problem=problem,
        solution=spline,
    )


def _choose(
    request: SmoothingSplineRequest, problem: SplineProblem, frame: ModelFrame
) -> tuple[SplineSolution, Profile | None]:
    distinct = len(problem.knots.x)
    if request.lambda_ is not None:
        return problem.fit(request.lambda_), None
    if request.df is not None:
        if request.df > distinct:
            raise DfError(
                f"'df' is {request.df:g}, but {quoted(request.x)} has only {distinct} distinct values. "
                f"Give a df from 2 to {distinct}.",
                distinct,
            )
        spline = fit_by_df(problem, request.df)
        if abs(spline.df - request.df) > 1e-4 * request.df:
            message = f"No finite fit has a df of {request.df:g}. This is the nearest, with {spline.df:.4g}."
            frame.warn("at-boundary", message)
        return spline, None
    criterion = request.select or "reml"
    spline, profile = fit_by_criterion(problem, criterion)
    if profile is not None and profile.cut_short:
        message = (
            f"{criterion.upper()} keeps falling as the curve gets rougher, as on sparse counts and rare events. "
            "This is the roughest fit that REML finds plausible; REML's own choice is safer."
        )
        frame.warn("at-boundary", message)
    elif distinct > 2 and (spline.lam == 0 or spline.residual_df < 0.05 * len(problem.x)):
        message = (
            f"{criterion.upper()} is lowest where the curve all but passes through the data, with df {spline.df:.4g}. "
            f"That is right only if there is almost no noise; otherwise {_other_dip(profile, spline.df)}."
        )
        frame.warn("at-boundary", message)
    return spline, profile


def _other_dip(profile: Profile | None, df: float) -> str:
    if profile is not None:
        value = np.concatenate([[np.inf], profile.value, [-np.inf]])
        dips = (value[1:-1] < value[:-2]) & (value[1:-1] <= value[2:]) & (profile.df < 0.8 * df)
        if dips.any():
            return f"try its next dip, at a df of about {rough(profile.df[dips][np.argmin(profile.value[dips])], 2)}"
    return "choose another rule, or a df"
