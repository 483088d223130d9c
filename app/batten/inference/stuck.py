"""A response that stops varying, as a stuck sensor's does. Its rows pass for exact, so the band is too narrow."""

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.table import ColumnType, cells, label_of
from batten.design.rounding import varies
from batten.digits import rough
from batten.errors import Notice, quoted
from batten.families.family import Family

_FEWEST_ROWS, _SHORTEST_RUN, _MOST_SPELLS = 3, 8, 3
_NEARLY_ALL, _CHANCE, _QUIET = 0.9, 1e-4, 0.01


def can_stick(family: Family) -> bool:
    """Labels repeat by nature, and so do times that are censored."""
    return not (family.binary or family.categorical or family.censored)


def _notice(finding: str, effect: str = "the band is too narrow") -> Notice:
    return Notice(
        code="stuck-response", message=f"{finding}. If that is a stuck sensor or a filled-in value, {effect}."
    )


def one_value(y: Floats, family: Family) -> Notice | None:
    """If all the rows, or nearly all, have the same value. Counts may well be mostly 0."""
    if len(y) < _FEWEST_ROWS:
        return None
    if not varies(y.min(), y.max()):
        return _notice(
            f"The response is {rough(y[0], 6)} in all {len(y):,} rows", "the curve and its band mean nothing"
        )
    # A value that most rows have is also the median of a sample of them.
    some = y[:: max(len(y) // 1000, 1)]
    usual = np.partition(some, len(some) // 2)[len(some) // 2]
    count = np.count_nonzero(y == usual)
    if count < _NEARLY_ALL * len(y) or (usual == 0 and not family.least_squares):
        return None
    return _notice(
        f"The response is {rough(usual, 6, np.ptp(y))} in {count:,} of {len(y):,} rows", "the band is not to be trusted"
    )


def _longest_run(y: Floats, zeros_usual: bool) -> slice | None:
    """Of equal values, unless ties elsewhere explain it, as rounding does, or it is one of many, as dry spells are."""
    tied = (y[1:] == y[:-1]) & ((y[1:] != 0) | (not zeros_usual))
    if np.count_nonzero(tied) < _SHORTEST_RUN - 1:
        return None
    edges = np.flatnonzero(np.concatenate([[True], ~tied, [True]]))
    lengths = np.diff(edges)
    ranked = np.sort(lengths)[::-1]
    longest, ordinary = int(ranked[0]), int(ranked[_MOST_SPELLS]) if len(ranked) > _MOST_SPELLS else 1
    others = ranked[ranked < max(3 * ordinary, _SHORTEST_RUN)]
    tie = (np.sum(others - 1) + 1) / (np.sum(others) + 2)
    if longest < max(3 * ordinary, _SHORTEST_RUN, len(y) / 100) or len(y) * tie ** (longest - 1) > _CHANCE:
        return None
    start = int(edges[np.argmax(lengths)])
    return slice(start, start + longest)


def long_run(
    y: Floats, family: Family, along: str, x: Floats, kind: ColumnType, order: Ints | None = None
) -> Notice | None:
    """The rows are in order of `x`, or else have that `order` by it."""
    y = y if order is None else y[order]
    run = _longest_run(y, zeros_usual=not family.least_squares)
    if run is None or len(np.unique(x := x[run if order is None else order[run]])) < _SHORTEST_RUN:
        return None
    ends, gap = x[[0, -1]], np.ptp(x) / (run.stop - run.start)
    start, end = (rough(one, 3, gap) for one in ends) if kind == "number" else map(label_of, cells(ends, kind))
    value = rough(y[run.start], 4, np.ptp(y) / 100)
    finding = (
        f"The response stays at {value} for {run.stop - run.start:,} of {len(y):,} rows, "
        f"while {quoted(along)} goes from {start} to {end}"
    )
    return _notice(finding, "leave those rows out: they bend the curve and narrow its band")


def may_be_stuck(y: Floats, bounds: Ints) -> Flags:
    """For many groups at once, each in order of x. The rest are sure to pass `one_value` and `long_run`."""
    starts, sizes = bounds[:-1], np.diff(bounds)
    fresh = np.append(True, y[1:] != y[:-1])
    fresh[starts] = True
    runs = np.flatnonzero(fresh)
    longest = np.maximum.reduceat(np.diff(runs, append=len(y)), np.searchsorted(runs, starts))
    few_runs = np.add.reduceat(fresh, starts, dtype=np.int64) <= 2 * (1 - _NEARLY_ALL) * sizes + 2
    return np.asarray((longest >= _SHORTEST_RUN) | few_runs | ~varies(*_ends(y, starts)))


def _ends(y: Floats, starts: Ints) -> tuple[Floats, Floats]:
    return np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)


def quiet_groups(y: Floats, bounds: Ints) -> dict[int, Notice]:
    """Those that barely move beside the others. A group that is merely smaller in every way is not one."""
    low, high = _ends(y, bounds[:-1])
    counts = np.add.reduceat(np.isfinite(y), bounds[:-1], dtype=np.int64)
    judged = varies(low, high) & (counts >= _SHORTEST_RUN)
    if np.count_nonzero(judged) < 2:
        return {}
    span = high - low
    share = span / np.where(judged, np.maximum(-low, high), 1)
    usual = np.median(span[judged])
    quiet = (span < _QUIET * usual) & (share < _QUIET * np.median(share[judged])) | (span < _QUIET**2 * usual)
    return {
        k: _notice(f"The response spans only {rough(span[k], 2)} here, against {rough(usual)} in a typical group")
        for k in np.flatnonzero(judged & quiet).tolist()
    }
