"""Every row's links with one column set, and how a sum over them moves with the coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.overlay import overlaid
from batten.data.table import Table
from batten.design.frame.follow_up import strata_of
from batten.design.terms.random_effects import RandomTerm
from batten.design.terms.term import inputs_of
from batten.models.term_predictors import TermsPredictor
from batten.solvers.additive.eliminated import LevelEffects
from batten.solvers.glm.columns import Columns


@dataclass(frozen=True)
class FittedRows:
    """`design` has the `predictor`'s columns on the `table`, and `coefficients` a row for each link.

    Only the terms that read the `column` are evaluated again, once for each pattern of their other columns."""

    predictor: TermsPredictor
    design: Columns
    coefficients: Floats
    table: Table
    offset: Floats | None
    column: str

    def _places(self, chosen: Sequence[int]) -> Ints:
        ends = np.cumsum([1, *map(len, self.predictor.centres)])
        return np.concatenate([np.empty(0, np.int64), *(np.arange(ends[i], ends[i + 1]) for i in chosen)])

    @cached_property
    def _terms(self) -> list[int]:
        return [i for i, term in enumerate(self.predictor.terms) if self.column in term.inputs]

    @cached_property
    def moving(self) -> Ints:
        """The columns of the design that change."""
        return self._places(self._terms)

    @cached_property
    def random(self) -> Ints:
        """The columns of the design that are random effects."""
        return self._places([i for i, term in enumerate(self.predictor.terms) if term.randoms])

    @cached_property
    def patterns(self) -> tuple[Table, Ints]:
        """A row for each, and each fitted row's place among them."""
        names = inputs_of(self.predictor.terms[i] for i in self._terms)
        codes = strata_of(self.table, [name for name in names if name != self.column])
        return self.table.take(np.unique(codes, return_index=True)[1], names or [self.column]), codes

    @cached_property
    def _rest(self) -> Floats:
        fixed = self.coefficients.copy()
        fixed[:, self.moving] = 0
        return np.array([self.design.times(b) for b in fixed]) + (0.0 if self.offset is None else self.offset)

    @cached_property
    def groupings(self) -> dict[str, Ints]:
        return {one.group.column: one.codes(self.table) for term in self.predictor.terms for one in term.randoms}

    @cached_property
    def eliminated(self) -> list[tuple[RandomTerm, LevelEffects]]:
        return [(one, one.eliminated) for term in self.predictor.terms for one in term.randoms if one.eliminated]

    @cached_property
    def doubts(self) -> list[Floats]:
        """The standard errors of the `eliminated` effects."""
        root = self.predictor.linear.root
        return [np.linalg.norm(np.hstack([own.roots, own.pulls @ root.T]), axis=1) for _, own in self.eliminated]

    def at(self, setting: Table) -> "SetRows":
        """`setting` is one value of the column."""
        (patterns, codes), terms, centres = self.patterns, self.predictor.terms, self.predictor.centres
        table = overlaid(patterns, setting)
        blocks = [terms[i].stable_basis(table) - centres[i][:, None] for i in self._terms]
        basis = np.vstack([np.empty((0, table.rows)), *blocks])
        links, multipliers = self._rest + (self.coefficients[:, self.moving] @ basis)[:, codes], []
        for term, effects in self.eliminated:
            z = term.multipliers(table)[codes] if self.column in term.inputs else term.multipliers(self.table)
            links += z * effects.values[self.groupings[term.group.column]]
            multipliers.append(z)
        return SetRows(self, basis, links, multipliers)


@dataclass(frozen=True)
class SetRows:
    """`basis` has the moving columns for each pattern, and `multipliers` those of each eliminated random term."""

    rows: FittedRows
    basis: Floats
    links: Floats
    multipliers: list[Floats]

    def errors(self, slopes: Floats) -> tuple[Floats, Floats, Floats]:
        """Of `slopes` · a link: its gradient in the coefficients, the independent errors of eliminated effects, and
        each such effect's whole error."""
        rows, own, whole = self.rows, [], []
        gradient = rows.design.against(slopes)
        gradient[rows.moving] = self.basis @ np.bincount(rows.patterns[1], slopes)
        for (term, effects), doubts, z in zip(rows.eliminated, rows.doubts, self.multipliers, strict=True):
            sums = np.bincount(rows.groupings[term.group.column], slopes * z, len(effects.values))
            gradient -= sums @ effects.pulls
            own.append(sums[:, None] * effects.roots)
            whole.append(sums * doubts)
        return gradient, np.sum(own, axis=0).ravel(), np.ravel(whole)
