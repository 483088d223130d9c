"""`fits/subset`"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.variation import require_varying_response
from batten.errors import DataError, Notice, counted, listed
from batten.methods.method import Fitted
from batten.methods.predictors import ListRequest, prepare
from batten.methods.subset.folds import cross_validate
from batten.methods.subset.result import ChosenSubset, Subset, SubsetFit, SubsetRule, SubsetStep, SubsetValidation
from batten.methods.subset.terms import CandidateTerms, learn_pool
from batten.models.equation import Equation
from batten.models.predicting import predict
from batten.models.predictors import LinearPredictor
from batten.selection.folds import make_folds
from batten.solvers.glm.least_squares import LinearProblem
from batten.solvers.subset.models import SubsetModel
from batten.solvers.subset.search import Search, TimeLimit, search
from batten.solvers.subset.steps import moves


class SubsetRequest(ListRequest):
    """Give at most one of `select` and `size`."""

    search: Search | None = Field(
        None, description="Default: exhaustive. Logistic and Poisson models have forward (their default) and backward."
    )
    select: Literal["bic", "aic", "cp", "cv-min", "cv-1se"] | None = Field(None, description="Default: bic.")
    size: int | None = Field(None, ge=0, strict=True, description="Chooses the subset with this many terms.")
    max_size: int | None = Field(None, ge=1, strict=True, description="The largest size to look for.")
    time_limit: float = Field(
        30, gt=0, le=limits.SEARCH_SECONDS, strict=True, description="Seconds, after which the best so far is returned."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.at_most_one("select", "size")
        if self.family != "gaussian" and self.search in ("exhaustive", "swap"):
            raise ValueError(f"The {self.search} 'search' is for the gaussian family. Use 'forward' or 'backward'.")
        if self.family != "gaussian" and self.select == "cp":
            raise ValueError("'select' of 'cp' is for the gaussian family. Use 'aic', which is its counterpart.")
        if self.size is not None and self.max_size is not None and self.size > self.max_size:
            raise ValueError("'size' is above 'max_size'. Lower it, or leave 'max_size' out.")
        return self

    @property
    def kind(self) -> Search:
        return self.search or ("exhaustive" if self.family == "gaussian" else "forward")

    @property
    def rule(self) -> SubsetRule:
        return "size" if self.size is not None else self.select or "bic"

    @property
    def validates(self) -> bool:
        return self.cv is not None or self.rule.startswith("cv")


class _Found(NamedTuple):
    terms: tuple[int, ...]
    df: int
    deviance: float


def fit(request: SubsetRequest, table: Table) -> Fitted:
    budget = TimeLimit(request.time_limit)
    sample, new = prepare(request, table)
    pool, matrix = learn_pool(request.terms(table), sample)
    _require_feasible(request, sample, pool)
    folds = make_folds(request.folding, sample) if request.validates else []
    null = pool.null_model(matrix, sample.likelihood)
    if not np.isfinite([null.deviance, null.problem.level]).all():
        raise DataError("The weights or offsets are too uneven for even the intercept to be fitted. Rescale them.")
    variance = _inspect_all_terms(request, null, pool, sample.warnings)

    largest = min(request.max_size or len(pool.names), len(pool.names))
    own = TimeLimit(budget.left / 2) if folds else budget
    found, steps = _follow(search(request.kind, null, largest, own), pool, request.kind != "exhaustive")
    sizes, cv, finished = _score(found[: largest + 1], variance, pool, sample), None, not own.spent
    if folds:
        cv, all_folds = cross_validate(request.kind, pool, matrix, sample, folds, len(sizes) - 1, budget)
        finished &= all_folds
    size = _choose(request, sizes, cv, own.spent)
    predictor, chosen = _refit(request.rule, sizes[size], null.add(*found[size].terms), pool, matrix, sample)
    sample.warnings.extend(_choice_cautions(chosen, len(sizes) - 1, len(pool.names), sample.rows.used))
    sample.warnings.extend(_search_cautions(request, found, finished))
    result = SubsetFit(
        **sample.common(),
        search=request.kind,
        proved=request.kind == "exhaustive" and finished,
        term_names=pool.names,
        sizes=sizes,
        steps=steps,
        cv=cv,
        chosen=chosen,
        deviance=chosen.deviance,
    )
    if new is not None:
        result.predictions = predict(Equation(predictor), new, request.family, result.warnings)
    return Fitted(result, Equation(predictor), df=chosen.df)


def _require_feasible(request: SubsetRequest, sample: ModelFrame, pool: CandidateTerms) -> None:
    require_varying_response(request.y, sample)
    p = len(pool.columns)
    if request.kind == "exhaustive" or (request.kind == "backward" and request.family != "gaussian"):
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
    return (full.deviance or np.nan) / full.residual_df if request.family == "gaussian" else np.nan


def _follow(
    models: Iterable[SubsetModel], pool: CandidateTerms, stepwise: bool
) -> tuple[list[_Found], list[SubsetStep] | None]:
    """What a search found, from size 0 up, and its steps in the order taken."""
    found, last = [], None
    steps: list[SubsetStep] = []
    for model in models:
        found.append(_Found(model.terms, model.df, model.deviance))
        if stepwise and last:
            steps += [SubsetStep(**move._asdict() | {"term": pool.names[move.term]}) for move in moves(last, model)]
        last = model
    return sorted(found, key=lambda one: len(one.terms)), steps if stepwise else None


def _score(found: list[_Found], variance: float, pool: CandidateTerms, sample: ModelFrame) -> list[Subset]:
    df, deviance = np.array([one.df for one in found], dtype=float), np.array([one.deviance for one in found])
    aic, bic = (sample.likelihood.information(deviance, df, name) for name in ("aic", "bic"))
    cp = deviance / variance - sample.rows.used + 2 * df
    return [
        Subset(
            size=size,
            term_names=[pool.names[t] for t in one.terms],
            df=one.df,
            deviance=one.deviance,
            rss=one.deviance if sample.likelihood.family == "gaussian" else None,
            aic=aic[size],
            bic=bic[size],
            cp=cp[size],
        )
        for size, one in enumerate(found)
    ]


def _choose(request: SubsetRequest, sizes: list[Subset], cv: SubsetValidation | None, hurried: bool) -> int:
    if request.size is not None:
        if request.size >= len(sizes):
            cause = "the time ran out. Raise 'time_limit'" if hurried else "the rows allow no more. Lower it"
            raise DataError(f"'size' is {request.size:,}, but the search ended at size {len(sizes) - 1:,}: {cause}.")
        return request.size
    if cv is not None and request.rule.startswith("cv"):
        return cv.size_min if request.rule == "cv-min" else cv.size_1se
    scores = np.array([getattr(one, request.rule) for one in sizes], dtype=float)
    # Ties go to the smaller size. A term that adds no df changes the score only by rounding.
    best = sizes[int(np.argmin(scores))]
    return next(
        one.size for one in sizes if one.df == best.df and (one.deviance or 0.0) <= (best.deviance or 0.0) * (1 + 1e-9)
    )


def _search_cautions(request: SubsetRequest, found: list[_Found], finished: bool) -> Iterator[Notice]:
    if not finished:
        outcome = {
            "exhaustive": "better subsets than those found so far may exist",
            "forward": "it stopped short of the larger sizes",
            "backward": "its later steps dropped the term with the least Wald statistic",
            "swap": "it left swaps or sizes untried",
        }[request.kind]
        where = ", on all the rows or in a fold" if request.validates else ""
        message = f"The search reached its 'time_limit' of {request.time_limit:g} s{where}, so {outcome}."
        yield Notice(code="time-limit", message=message)
    if request.kind == "backward" and request.family == "binomial" and len(found) > 2 and found[-2].deviance == 0:
        message = (
            "The largest models all separate the two classes, so the first terms were dropped by their order in 'x' "
            "and not by their worth. A forward search does not pass through those models."
        )
        yield Notice(code="separation", message=message)
    if request.kind != "exhaustive" and len(found) > 1:
        message = "Each step is the best of many on the same rows, so its Z-score, F and p-value are optimistic."
        yield Notice(code="after-selection", message=message)


def _choice_cautions(chosen: ChosenSubset, largest: int, terms: int, n: int) -> Iterator[Notice]:
    if chosen.by in ("aic", "bic", "cp") and 2 * (chosen.df - 1) > n and chosen.size < terms:
        message = (
            f"The rule {chosen.by} chose {chosen.df:,} coefficients for {n:,} rows. With so many to pick from, a "
            "search can fit noise. Choose by cross-validation instead."
        )
        yield Notice(code="at-boundary", message=message)
    elif chosen.by != "size" and chosen.size == largest < terms and chosen.deviance:
        message = f"The rule {chosen.by} chose the largest size searched, so a larger one may be better still."
        yield Notice(code="at-boundary", message=message)


def _refit(
    rule: SubsetRule, subset: Subset, model: SubsetModel, pool: CandidateTerms, matrix: Floats, sample: ModelFrame
) -> tuple[LinearPredictor, ChosenSubset]:
    design, places = pool.design, pool.columns
    centre, slopes = np.zeros(len(matrix)), np.zeros(len(matrix))
    centre[places] = model.problem.centre
    if sample.likelihood.family == "gaussian":
        level, kept, values = model.coefficients()
        slopes[places[kept]] = values
    else:
        # The search's warm starts can hide separation, which a fresh fit reports.
        used = places[model.projection.kept]
        columns = np.vstack([np.ones(sample.rows.used), matrix[used] - centre[used, None]])
        linear = LinearProblem(columns, sample.likelihood).fit(np.arange(len(columns)))
        sample.report(linear.outcome)
        level, slopes[used] = float(linear.coefficients[0]), linear.coefficients[1:]
    constant, shown = design.shown(slopes)
    own = [places[j] for term in model.terms for j in model.projection.of.span(term)]
    chosen = ChosenSubset(
        **dict(subset),
        by=rule,
        intercept=level - float(centre @ slopes) + constant,
        coefficients={design.names[j]: shown[j] for j in own},
    )
    return LinearPredictor(design.terms, level, centre, slopes, stable=True), chosen
