"""A list of terms as one design matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Self, cast

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.filling import FilledTable
from batten.design.terms.columns import NumberColumns
from batten.design.terms.simple_specs import BaseTermSpec
from batten.design.terms.specs import TermSpec, as_spec, refuse_penalised
from batten.design.terms.term import Term
from batten.errors import BattenError, Notice, quoted


@dataclass(frozen=True)
class Design:
    """`specs` has each term's specification, or None for a block of plain columns. If it learnt from a table
    whose numbers were `filled`, a fold's design has its own `means` for those."""

    terms: Sequence[Term]
    specs: Sequence[BaseTermSpec | None]
    filled: bool = field(default=False, kw_only=True)
    means: Floats | None = field(default=None, kw_only=True)

    @classmethod
    def learn(cls, specs: Sequence[TermSpec], table: Table, warnings: list[Notice]) -> Self:
        refuse_repeats([spec if isinstance(spec, str) else spec.label for spec in specs], "terms")
        terms: list[Term] = []
        kept: list[BaseTermSpec | None] = []
        slots = table.slots
        for plain, run in groupby(specs, lambda spec: isinstance(spec, str) and spec in slots):
            members = list(run)
            if plain:
                terms.append(NumberColumns.learn(cast(list[str], members), table))
                kept.append(None)
            else:
                for spec in map(as_spec, members):
                    refuse_penalised(spec)
                    terms.append(spec.learn(table, warnings))
                    kept.append(spec)
        design = cls(terms, kept, filled=isinstance(table, FilledTable) and bool(table.gappy))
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
        """Whether other rows would give other columns, by their knots or by the means that fill their holes."""
        return self.filled or any(spec and spec.places_knots for spec in self.specs)

    def relearn(self, table: Table) -> Self:
        """The same columns, with the means that fill holes and the quantiles that place knots taken from these rows."""
        own = replace(self, means=table.means()) if isinstance(table, FilledTable) and self.filled else self
        table = own._refilled(table)
        return replace(own, terms=[own._relearnt(*pair, table) for pair in zip(self.terms, self.specs, strict=True)])

    def _relearnt(self, term: Term, spec: BaseTermSpec | None, table: Table) -> Term:
        """Where holes leave a fold one value of a column, the term is constant there whatever its knots."""
        if spec is None or not spec.places_knots:
            return term
        constant = self.filled and any(not np.ptp(table.numbers(curve.column)) for curve in term.curves)
        return term if constant else spec.learn(table, [])

    def _refilled(self, table: Table) -> Table:
        return table.refilled(self.means) if self.means is not None and isinstance(table, FilledTable) else table

    def matrix(self, table: Table) -> Floats:
        """Columns × rows. It may be a view of the table."""
        table = self._refilled(table)
        parts = [term.basis(table) for term in self.terms]
        return parts[0] if len(parts) == 1 else np.vstack(parts)


@dataclass(frozen=True)
class StableDesign(Design):
    """For unpenalised fits, which may use any basis of a term and so use the best conditioned.

    Its `matrix` holds each term's stable basis. `shown` gives the coefficients that go with `names`."""

    def matrix(self, table: Table) -> Floats:
        table = self._refilled(table)
        parts = [term.stable_basis(table) for term in self.terms]
        return parts[0] if len(parts) == 1 else np.vstack(parts)

    @cached_property
    def starts(self) -> Ints:
        """Term t of the request has the columns from `starts[t]` up to `starts[t + 1]`."""
        return np.cumsum([0, *map(len, self.spans.values())])

    def shown(self, slopes: Floats) -> tuple[float, Floats]:
        """The same function as a constant, and a coefficient for each of `names`."""
        parts = np.split(slopes, np.cumsum([len(term.names) for term in self.terms])[:-1])
        converted = [term.convert(part) for term, part in zip(self.terms, parts, strict=True)]
        return float(sum(one[0] for one in converted)), np.concatenate([one[1:] for one in converted])


def refuse_repeats(names: Sequence[str], what: str) -> None:
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise BattenError(f"Two {what} are named {quoted(name)}. Leave one out, or give its term another 'name'.")


def require_size(rows: int, columns: int) -> None:
    way_out = "Use fewer terms, knots or rows."
    limits.require(columns, limits.COLUMNS, "columns in the model", way_out)
    limits.require(min(rows, columns), limits.DESIGN_RANK, "as the smaller of the model's rows and columns", way_out)
    limits.require(rows * columns, limits.DESIGN_CELLS, "cells in the design matrix", way_out)


def _is_plain(terms: Sequence[TermSpec], table: Table) -> bool:
    """There may be 20,000 of them, so they are looked at by the set and not one by one."""
    return set(map(type, terms)) == {str} and all(map(table.slots.__contains__, terms))


def total_width(terms: Sequence[TermSpec], table: Table) -> int:
    """About how many columns they have. A wider term is refused in its own words, before it takes any memory."""
    if _is_plain(terms, table):
        return len(terms)
    return sum(min(as_spec(spec).width(table), limits.MODEL_COLUMNS) for spec in terms)


def is_view(terms: Sequence[TermSpec], table: Table) -> bool:
    """Whether the design is a part of the table as it lies."""
    whole = _is_plain(terms, table) and not table.extent.missing.any()
    return whole and bool((np.diff(table.slots_of(cast(list[str], terms))) == 1).all())
