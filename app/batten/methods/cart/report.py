"""The report of a pruned tree."""

from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.methods.adaptive.fit import AdaptiveFrame
from batten.methods.adaptive.report import AdaptiveReport, size_validation
from batten.methods.adaptive.result import CartFit, CartSize, Node, Split
from batten.methods.cart.figures import tree_figure
from batten.methods.cart.fit import FittedTree
from batten.results.common import Figure
from batten.solvers.trees.pruning import Tree


class CartReport(AdaptiveReport):
    schema = CartFit
    fit: FittedTree

    def _worth(self) -> Floats:
        tree, inputs = self.fit.tree, self.fit.frame.inputs
        splits = tree.forest.column >= 0
        owners, gains = inputs.owner[tree.forest.column[splits]], tree.gains[splits].clip(0)
        return np.bincount(owners, gains, len(inputs.columns)).astype(np.float64)

    def _fields(self) -> dict[str, Any]:
        fit, whole = self.fit, self.fit.whole
        path = zip(fit.sizes, whole.lambdas, whole.over_leaves(whole.deviance, whole.lambdas), strict=True)
        return super()._fields() | {
            "nodes": _nodes(fit.tree, fit.frame),
            "sizes": [CartSize(size=leaves, lambda_=lam, deviance=deviance) for leaves, lam, deviance in path],
            "cv": size_validation(fit.validation, fit.sizes),
        }

    def figures(self) -> dict[str, Figure]:
        return {"tree": tree_figure(self.result.nodes, self.fit.frame.table.times)} | super().figures()


def _nodes(tree: Tree, frame: AdaptiveFrame) -> list[Node]:
    forest, inputs, gains = tree.forest, frame.inputs, tree.gains
    link = forest.level + forest.value
    mean = frame.likelihood.family.link.inverse(link)

    def split(node: int) -> Split:
        row, (low, high) = int(forest.column[node]), forest.children[node].tolist()
        column, level = inputs.columns[inputs.owner[row]], inputs.levels[row]
        if level is not None:
            levels = inputs.categories[inputs.owner[row] - len(inputs.kinds)].levels
            # Either of two levels makes the same split, and a tree reads better if it always names the same one.
            if len(levels) == 2 and level == levels[1]:
                level, low, high = levels[0], high, low
            return Split(column=column, levels=[level], gain=gains[node], yes=high, no=low)
        threshold = inputs.cell(row, forest.threshold[node])
        return Split(column=column, threshold=threshold, gain=gains[node], yes=low, no=high)

    return [
        Node(
            rows=int(tree.rows[node]),
            weight=tree.weight[node],
            mean=mean[node],
            link=link[node],
            deviance=tree.deviance[node],
            split=split(node) if forest.column[node] >= 0 else None,
        )
        for node in range(len(link))
    ]
