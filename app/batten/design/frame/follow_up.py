"""The time, status, entry and strata of a model of the time to an event, read from its table and checked."""

import re
from collections.abc import Sequence

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.table import Cell, Table, label_of, places_of
from batten.design.frame.elapsed import elapsed
from batten.design.frame.request import FitRequest
from batten.errors import BattenError, ColumnError, DataError, Notice, counted, hint, listed, quoted
from batten.families.partial_likelihood import PartialLikelihood
from batten.families.risk_sets import FollowUp

# Times that were worked out by subtraction differ by this much of themselves, and are still ties.
SAME_TIME = 1e-9
_FEW_EVENTS, _WIDEST_OFFSET = 10, 30
_EVENT = re.compile(r"1|t|true|y|yes|event|dead|died|death|deceased|fail(ed|ure)?|relapsed?|recurr(ed|ence)", re.I)
_OPPOSITE = re.compile(r"cens|alive|surviv|lost", re.I)


def likely_event(table: Table, name: str) -> tuple[Cell, bool]:
    """The value of a status column that marks an event, if one suggests itself, and whether that is beyond doubt."""
    levels: Sequence[Cell] = table.labels[name].levels if name in table.labels else table.levels(name)[0]
    if name in table.labels:
        found = [] if list(levels) == ["1", "2"] else [one for one in levels if _EVENT.fullmatch(str(one))]
    else:
        # R's own data use 1 for censored and 2 for an event, and others use them the other way round.
        found = [] if levels == [1, 2] or (1 not in levels and levels != [0]) else [1.0]
    if len(found) != 1:
        return None, False
    return found[0], len(levels) <= 2 and not (_OPPOSITE.search(name) and len(label_of(found[0])) <= 4)


def read_status(table: Table, request: FitRequest) -> tuple[Flags, Cell, list[Notice]]:
    name = str(request.status)
    if name in table.remarks:
        raise ColumnError(table.remarks[name])
    (levels, codes), (event, sure) = table.levels(name), likely_event(table, name)
    labels = [label_of(level) for level in levels]
    if request.event is None and event is None:
        raise BattenError(
            f"Column {quoted(name)} holds {listed(labels)}, and which marks an event is in doubt. "
            "Name it as 'event': the rest are censored."
        )
    wanted = label_of(event if request.event is None else request.event)
    matches = places_of(wanted, labels)
    if not matches:
        raise DataError(
            f"There are no events: {quoted(name)} is {quoted(wanted)} in none of the rows used, so all are censored. "
            f"If another value marks an event, name it as 'event'. {hint(wanted, labels)}"
        )
    others = [one for one in labels if one != labels[matches[0]]]
    message = (
        f"In {quoted(name)}, {quoted(wanted)} was taken for an event and {listed(others)} for censoring. "
        "If that is wrong, set 'event'."
    )
    doubts = [Notice(code="event-assumed", message=message)] if request.event is None and not sure and others else []
    return codes == matches[0], levels[matches[0]], doubts


def timeless_rows(table: Table, request: FitRequest) -> dict[str, Flags]:
    """Those that are never at risk, by the cause."""
    if request.start is None:
        return {}
    stop, start = elapsed(table, request.y, request.origin), elapsed(table, request.start, request.origin, "start")
    found = {"stop as they start": np.abs(stop - start) <= 2 * SAME_TIME * np.abs(stop)}
    if request.until is not None:
        found[f"start at {request.until:g} or later"] = (start >= request.until * (1 - 2 * SAME_TIME)) & (start < stop)
    return found


def _without_rounding(times: Floats) -> Floats:
    """Each is the least of those that it ties with."""
    known = np.sort(times, axis=None)
    apart = np.diff(known) > SAME_TIME * np.abs(known[1:])
    if (apart | (np.diff(known) == 0)).all():
        return times
    kept = known[np.append(True, apart)]
    return np.asarray(kept[np.searchsorted(kept, times, "right") - 1])


def strata_of(table: Table, columns: Sequence[str]) -> Ints:
    """Each row's place among the combinations of these columns' values that occur."""
    codes = np.zeros(table.rows, np.int64)
    for name in columns:
        levels, own = table.levels(name)
        codes = np.unique(codes * len(levels) + own, return_inverse=True)[1]
    return codes


def stratum_labels(table: Table, columns: Sequence[str], strata: Ints) -> list[tuple[str, ...]]:
    firsts = table.take(np.unique(strata, return_index=True)[1], columns)
    return list(zip(*(map(label_of, firsts.cells(name)) for name in columns), strict=True)) or [()]


def read_follow_up(table: Table, request: FitRequest) -> FollowUp:
    stop, strata = elapsed(table, request.y, request.origin), strata_of(table, request.strata_columns)
    for row in np.flatnonzero(stop < 0)[:1]:
        found = f"{stop[row]:g}" if request.origin is None else f"before {quoted(request.origin)}"
        raise DataError(
            f"A time cannot be negative, but {quoted(request.y)} is {found} in row {table.places(row) + 1:,}. "
            "Mend it, or leave such rows out with 'where'."
        )
    if request.start is None:
        return FollowUp(_without_rounding(stop), None, strata)
    start = elapsed(table, request.start, request.origin, "start")
    for row in (late := np.flatnonzero(start > stop))[:1]:
        raise DataError(
            f"A row must start before it stops, but in {counted(len(late), 'row')} the 'start' is past the time. In "
            f"row {table.places(row) + 1:,}, {quoted(request.start)} is {start[row]:g} and {quoted(request.y)} is "
            f"{stop[row]:g}. Both count from one origin, so 'y' is no duration."
        )
    stop, start = _without_rounding(np.array([stop, start]))
    return FollowUp(stop, start, strata)


def _censored(follow: FollowUp, events: Flags, until: float) -> tuple[FollowUp, Flags]:
    """An event at that very time counts."""
    later = follow.stop > until * (1 + SAME_TIME)
    if not (events & ~later).any():
        raise DataError(
            f"There are no events by {until:g}: the first is at {follow.stop[events].min():g}. Raise 'until'."
        )
    last = max(until, follow.stop[~later].max())
    return FollowUp(np.where(later, last, follow.stop), follow.start, follow.strata), events & ~later


def read_events(
    table: Table, request: FitRequest, w: Floats, offset: Floats | None
) -> tuple[PartialLikelihood, Cell, list[Notice]]:
    follow, (events, event, warnings) = read_follow_up(table, request), read_status(table, request)
    if request.until is not None:
        follow, events = _censored(follow, events, request.until)
    if offset is not None and np.ptp(offset) > _WIDEST_OFFSET:
        raise DataError(
            f"The offset {quoted(str(request.offset))} spans {np.ptp(offset):g}, but it is added to the log hazard. "
            "For a known hazard ratio, give its logarithm."
        )
    rows = PartialLikelihood(request.family, events.astype(np.float64), w, offset, follow=follow)
    if not (np.bincount(rows.sets.components[~rows.sets.never]) > 1).any():
        cause = " Each stratum needs several rows, so stratify by a coarser column." * bool(request.strata)
        raise DataError(f"No event has another row at risk beside it, so there is nothing to compare.{cause}")
    if (count := int(events.sum())) < _FEW_EVENTS:
        message = f"The rows have only {counted(count, 'event')}, so the fit is uncertain."
        warnings.append(Notice(code="few-events", message=message))
    if len(empty := np.flatnonzero(np.bincount(follow.strata, events) == 0)):
        labels = stratum_labels(table, request.strata_columns, follow.strata)
        message = (
            f"There are no events where {' and '.join(map(quoted, request.strata_columns))} is "
            f"{listed([', '.join(labels[k]) for k in empty])}. Such a stratum adds nothing to the fit, and its risk is "
            "0 with no upper bound."
        )
        warnings.append(Notice(code="empty-stratum", message=message))
    return rows, event, warnings
