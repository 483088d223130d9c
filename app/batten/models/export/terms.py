"""A term with its coefficients as a sum of products of factors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from batten.arrays import Floats
from batten.data.inline import parse_moment
from batten.data.table import SECONDS_A_DAY, ColumnType
from batten.design.terms.bases import Transform
from batten.design.terms.products import Product, Taylor
from batten.design.terms.term import CurveTerm, Indicators, NumberColumns, Term
from batten.models.export.curves import shape_curve
from batten.models.export.formula import Key, Lookup, Power, Summand, Transformed, is_label

# A column that lies this many of its ranges from 0 is centred, so that it keeps its digits.
_FAR = 1_000


def key_of(label: str, kind: ColumnType) -> Key:
    if is_label(kind):
        return label
    return float(label) if kind == "number" else parse_moment(label) / (SECONDS_A_DAY if kind == "date" else 1)


def reach(low: float, high: float, centre: float) -> float:
    return float(max(abs(low - centre), abs(high - centre))) or 1.0


@dataclass(frozen=True)
class TermWriter:
    """With `sparse`, what has no coefficient but 0 is left out. A summand with no factors is a constant."""

    types: Mapping[str, ColumnType]
    stable: bool
    sparse: bool

    def summands(self, term: Term, weights: Floats, centres: Floats) -> Iterator[Summand]:
        """Of `weights` · (the term's columns - `centres`)."""
        if self.sparse and not weights.any():
            return
        if isinstance(term, NumberColumns):
            for j in np.flatnonzero(weights).tolist() if self.sparse else range(len(weights)):
                yield from _line(term.columns[j], term.low[j], term.high[j], weights[j], 0.0, centres[j])
        elif isinstance(term, CurveTerm) and isinstance(term.space, Transform):
            middle = term.space.middle * self.stable
            if term.space.kind == "linear":
                yield from _line(term.column, term.low, term.high, weights[0], middle, centres[0])
            else:
                yield Summand(-weights[0] * (middle + centres[0]), [])
                yield Summand(weights[0], [Transformed(term.column, term.space.kind, 0.0, term.high)])
        else:
            yield Summand(-float(weights @ centres), [])
            if isinstance(term, Product):
                yield from self._product(term, weights)
            elif isinstance(term, Taylor):
                yield from self._taylor(term, weights)
            else:
                yield self._combined(term, weights)

    def lookup(self, term: Indicators, values: Floats) -> Lookup:
        keys = (key_of(level, self.types[term.column]) for level in term.levels)
        return Lookup.of(term.column, dict(zip(keys, values.tolist(), strict=True)))

    def _combined(self, term: Term, weights: Floats) -> Summand:
        """A combination of the columns of a term that reads one column."""
        if isinstance(term, Indicators):
            return Summand(1.0, [self.lookup(term, np.append(np.zeros(term.first), weights))])
        assert isinstance(term, CurveTerm)
        if not isinstance(term.space, Transform):
            return Summand(1.0, [shape_curve(term, weights, self.stable)])
        middle = term.space.middle * self.stable
        if term.space.kind == "linear":
            return Summand(weights[0], [Power(term.column, middle, reach(term.low, term.high, middle))])
        return Summand(weights[0], [Transformed(term.column, term.space.kind, middle, term.high)])

    def _product(self, term: Product, weights: Floats) -> Iterator[Summand]:
        """The coefficients go into the widest member, which leaves the fewest products."""
        inner, sizes = replace(self, stable=self.stable and term.nested), [len(one.names) for one in term.members]
        if not len(weights):
            # A category of one level has no columns, but a row still needs its values.
            yield from (inner._combined(one, np.zeros(size)) for one, size in zip(term.members, sizes, strict=True))
            return
        widest = int(np.argmax(sizes))
        units = [
            [inner._combined(member, unit) for unit in np.eye(sizes[i])]
            for i, member in enumerate(term.members)
            if i != widest
        ]
        grid = np.moveaxis(np.append(np.zeros(term.skip), weights).reshape(sizes), widest, -1)
        for place in np.ndindex(grid.shape[:-1]):
            if grid[place].any() or not self.sparse:
                parts = [own[j] for own, j in zip(units, place, strict=True)]
                parts.insert(widest, inner._combined(term.members[widest], grid[place]))
                yield Summand(prod(part.coefficient for part in parts), [part.factors[0] for part in parts])

    def _taylor(self, term: Taylor, weights: Floats) -> Iterator[Summand]:
        frames = term.frames if self.stable else [(0.0, 1.0)] * len(term.members)
        bases = [
            Power(one.column, centre, reach(one.low, one.high, centre), scale)
            for one, (centre, scale) in zip(term.members, frames, strict=True)
        ]
        for weight, powers in zip(weights, term.powers, strict=True):
            if weight or not self.sparse:
                yield Summand(weight, [replace(base, power=p) for base, p in zip(bases, powers, strict=True) if p])


def _line(column: str, low: float, high: float, slope: float, middle: float, centre: float) -> Iterator[Summand]:
    """slope × (x - middle - centre)."""
    pivot = float(low) if abs(low) > _FAR * (high - low) else 0.0
    yield Summand(slope * (pivot - middle - centre), [])
    yield Summand(slope, [Power(column, pivot, reach(low, high, pivot))])
