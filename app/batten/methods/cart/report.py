"""The report of a pruned tree."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from batten.arrays import Flags, Floats
from batten.caching import cached_property
from batten.methods.adaptive.fit import AdaptiveFrame
from batten.methods.adaptive.report import AdaptiveReport, ClassTreesReport, size_validation
from batten.methods.adaptive.result import BaseNode, CartClassFit, CartFit, CartSize, ClassNode, Node, Split
from batten.methods.cart.figures import tree_figure
from batten.methods.cart.fit import FittedTree
from batten.results.common import Figure
from batten.solvers.trees.pruning import Tree


class CartReport(AdaptiveReport):
    schema: ClassVar[type[CartFit]] = CartFit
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
            "nodes": self._nodes(_structure(fit.tree, fit.frame)),
            "sizes": [CartSize(size=leaves, lambda_=lam, deviance=deviance) for leaves, lam, deviance in path],
            "cv": size_validation(fit.validation, fit.sizes),
        }

    def _nodes(self, nodes: list[BaseNode]) -> list[BaseNode]:
        link = self.fit.tree.forest.level + self.fit.tree.forest.value
        mean = self.fit.frame.family.link.inverse(link)
        return [Node(**dict(node), mean=mean[k], link=link[k]) for k, node in enumerate(nodes)]

    def figures(self) -> dict[str, Figure]:
        return {"tree": tree_figure(self.result.nodes, self.fit.frame.table.times)} | super().figures()


class CartClassReport(ClassTreesReport, CartReport):
    schema = CartClassFit
    fit: FittedTree

    @cached_property
    def _chances(self) -> Floats:
        """Classes × nodes."""
        return self.family.chances(self.fit.tree.forest.value)

    def _mean_chances(self, moved: Flags, grid: Floats) -> Floats:
        trees, rows = (replace(self.fit.tree.forest, value=one.copy()) for one in self._chances), self._averaged(None)
        return np.array([tree.dependence(*rows, moved, grid) for tree in trees])

    def _nodes(self, nodes: list[BaseNode]) -> list[BaseNode]:
        levels = self.family.levels
        return [
            ClassNode(**dict(node), label=levels[own.argmax()], classes=dict(zip(levels, own.tolist(), strict=True)))
            for node, own in zip(nodes, self._chances.T, strict=True)
        ]


def _structure(tree: Tree, frame: AdaptiveFrame) -> list[BaseNode]:
    forest, inputs, gains = tree.forest, frame.inputs, tree.gains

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
        BaseNode(
            rows=int(tree.rows[node]),
            weight=tree.weight[node],
            deviance=tree.deviance[node],
            split=split(node) if forest.column[node] >= 0 else None,
        )
        for node in range(len(gains))
    ]
