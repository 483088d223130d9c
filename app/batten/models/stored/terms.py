"""The stored form of each kind of term."""

from math import prod
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from batten import limits
from batten.design.rounding import rounded_ends, rounded_range
from batten.design.terms.columns import Indicators, NumberColumns
from batten.design.terms.curve import CurveTerm
from batten.design.terms.products import Product, SmoothByLevel, Taylor
from batten.design.terms.random_effects import EliminatedTerm, RandomTerm
from batten.models.stored.bases import SavedBasis
from batten.models.stored.parts import Matrix, Part, Positive, Real, Types, Vector, matrix, require, type_of, vector
from batten.solvers.additive.eliminated import LevelEffects


def _rounded(lows: list[float], highs: list[float]) -> list[list[float]]:
    ranges = list(map(rounded_range, lows, highs))
    return [[low for low, _ in ranges], [high for _, high in ranges]]


class SavedColumns(Part):
    kind: Literal["columns"] = "columns"
    columns: list[str] = Field(max_length=limits.COLUMNS)
    low: Vector
    high: Vector

    def restore(self, types: Types) -> NumberColumns:
        size = len([type_of(column, types) for column in self.columns])
        return NumberColumns(self.columns, vector(self.low, size, "low"), vector(self.high, size, "high"))

    def rounded(self) -> Self:
        return self.model_copy(update=dict(zip(("low", "high"), _rounded(self.low, self.high), strict=True)))


class SavedIndicators(Part):
    kind: Literal["category"] = "category"
    name: str
    column: str
    levels: list[str] = Field(min_length=1, max_length=limits.LEVELS)
    baseline: bool = Field(description="Whether the first level goes without a column.")

    def restore(self, types: Types) -> Indicators:
        type_of(self.column, types, numeric=False)
        require(len(set(self.levels)) == len(self.levels), "a level comes twice")
        return Indicators(self.name, self.column, self.levels, int(self.baseline))

    def marks(self) -> int:
        return len(self.levels)


class SavedCurve(Part):
    kind: Literal["curve"] = "curve"
    name: str
    column: str
    low: Real
    high: Real
    basis: SavedBasis

    def restore(self, types: Types) -> CurveTerm:
        require(self.low <= self.high, "'low' is above 'high'")
        return CurveTerm(self.name, self.column, type_of(self.column, types), self.low, self.high, self.basis.restore())

    def rounded(self) -> Self:
        low, high = rounded_range(self.low, self.high)
        return super().rounded().model_copy(update={"low": low, "high": high})

    def marks(self) -> int:
        space = self.basis.restore()
        return 0 if space.is_line else max(len(space.breaks), space.size)


class SavedTaylor(Part):
    kind: Literal["taylor"] = "taylor"
    name: str
    members: list[SavedCurve] = Field(min_length=1, max_length=50)
    powers: list[list[Annotated[int, Field(ge=0, le=limits.DEGREE)]]] = Field(max_length=limits.MODEL_COLUMNS)
    frames: Matrix | None = Field(None, description="Absent from format version 1, where they follow from the ranges.")

    @property
    def _frames(self) -> list[list[float]]:
        return self.frames or [list(Taylor.frame(one.low, one.high)) for one in self.members]

    def restore(self, types: Types) -> Taylor:
        require(all(len(row) == len(self.members) for row in self.powers), "'powers' has the wrong shape")
        frames = [(centre, scale) for centre, scale in matrix(self._frames, len(self.members), 2, "frames").tolist()]
        require(all(scale > 0 for _, scale in frames), "a scale in 'frames' is not positive")
        return Taylor(self.name, [one.restore(types) for one in self.members], list(map(tuple, self.powers)), frames)

    def rounded(self) -> Self:
        return super().rounded().model_copy(update={"frames": self._frames})

    def marks(self) -> int:
        return len(self.powers)


_Member = Annotated[SavedIndicators | SavedCurve | SavedTaylor, Field(discriminator="kind")]


class SavedProduct(Part):
    kind: Literal["product"] = "product"
    name: str
    members: list[_Member] = Field(min_length=2, max_length=4)
    stable: bool = Field(description="Whether its own stable basis multiplies those of its members.")
    skip: Literal[0, 1]
    ranges: Matrix | None = Field(description="Of a smooth by a category: each level's least x, then its greatest.")

    def restore(self, types: Types) -> Product:
        members = [one.restore(types) for one in self.members]
        require(prod(len(one.names) or 1 for one in members) <= limits.COLUMNS, "a product has too many columns")
        if self.ranges is None:
            return Product(self.name, members, self.stable, self.skip)
        by, *rest = members
        alike = len(rest) == 1 and isinstance(rest[0], CurveTerm) and by.inputs != rest[0].inputs
        require(isinstance(by, Indicators) and alike, "'ranges' belongs to a category times a curve")
        assert isinstance(by, Indicators)
        ranges = matrix(self.ranges, 2, len(by.levels), "ranges")
        return SmoothByLevel(self.name, members, self.stable, self.skip, ranges=ranges)

    def rounded(self) -> Self:
        ranges = self.ranges and np.transpose(list(map(rounded_ends, *self.ranges))).tolist()
        return super().rounded().model_copy(update={"ranges": ranges})

    def marks(self) -> int:
        return max(super().marks(), prod(one.marks() for one in self.members if one.kind == "category"))


class SavedEffects(Part):
    values: Vector
    pulls: Matrix = Field(min_length=1)
    roots: Matrix = Field(min_length=1)

    def restore(self, levels: int) -> LevelEffects:
        require(self.pulls[0] and self.roots[0], "'pulls' or 'roots' has the wrong shape")
        pulls = matrix(self.pulls, levels, len(self.pulls[0]), "pulls")
        roots = matrix(self.roots, levels, len(self.roots[0]), "roots")
        return LevelEffects(vector(self.values, levels, "values"), pulls, roots)


class SavedRandom(Part):
    kind: Literal["random"] = "random"
    name: str
    column: str
    levels: list[str] = Field(min_length=1, max_length=limits.RANDOM_LEVELS)
    slope: SavedCurve | None
    scale: Positive = Field(description="What the slope's column is divided by.")
    variance: Real = Field(ge=0, description="Of the effects, in units of σ².")
    effects: SavedEffects | None = Field(description="If they are not among the predictor's coefficients.")

    def restore(self, types: Types) -> RandomTerm:
        type_of(self.column, types, numeric=False)
        require(len(set(self.levels)) == len(self.levels), "a level comes twice")
        slope = None if self.slope is None else self.slope.restore(types)
        require(slope is None or slope.space.is_line, "a random 'slope' is not a line")
        own = self.name, Indicators(self.column, self.column, self.levels, 0), slope, self.scale, self.variance
        if self.effects is None:
            return RandomTerm(*own)
        return EliminatedTerm(*own, effects=self.effects.restore(len(self.levels)))

    def marks(self) -> int:
        return len(self.levels)


SavedTerm = Annotated[
    SavedColumns | SavedRandom | SavedIndicators | SavedCurve | SavedTaylor | SavedProduct, Field(discriminator="kind")
]
