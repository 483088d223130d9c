"""`fits/cart`"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.inputs import Inputs
from batten.executor import fan_out
from batten.families.likelihood import Likelihood, inverse_link
from batten.methods.adaptive.result import CartFit, CartSize, ChosenSize, Node, SizeRule, Split
from batten.methods.adaptive.training import Training
from batten.methods.adaptive.trees import TreesRequest, folds_of, validation
from batten.methods.method import Fitted
from batten.models.equation import Equation
from batten.solvers.trees.growing import Grower, TreeLimits
from batten.solvers.trees.pruning import Tree

_FOLDS = 10
_GROWN = 250


class CartRequest(TreesRequest):
    """Give at most one of `select` and `size`."""

    select: Literal["cv-min", "cv-1se"] | None = Field(None, description="Default: cv-1se, on 10 folds.")
    size: int | None = Field(None, ge=1, le=limits.LEAVES, description="The largest subtree with at most these leaves.")
    max_size: int | None = Field(
        None, ge=2, le=limits.LEAVES, description=f"The leaves grown before pruning. Default: {_GROWN}, or `size`."
    )
    max_depth: int = Field(limits.DEPTH, ge=1, le=limits.DEPTH)

    @model_validator(mode="after")
    def _no_binomial_offset(self) -> Self:
        if self.family == "binomial" and self.offset is not None:
            raise ValueError("A tree for the binomial family cannot take an 'offset'. Leave it out, or use fits/mart.")
        return self


def fit(request: CartRequest, table: Table) -> Fitted:
    training = Training.of(request, table)
    folds, most = folds_of(request, training, _FOLDS), request.max_size or max(_GROWN, request.size or 0)
    steps = training.x.size * min(request.max_depth, 2 * most.bit_length()) * (len(folds) + 1)
    way_out = "Use fewer rows, columns or folds, or give a 'size'."
    limits.require(steps, limits.TREE_STEPS, "steps of search for splits", way_out)
    grower = Grower.on(training.x, TreeLimits(request.min_leaf_rows, request.max_depth, most))
    whole = Tree.grow(grower, training.likelihood, np.arange(training.sample.rows.used))
    lambdas = whole.lambdas
    sizes = whole.over_leaves(np.ones(len(whole.rows)), lambdas).astype(np.int64).tolist()
    cv = validation(training, folds, _held_out(training, grower, folds, lambdas), sizes) if folds else None

    rule: SizeRule = "size" if request.size is not None else request.select or "cv-1se"
    if cv is None or request.size is not None:
        size = max(one for one in sizes if one <= (request.size or 1))
    else:
        size = cv.size_min if rule == "cv-min" else cv.size_1se
        if cv.size_min == sizes[-1] > 0.9 * most:
            training.warn("The largest tree grown did best, so a larger may be better still. Raise 'max_size'.")
    tree = _on_whole_days(whole.pruned(lambdas[sizes.index(size)]), training.inputs)
    splits, inputs = tree.forest.column >= 0, training.inputs
    worth = np.bincount(inputs.owner[tree.forest.column[splits]], tree.gains[splits].clip(0), len(inputs.columns))
    predictor, common = training.report(tree.forest, worth.astype(np.float64))
    path = zip(sizes, lambdas, whole.over_leaves(whole.deviance, lambdas), strict=True)
    result = CartFit(
        **common,
        chosen=ChosenSize(by=rule, size=size),
        nodes=_nodes(tree, training),
        sizes=[CartSize(size=leaves, lambda_=lam, deviance=deviance) for leaves, lam, deviance in path],
        cv=cv,
    )
    return Fitted(result, Equation(predictor))


def _held_out(training: Training, grower: Grower, folds: Sequence[Ints], lambdas: Floats) -> Floats:
    """Each subtree is stood for by the geometric middle of its range of λ."""
    roots = np.sqrt(lambdas)
    middles = np.append(np.finfo(float).max, roots[:-1] * roots[1:])
    return np.array(
        fan_out(_score, (grower, training.likelihood, middles), folds, 0.95, 2e-7 * grower.x.size * len(folds))
    )


def _score(shared: tuple[Grower, Likelihood, Floats], rows: Ints) -> Floats:
    grower, own, lambdas = shared
    tree = Tree.grow(grower, own, np.delete(np.arange(len(own.y)), rows))
    return tree.held_out(grower.x[:, rows], own.take(rows), lambdas)


def _on_whole_days(tree: Tree, inputs: Inputs) -> Tree:
    """A threshold at noon parts dates just as that day does."""
    forest = tree.forest
    dated = np.isin(forest.column, [row for row, kind in enumerate(inputs.kinds) if kind == "date"])
    return replace(tree, forest=replace(forest, threshold=np.where(dated, forest.threshold // 1, forest.threshold)))


def _nodes(tree: Tree, training: Training) -> list[Node]:
    forest, inputs, gains = tree.forest, training.inputs, tree.gains
    link = forest.level + forest.value
    mean = inverse_link(training.likelihood.family, link)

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
