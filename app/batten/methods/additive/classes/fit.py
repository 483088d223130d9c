"""Fitting an additive model of classes, and what is to be said against the fit."""

from dataclasses import dataclass, replace

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.design.frame.variation import warn_of_constants
from batten.errors import listed
from batten.families.classes import Classes
from batten.inference.noise.survey import survey_weights
from batten.methods.additive.classes.noise import (
    ClassNoise,
    class_noise,
    covariance_root,
    design_effect,
    noise_used,
    serial_warnings,
)
from batten.methods.additive.classes.odds import odds_check, odds_warnings
from batten.methods.additive.classes.result import ProportionalOdds
from batten.methods.additive.classes.solving import ClassEstimate, class_layout, solve_classes
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.request import AdditiveRequest
from batten.methods.additive.terms_fit import TermsLayout
from batten.methods.method import Fit
from batten.models.class_terms_predictor import ClassTermsPredictor
from batten.models.term_predictors import TermsPredictor
from batten.results.common import NoiseUsed
from batten.selection.scores import information
from batten.solvers.additive.class_likelihoods import counted_classes
from batten.solvers.glm.linear_fit import LinearEstimate, LinearFit

# A smaller design effect would hardly move the smoothness. A rough fit hides some of it, hence the rounds.
_MATTERS, _ROUNDS = 1.3, 4


@dataclass
class FittedClasses(Fit):
    """`linear` has the solver's coefficients, and `root` is of their covariance under the `noise`. A case has the
    weight `unit`."""

    frame: ModelFrame
    predictor: ClassTermsPredictor
    model: AdditiveModel
    layout: TermsLayout
    solution: ClassEstimate
    linear: LinearFit
    root: Floats
    noise: ClassNoise
    unit: float

    @property
    def family(self) -> Classes:
        return self.solution.problem.likelihood.family

    @property
    def noise_used(self) -> NoiseUsed:
        return noise_used(self.solution, self.noise)

    @property
    def aic(self) -> float:
        return float(information(self.frame, self.deviance, self.df, "aic", self.unit))

    def span(self, i: int) -> slice:
        """The coefficients of term i."""
        starts, own = np.cumsum([0, *self.solution.problem.repeats]), self.layout.spans[i]
        return slice(int(starts[own.start]), int(starts[own.stop]))

    @cached_property
    def odds(self) -> ProportionalOdds | None:
        return odds_check(self.model, self.layout, self.solution, self.noise) if self.family.ordered else None

    def _examine(self) -> None:
        terms, constant = self.model.terms, self.model.constant
        warn_of_constants([term.name for term, fixed in zip(terms, constant, strict=True) if fixed], self.frame)
        lost = [i for i in self.layout.spans if not constant[i] and not self.linear.kept[self.span(i)].all()]
        if lost:
            self.frame.warn(
                "collinear",
                f"The data do not determine all of {listed([terms[i].name for i in lost])}: part of it repeats an "
                "earlier term, or lies where there are too few rows. That part is left out, and a prediction that "
                "depends on it is null.",
            )
        if self.noise.subjects is None and not self.solution.separated:
            self.frame.warnings.extend(serial_warnings(self.model, self.solution))
        self.frame.warnings.extend(odds_warnings(self.odds))


def fit_classes(request: AdditiveRequest, table: Table) -> FittedClasses:
    frame, textbook = model_frame(table, request), request.noise.plain
    assert isinstance(frame.family, Classes)
    model, own, survey = AdditiveModel(request.x, frame), frame.likelihood, survey_weights(frame, request)
    # Survey weights are scaled to the number of equal rows that would be as precise, for REML to judge by.
    unit = float(own.w / own.total_weight @ own.w) if survey else 1.0
    layout = class_layout(model, rows := counted_classes(frame.family, own.y, own.w / unit))
    solution = solve_classes(model, layout, rows, textbook)
    noise = class_noise(request, model, solution, survey)
    for _ in range(_ROUNDS):
        if not (effect := design_effect(solution, noise)) > _MATTERS:
            break
        noise, w = replace(noise, discounted=True), solution.problem.likelihood.w / effect
        solution = solve_classes(model, layout, counted_classes(frame.family, own.y, w), textbook)
    _warn(frame, solution)
    problem, root = solution.problem, covariance_root(solution, noise, textbook)
    linear = problem.result(solution.trial)
    deviance = own.deviance(problem.likelihood.predictors(problem.columns, linear.coefficients))
    predictor, df = _predictor(model, layout, solution, linear.coefficients, root), float(linear.df.sum())
    return FittedClasses(frame, predictor, deviance, model, layout, solution, linear, root, noise, unit, df=df)


def _predictor(
    model: AdditiveModel, layout: TermsLayout, solution: ClassEstimate, b: Floats, root: Floats
) -> ClassTermsPredictor:
    problem, free, p = solution.problem, ~layout.diagonals.any(axis=0), len(layout.columns)
    unknowable, lengths = np.zeros((len(problem.space.unknowable), p)), np.full(p, problem.space.lengths[0])
    unknowable[:, free], lengths[free] = problem.space.unknowable, problem.space.lengths
    strengths = {i: np.exp(solution.trial.rho[own]) for i, own in layout.parameters.items()}
    terms = [term.fitted(strengths.get(i, np.empty(0)), None) for i, term in enumerate(model.terms)]
    design = TermsPredictor(terms, model.centres, LinearEstimate(np.zeros(p), np.empty((0, p)), unknowable, lengths))
    levels, slopes = problem.likelihood.by_link(root)
    errors = np.hstack([levels, slopes.reshape(len(root), -1)])
    return ClassTermsPredictor(design, *problem.likelihood.by_link(b), errors)


def _warn(frame: ModelFrame, solution: ClassEstimate) -> None:
    if solution.added:
        frame.warn(
            "separation",
            f"The predictors separate {frame.family.words.separated}, wholly or in part, so the data put no bound on "
            f"how steep the fit is. To keep it finite, {solution.added:.3g} cases were shared out among the rows, as "
            "in Firth's method: the truth may be far steeper.",
        )
    elif solution.separated:
        frame.warn_separation()
    if not solution.converged:
        frame.warn("not-converged", "The search for the smoothing parameters stopped before it converged.")
