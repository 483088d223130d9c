"""The stored form of a fit's noise."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from batten import limits
from batten.inference.compact import compact_spread
from batten.inference.noise.scatter import SCORES, NewScatter
from batten.inference.noise.spread import Spread, SpreadCurve, SpreadLevels, SpreadPart
from batten.models.stored.parts import Part, Positive, Real, Types, Vector, ascending, require, type_of, vector
from batten.results.common import NoiseUsed


class SavedSpreadCurve(Part):
    kind: Literal["curve"] = "curve"
    column: str | None = Field(description="null for the link.")
    knots: Vector = Field(min_length=2, max_length=limits.KNOTS)
    values: Vector
    logged: bool

    def restore(self, types: Types) -> SpreadCurve:
        if self.column in types:
            type_of(str(self.column), types)
        knots = ascending(self.knots, "knots")
        return SpreadCurve(self.column, knots, vector(self.values, len(knots), "values"), self.logged)

    def rounded(self) -> Self:
        """Its knots are quantiles. They stay only where x is too skewed for even ones."""
        even = compact_spread(self.restore({}))
        return self if even is None else self.model_validate(even.stored())


class SavedSpreadLevels(Part):
    kind: Literal["levels"] = "levels"
    column: str
    levels: list[str] = Field(max_length=limits.LEVELS)
    values: Vector

    def restore(self, types: Types) -> SpreadPart:
        return SpreadLevels(self.column, self.levels, vector(self.values, len(self.levels), "values"))


class SavedSpread(Part):
    level: Real
    parts: list[Annotated[SavedSpreadCurve | SavedSpreadLevels, Field(discriminator="kind")]] = Field(max_length=20)


class SavedNoise(Part):
    used: NoiseUsed
    spread: SavedSpread | None
    quantiles: Vector | None
    positive: bool
    unit: Positive

    @classmethod
    def of(cls, used: NoiseUsed, scatter: NewScatter) -> "SavedNoise":
        spread = scatter.spread and {"level": scatter.spread.level, "parts": [p.stored() for p in scatter.spread.parts]}
        quantiles = None if scatter.quantiles is None else scatter.quantiles.tolist()
        return cls.model_validate(
            {"used": used, "spread": spread, "quantiles": quantiles, "positive": scatter.positive, "unit": scatter.unit}
        )

    def restore(self, types: Types) -> NewScatter:
        own = self.spread
        spread = None if own is None else Spread(own.level, [part.restore(types) for part in own.parts])
        quantiles = None if self.quantiles is None else vector(self.quantiles, len(SCORES), "quantiles")
        require(quantiles is None or (np.diff(quantiles) >= 0).all(), "'quantiles' does not ascend")
        return NewScatter(spread, quantiles, self.positive, self.unit)
