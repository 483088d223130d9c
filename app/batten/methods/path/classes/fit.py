"""Fitting a path for classes, and choosing one model on it."""

from typing import cast

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.errors import listed
from batten.families.classes import Classes
from batten.methods.path.checks import inspect_columns
from batten.methods.path.classes.folds import ClassPathProblem, scored_folds
from batten.methods.path.fit import FittedPath, PosedPath, follow, learn_design
from batten.methods.path.noise import plan_path
from batten.methods.path.request import PathRequest
from batten.methods.path.settings import settings_of
from batten.models.class_predictors import StackedPredictor
from batten.models.term_predictors import LinearPredictor
from batten.solvers.path.classes.losses import slope_sets
from batten.solvers.path.classes.solver import ClassSolver
from batten.solvers.path.solver import Solution

_CERTAIN = 0.99


def fit_class_path(request: PathRequest, table: Table) -> FittedPath:
    rows, design = learn_design(request, table)
    frame, (settings,) = rows.subsample(), settings_of(request, design)
    p, n, sets = len(design.names), frame.rows.used, slope_sets(cast(Classes, frame.family))
    cells = sets * p * len(request.lambdas or range(100))
    limits.require(cells, limits.RESULT_CELLS, "coefficients", "Give fewer 'lambdas'.")
    if not settings.sparse:
        limits.require(sets * min(p, n), limits.DESIGN_RANK, "slopes to solve for at once", "Use the lasso.")
    plan = plan_path(request, table, frame, 2 * p > n)
    folds = scored_folds(plan.dependence.folds(plan.folds, frame), frame) if plan.folds else []
    problem = ClassPathProblem(design.matrix(frame.table), frame.likelihood, settings, folds)
    solver = problem.solver()
    inspect_columns(design, problem, solver, frame)
    lambdas = solver.grid(wide=p > n) if request.lambdas is None else np.array(request.lambdas)
    fit = follow(request, plan, frame, PosedPath(design, problem, solver, lambdas), request.lambdas is None, _stacked)
    # With more columns than half the rows even noise can be split, so a split says nothing about the data.
    if 2 * p < n and not frame.warned("separation"):
        _warn_if_split(frame, fit.eta)
    return fit


def _stacked(path: PosedPath, chosen: Solution) -> StackedPredictor:
    solver = cast(ClassSolver, path.solver)
    (levels, slopes), terms, centre = solver.model(chosen), path.design.terms, solver.scaling.centre
    if solver.family.ordered:
        return StackedPredictor([LinearPredictor(terms, 0.0, centre, slopes[0])], -levels)
    return StackedPredictor(
        [LinearPredictor(terms, a, centre, b) for a, b in zip(levels.tolist(), slopes, strict=True)]
    )


def _warn_if_split(frame: ModelFrame, link: Floats) -> None:
    """If the fit puts every row in its own class, or is all but certain of each row of one class and of no other."""
    family = cast(Classes, frame.family)
    chances, codes = family.chances(link), family.codes(frame.likelihood)
    own = codes == np.arange(len(chances))[:, None]
    split = ((chances > 0.5) == own).all(axis=1)
    certain = split.all() | (split & ((chances * own).sum(axis=1) > _CERTAIN * own.sum(axis=1)))
    if certain.any():
        message = (
            f"The predictors separate {listed([family.levels[k] for k in np.flatnonzero(certain)])} from the other "
            "classes, so it is the penalty, and not the data, that sets how near to 0 and 1 those chances come."
        )
        frame.warn("separation", message)
