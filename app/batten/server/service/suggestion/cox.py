"""A first Cox model, for a table that has a time with a status."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from batten.data.table import Table, label_of
from batten.design.frame.censoring import TimedStatus
from batten.errors import DataError, quoted
from batten.families import FOR_TIMES
from batten.server.service.suggestion import names
from batten.server.service.suggestion.covariates import Covariates, subject_of
from batten.server.service.suggestion.follow_up import guess_event, pairs_in
from batten.server.service.suggestion.glance import SAMPLE
from batten.server.service.suggestion.reading import LikelyFit, SuggestionQuery
from batten.server.service.suggestion.roles import Roles

_CV_CELLS = 500_000


def suggest_cox(roles: Roles, asked: SuggestionQuery) -> tuple[list[LikelyFit], bool]:
    """And whether they come first. `y` may be the time or the status. If a Cox model is wanted, any pair will do whose
    values allow it."""
    columns, y, wanted = [c.column for c in roles.all.values()], asked.y, asked.wants_times
    possible = pairs_in(columns, roles.table, y)
    if not (pairs := [one for one in possible if wanted or one.likely]):
        if wanted:
            lack = "The table has no such pair" if y is None else f"{quoted(y)} is in no such pair"
            raise DataError(f"A Cox model needs a column of times, and a status with a few values. {lack}.")
        offered = (_cox(roles, one, [], False) for one in possible if not y and _laid_out_as_follow_up(roles, one))
        return [one for one in islice(offered, 1) if one.request["x"]], False
    every = [one for one in pairs_in(columns, roles.table, None) if one.likely] if y or wanted else pairs
    first = _cox(roles, pairs[0], every, asked.method == "path")
    if y or asked.method or not first.request["x"]:
        return ([first], True) if wanted or first.request["x"] else ([], False)
    others = [_cox(roles, one, every, False) for one in every[1:3] if one.status != pairs[0].status]
    if len((path := _cox(roles, pairs[0], every, True)).request["x"]) > 2:
        others.append(path)
    return [first, *(one for one in others if one.request["x"])], True


def _laid_out_as_follow_up(roles: Roles, pair: TimedStatus) -> bool:
    """A number with a tail to the right, and then a code that goes with it. So is much else, and it is only offered."""
    time, status, order = roles.all[pair.time], roles.all[pair.status], list(roles.all)
    beside = order.index(pair.status) == order.index(pair.time) + 1 and status.number and status.distinct <= 3
    if not beside or time in roles.identifiers or names.setting(status.name) or status.designed or time.distinct < 15:
        return False
    low, middle, high = np.nanquantile(time.values, [0.02, 0.5, 0.98])
    return bool(low < middle / 4 and high > 1.8 * middle)


def _cox(roles: Roles, pair: TimedStatus, every: Sequence[TimedStatus], by_path: bool) -> LikelyFit:
    table, (event, events) = roles.table, guess_event(roles.table, pair)
    covariates = _covariates(table, pair, label_of(event), every)
    columns = [c.column for c in roles.all.values() if c not in roles.identifiers]
    x = [c["name"] for c in covariates.candidates(columns)] if by_path else covariates.terms(columns)
    request: dict[str, Any] = {"family": FOR_TIMES.name, "y": pair.time, "status": pair.status}
    request |= {"event": event, "x": x} | ({"start": pair.start} if pair.start else {})
    request |= {"origin": pair.origin} if pair.origin else {}
    if subject := subject_of([c.column for c in roles.all.values()], table):
        request["noise"] = {"subject": {"column": subject}}
    if by_path and len(x) * table.rows <= _CV_CELLS:
        request["cv"] = {}
    time = f"{pair.origin} to {pair.time}" if pair.origin else pair.time
    why = f"{time} looks like a time of follow-up, and {pair.status} says whether it ended in an event."
    title = f"Which columns predict {pair.status}" if by_path else f"Time to {pair.status}"
    method = "path" if by_path else "additive"
    return LikelyFit(method=method, request=request, title=title, why=why, reason=why, events=events)


def _covariates(table: Table, pair: TimedStatus, event: str, others: Sequence[TimedStatus]) -> Covariates:
    rows = np.flatnonzero(~table.missing(pair.columns))
    few = table.take(rows[:: 1 + len(rows) // SAMPLE])
    levels, codes = few.levels(pair.status)
    events = np.array([label_of(one) == event for one in levels])[codes]
    outcomes = {name for one in (pair, *others) for name in (one.time, one.status, one.start) if name}
    return Covariates(few, pair, events, outcomes)
