"""A baseline hazard that holds nobody's time: exact at some round times, and straight between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import floor

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.follow_up import SAME_TIME
from batten.design.rounding import round_step, to_step
from batten.errors import Notice, listed
from batten.inference.baseline import BaselineErrors, BaselineHazard
from batten.progress import counting

FEWEST_EVENTS = 5
# An interval with this share of the events so far strays by about a tenth of a standard error.
_FINE_SHARE = 0.04
_FINEST_PARTS = 1_000
_RETRY = 1.25


@dataclass(frozen=True, kw_only=True)
class CompactBaseline(BaselineHazard):
    """Its steps are knots, of which each stratum has some. The hazard is 0 up to a stratum's entry of `starts`, and
    every knot is an anchor. It has no `events` or `crowd_ends`."""

    starts: Floats

    def _between(self, strata: Ints, time: Floats | float) -> tuple[Ints, Ints, Floats, Floats]:
        """The knots on either side, and each one's weight in the hazard, over the hazard of the later."""
        first, last = self.bounds[strata.clip(0)], self.bounds[strata.clip(0) + 1] - 1
        later = np.clip(self.steps(strata, time) + 1, first, last)
        earlier, inner = np.maximum(later - 1, first), later > first
        since = np.where(inner, self.times[earlier], self.starts[strata])
        share = np.clip((time - since) / (self.times[later] - since), 0, 1)
        return earlier, later, (1 - share) * inner * np.exp(self.log_hazard[earlier] - self.log_hazard[later]), share

    @np.errstate(divide="ignore")
    def log_hazard_at(self, strata: Ints, time: Floats | float) -> Floats:
        _, later, a, b = self._between(strata, time)
        known = (strata >= 0) & (time <= self.ends[strata] * (1 + SAME_TIME))
        return np.where(known, self.log_hazard[later] + np.log(a + b), np.nan)

    @np.errstate(divide="ignore", invalid="ignore")
    def errors_at(self, strata: Ints, time: Floats | float) -> tuple[Floats, Floats]:
        """The hazard's own variance grows along a line too. That of its log is never more than one event's."""
        assert self.errors is not None
        (earlier, later, a, b), means, own = self._between(strata, time), self.errors.means, self.errors.variance
        ratio, weight = np.exp(self.log_hazard[earlier] - self.log_hazard[later]), np.nan_to_num(a / (a + b))[:, None]
        variance = (a * ratio * own[earlier] + b * own[later]) / (a + b) ** 2
        most = np.maximum(np.maximum(own[earlier], own[later]), 1)
        return weight * means[earlier] + (1 - weight) * means[later], np.minimum(variance, most)

    def is_exact_at(self, time: float) -> bool:
        """In every stratum that reaches so far."""
        inside = (self.starts < time) & (time <= self.ends)
        return bool(np.count_nonzero(self.times == time) == np.count_nonzero(inside))

    def cautions(self, strata: Ints, horizons: Sequence[float]) -> list[Notice]:
        """In its own words, since it cannot tell what was never seen from what is withheld."""
        words = {
            "unseen-level": f"Some rows are in a stratum of {listed(self.columns or [''])} that the fit did not see, "
            "or that has too few rows or events for a compact form, so have no risk.",
            "extrapolation": "Some horizons are past the last time that this compact form holds for some rows, so "
            "there is no risk by then.",
        }
        return [Notice(code=one.code, message=words[one.code]) for one in super().cautions(strata, horizons)]


def _round_below(value: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten."""
    return round_step(0, 10 * value * (1 + SAME_TIME))


@dataclass(frozen=True)
class _Knots:
    """Chooses those of one stratum. `totals` counts the events before each of its `times`, and then all.

    Knots are chosen from the top down, among a few round times. One at every fifth event would be that event's time."""

    times: Floats
    totals: Ints
    finest: float

    def by(self, time: float) -> int:
        """Events at 0 belong to the first interval."""
        return int(self.totals[np.searchsorted(self.times, time * (1 + SAME_TIME), "right")]) if time else 0

    def safe(self, wanted: Sequence[float]) -> list[float]:
        """After one that has too few events, the next must be well beyond it, or the two would bracket an event."""
        kept, least = [0.0], 0.0
        for time in wanted:
            if time >= least and self.by(time) - self.by(kept[-1]) >= FEWEST_EVENTS:
                kept.append(time)
            elif time >= least:
                least = kept[-1] + _RETRY * (time - kept[-1])
        return kept

    def within(self, low: float, high: float) -> Iterator[float]:
        before, after = self.by(low), self.by(high)
        if after - before <= _FINE_SHARE * after:
            return
        step = _round_below(max((high - low) / 4, self.finest))
        grid = (to_step(k, step) for k in range(floor(low / step), floor(high / step) + 1))
        inner = (time for time in grid if low + step / 2 < time < high - step / 2)
        for tried, time in enumerate(sorted(inner, key=lambda time: abs(2 * time - low - high))):
            fewer = min(self.by(time) - before, after - self.by(time))
            # An empty part is cut off only at the middle. Elsewhere it would close in on the first or last event.
            if fewer >= FEWEST_EVENTS or fewer == tried == 0:
                yield from (*self.within(low, time), time, *self.within(time, high))
                return


def _knots(exact: BaselineHazard, stratum: int, horizons: Sequence[float]) -> list[float]:
    """From the last at which the hazard is 0. There are none if the stratum has too few rows or events.

    They stop where few rows are left, since a straight line would spread those rows' large steps over earlier times."""
    steps, end = slice(*exact.bounds[stratum : stratum + 2]), float(exact.crowd_ends[stratum])
    times, events = exact.times[steps], exact.events[steps]
    if events.sum() < FEWEST_EVENTS or not end:
        return []
    step, whole = round_step(0, end), not (times % 1).any()
    own = _Knots(times, np.append(0, events.cumsum()), max(step / _FINEST_PARTS, float(whole)))
    wanted = sorted({time for time in horizons if 0 < time <= exact.ends[stratum] * (1 + SAME_TIME)})
    last = to_step(floor(end / step * (1 + SAME_TIME / 2)), step)
    fixed = own.safe(wanted + [last] * (last > max(wanted, default=0)))
    knots = [0.0, *(time for low, high in pairwise(fixed) for time in (*own.within(low, high), high))]
    return knots[sum(not own.by(time) for time in knots) - 1 :] if len(knots) > 1 else []


def compact_baseline(exact: BaselineHazard, horizons: Sequence[float]) -> CompactBaseline | None:
    """Without the strata that have too few rows or events; None if all do."""
    each = [_knots(exact, stratum, horizons) for stratum in counting(range(len(exact.labels)))]
    if not (kept := {place: knots for place, knots in enumerate(each) if knots}):
        return None
    sizes, times = [len(own) - 1 for own in kept.values()], np.concatenate([own[1:] for own in kept.values()])
    strata, bounds = np.repeat(list(kept), sizes), np.cumsum([0, *sizes])
    errors = exact.errors and BaselineErrors(np.arange(len(times)), *exact.errors_at(strata, times))
    labels, starts = [exact.labels[place] for place in kept], np.array([own[0] for own in kept.values()])
    levels, ends = exact.log_hazard[exact.steps(strata, times)], times[bounds[1:] - 1]
    return CompactBaseline(exact.columns, labels, bounds, ends, times, levels, errors, starts=starts)


def round_horizons(baselines: Sequence[BaselineHazard]) -> list[float]:
    """A few, among the middle four fifths of the events."""
    times = np.concatenate([np.repeat(one.times, one.events) for one in baselines])
    low, high = np.quantile(times, [0.1, 0.9]).tolist()
    if not high:
        return [0.0]
    step = _round_below(max(high - low, high / 2) / 2)
    last = floor(high / step * (1 + SAME_TIME))
    return [to_step(k, step) for k in range(min(floor(low / step) + 1, last), last + 1)]
