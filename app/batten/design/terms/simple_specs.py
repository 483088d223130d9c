"""How a request describes a term: what every kind answers, and the kinds that have no knots."""

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.terms.bases import Powers, Transform
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import CurveTerm
from batten.design.terms.knots import written
from batten.design.terms.term import Term
from batten.errors import ColumnError, DataError, Notice, counted, quoted
from batten.spec import Scalar, Spec


class BaseTermSpec(Spec):
    penalised: ClassVar[bool] = False
    if TYPE_CHECKING:
        kind: str
        name: str | None

    @property
    @abstractmethod
    def inputs(self) -> list[str]: ...

    @abstractmethod
    def learn(self, table: Table, warnings: list[Notice], beside: Collection["BaseTermSpec"] = ()) -> Term:
        """`beside` are the model's terms, `unnamed`."""

    @property
    def label(self) -> str:
        return self.name or ":".join(self.inputs)

    @property
    def unnamed(self) -> "BaseTermSpec":
        return self.model_copy(update={"name": None})

    @property
    def coded(self) -> list[str]:
        """The columns whose values it takes for labels, whatever their type."""
        return []

    @property
    def grouping(self) -> str | None:
        """The column whose levels it gives random effects."""
        return None

    @property
    def mains(self) -> list[str]:
        """The columns whose main effects it holds."""
        return []

    @property
    def surface_mains(self) -> list[str] | None:
        """Its `mains`, if it is a surface that may leave some to other terms."""
        return None

    @property
    def places_knots(self) -> bool:
        """Whether other rows would give other columns."""
        return False

    @property
    def factors(self) -> list["BaseTermSpec"]:
        """The `unnamed` terms that it is the product of."""
        return [self.unnamed]

    def width(self, table: Table) -> int:
        """About how many columns it has."""
        return 1

    def stands_for(self, column: str) -> bool:
        """Whether it is that column and no more."""
        return False

    def builds_on(self, other: "BaseTermSpec") -> bool:
        """Whether the other must stay in a model for as long as this does."""
        return False

    def fixed_df(self, term: Term) -> list[float]:
        """If its smoothness is given: the df of the penalised part of each smooth in it."""
        return []

    def constraints(self, term: Term) -> tuple[str, Floats] | None:
        """Any shape that it is held to, with the combinations of its coefficients that must not be negative."""
        return None

    def most_df(self, term: Term, knots: int) -> float:
        """How many rows it could fit exactly, if no smooth had more than so many `knots` on an axis."""
        return len(term.names)

    def with_knots(self, knots: int) -> "BaseTermSpec":
        """The same, with at most so many on each axis, if they only limit a penalised fit."""
        return self

    def enlarged(self) -> tuple[list[int], "BaseTermSpec", object] | None:
        """If its knots only limit a penalised fit: their number on each axis, itself with more, and that `k`."""
        return None


class ColumnSpec(BaseTermSpec):
    column: str
    name: str | None = Field(None, min_length=1, description="Default: the column's name.")

    @property
    def inputs(self) -> list[str]:
        return [self.column]

    @property
    def mains(self) -> list[str]:
        return [] if self.grouping else [self.column]


class ColumnsSpec(BaseTermSpec):
    columns: list[str] = Field(min_length=1, max_length=50)
    name: str | None = Field(None, min_length=1, description="Default: the columns, joined by colons.")

    @model_validator(mode="after")
    def _different(self) -> Self:
        if len(set(self.columns)) < len(self.columns):
            raise ValueError("'columns' names a column twice.")
        return self

    @property
    def inputs(self) -> list[str]:
        return self.columns


class NamedColumn(ColumnSpec):
    """A term that is given as a column's name."""

    kind: Literal["column"] = "column"

    def width(self, table: Table) -> int:
        return count_levels(self.column, table) if self.column in table.labels else 1

    def stands_for(self, column: str) -> bool:
        return column == self.column

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        column, kind = self.column, table.type_of(self.column)
        if kind == "category":
            return Indicators.learn(column, column, None, table)
        if kind == "text" and column not in table.remarks:
            raise ColumnError(
                f"Column {quoted(column)} is text: its values hardly repeat. "
                "Leave it out, or use it as a term of the kind 'category'."
            )
        return _transformed(column, column, table, Transform("linear"))


class CategorySpec(ColumnSpec):
    """One indicator for each level but the baseline. Number codes are treated as labels."""

    kind: Literal["category"]
    baseline: Scalar | None = Field(None, description="The level left out. Default: the first.")

    @property
    def coded(self) -> list[str]:
        return [self.column]

    def width(self, table: Table) -> int:
        return count_levels(self.column, table)

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        return Indicators.learn(self.label, self.column, self.baseline, table)

    def stands_for(self, column: str) -> bool:
        return column == self.column


class TransformSpec(ColumnSpec):
    """The natural logarithm, square root or exponential of a column."""

    kind: Literal["log", "sqrt", "exp"]

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        return _transformed(self.label, self.column, table, Transform(self.kind))


class PolynomialSpec(ColumnSpec):
    """The powers of a column up to `degree`."""

    kind: Literal["polynomial"]
    degree: int = Field(3, ge=1, le=limits.DEGREE)

    def width(self, table: Table) -> int:
        return self.degree

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        return CurveTerm.learn(self.label, self.column, table, Powers.on(varying(self.column, table), self.degree))


def count_levels(column: str, table: Table) -> int:
    count = len(table.labels[column].levels if column in table.labels else table.levels(column)[0])
    return min(count, limits.LEVELS)


def varying(column: str, table: Table) -> Floats:
    x = table.numbers(column)
    if x.min() == x.max():
        value = written(x[0], table.types[column], column in table.times)
        raise DataError(f"Column {quoted(column)} is {value} in every row, so no curve can follow it.")
    return x


def _transformed(name: str, column: str, table: Table, transform: Transform) -> CurveTerm:
    values = transform.shown(x := table.numbers(column))[0]
    undefined = ~(np.abs(values) <= limits.MAGNITUDE)
    if undefined.any():
        needs = {"log": "above 0", "sqrt": "of 0 or more"}.get(transform.kind, "below 230")
        raise DataError(
            f"The kind '{transform.kind}' needs values {needs}, but column {quoted(column)} holds "
            f"{x[undefined][0]:g} and fails that in {counted(int(undefined.sum()), 'row')}. Choose another kind."
        )
    middle = float(values[0] + (values - values[0]).mean())
    return CurveTerm.learn(name, column, table, replace(transform, middle=middle))


def require_width(columns: int, name: str) -> None:
    limits.require(columns, limits.MODEL_COLUMNS, f"columns in {quoted(name)}", "Use a lower degree, or fewer knots.")
