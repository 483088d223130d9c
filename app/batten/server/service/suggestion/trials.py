"""Counts of events, beside the trials that they came from."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.server.service.suggestion import names
from batten.server.service.suggestion.clocks import is_clock
from batten.server.service.suggestion.glance import Seen, ranks_of

# Among many counts, some bound others by chance or by definition.
_NARROW = 7


class Tried(NamedTuple):
    """`other` goes in the request's `field`. `spent` columns follow from the two, and must not predict them."""

    events: Seen
    other: Seen
    field: str
    why: str
    spent: tuple[Seen, ...] = ()


def _counts(column: Seen) -> bool:
    return column.whole and bool(column.tally[0][0] >= 0) and not (is_clock(column) or names.axis(column.name))


def _both(first: Seen, second: Seen) -> tuple[Floats, Floats]:
    known = ~np.isnan(first.values + second.values)
    return first.values[known], second.values[known]


def _bounded(events: Seen, trials: Seen, others: Sequence[Seen]) -> bool:
    """Many counts bound another, as age does schooling. So it takes names too, or shares that run from none to all
    along some other column."""
    some, all_ = _both(events, trials)
    if len(some) < 4 or (some > all_).any() or events.distinct < 3 or events.designed:
        return False
    shares, named = some / all_.clip(min=1), names.trials(trials.name)
    if np.ptp(shares) == 0 or (named and _named_as_events(events.name)):
        return bool(np.ptp(shares))
    if len(others) > _NARROW:
        return False
    if named or trials.distinct == 1:
        return bool(shares.min() < 0.1 and (shares.max() > 0.5 or (named and events.ranks @ trials.ranks > 0.3)))
    spans = shares.min() < 0.02 and ((shares > 0.9) & (all_ >= 5)).any() and np.mean(shares == 1) < 0.5
    ranks, rest = ranks_of(events.values / trials.values), (c for c in others if c not in (events, trials))
    return bool(spans and any(abs(ranks @ one.ranks) > 0.6 for one in rest if not one.labelled))


def _named_as_events(name: str) -> bool:
    return names.successes(name) or names.response(name) or name.lower() == "r"


def _pairs(counts: Sequence[Seen], shares: Sequence[Seen], columns: Sequence[Seen]) -> Iterator[Tried]:
    narrow = len(columns) <= _NARROW
    for y, other in permutations(counts, 2):
        if (narrow or names.trials(other.name)) and _bounded(y, other, columns):
            yield Tried(y, other, "trials", f"{y.name} counts events out of {other.name}, which it never passes")
    for y, other in permutations((c for c in counts if c.distinct > 2), 2):
        if (names.successes(y.name) and names.failures(other.name)) or (narrow and _share_trials(y, other)):
            yield Tried(y, other, "failures", f"{y.name} and {other.name} count the two outcomes of the same trials")
    for y, other in product(shares, (c for c in counts if names.trials(c.name) and c.tally[0][0] > 0)):
        events = np.multiply(*_both(y, other))
        if len(events) >= 5 and np.abs(events - events.round()).max() < 0.03:
            yield Tried(y, other, "weights", f"{y.name} is a share of {other.name} trials")


def _share_trials(first: Seen, second: Seen) -> bool:
    """Whether they always add up to one number, which is not that of a percentage."""
    sums = np.add(*_both(first, second))
    return bool(len(sums) >= 5 and np.ptp(sums) == 0 and sums[0] != 100)


def trials_in(columns: Sequence[Seen]) -> list[Tried]:
    """`columns` include those that never vary, as a number of trials may not."""
    counts = [c for c in columns if _counts(c)]
    shares = [c for c in columns if c.number and c.distinct > 4 and 0 <= c.tally[0][0] < c.tally[0][-1] <= 1]
    found = sorted(_pairs(counts, shares, columns), key=_doubt)
    return [one._replace(spent=tuple(c for c in columns if _follows(one, c))) for one in found]


def _doubt(tried: Tried) -> tuple[bool, ...]:
    name = tried.events.name
    return not _named_as_events(name), names.failures(name), tried.field == "weights"


def _follows(tried: Tried, column: Seen) -> bool:
    """Whether it is the failures, the total, the events or the share."""
    if not column.number or column in (tried.events, tried.other):
        return False
    y, other = tried.events.values, tried.other.values
    events = y * other if tried.field == "weights" else y
    trials = y + other if tried.field == "failures" else other
    shares = events / trials
    rivals = events, trials, trials - events, shares, 100 * shares, 1 - shares
    return any(np.nanmax(np.abs(column.values - one), initial=0) <= 0.01 * np.nanmax(one, initial=0) for one in rivals)


def exposure_of(y: Seen, columns: Sequence[Seen]) -> Seen | None:
    """A positive column, named as one, in proportion to which a count grows."""
    for column in (c for c in columns if c.number and names.exposure(c.name) and c.tally[0][0] > 0):
        both = _both(y, column)
        larger = both[1] > np.median(both[1])
        grown, due = (np.log(one[larger].mean() / one[~larger].mean()) for one in both)
        if 0.5 < grown / due < 1.5:
            return column
    return None
