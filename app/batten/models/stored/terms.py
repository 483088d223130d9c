"""The stored form of each kind of term."""

from math import prod
from typing import Annotated, Literal

from pydantic import Field

from batten import limits
from batten.design.terms.products import Product, SmoothByLevel, Taylor
from batten.design.terms.term import CurveTerm, Indicators, NumberColumns, Term
from batten.models.stored.bases import SavedBasis, saved_basis
from batten.models.stored.parts import Matrix, Part, Real, Types, Vector, matrix, require, type_of, vector


class SavedBlock(Part):
    kind: Literal["columns"] = "columns"
    columns: list[str] = Field(max_length=limits.COLUMNS)
    low: Vector
    high: Vector

    @classmethod
    def of(cls, term: NumberColumns) -> "SavedBlock":
        return cls(columns=list(term.columns), low=term.low.tolist(), high=term.high.tolist())

    def restore(self, types: Types) -> NumberColumns:
        size = len([type_of(column, types) for column in self.columns])
        return NumberColumns(self.columns, vector(self.low, size, "low"), vector(self.high, size, "high"))


class SavedIndicators(Part):
    kind: Literal["category"] = "category"
    name: str
    column: str
    levels: list[str] = Field(min_length=1, max_length=limits.LEVELS)
    baseline: bool = Field(description="Whether the first level goes without a column.")

    @classmethod
    def of(cls, term: Indicators) -> "SavedIndicators":
        return cls(name=term.name, column=term.column, levels=list(term.levels), baseline=term.first == 1)

    def restore(self, types: Types) -> Indicators:
        type_of(self.column, types, numeric=False)
        require(len(set(self.levels)) == len(self.levels), "a level comes twice")
        return Indicators(self.name, self.column, self.levels, int(self.baseline))


class SavedShape(Part):
    kind: Literal["curve"] = "curve"
    name: str
    column: str
    low: Real
    high: Real
    basis: SavedBasis

    @classmethod
    def of(cls, term: CurveTerm) -> "SavedShape":
        return cls(name=term.name, column=term.column, low=term.low, high=term.high, basis=saved_basis(term.space))

    def restore(self, types: Types) -> CurveTerm:
        require(self.low <= self.high, "'low' is above 'high'")
        return CurveTerm(self.name, self.column, type_of(self.column, types), self.low, self.high, self.basis.restore())


class SavedTaylor(Part):
    kind: Literal["taylor"] = "taylor"
    name: str
    members: list[SavedShape] = Field(min_length=1, max_length=50)
    powers: list[list[Annotated[int, Field(ge=0, le=limits.DEGREE)]]] = Field(max_length=limits.MODEL_COLUMNS)

    @classmethod
    def of(cls, term: Taylor) -> "SavedTaylor":
        return cls(name=term.name, members=list(map(SavedShape.of, term.members)), powers=list(map(list, term.powers)))

    def restore(self, types: Types) -> Taylor:
        require(all(len(row) == len(self.members) for row in self.powers), "'powers' has the wrong shape")
        return Taylor(self.name, [one.restore(types) for one in self.members], list(map(tuple, self.powers)))


_Member = Annotated[SavedIndicators | SavedShape | SavedTaylor, Field(discriminator="kind")]


class SavedProduct(Part):
    kind: Literal["product"] = "product"
    name: str
    members: list[_Member] = Field(min_length=2, max_length=4)
    stable: bool = Field(description="Whether its own stable basis multiplies those of its members.")
    skip: Literal[0, 1]
    ranges: Matrix | None = Field(description="Of a smooth by a category: each level's least x, then its greatest.")

    @classmethod
    def of(cls, term: Product) -> "SavedProduct":
        return cls(
            name=term.name,
            members=list(map(_saved_member, term.members)),
            stable=term.nested,
            skip=1 if term.skip else 0,
            ranges=term.ranges.tolist() if isinstance(term, SmoothByLevel) else None,
        )

    def restore(self, types: Types) -> Product:
        members = [one.restore(types) for one in self.members]
        require(prod(len(one.names) or 1 for one in members) <= limits.COLUMNS, "a product has too many columns")
        if self.ranges is None:
            return Product(self.name, members, self.stable, self.skip)
        by, *rest = members
        alike = len(rest) == 1 and isinstance(rest[0], CurveTerm) and by.inputs != rest[0].inputs
        require(isinstance(by, Indicators) and alike, "'ranges' belongs to a category times a curve")
        assert isinstance(by, Indicators)
        return SmoothByLevel(
            self.name, members, self.stable, self.skip, ranges=matrix(self.ranges, 2, len(by.levels), "ranges")
        )


SavedTerm = Annotated[
    SavedBlock | SavedIndicators | SavedShape | SavedTaylor | SavedProduct, Field(discriminator="kind")
]


def _saved_member(term: Term) -> _Member:
    if isinstance(term, Indicators):
        return SavedIndicators.of(term)
    if isinstance(term, Taylor):
        return SavedTaylor.of(term)
    assert isinstance(term, CurveTerm)
    return SavedShape.of(term)


def saved_term(term: Term) -> SavedTerm:
    if isinstance(term, NumberColumns):
        return SavedBlock.of(term)
    return SavedProduct.of(term) if isinstance(term, Product) else _saved_member(term)
