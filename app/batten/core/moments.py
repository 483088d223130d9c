"""Weighted means and centred cross-products, summed block by block.

Parts are merged by adding the spread of their means (Chan, Golub and LeVeque 1983). Nothing is ever subtracted, so
columns near 1e9 keep their digits and a column that is constant on some rows has a variance of exactly 0 there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.core.jit import summing_kernel
from batten.progress import checkpoint
from batten.threads import spread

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


def _between(weights: Floats, shifts: Floats) -> tuple[Floats, Floats]:
    """The mean of several means, and their own cross-products about it."""
    shift = shifts[0] + weights @ (shifts - shifts[0]) / weights.sum()
    spread = (shifts - shift) * np.sqrt(weights)[:, None]
    return shift, spread.T @ spread


def merge(parts: Sequence[Moments]) -> Moments:
    weights = np.array([part.weight for part in parts])
    shift, cross = _between(weights, np.array([part.shift for part in parts]))
    for part in parts:
        cross += part.cross
    return Moments(float(weights.sum()), parts[0].origin, shift, cross)


def moments(columns: Floats, y: Floats, w: Floats, rows: Ints | None = None) -> Moments:
    """`columns` is p × n; `rows` picks some of the n."""
    chosen = np.arange(len(y)) if rows is None else rows
    p, origin = len(columns), np.append(columns[:, 0], y[0])
    response = np.ascontiguousarray(y)[None]

    def summarise(part: Ints) -> Moments:
        blocks = [part[start : start + _BLOCK] for start in range(0, len(part), _BLOCK)]
        weights, shifts = np.empty(len(blocks)), np.empty((len(blocks), p + 1))
        cross, firsts, buffer = np.zeros((p + 1, p + 1)), np.empty(p + 1), np.empty((p + 1) * len(blocks[0]))
        for b, block in enumerate(blocks):
            checkpoint()
            weight, out = w[block], buffer[: (p + 1) * len(block)].reshape(p + 1, -1)
            weights[b] = weight.sum()
            share, root = weight / weights[b], np.sqrt(weight)
            _centre(columns, firsts[:p], share, root, block, out[:p], shifts[b, :p])
            _centre(response, firsts[p:], share, root, block, out[p:], shifts[b, p:])
            shifts[b] += firsts - origin
            cross += out @ out.T
        shift, between = _between(weights, shifts)
        return Moments(float(weights.sum()), origin, shift, cross + between)

    # The split depends on the data alone, so the sums round the same on every machine.
    pieces = int(np.clip(len(chosen) // (4 * _BLOCK), 1, 8 if p < 500 else 2))
    parts = spread(summarise, np.array_split(chosen, pieces))
    return parts[0] if pieces == 1 else merge(parts)
