"""The stored form of a fit's centiles. It has rounded ends, even knots and smoothed quantiles, so it is compact."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from batten import limits
from batten.design.terms.columns import Indicators
from batten.inference.centiles.fan import SHAPE_SCORES, Fan
from batten.inference.centiles.form import ResponseForm
from batten.inference.centiles.law import ResponseScale
from batten.inference.centiles.surfaces import AxisSource, LawSurface, LevelsPart, SplinePart, SurfacePart, WarpedAxis
from batten.inference.request import Centiles
from batten.models.stored.parts import Part, Positive, Real, Types, Vector, ascending, require, type_of, vector


def _category(column: str, levels: list[str], types: Types) -> Indicators:
    type_of(column, types, numeric=False)
    return Indicators(column, column, levels, 0)


class SavedLawSpline(Part):
    kind: Literal["spline"]
    source: AxisSource
    column: str | None
    low: Real
    high: Real
    origin: Real
    reach: Positive | None
    repeats: bool
    extends: bool
    by: str | None
    level: str | None
    values: Vector = Field(min_length=4, max_length=limits.KNOTS)

    def restore(self, types: Types) -> SplinePart:
        require(
            (self.source == "column") == (self.column is not None), "a spline's 'column' does not suit its 'source'"
        )
        require((self.by is None) == (self.level is None), "a spline's 'by' and 'level' do not come together")
        if self.column is not None:
            type_of(self.column, types)
        ascending([self.low, self.high], "low")
        axis = WarpedAxis(self.source, self.column, self.low, self.high, self.origin, self.reach, self.repeats)
        within = None if self.by is None else _category(self.by, [str(self.level)], types)
        return SplinePart(axis, np.array(self.values), self.extends, within)


class SavedLawLevels(Part):
    kind: Literal["levels"]
    column: str
    levels: list[str] = Field(max_length=limits.LEVELS)
    values: Vector

    def restore(self, types: Types) -> LevelsPart:
        return LevelsPart(_category(self.column, self.levels, types), vector(self.values, len(self.levels), "values"))


class SavedLawSurface(Part):
    level: Real
    parts: list[Annotated[SavedLawSpline | SavedLawLevels, Field(discriminator="kind")]] = Field(max_length=100)

    def restore(self, types: Types) -> LawSurface:
        return LawSurface(self.level, [part.restore(types) for part in self.parts])


def _stored_part(part: SurfacePart) -> dict[str, Any]:
    own = {"values": part.values.tolist()}
    if isinstance(part, LevelsPart):
        return own | {"kind": "levels", "column": part.category.column, "levels": list(part.category.levels)}
    by, level = (None, None) if part.within is None else (part.within.column, part.within.levels[0])
    return own | vars(part.axis) | {"kind": "spline", "extends": part.extends, "by": by, "level": level}


def _stored(surface: LawSurface | None) -> dict[str, Any] | None:
    return None if surface is None else {"level": float(surface.level), "parts": list(map(_stored_part, surface.parts))}


class SavedCentiles(Part):
    asked: Centiles
    scale: Literal["plain", "log", "bent"]
    unit: Positive
    whole: bool
    floor: Real | None
    ceiling: Real | None
    highest_link: Real | None
    middle: SavedLawSurface
    spread: SavedLawSurface
    skew: SavedLawSurface
    zeros: SavedLawSurface | None
    tails: Real = Field(ge=0.001, le=2)
    shape: Vector

    @classmethod
    def of(cls, fan: Fan, asked: tuple[float, ...]) -> "SavedCentiles":
        surfaces = {name: _stored(getattr(fan, name)) for name in ("middle", "spread", "skew", "zeros")}
        form = vars(fan.form) | {"scale": fan.form.scale.kind, "unit": fan.form.scale.unit}
        return cls.model_validate(
            surfaces | form | {"asked": list(asked), "tails": fan.tails, "shape": fan.shape.tolist()}
        )

    def restore(self, types: Types) -> Fan:
        """`types` are those of the columns that its own equation reads."""
        form = ResponseForm(
            ResponseScale(self.scale, self.unit), self.whole, self.floor, self.ceiling, self.highest_link
        )
        middle, spread, skew = (one.restore(types) for one in (self.middle, self.spread, self.skew))
        vector(self.shape, len(SHAPE_SCORES), "shape")
        zeros = None if self.zeros is None else self.zeros.restore(types)
        return Fan(form, middle, spread, skew, self.tails, ascending(self.shape, "shape"), zeros)
