"""Growing a tree, and pruning it by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.frame.class_count import class_count
from batten.design.inputs import Inputs
from batten.executor import fan_out
from batten.families.likelihood import Likelihood
from batten.methods.adaptive.fit import SPLIT_DF, AdaptiveFrame, FittedAdaptive, tree_folds
from batten.methods.adaptive.result import SizeRule
from batten.methods.cart.request import GROWN, CartRequest
from batten.models.adaptive_predictor import TreePredictor
from batten.models.class_predictors import StackedPredictor
from batten.selection.rules import Validation, cross_validated
from batten.selection.scores import fold_weights
from batten.solvers.trees.growing import Grower, TreeLimits
from batten.solvers.trees.pruning import Tree


@dataclass
class FittedTree(FittedAdaptive):
    """`sizes` are the leaves of each subtree of the `whole` tree."""

    whole: Tree
    tree: Tree
    sizes: list[int]
    validation: Validation | None

    @property
    def restricted_df(self) -> float:
        return self.searched_df(self.validation, self.sizes.index(self.size), 1 + SPLIT_DF * (self.size - 1))


def fit_cart(request: CartRequest, table: Table) -> FittedTree:
    frame = AdaptiveFrame.of(request, table)
    folds, most = tree_folds(request, frame), request.max_size or max(GROWN, request.size or 0)
    steps = frame.x.size * min(request.max_depth, 2 * most.bit_length()) * (len(folds) + 1)
    steps *= 1 + class_count(request, frame.table) // 8
    way_out = "Use fewer rows, columns or folds, or give a 'size'."
    limits.require(steps, limits.TREE_STEPS, "steps of search for splits", way_out)
    grower = Grower.on(frame.x, TreeLimits(request.min_leaf_rows, request.max_depth, most), frame.refill)
    whole = Tree.grow(grower, frame.likelihood, np.arange(frame.rows.used))
    lambdas = whole.lambdas
    sizes = whole.over_leaves(np.ones(len(whole.rows)), lambdas).astype(np.int64).tolist()
    cv = _cross_validate(frame, grower, folds, lambdas) if folds else None

    rule: SizeRule = "size" if request.size is not None else request.select or "cv-1se"
    if cv is None or request.size is not None:
        size = max(one for one in sizes if one <= (request.size or 1))
    else:
        size = sizes[cv.choice(rule)]
        if sizes[cv.lowest] == sizes[-1] > 0.9 * most:
            message = "The largest tree grown did best, so a larger may be better still. Raise 'max_size'."
            frame.warn("at-boundary", message)
    tree = _on_whole_days(whole.pruned(lambdas[sizes.index(size)]), frame.inputs)
    parts = [
        TreePredictor(frame.inputs, replace(tree.forest, value=one)) for one in np.atleast_2d(tree.forest.value).copy()
    ]
    predictor = StackedPredictor(parts) if frame.family.categorical else parts[0]
    return FittedTree(frame, predictor, rule, size, whole, tree, sizes, cv)


def _cross_validate(frame: AdaptiveFrame, grower: Grower, folds: Sequence[Ints], lambdas: Floats) -> Validation:
    """Each subtree is stood for by the geometric middle of its range of λ."""
    roots = np.sqrt(lambdas)
    middles = np.append(np.finfo(float).max, roots[:-1] * roots[1:])
    deviances = fan_out(_score, (grower, frame.likelihood, middles), folds, 0.95, 2e-7 * grower.x.size * len(folds))
    return cross_validated(np.array(deviances), fold_weights(folds, frame.likelihood))


def _score(shared: tuple[Grower, Likelihood, Floats], rows: Ints) -> Floats:
    grower, own, lambdas = shared
    grower = grower.without(rows)
    tree = Tree.grow(grower, own, np.delete(np.arange(len(own.y)), rows))
    return tree.held_out(grower.x[:, rows], own.take(rows), lambdas)


def _on_whole_days(tree: Tree, inputs: Inputs) -> Tree:
    """A threshold at noon parts dates just as that day does."""
    forest = tree.forest
    dated = np.isin(forest.column, [row for row, kind in enumerate(inputs.kinds) if kind == "date"])
    return replace(tree, forest=replace(forest, threshold=np.where(dated, forest.threshold // 1, forest.threshold)))
