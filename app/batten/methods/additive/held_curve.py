"""A model's prediction along one column, with the others held."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from batten.arrays import Floats
from batten.data.overlay import spread_out
from batten.data.table import Table
from batten.inference.curves import BasisCurve
from batten.models.term_predictors import TermsPredictor


@dataclass(frozen=True)
class HeldCurve(BasisCurve):
    predictor: TermsPredictor
    held: Table

    @classmethod
    def of(cls, predictor: TermsPredictor, held: Table, named: Collection[str]) -> "HeldCurve":
        """It is the population's, but for the random terms whose columns are `named`."""
        own = replace(predictor, terms=[term.averaged_except(named) for term in predictor.terms])

        def rows(x: Floats, order: int) -> Floats:
            return own.joint_rows(spread_out(held, len(x), {str(own.along): x}), order)

        return cls(rows, own.joint, own, held)

    def unexplained(self, x: Floats) -> Floats | float:
        return self.predictor.unexplained(spread_out(self.held, len(x), {str(self.predictor.along): x}))
