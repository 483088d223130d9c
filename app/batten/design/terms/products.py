"""Terms whose columns are products: interactions, surfaces, smooths by a category, and Taylor expansions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import comb, perm, prod
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import CurveTerm
from batten.design.terms.expression import Power, Summand, Wording, reach
from batten.design.terms.term import Term, inputs_of
from batten.errors import Notice, counted, quoted
from batten.solvers.glm.columns import Columns


def _paired(first: Floats, second: Floats) -> Floats:
    return (first[:, None] * second).reshape(len(first) * len(second), first.shape[1])


@dataclass(frozen=True)
class Compound(Term):
    name: str
    members: Sequence[Term]

    @property
    def inputs(self) -> Sequence[str]:
        return inputs_of(self.members)

    def cautions(self, table: Table) -> list[Notice]:
        return [caution for member in self.members for caution in member.cautions(table)]

    @property
    def curves(self) -> Sequence[CurveTerm]:
        return [curve for member in self.members for curve in member.curves]

    @property
    def categories(self) -> Sequence[Indicators]:
        return [category for member in self.members for category in member.categories]


@dataclass(frozen=True)
class Product(Compound):
    """Each column of each member times each of the others', the last member varying fastest.

    The members' stable bases differ from their own by constants, so they span the same products only beside the
    members themselves; `nested` says that this holds. `skip` leaves out a first column that is constant.
    """

    nested: bool = False
    skip: int = 0
    diagonals: Sequence[Floats] = field(default_factory=list)

    @cached_property
    def names(self) -> Sequence[str]:
        size = prod(len(member.names) for member in self.members) - self.skip
        return [f"{self.name}[{i + 1}]" for i in range(size)]

    @property
    def penalties(self) -> Sequence[Floats]:
        return self.diagonals

    def _rows(self, table: Table, along: str | None, order: int, stable: bool) -> Floats:
        # Leibniz's rule, since a column may appear in several members.
        so_far = [np.full((1, table.rows), float(j == 0)) for j in range(order + 1)]
        for member in self.members:
            own = [(member.stable_basis if stable else member.basis)(table, along, j) for j in range(order + 1)]
            so_far = [
                sum((comb(j, i) * _paired(so_far[i], own[j - i]) for i in range(j)), _paired(so_far[j], own[0]))
                for j in range(order + 1)
            ]
        return so_far[order][self.skip :]

    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return self._rows(table, along, order, False)

    def stable_basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return self._rows(table, along, order, self.nested)

    def stored(self) -> dict[str, Any]:
        own = {"kind": "product", "name": self.name, "members": [member.stored() for member in self.members]}
        return own | {"stable": self.nested, "skip": self.skip, "ranges": None}

    def combination(self, how: Wording, weights: Floats) -> Iterator[Summand]:
        """The coefficients go into the widest member, which leaves the fewest products."""
        inner, sizes = replace(how, stable=how.stable and self.nested), [len(one.names) for one in self.members]
        if not len(weights):
            # A category of one level has no columns, but a row still needs its values.
            yield from (part for one in self.members for part in one.combination(inner, np.zeros(len(one.names))))
            return
        widest = int(np.argmax(sizes))
        units = [
            [list(member.combination(inner, unit)) for unit in np.eye(sizes[i])]
            for i, member in enumerate(self.members)
            if i != widest
        ]
        grid = np.moveaxis(np.append(np.zeros(self.skip), weights).reshape(sizes), widest, -1)
        for place in np.ndindex(grid.shape[:-1]):
            if grid[place].any() or not how.sparse:
                sums = [own[j] for own, j in zip(units, place, strict=True)]
                sums.insert(widest, list(self.members[widest].combination(inner, grid[place])))
                for parts in product(*sums):
                    yield Summand(prod(part.coefficient for part in parts), [f for part in parts for f in part.factors])


@dataclass(frozen=True)
class CentredProduct(Product):
    """One with a smooth among its members that is centred already."""

    def centred(self, table: Table, centre: Floats | None = None) -> tuple[Columns, Floats]:
        return super().centred(table, np.zeros(len(self.names)))


@dataclass(frozen=True)
class SmoothByLevel(CentredProduct):
    """A smooth for each level of a category, each with its own smoothing parameter. `ranges` has each level's least
    x, then its greatest."""

    ranges: Floats = field(default_factory=lambda: np.empty((2, 0)))

    def ranges_of(self, table: Table) -> Floats:
        """For each row's level; NaN for one that the fit did not see."""
        return np.pad(self.ranges, [(0, 0), (0, 1)], constant_values=np.nan)[:, self.categories[0].codes(table)]

    def cautions(self, table: Table) -> list[Notice]:
        (by, column), (low, high), found = self.inputs, self.ranges_of(table), super().cautions(table)
        outside = int(np.count_nonzero((table.numbers(column) < low) | (table.numbers(column) > high)))
        message = (
            f"In {counted(outside, 'row')} asked for, {quoted(column)} lies outside the range that its level of "
            f"{quoted(by)} had in the fit."
        )
        return (
            [*found, Notice(code="extrapolation", message=message)]
            if outside and not self.curves[0].space.cycle
            else found
        )

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"ranges": self.ranges.tolist()}


@dataclass(frozen=True)
class Taylor(Compound):
    """Every monomial of the members, which are plain columns, up to a total degree. Lower degrees come first.

    The stable basis takes each member less a centre, over a scale: its entry of `frames`.
    """

    members: Sequence[CurveTerm]
    powers: Sequence[tuple[int, ...]]
    frames: Sequence[tuple[float, float]]

    @staticmethod
    def frame(low: float, high: float) -> tuple[float, float]:
        return (low + high) / 2, (high - low) / 2 or 1.0

    @property
    def names(self) -> Sequence[str]:
        return [f"{self.name}[{i + 1}]" for i in range(len(self.powers))]

    def _rows(self, table: Table, along: str | None, order: int, frames: Sequence[tuple[float, float]]) -> Floats:
        rows = np.full((len(self.powers), table.rows), float(order == 0 or along in self.inputs))
        for i, (member, (centre, scale)) in enumerate(zip(self.members, frames, strict=True)):
            t, own = (member.numbers(table) - centre) / scale, order if member.column == along else 0
            for row, powers in zip(rows, self.powers, strict=True):
                row *= perm(powers[i], own) * t ** max(powers[i] - own, 0) / np.float64(scale) ** own
        return rows

    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return self._rows(table, along, order, [(0.0, 1.0)] * len(self.members))

    def stable_basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return self._rows(table, along, order, self.frames)

    def convert(self, coefficients: Floats) -> Floats:
        places = {powers: place for place, powers in enumerate([(0,) * len(self.members), *self.powers])}
        shown = np.zeros(len(places))
        for coefficient, powers in zip(coefficients, self.powers, strict=True):
            for lower in product(*(range(power + 1) for power in powers)):
                parts = zip(powers, lower, np.array(self.frames), strict=True)
                shown[places[lower]] += coefficient * prod(
                    comb(a, b) * (-c) ** (a - b) / s**a for a, b, (c, s) in parts
                )
        return shown

    @property
    def holds_line(self) -> bool:
        return True

    def stored(self) -> dict[str, Any]:
        members = [member.stored() for member in self.members]
        own = {"kind": "taylor", "name": self.name, "members": members}
        return own | {"powers": list(map(list, self.powers)), "frames": list(map(list, self.frames))}

    def combination(self, how: Wording, weights: Floats) -> Iterator[Summand]:
        frames = self.frames if how.stable else [(0.0, 1.0)] * len(self.members)
        bases = [
            Power(one.column, centre, reach(one.low, one.high, centre), scale)
            for one, (centre, scale) in zip(self.members, frames, strict=True)
        ]
        for weight, powers in zip(weights, self.powers, strict=True):
            if weight:
                yield Summand(weight, [replace(base, power=p) for base, p in zip(bases, powers, strict=True) if p])
