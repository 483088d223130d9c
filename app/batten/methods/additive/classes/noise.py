"""How rows of classes may depart from independent cases, and the covariance that allows for it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.request import FitRequest
from batten.errors import Notice, quoted
from batten.inference.noise.series import ROWS_PER_DF
from batten.inference.noise.smoothness import rougher_terms
from batten.inference.noise.subjects import Subjects, likeliest_subjects, likeness, subject_candidates
from batten.methods.additive.classes.solving import ClassEstimate
from batten.methods.additive.conditioning import curves_of
from batten.methods.additive.model import AdditiveModel
from batten.results.common import NoiseUsed, SubjectUsed
from batten.solvers.additive.class_sandwich import class_jackknife
from batten.solvers.glm.penalised import PenalisedFit
from batten.solvers.glm.penalty_scan import root_of
from batten.solvers.noise.sandwich import bias_allowance

# A weaker correlation between neighbours widens a true band by less than a sixth.
_SERIAL, _SURE = 0.15, 3.5


@dataclass(frozen=True)
class ClassNoise:
    """The fit is that of independent rows, so its chances are the average over any `subjects`. `units` numbers what is
    independent, if a sandwich is needed. The weights may have been `discounted` by a `design_effect`."""

    survey: bool
    subjects: Subjects | None
    units: Ints | None
    discounted: bool = False

    @property
    def residual_df(self) -> float:
        return np.inf if self.subjects is None else self.subjects.count - 1.0


def _residuals(solution: ClassEstimate, trial: PenalisedFit) -> Floats:
    """One row for each class, or for grades one for them all. A trace of noise lets an analysis of variance judge
    subjects whose rows are all the same."""
    problem, rows = solution.problem, solution.problem.likelihood
    slopes = rows.slopes(rows.predictors(problem.columns, trial.point.b @ problem.lift)) / np.sqrt(rows.w)
    slopes = slopes.sum(axis=0, keepdims=True) if rows.family.ordered else slopes
    return np.asarray(slopes + 1e-4 * slopes.std() * np.random.default_rng(0).normal(size=problem.n))


def _likeliest(candidates: list[Subjects], residuals: Floats) -> Subjects | None:
    found = [likeliest_subjects(candidates, own) for own in residuals]
    # Each class is one more chance of a false finding.
    alike = [one for one in found if one and one.p_value < 0.025 / len(candidates) / len(found)]
    return max(alike, key=lambda one: one.gain).subjects if alike else None


def _unmasked(subjects: Subjects, model: AdditiveModel, solution: ClassEstimate) -> PenalisedFit | None:
    """A smooth of a column that is fixed within each subject can pass through all their shares, and leave no likeness
    in the residuals. If any is rough enough for that, this is the fit with those straight."""
    problem, trial, search, table = solution.problem, solution.trial, solution.search, model.subsample.table
    own = [
        k
        for i, parameters in model.layout().parameters.items()
        if model.terms[i].curves and all(subjects.fixes(table.numbers(one.column)) for one in model.terms[i].curves)
        for k in parameters
    ]
    df = trial.df[trial.penalties[own].any(axis=0)].sum() / problem.repeats[-1]
    if search is None or df <= max(subjects.count / ROWS_PER_DF, 3):
        return None
    return problem.fit(np.where(np.isin(np.arange(len(trial.rho)), own), search.high, trial.rho))


def _subjects(request: FitRequest, model: AdditiveModel, solution: ClassEstimate) -> Subjects | None:
    frame = model.subsample
    if column := request.noise.subject_column:
        return Subjects.named(frame.table, column)
    if request.noise.subject == "none":
        return None
    candidates = subject_candidates(frame, request.columns(frame.table), request.predictors(frame.table))
    if candidates and (found := _likeliest(candidates, _residuals(solution, solution.trial))):
        return found
    for one in sorted(candidates, key=lambda one: one.count):
        if (straight := _unmasked(one, model, solution)) and _likeliest([one], _residuals(solution, straight)):
            return one
    return None


def class_noise(request: FitRequest, model: AdditiveModel, solution: ClassEstimate, survey: bool) -> ClassNoise:
    subjects = _subjects(request, model, solution)
    rows = np.arange(solution.problem.n) if survey else None
    return ClassNoise(survey, subjects, subjects.codes if subjects else rows)


def noise_used(solution: ClassEstimate, noise: ClassNoise) -> NoiseUsed:
    if (own := noise.subjects) is None:
        return NoiseUsed(survey_weights=noise.survey or None)
    share = np.mean([max(likeness(own, one).share, 0.0) for one in _residuals(solution, solution.trial)])
    subject = SubjectUsed(column=own.column, count=own.count, share=float(share))
    return NoiseUsed(subject=subject, survey_weights=noise.survey or None)


def serial_warnings(model: AdditiveModel, solution: ClassEstimate) -> Iterator[Notice]:
    """The bands of classes allow for no series, so they must at least say when there is one."""
    table, residuals = model.subsample.table, _residuals(solution, solution.trial)
    # Ties are shuffled, since a file may be sorted by its classes.
    shuffled = np.random.default_rng(0).permutation(table.rows)
    for column in dict.fromkeys(shape.column for shape in curves_of(model.terms)[:10]):
        own = residuals[:, shuffled[np.argsort(table.numbers(column)[shuffled], kind="stable")]]
        products = (own[:, 1:] * own[:, :-1]).sum(axis=0)
        rho, z = products.sum() / (own**2).sum(), products.sum() / np.linalg.norm(products)
        if rho > _SERIAL and z > _SURE:
            message = (
                f"Rows that are close in {quoted(column)} have like classes beyond what the fit explains (correlation "
                f"{rho:.2f}), so the bands are too narrow. If they come in runs, name a column of periods as the "
                "'subject' in 'noise'. If the curve misses detail, make it a smooth or raise its 'k'."
            )
            yield Notice(code="autocorrelation", message=message)


def design_effect(solution: ClassEstimate, noise: ClassNoise) -> float:
    """How many times as uncertain the subjects make the bends of the smooths. REML takes rows for independent, and
    would follow each subject's own departure if their weights were not divided by it."""
    problem, trial, search = solution.problem, solution.trial, solution.search
    if noise.subjects is None or search is None or not search.free.any():
        return 1.0
    penalty = trial.penalties[search.free].sum(axis=0)
    own = np.diag(trial.inverse @ trial.point.gram @ trial.inverse)
    return float(penalty @ np.diag(class_jackknife(problem, trial, noise.subjects.codes)) / (penalty @ own))


def covariance_root(solution: ClassEstimate, noise: ClassNoise, textbook: bool) -> Floats:
    """Unless it is the `textbook`'s, it allows for REML knowing the smoothness only roughly."""
    problem, trial, search = solution.problem, solution.trial, solution.search
    root, each = trial.root, trial.penalties
    if noise.units is not None:
        total = class_jackknife(problem, trial, noise.units) + bias_allowance(root, each.sum(axis=0))
        if noise.subjects is not None and noise.discounted:
            # Each stretch of the curve then rests on a few subjects, whose scatter may be small by chance. This is
            # after Morel, Bokossa and Neerchal (2003).
            df = float(trial.df.sum())
            total += df / max(noise.subjects.count - df, 2 * df) * trial.inverse
        root = root_of(total)
    if search is not None and not textbook:
        moves, _ = rougher_terms(trial.point, each[~search.free].sum(axis=0), each[search.free], problem.n, False)
        root = np.asarray(np.linalg.qr(np.vstack([root, moves]), mode="r"))
    return root @ problem.lift
