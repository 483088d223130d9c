"""A pattern that a series repeats every year, week or day."""

from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.data.table import SECONDS_A_DAY, Table
from batten.server.service.suggestion.clocks import is_calendar
from batten.server.service.suggestion.glance import Seen

_DAYS = {"year": 365.25, "week": 7, "day": 1}
_STEPS = 4, 7, 12, 24, 52
_MOST_BINS, _MOST_ROWS = 12, 200_000


class Season(NamedTuple):
    """It has so many `places` in a cycle. If it `scales`, its swing grows with the level."""

    period: float
    cycle: str
    places: int
    strength: float
    scales: bool


def _periods(time: Seen, step: float) -> dict[str, float]:
    if time.dated:
        unit = 1 if time.column["type"] == "date" else SECONDS_A_DAY
        return {cycle: days * unit for cycle, days in _DAYS.items()}
    if is_calendar(time):
        return {"year": 1}
    own = {f"{count} steps": float(f"{count * step:.6g}") for count in (*_STEPS, 365)}
    return {"unit": 1, **own} if step < 1 else own


def _by_cycle(x: Floats, y: Floats, period: float, bins: int) -> Floats:
    """Cycles by bins: each bin's mean, less the mean of the whole cycle that is centred on it."""
    cells = np.floor((x - x[0]) / period * bins + 0.5).astype(np.int64)
    size = (cells[-1] // bins + 1) * bins
    means = np.bincount(cells, y, size) / np.bincount(cells, minlength=size)
    known = ~np.isnan(means)
    window = np.ones(bins) if bins % 2 else np.convolve(np.ones(bins), [0.5, 0.5])
    trend = np.convolve(np.interp(np.arange(size), np.flatnonzero(known), means[known]), window / bins, "same")
    return np.asarray(means - np.interp(np.arange(size), *_inner(trend[: cells[-1] + 1], bins // 2))).reshape(-1, bins)


def _inner(values: Floats, edge: int) -> tuple[Floats, Floats]:
    return np.arange(edge, len(values) - edge, dtype=np.float64), values[edge : len(values) - edge]


def _foretold(cells: Floats) -> tuple[float, float]:
    """The share of each cycle's swing that the other cycles foretell, and the mean square that is left."""
    others = (np.nansum(cells, axis=0) - cells) / (np.sum(~np.isnan(cells), axis=0) - 1)
    used = np.isfinite(others)
    left = float(np.mean((cells - others)[used] ** 2)) if used.any() else np.nan
    return float(np.nan_to_num(1 - left / np.mean(cells[used] ** 2))) if used.any() else 0.0, left


def seasons_of(table: Table, time: Seen, name: str) -> list[Season]:
    """The strongest, and any of another length that is no multiple of it."""
    x, y = table.numbers(time.name)[:_MOST_ROWS], table.numbers(name)[:_MOST_ROWS]
    order = np.flatnonzero(np.isfinite(x + y))
    order = order[np.argsort(x[order], kind="stable")]
    x, y, steps = x[order], y[order], np.diff(np.unique(x[order]))
    if len(steps) < 11:
        return []
    step = float(np.median(steps))
    found = [one for cycle, period in _periods(time, step).items() if (one := _season(x, y, step, period, cycle))]
    if time.dated:
        return sorted(found, key=lambda one: -one.period)
    # A multiple of the true period foretells nearly as well.
    return [one for one in found if one.strength > 0.9 * max(other.strength for other in found)][:1]


def _season(x: Floats, y: Floats, step: float, period: float, cycle: str) -> Season | None:
    places, cycles = round(period / step), (x[-1] - x[0] + step) / period
    # In whole days, or a pattern within the day would pass for one of the week.
    bins = min(places, 7 if cycle == "week" else _MOST_BINS)
    if places < 4 or cycles < 1.95 or cycles * bins > 4 * len(x):
        return None
    strength, left = _foretold(_by_cycle(x, y, period, bins))
    # A drift that happens to swing alike twice is common, and three times is rare.
    if strength < (np.clip(2.6 / (cycles + 1), 0.15, 0.8) if cycle in _DAYS else max(0.3, 4 / (cycles + 1))):
        return None
    logs = np.log(y) if y.min() > 0 else None
    scales = logs is not None and _foretold(_by_cycle(x, logs, period, bins))[1] * np.exp(2 * logs.mean()) < 0.7 * left
    return Season(period, cycle, places, strength, bool(scales))


def repeats_by_month(year: Seen, month: Seen, y: Seen) -> bool:
    """Whether the months differ from their year's mean by more than chance, and by enough to matter."""
    known = ~np.isnan(year.values + month.values + y.values)
    years, months = (np.unique(one.values[known], return_inverse=True)[1] for one in (year, month))
    left = y.ranks[known] - (np.bincount(years, y.ranks[known]) / np.bincount(years))[years]
    between = np.sum(np.bincount(months, left) ** 2 / np.bincount(months))
    return bool(between > max(0.1, min(30 / (1 + len(left)), 0.8)) * (left @ left))
