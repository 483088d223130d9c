"""How a request describes a term."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from batten import limits
from batten.errors import BattenError
from batten.spec import Number, Scalar, Spec

Position = Annotated[Number | str, Field(description="A value of the column; an ISO 8601 string for a date.")]


class ColumnSpec(Spec):
    column: str
    name: str | None = Field(None, min_length=1, description="Default: the column's name.")


class CategorySpec(ColumnSpec):
    """One indicator for each level but the baseline. Number codes are treated as labels."""

    kind: Literal["category"]
    baseline: Scalar | None = Field(None, description="The level left out. Default: the first.")


class TransformSpec(ColumnSpec):
    """The natural logarithm, square root or exponential of a column."""

    kind: Literal["log", "sqrt", "exp"]


class PolynomialSpec(ColumnSpec):
    """The powers of a column up to `degree`."""

    kind: Literal["polynomial"]
    degree: int = Field(3, ge=1, le=limits.DEGREE)


class KnottedSpec(ColumnSpec):
    knots: list[Position] | None = Field(
        None, max_length=limits.KNOTS, description="Interior knots. Default: the three quartiles."
    )
    df: int | None = Field(
        None,
        ge=1,
        le=limits.KNOTS,
        description="The number of columns, without the intercept. Places the knots at even quantiles.",
    )

    @model_validator(mode="after")
    def _knots_or_df(self) -> Self:
        self.at_most_one("knots", "df")
        return self


class SplineSpec(KnottedSpec):
    """A spline with `degree` - 1 continuous derivatives, in one of two bases of the same space."""

    kind: Literal["bspline", "truncated-power"]
    degree: int = Field(3, ge=0, le=limits.DEGREE)


class PiecewiseSpec(KnottedSpec):
    """A polynomial between each pair of knots. A point on a knot belongs to the piece on its right."""

    kind: Literal["piecewise"]
    degree: int = Field(3, ge=0, le=limits.DEGREE)
    continuity: int | None = Field(
        None, ge=-1, description="The last continuous derivative: -1 is broken, 0 continuous. Default: degree - 1."
    )

    @model_validator(mode="after")
    def _below_degree(self) -> Self:
        if self.continuity is not None and self.continuity >= self.degree:
            raise ValueError(f"'continuity' must be below 'degree': give at most {self.degree - 1}.")
        return self


class NaturalSpec(KnottedSpec):
    """A cubic spline that is linear beyond its boundary knots."""

    kind: Literal["natural"]
    boundary: tuple[Position, Position] | None = Field(None, description="Default: the column's range.")
    preset: Literal["rcs-3", "rcs-4", "rcs-5"] | None = Field(
        None, description="A restricted cubic spline: that many knots, the boundary included, at Harrell's percentiles."
    )

    @model_validator(mode="after")
    def _preset_alone(self) -> Self:
        for other in "knots", "df", "boundary":
            self.at_most_one("preset", other)
        return self


class PeriodicSpec(KnottedSpec):
    """A cubic spline that repeats. `knots` are all those of one period."""

    kind: Literal["periodic"]
    period: Number = Field(gt=0, description="In the column's units: days for dates, and seconds for datetimes.")


class SmoothSpec(ColumnSpec):
    """A penalised natural cubic spline, whose smoothness REML chooses. It is mgcv's `bs="cr"`."""

    kind: Literal["smooth"]
    k: int = Field(20, ge=3, le=limits.KNOTS, description="Knots, ends included, at quantiles of the distinct values.")
    df: Number | None = Field(None, ge=1, description="Fixes its smoothness: from 1, a line, to k - 1.")
    by: str | None = Field(None, description="A category, each of whose levels gets a smooth of its own.")
    monotone: Literal["increasing", "decreasing"] | None = None


class ColumnsSpec(Spec):
    columns: list[str] = Field(min_length=1, max_length=50)
    name: str | None = Field(None, min_length=1, description="Default: the columns, joined by colons.")

    @model_validator(mode="after")
    def _different(self) -> Self:
        if len(set(self.columns)) < len(self.columns):
            raise ValueError("'columns' names a column twice.")
        return self


class TaylorSpec(ColumnsSpec):
    """Every monomial of the columns up to a total degree."""

    kind: Literal["taylor"]
    degree: int = Field(2, ge=1, le=limits.DEGREE)


_Knots = Annotated[int, Field(ge=3, le=limits.KNOTS)]


class TensorSpec(ColumnsSpec):
    """A penalised surface over two columns, with a smoothing parameter for each axis. It is mgcv's `te`."""

    kind: Literal["tensor"]
    columns: list[str] = Field(min_length=2, max_length=2)
    k: _Knots | tuple[_Knots, _Knots] = Field(5, description="Knots on each axis.")
    df: Number | None = Field(None, ge=3, description="Fixes its smoothness, alike on both axes. 3 is bilinear.")


def string_or_object(value: Any) -> str:
    """Picks one arm of a union, so that a mistake is reported for that arm alone."""
    return "[string]" if isinstance(value, str) else "[object]"


_Name = Annotated[str, Tag("[string]")]
_Simple = CategorySpec | TransformSpec | PolynomialSpec | SplineSpec | PiecewiseSpec | NaturalSpec | PeriodicSpec
_MemberSpec = Annotated[
    _Name | Annotated[_Simple | TaylorSpec, Field(discriminator="kind"), Tag("[object]")],
    Discriminator(string_or_object),
]


class InteractionSpec(Spec):
    """The products of the columns of unpenalised terms. It does not bring those terms themselves."""

    kind: Literal["interaction"]
    terms: list[_MemberSpec] = Field(min_length=2, max_length=4)
    name: str | None = Field(None, min_length=1, description="Default: the columns, joined by colons.")


_Any = _Simple | TaylorSpec | InteractionSpec | SmoothSpec | TensorSpec
TermSpec = Annotated[
    _Name | Annotated[_Any, Field(discriminator="kind"), Tag("[object]")], Discriminator(string_or_object)
]


def columns_of(spec: TermSpec) -> list[str]:
    if isinstance(spec, str):
        return [spec]
    if isinstance(spec, InteractionSpec):
        return [column for member in spec.terms for column in columns_of(member)]
    if isinstance(spec, ColumnsSpec):
        return spec.columns
    return [spec.column, spec.by] if isinstance(spec, SmoothSpec) and spec.by is not None else [spec.column]


def coded_columns(spec: TermSpec) -> list[str]:
    """Those whose values it takes for labels, whatever their type."""
    if isinstance(spec, InteractionSpec):
        return [column for member in spec.terms for column in coded_columns(member)]
    return (
        columns_of(spec)[1:]
        if isinstance(spec, SmoothSpec)
        else [spec.column]
        if isinstance(spec, CategorySpec)
        else []
    )


def name_of(spec: TermSpec) -> str:
    return spec if isinstance(spec, str) else spec.name or ":".join(columns_of(spec))


def unnamed(spec: TermSpec) -> TermSpec:
    return spec if isinstance(spec, str) else spec.model_copy(update={"name": None})


def refuse_penalised(spec: TermSpec) -> None:
    if isinstance(spec, SmoothSpec | TensorSpec):
        raise BattenError(f"The kind '{spec.kind}' has a penalty of its own, so it belongs in fits/additive.")
