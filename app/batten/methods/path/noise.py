"""What a path takes from the noise: its folds, its default rule, and the scale of its AIC and BIC."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.model_frame import Observations
from batten.inference.noise.survey import survey_weights
from batten.methods.choosing.dependence import INDEPENDENT, Dependence
from batten.methods.choosing.dispersion import UNSCALED, CriterionScale, criterion_scale, survey_scale, well_chosen
from batten.methods.choosing.evidence import find_dependence, warn_if_unheeded
from batten.methods.path.request import ChoiceRequest
from batten.methods.path.result import Rule
from batten.selection.folds import FoldSpec
from batten.solvers.path.problem import PathProblem
from batten.solvers.path.solver import PathSolver, Solution


class PathPlan(NamedTuple):
    """`folds` is None if there is no cross-validation."""

    rule: Rule
    folds: FoldSpec | None
    dependence: Dependence


def plan_path(
    request: ChoiceRequest, table: Table, frame: Observations, wide: bool, contest: bool = False, halves: bool = False
) -> PathPlan:
    """A `contest` of penalties needs folds. Dependence is looked for only if folds, `halves` or the rule may follow."""
    rule, dependence = request.rule(wide or contest), INDEPENDENT
    validates, by_default = bool(request.cv or rule.startswith("cv") or contest), rule == "bic" and not request.select
    if ((validates or by_default) and not request.own_folds) or (halves and not request.folding.group):
        dependence = find_dependence(request, frame, request.predictors(table), request.folding)
    if dependence and dependence.alike and by_default:
        rule, validates = "cv-min", True
    warn_if_unheeded(request, frame, rule)
    return PathPlan(rule, request.folding if validates else None, dependence)


def path_scale(
    request: ChoiceRequest, frame: Observations, problem: PathProblem, solver: PathSolver, path: Sequence[Solution]
) -> CriterionScale:
    if frame.family.censored:
        return survey_scale(problem.likelihood) if survey_weights(frame.subsample(), request) else UNSCALED
    n, p = frame.rows.used, len(problem.columns)

    def linked(model: Solution) -> tuple[Floats, float]:
        return np.concatenate([link[0] for _, link in solver.links([model], problem.columns)]), model.df

    deviance, df = np.array([(one.deviance, one.df) for one in path]).T
    best = path[well_chosen(deviance, df, n, 2.0) if 2 * p > n else int(np.argmin(deviance))]
    scale = criterion_scale(request, frame, lambda: linked(best))
    if scale.dispersion == 1 or 2 * p > n:
        return scale
    # The unpenalised fit is worth solving for only now, and by a solver of its own, so that no warm start changes.
    full = (solver := problem.following(problem.settings.ridge).solver()).solve(0.0)
    return scale if full.separated else criterion_scale(request, frame, lambda: linked(full))
