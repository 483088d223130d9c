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
from batten.methods.method import Fit
from batten.methods.subset.cautions import choice_cautions, search_cautions
from batten.methods.subset.folds import cross_validate_search
from batten.methods.subset.request import SubsetRequest
from batten.methods.subset.terms import CandidateTerms, learn_pool
from batten.models.term_predictors import LinearPredictor
from batten.selection.folds import make_folds
from batten.selection.rules import Validation, lowest
from batten.selection.scores import information
from batten.solvers.subset.models import SubsetModel
from batten.solvers.subset.search import TimeLimit, search
from batten.solvers.subset.steps import TermMove, moves


@dataclass(kw_only=True)
class FittedSubset(Fit):
    """`subsets` has the terms of each size from 0 up, and `scores` their df, deviance and criteria. `steps` are in
    the order taken."""

    predictor: LinearPredictor
    pool: CandidateTerms
    subsets: list[tuple[int, ...]]
    scores: dict[str, Floats]
    steps: list[TermMove]
    validation: Validation | None
    size: int
    finished: bool


def fit_subset(request: SubsetRequest, table: Table) -> FittedSubset:
    budget, sample = TimeLimit(request.time_limit), model_frame(table, request)
    request.warn_of_unread(table, sample)
    pool, matrix = learn_pool(request.terms(table), sample)
    _require_feasible(request, sample, pool)
    folds = make_folds(request.folding, sample) if request.validates else []
    null = pool.null_model(matrix, sample.likelihood)
    if not np.isfinite([null.problem.level, null.deviance]).all():
        raise DataError("The weights or offsets are too uneven for even the intercept to be fitted. Rescale them.")
    variance = _inspect_all_terms(request, null, pool, sample.warnings)
    largest = min(request.max_size or len(pool.names), len(pool.names))
    own = TimeLimit(budget.left / 2) if folds else budget
    found, steps = _follow(search(request.kind, null, largest, own), request.kind != "exhaustive")
    subsets, (df, deviance) = list(found)[: largest + 1], np.array(list(found.values())).T
    scores = {name: values[: largest + 1] for name, values in _scores(df, deviance, variance, sample).items()}
    validation, finished = None, not own.spent
    if folds:
        validation, all_folds = cross_validate_search(
            request.kind, pool, matrix, sample, folds, len(subsets) - 1, budget
        )
        finished &= all_folds
    size, n = _choose(request, scores, validation, own.spent), sample.rows.used
    predictor = _refit(null.add(*subsets[size]), pool, matrix, sample)
    sample.warnings.extend(
        choice_cautions(request.rule, size, int(df[size]), deviance[size], len(subsets) - 1, len(pool.names), n)
    )
    sample.warnings.extend(search_cautions(request, deviance, finished))
    return FittedSubset(
        frame=sample,
        predictor=predictor,
        deviance=float(deviance[size]),
        df=float(df[size]),
        pool=pool,
        subsets=subsets,
        scores=scores,
        steps=steps,
        validation=validation,
        size=size,
        finished=finished,
    )


def _require_feasible(request: SubsetRequest, sample: ModelFrame, pool: CandidateTerms) -> None:
    require_varying_response(request.y, sample)
    p = len(pool.columns)
    if request.kind == "exhaustive" or (request.kind == "backward" and not request.family.least_squares):
        what = "an exhaustive search" if request.kind == "exhaustive" else f"a {request.family} backward search"
        limits.require(p, limits.SEARCH_COLUMNS, f"columns for {what}", "Set 'search' to 'forward'.")
    what = "as the smaller of a subset search's rows and columns"
    limits.require(min(p, sample.rows.used), limits.MODEL_COLUMNS, what, "Use fewer terms, or 'fits/path'.")
    if request.size is not None and request.size > len(pool.names):
        raise DataError(f"'size' is {request.size:,}, but the search has {counted(len(pool.names), 'usable term')}.")


def _inspect_all_terms(
    request: SubsetRequest, null: SubsetModel, pool: CandidateTerms, warnings: list[Notice]
) -> float:
    """The Gaussian variance that the model with every term leaves, or NaN."""
    wide = len(pool.columns) > limits.MODEL_COLUMNS
    full = None if wide else null.add(*range(len(pool.names)))
    if full is None or full.residual_df < 1:
        if request.kind == "backward" or request.rule == "cp":
            what = "A backward search starts from" if request.kind == "backward" else "Cp takes its variance from"
            way_out = "Set 'search' to 'forward'" if request.kind == "backward" else "Set 'select' to 'cv-min'"
            raise DataError(
                f"{what} the model with every term, and its {counted(len(pool.columns), 'column')} and intercept are "
                f"too many for {counted(null.residual_df + 1, 'row')}. {way_out}, or use fewer terms."
            )
        return np.nan
    if aliased := np.unique(full.projection.of.owners[full.projection.aliased]).tolist():
        message = (
            f"Some or all of {listed([pool.names[t] for t in aliased])} is a combination of earlier columns. "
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


def _scores(df: Floats, deviance: Floats, variance: float, sample: ModelFrame) -> dict[str, Floats]:
    aic, bic = (information(sample, deviance, df, name) for name in ("aic", "bic"))
    return {
        "df": df,
        "deviance": deviance,
        "aic": aic,
        "bic": bic,
        "cp": deviance / variance - sample.rows.used + 2 * df,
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


def _refit(model: SubsetModel, pool: CandidateTerms, matrix: Floats, sample: ModelFrame) -> LinearPredictor:
    places, centre, slopes = pool.columns, np.zeros(len(matrix)), np.zeros(len(matrix))
    centre[places], used = model.problem.centre, places[model.projection.kept]
    if sample.family.least_squares:
        level, _, slopes[used] = model.coefficients()
    else:
        # The search's warm starts can hide separation, which a fresh fit reports.
        b = sample.coefficients(np.vstack([np.ones(sample.rows.used), matrix[used] - centre[used, None]]))
        level, slopes[used] = float(b[0]), b[1:]
    return LinearPredictor(pool.design.terms, level, centre, slopes, stable=True)
