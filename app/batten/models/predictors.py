"""A fitted model as a function of new rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.table import ColumnType, Table
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import extrapolation
from batten.design.terms.expression import LinkExpression, Summand
from batten.design.terms.piecewise import THIN_ABOVE, cubic_pieces, needed_knots
from batten.errors import Notice
from batten.inference.curves import SmoothingCurve
from batten.progress import counting
from batten.solvers.spline.smoother import Knots
from batten.threads import blocks

_BLOCK_CELLS = 2_000_000


class Predictor(ABC):
    """Its tables lack no value, but in `optional` columns."""

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]:
        """Those that a new row needs."""

    @property
    def optional(self) -> Sequence[str]:
        """Those of them that it may lack after all: a row with no level of a random term is the population's."""
        return []

    def pruned(self) -> "Predictor":
        """The same function, without the columns that make no difference to it."""
        return self

    @property
    @abstractmethod
    def width(self) -> int:
        """About how many numbers it works out for each row."""

    def _in_blocks(self, function: Callable[[Table], Floats | tuple[Floats, Floats]], table: Table) -> Floats:
        """So that its memory does not grow as the rows times the width. Each result is copied, since a view would
        keep its whole block alive."""
        parts = blocks(table.rows, max(_BLOCK_CELLS // max(self.width, 1), 1))
        if len(parts) == 1:
            return np.asarray(function(table))
        tables = (table.take(np.arange(part.start, part.stop)) for part in counting(parts, 0.0))
        return np.concatenate([np.array(function(own)) for own in tables], axis=-1)

    @abstractmethod
    def link(self, table: Table) -> Floats:
        """Without the offset; NaN for a row with a level that the fit did not see."""

    @abstractmethod
    def cautions(self, table: Table) -> list[Notice]: ...

    @abstractmethod
    def stored(self) -> dict[str, Any]:
        """As a saved model holds it."""

    @property
    @abstractmethod
    def stored_size(self) -> int:
        """About how many numbers that is."""

    @abstractmethod
    def expression(self, types: Mapping[str, ColumnType]) -> LinkExpression: ...

    @property
    def categories(self) -> Sequence[Indicators]:
        return []

    @property
    def collinear(self) -> bool:
        """Whether there are rows whose link it leaves undetermined."""
        return False


class BandedPredictor(Predictor):
    """Gives each value with its variance, in units of σ². Derivatives are `along` one column, if it has one."""

    along: str | None

    def estimate(self, table: Table, order: int = 0) -> tuple[Floats, Floats]:
        value, variance = self._in_blocks(lambda rows: self._estimate(rows, order), table)
        return value, variance

    def against(self, table: Table, reference: Table) -> tuple[Floats, Floats]:
        """Each row's link less that of the same row with the values of `reference` put in."""
        value, variance = self._in_blocks(lambda rows: self._against(rows, reference), table)
        return value, variance

    @abstractmethod
    def _estimate(self, table: Table, order: int) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def _against(self, table: Table, reference: Table) -> tuple[Floats, Floats]: ...

    def frequentist(self, order: int) -> bool:
        return False

    def unexplained(self, table: Table) -> Floats | float:
        """The variance of the random effects that a new observation has, and its row's estimate leaves out."""
        return 0.0

    def link(self, table: Table) -> Floats:
        return self.estimate(table)[0]


@dataclass(frozen=True)
class CurvePredictor(BandedPredictor):
    along: str
    kind: ColumnType
    trend: SmoothingCurve

    @property
    def columns(self) -> Sequence[str]:
        return [self.along]

    @property
    def knots(self) -> Knots:
        return self.trend.curve.smoother.knots

    @property
    def width(self) -> int:
        return self.trend.width

    def _estimate(self, table: Table, order: int) -> tuple[Floats, Floats]:
        return self.trend.estimate(table.numbers(self.along), order)

    def _against(self, table: Table, reference: Table) -> tuple[Floats, Floats]:
        return self.trend.against(table.numbers(self.along), float(reference.numbers(self.along)[0]))

    def frequentist(self, order: int) -> bool:
        return self.trend.is_frequentist(order)

    def cautions(self, table: Table) -> list[Notice]:
        return extrapolation(table.numbers(self.along), self.knots.x[0], self.knots.x[-1], self.along, table)

    def stored(self) -> dict[str, Any]:
        trend, smoother = self.trend, self.trend.curve.smoother
        return {
            "kind": "smoothing-spline",
            "column": self.along,
            "knots": self.knots.x.tolist(),
            "weights": smoother.w.tolist(),
            "responses": smoother.y.tolist(),
            "lambda": None if trend.curve.lam == np.inf else trend.curve.lam,
            "level": trend.level,
            "band": "frequentist" if trend.frequentist else "bayesian",
        } | trend.stored()

    @property
    def stored_size(self) -> int:
        return 3 * len(self.knots.x)

    def expression(self, types: Mapping[str, ColumnType]) -> LinkExpression:
        x = self.knots.x
        limits.require(len(x), limits.EXPORTED_KNOTS, "knots", "Export the model as JSON, or fit a smaller one.")
        y, slopes = (self.trend.curve.evaluate(x, order, frequentist=False)[0] for order in (0, 1))
        kept = needed_knots(x, y, slopes) if len(x) > THIN_ABOVE else np.arange(len(x))
        curve = cubic_pieces(self.along, x[kept], y[kept], slopes[kept])
        return LinkExpression(self.trend.level, [Summand(1.0, [curve])], thinned=len(kept) < len(x))
