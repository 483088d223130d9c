"""Grows one tree with scikit-learn.

Its trees work in single precision and with absolute tolerances, so it sees only the columns' ranks and a rescaled
target. Thresholds and values are then worked out here, in the data's own units.
"""

from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats, Ints
from batten.core.forest import Forest
from batten.core.jit import kernel

_Ranks = NDArray[np.float32]
_IMPORTING = Lock()
_SLACK = 1e-9


@kernel
def _survey(
    column: Ints, cut: Floats, children: Ints, ranks: _Ranks, x: Floats, rows: Ints, amounts: Floats
) -> tuple[Floats, Floats]:
    """For each node, the nearest values on the two sides of its `cut`, and the sums of its rows' `amounts`."""
    nearest, sums = np.empty((2, len(column))), np.zeros((len(amounts), len(column)))
    for node in range(len(column)):
        nearest[0, node], nearest[1, node] = -np.inf, np.inf
    for place in range(len(rows)):
        i, node = rows[place], 0
        while True:
            for k in range(len(amounts)):
                sums[k, node] += amounts[k, place]
            j = column[node]
            if j < 0:
                break
            if ranks[i, j] <= cut[node]:
                nearest[0, node], node = max(nearest[0, node], x[j, i]), children[node, 0]
            else:
                nearest[1, node], node = min(nearest[1, node], x[j, i]), children[node, 1]
    return nearest, sums


class Shape(NamedTuple):
    min_leaf_rows: int
    max_depth: int
    max_leaves: int | None = None


@dataclass(frozen=True)
class Grower:
    """`x` is columns × rows, and `ranks` rows × columns."""

    x: Floats
    ranks: _Ranks
    shape: Shape

    @classmethod
    def on(cls, x: Floats, shape: Shape) -> "Grower":
        ranks = np.column_stack([np.unique(values, return_inverse=True)[1].astype(np.float32) for values in x])
        return cls(np.require(x, requirements=["C", "W"]), ranks, shape)

    def grow(
        self, rows: Ints, target: Floats, w: Floats, amounts: Floats, ties: np.random.RandomState, poisson: bool = False
    ) -> tuple[Forest, Floats]:
        """A tree with values of 0 that splits `target` by squared error or Poisson deviance, and each node's sums of
        `amounts` (k × rows). `ties` orders the columns, of which the first wins a tie."""
        sklearn = _scikit_learn()
        learner = sklearn.tree.DecisionTreeRegressor(
            criterion="poisson" if poisson else "squared_error",
            min_samples_leaf=self.shape.min_leaf_rows,
            max_depth=self.shape.max_depth,
            max_leaf_nodes=self.shape.max_leaves,
            random_state=ties,
        )
        # The small constant lets it split off a leaf of zero counts. The large one clears its tolerance for purity.
        seen = _rounded(target) + 1e-12 if poisson else _rounded(target - np.median(target)) * 2.0**60
        with sklearn.config_context(skip_parameter_validation=True):
            learner.fit(self.ranks[rows], seen, None if w.min() == w.max() else _rounded(w), check_input=False)
        tree = learner.tree_
        children = np.column_stack([tree.children_left, tree.children_right]).astype(np.int64)
        return self._measured(np.maximum(tree.feature, -1, dtype=np.int64), tree.threshold, children, rows, amounts)

    def _measured(
        self, column: Ints, cut: Floats, children: Ints, rows: Ints, amounts: Floats
    ) -> tuple[Forest, Floats]:
        """Moves each `cut` between two ranks to midway between their values."""
        nearest, sums = _survey(column, cut.copy(), children, self.ranks, self.x, rows, amounts)
        low, high = np.where(column >= 0, nearest, 0.0)
        middle, slack = (low + high) / 2, _SLACK * (high - low)
        threshold = np.where(middle + slack < high, middle, low)
        return Forest(0.0, np.zeros(1, np.int64), column, threshold, slack, children, np.zeros(len(column))), sums


def compile_trees() -> None:
    """Runs the kernels on a tree of one leaf, which needs no scikit-learn."""
    x, leaf = np.zeros((2, 2)), np.full(1, -1)
    Grower.on(x, Shape(1, 1))._measured(leaf, np.zeros(1), np.full((1, 2), -1), np.arange(2), x)[0].link(x)


def _scikit_learn() -> Any:
    """It takes a second to import, which a server that grows no trees is spared."""
    with _IMPORTING:
        import sklearn.tree
    return sklearn


def _rounded(values: Floats) -> Floats:
    """Shares of the largest, to seven digits: the same numbers in any units, so that ties fall the same way."""
    return (values / (np.abs(values).max() or 1.0)).astype(np.float32).astype(np.float64)
