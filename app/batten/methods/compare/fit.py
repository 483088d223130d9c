"""`compare`: each fit is made again without each fold, tuning and all, and scored on that fold."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.errors import BattenError, ClusterError, DataError, Notice, counted, listed
from batten.executor import fan_out
from batten.methods.compare.request import CompareRequest, Entry
from batten.methods.compare.result import Baseline, Contestant, HeldOut, Ranking, Score
from batten.methods.predictors import ListRequest
from batten.progress import reserve, stage
from batten.results.common import Problem
from batten.selection.folds import make_folds, summarise
from batten.solvers.glm.least_squares import null_level


@dataclass(frozen=True)
class _HeldOutFit:
    """`links` has each row's, from the fit that left it out."""

    links: Floats
    df: float
    seconds: float
    warnings: list[Notice]


def compare(request: CompareRequest, table: Table) -> Ranking:
    entries = [_with_predictors(entry, request, table) for entry in request.fits]
    read = [column for entry in entries for column in entry.fitter.columns(entry.request, table)]
    sample = model_frame(table, request, list(dict.fromkeys(read)), request.cv.columns)
    folds = make_folds(request.cv, sample)
    outcomes, each = [], reserve(0.98) / len(entries)
    for entry in entries:
        with stage(each):
            outcomes.append(_try(entry, sample, folds))
    trials = {name: one for name, one in zip(request.names, outcomes, strict=True) if isinstance(one, _HeldOutFit)}
    if not trials:
        assert isinstance(outcomes[0], BattenError)
        raise outcomes[0]
    scored = _scorable(list(trials.values()), sample)
    held = [rows[scored[rows]] for rows in folds if scored[rows].any()]
    if len(held) < 2:
        raise DataError("Too few held-out rows can be predicted by every fit. Leave out categories with rare levels.")
    likelihood = sample.likelihood
    weights = np.array([likelihood.w[rows].sum() for rows in held])

    def deviances(links: Floats) -> Floats:
        each = likelihood.w * likelihood.unit_deviances(links)
        return np.array([each[rows].sum() for rows in held])

    def summary(totals: Floats) -> HeldOut:
        mean, se = summarise(totals[:, None], weights)
        return HeldOut(mean=mean[0], se=se[0], folds=(totals / weights).tolist())

    totals = {name: deviances(trial.links) for name, trial in trials.items()}
    order = sorted(totals, key=lambda name: float(np.nan_to_num(totals[name].sum(), nan=np.inf)))
    fits = []
    for name, entry, outcome in zip(request.names, entries, outcomes, strict=True):
        fits.append(Contestant(name=name, method=entry.method))
        if isinstance(outcome, BattenError):
            fits[-1].error = Problem.of(outcome)
            continue
        fits[-1].score = Score(
            rank=order.index(name) + 1,
            held_out=summary(totals[name]),
            difference=summary(totals[name] - totals[order[0]]),
            df=outcome.df,
            seconds=outcome.seconds,
            warnings=[warning for warning in outcome.warnings if warning not in sample.warnings],
        )
    plain = deviances(_null_links(sample, folds))
    null = Baseline(**dict(summary(plain)), difference=summary(plain - totals[order[0]]))
    return Ranking(**sample.common(), folds=len(held), best=order[0], null=null, fits=fits)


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
    troubled = any(warning.code == "not-converged" for warning in fitted.result.warnings)
    return fitted.equation.predictor.link(table.take(folds[fold])), troubled


def _try(entry: Entry, sample: ModelFrame, folds: list[Ints]) -> _HeldOutFit | BattenError:
    table, links = sample.table, np.empty(sample.table.rows)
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
        read = [name for name in entry.fitter.columns(entry.request, table) if _unseen(table, name, folds)]
        cause = f", since their levels of {listed(read)} occur in no other fold. Leave that out of 'x'" if read else ""
        return DataError(f"It cannot predict {lost:,} of {table.rows:,} held-out rows{cause}.")
    message = f"The fit did not converge in {counted(len(troubled), 'fold')}."
    warnings = whole.result.warnings + ([Notice(code="not-converged", message=message)] if troubled else [])
    return _HeldOutFit(links, whole.df, seconds, warnings)


def _unseen(table: Table, name: str, folds: list[Ints]) -> bool:
    """Whether some label of this column is confined to one fold."""
    if name not in table.labels:
        return False
    return bool((np.bincount(np.concatenate([np.unique(table.labels[name].codes[rows]) for rows in folds])) == 1).any())


def _scorable(trials: list[_HeldOutFit], sample: ModelFrame) -> Flags:
    scored = np.asarray(~np.isnan([trial.links for trial in trials]).any(axis=0))
    if not scored.all():
        message = (
            f"No fit is scored on {counted(int((~scored).sum()), 'row')} that some fit cannot predict from the other "
            "folds, as when a level occurs in one fold only."
        )
        sample.warnings.append(Notice(code="unseen-level", message=message))
    return scored


def _null_links(sample: ModelFrame, folds: list[Ints]) -> Floats:
    links = np.empty(sample.table.rows)
    for rows in folds:
        rest = sample.likelihood.take(np.delete(np.arange(len(links)), rows))
        links[rows] = null_level(rest)
    return links
