"""The coefficients and smoothness of a model of classes, which stay finite if the classes are separated."""

from dataclasses import dataclass

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.errors import DataError, quoted
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.terms_fit import TermsLayout
from batten.solvers.additive.class_likelihoods import CountedClasses
from batten.solvers.additive.class_problem import ClassProblem, with_added_cases
from batten.solvers.additive.smoothing_parameters import SmoothnessSearch
from batten.solvers.glm.penalised import PenalisedFit


@dataclass(frozen=True)
class ClassEstimate:
    """If the rows were `separated`, the `problem` has any cases that were added to them."""

    problem: ClassProblem
    trial: PenalisedFit
    search: SmoothnessSearch | None
    converged: bool
    separated: bool

    @property
    def added(self) -> float:
        rows = self.problem.likelihood
        return float((rows.counts.sum(axis=0) - rows.w).sum())


def solve_classes(model: AdditiveModel, layout: TermsLayout, rows: CountedClasses, textbook: bool) -> ClassEstimate:
    """The `textbook`'s fit of separated classes runs as far as the digits allow. REML can choose nothing at such a
    fit, so a model with a penalty never has it."""
    columns, free = model.columns.take(layout.columns), np.flatnonzero(~layout.diagonals.any(axis=0))
    lines = ClassProblem(columns.take(free), rows, np.empty((0, len(free))))
    if layout.parameters and lines.space.kept.sum() >= lines.n:
        raise DataError(f"{lines.n} rows are too few to choose any smoothness for these terms.")
    trial = lines.finite_fit()
    separated = trial is None or _separated(lines, trial)
    if not layout.parameters:
        if trial is None or (separated and not textbook):
            lines = lines.given(with_added_cases(lines, np.empty(0)))
            return ClassEstimate(lines, lines.fit(np.empty(0)), None, True, True)
        return ClassEstimate(lines, trial, None, True, separated)
    problem = ClassProblem(columns, with_added_cases(lines, np.empty(0)) if separated else rows, layout.diagonals)
    search = _search(model, layout, problem)
    if (found := _bounded(search)) is not None:
        return ClassEstimate(problem, found[0], search, found[1], separated)
    # The curves separate what their lines do not.
    problem = problem.given(with_added_cases(problem.given(rows), search.start))
    trial, converged = (search := _search(model, layout, problem)).choose()
    return ClassEstimate(problem, trial, search, converged, True)


def _separated(problem: ClassProblem, trial: PenalisedFit) -> bool:
    return trial.outcome.status != "converged" or problem.leaves_gap(trial)


def _search(model: AdditiveModel, layout: TermsLayout, problem: ClassProblem) -> SmoothnessSearch:
    """A given `df` is that of each linear predictor."""
    targets = (one for pair in layout.parameters.items() for one in model.targets(*pair))
    return SmoothnessSearch(problem, [one._replace(df=one.df * int(problem.repeats[-1])) for one in targets])


def _bounded(search: SmoothnessSearch) -> tuple[PenalisedFit, bool] | None:
    assert isinstance(search.problem, ClassProblem)
    try:
        trial, converged = search.choose()
    except DataError:
        return None
    variances: Floats = search.problem.log_odds(trial)[1]
    # A standard error of 100 leaves the odds free over 170 orders of magnitude. A few far rows may have that anyway.
    free = (variances.max(axis=0) > 100**2).mean() > 0.02
    return None if free or _separated(search.problem, trial) else (trial, converged)


def class_layout(model: AdditiveModel, rows: CountedClasses) -> TermsLayout:
    """Or a refusal, if the model is too large."""
    for random in (term.randoms[0] for term in model.terms if term.randoms and not term.names):
        raise DataError(
            f"{quoted(random.group.column)} has too many levels for a random term of the {rows.family} family. "
            "Leave the term out, and name the column as the 'subject' in 'noise'."
        )
    size = int(rows.repeats(len((layout := model.layout()).columns)).sum())
    limits.require(size, limits.DENSE_COLUMNS, "coefficients over all classes", "Use fewer terms, knots or classes.")
    return layout
