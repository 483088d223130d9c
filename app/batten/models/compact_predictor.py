"""The compact form of a smoothing spline, as a function of new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from batten.arrays import Floats
from batten.data.table import ColumnType, Table
from batten.design.terms.curve import extrapolation
from batten.design.terms.expression import LinkExpression, Summand
from batten.design.terms.piecewise import cubic_pieces
from batten.errors import Notice
from batten.inference.compact import CompactCurve
from batten.models.predictors import BandedPredictor


@dataclass(frozen=True)
class CompactPredictor(BandedPredictor):
    along: str
    kind: ColumnType
    curve: CompactCurve
    is_frequentist: bool

    @property
    def columns(self) -> Sequence[str]:
        return [self.along]

    @property
    def width(self) -> int:
        return len(self.curve.knots)

    def _estimate(self, table: Table, order: int) -> tuple[Floats, Floats]:
        return self.curve.estimate(table.numbers(self.along), order)

    def _against(self, table: Table, reference: Table) -> tuple[Floats, Floats]:
        return self.curve.against(table.numbers(self.along), float(reference.numbers(self.along)[0]))

    def frequentist(self, order: int) -> bool:
        return self.is_frequentist

    def cautions(self, table: Table) -> list[Notice]:
        knots = self.curve.knots
        return extrapolation(table.numbers(self.along), knots[0], knots[-1], self.along, table)

    def stored(self) -> dict[str, Any]:
        return {
            "kind": "compact-spline",
            "column": self.along,
            "knots": self.curve.knots.tolist(),
            "values": self.curve.values.tolist(),
            "covariance_root": self.curve.root.tolist(),
            "drift": self.curve.drift,
            "band": "frequentist" if self.is_frequentist else "bayesian",
        }

    @property
    def stored_size(self) -> int:
        return self.width**2

    def expression(self, types: Mapping[str, ColumnType]) -> LinkExpression:
        x = self.curve.knots
        curve = cubic_pieces(self.along, x, self.curve.values, self.curve.estimate(x, 1)[0])
        return LinkExpression(0.0, [Summand(1.0, [curve])])
