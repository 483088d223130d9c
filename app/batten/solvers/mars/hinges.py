"""A sum of products of hinge functions: the model that MARS fits. Data `x` is columns × rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints


class HingeFactor(NamedTuple):
    """max(0, x - knot), max(0, knot - x) or x - knot."""

    column: int
    kind: Literal["above", "below", "linear"]
    knot: float


HingeProduct = tuple[HingeFactor, ...]


def evaluate(product: HingeProduct, x: Floats, units: Floats | None = None) -> Floats:
    """With `units`, each factor is divided by its column's."""
    values = np.ones(x.shape[1])
    for column, kind, knot in product:
        distance = (x[column] - knot) / (1.0 if units is None else units[column])
        values *= distance if kind == "linear" else np.maximum(distance if kind == "above" else -distance, 0)
    return values


@dataclass(frozen=True)
class Hinges:
    """`level` + Σ coefficient × product."""

    level: float
    products: Sequence[HingeProduct]
    coefficients: Floats

    def link(self, x: Floats) -> Floats:
        link = np.full(x.shape[1], self.level)
        for product, coefficient in zip(self.products, self.coefficients, strict=True):
            link += coefficient * evaluate(product, x)
        return link

    def dependence(self, x: Floats, shares: Floats, moved: Flags, grid: Floats) -> Floats:
        """The mean link over the rows of `x`, with the `moved` columns set to each row of `grid` in turn."""
        curve = np.full(grid.shape[1], self.level)
        for product, coefficient in zip(self.products, self.coefficients, strict=True):
            own, rest = (tuple(one for one in product if moved[one.column] == side) for side in (True, False))
            curve += coefficient * (shares @ evaluate(rest, x)) * evaluate(own, grid)
        return curve

    def turns(self, column: int, values: Floats) -> list[Ints]:
        """The places among a column's ascending values at which it bends."""
        return [np.searchsorted(values, [f.knot for one in self.products for f in one if f.column == column])]
