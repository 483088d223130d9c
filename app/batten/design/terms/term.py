"""A term learns from the fitting rows once, then gives its columns for any rows."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import ColumnType, Table, label_of
from batten.design.terms.bases import Basis, Natural, Pieces, Transform
from batten.design.terms.knots import written
from batten.design.terms.smooths import Periodic, Smooth
from batten.errors import Notice, counted, listed, quoted


class Term(ABC):
    """Matrices have a row for each of `names` and a column for each row of the table, which lacks no value.

    With an `order` they are that derivative `along` a column.
    """

    name: str

    @property
    @abstractmethod
    def inputs(self) -> Sequence[str]:
        """The table's columns that it reads."""

    @property
    def penalties(self) -> Sequence[Floats]:
        """For each smoothing parameter, its diagonal penalty on the stable basis."""
        return []

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        """The columns as the user asked for them; NaN for a row on which they are undefined."""

    def stable_basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        """Columns that, with the intercept, span the same space and are well conditioned."""
        return self.basis(table, along, order)

    def convert(self, coefficients: Floats) -> Floats:
        """From coefficients of the stable basis to a constant followed by those of `basis`."""
        return np.concatenate([[0.0], coefficients])

    def cautions(self, table: Table) -> list[Notice]:
        """What to say about these new rows."""
        return []


def extrapolation(x: Floats, low: float, high: float, column: str, kind: ColumnType) -> list[Notice]:
    if not (outside := int(np.count_nonzero((x < low) | (x > high)))):
        return []
    message = (
        f"{quoted(column)} was fitted from {written(low, kind)} to {written(high, kind)}; "
        f"{counted(outside, 'value')} asked for {'lies' if outside == 1 else 'lie'} outside that range."
    )
    return [Notice(code="extrapolation", message=message)]


@dataclass(frozen=True)
class NumberColumns(Term):
    """Plain number columns, which stay one matrix however many there are."""

    columns: Sequence[str]
    low: Floats
    high: Floats

    @classmethod
    def learn(cls, columns: Sequence[str], table: Table) -> "NumberColumns":
        slots = table.slots_of(columns)
        return cls(columns, table.extent.low[slots], table.extent.high[slots])

    @property
    def names(self) -> Sequence[str]:
        return self.columns

    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return table.stack(self.columns)

    @property
    def inputs(self) -> Sequence[str]:
        return self.columns

    def cautions(self, table: Table) -> list[Notice]:
        values = self.basis(table)
        outside = ((values < self.low[:, None]) | (values > self.high[:, None])).any(axis=1)
        columns = [self.columns[i] for i in np.flatnonzero(outside).tolist()]
        message = f"Some new rows lie outside the fitted range of {listed(columns)}."
        return [Notice(code="extrapolation", message=message)] if columns else []


@dataclass(frozen=True)
class Indicators(Term):
    """`levels` starts with the baseline, which has no column unless `first` is 0."""

    name: str
    column: str
    levels: Sequence[str]
    first: int = 1

    @property
    def inputs(self) -> Sequence[str]:
        return [self.column]

    @property
    def names(self) -> Sequence[str]:
        return [f"{self.name}={level}" for level in self.levels[self.first :]]

    def codes(self, table: Table) -> Ints:
        """Each row's place in `levels`, or -1 for a level not seen in the fit."""
        found, codes = table.levels(self.column)
        return np.array([self._place(label_of(level)) for level in found], dtype=np.int64)[codes]

    @cached_property
    def _places(self) -> dict[str, int]:
        """As in an upload, letter case and outer spaces do not matter, unless they tell two levels apart."""
        folded = Counter(level.casefold() for level in self.levels)
        loose = {level.casefold(): place for place, level in enumerate(self.levels) if folded[level.casefold()] == 1}
        return loose | {level: place for place, level in enumerate(self.levels)}

    def _place(self, label: str) -> int:
        return self._places.get(label, self._places.get(label.strip().casefold(), -1))

    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        codes = self.codes(table)
        matrix: Floats = (codes == np.arange(self.first, len(self.levels))[:, None]) * float(order == 0)
        matrix[:, codes < 0] = np.nan
        return matrix

    def cautions(self, table: Table) -> list[Notice]:
        unseen = [label for label in map(label_of, table.levels(self.column)[0]) if self._place(label) < 0]
        message = f"The fit saw no {listed(unseen)} in {quoted(self.column)}, so those rows have no prediction."
        return [Notice(code="unseen-level", message=message)] if unseen else []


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
        if isinstance(self.space, Transform) and self.space.kind == "linear":
            return [self.name]
        return [f"{self.name}[{i + 1}]" for i in range(self.space.size)]

    @property
    def knots(self) -> Floats:
        return self.space.knots if isinstance(self.space, Pieces | Natural | Smooth | Periodic) else np.empty(0)

    @property
    def inputs(self) -> Sequence[str]:
        return [self.column]

    @property
    def penalties(self) -> Sequence[Floats]:
        return [self.space.roughness] if isinstance(self.space, Smooth) and self.space.roughness.any() else []

    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return (
            self.space.shown(table.numbers(self.column), order)
            if order == 0 or along == self.column
            else self._zeros(table)
        )

    def stable_basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return (
            self.space.stable(table.numbers(self.column), order)
            if order == 0 or along == self.column
            else self._zeros(table)
        )

    def _zeros(self, table: Table) -> Floats:
        return np.zeros((self.space.size, table.rows))

    def convert(self, coefficients: Floats) -> Floats:
        return self.space.convert(coefficients)

    def cautions(self, table: Table) -> list[Notice]:
        if isinstance(self.space, Periodic):
            return []
        return extrapolation(table.numbers(self.column), self.low, self.high, self.column, self.kind)


def inputs_of(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(column for term in terms for column in term.inputs))
