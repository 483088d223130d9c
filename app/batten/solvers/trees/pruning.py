"""A tree and its cost-complexity pruning (Breiman, Friedman, Olshen and Stone 1984).

The subtree for λ minimises deviance / Σw + λ × leaves.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.trees.forest import Forest
from batten.solvers.trees.growing import Grower
from batten.solvers.trees.leaves import with_values

_TIE = 1e-9


@dataclass(frozen=True)
class Tree:
    """For each node: its rows, their weight and deviance, and the λ from which it is not split (0 for a leaf).

    For classes, the forest's `value` has a row for each link."""

    forest: Forest
    rows: Floats
    weight: Floats
    deviance: Floats
    collapse: Floats

    @classmethod
    def grow(cls, grower: Grower, likelihood: Likelihood, rows: Ints) -> "Tree":
        own = likelihood.take(rows)
        forest, counts, weight = with_values(grower, own, rows)
        checkpoint()
        deviance = np.maximum(_node_deviances(forest, grower.x.take(rows, axis=1), own), 0)
        return cls(forest, counts, weight, deviance, _collapses(forest, deviance) / own.total_weight)

    @property
    def lambdas(self) -> Floats:
        """The least λ of each subtree, from the root alone down to 0 for the whole tree."""
        values = np.unique(self.collapse)[::-1]
        return np.asarray(values[np.append(True, values[1:] < values[:-1] * (1 - _TIE))])

    @property
    def gains(self) -> Floats:
        """The deviance that each split removes."""
        below = self.deviance[np.maximum(self.forest.children, 0)].sum(axis=1)
        return np.where(self.forest.column >= 0, self.deviance - below, 0.0)

    def over_leaves(self, amounts: Floats, lambdas: Floats) -> Floats:
        """For each λ, the sum of the nodes' `amounts` over the leaves of its subtree."""
        ceiling = self._ceilings()
        return np.array([amounts[(self.collapse <= lam) & (lam < ceiling)].sum() for lam in lambdas])

    def held_out(self, x: Floats, likelihood: Likelihood, lambdas: Floats) -> Floats:
        return self.over_leaves(_node_deviances(self.forest, x, likelihood), lambdas)

    def pruned(self, lam: float) -> "Tree":
        kept: Flags = lam < self._ceilings()
        split, old = (self.collapse > lam)[kept], self.forest
        forest = replace(
            old,
            column=np.where(split, old.column[kept], -1),
            threshold=old.threshold[kept],
            slack=old.slack[kept],
            children=np.where(split[:, None], (np.cumsum(kept) - 1)[old.children[kept]], -1),
            value=old.value[..., kept],
        )
        return Tree(forest, self.rows[kept], self.weight[kept], self.deviance[kept], self.collapse[kept] * split)

    def _ceilings(self) -> Floats:
        """The λ from which each node is gone."""
        return np.append(np.inf, self.collapse[self.forest.parents[1:]])


def _node_deviances(forest: Forest, x: Floats, likelihood: Likelihood) -> Floats:
    """Of the rows that pass through each node, were it a leaf."""
    total, family, link = np.zeros(len(forest.column)), likelihood.family, forest.level + forest.value
    by_class = -2 * family.log_chances(link) if isinstance(family, Classes) else None
    for rows, nodes in forest.descend(x):
        own = likelihood.take(rows)
        each = own.unit_deviances(link[nodes]) if by_class is None else by_class[own.y.astype(np.int64), nodes]
        total += np.bincount(nodes, own.w * each, len(total))
    return total


def _collapses(forest: Forest, deviance: Floats) -> Floats:
    """Weakest-link pruning, from the leaves up. A split goes together with those below it that would outlast it, at
    the λ that is their mean gain."""
    collapse = np.zeros(len(deviance))
    groups: dict[int, list[tuple[float, float, int]]] = {}
    for node in np.flatnonzero(forest.column >= 0)[::-1].tolist():
        left, right = forest.children[node].tolist()
        below = groups[node] = groups.pop(left, []) + groups.pop(right, [])
        heapq.heapify(below)
        gain, splits = float(deviance[node] - deviance[left] - deviance[right]), 1
        while below and -below[0][0] > gain / splits:
            _, more, count = heapq.heappop(below)
            gain, splits = gain + more, splits + count
        if gain > 1e-12 * deviance[node] + 1e-24 * deviance[0]:
            collapse[node] = gain / splits
            heapq.heappush(below, (-gain / splits, gain, splits))
    for node, parent in enumerate(forest.parents):
        collapse[node] = min(collapse[node], collapse[parent])
    return collapse
