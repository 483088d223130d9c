"""Kaplan and Meier's (1958) curves, with Greenwood's variance or the infinitesimal jackknife's."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Cell, Table
from batten.families.partial_likelihood import PartialLikelihood
from batten.inference.log_rank import Tally, log_rank
from batten.results.survival import KaplanMeier, Median, SurvivalSteps

_STEPS, _MARKS, _INTERVALS, _HALF = 400, 300, 6, 1e-8


def _round_times(low: float, high: float, clock: bool) -> Floats:
    """Those of a `clock` count seconds, and are round in minutes or hours."""
    unit = next((unit for unit in (3600, 60) if clock and high - low > 3 * unit), 1)
    power = unit * 10 ** np.floor(np.log10((high - low or 1) / unit / _INTERVALS))
    step = next(size * power for size in (1, 2, 5, 10) if size * power * _INTERVALS > high - low)
    return np.array([float(f"{k * step:.12g}") for k in range(int(np.ceil(low / step)), int(high / step + 1e-9) + 1)])


def _half_time(times: Floats, values: Floats) -> float:
    """The middle of a step that is at a half exactly."""
    reached, below = (times[values < 0.5 + slack] for slack in (_HALF, -_HALF))
    return float((reached[0] + below[0]) / 2 if len(below) else reached[0] if len(reached) else np.nan)


def _kept(times: Floats, estimate: Floats) -> Ints:
    """Steps that are spread evenly both across the plot and down it."""
    if len(times) <= _STEPS:
        return np.arange(len(times))
    across = np.searchsorted(times, np.linspace(times[0], times[-1], _STEPS // 2), "right") - 1
    return np.union1d(across, np.searchsorted(-estimate, -np.linspace(1, estimate[-1], _STEPS // 2)))


@dataclass(frozen=True)
class _Curve:
    tally: Tally
    robust: bool

    @cached_property
    def _left(self) -> Floats:
        """The weight that outlives each step."""
        left = self.tally.at_risk - self.tally.events
        return np.where(left > 1e-10 * self.tally.at_risk, left, 0.0)

    @property
    def _variance(self) -> Floats:
        """Of the curve's logarithm."""
        tally, left = self.tally, np.where(self._left > 0, self._left, np.inf)
        greenwood = np.cumsum(tally.events / tally.at_risk / left)
        if not self.robust:
            return greenwood
        # A row's influence grows with Greenwood's sum while it is at risk, and is then fixed.
        sums, squares = np.append(0, greenwood), tally.rows.w**2
        entry, last = sums[tally.first], tally.past - 1
        final = sums[tally.past] - entry - tally.rows.y / left[last]
        ended = np.cumsum(np.bincount(last.clip(min=0), squares * final**2, len(left)))
        count, linear, square = (tally.during(squares * entry**power, last) for power in range(3))
        return np.asarray(np.maximum(ended + count * greenwood**2 - 2 * linear * greenwood + square, 0))

    def steps(self, critical: float) -> Floats:
        """The times, the estimate and the ends of its band."""
        if not len(self.tally.times):
            return np.empty((4, 0))
        estimate = np.cumprod(self._left / self.tally.at_risk)
        with np.errstate(all="ignore"):
            reach = np.exp(critical * np.sqrt(self._variance) / -np.log(np.where(estimate > 0, estimate, np.nan)))
            return np.array([self.tally.times, estimate, estimate**reach, estimate ** (1 / reach)])


def _at_risk(rows: PartialLikelihood, time: float) -> float:
    """Those that enter at the very start count as there then."""
    stop, start = rows.follow.stop, rows.follow.start
    entered = True if start is None else (start < time) | (start == time) & (time == start.min())
    return float(rows.w[(stop >= time) & entered].sum())


def _curve(level: Cell, rows: PartialLikelihood, marks: Floats, critical: float, robust: bool) -> SurvivalSteps:
    stop, start = rows.follow.stop, rows.follow.start
    steps = _Curve(Tally(rows, np.unique(stop[rows.y > 0])), robust).steps(critical)
    estimate, lower, upper = (_half_time(steps[0], values) for values in steps[1:])
    steps = np.column_stack([[0 if start is None else start.min(), 1, 1, 1], steps[:, _kept(*steps[:2])]])
    if steps[0, -1] < stop.max():
        steps = np.column_stack([steps, [stop.max(), *steps[1:, -1]]])
    censored = np.unique(stop[rows.y == 0])
    return SurvivalSteps(
        level=level,
        rows=len(stop),
        events=float(rows.w @ rows.y),
        **dict(zip(("times", "estimate", "lower", "upper"), steps.tolist(), strict=True)),
        censored=censored.tolist() if start is None and len(censored) <= _MARKS else [],
        median=Median(estimate=estimate, lower=lower, upper=upper),
        at_risk=[_at_risk(rows, time) for time in marks],
    )


@dataclass(frozen=True)
class FollowedRows:
    """Rows whose times may be those of a `clock`, and whose weights may be a `survey`'s though they are whole."""

    rows: PartialLikelihood
    clock: bool = False
    survey: bool = False
    subjects: Ints | None = None

    def kaplan_meier(self, table: Table, by: str | None, coverage: float) -> KaplanMeier:
        """Rows with no value of `by` are left out."""
        levels, codes = ([None], np.zeros(table.rows, np.int64)) if by is None else table.levels(by)
        rows, subjects = self.rows.take(known := codes >= 0), self.subjects
        codes, follow, critical = codes[known], rows.follow, float(special.ndtri((1 + coverage) / 2))
        marks = _round_times(0.0 if follow.start is None else follow.start.min(), follow.stop.max(), self.clock)
        robust = self.survey or bool((rows.w % 1).any())
        units = subjects[known] if subjects is not None else np.arange(len(codes)) if robust else None
        return KaplanMeier(
            by=by,
            curves=[_curve(level, rows.take(codes == k), marks, critical, robust) for k, level in enumerate(levels)],
            at_risk_times=marks.tolist(),
            log_rank=log_rank(rows, codes, units) if len(levels) > 1 else None,
        )
