"""A first Cox model, for a table that has a time with a status."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten.data.describe import Column
from batten.data.table import Table, label_of
from batten.design.frame.censoring import TimedStatus
from batten.errors import DataError, quoted
from batten.families import FOR_TIMES
from batten.server.service.examples import Suggestion
from batten.server.service.suggest_covariates import Covariates, subject_of
from batten.server.service.suggest_family import SAMPLE
from batten.server.service.suggest_times import guess_event, pairs_in

_CV_CELLS = 500_000


def suggest_cox(
    dataset_id: str, columns: Sequence[Column], table: Table, y: str | None, by_path: bool, wanted: bool
) -> Suggestion | None:
    """`y` may be the time or the status. If a Cox model is `wanted`, any pair will do whose values allow it."""
    pairs = [one for one in pairs_in(columns, table, y) if wanted or one.likely]
    if not pairs:
        if wanted:
            lack = "The table has no such pair" if y is None else f"{quoted(y)} is in no such pair"
            raise DataError(f"A Cox model needs a column of times, and a status with a few values. {lack}.")
        return None
    pair, (event, events) = pairs[0], guess_event(table, pairs[0])
    others = [one for one in pairs_in(columns, table, None) if one.likely] if y or wanted else pairs
    covariates = _covariates(table, pair, label_of(event), others)
    x = [c["name"] for c in covariates.candidates(columns)] if by_path else covariates.terms(columns)
    if not x and not wanted:
        return None
    request: dict[str, Any] = {"data": dataset_id, "family": FOR_TIMES.name, "y": pair.time, "status": pair.status}
    request |= {"event": event, "x": x} | ({"start": pair.start} if pair.start else {})
    request |= {"origin": pair.origin} if pair.origin else {}
    if subject := subject_of(columns, table):
        request["noise"] = {"subject": {"column": subject}}
    if by_path and len(x) * table.rows <= _CV_CELLS:
        request["cv"] = {}
    time = f"{pair.origin} to {pair.time}" if pair.origin else pair.time
    reason = f"{time} looks like a time of follow-up, and {pair.status} says whether it ended in an event."
    return Suggestion(method="path" if by_path else "additive", request=request, reason=reason, events=events)


def _covariates(table: Table, pair: TimedStatus, event: str, others: Sequence[TimedStatus]) -> Covariates:
    rows = np.flatnonzero(~table.missing(pair.columns))
    few = table.take(rows[:: 1 + len(rows) // SAMPLE])
    levels, codes = few.levels(pair.status)
    events = np.array([label_of(one) == event for one in levels])[codes]
    outcomes = {name for one in (pair, *others) for name in (one.time, one.status, one.start) if name}
    return Covariates(few, pair, events, outcomes)
