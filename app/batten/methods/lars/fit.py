"""`fits/lars`"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.matrix import Design
from batten.errors import DataError, Notice
from batten.methods.method import Fitted
from batten.methods.path.blocks import path_problem
from batten.methods.path.checks import inspect_columns, require_variation
from batten.methods.path.report import PathReport
from batten.methods.path.request import ChoiceRequest
from batten.methods.path.result import LarsFit, LarsStep, PathFit
from batten.methods.predictors import prepare
from batten.solvers.path.general.lars import LarsPath
from batten.solvers.path.recipe import PathSettings, Variant
from batten.spec import Number


class LarsRequest(ChoiceRequest):
    """Give at most one of `select`, `lambda`, `df`, `bound` and `max_rss`."""

    variant: Variant = "lasso"
    step: Number | None = Field(
        None, gt=0, description="For stagewise: how far a coefficient b moves at a time. Default: the limit of 0."
    )

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.family != "gaussian":
            raise ValueError("LARS is for the gaussian family, whose path is piecewise linear. Use fits/path instead.")
        if self.step is not None and self.variant != "stagewise":
            raise ValueError("'step' belongs to the 'variant' stagewise.")
        return self


def fit(request: LarsRequest, table: Table) -> Fitted:
    sample, new = prepare(request, table)
    design = Design.learn(request.terms(table), sample.table, sample.warnings)
    names, n = design.names, sample.rows.used
    limits.require(min(len(names), n), limits.LARS_RANK, "as the smaller of rows and columns", "Use fits/path.")
    require_variation(request.y, sample, len(names))
    rule = request.rule(2 * len(names) > n)
    folds = request.folding if request.cv or rule.startswith("cv") else None
    recipe = PathSettings(standardize=request.standardize, solver="lars", variant=request.variant, step=request.step)
    problem = path_problem(design, sample, recipe, folds)
    solver = problem.solver()
    assert isinstance(solver, LarsPath)
    inspect_columns(design, problem, solver, sample)
    corners, end = solver.corners, solver.corners[-1]
    if request.step is not None and len(corners) == 1 and solver.finished:
        raise DataError(
            f"A 'step' of {request.step:g} is too long to improve the fit. Try {solver.lambda_max / 100:.2g}."
        )
    if not solver.finished:
        advice = "" if request.step is None else " Take a longer 'step', or leave it out for the limit."
        message = f"The path was cut off after {end.steps:,} steps, at λ = {end.lam:.4g}.{advice}"
        sample.warnings.append(Notice(code="not-converged", message=message))
    elif request.step is not None and request.lambda_ is not None and request.lambda_ < end.lam:
        message = f"Steps of {request.step:g} get no nearer than λ = {end.lam:.4g}. This is the model there."
        sample.warnings.append(Notice(code="at-boundary", message=message))
    lambdas = np.array([corner.lam for corner in corners])
    fitted = PathReport(request, rule, sample, design, problem, solver, lambdas).fitted(new)
    assert isinstance(fitted.result, PathFit)
    used = np.array([j for j, name in enumerate(names) if name in fitted.result.coefficients], np.int64)
    result = LarsFit(
        **dict(fitted.result),
        steps=list(_steps(solver, names)),
        correlations=dict(zip(fitted.result.coefficients, solver.correlations(used).tolist(), strict=True)),
    )
    return replace(fitted, result=result)


def _steps(solver: LarsPath, names: list[str]) -> Iterator[LarsStep]:
    before: set[int] = set()
    for corner in solver.corners[:-1]:
        now = set(corner.moving.tolist())
        changes: dict[Literal["add", "drop"], set[int]] = {"drop": before - now, "add": now - before}
        for action, columns in changes.items():
            yield from (LarsStep(action=action, column=names[j], lambda_=corner.lam) for j in sorted(columns))
        before = now
