"""How a request describes a penalised curve."""

from collections.abc import Collection
from dataclasses import replace
from math import prod
from typing import Any, Literal, Self, cast

import numpy as np
import scipy
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import CurveTerm
from batten.design.terms.cyclic import CyclicSmooth
from batten.design.terms.knots import cyclic_knots, smooth_knots
from batten.design.terms.products import SmoothByLevel
from batten.design.terms.simple_specs import BaseTermSpec, ColumnSpec, count_levels, require_width, varying
from batten.design.terms.smooths import Smooth
from batten.design.terms.term import Term
from batten.errors import ColumnError, DataError, Notice, quoted
from batten.spec import Number

# A number column with more distinct values than this is not a set of codes.
_MOST_CODES = 50


class SmoothSpec(ColumnSpec):
    """A penalised natural cubic spline, whose smoothness REML chooses. It is mgcv's `bs="cr"`, or with a `period`
    `bs="cc"`."""

    kind: Literal["smooth"]
    k: int = Field(20, ge=3, le=limits.KNOTS, description="Knots, ends included, at quantiles of the distinct values.")
    df: Number | None = Field(None, ge=1, description="Fixes its smoothness: from 1, a line, to k - 1.")
    by: str | None = Field(None, description="A category, each of whose levels gets a smooth of its own.")
    monotone: Literal["increasing", "decreasing"] | None = None
    period: Number | None = Field(
        None, gt=0, description="Makes it repeat. In the column's units: days for dates, and seconds for datetimes."
    )

    penalised = True

    @model_validator(mode="after")
    def _able_to_repeat(self) -> Self:
        if self.period is not None and self.monotone is not None:
            raise ValueError("A curve that repeats cannot be 'monotone'. Leave out that or 'period'.")
        return self

    @property
    def inputs(self) -> list[str]:
        return [self.column, *self.coded]

    @property
    def coded(self) -> list[str]:
        return [] if self.by is None else [self.by]

    def width(self, table: Table) -> int:
        return self.k * prod(count_levels(by, table) for by in self.coded)

    def builds_on(self, other: BaseTermSpec) -> bool:
        return any(map(other.stands_for, self.coded))

    def fixed_df(self, term: Term) -> list[float]:
        size, line = term.curves[0].space.size, self.period is None
        return [] if self.df is None else [df_within(self.df, size, term) - line] * (len(term.names) // size)

    def most_df(self, term: Term, knots: int) -> float:
        shape = term.curves[0]
        each = max(shape.space.size - max(len(shape.knots) - knots, 0), 1)
        return (self.df or each) * len(term.names) / shape.space.size

    def with_knots(self, knots: int) -> BaseTermSpec:
        return self.model_copy(update={"k": knots if self.period is None else max(knots, 3)})

    def constraints(self, term: Term) -> tuple[str, Floats] | None:
        if self.monotone is None:
            return None
        space = cast(Smooth, term.curves[0].space)
        slopes: Any = np.kron(np.eye(len(term.names) // space.size), space.slopes)
        return self.monotone, slopes if self.monotone == "increasing" else -slopes

    def enlarged(self) -> tuple[list[int], BaseTermSpec, object]:
        return [self.k], self.model_copy(update={"k": (k := min(2 * self.k, limits.KNOTS))}), k

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        name, x = self.label, varying(self.column, table)
        space = self._space(table, warnings).centred(x)
        shape = CurveTerm.learn(name, self.column, table, space)
        if self.by is None:
            return shape
        if self.by == self.column or (self.by not in table.labels and len(table.levels(self.by)[0]) > _MOST_CODES):
            raise ColumnError(
                f"'by' needs a category, and {quoted(self.by)} has too many values to be one. For a curve that changes "
                "with a number, use the kind 'tensor'."
            )
        levels = replace(Indicators.learn(self.by, self.by, None, table), first=0)
        require_width(len(levels.names) * space.size, name)
        diagonals = [np.outer(row, penalty).ravel() for row in np.eye(len(levels.names)) for penalty in shape.penalties]
        ranges = scipy.ndimage.extrema(x, levels.codes(table), np.arange(len(levels.names)))[:2]
        return SmoothByLevel(name, [levels, shape], nested=True, diagonals=diagonals, ranges=np.array(ranges))

    def _space(self, table: Table, warnings: list[Notice]) -> Smooth:
        if self.period is None:
            return Smooth.on(smooth_knots(table, self.k, self.column, warnings))
        return CyclicSmooth.round(cyclic_knots(table, self.k, self.column, self.period, warnings), self.period)


def df_within(df: float, most: int, term: Term) -> float:
    if df > most:
        raise DataError(f"{quoted(term.name)} can have a 'df' of at most {most}. Lower it, or raise 'k'.")
    return df
