"""A term learns from the fitting rows once, then gives its columns for any rows."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.design.bases import Basis, Natural, Pieces, Powers, Transform
from batten.design.knots import learn_spline, written
from batten.design.specs import CategorySpec, PolynomialSpec, TermSpec, TransformSpec, name_of
from batten.errors import BattenError, ColumnError, DataError, Notice, counted, hint, listed, quoted
from batten.table.model import ColumnType, Table, label_of


class Term(ABC):
    """Matrices have a row for each of `names` and a column for each row of the table, which lacks no value."""

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def basis(self, table: Table) -> Floats:
        """The columns as the user asked for them; NaN for a row on which they are undefined."""

    def stable_basis(self, table: Table) -> Floats:
        """Columns that, with the intercept, span the same space and are well conditioned."""
        return self.basis(table)

    def convert(self, coefficients: Floats) -> Floats:
        """From coefficients of the stable basis to a constant followed by those of `basis`."""
        return np.concatenate([[0.0], coefficients])

    def cautions(self, table: Table) -> list[Notice]:
        """What to say about these new rows."""
        return []


def extrapolation(x: Floats, low: float, high: float, column: str, kind: ColumnType) -> list[Notice]:
    outside = int(np.count_nonzero((x < low) | (x > high)))
    message = (
        f"{quoted(column)} was fitted from {written(low, kind)} to {written(high, kind)}; "
        f"{counted(outside, 'new row')} {'lies' if outside == 1 else 'lie'} outside that range."
    )
    return [Notice(code="extrapolation", message=message)] if outside else []


@dataclass(frozen=True)
class Block(Term):
    """Plain number columns, which stay one matrix however many there are."""

    columns: Sequence[str]
    low: Floats
    high: Floats

    @classmethod
    def learn(cls, columns: Sequence[str], table: Table) -> "Block":
        slots = [table.slots[column] for column in columns]
        return cls(columns, table.extent.low[slots], table.extent.high[slots])

    @property
    def names(self) -> Sequence[str]:
        return self.columns

    def basis(self, table: Table) -> Floats:
        return table.stack(self.columns)

    def cautions(self, table: Table) -> list[Notice]:
        values = self.basis(table)
        outside = ((values < self.low[:, None]) | (values > self.high[:, None])).any(axis=1)
        columns = [self.columns[i] for i in np.flatnonzero(outside).tolist()]
        message = f"Some new rows lie outside the fitted range of {listed(columns)}."
        return [Notice(code="extrapolation", message=message)] if columns else []


@dataclass(frozen=True)
class Indicators(Term):
    """`levels` starts with the baseline."""

    name: str
    column: str
    levels: Sequence[str]

    @property
    def names(self) -> Sequence[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]]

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

    def basis(self, table: Table) -> Floats:
        codes = self.codes(table)
        matrix: Floats = (codes == np.arange(1, len(self.levels))[:, None]).astype(np.float64)
        matrix[:, codes < 0] = np.nan
        return matrix

    def cautions(self, table: Table) -> list[Notice]:
        unseen = [label for label in map(label_of, table.levels(self.column)[0]) if self._place(label) < 0]
        message = f"The fit saw no {listed(unseen)} in {quoted(self.column)}, so those rows have no prediction."
        return [Notice(code="unseen-level", message=message)] if unseen else []


@dataclass(frozen=True)
class Shape(Term):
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
        return self.space.knots if isinstance(self.space, Pieces | Natural) else np.empty(0)

    def basis(self, table: Table) -> Floats:
        return self.space.shown(table.numbers(self.column))

    def stable_basis(self, table: Table) -> Floats:
        return self.space.stable(table.numbers(self.column))

    def convert(self, coefficients: Floats) -> Floats:
        return self.space.convert(coefficients)

    def cautions(self, table: Table) -> list[Notice]:
        return extrapolation(table.numbers(self.column), self.low, self.high, self.column, self.kind)


def learn_term(spec: TermSpec, table: Table, warnings: list[Notice]) -> Indicators | Shape:
    name, column = name_of(spec), spec if isinstance(spec, str) else spec.column
    kind = table.type_of(column)
    if isinstance(spec, CategorySpec) or (isinstance(spec, str) and kind == "category"):
        return _learn_indicators(name, column, None if isinstance(spec, str) else spec.baseline, table)
    if isinstance(spec, str) and kind == "text" and column not in table.remarks:
        raise ColumnError(
            f"Column {quoted(column)} is text: its values hardly repeat. "
            "Leave it out, or use it as a term of the kind 'category'."
        )
    x = table.numbers(column)
    low, high = float(x.min()), float(x.max())
    space: Basis
    if isinstance(spec, str | TransformSpec):
        space = _learn_transform(Transform("linear" if isinstance(spec, str) else spec.kind), x, column)
    elif low == high:
        raise DataError(f"Column {quoted(column)} is {written(low, kind)} in every row, so no curve can follow it.")
    elif isinstance(spec, PolynomialSpec):
        space = Powers.on(x, spec.degree)
    else:
        space = learn_spline(spec, x, kind, warnings)
    return Shape(name, column, kind, low, high, space)


def _learn_transform(transform: Transform, x: Floats, column: str) -> Transform:
    values = transform.shown(x)[0]
    undefined = ~(np.abs(values) <= limits.MAGNITUDE)
    if undefined.any():
        needs = {"log": "above 0", "sqrt": "of 0 or more"}.get(transform.kind, "below 230")
        raise DataError(
            f"The kind '{transform.kind}' needs values {needs}, but column {quoted(column)} holds "
            f"{x[undefined][0]:g} and fails that in {counted(int(undefined.sum()), 'row')}. Choose another kind."
        )
    return Transform(transform.kind, float(values[0] + (values - values[0]).mean()))


def _learn_indicators(name: str, column: str, baseline: str | float | bool | None, table: Table) -> Indicators:
    levels = [label_of(level) for level in table.levels(column)[0]]
    limits.require(len(levels), limits.LEVELS, f"levels in {quoted(column)}", "Merge some, or leave the column out.")
    if baseline is not None:
        label = label_of(baseline)
        if label not in levels:
            raise BattenError(f"The 'baseline' {quoted(label)} is no level of {quoted(column)}. {hint(label, levels)}")
        levels.insert(0, levels.pop(levels.index(label)))
    return Indicators(name, column, levels)
