"""A term that is a function of one number."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.data.table import Cell, ColumnType, Table, cells
from batten.design.rounding import varies
from batten.design.terms.bases import Basis
from batten.design.terms.expression import Summand, Wording, line_summands
from batten.design.terms.knots import written
from batten.design.terms.term import Term
from batten.errors import Notice, counted, quoted
from batten.solvers.glm.columns import Columns

# With fewer rows than this for each knot, mapping a smooth's powers to its columns costs more than it saves.
ROWS_PER_KNOT = 200


def extrapolation(x: Floats, low: float, high: float, column: str, table: Table) -> list[Notice]:
    """`x` is that column of the new rows in `table`."""
    if not (outside := int(np.count_nonzero((x < low) | (x > high)))):
        return []
    start, end = (written(value, table.types[column], column in table.times) for value in (low, high))
    message = (
        f"{quoted(column)} was fitted from {start} to {end}; "
        f"{counted(outside, 'value')} asked for {'lies' if outside == 1 else 'lie'} outside that range."
    )
    return [Notice(code="extrapolation", message=message)]


@dataclass(frozen=True)
class CurveTerm(Term):
    """A function of one number or date column, which ran from `low` to `high` in the fit."""

    name: str
    column: str
    kind: ColumnType
    low: float
    high: float
    space: Basis

    @property
    def names(self) -> Sequence[str]:
        if self.space.is_line:
            return [self.name]
        return [f"{self.name}[{i + 1}]" for i in range(self.space.size)]

    @property
    def knots(self) -> Floats:
        return self.space.breaks

    @property
    def inputs(self) -> Sequence[str]:
        return [self.column]

    @property
    def penalties(self) -> Sequence[Floats]:
        return self.space.penalties

    def numbers(self, table: Table) -> Floats:
        """If the column was constant in the fit, a value that differs from that only by rounding is the same."""
        x = table.numbers(self.column)
        if self.low < self.high:
            return x
        return np.where(varies(np.minimum(x, self.low), np.maximum(x, self.low)), x, self.low)

    def _values(self, basis: Callable[[Floats, int], Floats], table: Table, along: str | None, order: int) -> Floats:
        constant = order and along != self.column
        return np.zeros((self.space.size, table.rows)) if constant else basis(self.numbers(table), order)

    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return self._values(self.space.shown, table, along, order)

    def stable_basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return self._values(self.space.stable, table, along, order)

    def convert(self, coefficients: Floats) -> Floats:
        return self.space.convert(coefficients)

    def cautions(self, table: Table) -> list[Notice]:
        if self.space.cycle:
            return []
        return extrapolation(self.numbers(table), self.low, self.high, self.column, table)

    @classmethod
    def learn(cls, name: str, column: str, table: Table, space: Basis) -> "CurveTerm":
        x = table.numbers(column)
        return cls(name, column, table.types[column], float(x.min()), float(x.max()), space)

    @property
    def curves(self) -> Sequence["CurveTerm"]:
        return [self]

    @property
    def holds_line(self) -> bool:
        return self.space.holds_line

    def centred(self, table: Table, centre: Floats | None = None) -> tuple[Columns, Floats]:
        spline = (
            self.space.compact(table.numbers(self.column)) if table.rows >= ROWS_PER_KNOT * len(self.knots) else None
        )
        if spline is None:
            return super().centred(table, centre)
        centre = spline.against(np.ones(table.rows)) / table.rows if centre is None else centre
        return spline.less(centre), centre

    def stored(self) -> dict[str, Any]:
        own = {"kind": "curve", "name": self.name, "column": self.column}
        return own | {"low": self.low, "high": self.high, "basis": self.space.stored()}

    def combination(self, how: Wording, weights: Floats) -> Iterable[Summand]:
        return [self.space.summand(self.column, self.low, self.high, weights, how.stable)]

    def summands(self, how: Wording, weights: Floats, centres: Floats) -> Iterable[Summand]:
        if not self.space.is_line:
            return super().summands(how, weights, centres)
        middle = -self.space.convert(np.ones(1))[0] * how.stable
        return line_summands(self.column, self.low, self.high, weights[0], middle, centres[0])

    @property
    def boundary(self) -> list[Cell]:
        return cells(np.array(self.space.ends), self.kind)
