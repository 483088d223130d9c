"""`fits/smoothing-spline`"""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.errors import BattenError, DataError, Notice, quoted, within
from batten.figures.drawn import scatter_of
from batten.inference.answers import BandedCurve, CurveRequest, read_values
from batten.inference.bands import Bands, drawing_grid
from batten.inference.curves import SmoothingCurve
from batten.inference.diagnostics import diagnose
from batten.inference.residuals import Axis, Residuals
from batten.inference.term_tests import curvature_test
from batten.methods.method import Fitted
from batten.models.equation import Equation
from batten.models.predicting import predict
from batten.models.predictors import CurvePredictor
from batten.results.curves import Comparison, CriterionCurve, SmoothingSplineFit
from batten.solvers.spline.binned_search import fit_by_criterion, fit_by_df
from batten.solvers.spline.curve import SplineCurve
from batten.solvers.spline.problem import SplineProblem, SplineSolution
from batten.solvers.spline.smoothness import Profile
from batten.spec import Number


class SmoothingSplineRequest(CurveRequest):
    """Give at most one of `df`, `lambda` and `select`."""

    x: str = Field(description="A number or date column.")
    df: Number | None = Field(None, ge=2, description="From 2, the straight line, to the number of distinct x.")
    lambda_: Number | None = Field(None, alias="lambda", ge=0, description="For x scaled to [0, 1]. 0 interpolates.")
    select: Literal["reml", "gcv", "loocv"] | None = Field(None, description="The rule for λ. Default: reml.")
    band: Literal["bayesian", "frequentist"] = "bayesian"

    @model_validator(mode="after")
    def _one_smoothness(self) -> Self:
        self.at_most_one("df", "lambda_", "select")
        return self


def columns(request: SmoothingSplineRequest, table: Table) -> list[str]:
    return [request.x]


def fit(request: SmoothingSplineRequest, table: Table) -> Fitted:
    table.numbers(request.x)
    sample = model_frame(table, request, [request.x])
    x, kind = sample.table.numbers(request.x), table.types[request.x]
    if x.min() == x.max():
        raise DataError(f"A curve needs at least 2 distinct values of {quoted(request.x)}, and the rows used have 1.")
    new = request.new_rows(table, [request.x])
    if request.difference is not None:
        raise BattenError("A 'difference' is between groups. Send this to fits/smoothing-spline/grouped with 'by'.")
    problem = SplineProblem(x, sample.likelihood)
    spline, profile = _choose(request, problem, sample)
    # The fit refers to the sorted rows.
    iterations = replace(sample, likelihood=problem.likelihood).report(spline.outcome)
    # A standard error of 100 on the link scale leaves the mean free over 170 orders of magnitude.
    if problem.separable or spline.greatest_variance > 100**2:
        sample.warn_separation()

    bands = Bands.of(request.family, spline.deviance, spline.residual_df, request.coverage)
    trend = SmoothingCurve(SplineCurve(spline.smoother, spline.lam), spline.level, request.band == "frequentist")
    view = BandedCurve(trend, drawing_grid(problem.knots.x, kind, spline.df), kind, bands)
    predictor, curve = CurvePredictor(request.x, kind, trend), view.curve(request, sample.typical_weight)
    reference = None if request.reference is None else read_values(request.reference, table, [request.x], "reference")
    if reference is not None:
        curve.contrast = bands.contrast(*trend.against(view.grid, float(reference.block[0, 0])))
        sample.warnings.extend(within("reference", caution) for caution in predictor.cautions(reference))
    equation = Equation(predictor, bands.noise(sample), request.asked(reference))
    predictions = new and predict(equation, new, request.family, sample.warnings)
    residuals = Residuals(problem.likelihood, spline.eta, spline.leverage, bands.sigma, spline.df)
    gaussian = request.family == "gaussian"
    result = SmoothingSplineFit(
        diagnostics=diagnose(
            request, sample, residuals, {request.x: Axis(problem.x, np.arange(len(x)))}, problem.order
        ),
        **view.answers(request),
        **sample.common(),
        df=spline.df,
        lambda_=spline.lam,
        lambda_raw=float(spline.lam * np.float64(problem.knots.span) ** 3),
        distinct=len(problem.knots.x),
        deviance=spline.deviance,
        sigma=bands.sigma if gaussian else None,
        gcv=spline.gcv if gaussian else None,
        loocv=spline.loocv if gaussian else None,
        coverage=request.coverage,
        band=request.band,
        curve=curve,
        criterion=None if profile is None else criterion_curve(request.select or "reml", profile),
        nonlinear=_against_line(request, problem, spline) if request.features or request.reference else None,
        iterations=iterations,
        predictions=predictions,
    )
    scatter = scatter_of(sample, request, request.x, request.log_axes)
    return Fitted(result, equation, scatter, course=view.course, df=spline.df)


def _against_line(request: SmoothingSplineRequest, problem: SplineProblem, spline: SplineSolution) -> Comparison:
    """The test is of REML's best curve, however this one was chosen."""
    by_reml = request.df is None and request.lambda_ is None and request.select in (None, "reml")
    best, line = spline if by_reml else fit_by_criterion(problem, "reml")[0], problem.fit(np.inf)
    if best.lam == 0:
        best = problem.fit(problem.smoother.lambda_range()[0])
    aic = problem.likelihood.information(np.array(line.deviance), np.array(2.0), "aic")
    return Comparison(deviance=line.deviance, aic=float(aic), p_value=curvature_test(line.reml - best.reml, 1))


def _choose(
    request: SmoothingSplineRequest, problem: SplineProblem, sample: ModelFrame
) -> tuple[SplineSolution, Profile | None]:
    distinct = len(problem.knots.x)
    if request.lambda_ is not None:
        return problem.fit(request.lambda_), None
    if request.df is not None:
        if request.df > distinct:
            raise DataError(
                f"'df' is {request.df:g}, but {quoted(request.x)} has only {distinct} distinct values. "
                f"Give a df from 2 to {distinct}."
            )
        spline = fit_by_df(problem, request.df)
        if abs(spline.df - request.df) > 1e-4 * request.df:
            message = f"No finite fit has a df of {request.df:g}. This is the nearest, with {spline.df:.4g}."
            sample.warnings.append(Notice(code="at-boundary", message=message))
        return spline, None
    criterion = request.select or "reml"
    spline, profile = fit_by_criterion(problem, criterion)
    if profile is not None and profile.cut_short:
        message = (
            f"{criterion.upper()} keeps falling as the curve gets rougher, as on sparse counts and rare events. "
            "This is the roughest fit that REML finds plausible; REML's own choice is safer."
        )
        sample.warnings.append(Notice(code="at-boundary", message=message))
    elif distinct > 2 and (spline.lam == 0 or spline.residual_df < 0.05 * len(problem.x)):
        message = (
            f"{criterion.upper()} is lowest where the curve all but passes through the data, with df {spline.df:.4g}. "
            f"That is right only if there is almost no noise; otherwise {_other_dip(profile, spline.df)}."
        )
        sample.warnings.append(Notice(code="at-boundary", message=message))
    return spline, profile


def _other_dip(profile: Profile | None, df: float) -> str:
    if profile is not None:
        value = np.concatenate([[np.inf], profile.value, [-np.inf]])
        dips = (value[1:-1] < value[:-2]) & (value[1:-1] <= value[2:]) & (profile.df < 0.8 * df)
        if dips.any():
            return f"try its next dip, at a df of about {profile.df[dips][np.argmin(profile.value[dips])]:.2g}"
    return "choose another rule, or a df"


def criterion_curve(name: Literal["reml", "gcv", "loocv"], profile: Profile) -> CriterionCurve:
    # Near both ends of the scan the df has stopped moving, and those points would all be drawn in one place.
    log_df = np.log(profile.df)
    _, kept = np.unique(np.round(log_df / 0.004), return_index=True)
    kept.sort()
    lam, df, value = (array[kept].tolist() for array in (profile.lam, profile.df, profile.value))
    return CriterionCurve(name=name, df=df, lambdas=lam, values=value)
