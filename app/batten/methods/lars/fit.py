"""Following a path corner by corner."""

import numpy as np

from batten import limits
from batten.data.table import Table
from batten.errors import DataError
from batten.methods.lars.request import LarsRequest
from batten.methods.path.blocks import path_problem
from batten.methods.path.checks import inspect_columns
from batten.methods.path.fit import FittedPath, PosedPath, follow, learn_design
from batten.methods.path.noise import plan_path
from batten.solvers.path.general.lars import LarsPath
from batten.solvers.path.settings import PathSettings


def fit_lars(request: LarsRequest, table: Table) -> FittedPath:
    frame, design = learn_design(request, table)
    names, n = design.names, frame.rows.used
    limits.require(min(len(names), n), limits.LARS_RANK, "as the smaller of rows and columns", "Use fits/path.")
    plan = plan_path(request, table, frame, 2 * len(names) > n)
    settings = PathSettings(standardize=request.standardize, solver="lars", variant=request.variant, step=request.step)
    problem = path_problem(design, frame, settings, plan.folds, plan.dependence)
    solver = problem.solver()
    assert isinstance(solver, LarsPath)
    inspect_columns(design, problem, solver, frame)
    corners, end = solver.corners, solver.corners[-1]
    if request.step is not None and len(corners) == 1 and solver.finished:
        raise DataError(
            f"A 'step' of {request.step:g} is too long to improve the fit. Try {solver.lambda_max / 100:.2g}."
        )
    if not solver.finished:
        advice = "" if request.step is None else " Take a longer 'step', or leave it out for the limit."
        message = f"The path was cut off after {end.steps:,} steps, at λ = {end.lam:.4g}.{advice}"
        frame.warn("not-converged", message)
    elif request.step is not None and request.lambda_ is not None and request.lambda_ < end.lam:
        message = f"Steps of {request.step:g} get no nearer than λ = {end.lam:.4g}. This is the model there."
        frame.warn("at-boundary", message)
    lambdas = np.array([corner.lam for corner in corners])
    return follow(request, plan, frame, PosedPath(design, problem, solver, lambdas))
