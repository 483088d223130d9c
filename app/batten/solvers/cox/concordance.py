"""Harrell's C: how often the row with the higher hazard is the one whose event comes first."""

from typing import NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.families.partial_likelihood import PartialLikelihood
from batten.jit import kernel, kernel_array


class Pairs(NamedTuple):
    """By the products of their weights. A tie in the hazard counts as half concordant."""

    concordant: float
    comparable: float

    @property
    def share(self) -> float:
        return self.concordant / self.comparable if self.comparable > 0 else np.nan


@kernel
def _count(rows: Ints, signs: Floats, asks: Flags, ranks: Ints, w: Floats) -> tuple[float, float]:
    """Rows join or leave a Fenwick tree of weights by rank, or ask it what lies below them."""
    tree, each = np.zeros(ranks.max() + 2), np.zeros(ranks.max() + 1)
    concordant = comparable = total = 0.0
    for k in range(len(rows)):
        rank, weight = ranks[rows[k]], w[rows[k]]
        if asks[k]:
            below = each[rank] / 2
            while rank > 0:
                below += tree[rank]
                rank -= rank & -rank
            concordant, comparable = concordant + weight * below, comparable + weight * total
        else:
            each[rank] += signs[k] * weight
            total, rank = total + signs[k] * weight, rank + 1
            while rank < len(tree):
                tree[rank] += signs[k] * weight
                rank += rank & -rank
    return concordant, comparable


def concordant_pairs(rows: PartialLikelihood, eta: Floats) -> Pairs:
    """Each event against the rest of its risk set, but for the events that it ties with."""
    sets, link = rows.sets, rows.link(eta)
    if not len(sets.rows):
        return Pairs(0.0, 0.0)
    # Equal rows may get links that differ by rounding.
    ranks = np.unique(np.round((link - link.min()) / (np.ptp(link) or 1.0), 11), return_inverse=True)[1]
    seen = np.flatnonzero(~sets.never)
    leaving = seen[(sets.first[seen] > 0)]
    # Backwards through the steps: the censored join, the events ask and then join, and late entrants leave.
    turns = np.concatenate(
        [4 * sets.last[seen] + np.where(rows.y[seen] > 0, 1, 3), 4 * sets.steps + 2, 4 * sets.first[leaving]]
    )
    order = np.argsort(-turns, kind="stable")
    who, phase = np.concatenate([seen, sets.rows, leaving])[order], turns[order] % 4
    return Pairs(*_count(who, np.where(phase == 0, -1.0, 1.0), phase == 2, ranks, kernel_array(rows.w)))
