"""`fits/path`"""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats, Ints
from batten.core.path import PathSolver, Solution
from batten.core.path_choice import by_df, reach
from batten.core.path_problem import PathProblem
from batten.design.matrix import Design
from batten.design.terms import Indicators
from batten.errors import DataError, Notice, counted, listed, quoted
from batten.methods.folds import FoldSpec, make_folds, summarise
from batten.methods.new_rows import predict_means
from batten.methods.predictors import ListRequest, prepare
from batten.methods.sample import Sample
from batten.results.fitted import Fitted
from batten.results.paths import Chosen, CrossValidation, PathFit, Rule
from batten.results.predictors import LinearPredictor
from batten.spec import Number, Spec
from batten.table.model import Table
from batten.threads import spread

_CONVERGED = 1e-6


class Lasso(Spec):
    """‖b‖₁"""

    kind: Literal["lasso"]


class Ridge(Spec):
    """‖b‖² / 2"""

    kind: Literal["ridge"]


class ElasticNet(Spec):
    """α ‖b‖₁ + (1 - α) ‖b‖² / 2"""

    kind: Literal["elastic-net"]
    alpha: Number = Field(0.5, ge=0, le=1)


class PathRequest(ListRequest):
    """Give at most one of `select`, `lambda`, `df`, `bound` and `max_rss`."""

    penalty: Annotated[Lasso | Ridge | ElasticNet, Field(discriminator="kind")] = Lasso(kind="lasso")
    standardize: bool = Field(True, description="Penalise coefficients of columns scaled to variance 1.")
    lambdas: list[Annotated[Number, Field(ge=0)]] | None = Field(
        None, min_length=1, max_length=limits.LAMBDAS, description="The grid. Default: 100 log-spaced values."
    )
    solver: Literal["auto"] = "auto"
    select: Literal["cv-min", "cv-1se", "aic", "bic"] | None = Field(
        None, description="Default: cv-1se with `cv` or when columns exceed half the rows, else bic."
    )
    lambda_: Number | None = Field(None, alias="lambda", ge=0)
    df: Number | None = Field(None, ge=1, description="The smallest λ whose df, with the intercept, is at most this.")
    bound: Number | None = Field(None, ge=0, description="The model whose penalty P(b) equals this.")
    max_rss: Number | None = Field(None, ge=0, description="The smallest P(b) with this residual sum of squares.")

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        self.at_most_one("select", "lambda_", "df", "bound", "max_rss")
        if self.max_rss is not None and self.family != "gaussian":
            raise ValueError("'max_rss' is for the gaussian family. Choose by 'bound' or 'lambda' instead.")
        return self

    @property
    def alpha(self) -> float:
        return self.penalty.alpha if isinstance(self.penalty, ElasticNet) else float(isinstance(self.penalty, Lasso))


def fit(request: PathRequest, table: Table) -> Fitted:
    sample, new = prepare(request, table)
    design = Design.learn(request.terms(table), sample.table, sample.warnings)
    names, n = design.names, sample.rows.used
    limits.require(
        len(names) * len(request.lambdas or range(100)), limits.RESULT_CELLS, "coefficients", "Give fewer 'lambdas'."
    )
    _require_variation(request, sample, len(names))
    rule = _rule(request, len(names), n)
    folds = make_folds(request.cv or FoldSpec(), sample) if request.cv or rule.startswith("cv") else []
    problem = PathProblem(design.matrix(sample.table), sample.likelihood, request.alpha, request.standardize, folds)
    solver = problem.solver()
    _inspect_columns(design, problem, solver, sample)

    lambdas = solver.grid(wide=len(names) > n) if request.lambdas is None else np.array(request.lambdas)
    solutions = solver.path(lambdas)
    df, deviance = (np.array([getattr(s, field) for s in solutions]) for field in ("df", "deviance"))
    scores = {name: sample.likelihood.information(deviance, df, name) for name in ("aic", "bic")}
    cv, fold_optimality = _cross_validate(design, problem, sample, lambdas) if folds else (None, 0.0)
    chosen = _choose(request, rule, solver, solutions, scores, cv, sample.warnings)
    _inspect_solutions(problem, solver, solutions, chosen, fold_optimality, sample)

    used, slopes = solver.slopes(solutions)
    levels = np.array([solution.level for solution in solutions])
    result = PathFit(
        **sample.common(),
        lambda_max=solver.lambda_max,
        lambdas=lambdas.tolist(),
        intercepts=(levels - solver.scaling.centre[used] @ slopes).tolist(),
        coefficients=dict(zip([names[j] for j in used], slopes.tolist(), strict=True)),
        scales=dict(zip(names, solver.scaling.sd.tolist(), strict=True)),
        df=df.tolist(),
        deviance=deviance.tolist(),
        aic=scores["aic"].tolist(),
        bic=scores["bic"].tolist(),
        optimality=[solution.optimality for solution in solutions],
        cv=cv,
        chosen=_describe(chosen, rule, solver, names),
    )
    predictor = LinearPredictor(
        design, chosen.level, solver.scaling.centre, np.array(list(result.chosen.coefficients.values()))
    )
    if new is not None:
        result.predictions = predict_means(predictor, new, request.family, result.warnings)
    return Fitted(result, predictor=predictor, df=chosen.df)


def _rule(request: PathRequest, columns: int, rows: int) -> Rule:
    given: dict[Rule, float | None] = {
        "lambda": request.lambda_,
        "df": request.df,
        "bound": request.bound,
        "max_rss": request.max_rss,
    }
    default: Rule = "cv-1se" if request.cv or 2 * columns > rows else "bic"
    return next((rule for rule, value in given.items() if value is not None), request.select or default)


def _require_variation(request: PathRequest, sample: Sample, columns: int) -> None:
    likelihood = sample.likelihood
    if not columns:
        raise DataError("Every predictor has one value in the rows used, so there is nothing to fit.")
    y = likelihood.y - likelihood.offset if likelihood.offset is not None else likelihood.y
    if y.min() == y.max() and (likelihood.offset is None or likelihood.family == "gaussian"):
        raise DataError(f"The response {quoted(request.y)} is the same in every row used, so there is nothing to fit.")


def _inspect_columns(design: Design, problem: PathProblem, solver: PathSolver, sample: Sample) -> None:
    names, sd = design.names, solver.scaling.sd
    if not np.isfinite(sd).all() or sd.max() > limits.MAGNITUDE:
        name = names[int(np.argmax(np.nan_to_num(sd, nan=np.inf)))]
        raise DataError(f"The values of {quoted(name)} are too large to fit. Rescale it, or use the kind 'bspline'.")
    if not sd.any():
        raise DataError("Every predictor has one value in the rows used, so there is nothing to fit.")
    if solver.steepest == 0:
        raise DataError("No predictor has any correlation with the response, so every coefficient is 0 at every λ.")
    constant = [names[j] for j in np.flatnonzero(sd == 0)]
    constant += [term.name for term in design.terms if isinstance(term, Indicators) and not term.names]
    if constant:
        message = f"Left out {listed(constant)}: the same in every row used."
        sample.warnings.append(Notice(code="constant-column", message=message))
    if solver.alpha == 1 and (twins := problem.twins(solver)):
        message = (
            f"{quoted(names[twins[0]])} and {quoted(names[twins[1]])} are the same up to their units, so which of "
            "them the lasso keeps is arbitrary. Leave one out, or use the elastic net."
        )
        sample.warnings.append(Notice(code="collinear", message=message))


def _cross_validate(
    design: Design, problem: PathProblem, sample: Sample, lambdas: Floats
) -> tuple[CrossValidation, float]:
    folds: Sequence[Ints] = problem.folds

    def held_out(fold: int) -> tuple[Floats, float]:
        if not design.places_knots:
            return problem.held_out(fold, lambdas)
        training = sample.table.take(np.delete(np.arange(sample.table.rows), folds[fold]))
        matrix = design.relearn(training).matrix(sample.table)
        return PathProblem(matrix, sample.likelihood, problem.alpha, problem.standardize, folds).held_out(fold, lambdas)

    deviances, optimality = zip(*spread(held_out, range(len(folds))), strict=True)
    mean, se = summarise(np.array(deviances), np.array([sample.likelihood.w[rows].sum() for rows in folds]))
    ranked = np.nan_to_num(mean, nan=np.inf)
    best = _lowest(ranked, lambdas)
    within = lambdas[ranked <= ranked[best] + np.nan_to_num(se[best])]
    summary = CrossValidation(
        folds=len(folds), mean=mean.tolist(), se=se.tolist(), lambda_min=lambdas[best], lambda_1se=within.max()
    )
    return summary, max(optimality)


def _lowest(score: Floats, lambdas: Floats) -> int:
    """Ties go to the larger λ."""
    return int(np.lexsort((-lambdas, score))[0])


def _choose(
    request: PathRequest,
    rule: Rule,
    solver: PathSolver,
    solutions: list[Solution],
    scores: dict[str, Floats],
    cv: CrossValidation | None,
    warnings: list[Notice],
) -> Solution:
    on_grid = {solution.lam: solution for solution in solutions}
    if request.lambda_ is not None:
        return on_grid.get(request.lambda_) or solver.solve(request.lambda_)
    if request.df is not None:
        return by_df(solver, solutions, request.df)
    if (bound := request.bound) is not None:
        chosen = reach(solver, solutions, lambda solution: solver.penalty(solution.values) - bound)
        if solver.penalty(chosen.values) < bound * (1 - 1e-6) and not chosen.separated:
            message = f"The unpenalised fit has a penalty of {solver.penalty(chosen.values):.6g}, inside the 'bound'."
            warnings.append(Notice(code="at-boundary", message=message))
        return chosen
    if (budget := request.max_rss) is not None:
        chosen = reach(solver, solutions, lambda solution: budget - solution.deviance)
        if chosen.deviance > budget * (1 + 1e-9) + 1e-14 * solver.null.deviance:
            raise DataError(f"No model meets a 'max_rss' of {budget:g}: the least possible is {chosen.deviance:.10g}.")
        return chosen
    if cv is not None and rule.startswith("cv"):
        chosen = on_grid[cv.lambda_min if rule == "cv-min" else cv.lambda_1se]
    else:
        chosen = solutions[_lowest(scores[rule], np.array([solution.lam for solution in solutions]))]
    full = chosen.df > 0.98 * np.count_nonzero(solver.scaling.sd) + 1 and request.lambdas is None
    if 0 < chosen.lam == min(on_grid) < max(on_grid) and not full:
        message = f"The rule {rule} chose the smallest λ of the grid, so a smaller λ may be better still."
        warnings.append(Notice(code="at-boundary", message=message))
    return chosen


def _inspect_solutions(
    problem: PathProblem, solver: PathSolver, solutions: list[Solution], chosen: Solution, folds: float, sample: Sample
) -> None:
    p, n = problem.columns.shape
    separated = any(solution.separated for solution in [*solutions, chosen])
    # With more columns than half the rows even noise can be split, so a split says nothing about the data.
    if sample.likelihood.family == "binomial" and 2 * p < n and not separated:
        eta = np.concatenate([link[0] for _, link in solver.links([chosen], problem.columns)])
        separated = sample.likelihood.splits(eta)
    if separated:
        sample.warn_separation()
    varying = int(np.count_nonzero(solver.scaling.sd))
    if chosen.lam == 0 and chosen.df < varying + 0.5 and all(w.code != "collinear" for w in sample.warnings):
        message = (
            f"The data determine only {chosen.df - 1:.0f} of the {varying:,} coefficients, so at λ = 0 this is one of "
            "many fits that are equally good. Choose a λ above 0."
        )
        sample.warnings.append(Notice(code="collinear", message=message))
    loose = {s.lam: s.optimality for s in [*solutions, chosen] if not s.optimality <= _CONVERGED and not s.separated}
    if loose or (not folds <= _CONVERGED and not separated):
        where = f"at {counted(len(loose), 'value')} of λ" if loose else "in a fold of the cross-validation"
        message = f"The optimality conditions are violated by up to {max([*loose.values(), folds]):.2g} of λ {where}."
        sample.warnings.append(Notice(code="not-converged", message=message))


def _describe(chosen: Solution, rule: Rule, solver: PathSolver, names: list[str]) -> Chosen:
    slopes = np.zeros(len(names))
    slopes[chosen.index] = chosen.values / solver.scaling.scale[chosen.index]
    return Chosen(
        by=rule,
        lambda_=chosen.lam,
        df=chosen.df,
        deviance=chosen.deviance,
        bound=solver.penalty(chosen.values),
        optimality=chosen.optimality,
        intercept=chosen.level - float(solver.scaling.centre @ slopes),
        coefficients=dict(zip(names, slopes.tolist(), strict=True)),
    )
