"""How a request describes a term."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from batten import limits
from batten.spec import Number, Spec

Position = Annotated[Number | str, Field(description="A value of the column; an ISO 8601 string for a date.")]


class ColumnSpec(Spec):
    column: str
    name: str | None = Field(None, min_length=1, description="Default: the column's name.")


class CategorySpec(ColumnSpec):
    """One indicator for each level but the baseline. Number codes are treated as labels."""

    kind: Literal["category"]
    baseline: str | Number | bool | None = Field(None, description="The level left out. Default: the first.")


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


TermObject = Annotated[
    CategorySpec | TransformSpec | PolynomialSpec | SplineSpec | PiecewiseSpec | NaturalSpec,
    Field(discriminator="kind"),
]


def string_or_object(value: Any) -> str:
    """Picks one arm of a union, so that a mistake is reported for that arm alone."""
    return "[string]" if isinstance(value, str) else "[object]"


TermSpec = Annotated[
    Annotated[str, Tag("[string]")] | Annotated[TermObject, Tag("[object]")],
    Discriminator(string_or_object),
]


def columns_of(spec: TermSpec) -> list[str]:
    return [spec] if isinstance(spec, str) else [spec.column]


def name_of(spec: TermSpec) -> str:
    return spec if isinstance(spec, str) else spec.name or spec.column
