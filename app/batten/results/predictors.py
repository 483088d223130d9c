"""A fitted model as a function of new rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.core.trend import Trend
from batten.design.matrix import Design
from batten.errors import Notice
from batten.table.model import Table


class Predictor(ABC):
    """Its tables lack no value."""

    @abstractmethod
    def link(self, table: Table) -> Floats:
        """Without the offset; NaN for a row with a level that the fit did not see."""

    def cautions(self, table: Table) -> list[Notice]:
        return []


@dataclass(frozen=True)
class CurvePredictor(Predictor):
    column: str
    trend: Trend

    def link(self, table: Table) -> Floats:
        return self.trend.estimate(table.numbers(self.column))[0]


@dataclass(frozen=True)
class LinearPredictor(Predictor):
    """`level` + `slopes` · (the design's columns - `centre`). Centring keeps the digits of columns far from 0."""

    design: Design
    level: float
    centre: Floats
    slopes: Floats

    def link(self, table: Table) -> Floats:
        limits.require(table.rows * len(self.slopes), limits.DESIGN_CELLS, "cells for 'at'", "Send fewer rows.")
        matrix, used = self.design.matrix(table), np.flatnonzero(self.slopes)
        link = self.level + self.slopes[used] @ (matrix[used] - self.centre[used, None])
        return np.where(np.isnan(matrix).any(axis=0), np.nan, link)

    def cautions(self, table: Table) -> list[Notice]:
        return [caution for term in self.design.terms for caution in term.cautions(table)]
