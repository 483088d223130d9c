"""Choosing one model of a path: by cross-validation, by a criterion, or by a value."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, Observations
from batten.design.matrix import Design
from batten.errors import DataError, counted
from batten.executor import fan_out
from batten.methods.path.request import ChoiceRequest
from batten.selection.rules import Validation, cross_validated
from batten.solvers.path.problem import HeldOutPath, PathProblem
from batten.solvers.path.solver import PathSolver, Solution
from batten.solvers.path.targets import by_df, reach


def _held_out(shared: tuple[Design, PathProblem, Table | None, Floats], fold: int) -> HeldOutPath:
    """With a table, the knots are placed again on the fold's own training rows."""
    design, problem, table, lambdas = shared
    if table is not None:
        matrix = design.relearn(table.take(np.delete(np.arange(table.rows), problem.folds[fold]))).matrix(table)
        problem = PathProblem(matrix, problem.likelihood, problem.settings, problem.folds)
    return problem.held_out(fold, lambdas)


def cross_validate(
    design: Design, problem: PathProblem, frame: Observations, lambdas: Floats
) -> tuple[Validation, float]:
    """Also gives the worst optimality in any fold."""
    folds, relearns = range(len(problem.folds)), design.places_knots and isinstance(frame, ModelFrame)
    seconds = len(folds) * (problem.refit_seconds if relearns or not problem.summed else 0)
    shared = design, problem, frame.subsample().table if relearns else None, lambdas
    deviances, optimality, pairs = zip(*fan_out(_held_out, shared, folds, 0.95, seconds), strict=True)
    scores, weights = np.array(deviances), problem.fold_weights
    validation = cross_validated(scores[:, :-1], weights, -lambdas)._replace(null=scores[:, -1].sum() / weights.sum())
    if pairs[0] is not None:
        validation = validation._replace(concordance=np.divide(*np.sum(pairs, axis=0)[:-1].T))
    if lost := int(np.count_nonzero(~np.isfinite(validation.mean))):
        frame.warn(
            "extrapolation",
            f"A held-out row lies so far from the others that its error overflows at {counted(lost, 'value')} of λ, "
            "which cross-validation cannot choose. Look for an extreme value in a predictor.",
        )
    return validation, max(optimality)


def by_value(
    request: ChoiceRequest, solver: PathSolver, solutions: Sequence[Solution], frame: Observations
) -> Solution | None:
    """The model that `lambda`, `df`, `bound` or `max_rss` asks for, if one is given."""

    warn = partial(frame.warn, "at-boundary")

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
