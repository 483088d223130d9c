"""Choosing one model of a path: by cross-validation, by a criterion, or by a value."""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Floats
from batten.core.path import PathSolver, Solution
from batten.core.path_choice import by_df, reach
from batten.core.path_problem import PathProblem
from batten.design.matrix import Design
from batten.errors import DataError, Notice
from batten.methods.folds import summarise
from batten.methods.path_request import ChoiceRequest
from batten.methods.sample import Sample
from batten.results.paths import CrossValidation
from batten.threads import spread


def cross_validate(
    design: Design, problem: PathProblem, sample: Sample, lambdas: Floats
) -> tuple[CrossValidation, float]:
    """Also gives the worst optimality in any fold."""
    folds = problem.folds

    def held_out(fold: int) -> tuple[Floats, float]:
        if not design.places_knots:
            return problem.held_out(fold, lambdas)
        training = sample.table.take(np.delete(np.arange(sample.table.rows), folds[fold]))
        matrix = design.relearn(training).matrix(sample.table)
        return PathProblem(matrix, sample.likelihood, problem.recipe, folds).held_out(fold, lambdas)

    deviances, optimality = zip(*spread(held_out, range(len(folds)), 0.95), strict=True)
    mean, se = summarise(np.array(deviances), np.array([sample.likelihood.w[rows].sum() for rows in folds]))
    ranked = np.nan_to_num(mean, nan=np.inf)
    best = lowest(ranked, lambdas)
    within = lambdas[ranked <= ranked[best] + np.nan_to_num(se[best])]
    summary = CrossValidation(
        folds=len(folds), mean=mean.tolist(), se=se.tolist(), lambda_min=lambdas[best], lambda_1se=within.max()
    )
    return summary, max(optimality)


def lowest(score: Floats, lambdas: Floats) -> int:
    """Ties go to the larger λ."""
    return int(np.lexsort((-lambdas, score))[0])


def by_value(
    request: ChoiceRequest, solver: PathSolver, solutions: Sequence[Solution], warnings: list[Notice]
) -> Solution | None:
    """The model that `lambda`, `df`, `bound` or `max_rss` asks for, if one is given."""

    def warn(message: str) -> None:
        warnings.append(Notice(code="at-boundary", message=message))

    if request.lambda_ is not None:
        return next((one for one in solutions if one.lam == request.lambda_), None) or solver.solve(request.lambda_)
    if request.df is not None:
        chosen = by_df(solver, solutions, request.df)
        if chosen.df > request.df + 1e-6:
            warn(f"The part of the model that has no penalty already has a df of {chosen.df:.4g}.")
        return chosen
    if (bound := request.bound) is not None:
        chosen = reach(solver, solutions, lambda solution: solution.bound - bound)
        if chosen.bound < bound * (1 - 1e-6) and not chosen.separated:
            if solver.jumps and chosen.lam:
                warn(f"The path jumps over the 'bound'. This is the model before the jump, at {chosen.bound:.6g}.")
            else:
                warn(f"The unpenalised fit has a penalty of {chosen.bound:.6g}, inside the 'bound'.")
        return chosen
    if (budget := request.max_rss) is not None:
        chosen = reach(solver, solutions, lambda solution: budget - solution.deviance, past=True)
        if chosen.deviance > budget * (1 + 1e-9) + 1e-14 * solver.null.deviance:
            raise DataError(f"No model meets a 'max_rss' of {budget:g}: the least possible is {chosen.deviance:.10g}.")
        return chosen
    return None
