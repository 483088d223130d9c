"""Where a model of several columns is looked at: along which column, and with the others held at what."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.caching import cached_property
from batten.data.overlay import overlaid
from batten.data.table import Table, assemble
from batten.design.frame.complete_rows import complete_rows
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import CurveTerm
from batten.design.terms.knots import ascending
from batten.design.terms.specs import as_spec
from batten.design.terms.term import Term, inputs_of
from batten.errors import BattenError, ColumnError, DataError, Notice, hint, quoted, within
from batten.inference.request import Given, read_values
from batten.methods.additive.request import TermsRequest


def categories_of(terms: Sequence[Term]) -> dict[str, Indicators]:
    return {leaf.column: leaf for term in terms for leaf in term.categories}


def level_examples(category: Indicators, table: Table) -> Table:
    """Its column, with a row for each level."""
    return table.take(np.unique(category.codes(table), return_index=True)[1], [category.column])


def curves_of(terms: Sequence[Term]) -> list[CurveTerm]:
    """Those that a curve can run along, the curved ones first."""
    coded = categories_of(terms)
    found = [s for term in terms for s in term.curves if s.column not in coded and s.low < s.high]
    return sorted(found, key=lambda shape: shape.space.is_line)


@dataclass(frozen=True)
class Conditioning:
    """`terms` are those in the fit. `inputs` also has the columns of any that selection left out."""

    request: TermsRequest
    table: Table
    terms: Sequence[Term]
    inputs: list[str]
    warnings: list[Notice]
    stepwise: bool = False

    @cached_property
    def set_column(self) -> str | None:
        """The one that an average runs along, which may be a category, or one that selection left out."""
        request, categories = self.request, list(categories_of(self.terms))
        choices = [*(shape.column for shape in curves_of(self.terms)), *categories, *self.inputs * self.stepwise]
        if not request.averages:
            return None
        if request.along is None and not choices:
            raise DataError("An average runs along a column, and the model has none that can be set.")
        if request.along is None:
            return next(name for name in [*(request.reference or {}), *choices] if name in choices)
        if request.along not in choices:
            raise ColumnError(
                f"'along' needs a column of the model's terms, and {quoted(request.along)} is none. Strata and the "
                f"levels of a random term cannot be set. {hint(request.along, choices) if choices else ''}"
            )
        return request.along

    @cached_property
    def along(self) -> str | None:
        request, choices = self.request, [shape.column for shape in curves_of(self.terms)]
        if request.averages:
            return self.set_column if self.set_column in choices else None
        if request.along is not None:
            if request.along in request.held:
                raise BattenError(f"The curve runs 'along' {quoted(request.along)}, so it cannot also be in 'hold'.")
            if request.along in choices:
                return request.along
            if self.stepwise and request.along in self.inputs:
                return None
            advice = hint(request.along, choices) if choices else ""
            if request.along in categories_of(self.terms):
                advice = "A category will do if 'hold' is 'average'."
            raise ColumnError(
                f"'along' needs a number or date column of the model, and {quoted(request.along)} is none. {advice}"
            )
        free = [column for column in choices if column not in request.held]
        asked = request.features or request.inverse or request.difference or request.derivative
        if choices and not free and not self.stepwise:
            raise BattenError(
                f"'hold' fixes every column that the curve could run along. Leave out {quoted(choices[0])}."
            )
        if asked and not choices and not self.stepwise:
            raise DataError(
                "These answers are read from a curve, and the model has no number or date column to draw one along."
            )
        return next((column for column in [*(request.reference or {}), *free] if column in free), None)

    def given(self, values: Given, field: str) -> Table:
        """One row of values for the model's columns."""
        known = [*self.inputs, *self.request.strata_columns * (field == "hold")]
        row = read_values(values, self.table, known, field)
        leaves = [leaf for term in self.terms for leaf in (*term.categories, *term.curves)]
        leaves += [one.group for term in self.terms for one in term.randoms]
        for caution in (found for leaf in leaves if leaf.inputs[0] in values for found in leaf.cautions(row)):
            if caution.code == "unseen-level":
                raise DataError(f"In '{field}': {caution.message.split(', so')[0]}.")
            self.warnings.append(within(field, caution))
        return row

    @cached_property
    def held(self) -> Table:
        """The levels of a random term are not held, unless the request names one."""
        table, parts, categories = self.table, {}, categories_of(self.terms)
        wanted = {*(name for term in self.terms for name in term.required), *self.request.held}
        strata = self.request.strata_columns
        for column in dict.fromkeys([*filter(wanted.__contains__, inputs_of(self.terms)), *strata]):
            if column in categories or column in strata:
                codes = categories[column].codes(table) if column in categories else table.levels(column)[1]
                row = int(np.argmax(codes == np.argmax(np.bincount(codes))))
            elif column in table.labels:
                row = 0
            else:
                row = int(ascending(table, column)[0][(table.rows - 1) // 2])
            one = table.take(np.array([row]), [column])
            parts[column] = (table.types[column], one.labels[column] if column in one.labels else one.numbers(column))
        typical = assemble(parts, 1, times=table.times)
        return overlaid(typical, self.given(self.request.held, "hold")) if self.request.held else typical


def shared_by_groups(request: TermsRequest, table: Table) -> TermsRequest:
    """The request with `along` and `hold` settled on all the rows. Curves held at each group's own medians would
    differ even where the groups follow one model."""
    rows = complete_rows(table, request.columns(table), request.weights, request.trials)[0]
    view = Conditioning(
        request, rows, [as_spec(spec).learn(rows, []) for spec in request.terms(table)], request.predictors(table), []
    )
    hold = {name: view.held.cells(name)[0] for name in view.held.types if name != view.along}
    return request.model_copy(update={"along": view.along, "hold": hold or None})
