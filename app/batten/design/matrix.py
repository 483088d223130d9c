"""A list of terms as one design matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import comb, prod
from typing import cast

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.terms.learn import learn_term
from batten.design.terms.specs import (
    CategorySpec,
    InteractionSpec,
    KnottedSpec,
    SmoothSpec,
    TaylorSpec,
    TensorSpec,
    TermSpec,
    name_of,
    refuse_penalised,
)
from batten.design.terms.term import NumberColumns, Term
from batten.errors import BattenError, Notice, quoted


@dataclass(frozen=True)
class Design:
    """`specs` has each term's specification, or None for a block of plain columns."""

    terms: Sequence[Term]
    specs: Sequence[TermSpec | None]

    @classmethod
    def learn(cls, specs: Sequence[TermSpec], table: Table, warnings: list[Notice]) -> "Design":
        refuse_repeats([spec if isinstance(spec, str) else name_of(spec) for spec in specs], "terms")
        terms: list[Term] = []
        kept: list[TermSpec | None] = []
        slots = table.slots
        for plain, run in groupby(specs, lambda spec: isinstance(spec, str) and spec in slots):
            members = list(run)
            if plain:
                terms.append(NumberColumns.learn(cast(list[str], members), table))
                kept.append(None)
            else:
                for spec in members:
                    refuse_penalised(spec)
                terms += [learn_term(spec, table, warnings) for spec in members]
                kept += members
        design = cls(terms, kept)
        refuse_repeats(design.names, "columns of the model")
        require_size(table.rows, len(design.names))
        return design

    @cached_property
    def names(self) -> list[str]:
        return [name for term in self.terms for name in term.names]

    @cached_property
    def spans(self) -> dict[str, Ints]:
        """The columns of each term, by its name."""
        sizes: dict[str, int] = {}
        for term in self.terms:
            sizes |= dict.fromkeys(term.names, 1) if isinstance(term, NumberColumns) else {term.name: len(term.names)}
        ends = np.cumsum(list(sizes.values())).tolist()
        return {name: np.arange(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}

    @property
    def places_knots(self) -> bool:
        """Whether other rows would give other columns."""
        return any(map(_places_knots, self.specs))

    def relearn(self, table: Table) -> "Design":
        """The same columns, with knots that were placed by quantiles placed on these rows instead."""
        pairs = zip(self.terms, self.specs, strict=True)
        terms = [learn_term(spec, table, []) if spec and _places_knots(spec) else term for term, spec in pairs]
        return Design(terms, self.specs)

    def matrix(self, table: Table) -> Floats:
        """Columns × rows. It may be a view of the table."""
        parts = [term.basis(table) for term in self.terms]
        return parts[0] if len(parts) == 1 else np.vstack(parts)


def _places_knots(spec: TermSpec | None) -> bool:
    if isinstance(spec, InteractionSpec):
        return any(map(_places_knots, spec.terms))
    return isinstance(spec, KnottedSpec) and spec.knots is None


def refuse_repeats(names: Sequence[str], what: str) -> None:
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise BattenError(f"Two {what} are named {quoted(name)}. Leave one out, or give its term another 'name'.")


def require_size(rows: int, columns: int) -> None:
    way_out = "Use fewer terms, knots or rows."
    limits.require(columns, limits.COLUMNS, "columns in the model", way_out)
    limits.require(min(rows, columns), limits.DESIGN_RANK, "as the smaller of the model's rows and columns", way_out)
    limits.require(rows * columns, limits.DESIGN_CELLS, "cells in the design matrix", way_out)


def _levels(column: str, table: Table) -> int:
    count = len(table.labels[column].levels if column in table.labels else table.levels(column)[0])
    return min(count, limits.LEVELS)


def width(spec: TermSpec, table: Table) -> int:
    """About how many columns a term has."""
    if isinstance(spec, str):
        return _levels(spec, table) if spec in table.labels else 1
    if isinstance(spec, CategorySpec):
        return _levels(spec.column, table)
    if isinstance(spec, SmoothSpec):
        size = spec.k * (1 if spec.by is None else _levels(spec.by, table))
    elif isinstance(spec, TensorSpec):
        size = spec.k**2 if isinstance(spec.k, int) else prod(spec.k)
    elif isinstance(spec, TaylorSpec):
        size = comb(len(spec.columns) + spec.degree, spec.degree)
    elif isinstance(spec, InteractionSpec):
        size = prod(width(member, table) for member in spec.terms)
    elif isinstance(spec, KnottedSpec):
        degree = getattr(spec, "degree", 1)
        each = 1 if (continuity := getattr(spec, "continuity", None)) is None else degree - continuity
        size = spec.df or degree + each * len(spec.knots or range(3))
    else:
        size = getattr(spec, "degree", 1)
    # A wider term is refused in its own words, before it takes any memory.
    return min(size, limits.MODEL_COLUMNS)


def _is_plain(terms: Sequence[TermSpec], table: Table) -> bool:
    """There may be 20,000 of them, so they are looked at by the set and not one by one."""
    return set(map(type, terms)) == {str} and all(map(table.slots.__contains__, terms))


def total_width(terms: Sequence[TermSpec], table: Table) -> int:
    return len(terms) if _is_plain(terms, table) else sum(width(spec, table) for spec in terms)


def is_view(terms: Sequence[TermSpec], table: Table) -> bool:
    """Whether the design is a part of the table as it lies."""
    whole = _is_plain(terms, table) and not table.extent.missing.any()
    return whole and bool((np.diff(table.slots_of(cast(list[str], terms))) == 1).all())
