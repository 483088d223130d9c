"""Predictions from random effects that were eliminated, and so are not among a fit's coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.terms.random_effects import RandomTerm
from batten.solvers.additive.arrow import Arrow, LevelColumns
from batten.solvers.additive.eliminated import LevelEffects
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.linear_fit import LinearEstimate


@dataclass(frozen=True)
class LevelPredictions:
    """A row of the design is widened by its level's effect, its pull on the `linear` coefficients, and its own errors.
    The `joint` estimate then gives every row's value and variance, and the covariances of rows of one level."""

    terms: Sequence[tuple[RandomTerm, LevelEffects]]
    linear: LinearEstimate

    def __post_init__(self) -> None:
        """A document from elsewhere may not hold together."""
        first = self.terms[0][0].group
        shapes = (len(first.levels), len(self.linear.coefficients)), (len(first.levels), len(self.terms))
        if any(term.group != first or (own.pulls.shape, own.roots.shape) != shapes for term, own in self.terms):
            raise ValueError("The eliminated terms do not suit each other, or the coefficients.")

    @property
    def _own(self) -> int:
        return int(self.terms[0][1].roots.shape[1])

    @cached_property
    def joint(self) -> LinearEstimate:
        linear, q = self.linear, self._own
        rank, p = linear.root.shape
        root = np.zeros((rank + q, 2 * p + 1 + q))
        root[:rank, :p], root[:rank, p + 1 : -q], root[rank:, -q:] = linear.root, -linear.root, np.eye(q)
        return LinearEstimate(
            np.concatenate([linear.coefficients, np.eye(1, p + 1 + q)[0]]),
            root,
            np.pad(linear.unknowable, [(0, 0), (0, p + 1 + q)]),
            np.append(linear.lengths, np.full(p + 1 + q, np.inf)),
        )

    def widened(self, rows: Floats, table: Table, along: str | None = None, order: int = 0) -> Floats:
        codes, more = self.terms[0][0].codes(table), np.zeros((table.rows, rows.shape[1] + 1 + self._own))
        for term, own in self.terms:
            z = term.multipliers(table, along, order) * (codes >= 0)
            more += z[:, None] * np.column_stack([own.values[codes], own.pulls[codes], own.roots[codes]])
        return np.hstack([rows, more])

    def variances(self, design: Columns, table: Table) -> Floats:
        """Of the fitted rows, whose ordinary columns are the `design`."""
        form, codes = Arrow(design.shape[0], len(self.terms[0][1].values), self._own), self.terms[0][0].codes(table)
        pulls = np.stack([own.pulls for _, own in self.terms], axis=1).reshape(-1, form.p)
        roots, root = np.stack([own.roots for _, own in self.terms], axis=2), self.linear.root
        z = np.array([term.multipliers(table) for term, _ in self.terms])
        return LevelColumns(form, design, codes, z).variances_from(root, pulls, roots)

    def gaps(self, rows: Floats, table: Table, other_rows: Floats, other: Table) -> Floats:
        """The widened rows less the others. The errors of two different levels do not cancel, but add."""
        first, second, q = self.widened(rows, table), self.widened(other_rows, other), self._own
        gaps, apart = first - second, self.terms[0][0].codes(table) != self.terms[0][0].codes(other)
        gaps[apart, -q:] = np.hypot(first[apart, -q:], second[apart, -q:])
        return gaps
