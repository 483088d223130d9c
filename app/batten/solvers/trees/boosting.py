"""Stochastic gradient boosting of trees (Friedman 2001, 2002)."""

from dataclasses import replace

import numpy as np

from batten.arrays import Ints
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.glm.null_model import null_level
from batten.solvers.trees.forest import Forest
from batten.solvers.trees.growing import Grower


class Booster:
    """Adds trees grown on `share` of the `training` rows. `eta` follows every row, so others can be scored."""

    def __init__(
        self, grower: Grower, likelihood: Likelihood, training: Ints, rate: float, share: float, seed: int
    ) -> None:
        self._grower, self._likelihood, self._training, self._rate = grower, likelihood, training, rate
        self._drawn = min(max(round(share * len(training)), 2 * grower.shape.min_leaf_rows), len(training))
        self._random = np.random.default_rng(seed)
        self.level = null_level(likelihood.take(training))
        self.eta = np.full(len(likelihood.y), self.level)
        self.gains = np.zeros(len(grower.x))

    def step(self) -> Forest:
        """The next tree. `gains` adds up, by column, the squared error that the splits remove from its target."""
        checkpoint()
        rows = np.sort(self._random.choice(self._training, self._drawn, replace=False, shuffle=False))
        own = self._likelihood.take(rows)
        residual, curvature = own.scoring(self.eta[rows])
        # Counts are weighted by their means. The same for classes would chase the few rows that are surely wrong.
        w = own.w if own.family.binary else curvature
        gradient = residual * curvature
        tree, sums = self._grower.grow(rows, gradient / w, w, np.array([gradient, curvature, w]))
        tree = replace(tree, value=self._rate * own.family.leaf_step(sums[0] / sums[1]))
        self.eta += tree.link(self._grower.x)
        splits = np.flatnonzero(tree.column >= 0)
        (left, right), mean, weight = tree.children[splits].T, sums[0] / sums[2], sums[2]
        gains = weight[left] / weight[splits] * weight[right] * (mean[left] - mean[right]) ** 2
        self.gains += np.bincount(tree.column[splits], gains, len(self.gains))
        return tree
