"""Terms with an effect for each level of a column, which a ridge shrinks towards the population's mean."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import CurveTerm
from batten.design.terms.expression import Power, Summand, Wording, reach
from batten.design.terms.term import Term
from batten.errors import Notice
from batten.solvers.additive.eliminated import LevelEffects
from batten.solvers.glm.columns import Columns, Dense


@dataclass(frozen=True)
class RandomTerm(Term):
    """An indicator of each level of the `group`, times any `slope`, which the stable basis divides by `scale`.

    A row whose level is unseen or missing has no effect, and with `averaged` no row has. Once it is fitted,
    `variance` is that of the stable basis's effects, in units of σ².
    """

    name: str
    group: Indicators
    slope: CurveTerm | None
    scale: float
    variance: float = 0.0
    averaged: bool = False

    @property
    def inputs(self) -> Sequence[str]:
        return [self.group.column, *(one.column for one in self.curves)]

    @property
    def required(self) -> Sequence[str]:
        return self.inputs[1:]

    @cached_property
    def names(self) -> Sequence[str]:
        return [f"{self.name}={level}" for level in self.group.levels]

    @property
    def penalties(self) -> Sequence[Floats]:
        return [np.ones(len(self.names))]

    @property
    def curves(self) -> Sequence[CurveTerm]:
        return [] if self.slope is None else [self.slope]

    @property
    def randoms(self) -> Sequence["RandomTerm"]:
        return [self]

    @property
    def eliminated(self) -> LevelEffects | None:
        """Its fitted effects, if they are not among the model's coefficients."""
        return None

    def codes(self, table: Table) -> Ints:
        """Each row's level, or -1 for the population."""
        if self.averaged or self.group.column not in table.types:
            return np.full(table.rows, -1)
        return self.group.codes(table)

    def multipliers(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        """What each row multiplies its level's effect by."""
        if self.slope is None:
            return np.full(table.rows, float(order == 0))
        return np.asarray(self.slope.basis(table, along, order)[0] / self.scale)

    def stable_basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        own = self.codes(table) == np.arange(len(self.names))[:, None]
        return np.asarray(own * self.multipliers(table, along, order))

    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return self.stable_basis(table, along, order) * self.scale

    def convert(self, coefficients: Floats) -> Floats:
        return np.append(0.0, coefficients / self.scale)

    def centred(self, table: Table, centre: Floats | None = None) -> tuple[Columns, Floats]:
        """Its penalty centres it, so that the intercept is the population's."""
        return super().centred(table, np.zeros(len(self.names)))

    def cautions(self, table: Table) -> list[Notice]:
        return [caution for one in self.curves for caution in one.cautions(table)]

    def fitted(self, strengths: Floats, effects: LevelEffects | None) -> Term:
        return replace(self, variance=float(1 / strengths[0]))

    def without_columns(self) -> "EliminatedTerm":
        return EliminatedTerm(self.name, self.group, self.slope, self.scale)

    def averaged_except(self, columns: Collection[str]) -> Term:
        return self if self.group.column in columns else replace(self, averaged=True)

    def stored(self) -> dict[str, Any]:
        own = {"kind": "random", "name": self.name, "column": self.group.column, "levels": list(self.group.levels)}
        slope = None if self.slope is None else self.slope.stored()
        return own | {"slope": slope, "scale": self.scale, "variance": self.variance, "effects": None}

    def combination(self, how: Wording, weights: Floats) -> Iterable[Summand]:
        effects = weights / self.scale if how.stable else weights
        lookup = replace(how.lookup(self.group.column, self.group.levels, effects), optional=True)
        return [Summand(1.0, [lookup, *(Power(one.column, 0.0, reach(one.low, one.high, 0.0)) for one in self.curves)])]


@dataclass(frozen=True)
class EliminatedTerm(RandomTerm):
    """One of so many levels that it has no columns in the design. Once it is fitted it holds its own `effects`."""

    effects: LevelEffects | None = None

    @cached_property
    def names(self) -> Sequence[str]:
        return []

    @property
    def eliminated(self) -> LevelEffects | None:
        return self.effects

    def centred(self, table: Table, centre: Floats | None = None) -> tuple[Columns, Floats]:
        """In place of columns, each row's level and multiplier travel with the design to the solver."""
        return Dense(np.vstack([self.codes(table), self.multipliers(table)])), np.empty(0)

    def fitted(self, strengths: Floats, effects: LevelEffects | None) -> Term:
        return replace(self, variance=float(1 / strengths[0]), effects=effects)

    def stored(self) -> dict[str, Any]:
        assert self.effects is not None
        return super().stored() | {"effects": {name: part.tolist() for name, part in vars(self.effects).items()}}

    def combination(self, how: Wording, weights: Floats) -> Iterable[Summand]:
        assert self.effects is not None
        return super().combination(how, self.effects.values)
