"""Each fit is made again without each fold, tuning and all, and predicts that fold."""

from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.table import Table
from batten.design.frame.classes import with_levels
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.errors import BattenError, ClusterError, DataError, Notice, counted, distinct, listed
from batten.executor import fan_out
from batten.families.likelihood import Likelihood
from batten.methods.compare.folds import confined, scoring_folds, tuned_under
from batten.methods.compare.forecasts import Forecast, Forecasts, forecast, null_forecast
from batten.methods.compare.request import CompareRequest, Entry
from batten.methods.compare.responses import Response, read_responses
from batten.methods.compare.times import TimeForecasts, log_hazards
from batten.methods.list_request import ListRequest
from batten.progress import reserve, stage
from batten.results.common import NoiseUsed


@dataclass(frozen=True)
class HeldOutFit:
    """`null` is of the model with no predictor, in the same family."""

    forecasts: Forecasts
    null: Forecasts
    df: float
    seconds: float
    warnings: list[Notice]


class FittedComparison(NamedTuple):
    """`scored` marks the rows that every fit could predict."""

    frame: ModelFrame
    scored: Flags
    outcomes: dict[str, HeldOutFit | BattenError]
    noise: NoiseUsed


def compare(request: CompareRequest, table: Table) -> FittedComparison:
    entries = [_with_predictors(entry, request, table) for entry in request.fits]
    frame = model_frame(table, request.model_copy(update={"fits": entries}))
    responses = read_responses(request, frame)
    predictors = list(dict.fromkeys(name for entry in entries for name in entry.request.predictors(table)))
    dependence, folds = scoring_folds(request, frame, predictors)
    if frame.rows.filled:
        entries = [
            one.model_copy(update={"request": one.request.model_copy(update={"missing": "fill"})}) for one in entries
        ]
    if frame.source is not None and (frame.rows.filled or not request.noise.plain):
        # Each fit fills its own holes, and looks for its own noise among the columns that it does not read.
        frame = replace(frame, table=table.take(frame.source[1]), source=None)
    outcomes, each = list[HeldOutFit | BattenError](), reserve(0.98) / len(entries)
    for entry in entries:
        with stage(each):
            own, tuned = responses[entry.request.family.name], tuned_under(dependence, entry, frame.table)
            outcomes.append(own if isinstance(own, BattenError) else _try(tuned, own, frame.table, folds))
    trials = [one for one in outcomes if isinstance(one, HeldOutFit)]
    if not trials:
        assert isinstance(outcomes[0], BattenError)
        raise outcomes[0]
    scored = _scorable(trials, frame)
    if sum(bool(scored[rows].any()) for rows in folds) < 2:
        raise DataError("Too few held-out rows can be predicted by every fit. Leave out categories with rare levels.")
    return FittedComparison(frame, scored, dict(zip(request.names, outcomes, strict=True)), dependence.used)


def _with_predictors(entry: Entry, request: CompareRequest, table: Table) -> Entry:
    """Default predictors leave out the columns that make the comparison's folds. If those keep groups together, so
    do the random folds that tune a fit."""
    own = entry.request
    if not isinstance(own, ListRequest):
        return entry
    x, taken = own.x, own.fold_columns
    if x is None:
        x = [term for term in own.model_copy(update={"cv": request.cv}).terms(table) if term not in taken]
    return entry.model_copy(update={"request": own.model_copy(update={"x": x}).keeping_together(request.cv.group)})


def _leave_out(shared: tuple[Entry, Likelihood, Table, list[Ints]], fold: int) -> tuple[Forecast, bool]:
    """What the fit without the fold says of it, and whether that fit failed to converge."""
    entry, own, table, folds = shared
    rest = np.delete(np.arange(table.rows), folds[fold])
    try:
        fitted = entry.fitter.fit(entry.request, table.take(rest))
    except DataError as error:
        raise DataError(f"Without fold {fold + 1}: {error.detail}") from None

    filling = fitted.filling(entry.request, fitted.predictor.columns)

    def link_of(rows: Ints) -> Floats:
        some = filling.filled(table.take(rows))
        return log_hazards(fitted.predictor, some) if own.family.censored else fitted.predictor.link(some)

    return forecast(fitted, link_of, own, rest, folds[fold]), fitted.frame.warned("not-converged")


def _try(entry: Entry, response: Response, table: Table, folds: list[Ints]) -> HeldOutFit | BattenError:
    own = response.rows
    try:
        # A fold's rows might meet the classes in another order.
        entry = entry.model_copy(update={"request": with_levels(entry.request, table)[0]})
        began = perf_counter()
        with stage(reserve(1 / (1 + len(folds)))):
            whole = entry.fitter.fit(entry.request, table)
        seconds = perf_counter() - began
        found = fan_out(_leave_out, (entry, own, table, folds), range(len(folds)), 1.0, seconds * len(folds))
    except ClusterError:
        raise
    except BattenError as error:
        return error
    kind = TimeForecasts if own.family.censored else Forecasts
    forecasts = kind(response, folds, [one for one, _ in found])
    troubled = sum(trouble for _, trouble in found)
    if (lost := int(forecasts.lost.sum())) > table.rows / 2:
        read = [
            name for name in (*entry.request.predictors(table), entry.request.y) if confined(table, name, folds).any()
        ]
        cause = f", since their levels of {listed(read)} occur in no other fold" if read else ""
        advice = " Use other folds." if entry.request.y in read else " Leave that out of 'x'." if read else ""
        return DataError(f"It cannot predict {lost:,} of {table.rows:,} held-out rows{cause}.{advice}")
    message = f"The fit did not converge in {counted(troubled, 'fold')}."
    unsettled = [Notice(code="not-converged", message=message)] if troubled else []
    null = kind(response, folds, [null_forecast(own, rows) for rows in folds])
    warnings = [one for one in whole.warnings if one.code != "values-filled"]
    return HeldOutFit(forecasts, null, whole.df, seconds, distinct([*response.warnings, *warnings, *unsettled]))


def _scorable(trials: list[HeldOutFit], frame: ModelFrame) -> Flags:
    scored = np.asarray(~np.any([trial.forecasts.lost for trial in trials], axis=0))
    if not scored.all():
        what = "a class or a level" if frame.family.categorical else "a level"
        message = (
            f"No fit is scored on {counted(int((~scored).sum()), 'row')} that some fit cannot predict from the other "
            f"folds, as when {what} occurs in one fold only."
        )
        frame.warn("unseen-level", message)
    return scored
