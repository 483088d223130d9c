"""Trees as plain arrays, and their sums. Data `x` is columns × rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.jit import kernel, kernel_array
from batten.progress import checkpoint

_CELLS = 1_000_000


@kernel
def _walk(
    roots: Ints, column: Ints, cut: Floats, children: Ints, value: Floats, x: Floats, w: Floats, free: Flags
) -> tuple[Floats, Floats]:
    """Each row's sum of the values of the leaves that it reaches, and each leaf's sum of the weights that reach it.
    At a split on a `free` column a row goes both ways."""
    sums, reached = np.zeros(x.shape[1]), np.zeros(len(column))
    waiting = np.empty(len(column) + 1, np.int64)
    for root in roots:
        for i in range(x.shape[1]):
            waiting[0], count = root, 1
            while count:
                count -= 1
                node = waiting[count]
                while column[node] >= 0:
                    if free[column[node]]:
                        waiting[count] = children[node, 1]
                        count += 1
                        node = children[node, 0]
                    else:
                        node = children[node, int(x[column[node], i] > cut[node])]
                sums[i] += value[node]
                reached[node] += w[i]
    return sums, reached


@dataclass(frozen=True)
class Forest:
    """`level` + the `value` of the leaf that a row reaches from each of the `roots`.

    The other arrays have an entry for each node, and a parent comes before its children. A leaf's `column` is -1. A
    row goes to the first of the two `children` if it is at most `threshold` + `slack`; the slack keeps rounding from
    moving a value that lies on the threshold.
    """

    level: float
    roots: Ints
    column: Ints
    threshold: Floats
    slack: Floats
    children: Ints
    value: Floats

    @classmethod
    def constant(cls, level: float) -> "Forest":
        none = np.empty(0, np.int64)
        return cls(level, none, none, np.empty(0), np.empty(0), np.empty((0, 2), np.int64), np.empty(0))

    @classmethod
    def sum(cls, forests: Sequence["Forest"]) -> "Forest":
        starts = np.cumsum([0, *(len(one.column) for one in forests[:-1])])
        return cls(
            sum(one.level for one in forests),
            np.concatenate([one.roots + start for one, start in zip(forests, starts, strict=True)]),
            np.concatenate([one.column for one in forests]),
            np.concatenate([one.threshold for one in forests]),
            np.concatenate([one.slack for one in forests]),
            np.concatenate([one.children + start for one, start in zip(forests, starts, strict=True)]),
            np.concatenate([one.value for one in forests]),
        )

    @property
    def parents(self) -> Ints:
        """0 for a root."""
        parents, splits = np.zeros(len(self.column), np.int64), np.flatnonzero(self.column >= 0)
        parents[self.children[splits]] = splits[:, None]
        return parents

    def link(self, x: Floats) -> Floats:
        return self.level + self._send(self.value, x, np.zeros(x.shape[1]), np.zeros(len(x), bool))[0]

    def dependence(self, x: Floats, shares: Floats, moved: Flags, grid: Floats) -> Floats:
        """The mean link over the rows of `x`, with the `moved` columns set to each row of `grid` in turn.

        A leaf counts where the grid meets its conditions on those columns, by the share of rows that meet the rest.
        """
        reached = self._send(self.value, x, shares, moved)[1]
        return self.level + self._send(self.value * reached, grid, np.zeros(grid.shape[1]), ~moved)[0]

    def crossed(self, x: Floats, moved: Flags, grid: Floats) -> Floats:
        """The links that `dependence` averages: rows of `grid` × rows of `x`."""
        links = np.full((grid.shape[1], x.shape[1]), self.level)
        for nodes in np.array_split(self.roots, 1 + len(self.column) * sum(links.shape) // _CELLS):
            checkpoint()
            points, rows = (np.ones((len(nodes), count), bool) for count in links.shape)
            while len(nodes):
                split = self.column[nodes] >= 0
                links += (points[~split].T * self.value[nodes[~split]]) @ rows[~split].astype(np.float64)
                nodes = nodes[split]
                points, rows = self._pass(nodes, points[split], grid, ~moved), self._pass(nodes, rows[split], x, moved)
                nodes = self.children[nodes].T.ravel()
        return links

    def _pass(self, nodes: Ints, reached: Flags, x: Floats, free: Flags) -> Flags:
        """From which rows reach some splits, to which reach their first children and then their second."""
        column = self.column[nodes]
        beyond, both = x[column] > (self.threshold[nodes] + self.slack[nodes])[:, None], free[column, None]
        return np.vstack([reached & (both | ~beyond), reached & (both | beyond)])

    def descend(self, x: Floats) -> Iterator[tuple[Ints, Ints]]:
        """For each depth of the first tree, the rows that get that far and the node that each is in."""
        rows, nodes, cut = np.arange(x.shape[1]), np.zeros(x.shape[1], np.int64), self.threshold + self.slack
        values, starts, children = x.ravel(), self.column * x.shape[1], self.children.ravel()
        while len(rows):
            checkpoint()
            yield rows, nodes
            if not (going := (self.column >= 0)[nodes]).all():
                rows, nodes = rows[going], nodes[going]
            nodes = children[2 * nodes + (values[starts[nodes] + rows] > cut[nodes])]

    def _send(self, value: Floats, x: Floats, w: Floats, free: Flags) -> tuple[Floats, Floats]:
        x, cut = kernel_array(x), self.threshold + self.slack
        return _walk(self.roots, self.column, cut, self.children, value, x, w, free)

    def turns(self, column: int, values: Floats) -> list[Ints]:
        """The places among a column's ascending values on either side of each step, if it is one tree."""
        beyond = np.searchsorted(values, (self.threshold + self.slack)[self.column == column], side="right")
        return [beyond - 1, beyond] if len(self.roots) == 1 else []
