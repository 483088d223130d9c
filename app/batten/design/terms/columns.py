"""The terms that are not curves: plain number columns, and categories."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from batten import limits
from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table, label_of
from batten.design.rounding import varies
from batten.design.terms.expression import Summand, Wording, line_summands
from batten.design.terms.term import Term
from batten.errors import BattenError, Notice, hint, listed, quoted
from batten.spec import Scalar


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

    def narrowed(self, used: Flags) -> tuple["NumberColumns", Flags]:
        return NumberColumns(list(compress(self.columns, used)), self.low[used], self.high[used]), used

    def cautions(self, table: Table) -> list[Notice]:
        values = self.basis(table)
        outside = np.asarray(((values < self.low[:, None]) | (values > self.high[:, None])).any(axis=1))
        for i in np.flatnonzero(outside & (self.low == self.high)):
            outside[i] = varies(min(values[i].min(), self.low[i]), max(values[i].max(), self.low[i]))
        columns = [self.columns[i] for i in np.flatnonzero(outside).tolist()]
        message = f"Some new rows lie outside the fitted range of {listed(columns)}."
        return [Notice(code="extrapolation", message=message)] if columns else []

    def stored(self) -> dict[str, Any]:
        return {"kind": "columns", "columns": list(self.columns), "low": self.low.tolist(), "high": self.high.tolist()}

    def combination(self, how: Wording, weights: Floats) -> Iterable[Summand]:
        return self.summands(how, weights, np.zeros(len(weights)))

    def summands(self, how: Wording, weights: Floats, centres: Floats) -> Iterable[Summand]:
        for j in np.flatnonzero(weights).tolist() if how.sparse else range(len(weights)):
            yield from line_summands(self.columns[j], self.low[j], self.high[j], weights[j], 0.0, centres[j])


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
        """Each row's place in `levels`, or -1 for a level not seen in the fit, or none."""
        found, codes = table.levels(self.column)
        return np.array([*(self._place(label_of(level)) for level in found), -1], dtype=np.int64)[codes]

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

    @property
    def categories(self) -> Sequence["Indicators"]:
        return [self]

    def stored(self) -> dict[str, Any]:
        own = {"kind": "category", "name": self.name, "column": self.column}
        return own | {"levels": list(self.levels), "baseline": self.first == 1}

    def combination(self, how: Wording, weights: Floats) -> Iterable[Summand]:
        return [Summand(1.0, [how.lookup(self.column, self.levels, np.append(np.zeros(self.first), weights))])]

    @classmethod
    def learn(cls, name: str, column: str, baseline: Scalar | None, table: Table) -> "Indicators":
        levels = [label_of(level) for level in table.levels(column)[0]]
        limits.require(
            len(levels), limits.LEVELS, f"levels in {quoted(column)}", "Merge some, or leave the column out."
        )
        if baseline is not None:
            label = label_of(baseline)
            if label not in levels:
                raise BattenError(
                    f"The 'baseline' {quoted(label)} is no level of {quoted(column)}. {hint(label, levels)}"
                )
            levels.insert(0, levels.pop(levels.index(label)))
        return cls(name, column, levels)
