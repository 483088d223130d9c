"""Every kind of term that a request can give."""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations_with_replacement
from math import comb, prod
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from batten import limits
from batten.data.table import Table
from batten.design.rounding import rounded_range
from batten.design.terms.bases import Transform
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import CurveTerm
from batten.design.terms.products import Product, Taylor
from batten.design.terms.random_specs import RandomSpec
from batten.design.terms.simple_specs import (
    BaseTermSpec,
    CategorySpec,
    ColumnsSpec,
    NamedColumn,
    PolynomialSpec,
    TransformSpec,
    require_width,
)
from batten.design.terms.smooth_specs import SmoothSpec
from batten.design.terms.spline_specs import NaturalSpec, PeriodicSpec, PiecewiseSpec, SplineSpec
from batten.design.terms.surface_specs import TensorSpec
from batten.design.terms.term import Term
from batten.errors import BattenError, Notice, quoted


class TaylorSpec(ColumnsSpec):
    """Every monomial of the columns up to a total degree."""

    kind: Literal["taylor"]
    degree: int = Field(2, ge=1, le=limits.DEGREE)

    @property
    def mains(self) -> list[str]:
        return self.columns

    def width(self, table: Table) -> int:
        return comb(len(self.columns) + self.degree, self.degree) - 1

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        count = len(self.columns)
        require_width(self.width(table), self.label)
        choices = (
            one for degree in range(self.degree) for one in combinations_with_replacement(range(count), degree + 1)
        )
        members = [CurveTerm.learn(column, column, table, Transform("linear")) for column in self.columns]
        frames = [Taylor.frame(*rounded_range(one.low, one.high)) for one in members]
        return Taylor(self.label, members, [tuple(map(choice.count, range(count))) for choice in choices], frames)


def string_or_object(value: Any) -> str:
    """Picks one arm of a union, so that a mistake is reported for that arm alone."""
    return "[string]" if isinstance(value, str) else "[object]"


_Name = Annotated[str, Tag("[string]")]
_Simple = CategorySpec | TransformSpec | PolynomialSpec | SplineSpec | PiecewiseSpec | NaturalSpec | PeriodicSpec
_MemberSpec = Annotated[
    _Name | Annotated[_Simple | TaylorSpec, Field(discriminator="kind"), Tag("[object]")],
    Discriminator(string_or_object),
]


class InteractionSpec(BaseTermSpec):
    """The products of the columns of unpenalised terms. It does not bring those terms themselves."""

    kind: Literal["interaction"]
    terms: list[_MemberSpec] = Field(min_length=2, max_length=limits.INTERACTION)
    full: list[str] = Field(
        [],
        max_length=limits.INTERACTION,
        description="Categories among the `terms` whose baseline has columns too, as in R's `a:b` without `b`.",
    )
    name: str | None = Field(None, min_length=1, description="Default: the columns, joined by colons.")

    @property
    def factors(self) -> list[BaseTermSpec]:
        return [as_spec(member).unnamed for member in self.terms]

    @property
    def inputs(self) -> list[str]:
        return [column for member in self.factors for column in member.inputs]

    @property
    def coded(self) -> list[str]:
        return [column for member in self.factors for column in member.coded]

    @property
    def places_knots(self) -> bool:
        return any(member.places_knots for member in self.factors)

    def width(self, table: Table) -> int:
        return prod(member.width(table) for member in self.factors)

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        members = [self._coded(as_spec(member).learn(table, warnings)) for member in self.terms]
        whole = [one.column for one in members if isinstance(one, Indicators) and not one.first]
        if strange := [name for name in self.full if name not in whole]:
            raise BattenError(f"'full' names {quoted(strange[0])}, which is no category of {quoted(self.label)}.")
        require_width(prod(len(member.names) for member in members), self.label)
        nested = len(members) == 2 and not whole and all(one in beside for one in self.factors)
        # All the cells of a table add up to the intercept.
        return Product(self.label, members, nested=nested, skip=int(len(whole) == len(members)))

    def _coded(self, member: Term) -> Term:
        return replace(member, first=0) if isinstance(member, Indicators) and member.column in self.full else member

    def builds_on(self, other: BaseTermSpec) -> bool:
        return len(other.factors) < len(own := self.factors) and all(one in own for one in other.factors)


_Any = _Simple | TaylorSpec | InteractionSpec | SmoothSpec | TensorSpec | RandomSpec
TermSpec = Annotated[
    _Name | Annotated[_Any, Field(discriminator="kind"), Tag("[object]")], Discriminator(string_or_object)
]


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | dict) else given


def _as_one(given: Any) -> Any:
    if isinstance(given, list) and len(given) != 1:
        raise ValueError(f"This method takes one term, not {len(given):,}. For several, use the method 'additive'.")
    return given[0] if isinstance(given, list) else given


ONE_OR_MORE = BeforeValidator(_as_list, json_schema_input_type=list[TermSpec] | TermSpec)


def only_one(kind: Any) -> BeforeValidator:
    """Takes a list of one too."""
    return BeforeValidator(
        _as_one, json_schema_input_type=kind | Annotated[list[kind], Field(min_length=1, max_length=1)]
    )


def as_spec(spec: TermSpec) -> BaseTermSpec:
    return NamedColumn.model_construct(column=spec) if isinstance(spec, str) else spec


def columns_of(spec: TermSpec) -> list[str]:
    """There may be 20,000 names, which need not become objects for this."""
    return [spec] if isinstance(spec, str) else spec.inputs


def refuse_penalised(spec: BaseTermSpec) -> None:
    if spec.penalised:
        raise BattenError(f"The kind '{spec.kind}' has a penalty of its own, so it belongs in the method additive.")
