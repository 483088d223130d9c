"""`fits/path`"""

from dataclasses import replace

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.design.matrix import Design
from batten.methods.method import Fitted
from batten.methods.path.blocks import path_problem
from batten.methods.path.checks import CONVERGED, inspect_columns, require_variation
from batten.methods.path.choice import cross_validate, lowest
from batten.methods.path.penalties import GroupLasso, Lq
from batten.methods.path.recipes import groups_of, recipes_of
from batten.methods.path.report import PathReport
from batten.methods.path.request import PathRequest
from batten.methods.path.result import Candidate, CrossValidation, PathFit, PenaltyGroup, SolverTrace
from batten.methods.path.stability import selection_shares
from batten.methods.predictors import prepare
from batten.progress import reserve, stage
from batten.solvers.path.general.solver import GeneralPath
from batten.solvers.path.problem import PathProblem
from batten.solvers.path.solver import PathSolver


def fits_in_blocks(request: PathRequest) -> bool:
    """Any Gaussian penalty needs only cross-products. The other families have the elastic net."""
    extras = request.penalty_factors or request.signs or request.adaptive or request.relax or request.trace
    plain = request.penalty.kind in ("lasso", "ridge", "elastic-net") and request.solver == "auto" and not extras
    return request.stability is None and (request.family == "gaussian" or plain)


def fit(request: PathRequest, table: Table) -> Fitted:
    sample, new = prepare(request, table)
    design = Design.learn(request.terms(table), sample.table, sample.warnings)
    p, n = len(design.names), sample.rows.used
    limits.require(p * len(request.lambdas or range(100)), limits.RESULT_CELLS, "coefficients", "Give fewer 'lambdas'.")
    require_variation(request.y, sample, p)
    recipes = recipes_of(request, design)
    if request.solver == "lars" or (request.trace and request.solver == "auto" and "lars" in request.solvers):
        limits.require(
            min(p, n), limits.LARS_RANK, "as the smaller of rows and columns for LARS", "Use another solver."
        )
    rule = request.rule(2 * p > n or len(recipes) > 1)
    wanted = request.cv or rule.startswith("cv") or len(recipes) > 1
    first = path_problem(design, sample, recipes[0], request.folding if wanted else None)
    pilot = _pilot(first, design, sample) if request.adaptive else 0.0

    reports = []
    for recipe in recipes:
        problem = first.following(replace(recipe, pilot=pilot))
        solver = problem.solver()
        inspect_columns(design, problem, solver, sample)
        lambdas = solver.grid(wide=p > n) if request.lambdas is None else np.array(request.lambdas)
        reports.append(PathReport(request, rule, sample, design, problem, solver, lambdas, request.lambdas is None))
    report, candidates = _contest(request, reports) if len(reports) > 1 else (reports[0], None)
    with stage(reserve(0.3 if request.stability or request.trace else 1.0)):
        fitted = report.fitted(new)
    assert isinstance(fitted.result, PathFit)
    _add_extras(request, report, fitted.result)
    fitted.result.candidates = candidates
    return fitted


def _pilot(problem: PathProblem, design: Design, sample: ModelFrame) -> float:
    """The λ of the ridge fit behind adaptive weights: 0 if the data determine every coefficient well, and otherwise
    GCV's choice or, outside the gaussian family, AIC's."""
    p, n, likelihood = len(design.names), sample.rows.used, sample.likelihood
    ridge = problem.following(problem.recipe.ridge)
    solver = ridge.solver()
    inspect_columns(design, ridge, solver, sample)
    if 2 * p <= n:
        free = solver.solve(0.0)
        if not free.separated and free.df > np.count_nonzero(solver.scaling.sd) + 0.5:
            return 0.0
    lambdas = solver.grid(wide=p > n)[::4]
    solutions = solver.path(lambdas)
    deviance, df = (np.array([getattr(one, field) for one in solutions]) for field in ("deviance", "df"))
    gcv = np.where(df < 0.8 * n, deviance / (1 - df / n) ** 2, np.inf)
    return float(lambdas[lowest(gcv if likelihood.family == "gaussian" else deviance + 2 * df, lambdas)])


def _q(request: PathRequest, problem: PathProblem) -> float | None:
    if not isinstance(request.penalty, Lq):
        return None
    return 1.0 if problem.recipe.alpha else problem.recipe.q


def _contest(request: PathRequest, reports: list[PathReport]) -> tuple[PathReport, list[Candidate]]:
    """The penalty with the least held-out deviance, each at its own best λ unless `lambda` is given."""
    validated: list[tuple[CrossValidation, float]] = []
    candidates = []
    for place, one in enumerate(reports):
        lambdas = one.lambdas if request.lambda_ is None else np.array([request.lambda_])
        with stage(reserve(1 / (len(reports) - place + 0.2))):
            validated.append(cross_validate(one.design, one.problem, one.sample, lambdas))
        cv = validated[-1][0]
        best, relax = lambdas.tolist().index(cv.lambda_min), one.problem.recipe.relax if request.relax else None
        q = _q(request, one.problem)
        candidates.append(Candidate(q=q, relax=relax, lambda_=cv.lambda_min, mean=cv.mean[best], se=cv.se[best]))
    winner = int(np.argmin(np.nan_to_num(np.array([one.mean for one in candidates], dtype=float), nan=np.inf)))
    return replace(reports[winner], validated=validated[winner] if request.lambda_ is None else None), candidates


def _add_extras(request: PathRequest, report: PathReport, result: PathFit) -> None:
    design, problem, solver, lam = report.design, report.problem, report.solver, result.chosen.lambda_
    assert lam is not None
    result.chosen.q, result.chosen.relax = _q(request, problem), problem.recipe.relax if request.relax else None
    if request.adaptive:
        assert isinstance(solver, GeneralPath)
        result.factors = dict(zip(design.names, solver.factors.tolist(), strict=True))
    if isinstance(request.penalty, GroupLasso):
        result.groups = [_group(terms, design, solver, result) for terms in groups_of(request.penalty, design)]
    if request.stability is not None:
        result.stability = selection_shares(request, report.sample, design, problem, lam)
    if request.trace and lam < np.inf:
        result.traces = []
        for name in request.solvers if request.solver == "auto" else [request.solver]:
            runner = problem.following(replace(problem.recipe, solver=name)).solver()
            assert isinstance(runner, GeneralPath)
            trace = runner.trace(lam)
            result.traces.append(
                SolverTrace(solver=name, converged=trace.optimality[-1] <= CONVERGED, **trace._asdict())
            )


def _group(terms: list[str], design: Design, solver: PathSolver, result: PathFit) -> PenaltyGroup:
    columns = [j for term in terms for j in design.spans[term].tolist()]
    squares: Floats = np.zeros(len(result.lambdas))
    for j in columns:
        if design.names[j] in result.coefficients:
            squares += (np.array(result.coefficients[design.names[j]]) * solver.scaling.sd[j]) ** 2
    names = [design.names[j] for j in columns]
    return PenaltyGroup(term_names=terms, columns=names, norms=np.sqrt(squares).tolist())
