"""How a request describes a random intercept or slope."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.data.table import Table, label_of
from batten.design.terms.bases import Transform
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import CurveTerm
from batten.design.terms.random_effects import RandomTerm
from batten.design.terms.simple_specs import BaseTermSpec, ColumnSpec, varying
from batten.design.terms.term import Term
from batten.errors import DataError, Notice, quoted

# Past either of these, the effects of a column's levels are eliminated, and are no columns of the design.
DENSE_COLUMNS, DENSE_CELLS = 300, 20_000_000


class RandomSpec(ColumnSpec):
    """An effect for each level, drawn from one normal distribution whose spread REML finds. It is mgcv's `bs="re"`."""

    kind: Literal["random"]
    slope: str | None = Field(None, description="A number column. Each level gets a slope on it, and no intercept.")
    name: str | None = Field(None, min_length=1, description="Default: the column, joined by a colon to any `slope`.")

    penalised = True

    @model_validator(mode="after")
    def _different(self) -> Self:
        if self.slope == self.column:
            raise ValueError("'slope' needs another column than the one that has the levels.")
        return self

    @property
    def inputs(self) -> list[str]:
        return [self.column, *([] if self.slope is None else [self.slope])]

    @property
    def coded(self) -> list[str]:
        return [self.column]

    @property
    def grouping(self) -> str:
        return self.column

    def width(self, table: Table) -> int:
        column = self.column
        return len(table.labels[column].levels if column in table.labels else table.levels(column)[0])

    def most_df(self, term: Term, knots: int) -> float:
        """Its levels cost the smooths no knots, since its own penalty keeps it from interpolating."""
        return 0

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        column, levels = self.column, [label_of(level) for level in table.levels(self.column)[0]]
        limits.require(len(levels), limits.RANDOM_LEVELS, f"levels in {quoted(column)}", "Fit a sample of them.")
        if len(levels) < 2:
            raise DataError(f"A random term needs several levels, but {quoted(column)} has one in the rows used.")
        group = Indicators(column, column, levels, 0)
        if self.slope is None:
            return RandomTerm(self.label, group, None, 1.0)
        scale = float(np.sqrt(np.mean(varying(self.slope, table) ** 2)))
        return RandomTerm(self.label, group, CurveTerm.learn(self.slope, self.slope, table, Transform("linear")), scale)


def column_to_eliminate(specs: Sequence[BaseTermSpec], widths: Sequence[int], rows: int) -> str | None:
    """The one with the most random effects, if those are too many to be columns of the design."""
    counts: Counter[str] = Counter()
    for spec, width in zip(specs, widths, strict=True):
        if spec.grouping is not None:
            counts[spec.grouping] += width
    many = counts.total() > DENSE_COLUMNS or counts.total() * rows > DENSE_CELLS
    return counts.most_common(1)[0][0] if many else None
