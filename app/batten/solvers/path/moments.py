"""Weighted means and centred cross-products, summed block by block.

Parts are merged by adding the spread of their means (Chan, Golub and LeVeque 1983). Nothing is ever subtracted, so
columns near 1e9 keep their digits and a column that is constant on some rows has a variance of exactly 0 there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.jit import summing_kernel
from batten.progress import checkpoint
from batten.threads import blocks, spread

_BLOCK = 512


@dataclass(frozen=True)
class Moments:
    """Of the columns and, last, the response. `shift` is the mean less `origin`, which parts to be merged share."""

    weight: float
    origin: Floats
    shift: Floats
    cross: Floats

    @property
    def mean(self) -> Floats:
        return self.origin + self.shift


@summing_kernel
def _centre(
    values: Floats, origin: Floats, share: Floats, root: Floats, rows: Ints, out: Floats, shift: Floats
) -> None:
    for j in range(len(values)):
        column, target = values[j], out[j]
        first = column[rows[0]]
        for i in range(len(rows)):
            target[i] = column[np.uint64(rows[i])] - first
        mean = 0.0
        for i in range(len(rows)):
            mean += share[i] * target[i]
        for i in range(len(rows)):
            target[i] = (target[i] - mean) * root[i]
        shift[j] = mean
        origin[j] = first


def _between(weights: Floats, shifts: Floats, cross: Floats) -> Floats:
    """The mean of several means. Their own cross-products about it are added to `cross`."""
    shift: Floats = shifts[0] + weights @ (shifts - shifts[0]) / weights.sum()
    if len(weights) > 1:
        apart = (shifts - shift) * np.sqrt(weights)[:, None]
        # The copy keeps NumPy from a symmetric product, whose mirroring costs more than so few rows do.
        cross += apart.T.copy() @ apart
    return shift


def merge(parts: Sequence[Moments]) -> Moments:
    if len(parts) == 1:
        return parts[0]
    weights, cross = np.array([part.weight for part in parts]), parts[0].cross + parts[1].cross
    for part in parts[2:]:
        cross += part.cross
    shift = _between(weights, np.array([part.shift for part in parts]), cross)
    return Moments(float(weights.sum()), parts[0].origin, shift, cross)


def moments(columns: Floats, y: Floats, w: Floats) -> Moments:
    """`columns` is p × n."""
    return moments_of(columns, y, w, [np.arange(len(y))])[0]


def moments_of(
    columns: Floats, y: Floats, w: Floats, sets: Sequence[Ints], origin: Floats | None = None
) -> list[Moments]:
    """Of each of some sets of rows, such as folds."""
    p, response = len(columns), np.ascontiguousarray(y)[None]
    start = np.append(columns[:, 0], y[0]) if origin is None else origin
    # A block stays in the cache, unless adding up p × p numbers for each would cost more than that saves.
    size = max(_BLOCK, min(4 * p, 2**22 // (p + 1)))

    def summarise(own: Sequence[Ints]) -> list[Moments]:
        """The sets take turns, so that rows which lie together are read together."""
        cuts = [blocks(len(rows), size) for rows in own]
        weights, shifts = [np.empty(len(one)) for one in cuts], [np.empty((len(one), p + 1)) for one in cuts]
        crosses: dict[int, Floats] = {}
        firsts, buffer = np.empty(p + 1), np.empty((p + 1) * min(size, max(map(len, own))))
        for b, k in ((b, k) for b in range(max(map(len, cuts))) for k in range(len(own)) if b < len(cuts[k])):
            checkpoint()
            block, shift = own[k][cuts[k][b]], shifts[k][b]
            weight, out = w[block], buffer[: (p + 1) * len(block)].reshape(p + 1, -1)
            weights[k][b] = weight.sum()
            share, root = weight / weights[k][b], np.sqrt(weight)
            _centre(columns, firsts[:p], share, root, block, out[:p], shift[:p])
            _centre(response, firsts[p:], share, root, block, out[p:], shift[p:])
            shift += firsts - start
            crosses[k] = np.add(crosses[k], out @ out.T, out=crosses[k]) if b else out @ out.T
        return [
            Moments(float(weights[k].sum()), start, _between(weights[k], shifts[k], cross), cross)
            for k, cross in crosses.items()
        ]

    # The split depends on the data alone, so the sums round the same on every machine.
    pieces = int(np.clip(min(map(len, sets)) // (4 * _BLOCK), 1, 8 if len(sets) * p * p < 2**18 else 2))
    if pieces == 1 or (len(sets) > 1 and p >= 500):
        return [one for (one,) in spread(lambda rows: summarise([rows]), sets)]
    parts = spread(summarise, zip(*(np.array_split(rows, pieces) for rows in sets), strict=True))
    return [merge(own) for own in zip(*parts, strict=True)]
