"""A list of terms as one design matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import cast

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.terms.learn import learn_term
from batten.design.terms.specs import InteractionSpec, KnottedSpec, TermSpec, name_of, refuse_penalised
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
