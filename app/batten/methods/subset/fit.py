"""Searching among subsets of terms, and choosing a size."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.design.frame.variation import require_varying_response
from batten.errors import DataError, Notice, counted, listed
from batten.families.learning import Learning
from batten.methods.method import Fit
from batten.methods.subset.cautions import choice_cautions, search_cautions
from batten.methods.subset.folds import cross_validate_search
from batten.methods.subset.noise import plan_search, scaled_steps, search_scale
from batten.methods.subset.parameters import own_criteria
from batten.methods.subset.request import SubsetRequest
from batten.methods.subset.result import SubsetRule
from batten.methods.subset.terms import CandidateTerms, learn_candidates
from batten.models.term_predictors import LinearPredictor
from batten.results.common import NoiseUsed
from batten.selection.rules import Validation, lowest
from batten.selection.scores import information
from batten.solvers.subset.models import SubsetModel
from batten.solvers.subset.search import TimeLimit, search
from batten.solvers.subset.steps import TermMove, moves


@dataclass
class FittedSubset(Fit):
    """`subsets` has the terms of each size from 0 up, and `scores` their df, deviance and criteria. `steps` are in
    the order taken."""

    predictor: LinearPredictor
    candidates: CandidateTerms
    subsets: list[tuple[int, ...]]
    scores: dict[str, Floats]
    steps: list[TermMove]
    validation: Validation | None
    size: int
    finished: bool
    rule: SubsetRule
    noise: NoiseUsed

    @property
    def noise_used(self) -> NoiseUsed:
        return self.noise

    @property
    def restricted_df(self) -> float:
        return 0.0


def fit_subset(request: SubsetRequest, table: Table) -> FittedSubset:
    clock, frame = TimeLimit(request.seconds_a_search), model_frame(table, request)
    request.warn_of_unread(table, frame)
    candidates, matrix = learn_candidates(request.terms(table), frame)
    _require_feasible(request, frame, candidates)
    request, dependence = plan_search(request, table, frame)
    folds = dependence.folds(request.folding, frame) if request.validates else []
    null = candidates.null_model(matrix, frame.likelihood)
    if not np.isfinite([null.problem.level, null.deviance]).all():
        raise DataError("The weights or offsets are too uneven for even the intercept to be fitted. Rescale them.")
    full = None if len(candidates.columns) > limits.MODEL_COLUMNS else null.add(*range(len(candidates.names)))
    variance = _inspect_all_terms(request, null, full, candidates, frame.warnings)
    largest = min(request.max_size or len(candidates.names), len(candidates.names))
    own = TimeLimit(clock.left / 2) if folds else clock
    found, steps = _follow(search(request.kind, null, largest, own), request.kind != "exhaustive")
    subsets, (df, deviance) = list(found)[: largest + 1], np.array(list(found.values())).T
    scale = search_scale(request, frame, candidates, matrix, null, found, full)
    scores = {name: one[: largest + 1] for name, one in _scores(df, deviance, variance, frame, scale.factor).items()}
    if isinstance(frame.family, Learning):
        fits = ((null.add(*terms), found[terms][0]) for terms in subsets)
        scores |= own_criteria(frame, frame.family, ((candidates.link(one, matrix), size) for one, size in fits))
    validation, finished = None, not own.spent
    if folds:
        validation, all_folds = cross_validate_search(
            request.kind, candidates, matrix, frame, folds, len(subsets) - 1, clock
        )
        finished &= all_folds
    size, n = _choose(request, scores, validation, own.spent), frame.rows.used
    predictor = _refit(null.add(*subsets[size]), candidates, matrix, frame, not request.noise.plain)
    frame.warnings.extend(
        choice_cautions(request.rule, size, int(df[size]), deviance[size], len(subsets) - 1, len(candidates.names), n)
    )
    frame.warnings.extend(search_cautions(request, deviance, finished))
    searched = candidates, subsets, scores, scaled_steps(steps, scale.factor), validation, size, finished
    noise = scale.added_to(dependence.used)
    return FittedSubset(frame, predictor, deviance[size], *searched, request.rule, noise, df=df[size])


def _require_feasible(request: SubsetRequest, frame: ModelFrame, candidates: CandidateTerms) -> None:
    require_varying_response(request.y, frame)
    p = len(candidates.columns)
    if request.kind == "exhaustive" or (request.kind == "backward" and not request.family.least_squares):
        what = "an exhaustive search" if request.kind == "exhaustive" else f"a {request.family} backward search"
        limits.require(p, limits.SEARCH_COLUMNS, f"columns for {what}", "Set 'search' to 'forward'.")
    what = "as the smaller of a subset search's rows and columns"
    limits.require(min(p, frame.rows.used), limits.MODEL_COLUMNS, what, "Use fewer terms, or 'fits/path'.")
    if request.size is not None and request.size > len(candidates.names):
        usable = counted(len(candidates.names), "usable term")
        raise DataError(f"'size' is {request.size:,}, but the search has {usable}.")


def _inspect_all_terms(
    request: SubsetRequest,
    null: SubsetModel,
    full: SubsetModel | None,
    candidates: CandidateTerms,
    warnings: list[Notice],
) -> float:
    """The Gaussian variance that the model with every term leaves, or NaN."""
    if full is None or full.residual_df < 1:
        if request.kind == "backward" or request.rule == "cp":
            what = "A backward search starts from" if request.kind == "backward" else "Cp takes its variance from"
            way_out = "Set 'search' to 'forward'" if request.kind == "backward" else "Set 'select' to 'cv-min'"
            raise DataError(
                f"{what} the model with every term, and its {counted(len(candidates.columns), 'column')} and "
                f"intercept are too many for {counted(null.residual_df + 1, 'row')}. {way_out}, or use fewer terms."
            )
        return np.nan
    if aliased := np.unique(full.projection.of.owners[full.projection.aliased]).tolist():
        message = (
            f"Some or all of {listed([candidates.names[t] for t in aliased])} is a combination of earlier columns. "
            "Of subsets that fit equally well, the one with the earlier terms is preferred."
        )
        warnings.append(Notice(code="collinear", message=message))
    if request.rule == "cp" and full.deviance == 0:
        raise DataError("The model with every term fits exactly, so Cp has no variance. Set 'select' to 'bic'.")
    return (full.deviance or np.nan) / full.residual_df if request.family.least_squares else np.nan


def _follow(
    models: Iterable[SubsetModel], stepwise: bool
) -> tuple[dict[tuple[int, ...], tuple[int, float]], list[TermMove]]:
    """The df and deviance of each subset that a search found, from size 0 up; and its steps."""
    found, steps, last = {}, list[TermMove](), None
    for model in models:
        found[model.terms] = model.df, model.deviance
        steps += moves(last, model) if stepwise and last else ()
        last = model
    return {terms: found[terms] for terms in sorted(found, key=len)}, steps


def _scores(df: Floats, deviance: Floats, variance: float, frame: ModelFrame, dispersion: float) -> dict[str, Floats]:
    aic, bic = (information(frame, deviance, df, name, dispersion) for name in ("aic", "bic"))
    return {
        "df": df,
        "deviance": deviance,
        "aic": aic,
        "bic": bic,
        "cp": deviance / variance - frame.rows.used + 2 * df,
    }


def _choose(request: SubsetRequest, scores: dict[str, Floats], validation: Validation | None, hurried: bool) -> int:
    df, deviance = scores["df"], scores["deviance"]
    if request.size is not None:
        if request.size >= len(df):
            cause = "the time ran out. Raise 'time_limit'" if hurried else "the rows allow no more. Lower it"
            raise DataError(f"'size' is {request.size:,}, but the search ended at size {len(df) - 1:,}: {cause}.")
        return request.size
    if validation is not None and request.rule.startswith("cv"):
        return validation.choice(request.rule)
    # A term that adds no df changes the score only by rounding.
    best = lowest(scores[request.rule], df)
    return int(np.argmax((df == df[best]) & (deviance <= deviance[best] * (1 + 1e-9))))


def _refit(
    model: SubsetModel, candidates: CandidateTerms, matrix: Floats, frame: ModelFrame, finite: bool
) -> LinearPredictor:
    places, centre, slopes = candidates.columns, np.zeros(len(matrix)), np.zeros(len(matrix))
    centre[places], used = model.problem.centre, places[model.projection.kept]
    if frame.family.least_squares:
        level, _, slopes[used] = model.coefficients()
    else:
        # The search's warm starts can hide separation, which a fresh fit reports.
        b = frame.coefficients(np.vstack([np.ones(frame.rows.used), matrix[used] - centre[used, None]]), finite)
        level, slopes[used] = float(b[0]), b[1:]
    return LinearPredictor(candidates.design.terms, level, centre, slopes, stable=True)
