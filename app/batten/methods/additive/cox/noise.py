"""How rows of follow-up may depart from independent cases, and the covariance that allows for it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from batten.arrays import Floats, Ints
from batten.design.frame.request import FitRequest
from batten.errors import DataError
from batten.families.partial_likelihood import Hazards
from batten.inference.noise.people import followed_people
from batten.inference.noise.subjects import Subjects, likeliest_subjects, likeness, subject_candidates
from batten.methods.additive.cox.model import CoxModel
from batten.methods.additive.noise.basis import penalties_of
from batten.methods.additive.terms_fit import TermsFit
from batten.results.common import NoiseUsed, SubjectUsed
from batten.solvers.cox.residuals import row_scores

# Of the series for (I - leverage)⁻¹. Cutting it off also bounds the move of a subject that alone settles something.
_TERMS = 6


@dataclass(frozen=True)
class CoxNoise:
    """The fit is that of independent rows, so its ratios are the average over any `subjects`. `units` numbers what is
    independent, if a sandwich is needed. The weights may have been `discounted` by a `design_effect`."""

    survey: bool = False
    subjects: Subjects | None = None
    units: Ints | None = None
    discounted: bool = False

    @property
    def residual_df(self) -> float:
        return self.subjects.count - 1.0 if self.subjects else np.inf

    def summed(self, values: Floats) -> Floats:
        """Over the rows of each unit."""
        assert self.units is not None
        n = len(self.units)
        return np.asarray(values @ sparse.csr_array((np.ones(n), self.units, np.arange(n + 1))))

    def used(self, hazards: Hazards) -> NoiseUsed:
        if (own := self.subjects) is None:
            return NoiseUsed(survey_weights=self.survey or None)
        share = max(likeness(own, hazards.score / hazards.rows.w).share, 0.0)
        return NoiseUsed(
            subject=SubjectUsed(column=own.column, count=own.count, share=share), survey_weights=self.survey or None
        )


def _subjects(request: FitRequest, model: CoxModel, hazards: Hazards) -> Subjects | None:
    frame, own = model.subsample, hazards.rows
    if column := request.noise.subject_column:
        if model.eliminated:
            raise DataError("A 'subject' cannot go with a random term of so many levels. Leave out one of them.")
        return Subjects.named(frame.table, column)
    if request.noise.subject == "none" or model.eliminated:
        return None
    used = request.columns(frame.table)
    found = likeliest_subjects(subject_candidates(frame, used, request.predictors(frame.table)), hazards.score / own.w)
    # Repeated events need no evidence, and a few would give too little.
    people = followed_people(frame, used)
    if people and np.bincount(people.codes, own.y).max() > 1 and not (found and found.subjects.holds(people)):
        return people
    return found.subjects if found else None


def cox_noise(request: FitRequest, model: CoxModel, hazards: Hazards, survey: bool) -> CoxNoise:
    subjects = _subjects(request, model, hazards)
    rows = np.arange(len(hazards.link)) if survey and not model.eliminated else None
    return CoxNoise(survey, subjects, subjects.codes if subjects else rows)


def influences(model: CoxModel, fit: TermsFit, hazards: Hazards, noise: CoxNoise) -> Floats:
    """How far each unit moves each coefficient. For subjects it is a Newton step towards the fit without each, since
    the plain sandwich is too narrow unless they are many."""
    root = fit.linear.root
    x = root @ model.columns.take(fit.columns).matrix()
    moves = plain = noise.summed(row_scores(hazards, x))
    if noise.subjects is not None:
        x = hazards.curvature(x) / np.sqrt(hazards.expected.clip(min=1e-9 * hazards.rows.w))
        for _ in range(_TERMS):
            moves = plain + noise.summed(x * np.einsum("ji,ji->i", x, moves[:, noise.units]))
    return root.T @ moves


def design_effect(model: CoxModel, fit: TermsFit, moves: Floats) -> float:
    """How many times as uncertain the units make the bends of the smooths. REML takes rows for independent, and would
    follow each subject's own departure if their weights were not divided by it."""
    penalties, kept = penalties_of(model, fit), fit.linear.kept
    if not len(penalties.free):
        return 1.0
    inverse, free = (fit.linear.root.T @ fit.linear.root)[np.ix_(kept, kept)], penalties.free.sum(axis=0)
    own = np.diag(inverse) - inverse**2 @ penalties.total
    return float(free @ (moves[kept] ** 2).sum(axis=1) / (free @ own))
