"""Times with a status, in a table that nobody has described.

Values say which columns could be such a pair. An amount beside any yes or no looks the same, so it takes names too, or
the mark of a study's end: many rows that stop at the longest time, with one status.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.blocks import BlockTable
from batten.data.table import Cell, Table
from batten.data.where import columns_tested
from batten.design.frame.elapsed import elapsed, is_dated
from batten.design.frame.follow_up_names import dates_hint, names_start, share_a_stem, status_hint, time_hint
from batten.design.frame.request import FitRequest
from batten.errors import Notice, quoted
from batten.families import FOR_TIMES

_SAMPLE, _CANDIDATES, _STATUSES, _ENOUGH, _DATES = 5_000, 20, 5, 5, 8


class TimedStatus(NamedTuple):
    """`closing` is the status of the rows that last to the study's end, if it has one."""

    time: str
    status: str
    start: str | None
    closing: Cell
    evidence: float
    origin: str | None = None

    @property
    def columns(self) -> list[str]:
        return list(filter(None, [self.time, self.status, self.origin]))

    def times(self, table: Table) -> Floats:
        return elapsed(table, self.time, self.origin)

    @property
    def likely(self) -> bool:
        return self.evidence >= _ENOUGH


def _some(table: Table, names: Sequence[str]) -> Table:
    """Runs of neighbouring rows from all through the table, none of which lacks a value."""
    rows = np.arange(table.rows)
    few = table.take(rows[rows // 100 % (1 + table.rows // _SAMPLE) == 0], names)
    return few.take(np.flatnonzero(~few.missing(names)))


def _could_be_status(levels: Sequence[Cell]) -> bool:
    return 2 <= len(levels) <= _STATUSES and all(isinstance(one, str) or one in range(10) for one in levels)


def _is_clock(time: Floats) -> bool:
    """Whether it counts rows, visits or the calendar's years, or was set by a design."""
    counts, steps = np.unique(time, return_counts=True)[1], np.diff(time)
    step = np.median(steps)
    ticking = step != 0 and np.isclose(steps, step, rtol=1e-3).mean() > 0.7
    return bool(ticking or 1 < counts.min() == counts.max() or (time.min() >= 1800 and time.max() <= 2100))


def _closing(time: Floats, codes: Ints) -> int | None:
    last: Flags = time == time.max()
    code = int(np.bincount(codes[last]).argmax())
    own = codes == code
    piled = last.sum() >= max(5, len(time) / 20) and own[last].mean() > 0.95 and own[~last].mean() < 0.5
    return code if piled else None


def _start_of(table: Table, time: str, starts: Sequence[str]) -> str | None:
    for name in (name for name in starts if name != time):
        start, stop = _some(table, [name, time]).block
        whole = len(start) and table.missing_count(name) <= table.rows / 10
        if whole and start.min() >= 0 and start.max() > 0 and (start <= stop).all() and (start < stop).mean() > 0.9:
            return name
    return None


def _pair(table: Table, name: str, status: str, starts: Sequence[str], apart: int) -> TimedStatus | None:
    few = _some(table, [name, status])
    if few.rows < max(10, min(table.rows, _SAMPLE) / 4):
        return None
    time, (levels, codes) = few.numbers(name), few.levels(status)
    if not _could_be_status(levels) or (time < 0).mean() > 0.01 or len(np.unique(time)) < min(8, few.rows / 2):
        return None
    start = _start_of(table, name, starts)
    if start is None and (_is_clock(time) or (time == 0).mean() > 0.2):
        return None
    closing, labels = _closing(time, codes), [one for one in levels if isinstance(one, str)]
    hints = time_hint(name), status_hint(status, labels)
    evidence = sum(hints) + (apart == 1) + 1.5 * share_a_stem(name, status)
    evidence += (start is not None) + 2 * (closing is not None)
    # A length of time in a wide table may be any covariate; and codes past two are often counts.
    evidence -= (apart > 3 and hints[0] < 3 and name.lower() != "time") + (len(levels) > 3 and not labels)
    # Follow-up starts at 0, unlike a date that is written as a number.
    evidence -= 2 * (start is None and time.min() > time.max() / 2)
    # The fraction only breaks ties.
    return TimedStatus(name, status, start, None if closing is None else levels[closing], evidence + 0.4 / (1 + apart))


def _pairs(table: Table, status: str, times: Sequence[str], starts: Sequence[str]) -> Iterator[TimedStatus]:
    places = {name: place for place, name in enumerate(table.types)}
    beside = [name for name, place in places.items() if abs(place - places[status]) == 1]
    for name in dict.fromkeys([*times, *beside]):
        fit = name != status and table.types[name] == "number"
        if fit and (pair := _pair(table, name, status, starts, abs(places[name] - places[status]))):
            yield pair


def _dated_pairs(table: Table, status: str, time: str | None) -> Iterator[TimedStatus]:
    """Follow-up that runs from one date to another."""
    dates = [name for name in table.slots if is_dated(table, name) and table.missing_count(name) <= table.rows / 10]
    if len(dates) < 2 or status in dates:
        return
    few = _some(table, [*dates[:_DATES], status])
    levels, codes = few.levels(status)
    if few.rows < 10 or not _could_be_status(levels):
        return
    told = status_hint(status, [one for one in levels if isinstance(one, str)])
    for last, first in permutations(dates[:_DATES], 2):
        days, hint = elapsed(few, last, first), dates_hint(last, first)
        sound = (days < 0).mean() <= 0.01 and (days == 0).mean() <= 0.2 and len(np.unique(days)) >= min(8, few.rows / 2)
        if hint is not None and sound and time in (None, last):
            closing = _closing(days, codes)
            # Among equals, the longest.
            evidence = told + hint + 0.4 * float(days.mean() / (365 + days.mean()))
            yield TimedStatus(last, status, None, None if closing is None else levels[closing], evidence, first)


def timed_statuses(table: Table, statuses: Sequence[str], time: str | None = None) -> list[TimedStatus]:
    """Each of these columns that could be a status, with its likeliest time or the one given. The likeliest first."""
    numbers = [name for name, kind in table.types.items() if kind == "number"]
    times = [time] if time else sorted(filter(time_hint, numbers), key=time_hint, reverse=True)[:_CANDIDATES]
    starts, found = list(filter(names_start, numbers))[:_CANDIDATES], []
    for status in statuses:
        pairs = [one for one in _pairs(table, status, times, starts) if time in (None, one.time)]
        pairs += [] if any(one.likely for one in pairs) else _dated_pairs(table, status, time)
        entries = {one.start for one in pairs}
        found += sorted((one for one in pairs if one.time not in entries), key=lambda one: -one.evidence)[:1]
    return sorted(found, key=lambda one: -one.evidence)


def known_by_outcome(lacking: Flags, events: Floats) -> bool:
    """Whether the rows that lack a column's value are, by and large, those with an event or those with none."""
    return bool(np.ptp(lacking * 1) and np.ptp(events) and abs(np.corrcoef(lacking, events)[0, 1]) > 0.8)


def later_columns(table: Table, names: Sequence[str], status: str) -> list[str]:
    """Those of them that were not known when follow-up began: another outcome's time and status, and what is filled in
    only after an event."""
    table = table.read(0, [*names, status]) if isinstance(table, BlockTable) else table
    table.type_of(status)
    statuses = [name for name in names if status_hint(name) > 0][:_CANDIDATES]
    found = {name for pair in timed_statuses(table, statuses) if pair.likely for name in (pair.time, pair.status)}
    if gappy := [name for name in names if table.missing_count(name)][: 10 * _CANDIDATES]:
        few = table.take(np.arange(0, table.rows, 1 + table.rows // _SAMPLE), [*gappy, status])
        codes = few.levels(status)[1]
        each = [1.0 * (codes == code) for code in np.unique(codes)[:_STATUSES]]
        found |= {name for name in gappy if any(known_by_outcome(few.missing([name]), one) for one in each)}
    return [name for name in names if name in found]


def _is_exposure(table: Table, pair: TimedStatus, offset: str) -> bool:
    """Whether the offset is the time at risk, or its logarithm."""
    few = _some(table, list(dict.fromkeys(filter(None, [*pair.columns, pair.start, offset]))))
    stop, own = pair.times(few), few.numbers(offset)
    spans = [stop, stop - few.numbers(pair.start)] if pair.start else [stop]
    shapes = [(shape(span[span > 0]), own[span > 0]) for span in spans for shape in (np.log, np.positive)]
    return any(len(x) > 2 and np.corrcoef(x, y)[0, 1] > 0.95 for x, y in shapes)


def _filtered_outcome(request: FitRequest) -> list[Notice]:
    if not (tested := [name for name in (request.y, request.status) if name in columns_tested(request.where)]):
        return []
    message = (
        f"The rows were chosen by {' and '.join(quoted(str(name)) for name in tested)}, and so by how follow-up ended. "
        "Leaving out those who lasted, or those with no event, makes hazard ratios and risks false. To study early "
        "follow-up, keep every row and censor it with 'until'."
    )
    return [Notice(code="outcome-filtered", message=message)]


def ignored_censoring(table: Table, request: FitRequest) -> list[Notice]:
    """For a request that has been fitted, so that its columns are known to be sound."""
    if request.family.censored:
        return _filtered_outcome(request)
    if not request.family.binary or request.trials is not None:
        return []
    if isinstance(table, BlockTable):
        table = table.read(0, list(table.types) if status_hint(request.y) > 0 else [request.y])
    pair = next((one for one in timed_statuses(table, [request.y]) if one.likely), None)
    if pair is None or (request.offset is not None and _is_exposure(table, pair, request.offset)):
        return []
    few = _some(table, pair.columns)
    (levels, codes), time = few.levels(pair.status), pair.times(few)
    # If all who had no event were followed to the end, the chance of one by then is a fair question.
    if pair.closing is not None and (time[codes == levels.index(pair.closing)] == time.max()).mean() > 0.98:
        return []
    span = f"from {quoted(pair.origin)} to " if pair.origin else ""
    origin = f"'origin' to {quoted(pair.origin)}, " if pair.origin else ""
    message = (
        f"{quoted(request.y)} looks like the status at the end of the time {span}{quoted(pair.time)}. This fit ignores "
        "censoring: a row that was followed briefly counts as much as one that was followed for long, so its odds "
        f"ratios can mislead. For hazard ratios, set 'family' to '{FOR_TIMES}', 'y' to {quoted(pair.time)}, "
        f"{origin}'status' to {quoted(request.y)} and 'event' to the value that marks one."
    )
    return [Notice(code="censoring-ignored", message=message)]
