"""Stochastic gradient boosting of trees (Friedman 2001, 2002)."""

from dataclasses import replace

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.glm.null_model import null_level
from batten.solvers.trees.forest import Forest
from batten.solvers.trees.growing import Grower


class Booster:
    """Adds trees grown on `share` of the `training` rows. `eta` has a row for each sum of trees, which starts from one
    of the `levels`. It follows every row of the data, so others can be scored."""

    cuts: Floats | None = None

    def __init__(
        self, grower: Grower, likelihood: Likelihood, training: Ints, rate: float, share: float, seed: int
    ) -> None:
        self._grower, self._likelihood, self._training, self._rate = grower, likelihood, training, rate
        self._drawn = min(max(round(share * len(training)), 2 * grower.shape.min_leaf_rows), len(training))
        self._random = np.random.default_rng(seed)
        self.levels = self._start(likelihood.take(training))
        self.eta = np.repeat(self.levels[:, None], len(likelihood.y), axis=1)
        self.gains = np.zeros(len(grower.x))

    def link(self, rows: Ints | slice = slice(None)) -> Floats:
        """As the likelihood takes it."""
        return self.eta[0, rows]

    def step(self) -> list[Forest]:
        """The next tree of each sum. `gains` adds up, by column, the squared error that the splits remove from their
        targets."""
        rows = np.sort(self._random.choice(self._training, self._drawn, replace=False, shuffle=False))
        targets = self._targets(self._likelihood.take(rows), self.link(rows))
        return [self._add(eta, rows, target) for eta, target in zip(self.eta, targets, strict=True)]

    def _start(self, own: Likelihood) -> Floats:
        return np.array([null_level(own)])

    def _targets(self, own: Likelihood, link: Floats) -> list[Floats]:
        """For each sum, the rows' gradient, curvature and weight."""
        residual, curvature = own.scoring(link)
        # Counts are weighted by their means. The same for classes would chase the few rows that are surely wrong.
        return [np.array([residual * curvature, curvature, own.w if own.family.binary else curvature])]

    def _leaf_step(self, newton: Floats) -> Floats:
        return self._likelihood.family.leaf_step(newton)

    def _add(self, eta: Floats, rows: Ints, target: Floats) -> Forest:
        checkpoint()
        tree, sums = self._grower.grow(rows, target[0] / target[2], target[2], target)
        tree = replace(tree, value=self._rate * self._leaf_step(sums[0] / sums[1]))
        eta += tree.link(self._grower.x)
        splits = np.flatnonzero(tree.column >= 0)
        (left, right), mean, weight = tree.children[splits].T, sums[0] / sums[2], sums[2]
        gains = weight[left] / weight[splits] * weight[right] * (mean[left] - mean[right]) ** 2
        self.gains += np.bincount(tree.column[splits], gains, len(self.gains))
        return tree
