"""A tree and its cost-complexity pruning (Breiman, Friedman, Olshen and Stone 1984).

The subtree for λ minimises deviance / Σw + λ × leaves.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.families.links import LOG, LOGIT
from batten.progress import checkpoint
from batten.solvers.trees.forest import Forest
from batten.solvers.trees.growing import Grower

_TIE = 1e-9


@dataclass(frozen=True)
class Tree:
    """For each node: its rows, their weight and deviance, and the λ from which it is not split (0 for a leaf)."""

    forest: Forest
    rows: Floats
    weight: Floats
    deviance: Floats
    collapse: Floats

    @classmethod
    def grow(cls, grower: Grower, likelihood: Likelihood, rows: Ints) -> "Tree":
        own = likelihood.take(rows)
        forest, counts, weight = _with_values(grower, own, rows)
        checkpoint()
        deviance = np.maximum(_node_deviances(forest, grower.x[:, rows], own), 0)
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
            value=old.value[kept],
        )
        return Tree(forest, self.rows[kept], self.weight[kept], self.deviance[kept], self.collapse[kept] * split)

    def _ceilings(self) -> Floats:
        """The λ from which each node is gone."""
        return np.append(np.inf, self.collapse[_parents(self.forest)[1:]])


def _parents(forest: Forest) -> Ints:
    parents, splits = np.zeros(len(forest.column), np.int64), np.flatnonzero(forest.column >= 0)
    parents[forest.children[splits]] = splits[:, None]
    return parents


def has_leaf_values(family: Family) -> bool:
    """Whether the best link of a leaf follows from its sums."""
    return family.least_squares or (family.canonical and family.link in (LOG, LOGIT))


def _with_values(grower: Grower, likelihood: Likelihood, rows: Ints) -> tuple[Forest, Floats, Floats]:
    """The whole tree with a link in every node, and each node's rows and weight. For a binary response, which must
    have no offset, squared error is the Gini index."""
    y, w, family = likelihood.y, likelihood.w, likelihood.family
    offset = likelihood.link(np.zeros(len(y)))
    level = 0.0
    if family.least_squares:
        level = float(np.median(y - offset))
        target, weight = y - offset - level, w
    else:
        level, exposure = -float(offset.max()), np.maximum(np.exp(offset - offset.max()), 1e-100)
        target, weight = y / exposure, w * exposure
    amounts = np.array([np.ones(len(y)), w, weight, weight * target, w * (1 - y)])
    forest, sums = grower.grow(rows, target, weight, amounts, family.link is LOG)
    counts, weights, sizes, events, others = sums
    case = min(1.0, float(w.mean()))
    if family.least_squares:
        value = events / sizes
    elif family.link is LOG:
        value = np.log(_rates(forest, events, sizes, case))
    else:
        yes, no = (_rates(forest, amount, sizes, case) for amount in (events, others))
        value = np.log(np.where(others > 0, yes, 1 - no) / np.where(events > 0, no, 1 - yes))
    return replace(forest, level=level, value=value), counts, weights


def _rates(forest: Forest, events: Floats, sizes: Floats, case: float) -> Floats:
    """A rate of 0 would call an event impossible. In its place goes the posterior mean under a gamma prior that is
    worth half a `case` and centred on the rate of the nearest ancestor that has events."""
    rates, parents = events / sizes, _parents(forest)
    empty = np.flatnonzero(events == 0)
    for node in empty:
        rates[node] = rates[parents[node]]
    rates[empty] /= 1 + 2 * rates[empty] * sizes[empty] / case
    return rates


def _node_deviances(forest: Forest, x: Floats, likelihood: Likelihood) -> Floats:
    """Of the rows that pass through each node, were it a leaf."""
    total = np.zeros(len(forest.column))
    for rows, nodes in forest.descend(x):
        own = likelihood.take(rows)
        total += np.bincount(nodes, own.w * own.unit_deviances(forest.level + forest.value[nodes]), len(total))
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
    for node, parent in enumerate(_parents(forest)):
        collapse[node] = min(collapse[node], collapse[parent])
    return collapse
