"""Who is at risk at each event, as two linear maps that cost one pass each.

Efron's rule gives the k-th of d tied events the risk set less k / d of all the d. So every event has a set of its own.
"""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.jit import kernel, kernel_array


@dataclass(frozen=True)
class FollowUp:
    """A row is at risk after any `start`, up to and at its `stop`. `strata` count from 0."""

    stop: Floats
    start: Floats | None
    strata: Ints

    def take(self, rows: Ints | Flags | slice) -> "FollowUp":
        return FollowUp(self.stop[rows], None if self.start is None else self.start[rows], self.strata[rows])


@kernel
def _sums(v: Floats, r: Floats, places: Ints, late: bool, opens: Flags, rows: Ints, ties: Floats, out: Floats) -> None:
    """Late entry subtracts. So each value is then split into a part on a grid, whose sums are exact, and the rest."""
    count, last, before = len(opens), places[0], places[1]
    total, rest, tied = np.empty(count + 1), np.zeros(count + 1), np.empty(count)
    for j in range(len(v)):
        own, total[:], tied[:] = v[j], 0.0, 0.0
        if late:
            grid, rest[:] = 4 * np.abs(own * r).sum(), 0.0
            for i in range(len(r)):
                coarse = (own[i] * r[i] + grid) - grid
                fine = own[i] * r[i] - coarse
                total[last[i]] += coarse
                total[before[i]] -= coarse
                rest[last[i]] += fine
                rest[before[i]] -= fine
        else:
            for i in range(len(r)):
                total[np.uint64(last[i])] += own[i] * r[i]
        for t in range(count - 1, 0, -1):
            if not opens[t]:
                total[t - 1] += total[t]
                rest[t - 1] += rest[t]
        for i in rows if len(rows) > count else rows[:0]:
            tied[last[i]] += own[i] * r[i]
        for e in range(len(rows)):
            step = np.uint64(last[np.uint64(rows[e])])
            out[j, e] = total[step] + rest[step] - ties[e] * tied[step]


@kernel
def _spread(u: Floats, places: Ints, late: bool, opens: Flags, rows: Ints, ties: Floats, out: Floats) -> None:
    count, last, before = len(opens), places[0], places[1]
    total, rest, tied = np.empty(count + 1), np.empty(count + 1), np.empty(count)
    for j in range(len(u)):
        own, total[:], rest[:], tied[:] = u[j], 0.0, 0.0, 0.0
        grid = 4 * np.abs(own).sum() if late else 0.0
        for e in range(len(rows)):
            t, coarse = np.uint64(last[np.uint64(rows[e])]), (own[e] + grid) - grid
            total[t] += coarse
            rest[t] += own[e] - coarse
            tied[t] += ties[e] * own[e]
        _accumulate(total, opens)
        if late:
            _accumulate(rest, opens)
        for i in range(len(last)):
            end, entry = np.uint64(last[i]), np.uint64(before[i])
            out[j, i] = (total[end] - total[entry]) + (rest[end] - rest[entry]) if late else total[end]
        for i in rows:
            out[j, i] -= tied[last[i]]


@kernel
def _accumulate(values: Floats, opens: Flags) -> None:
    for t in range(1, len(opens)):
        if not opens[t]:
            values[t] += values[t - 1]


class RiskSets:
    """A step is a time with an event, in one stratum. Steps count through the strata, and in each through time.

    Each row is at risk from step `first` to step `last`, and `never` if there is none between. Events come in the order
    of their steps: `rows` has each one's row, `steps` its step, and `ties` its k / d. Some row
    may enter `late`, after its stratum's first step.
    """

    def __init__(self, follow: FollowUp, events: Flags) -> None:
        known = np.unique(follow.stop[events])
        base = follow.strata * (len(known) + 1)
        ends = base + np.searchsorted(known, follow.stop, "right")
        keys, steps = np.unique(ends[events], return_inverse=True)
        self.strata, self.times = keys // (len(known) + 1), known[keys % (len(known) + 1) - 1]
        self.opens = np.diff(self.strata, prepend=-1) > 0
        opening = np.searchsorted(self.strata, np.arange(follow.strata.max(initial=0) + 1))[follow.strata]
        self.first, self.last = opening, np.searchsorted(keys, ends, "right") - 1
        if follow.start is not None:
            self.first = np.searchsorted(keys, base + np.searchsorted(known, follow.start, "right"), "right")
        self.never = self.first > self.last
        early = self.never | (self.first == opening)
        self._places = np.where([self.never, early], len(keys), [self.last, self.first - 1])
        self.late, order = not early.all(), np.argsort(steps, kind="stable")
        self.rows, self.steps, self.sizes = np.flatnonzero(events)[order], steps[order], np.bincount(steps)
        self.ties = (np.arange(len(order)) - (np.cumsum(self.sizes) - self.sizes)[self.steps]) / self.sizes[self.steps]

    def sums(self, v: Floats, r: Floats) -> Floats:
        """Of v r over each event's set. v may be several rows of values."""
        out = np.empty((*v.shape[:-1], len(self.rows)))
        v, r = kernel_array(np.atleast_2d(v)), kernel_array(r)
        _sums(v, r, self._places, self.late, self.opens, self.rows, self.ties, np.atleast_2d(out))
        return out

    def spread(self, u: Floats) -> Floats:
        """For each row, the sum of u over the events whose sets hold it: the transpose of `sums`."""
        out = np.empty((*u.shape[:-1], len(self.last)))
        u = kernel_array(np.atleast_2d(u))
        _spread(u, self._places, self.late, self.opens, self.rows, self.ties, np.atleast_2d(out))
        return out

    def running(self, u: Floats) -> Floats:
        """For each step, the sum of u over the events of its stratum so far."""
        found = np.bincount(self.steps, u).astype(np.float64)
        _accumulate(found, self.opens)
        return found

    @cached_property
    def components(self) -> Ints:
        """For each row. No set holds rows of two components, so each has a level that the likelihood cannot see."""
        first, last, count = self.first[~self.never], self.last[~self.never], len(self.times)
        joined = np.cumsum(np.bincount(first, minlength=count) - np.bincount(last, minlength=count)) > 0
        return np.where(self.never, 0, np.cumsum(np.append(0, ~joined))[self.last])
