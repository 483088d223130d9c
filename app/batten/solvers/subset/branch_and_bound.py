"""The subset of each size with the least residual sum of squares.

A node of the tree is an ordered list of terms whose first few are fixed. Its triangular factor gives the sum of
squares of every leading part of the list. Its child j drops term j and fixes those before it, so each subset turns up
once, and none below a node fits better than the node's whole list (Furnival and Wilson 1974; Gatu and Kontoghiorghes
2006). Putting the strongest terms first gives the largest subtrees the worst bounds.

Factors are free of square roots (Gentleman 1973): the cross-products are U'DU, with D stored on U's unit diagonal
and the response last. An aliased column has D = 0. Fixed terms are projected out, and have no rows or columns.
"""

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.jit import kernel
from batten.solvers.subset.projection import ALIASED, Candidates

# Cells of factors to compute in one call of the kernel: some tens of milliseconds.
_SLICE = 30_000_000
# Reordering a node pays only if its subtree may still improve this many sizes.
_REORDER = 10
_TIE = 1e-10


@kernel
def _absorb(factor: Floats, row: Floats, weight: float, last: int) -> None:
    """Rotates a weighted row into a factor whose response is at `last`. The row is overwritten."""
    for i in range(last):
        x, d = row[i], factor[i, i]
        total = d + weight * x * x
        if x == 0 or total <= ALIASED * ALIASED:
            continue
        share = 1 / total
        cosine, sine = d * share, weight * x * share
        factor[i, i], weight = total, weight * cosine
        for k in range(np.uint64(i + 1), np.uint64(last + 1)):
            old, new = factor[i, k], row[k]
            row[k], factor[i, k] = new - x * old, cosine * old + sine * new
        if weight == 0:
            return
    factor[last, last] += weight * row[last] * row[last]


@kernel
def _without(factor: Floats, start: int, end: int, last: int, out: Floats, row: Floats) -> float:
    """Fixes the columns before `start` and drops those from there to `end`. Returns the sum of squares."""
    size, shift = np.uint64(last - end + 1), np.uint64(end)
    for i in range(size):
        for k in range(i, size):
            out[i, k] = factor[shift + i, shift + k]
    for i in range(start, end):
        for k in range(size):
            row[k] = factor[i, shift + k]
        _absorb(out, row, factor[i, i], last - end)
    return float(out[last - end, last - end])


@kernel
def _reorder(factor: Floats, terms: Ints, widths: Ints, bounds: Floats, last: int, spare: Floats, row: Floats) -> None:
    """Sorts a node's free `terms` by the sum of squares without each, which goes in `bounds`."""
    starts, start = spare[-1], 0
    for j in range(len(terms)):
        term, place = terms[j], j
        bound = _without(factor, start, start + widths[term], last, spare, row)
        while place and bounds[place - 1] < bound:
            terms[place], bounds[place], starts[place] = terms[place - 1], bounds[place - 1], starts[place - 1]
            place -= 1
        terms[place], bounds[place], starts[place] = term, bound, start
        start += widths[term]
    for i in range(last + 1):
        for k in range(last + 1):
            spare[i, k] = factor[i, k] if k >= i else 0.0
            factor[i, k] = 0.0
    for i in range(last, -1, -1):
        weight, spare[i, i], place = spare[i, i], 1.0, 0
        for j in range(len(terms)):
            for k in range(widths[terms[j]]):
                row[place] = spare[i, int(starts[j]) + k]
                place += 1
        row[last] = spare[i, last]
        _absorb(factor, row, weight, last)


@kernel
def _explore(
    factors: Floats, lists: Ints, bounds: Floats, nodes: Ints, widths: Ints, best: Floats, members: Flags, depth: int
) -> int:
    """One slice of a depth-first search. A row of `nodes` has a node's count of fixed terms, its count of free
    columns, and its next child, or -1 if it is new. Returns the depth to resume at, which is -1 at the end."""
    largest, spare, row, work = len(best) - 1, factors[-1], factors[-2, -1], 0
    while depth >= 0 and work < _SLICE:
        factor, terms, count = factors[depth], lists[depth], len(widths) - depth
        fixed, last, child = nodes[depth, 0], nodes[depth, 1], nodes[depth, 2]
        if child < 0:
            rss, top = factor[last, last], fixed
            while top < min(count, largest) and rss < best[top + 1] * (1 - _TIE):
                top += 1
            if top - fixed >= _REORDER:
                _reorder(factor, terms[fixed:count], widths, bounds[depth, fixed:count], last, spare, row)
                work += last**3
            else:
                for j in range(fixed, top):
                    bounds[depth, j] = rss
            column = last
            for size in range(count, fixed, -1):
                if size <= largest and rss < best[size] * (1 - _TIE):
                    best[size] = rss if rss > best[0] else 0.0
                    for j in range(len(widths)):
                        members[size, terms[j]] = j < size
                for _ in range(widths[terms[size - 1]]):
                    column -= 1
                    rss += factor[column, column] * factor[column, last] ** 2
            child = min(top, count - 1)
        child -= 1
        while child >= fixed and bounds[depth, child] >= best[child + 1] * (1 - _TIE):
            child -= 1
        if child < fixed:
            depth -= 1
            continue
        nodes[depth, 2], start = child, 0
        for j in range(fixed, child):
            start += widths[terms[j]]
        end = start + widths[terms[child]]
        work += last * last + 100
        if _without(factor, start, end, last, factors[depth + 1], row) < best[child + 1] * (1 - _TIE):
            depth += 1
            for j in range(len(widths)):
                lists[depth, j] = terms[child] if j == count - 1 else terms[j + (child <= j < count)]
            nodes[depth, 0], nodes[depth, 1], nodes[depth, 2] = child, last - end, -1
    return depth


class BranchAndBound:
    """A search for sizes 1 to `largest` that runs a slice at a time."""

    def __init__(self, candidates: Candidates, largest: int) -> None:
        self._widths, p = candidates.widths, len(candidates.columns)
        count = len(self._widths)
        # The last two factors are scratch space.
        self._factors = np.zeros((count + 2, p + 2, p + 1))
        for row in np.vstack([candidates.columns, candidates.y]).T:
            _absorb(self._factors[0], row.copy(), 1.0, p)
        self._lists, self._bounds = np.tile(np.arange(count), (count, 1)), np.zeros((count, count))
        self._nodes, self._depth = np.tile([0, p, -1], (count, 1)), 0
        # Size 0 needs no search, so its place holds the sum of squares that counts as an exact fit.
        self._best = np.append(candidates.floor, np.full(largest, np.inf))
        self._members = np.zeros((largest + 1, count), bool)

    def offer(self, terms: tuple[int, ...], rss: float) -> None:
        """A good subset found by other means prunes the tree sooner."""
        if 0 < (size := len(terms)) < len(self._best) and rss < self._best[size]:
            self._best[size], self._members[size] = rss, False
            self._members[size, list(terms)] = True

    def advance(self) -> bool:
        """Whether the search has now finished."""
        state = self._factors, self._lists, self._bounds, self._nodes, self._widths, self._best, self._members
        self._depth = _explore(*state, self._depth)
        return self._depth < 0

    def best(self, size: int) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self._members[size]).tolist())
