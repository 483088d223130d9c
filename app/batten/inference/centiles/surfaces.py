"""One parameter of the law as a function of a row: a sum of splines and of levels' effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.terms.columns import Indicators

AxisSource = Literal["column", "link", "offset", "weight"]


@dataclass(frozen=True)
class CentileInputs:
    """What centiles may follow. `link` is the population's, without the offset."""

    table: Table
    link: Floats
    offset: Floats
    weights: Floats

    def take(self, rows: Ints) -> "CentileInputs":
        return CentileInputs(self.table.take(rows), self.link[rows], self.offset[rows], self.weights[rows])

    def numbers(self, source: AxisSource, column: str | None) -> Floats:
        if source == "column":
            return self.table.numbers(str(column))
        return self.link if source == "link" else self.offset if source == "offset" else np.log(self.weights)


@dataclass(frozen=True)
class WarpedAxis:
    """Runs from 0 at `low` to 1 at `high`: straight, or with a `reach` as a logarithm of the distance from `origin`
    beyond that reach. Knots are even on it, so none is at a row. One that `repeats` is taken round a circle."""

    source: AxisSource
    column: str | None
    low: float
    high: float
    origin: float = 0.0
    reach: float | None = None
    repeats: bool = False

    def places(self, rows: CentileInputs) -> Floats:
        x = rows.numbers(self.source, self.column)
        if self.repeats:
            return np.asarray((x - self.low) / (self.high - self.low) % 1)
        x = np.append(x, [self.low, self.high])
        x = x if self.reach is None else np.arcsinh((x - self.origin) / self.reach)
        return np.asarray((x[:-2] - x[-2]) / (x[-1] - x[-2]))


@dataclass(frozen=True)
class SplinePart:
    """Cubic B-splines. Beyond the axis it is level, unless it `extends` as a line. It may be `within` one level."""

    axis: WarpedAxis
    values: Floats
    extends: bool = False
    within: Indicators | None = None

    def _pieces(self, rows: CentileInputs) -> tuple[Ints, Floats]:
        """The four splines that reach each row, and their heights there."""
        count = len(self.values) - 3
        x = self.axis.places(rows) * count
        inside = np.nan_to_num(x).clip(0, count)
        first = np.minimum(inside.astype(np.int64), count - 1)
        t, s = inside - first, 1 - inside + first
        heights = np.array([s * s * s, 4 - t * t * (6 - 3 * t), 4 - s * s * (6 - 3 * s), t * t * t]) / 6
        if self.extends:
            heights += (x - inside) * np.array([-s * s, t * (3 * t - 4), s * (4 - 3 * s), t * t]) / 2
        return first + np.arange(4)[:, None], heights * (
            1 if self.within is None else self.within.codes(rows.table) == 0
        )

    def basis(self, rows: CentileInputs) -> Floats:
        places, heights = self._pieces(rows)
        np.put_along_axis(basis := np.zeros((len(self.values), rows.table.rows)), places, heights, axis=0)
        return basis

    def effect(self, rows: CentileInputs) -> Floats:
        places, heights = self._pieces(rows)
        return np.asarray((self.values[places] * heights).sum(axis=0))


@dataclass(frozen=True)
class LevelsPart:
    category: Indicators
    values: Floats

    def basis(self, rows: CentileInputs) -> Floats:
        return np.asarray(self.category.codes(rows.table) == np.arange(len(self.values))[:, None], np.float64)

    def effect(self, rows: CentileInputs) -> Floats:
        return np.append(self.values, 0.0)[self.category.codes(rows.table)]


SurfacePart = SplinePart | LevelsPart


@dataclass(frozen=True)
class LawSurface:
    level: float
    parts: Sequence[SurfacePart]

    def at(self, rows: CentileInputs) -> Floats:
        return sum((part.effect(rows) for part in self.parts), np.full(rows.table.rows, self.level))
