"""The stored form of each function space of one variable."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from batten import limits
from batten.design.rounding import round_step
from batten.design.terms.bases import Basis, Powers, Transform
from batten.design.terms.cyclic import CyclicSmooth
from batten.design.terms.smooths import Smooth
from batten.design.terms.splines import Natural, Periodic, Pieces
from batten.models.stored.parts import Matrix, Part, Positive, Real, Vector, ascending, matrix, require, vector

_Knots = Annotated[Vector, Field(max_length=2 * limits.KNOTS)]


class SavedTransform(Part):
    kind: Literal["linear", "log", "sqrt", "exp"]
    middle: Real

    def restore(self) -> Basis:
        return Transform(self.kind, self.middle)


class SavedPowers(Part):
    kind: Literal["powers"]
    centre: Real
    scale: Positive
    a: Vector = Field(min_length=1, max_length=limits.DEGREE)
    b: list[Positive]

    def restore(self) -> Basis:
        return Powers(self.centre, self.scale, np.array(self.a), vector(self.b, len(self.a), "b"))

    def rounded(self) -> Self:
        """The same polynomials, on a scale that is not the range."""
        ratio = self.scale / (scale := round_step(0, 10 * self.scale))
        own = {name: [ratio * value for value in getattr(self, name)] for name in "ab"}
        return self.model_copy(update=own | {"scale": scale})


class SavedPieces(Part):
    kind: Literal["b-splines", "truncated-powers"]
    knots: _Knots = Field(min_length=2, description="With both ends.")
    degree: int = Field(ge=0, le=limits.DEGREE)
    continuity: int = Field(ge=-1)

    def restore(self) -> Basis:
        require(self.continuity < self.degree, "'continuity' is not below 'degree'")
        inner, ends = ascending(self.knots, "knots")[1:-1], (self.knots[0], self.knots[-1])
        space = Pieces(inner, ends, self.degree, self.continuity, self.kind == "truncated-powers")
        require(0 < space.size <= limits.MODEL_COLUMNS, "a spline has no columns, or too many")
        return space


class SavedNatural(Part):
    kind: Literal["natural"]
    knots: _Knots = Field(min_length=2, description="With both ends.")
    mixes: Matrix

    def restore(self) -> Basis:
        inner = ascending(self.knots, "knots")[1:-1]
        mixes = matrix(self.mixes, len(inner) + 3, len(inner) + 1, "mixes")
        return Natural(inner, (self.knots[0], self.knots[-1]), mixes)


class SavedSmooth(Part):
    kind: Literal["smooth"]
    knots: _Knots = Field(min_length=2)
    values: Matrix = Field(min_length=2)

    def restore(self) -> Basis:
        size = len(self.values[0])
        require(0 < size <= len(self.knots), "a smooth has no columns, or more than knots")
        values = matrix(self.values, len(self.knots), size, "values")
        return Smooth(ascending(self.knots, "knots"), values, np.zeros(size))


class SavedCyclic(Part):
    kind: Literal["cyclic"]
    knots: _Knots = Field(min_length=3, description="The last is the first, a period later.")
    values: Matrix = Field(min_length=3)
    period: Positive

    def restore(self) -> Basis:
        size, knots = len(self.values[0]), ascending(self.knots, "knots")
        require(0 < size < len(knots), "a smooth has no columns, or more than knots")
        require(abs(knots[0] + self.period - knots[-1]) <= 1e-9 * self.period, "'knots' do not span the 'period'")
        return CyclicSmooth(knots, matrix(self.values, len(knots), size, "values"), np.zeros(size), self.period)


class SavedPeriodic(Part):
    kind: Literal["periodic"]
    knots: _Knots = Field(min_length=2)
    period: Positive

    def restore(self) -> Basis:
        require(self.knots[-1] - self.knots[0] < self.period, "'knots' span more than the 'period'")
        return Periodic(ascending(self.knots, "knots"), self.period)


SavedBasis = Annotated[
    SavedTransform | SavedPowers | SavedPieces | SavedNatural | SavedSmooth | SavedCyclic | SavedPeriodic,
    Field(discriminator="kind"),
]
