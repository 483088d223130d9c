"""`fits/smoothing-spline`"""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten.arrays import Floats
from batten.core.smoother import Estimate
from batten.core.smoothness import Profile, fit_by_criterion, fit_by_df
from batten.core.spline_fit import SplineFit, SplineProblem
from batten.design.terms import extrapolation
from batten.errors import DataError, Notice, quoted
from batten.methods.bands import Bands, drawing_grid, scatter_of
from batten.methods.new_rows import NewRows, read_new_rows
from batten.methods.request import BandRequest
from batten.methods.sample import Sample, draw_sample
from batten.results import CriterionCurve, Derivative, Fitted, SmoothingSplineFit
from batten.spec import Number
from batten.table.model import Table


class SmoothingSplineRequest(BandRequest):
    """Give at most one of `df`, `lambda` and `select`."""

    x: str = Field(description="A number or date column.")
    df: Number | None = Field(None, ge=2, description="From 2, the straight line, to the number of distinct x.")
    lambda_: Number | None = Field(None, alias="lambda", ge=0, description="For x scaled to [0, 1]. 0 interpolates.")
    select: Literal["reml", "gcv", "loocv"] | None = Field(None, description="The rule for λ. Default: reml.")
    band: Literal["bayesian", "frequentist"] = "bayesian"
    derivative: Literal[0, 1, 2] | None = Field(None, description="1 or 2 adds it to `curve` and `predictions`.")

    @model_validator(mode="after")
    def _one_smoothness(self) -> Self:
        self.at_most_one("df", "lambda_", "select")
        return self


def columns(request: SmoothingSplineRequest, table: Table) -> list[str]:
    return [request.x]


def fit(request: SmoothingSplineRequest, table: Table) -> Fitted:
    table.numbers(request.x)
    sample = draw_sample(table, request, [request.x])
    x, kind = sample.table.numbers(request.x), table.types[request.x]
    if x.min() == x.max():
        raise DataError(f"A curve needs at least 2 distinct values of {quoted(request.x)}, and the rows used have 1.")
    new = None if request.at is None else read_new_rows(request.at, table, [request.x], request.offset)
    problem = SplineProblem(x, sample.likelihood)
    spline, profile = _choose(request, problem, sample)
    # The trace refers to the sorted rows.
    iterations = Sample(sample.table, problem.likelihood, sample.event, sample.rows, sample.warnings).report(
        spline.outcome
    )
    # A standard error of 100 on the link scale leaves the mean free over 170 orders of magnitude.
    if problem.separable or (spline.outcome and spline.greatest_variance > 100**2):
        sample.warn_separation()

    bands = Bands.of(request.family, spline.deviance, spline.residual_df, request.coverage)
    grid = drawing_grid(problem.knots.x, kind, spline.df)
    points = grid if new is None else np.concatenate([grid, new.table.numbers(request.x)])
    frequentist = request.band == "frequentist"
    orders = [(0, frequentist)] + (
        [(request.derivative, frequentist or request.derivative == 2)] if request.derivative else []
    )
    (link, variance), *slopes = spline.smoother.evaluate(spline.lam, points, orders)
    link += spline.level
    drawn, asked = slice(len(grid)), slice(len(grid), None)
    curve = bands.curve(grid, kind, link[drawn], variance[drawn])
    predictions = None
    if new is not None:
        sample.warnings.extend(extrapolation(points[asked], grid[0], grid[-1], request.x, kind))
        predictions = bands.predictions(new, link[asked], variance[asked])
    for slope in slopes:
        curve.derivative = _derivative(bands, slope, drawn, orders[1][1], None)
        if predictions is not None:
            predictions.derivative = _derivative(bands, slope, asked, orders[1][1], new)

    gaussian = request.family == "gaussian"
    result = SmoothingSplineFit(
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
        criterion=None if profile is None else _criterion_curve(request.select or "reml", profile),
        iterations=iterations,
        predictions=predictions,
    )
    return Fitted(result, scatter_of(sample, request, request.x))


def _choose(
    request: SmoothingSplineRequest, problem: SplineProblem, sample: Sample
) -> tuple[SplineFit, Profile | None]:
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


def _derivative(bands: Bands, estimate: Estimate, part: slice, frequentist: bool, new: NewRows | None) -> Derivative:
    value = estimate.value[part]
    arrays: tuple[Floats, ...] = (value, *bands.around(value, estimate.variance[part]))
    values, se, lower, upper = (array.tolist() if new is None else new.fill(array) for array in arrays)
    return Derivative(
        estimate=values, se=se, lower=lower, upper=upper, band="frequentist" if frequentist else "bayesian"
    )


def _criterion_curve(name: Literal["reml", "gcv", "loocv"], profile: Profile) -> CriterionCurve:
    # Near both ends of the scan the df has stopped moving, and those points would all be drawn in one place.
    log_df = np.log(profile.df)
    _, kept = np.unique(np.round(log_df / 0.004), return_index=True)
    kept.sort()
    lam, df, value = (array[kept].tolist() for array in (profile.lam, profile.df, profile.value))
    return CriterionCurve(name=name, df=df, lambdas=lam, values=value)
