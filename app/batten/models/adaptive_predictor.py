"""A fitted MARS model, tree or sum of trees as a function of new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.data.table import ColumnType, Table
from batten.design.inputs import Inputs
from batten.design.terms.columns import Indicators
from batten.design.terms.expression import ColumnFunction, Hinge, LinkExpression, Power, Summand, Wording, reach
from batten.errors import BattenError, Notice
from batten.models.predictors import Predictor
from batten.solvers.mars.hinges import HingeFactor, Hinges, evaluate
from batten.solvers.trees.forest import Forest


@dataclass(frozen=True)
class AdaptivePredictor(Predictor):
    inputs: Inputs
    model: Hinges | Forest

    @property
    def columns(self) -> list[str]:
        return self.inputs.columns

    @property
    def width(self) -> int:
        return len(self.inputs.owner)

    def link(self, table: Table) -> Floats:
        return self._in_blocks(self._link, table)

    def _link(self, table: Table) -> Floats:
        x = self.inputs.matrix(table)
        return np.where(np.isnan(x).any(axis=0), np.nan, self.model.link(x))

    def cautions(self, table: Table) -> list[Notice]:
        return self.inputs.cautions(table)

    @property
    def categories(self) -> Sequence[Indicators]:
        return self.inputs.categories

    def stored(self) -> dict[str, Any]:
        categories = [one.stored() for one in self.categories]
        return {"numbers": self.inputs.numbers.stored(), "categories": categories, "level": self.model.level}


@dataclass(frozen=True)
class HingePredictor(AdaptivePredictor):
    model: Hinges

    def pruned(self) -> "HingePredictor":
        inputs, places = self.inputs.narrowed([one.column for product in self.model.products for one in product])
        products = [tuple(one._replace(column=int(places[one.column])) for one in own) for own in self.model.products]
        return HingePredictor(inputs, replace(self.model, products=products))

    def stored(self) -> dict[str, Any]:
        products = [[{"column": int(j), "kind": k, "knot": at} for j, k, at in one] for one in self.model.products]
        return super().stored() | {
            "kind": "hinges",
            "products": products,
            "coefficients": self.model.coefficients.tolist(),
        }

    @property
    def stored_size(self) -> int:
        return 5 * len(self.model.products)

    def expression(self, types: Mapping[str, ColumnType]) -> LinkExpression:
        model, how = self.model, Wording(types, stable=False, sparse=True)
        factors = {one: self._factor(one, how) for product in model.products for one in product}
        products = ([factors[one] for one in product] for product in model.products)
        return LinkExpression.of(model.level, map(Summand, model.coefficients, products))

    def _factor(self, one: HingeFactor, how: Wording) -> ColumnFunction:
        inputs, numbers, row, knot = self.inputs, self.inputs.numbers, one.column, float(one.knot)
        if (level := inputs.levels[row]) is not None:
            term = inputs.categories[inputs.owner[row] - len(numbers.columns)]
            indicator = np.array([[float(other == level) for other in term.levels]])
            return how.lookup(term.column, term.levels, evaluate((one._replace(column=0),), indicator))
        column, far = numbers.columns[row], reach(numbers.low[row], numbers.high[row], knot)
        return Power(column, knot, far) if one.kind == "linear" else Hinge(column, knot, far, one.kind == "above")


@dataclass(frozen=True)
class TreePredictor(AdaptivePredictor):
    model: Forest

    def pruned(self) -> "TreePredictor":
        column = self.model.column.copy()
        inputs, places = self.inputs.narrowed(column[splits := column >= 0])
        column[splits] = places[column[splits]]
        return TreePredictor(inputs, replace(self.model, column=column))

    def stored(self) -> dict[str, Any]:
        model, leaf = self.model, self.model.column < 0
        left, right = np.where(leaf, -1, model.children.T).tolist()
        return super().stored() | {
            "kind": "trees",
            "roots": model.roots.tolist(),
            "columns": np.where(leaf, -1, model.column).tolist(),
            "cuts": np.where(leaf, 0.0, model.threshold + model.slack).tolist(),
            "left": left,
            "right": right,
            "values": np.where(leaf, model.value, 0.0).tolist(),
        }

    @property
    def stored_size(self) -> int:
        return 5 * len(self.model.column)

    def expression(self, types: Mapping[str, ColumnType]) -> LinkExpression:
        raise BattenError("A model made of trees cannot be exported as code or a spreadsheet. Export it as JSON.")
