"""Fitted sums of terms, as functions of new rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.overlay import overlaid
from batten.data.table import ColumnType, Table
from batten.design.terms.columns import Indicators, NumberColumns
from batten.design.terms.expression import LinkExpression, Summand, Wording
from batten.design.terms.random_effects import RandomTerm
from batten.design.terms.term import Term, inputs_of
from batten.errors import Notice
from batten.models.level_predictions import LevelPredictions
from batten.models.predictors import BandedPredictor, Predictor
from batten.solvers.glm.linear_fit import LinearEstimate


@dataclass(frozen=True)
class _OfTerms(Predictor):
    terms: Sequence[Term]

    @cached_property
    def columns(self) -> Sequence[str]:
        return inputs_of(self.terms)

    def cautions(self, table: Table) -> list[Notice]:
        return [caution for term in self.terms for caution in term.cautions(table)]

    @cached_property
    def categories(self) -> list[Indicators]:
        return [*self._fixed_categories, *(one.group for one in self._randoms)]

    @cached_property
    def _fixed_categories(self) -> list[Indicators]:
        return [leaf for term in self.terms for leaf in term.categories]

    @cached_property
    def _randoms(self) -> list[RandomTerm]:
        return [one for term in self.terms for one in term.randoms]

    @cached_property
    def optional(self) -> Sequence[str]:
        required = {name for term in self.terms for name in term.required} if self._randoms else self.columns
        return [one.group.column for one in self._randoms if one.group.column not in required]

    def _known(self, table: Table, values: Floats) -> Floats:
        """A category of one level has no column to carry the NaN of an unseen one."""
        for category in self._fixed_categories:
            if len(category.levels) == 1:
                values[category.codes(table) < 0] = np.nan
        return values

    def _summands(self, how: Wording, slopes: Floats, centre: Floats) -> Iterator[Summand]:
        end = 0
        for term in self.terms:
            start, end = end, end + len(term.names)
            if slopes[start:end].any() or not how.sparse:
                yield from term.summands(how, slopes[start:end], centre[start:end])


@dataclass(frozen=True)
class TermsPredictor(_OfTerms, BandedPredictor):
    """The coefficients of `linear` are the intercept, then those of each term's stable basis less its `centres`."""

    centres: Sequence[Floats]
    linear: LinearEstimate
    along: str | None = None

    def rows(self, table: Table, order: int = 0) -> Floats:
        """The design, or a derivative of it, with a row for each of the table's."""
        blocks = [
            term.stable_basis(table, self.along, order).T - centre * (order == 0)
            for term, centre in zip(self.terms, self.centres, strict=True)
        ]
        return self._known(table, np.hstack([np.full((table.rows, 1), float(order == 0)), *blocks]))

    @cached_property
    def _levels(self) -> LevelPredictions | None:
        found = [(one, one.eliminated) for one in self._randoms if one.eliminated]
        return LevelPredictions(found, self.linear) if found else None

    @property
    def joint(self) -> LinearEstimate:
        """With `joint_rows`, it is to `linear` and `rows` as they would be if no random effects were eliminated."""
        return self.linear if self._levels is None else self._levels.joint

    def joint_rows(self, table: Table, order: int = 0) -> Floats:
        rows = self.rows(table, order)
        return rows if self._levels is None else self._levels.widened(rows, table, self.along, order)

    def unexplained(self, table: Table) -> Floats | float:
        return sum(one.variance * one.multipliers(table) ** 2 * (one.codes(table) < 0) for one in self._randoms)

    @property
    def width(self) -> int:
        return len(self.joint.coefficients)

    def _estimate(self, table: Table, order: int) -> tuple[Floats, Floats]:
        return self.joint.evaluate(self.joint_rows(table, order))

    def _against(self, table: Table, reference: Table) -> tuple[Floats, Floats]:
        other = overlaid(table, reference)
        if self._levels is None:
            return self.linear.evaluate(self.rows(table) - self.rows(other))
        return self.joint.evaluate(self._levels.gaps(self.rows(table), table, self.rows(other), other))

    @property
    def collinear(self) -> bool:
        return bool(len(self.linear.unknowable))

    def stored(self) -> dict[str, Any]:
        return {
            "kind": "additive",
            "terms": [term.stored() for term in self.terms],
            "centres": [centre.tolist() for centre in self.centres],
            "coefficients": self.linear.coefficients.tolist(),
            "covariance_root": self.linear.root.tolist(),
            "undetermined": self.linear.unknowable.tolist(),
            "lengths": self.linear.lengths.tolist(),
            "along": self.along,
        }

    @property
    def stored_size(self) -> int:
        p = len(self.linear.coefficients)
        return 2 * p * p + sum(len(one.group.levels) * (p + 4) for one in self._randoms if one.eliminated)

    def expression(self, types: Mapping[str, ColumnType]) -> LinkExpression:
        b, centre = self.linear.coefficients, np.concatenate([np.empty(0), *self.centres])
        return LinkExpression.of(b[0], self._summands(Wording(types, stable=True, sparse=False), b[1:], centre))


@dataclass(frozen=True)
class LinearPredictor(_OfTerms):
    """`level` + `slopes` · (the terms' columns - `centre`). Centring keeps the digits of columns far from 0. With
    `stable` the columns are the terms' stable bases."""

    level: float
    centre: Floats
    slopes: Floats
    stable: bool = False

    @cached_property
    def _used(self) -> Ints:
        return np.flatnonzero(self.slopes)

    @property
    def width(self) -> int:
        return len(self.slopes)

    def pruned(self) -> "LinearPredictor":
        terms, kept, end = list[Term](), np.zeros(len(self.slopes), bool), 0
        for term in self.terms:
            start, end = end, end + len(term.names)
            # A category of one level has no slope, but the fit says nothing of other levels.
            if (used := self.slopes[start:end] != 0).any() or start == end:
                narrow, kept[start:end] = term.narrowed(used)
                terms.append(narrow)
        terms = terms or [NumberColumns([], np.empty(0), np.empty(0))]
        return replace(self, terms=terms, centre=self.centre[kept], slopes=self.slopes[kept])

    def link(self, table: Table) -> Floats:
        return self._in_blocks(self._link, table)

    def _link(self, table: Table) -> Floats:
        parts, used = [(term.stable_basis if self.stable else term.basis)(table) for term in self.terms], self._used
        matrix = parts[0] if len(parts) == 1 else np.vstack(parts)
        link = self.level + self.slopes[used] @ (matrix[used] - self.centre[used, None])
        return self._known(table, np.where(np.isnan(matrix).any(axis=0), np.nan, link))

    def stored(self) -> dict[str, Any]:
        own = {"kind": "linear", "terms": [term.stored() for term in self.terms], "stable": self.stable}
        return own | {"level": self.level, "centres": self.centre.tolist(), "slopes": self.slopes.tolist()}

    @property
    def stored_size(self) -> int:
        return 4 * len(self.slopes)

    def expression(self, types: Mapping[str, ColumnType]) -> LinkExpression:
        how = Wording(types, self.stable, sparse=True)
        return LinkExpression.of(self.level, self._summands(how, self.slopes, self.centre))
