"""Fitting a path, and choosing one model on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.block_frame import observations
from batten.design.frame.model_frame import Observations
from batten.design.frame.variation import require_varying_predictor, require_varying_response
from batten.design.matrix import Design
from batten.methods.choosing.dependence import Dependence
from batten.methods.choosing.dispersion import CriterionScale
from batten.methods.method import Fit
from batten.methods.path.blocks import path_problem
from batten.methods.path.checks import inspect_columns, inspect_solutions
from batten.methods.path.choice import by_value, cross_validate
from batten.methods.path.noise import PathPlan, path_scale, plan_path
from batten.methods.path.request import ChoiceRequest, PathRequest
from batten.methods.path.result import Rule
from batten.methods.path.settings import settings_of
from batten.models.predictors import Predictor
from batten.models.term_predictors import LinearPredictor
from batten.progress import reserve, stage
from batten.results.common import NoiseUsed
from batten.selection.rules import Validation, lowest
from batten.selection.scores import information, sample_size
from batten.solvers.path.problem import PathProblem
from batten.solvers.path.settings import PathSettings
from batten.solvers.path.solver import PathSolver, Solution


@dataclass(frozen=True)
class PosedPath:
    """A path that is ready to be followed. `validated` is its cross-validation, if that is done."""

    design: Design
    problem: PathProblem
    solver: PathSolver
    lambdas: Floats
    validated: tuple[Validation, float] | None = None


@dataclass
class FittedPath(Fit):
    """`rivals` are the penalties that were tried, if several were, each with its λ and their cross-validation."""

    path: PosedPath
    solutions: list[Solution]
    validation: Validation | None
    rule: Rule
    chosen: Solution
    dependence: Dependence
    scale: CriterionScale
    rivals: Sequence[tuple[PathSettings, Floats, Validation]] = ()

    @property
    def restricted_df(self) -> float:
        return self.df if self.chosen.lam else 0.0

    @property
    def noise_used(self) -> NoiseUsed:
        return self.scale.added_to(self.dependence.used)


def learn_design(request: ChoiceRequest, table: Table) -> tuple[Observations, Design]:
    frame = observations(table, request)
    request.warn_of_unread(table, frame)
    design = Design.learn(request.terms(table), frame.subsample().table, frame.warnings)
    require_varying_predictor(bool(design.names))
    require_varying_response(request.y, frame)
    return frame, design


def fit_path(request: PathRequest, table: Table) -> FittedPath:
    frame, design = learn_design(request, table)
    p, n = len(design.names), sample_size(frame)
    limits.require(p * len(request.lambdas or range(100)), limits.RESULT_CELLS, "coefficients", "Give fewer 'lambdas'.")
    tried = settings_of(request, design)
    if request.solver == "lars" or (request.trace and request.solver == "auto" and "lars" in request.solvers):
        limits.require(
            min(p, n), limits.LARS_RANK, "as the smaller of rows and columns for LARS", "Use another solver."
        )
    plan = plan_path(request, table, frame, 2 * p > n, contest=len(tried) > 1, halves=request.stability is not None)
    first = path_problem(design, frame, tried[0], plan.folds, plan.dependence)
    pilot, paths = _pilot(first, design, frame) if request.adaptive else 0.0, []
    for settings in tried:
        problem = first.following(replace(settings, pilot=pilot))
        solver = problem.solver()
        inspect_columns(design, problem, solver, frame)
        lambdas = solver.grid(wide=p > n) if request.lambdas is None else np.array(request.lambdas)
        paths.append(PosedPath(design, problem, solver, lambdas))
    path, rivals = _contest(request, paths, frame) if len(paths) > 1 else (paths[0], [])
    with stage(reserve(0.3 if request.stability or request.trace else 1.0)):
        return replace(follow(request, plan, frame, path, own_grid=request.lambdas is None), rivals=rivals)


def linear_model(path: PosedPath, chosen: Solution) -> LinearPredictor:
    scaling = path.solver.scaling
    slopes = np.zeros(len(scaling.scale))
    slopes[chosen.index] = chosen.values / scaling.scale[chosen.index]
    return LinearPredictor(path.design.terms, chosen.level, scaling.centre, slopes)


def follow(
    request: ChoiceRequest,
    plan: PathPlan,
    frame: Observations,
    path: PosedPath,
    own_grid: bool = True,
    model: Callable[[PosedPath, Solution], Predictor] = linear_model,
) -> FittedPath:
    problem, solver, lambdas = path.problem, path.solver, path.lambdas
    with stage(reserve(1 / (1 + len(problem.folds) * (path.validated is None)))):
        solutions = solver.path(lambdas)
    validation, fold_optimality = None, 0.0
    rule, scale = plan.rule, path_scale(request, frame, problem, solver, solutions)
    if problem.folds:
        validation, fold_optimality = path.validated or cross_validate(path.design, problem, frame, lambdas)
    if (chosen := by_value(request, solver, solutions, frame)) is None:
        if validation is not None and rule.startswith("cv"):
            chosen = solutions[validation.choice(rule)]
        else:
            scores = information_along(frame, solutions, "aic" if rule == "aic" else "bic", scale)
            chosen = solutions[lowest(scores, -lambdas)]
        full = chosen.df > 0.98 * solver.full_df + 0.02 * solver.intercepts and own_grid
        if 0 < chosen.lam == lambdas.min() < lambdas.max() and not full:
            message = f"The rule {rule} chose the smallest λ of the grid, so a smaller λ may be better still."
            frame.warn("at-boundary", message)
    inspect_solutions(problem, solver, solutions, chosen, fold_optimality, frame)
    return FittedPath(
        frame,
        model(path, chosen),
        chosen.deviance,
        path,
        solutions,
        validation,
        rule,
        chosen,
        plan.dependence,
        scale,
        df=chosen.df,
    )


def information_along(
    frame: Observations, solutions: Sequence[Solution], criterion: Literal["aic", "bic"], scale: CriterionScale
) -> Floats:
    deviance, df = np.array([(one.deviance, one.df) for one in solutions]).T
    return information(frame, deviance, df, criterion, scale.factor)


def _contest(
    request: PathRequest, paths: list[PosedPath], frame: Observations
) -> tuple[PosedPath, list[tuple[PathSettings, Floats, Validation]]]:
    """The penalty with the least held-out deviance, each at its own best λ unless `lambda` is given."""
    validated, rivals = [], []
    for place, one in enumerate(paths):
        lambdas = one.lambdas if request.lambda_ is None else np.array([request.lambda_])
        with stage(reserve(1 / (len(paths) - place + 0.2))):
            validated.append(cross_validate(one.design, one.problem, frame, lambdas))
        rivals.append((one.problem.settings, lambdas, validated[-1][0]))
    winner = int(np.argmin(np.nan_to_num([cv.mean[cv.lowest] for cv, _ in validated], nan=np.inf)))
    return replace(paths[winner], validated=validated[winner] if request.lambda_ is None else None), rivals


def _pilot(problem: PathProblem, design: Design, frame: Observations) -> float:
    """The λ of the ridge fit behind adaptive weights: 0 if the data determine every coefficient well, and otherwise
    GCV's choice or, if the family has no scale, AIC's."""
    p, n = len(design.names), sample_size(frame)
    ridge = problem.following(problem.settings.ridge)
    solver = ridge.solver()
    inspect_columns(design, ridge, solver, frame)
    if 2 * p <= n:
        free = solver.solve(0.0)
        if not free.separated and free.df > solver.full_df - 0.5:
            return 0.0
    lambdas = solver.grid(wide=p > n)[::4]
    solutions = solver.path(lambdas)
    deviance, df = (np.array([getattr(one, field) for one in solutions]) for field in ("deviance", "df"))
    gcv = np.where(df < 0.8 * n, deviance / (1 - df / n) ** 2, np.inf)
    return float(lambdas[lowest(gcv if frame.family.has_scale else deviance + 2 * df, -lambdas)])
