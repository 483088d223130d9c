"""A fitted model as a function of new rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.overlay import overlaid
from batten.data.table import ColumnType, Table
from batten.design.terms.products import leaves
from batten.design.terms.term import Indicators, Term, extrapolation, inputs_of
from batten.errors import Notice
from batten.inference.curves import SmoothingCurve
from batten.solvers.glm.linear_fit import LinearEstimate
from batten.solvers.spline.smoother import Knots


class Predictor(ABC):
    """Its tables lack no value."""

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]:
        """Those that a new row needs."""

    @abstractmethod
    def link(self, table: Table) -> Floats:
        """Without the offset; NaN for a row with a level that the fit did not see."""

    @abstractmethod
    def cautions(self, table: Table) -> list[Notice]: ...


class BandedPredictor(Predictor):
    """Gives each value with its variance, in units of σ². Derivatives are `along` one column, if it has one."""

    along: str | None

    @abstractmethod
    def estimate(self, table: Table, order: int = 0) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def against(self, table: Table, reference: Table) -> tuple[Floats, Floats]:
        """Each row's link less that of the same row with the values of `reference` put in."""

    def frequentist(self, order: int) -> bool:
        return False

    def link(self, table: Table) -> Floats:
        return self.estimate(table)[0]


@dataclass(frozen=True)
class CurvePredictor(BandedPredictor):
    along: str
    kind: ColumnType
    trend: SmoothingCurve

    @property
    def columns(self) -> Sequence[str]:
        return [self.along]

    @property
    def knots(self) -> Knots:
        return self.trend.curve.smoother.knots

    def estimate(self, table: Table, order: int = 0) -> tuple[Floats, Floats]:
        return self.trend.estimate(table.numbers(self.along), order)

    def against(self, table: Table, reference: Table) -> tuple[Floats, Floats]:
        return self.trend.against(table.numbers(self.along), float(reference.numbers(self.along)[0]))

    def frequentist(self, order: int) -> bool:
        return self.trend.is_frequentist(order)

    def cautions(self, table: Table) -> list[Notice]:
        return extrapolation(table.numbers(self.along), self.knots.x[0], self.knots.x[-1], self.along, self.kind)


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
        return [leaf for term in self.terms for leaf in leaves(term) if isinstance(leaf, Indicators)]

    def _known(self, table: Table, values: Floats) -> Floats:
        """A category of one level has no column to carry the NaN of an unseen one."""
        for category in self.categories:
            if len(category.levels) == 1:
                values[category.codes(table) < 0] = np.nan
        return values


@dataclass(frozen=True)
class TermsPredictor(_OfTerms, BandedPredictor):
    """The coefficients of `linear` are the intercept, then those of each term's stable basis less its `centres`."""

    centres: Sequence[Floats]
    linear: LinearEstimate
    along: str | None = None

    def rows(self, table: Table, order: int = 0) -> Floats:
        """The design, or a derivative of it, with a row for each of the table's."""
        cells = table.rows * len(self.linear.coefficients)
        limits.require(cells, limits.DESIGN_CELLS, "cells for the new rows", "Send fewer rows.")
        blocks = [
            term.stable_basis(table, self.along, order).T - centre * (order == 0)
            for term, centre in zip(self.terms, self.centres, strict=True)
        ]
        return self._known(table, np.hstack([np.full((table.rows, 1), float(order == 0)), *blocks]))

    def estimate(self, table: Table, order: int = 0) -> tuple[Floats, Floats]:
        return self.linear.evaluate(self.rows(table, order))

    def against(self, table: Table, reference: Table) -> tuple[Floats, Floats]:
        return self.linear.evaluate(self.rows(table) - self.rows(overlaid(table, reference)))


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

    def link(self, table: Table) -> Floats:
        limits.require(table.rows * len(self.slopes), limits.DESIGN_CELLS, "cells for the new rows", "Send fewer rows.")
        parts, used = [(term.stable_basis if self.stable else term.basis)(table) for term in self.terms], self._used
        matrix = parts[0] if len(parts) == 1 else np.vstack(parts)
        link = self.level + self.slopes[used] @ (matrix[used] - self.centre[used, None])
        return self._known(table, np.where(np.isnan(matrix).any(axis=0), np.nan, link))
