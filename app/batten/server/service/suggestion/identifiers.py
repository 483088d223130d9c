"""Columns that number the rows or name the subjects, and the time at which each subject was seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from batten.server.service.suggestion import names
from batten.server.service.suggestion.clocks import is_calendar, is_clock, is_month
from batten.server.service.suggestion.glance import Seen, count_pairs, studied

# Fewer labels than this are groups to compare.
_SUBJECTS, _MANY_LABELS = 8, 40


class Panel(NamedTuple):
    subject: Seen
    time: Seen


def _named(column: Seen) -> bool:
    return names.code(column.name) or names.subject(column.name)


def _may_be_code(column: Seen) -> bool:
    if column.labelled or _named(column):
        return not column.dated
    return column.whole and not (names.time(column.name) or names.axis(column.name) or is_calendar(column))


def numbers_rows(column: Seen) -> bool:
    """Serial numbers, each of which comes once. A run that starts at some small number other than 1 is a grid."""
    levels, counts = column.tally
    if not column.whole or len(levels) < 0.95 * counts.sum() or len(levels) < 3:
        return False
    if names.row_number(column.name) or names.serial(column.name) or _named(column):
        return True
    if names.time(column.name) or names.axis(column.name) or names.response(column.name):
        return False
    span = np.ptp(levels) + 1
    if span == len(levels) and levels[0] in (0, 1):
        return len(levels) >= 5
    # A measurement with so few values to take would have had ties.
    crowded = len(levels) ** 2 > (10 if column.rising else 20) * span and (levels[0] > 100 or levels[0] < span / 20)
    return bool(len(levels) == counts.sum() > (40 if column.rising else 100) and crowded and not is_calendar(column))


def _drawn_by_lot(column: Seen) -> bool:
    """Long numbers, each once, that are spread evenly over their range, as no measurement is."""
    levels, counts = column.tally
    if not column.whole or len(levels) < 100 or counts.max() > 1 or levels[0] < 1e5 or column.rising:
        return False
    uneven = np.abs((levels - levels[0]) / np.ptp(levels) - np.linspace(0, 1, len(levels))).max()
    return bool(uneven < min(0.12, 1.7 / np.sqrt(len(levels))))


def _in_runs(column: Seen) -> bool:
    """Whether each value's rows lie together."""
    known = column.head[~np.isnan(column.head)]
    return bool(np.count_nonzero(np.diff(known)) < 1.05 * len(column.tally[0]))


def _drifts(column: Seen, others: Sequence[Seen]) -> bool | None:
    """Whether neighbouring numbers are alike in the other columns, as those of a measurement are and those of subjects
    are not. None if no other column can tell."""
    known = ~np.isnan(column.values)
    codes = np.unique(column.values[known], return_inverse=True)[1]
    counts, likeness = np.bincount(codes), []
    for other in (one for one in others if one is not column and one.number and one.distinct > 10):
        means = np.bincount(codes, other.ranks[known]) / counts
        if counts @ means**2 > 2 * len(counts) / len(codes) and not (is_clock(other) or numbers_rows(other)):
            means -= means.mean()
            likeness.append(means[1:] @ means[:-1] / (means @ means))
    return bool(min(likeness) > min(0.7, 0.9 - 3 / len(counts))) if likeness else None


def _numbers_subjects(column: Seen, others: Sequence[Seen], followed: bool = False) -> bool:
    """Whole numbers with no name to go by. They count up from 1 or are long, and come in runs or equally often,
    or fix several measurements, as a person does an age and a height.
    If each is `followed` in time, only a sign that they are a measurement tells against it."""
    levels, counts = column.tally
    serial = levels[0] == 1 and levels[-1] < 1.5 * len(levels)
    if serial and counts.mean() >= 2 and sum(c.distinct > 10 and column.fixes(c) for c in others) > 2:
        return True
    blocked = _in_runs(column) or (serial and column.designed)
    if len(levels) < 5 or counts.mean() < 2 or not blocked or not (serial or levels[0] > 100):
        return False
    if names.serial(column.name) or not (column.rising or column.designed):
        return True
    drifts = _drifts(column, others)
    return followed if drifts is None else not drifts


def _is_visit(subject: Seen, time: Seen, sure: bool) -> bool:
    """Whether each subject has each time once, and the subjects cover much the same times. Numbers that are not
    `sure` to be subjects need that exactly."""
    if time is subject or time.labelled or _named(time) or not (_is_timely(time) or _shared(subject, time)):
        return False
    rows = np.count_nonzero(~np.isnan(subject.head + time.head))
    if rows < 2 * len(subject.tally[0]) or count_pairs(subject, time) < 0.9 * rows or numbers_rows(time):
        return False
    if not sure:
        return bool(count_pairs(subject, time) == rows >= 3 * len(subject.tally[0]) and _shared(subject, time))
    # Any labels have each time once, if the table has.
    return _named(subject) or ((time.tally[1].mean() >= 2 or _in_runs(subject)) and subject.explains(time) < 0.6)


def _is_timely(column: Seen) -> bool:
    return names.time(column.name) or names.axis(column.name) or is_clock(column)


def panel_in(columns: Sequence[Seen]) -> Panel | None:
    """Of several times, a clock comes first, and then the finest."""
    coded = [c for c in columns if _may_be_code(c) and not is_month(c) and c.tally[1].mean() >= 2]
    subjects = [c for c in coded if c.distinct >= (3 if _named(c) else 5 if c.number else _SUBJECTS)]
    for subject in sorted(subjects, key=lambda c: (not _named(c), -c.distinct)):
        sure = subject.labelled or _named(subject) or _numbers_subjects(subject, columns, followed=True)
        if not (sure or subject.tally[0][0] == 1 or subject.tally[0][0] > 100):
            continue
        times = [c for c in columns if (sure or _is_timely(c)) and _is_visit(subject, c, sure)]
        time = max(times, key=lambda c: (_is_timely(c), names.axis(c.name) or is_clock(c), c.distinct), default=None)
        if time:
            return Panel(subject, time)
    return None


def _shared(subject: Seen, time: Seen) -> bool:
    """Whether most subjects have most of its values, as they have the doses of a design."""
    return bool(time.tally[1].mean() > 0.7 * len(subject.tally[0]))


def subject_in(identifiers: Sequence[Seen], panel: Panel | None) -> Seen | None:
    """The panel's; or else one that is named as subjects are, and that rows share."""
    named = (c for c in identifiers if names.subject(c.name) and c.tally[1].mean() >= 2 and not c.column["missing"])
    return panel.subject if panel else next(named, None)


def identifiers_in(columns: Sequence[Seen], panel: Panel | None) -> list[Seen]:
    some = studied(columns)
    found = [
        c
        for c in [*some, *(c for c in columns if c not in some and _named(c))]
        if c is not (panel and panel.time) and (c is (panel and panel.subject) or _identifies(c, some))
    ]
    # Such as a county's number, beside its name.
    coded = [c for c in found if c.labelled and c.tally[1].mean() >= 2]
    numbered = [c for c in some if _may_be_code(c) and c.tally[0][-1] < 2 * c.distinct]
    twins = [c for c in numbered if any(c.distinct == one.distinct and c.fixes(one) for one in coded)]
    return [c for c in columns if c in found or c in twins]


def _identifies(column: Seen, others: Sequence[Seen]) -> bool:
    if numbers_rows(column) or names.row_number(column.name):
        return True
    if _named(column):
        return column.distinct >= (3 if names.subject(column.name) else _SUBJECTS) and not column.dated
    if column.labelled:
        if is_month(column) or "dirty" in column.column or "question" in column.column:
            return False
        rare = column.tally[1].mean() < (3 if column.distinct >= _SUBJECTS else 1.01)
        return column.distinct > _MANY_LABELS or rare
    many = _may_be_code(column) and column.distinct >= _SUBJECTS
    if many and names.serial(column.name) and column.distinct > _MANY_LABELS:
        return True
    return many and (_drawn_by_lot(column) or _numbers_subjects(column, others))
