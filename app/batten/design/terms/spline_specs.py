"""How a request describes a spline on given knots, and how those are placed."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats
from batten.data.table import ColumnType, Table
from batten.design.terms.bases import Basis
from batten.design.terms.curve import CurveTerm
from batten.design.terms.knots import apart, checked_knots, knots_for_df, position, quantile_knots
from batten.design.terms.simple_specs import BaseTermSpec, ColumnSpec, varying
from batten.design.terms.splines import Natural, Periodic, Pieces
from batten.design.terms.term import Term
from batten.errors import BattenError, Notice, quoted
from batten.spec import Number

_DEFAULT_KNOTS = 3
# Harrell, Regression Modeling Strategies.
_PRESETS = {"rcs-3": [0.1, 0.5, 0.9], "rcs-4": [0.05, 0.35, 0.65, 0.95], "rcs-5": [0.05, 0.275, 0.5, 0.725, 0.95]}
Position = Annotated[Number | str, Field(description="A value of the column; an ISO 8601 string for a date.")]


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

    @property
    def places_knots(self) -> bool:
        return self.knots is None

    @property
    def _growth(self) -> tuple[int, int]:
        """Its columns with no knot, and how many each knot adds."""
        return 1, 1

    def width(self, table: Table) -> int:
        return self.df or self._growth[0] + self._growth[1] * len(self.knots or range(_DEFAULT_KNOTS))

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        space = self._space(varying(self.column, table), table.types[self.column], warnings)
        return CurveTerm.learn(self.label, self.column, table, space)

    def _space(self, x: Floats, kind: ColumnType, warnings: list[Notice]) -> Basis:
        (degree, each), boundary = self._growth, (float(x.min()), float(x.max()))
        return Pieces(
            self._inner_knots(x, boundary, kind, warnings), boundary, degree, degree - each, self.kind != "bspline"
        )

    def _inner_knots(
        self, x: Floats, boundary: tuple[float, float], kind: ColumnType, warnings: list[Notice]
    ) -> Floats:
        name, (base, each) = self.label, self._growth
        if self.knots is not None:
            knots = checked_knots(
                np.sort([position(knot, self.column, kind) for knot in self.knots]), boundary, name, kind
            )
        else:
            count = _DEFAULT_KNOTS if self.df is None else knots_for_df(self.df, base, each, name)
            within = x[(x >= boundary[0]) & (x <= boundary[1])]
            knots = quantile_knots(within, np.arange(1, count + 1) / (count + 1), boundary, name, warnings)
        apart(np.array([boundary[0], *knots, boundary[1]]), name)
        size = base + each * len(knots)
        limits.require(size, limits.KNOTS + limits.DEGREE, f"columns in {quoted(name)}", "Use fewer knots.")
        if size == 0:
            raise BattenError(f"{quoted(name)} has degree 0 and no knots, so it is a constant. Give it a knot.")
        return knots


class SplineSpec(KnottedSpec):
    """A spline with `degree` - 1 continuous derivatives, in one of two bases of the same space."""

    kind: Literal["bspline", "truncated-power"]
    degree: int = Field(3, ge=0, le=limits.DEGREE)

    @property
    def _growth(self) -> tuple[int, int]:
        return self.degree, 1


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

    @property
    def _growth(self) -> tuple[int, int]:
        return self.degree, 1 if self.continuity is None else self.degree - self.continuity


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

    def _space(self, x: Floats, kind: ColumnType, warnings: list[Notice]) -> Basis:
        if self.preset is not None:
            knots = quantile_knots(x, np.array(_PRESETS[self.preset]), (-np.inf, np.inf), self.label, warnings)
            return Natural.on(apart(knots, self.label)[1:-1], (float(knots[0]), float(knots[-1])))
        low, high = (position(end, self.column, kind) for end in self.boundary or (float(x.min()), float(x.max())))
        if low >= high:
            raise BattenError(f"The 'boundary' of {quoted(self.label)} must give its lower end first.")
        return Natural.on(self._inner_knots(x, (low, high), kind, warnings), (low, high))


class PeriodicSpec(KnottedSpec):
    """A cubic spline that repeats. `knots` are all those of one period."""

    kind: Literal["periodic"]
    period: Number = Field(gt=0, description="In the column's units: days for dates, and seconds for datetimes.")

    def _space(self, x: Floats, kind: ColumnType, warnings: list[Notice]) -> Periodic:
        name, period = self.label, self.period
        if self.knots is None:
            # One period is taken to start at the least x, which is the first knot.
            count, start = _DEFAULT_KNOTS if self.df is None else self.df, float(x.min())
            inner = quantile_knots(
                (x - start) % period, np.arange(1, count + 1) / (count + 1), (0, period), name, warnings
            )
            knots = start + np.append(0, inner)
        else:
            knots = np.sort([position(knot, self.column, kind) for knot in self.knots]).astype(np.float64)
            if len(knots) < 2 or knots[-1] - knots[0] >= period:
                raise BattenError(
                    f"{quoted(name)} needs 2 or more knots, all within one period of {period:g}. "
                    "Leave out the end of the period, which is its start again."
                )
            checked_knots(knots, (-np.inf, np.inf), name, kind)
        apart(np.append(knots - knots[0], period), name)
        return Periodic(knots, period)
