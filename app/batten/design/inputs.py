"""Predictors as they are, for the methods that find their own basis."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Cell, ColumnType, Table, cells
from batten.design.matrix import refuse_repeats
from batten.design.terms.columns import Indicators, NumberColumns
from batten.design.terms.specs import TermSpec, as_spec, columns_of
from batten.errors import Notice


@dataclass(frozen=True)
class Inputs:
    """The matrix has the number and date columns, then an indicator for every level of each category. Each part is in
    order of name, so that the order of a request cannot settle a tie."""

    numbers: NumberColumns
    kinds: Sequence[ColumnType]
    categories: Sequence[Indicators]

    @classmethod
    def learn(cls, specs: Sequence[TermSpec], table: Table) -> "Inputs":
        """`specs` are column names and terms of the kind `category`."""
        refuse_repeats([columns_of(spec)[0] for spec in specs], "predictors")
        ordered = sorted(specs, key=columns_of)
        plain = [spec for spec in ordered if isinstance(spec, str) and spec in table.slots]
        terms = [as_spec(one).learn(table, []) for one in ordered if not (isinstance(one, str) and one in table.slots)]
        categories = [Indicators(t.column, t.column, sorted(t.levels), 0) for term in terms for t in term.categories]
        return cls(NumberColumns.learn(plain, table), [table.types[name] for name in plain], categories)

    @cached_property
    def columns(self) -> list[str]:
        return [*self.numbers.columns, *(term.column for term in self.categories)]

    @cached_property
    def levels(self) -> list[str | None]:
        """For each row of the matrix, the level that it indicates."""
        return [*(None for _ in self.kinds), *(level for term in self.categories for level in term.levels)]

    @cached_property
    def owner(self) -> Ints:
        """For each row of the matrix, its place in `columns`."""
        widths = [1] * len(self.kinds) + [len(term.levels) for term in self.categories]
        return np.repeat(np.arange(len(widths)), widths)

    def narrowed(self, rows: Sequence[int] | Ints) -> tuple["Inputs", Ints]:
        """Only the columns behind these rows of the matrix, and where each row that stays then is."""
        used, count = np.isin(np.arange(len(self.columns)), self.owner[rows]), len(self.kinds)
        kinds, categories = list(compress(self.kinds, used)), list(compress(self.categories, used[count:]))
        return Inputs(self.numbers.narrowed(used[:count])[0], kinds, categories), np.cumsum(used[self.owner]) - 1

    def cell(self, row: int, value: float) -> Cell:
        """A value of a number or date row of the matrix, as JSON holds it."""
        return cells(np.array([value]), self.kinds[row])[0]

    def matrix(self, table: Table) -> Floats:
        """NaN for a level that the fit did not see."""
        way_out = "Use fewer rows, columns or levels."
        limits.require(table.rows * len(self.owner), limits.ADAPTIVE_CELLS, "cells of predictors", way_out)
        return np.vstack([term.basis(table) for term in (self.numbers, *self.categories)])

    def cautions(self, table: Table) -> list[Notice]:
        return [caution for term in (self.numbers, *self.categories) for caution in term.cautions(table)]
