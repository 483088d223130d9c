"""Grows one tree, always splitting the leaf that gains the most (Breiman et al. 1984).

Each column's rows are sorted once. A node is the same stretch of every column's list, and a split keeps each side in
order, so that no node sorts again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats, Ints
from batten.jit import kernel, kernel_array
from batten.progress import checkpoint
from batten.solvers.sorting import sort_rows
from batten.solvers.trees.forest import Forest
from batten.threads import spread

_Places = NDArray[np.int32]
_SLACK = 1e-9
# Gains this close are tied, so that the same split wins in any units: the first column's lowest.
_TIE = 1e-10
# A kernel cannot be cancelled, so it returns after about this many values.
_SLICE = 5_000_000
# The columns of the table of nodes. A leaf's `_COLUMN` and `_CUT` are those of its best split, once it is searched.
_START, _END, _DEPTH, _COLUMN, _CUT, _LEFT = range(6)
# Those of a case, which lie together so that one fetch from memory brings both. A search adds two of its own.
_TARGET, _WEIGHT = range(2)


@kernel
def _select(order: _Places, chosen: NDArray[np.bool_], lists: _Places) -> None:
    """`lists` has a spare place at the end of each row."""
    for j in range(len(order)):
        count = 0
        for i in order[j]:
            lists[j, count] = i
            count += chosen[i]


@kernel
def _merit(side: float, mean: float, power: float, clumping: float) -> float:
    """Half the unit deviance of a side's mean from the node's, less terms that cancel between the two sides."""
    if power > 1:
        a, log = 2 - power, np.log(side / mean) if side else -np.inf
        return float((-np.expm1(a * log) / (a * (power - 1))) if a else -log)
    merit = side * np.log(side / mean) if side else 0.0
    if clumping:
        merit -= (side + 1 / clumping) * np.log1p((side - mean) / (mean + 1 / clumping))
    return float(merit)


@kernel
def _fetch(rows: _Places, cases: Floats, own: Floats) -> None:
    """A loop that does nothing else can wait for many rows at once."""
    for k in range(len(rows)):
        i = np.uint32(rows[k])
        own[k, _TARGET], own[k, _WEIGHT] = cases[i, _TARGET], cases[i, _WEIGHT]


@kernel
def _search(
    x: Floats, lists: _Places, node: Ints, cases: Floats, own: Floats, least: int, power: float, clumping: float
) -> float:
    """Writes the node's best split into it, and returns the gain; -1 if it has none. `own` is room for its cases."""
    start, m = node[_START], node[_END] - node[_START]
    total, weight, low, high = 0.0, 0.0, np.inf, -np.inf
    _fetch(lists[0, start : start + m], cases, own)
    for k in range(m):
        t, w = own[k, _TARGET], own[k, _WEIGHT]
        total, weight, low, high = total + w * t, weight + w, min(low, t), max(high, t)
    if m < 2 * least or high - low <= 1e-13 * max(abs(low), abs(high)):
        return -1.0
    mean, scatter = total / weight, 0.0
    for k in range(m):
        scatter += own[k, _WEIGHT] * (own[k, _TARGET] - mean) ** 2
    unit, variance = (mean ** (2 - power), mean**power * (1 + clumping * mean)) if power else (1.0, 1.0)
    best, tie, origin = -np.inf, _TIE * scatter / variance, 0.0 if power else mean
    for j in range(len(x)):
        rows, values = lists[j, start : start + m], x[j]
        if j:
            _fetch(rows, cases, own)
        # Each side has its own sums: the whole less one side would lose a light side to rounding.
        v, s = 0.0, 0.0
        for place in range(m - 1, least - 1, -1):
            i = np.uint32(place)
            v, s = v + own[i, _WEIGHT], s + own[i, _WEIGHT] * (own[i, _TARGET] - origin)
            own[i, 2], own[i, 3] = v, s
        v, s = 0.0, 0.0
        for k in range(m - least):
            v, s = v + own[k, _WEIGHT], s + own[k, _WEIGHT] * (own[k, _TARGET] - origin)
            # Only a split that would win needs its values. Fetching them costs more than a square, but not a log.
            if k + 1 >= least and (not power or values[rows[k]] < values[rows[k + 1]]):
                u, r = own[k + 1, 2], own[k + 1, 3]
                if power:
                    gain = v * _merit(s / v, mean, power, clumping) + u * _merit(r / u, mean, power, clumping)
                    gain *= unit if power > 1 else 1.0
                else:
                    gain = s * s / v + r * r / u
                if gain > best + tie and values[rows[k]] < values[rows[k + 1]]:
                    best, node[_COLUMN], node[_CUT] = gain, j, start + k + 1
    return max(best, 0.0) if best > -np.inf else -1.0


@kernel
def _gini(own: Floats, step: int, classes: int, ordered: bool, into: int) -> None:
    """For each case, the weight times the Gini index of those up to it, or with a `step` of -1 of those from it on."""
    seen, weight, pairs = np.zeros(classes), 0.0, 0.0
    for place in range(len(own)):
        k = place if step > 0 else len(own) - 1 - place
        one, w, apart = int(own[k, _TARGET]), own[k, _WEIGHT], 0.0
        for other in range(classes):
            apart += seen[other] * (abs(other - one) if ordered else int(other != one))
        seen[one] += w
        weight, pairs = weight + w, pairs + w * apart
        own[k, into] = pairs / weight


@kernel
def _search_classes(
    x: Floats, lists: _Places, node: Ints, cases: Floats, own: Floats, least: int, classes: int, ordered: bool
) -> float:
    """The same, where the target numbers the classes."""
    start, m, best = node[_START], node[_END] - node[_START], -1.0
    for j in range(len(x) if m >= 2 * least else 0):
        rows, values = lists[j, start : start + m], x[j]
        _fetch(rows, cases, own)
        for step, into in (1, 2), (-1, 3):
            _gini(own[:m], step, classes, ordered, into)
        whole = own[m - 1, 2]
        if whole == 0:
            break
        for k in range(least, m - least + 1):
            gain = max(whole - own[k - 1, 2] - own[k, 3], 0.0)
            if (best < 0 or gain > best + _TIE * whole) and values[rows[k - 1]] < values[rows[k]]:
                best, node[_COLUMN], node[_CUT] = gain, j, start + k
    return best


@kernel
def _divide(lists: _Places, node: Ints, first: NDArray[np.bool_]) -> None:
    start, cut, end = node[_START], node[_CUT], node[_END]
    for k in range(start, end):
        first[lists[node[_COLUMN], k]] = k < cut
    rest = np.empty(end - cut + 1, np.int32)
    for rows in lists:
        left, right = start, 0
        for k in range(start, end):
            i = rows[k]
            rows[left], rest[right] = i, i
            left, right = left + first[i], right + 1 - first[i]
        for k in range(end - cut):
            rows[cut + k] = rest[k]


@kernel
def _grow(
    x: Floats, lists: _Places, nodes: Ints, facts: Floats, counts: Ints, cases: Floats, own: Floats, shape: Floats
) -> bool:
    """Goes on from where it stopped, and says whether it is done. `counts` has the nodes made and those searched.
    `facts` has each node's gain, and the nearest values on the two sides of its split."""
    least, deepest, classes = int(shape[0]), int(shape[1]), int(shape[4])
    first, work = np.empty(x.shape[1], np.bool_), 0
    while work < _SLICE:
        made, searched = counts[0], counts[1]
        if made + 2 > len(nodes):
            return True
        if searched < made:
            node = nodes[searched]
            if node[_DEPTH] >= deepest:
                facts[searched, 0] = -1.0
            elif classes:
                facts[searched, 0] = _search_classes(x, lists, node, cases, own, least, classes, shape[5] > 0)
            else:
                facts[searched, 0] = _search(x, lists, node, cases, own, least, shape[2], shape[3])
            counts[1] += 1
        else:
            place = 0
            for k in range(made):
                place = k if facts[k, 0] > facts[place, 0] + _TIE * abs(facts[place, 0]) else place
            if facts[place, 0] < 0:
                return True
            node = nodes[place]
            j, cut = node[_COLUMN], node[_CUT]
            facts[place, 0], facts[place, 1], facts[place, 2] = -1.0, x[j, lists[j, cut - 1]], x[j, lists[j, cut]]
            _divide(lists, node, first)
            nodes[made, _START], nodes[made, _END], nodes[made, _DEPTH] = node[_START], cut, node[_DEPTH] + 1
            nodes[made + 1, _START], nodes[made + 1, _END], nodes[made + 1, _DEPTH] = cut, node[_END], node[_DEPTH] + 1
            node[_LEFT], counts[0] = made, made + 2
        work += len(x) * (node[_END] - node[_START])
    return False


@kernel
def _sums(rows: _Places, nodes: Ints, amounts: Floats) -> Floats:
    sums = np.zeros((len(amounts), len(nodes)))
    for k in range(len(amounts)):
        for place in range(len(nodes) - 1, -1, -1):
            left, start, end = nodes[place, _LEFT], nodes[place, _START], nodes[place, _END]
            if left > 0:
                sums[k, place] = sums[k, left] + sums[k, left + 1]
            else:
                for i in range(start, end):
                    sums[k, place] += amounts[k, rows[i]]
    return sums


class Impurity(NamedTuple):
    """What a split lowers: the deviance of a variance of μ^`power` (1 + `clumping` μ), which by default is squared
    error. With a number of `classes` it is the Gini index, in which two that are `ordered` differ by their distance."""

    power: float = 0.0
    clumping: float = 0.0
    classes: int = 0
    ordered: bool = False


SQUARED_ERROR = Impurity()


class TreeLimits(NamedTuple):
    min_leaf_rows: int
    max_depth: int
    max_leaves: int | None = None


@dataclass(frozen=True)
class Grower:
    """`x` is columns × rows, and `order` sorts each column. If x had holes, `refill` fills them without some rows."""

    x: Floats
    order: _Places
    shape: TreeLimits
    refill: Callable[[Floats, Ints], Floats] | None = None

    @classmethod
    def on(cls, x: Floats, shape: TreeLimits, refill: Callable[[Floats, Ints], Floats] | None = None) -> "Grower":
        order = np.array(spread(lambda values: sort_rows(values)[0].astype(np.int32), x))
        return cls(kernel_array(x), order, shape, refill)

    def without(self, held_out: Ints) -> "Grower":
        """For a fold. It still has all the rows."""
        return Grower.on(self.refill(self.x, held_out), self.shape) if self.refill and len(held_out) else self

    def grow(
        self, rows: Ints, target: Floats, w: Floats, amounts: Floats, by: Impurity = SQUARED_ERROR
    ) -> tuple[Forest, Floats]:
        """A tree with values of 0 that splits `target`, and each node's sums of `amounts` (k × rows). Each of those has
        an entry for each of `rows`."""
        (p, n), (least, deepest, most) = self.x.shape, self.shape
        chosen, placed, cases = np.zeros(n, bool), np.zeros((len(amounts), n)), np.zeros((n, 2))
        chosen[rows], placed[:, rows], own = True, amounts, np.empty((len(rows), 4))
        unit = 1.0 if by.classes else np.abs(target).max() or 1.0
        cases[rows, _TARGET], cases[rows, _WEIGHT] = target / unit, w / w.max()
        shape = np.array([least, deepest, *by._replace(clumping=by.clumping * unit)], np.float64)
        _select(self.order, chosen, lists := np.empty((p, len(rows) + 1), np.int32))
        room = 2 * min(most or len(rows), 2**deepest, len(rows)) - 1
        nodes, facts, counts = np.zeros((room, 6), np.int64), np.zeros((room, 3)), np.array([1, 0])
        nodes[0, _END] = len(rows)
        while not _grow(self.x, lists, nodes, facts, counts, cases, own, shape):
            checkpoint()
        nodes, (_, low, high) = nodes[: counts[0]], facts[: counts[0]].T
        split = nodes[:, _LEFT] > 0
        column = np.where(split, nodes[:, _COLUMN], -1)
        children = np.where(split[:, None], nodes[:, _LEFT, None] + np.arange(2), -1)
        middle, slack = (low + high) / 2, _SLACK * (high - low)
        threshold = np.where(middle + slack < high, middle, low)
        tree = Forest(0.0, np.zeros(1, np.int64), column, threshold, slack, children, np.zeros(len(column)))
        return tree, _sums(lists[0], nodes, placed)
