"""For each kind of response, what a tree's splits lower and what its nodes predict."""

from dataclasses import replace

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.classes import Classes
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.families.links import LOG, LOGIT
from batten.solvers.trees.forest import Forest
from batten.solvers.trees.growing import Grower, Impurity

_Grown = tuple[Forest, Floats]
_TINY = 2.0**-200
_STEPS = 50


def has_leaf_values(family: Family) -> bool:
    """Whether the best link of a leaf follows from its sums."""
    return (
        family.least_squares or family.categorical or family.link is LOG or (family.canonical and family.link is LOGIT)
    )


def with_values(grower: Grower, own: Likelihood, rows: Ints) -> tuple[Forest, Floats, Floats]:
    """The whole tree with a link in every node, and each node's rows and weight. `own` is of those `rows` alone."""
    family = own.family
    grow = _of_means if family.least_squares else _of_rates if family.link is LOG else _of_events
    forest, sums = _of_classes(grower, own, rows, family) if isinstance(family, Classes) else grow(grower, own, rows)
    return forest, sums[0], sums[1]


def _amounts(own: Likelihood, *more: Floats) -> Floats:
    return np.array([np.ones(len(own.y)), own.w, *more])


def _case(own: Likelihood) -> float:
    """The weight of one case."""
    return min(1.0, float(own.w.mean()))


def _of_means(grower: Grower, own: Likelihood, rows: Ints) -> _Grown:
    y = own.y - own.link(np.zeros(len(rows)))
    level = float(np.median(y))
    forest, sums = grower.grow(rows, y - level, own.w, _amounts(own, own.w * (y - level)))
    return replace(forest, level=level, value=sums[2] / sums[1]), sums


def _of_events(grower: Grower, own: Likelihood, rows: Ints) -> _Grown:
    """They must have no offset. Their squared error is the Gini index."""
    forest, sums = grower.grow(rows, own.y, own.w, _amounts(own, own.w * own.y, own.w * (1 - own.y)))
    yes, no = (_rates(forest, amount, sums[1], _case(own)) for amount in sums[2:])
    return replace(forest, value=np.log(np.where(sums[3] > 0, yes, 1 - no) / np.where(sums[2] > 0, no, 1 - yes))), sums


def _of_classes(grower: Grower, own: Likelihood, rows: Ints, family: Classes) -> _Grown:
    """The rows must have every class. Those that a node lacks take their shares, at most half, from the others."""
    by = Impurity(classes=len(family.levels), ordered=family.ordered)
    forest, sums = grower.grow(
        rows, own.y, own.w, _amounts(own, *(own.w * (own.y == k) for k in range(by.classes))), by
    )
    shares, lacked = np.array([_rates(forest, one, sums[1], _case(own)) for one in sums[2:]]), sums[2:] == 0
    lent = (shares * lacked).sum(axis=0)
    shares *= np.where(lacked, 1 / np.maximum(2 * lent, 1), 1 - np.minimum(lent, 0.5))
    return replace(forest, value=np.array([family.link_of(one) for one in shares.T]).T), sums


def _of_rates(grower: Grower, own: Likelihood, rows: Ints) -> _Grown:
    """The best rate is the mean of y over its exposure, weighted by the information. If the variance is a power of the
    mean, the information at any one rate will do."""
    family, offset = own.family, own.link(np.zeros(len(rows)))
    exposure = np.maximum(np.exp(offset - offset.max()), 1e-100)
    typical = float(own.w @ exposure) / own.total_weight
    target, rate = own.y / exposure, own.mean / typical
    weight, by = own.w * family.information(exposure * rate) / rate, _impurity(family, typical)
    forest, sums = grower.grow(rows, target, weight, _amounts(own, weight, weight * target), by)
    sizes, events = sums[2:]
    if by.clumping and own.offset is not None:
        events = sizes * _refined(forest, grower.x[:, rows], own, exposure, events / sizes)
    # An amount has units, so there a case is a typical row above 0.
    case = _case(own) if family.discrete else float((weight * target)[own.y > 0].mean())
    return replace(forest, level=-float(offset.max()), value=np.log(_rates(forest, events, sizes, case))), sums


def _impurity(family: Family, exposure: float) -> Impurity:
    """Read from the variance: its power near a mean of 0, and its excess over that at 1."""
    power = float(np.log2(family.variance(2 * _TINY) / family.variance(_TINY)))
    return Impurity(power, exposure * (float(family.variance(1.0)) - 1))


def _refined(forest: Forest, x: Floats, own: Likelihood, exposure: Floats, rates: Floats) -> Floats:
    """Each node's rate, by Fisher's scoring with the information at that rate."""
    rates = rates.copy()
    for reached, nodes in forest.descend(x):
        rows, (places, node) = reached[rates[nodes] > 0], np.unique(nodes[rates[nodes] > 0], return_inverse=True)
        y, w, exposed = own.y[rows], own.w[rows], exposure[rows]
        for _ in range(_STEPS):
            old = rates[places]
            weight = w * own.family.information(exposed * old[node])
            rates[places] = np.bincount(node, weight * y / exposed) / np.bincount(node, weight)
            if (np.abs(rates[places] - old) <= 1e-10 * old).all():
                break
    return rates


def _rates(forest: Forest, events: Floats, sizes: Floats, case: float) -> Floats:
    """A rate of 0 would call an event impossible. In its place goes the posterior mean under a gamma prior that is
    worth half a `case` and centred on the rate of the nearest ancestor that has events."""
    rates, parents = events / sizes, forest.parents
    empty = np.flatnonzero(events == 0)
    for node in empty:
        rates[node] = rates[parents[node]]
    rates[empty] /= 1 + 2 * rates[empty] * sizes[empty] / case
    return rates
