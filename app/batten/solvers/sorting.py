"""Stable sorts that give the order too, several times as fast as NumPy's `argsort`.

`sort_rows` packs each row's rough value and its number into one integer, which NumPy sorts with vector instructions.
What that leaves in doubt, and short stretches, are dealt into buckets of equal width, and each full bucket likewise.
"""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Floats, Ints
from batten.jit import kernel
from batten.progress import checkpoint
from batten.threads import blocks, spread

_BUCKETS, _FEW, _PACKED, _MANY = 2048, 24, 1_000, 5_000


@kernel
def _deal(x: Floats, order: Ints, to_x: Floats, to_order: Ints) -> Ints:
    """Returns where each bucket starts, and the end. If x is constant there is one bucket."""
    low, high = x[0], x[0]
    for value in x:
        low, high = min(low, value), max(high, value)
    count = min(2 * len(x), _BUCKETS) if low < high else 1
    bounds, half = np.zeros(count + 2, np.int64), high / 2 - low / 2
    # Halves keep the widest range finite. The narrowest are widened first, so that the scale is finite too.
    gain = 0.5 if half > 1e-200 or low == high else 2.0**200
    origin = low * gain
    scale = (count - 0.5) / (high * gain - origin) if low < high else 0.0
    for value in x:
        bounds[2 + np.uint32((value * gain - origin) * scale)] += 1
    for k in range(count):
        bounds[k + 2] += bounds[k + 1]
    for i in range(len(x)):
        bucket = 1 + np.uint32((x[i] * gain - origin) * scale)
        place = np.uint64(bounds[bucket])
        to_x[place], to_order[place] = x[i], order[i]
        bounds[bucket] += 1
    return bounds[: count + 1]


@kernel
def _finish(x: Floats, order: Ints, starts: Ints, ends: Ints) -> None:
    """Sorts within each of these buckets."""
    waiting = [(starts[k], ends[k]) for k in range(len(starts)) if ends[k] - starts[k] > _FEW]
    while len(waiting):
        start, end = waiting.pop()
        inner = _deal(x[start:end].copy(), order[start:end].copy(), x[start:end], order[start:end])
        for k in range(len(inner) - 1 if len(inner) > 2 else 0):
            if inner[k + 1] - inner[k] > _FEW:
                waiting.append((start + inner[k], start + inner[k + 1]))
    # No row is now more than a few places from its own.
    for k in range(len(starts)):
        for i in range(starts[k] + 1, ends[k]):
            value, row, j = x[i], order[i], i
            while j > starts[k] and x[j - 1] > value:
                x[j], order[j] = x[j - 1], order[j - 1]
                j -= 1
            x[j], order[j] = value, row


def sort_within(x: Floats, bounds: Ints) -> tuple[Ints, Floats]:
    """As `sort_rows`, within each of the stretches between `bounds`."""
    order, ordered = np.arange(len(x)), np.array(x)
    _finish(ordered, order, bounds[:-1], bounds[1:])
    return order, ordered


def sort_rows(x: Floats) -> tuple[Ints, Floats]:
    """The order of finite x, and x in it."""
    if len(x) < _PACKED:
        order = np.argsort(x, kind="stable")
        return order, x[order]
    if _ascends(x[:_FEW]) and _ascends(x):
        return np.arange(len(x)), np.array(x)
    keys, order, ordered = np.empty(len(x), np.int64), np.empty(len(x), np.int64), np.empty(len(x))
    bits, low, parts = len(x).bit_length(), x.min(), blocks(len(x), 2**17)

    def pack(rows: slice) -> None:
        """The bits of numbers that are not negative have their order."""
        with np.errstate(over="ignore"):
            own = np.subtract(x[rows], low, out=keys[rows].view(np.float64)).view(np.int64)
        own &= 2**63 - 2**bits
        own |= np.arange(rows.start, rows.stop)

    def unpack(rows: slice) -> None:
        ordered[rows] = x[np.bitwise_and(keys[rows], 2**bits - 1, out=order[rows])]

    spread(pack, parts)
    keys.sort()
    spread(unpack, parts)
    if len(doubted := np.unique(keys[np.flatnonzero(ordered[1:] < ordered[:-1])] >> bits)):
        _finish(
            ordered,
            order,
            keys.searchsorted(doubted << bits),
            keys.searchsorted((doubted << bits) + 2**bits - 1, "right"),
        )
    return order, ordered


def _ascends(x: Floats) -> bool:
    return bool((x[1:] >= x[:-1]).all())


def quantiles(x: Floats, shares: Floats | float) -> Floats:
    """NumPy's, which on a few hundred finite values spends nine tenths of its time on checks."""
    if len(x) > _MANY:
        return np.asarray(np.quantile(x, shares))
    return np.asarray(np.interp(np.multiply(shares, len(x) - 1), np.arange(len(x)), np.sort(x)))


def sort_by_all(keys: Sequence[Floats]) -> Ints:
    """The order by the first key, with ties left to the second, and so on."""
    order, fresh = np.arange(len(keys[0])), np.eye(1, len(keys[0]) + 1, dtype=bool)[0]
    fresh[-1] = True
    for key in keys:
        checkpoint()
        if not fresh.all():
            inner, ordered = sort_within(key[order], np.flatnonzero(fresh))
            order = order[inner]
            fresh[1:-1] |= ordered[1:] != ordered[:-1]
    return order
