"""How rows of classes may depart from independent cases, and the covariance that allows for it."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest
from batten.inference.noise.smoothness import rougher_terms
from batten.inference.noise.subjects import Subjects, likeliest_subjects, likeness, subject_candidates
from batten.methods.additive.classes.solving import ClassSolution
from batten.results.common import NoiseUsed, SubjectUsed
from batten.solvers.additive.class_sandwich import class_jackknife
from batten.solvers.glm.penalty_scan import root_of
from batten.solvers.noise.sandwich import bias_allowance


@dataclass(frozen=True)
class ClassNoise:
    """The fit is that of independent rows, so its chances are the average over any `subjects`. `units` numbers what is
    independent, if a sandwich is needed."""

    survey: bool
    subjects: Subjects | None
    share: float | None
    units: Ints | None

    @property
    def residual_df(self) -> float:
        return np.inf if self.subjects is None else self.subjects.count - 1.0

    @property
    def used(self) -> NoiseUsed:
        own = self.subjects
        subject = own and SubjectUsed(column=own.column, count=own.count, share=self.share)
        return NoiseUsed(subject=subject, survey_weights=self.survey or None)


def _residuals(solution: ClassSolution) -> Floats:
    """One row for each class, or for grades one for them all."""
    problem, rows = solution.problem, solution.problem.likelihood
    slopes = rows.slopes(rows.predictors(problem.columns, solution.trial.point.b @ problem.lift)) / np.sqrt(rows.w)
    return np.asarray(slopes.sum(axis=0, keepdims=True) if rows.family.ordered else slopes)


def _subjects(request: FitRequest, frame: ModelFrame, solution: ClassSolution) -> Subjects | None:
    if column := request.noise.subject_column:
        return Subjects.named(frame.table, column)
    if request.noise.subject == "none":
        return None
    candidates = subject_candidates(frame, request.columns(frame.table), request.predictors(frame.table))
    found = [likeliest_subjects(candidates, own) for own in _residuals(solution)] if candidates else []
    # Each class is one more chance of a false finding.
    alike = [one for one in found if one and one.p_value < 0.025 / len(candidates) / len(found)]
    return max(alike, key=lambda one: one.gain).subjects if alike else None


def class_noise(request: FitRequest, frame: ModelFrame, solution: ClassSolution, survey: bool) -> ClassNoise:
    if (subjects := _subjects(request, frame, solution)) is None:
        return ClassNoise(survey, None, None, np.arange(frame.table.rows) if survey else None)
    share = np.mean([max(likeness(subjects, own).share, 0.0) for own in _residuals(solution)])
    return ClassNoise(survey, subjects, float(share), subjects.codes)


def covariance_root(solution: ClassSolution, noise: ClassNoise, textbook: bool) -> Floats:
    """Unless it is the `textbook`'s, it allows for REML knowing the smoothness only roughly."""
    problem, trial, search = solution.problem, solution.trial, solution.search
    root, each = trial.root, trial.penalties
    if noise.units is not None:
        root = root_of(class_jackknife(problem, trial, noise.units) + bias_allowance(root, each.sum(axis=0)))
    if search is not None and not textbook:
        moves, _ = rougher_terms(trial.point, each[~search.free].sum(axis=0), each[search.free], problem.n, False)
        root = np.asarray(np.linalg.qr(np.vstack([root, moves]), mode="r"))
    return root @ problem.lift
