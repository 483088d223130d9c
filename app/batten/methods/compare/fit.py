"""Each fit is made again without each fold, tuning and all, and predicts that fold."""

from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.errors import BattenError, ClusterError, DataError, Notice, counted, listed
from batten.executor import fan_out
from batten.methods.compare.folds import confined, scoring_folds, tuned_under
from batten.methods.compare.request import CompareRequest, Entry
from batten.methods.list_request import ListRequest
from batten.progress import reserve, stage
from batten.results.common import NoiseUsed
from batten.solvers.glm.null_model import null_level


@dataclass(frozen=True)
class HeldOutFit:
    """`links` has each row's, from the fit that left it out."""

    links: Floats
    df: float
    seconds: float
    warnings: list[Notice]


class FittedComparison(NamedTuple):
    """`folds` hold only the rows that every fit could predict. `null_links` are the intercept-only model's."""

    frame: ModelFrame
    folds: list[Ints]
    outcomes: dict[str, HeldOutFit | BattenError]
    null_links: Floats
    noise: NoiseUsed


def compare(request: CompareRequest, table: Table) -> FittedComparison:
    entries = [_with_predictors(entry, request, table) for entry in request.fits]
    frame = model_frame(table, request.model_copy(update={"fits": entries}))
    predictors = list(dict.fromkeys(name for entry in entries for name in entry.request.predictors(table)))
    dependence, folds = scoring_folds(request, frame, predictors)
    if frame.source is not None and not request.noise.plain:
        # Each fit looks for its own noise, among the columns that it does not read.
        frame = replace(frame, table=table.take(frame.source[1]), source=None)
    outcomes, each = [], reserve(0.98) / len(entries)
    for entry in entries:
        with stage(each):
            outcomes.append(_try(tuned_under(dependence, entry, frame.table), frame, folds))
    trials = [one for one in outcomes if isinstance(one, HeldOutFit)]
    if not trials:
        assert isinstance(outcomes[0], BattenError)
        raise outcomes[0]
    scored = _scorable(trials, frame)
    held = [rows[scored[rows]] for rows in folds if scored[rows].any()]
    if len(held) < 2:
        raise DataError("Too few held-out rows can be predicted by every fit. Leave out categories with rare levels.")
    named = dict(zip(request.names, outcomes, strict=True))
    return FittedComparison(frame, held, named, _null_links(frame, folds), dependence.used)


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


def _leave_out(shared: tuple[Entry, Table, list[Ints]], fold: int) -> tuple[Floats, bool]:
    """The fold's links from the fit without it, and whether that fit failed to converge."""
    entry, table, folds = shared
    try:
        fitted = entry.fitter.fit(entry.request, table.take(np.delete(np.arange(table.rows), folds[fold])))
    except DataError as error:
        raise DataError(f"Without fold {fold + 1}: {error.detail}") from None
    return fitted.predictor.link(table.take(folds[fold])), fitted.frame.warned("not-converged")


def _try(entry: Entry, frame: ModelFrame, folds: list[Ints]) -> HeldOutFit | BattenError:
    table, links = frame.table, np.empty(frame.table.rows)
    try:
        began = perf_counter()
        with stage(reserve(1 / (1 + len(folds)))):
            whole = entry.fitter.fit(entry.request, table)
        seconds = perf_counter() - began
        found = fan_out(_leave_out, (entry, table, folds), range(len(folds)), 1.0, seconds * len(folds))
    except ClusterError:
        raise
    except BattenError as error:
        return error
    links[np.concatenate(folds)] = np.concatenate([own for own, _ in found])
    troubled = [fold for fold, (_, trouble) in enumerate(found) if trouble]
    if (lost := int(np.isnan(links).sum())) > table.rows / 2:
        read = [name for name in entry.request.predictors(table) if confined(table, name, folds).any()]
        cause = f", since their levels of {listed(read)} occur in no other fold. Leave that out of 'x'" if read else ""
        return DataError(f"It cannot predict {lost:,} of {table.rows:,} held-out rows{cause}.")
    message = f"The fit did not converge in {counted(len(troubled), 'fold')}."
    warnings = whole.warnings + ([Notice(code="not-converged", message=message)] if troubled else [])
    return HeldOutFit(links, whole.df, seconds, warnings)


def _scorable(trials: list[HeldOutFit], frame: ModelFrame) -> Flags:
    scored = np.asarray(~np.isnan([trial.links for trial in trials]).any(axis=0))
    if not scored.all():
        message = (
            f"No fit is scored on {counted(int((~scored).sum()), 'row')} that some fit cannot predict from the other "
            "folds, as when a level occurs in one fold only."
        )
        frame.warn("unseen-level", message)
    return scored


def _null_links(frame: ModelFrame, folds: list[Ints]) -> Floats:
    links = np.empty(frame.table.rows)
    for rows in folds:
        rest = frame.likelihood.take(np.delete(np.arange(len(links)), rows))
        links[rows] = null_level(rest)
    return links
