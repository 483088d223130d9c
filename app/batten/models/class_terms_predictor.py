"""A fitted sum of terms for several classes, as a function of new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.data.table import ColumnType, Table
from batten.design.terms.columns import Indicators
from batten.design.terms.expression import LinkExpression
from batten.errors import Notice
from batten.families.classes import Classes
from batten.models.class_predictors import BandedClassPredictor
from batten.models.term_predictors import TermsPredictor


@dataclass(frozen=True)
class ClassTermsPredictor(BandedClassPredictor):
    """Each link has one of the `intercepts`. `slopes` has a row for each link, or one for them all. `root`' `root` is
    the covariance of the intercepts followed by each row of slopes. The `design` is a model of the same terms whose
    coefficients are 0: it gives the columns, and knows which rows the data determine."""

    design: TermsPredictor
    intercepts: Floats
    slopes: Floats
    root: Floats

    @property
    def link_count(self) -> int:
        return len(self.intercepts)

    @property
    def columns(self) -> Sequence[str]:
        return self.design.columns

    @property
    def optional(self) -> Sequence[str]:
        return self.design.optional

    @property
    def categories(self) -> Sequence[Indicators]:
        return self.design.categories

    @property
    def collinear(self) -> bool:
        return self.design.collinear

    @property
    def width(self) -> int:
        return self.link_count * (len(self.root) + 4 * self.link_count) + self.design.width

    @property
    def slope_roots(self) -> Floats:
        """The part of `root` for the slopes, each of whose rows has their shape."""
        return self.root[:, self.link_count :].reshape(len(self.root), *self.slopes.shape)

    def cautions(self, table: Table) -> list[Notice]:
        return self.design.cautions(table)

    def _links_on(self, rows: Floats) -> Floats:
        return self.intercepts[:, None] + self.slopes @ rows[:, 1:].T + self.design.linear.evaluate(rows)[0]

    def link(self, table: Table) -> Floats:
        return self._in_blocks(lambda some: self._links_on(self.design.rows(some)), table)

    def log_odds(self, table: Table, family: Classes) -> tuple[Floats, Floats]:
        def block(some: Table) -> tuple[Floats, Floats]:
            rows = self.design.rows(some)
            errors = self.root[:, : self.link_count] + np.tensordot(rows[:, 1:], self.slope_roots, (1, 2))
            return family.log_odds(self._links_on(rows), errors.swapaxes(1, 2) @ errors)

        value, variance = self._in_blocks(block, table)
        return value, variance

    def stored(self) -> dict[str, Any]:
        design = self.design.stored()
        return {name: design[name] for name in ("terms", "centres", "undetermined", "lengths")} | {
            "kind": "additive-classes",
            "intercepts": self.intercepts.tolist(),
            "slopes": self.slopes.tolist(),
            "covariance_root": self.root.tolist(),
        }

    @property
    def stored_size(self) -> int:
        return self.root.size + self.design.stored_size

    def expressions(self, types: Mapping[str, ColumnType]) -> list[LinkExpression]:
        slopes = np.broadcast_to(self.slopes, (self.link_count, self.slopes.shape[1]))
        links = (replace(self.design.linear, coefficients=b) for b in np.column_stack([self.intercepts, slopes]))
        return [replace(self.design, linear=linear).expression(types) for linear in links]
