"""Where a model of several columns is looked at: along which column, and with the others held at what."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from batten.data.overlay import overlaid
from batten.data.table import Table, assemble
from batten.design.frame.model_frame import ModelFrame, columns_used, complete_rows
from batten.design.terms.bases import Transform
from batten.design.terms.knots import ascending
from batten.design.terms.learn import learn_term
from batten.design.terms.products import leaves
from batten.design.terms.specs import TermSpec
from batten.design.terms.term import CurveTerm, Indicators, Term
from batten.errors import BattenError, ColumnError, DataError, Notice, hint, quoted, within
from batten.inference.answers import CurveRequest, Given, read_values


class TermsRequest(CurveRequest):
    along: str | None = Field(
        None, description="The column for `curve` and the answers. Default: that of `reference`, or the first curved."
    )
    hold: Given | None = Field(
        None, description="Values of the other columns for `curve`. Default: each one's median or commonest level."
    )

    @property
    def specs(self) -> Sequence[TermSpec]:
        raise NotImplementedError


@dataclass(frozen=True)
class Conditioning:
    """`terms` are those in the fit. `inputs` also has the columns of any that selection left out."""

    request: TermsRequest
    table: Table
    terms: Sequence[Term]
    inputs: list[str]
    warnings: list[Notice]
    stepwise: bool = False

    @classmethod
    def of(
        cls, request: TermsRequest, sample: ModelFrame, terms: Sequence[Term], kept: Sequence[int] | None
    ) -> "Conditioning":
        """`kept` is None if there was no selection."""
        inputs = list(dict.fromkeys(column for term in terms for column in term.inputs))
        fitted = terms if kept is None else [terms[i] for i in kept]
        return cls(request, sample.table, fitted, inputs, sample.warnings, kept is not None)

    @cached_property
    def leaves(self) -> list[CurveTerm | Indicators]:
        return [leaf for term in self.terms for leaf in leaves(term)]

    @cached_property
    def categories(self) -> dict[str, Indicators]:
        return {leaf.column: leaf for leaf in self.leaves if isinstance(leaf, Indicators)}

    @cached_property
    def shapes(self) -> list[CurveTerm]:
        """Those that a curve can run along, the curved ones first."""
        shapes = [
            s for s in self.leaves if isinstance(s, CurveTerm) and s.column not in self.categories and s.low < s.high
        ]
        return sorted(shapes, key=lambda shape: isinstance(shape.space, Transform) and shape.space.kind == "linear")

    @cached_property
    def along(self) -> str | None:
        request, choices = self.request, [shape.column for shape in self.shapes]
        if request.along is not None:
            if request.along in (request.hold or {}):
                raise BattenError(f"The curve runs 'along' {quoted(request.along)}, so it cannot also be in 'hold'.")
            if request.along in choices:
                return request.along
            if self.stepwise and request.along in self.inputs:
                return None
            advice = hint(request.along, choices) if choices else ""
            raise ColumnError(
                f"'along' needs a number or date column of the model, and {quoted(request.along)} is none. {advice}"
            )
        free = [column for column in choices if column not in (request.hold or {})]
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
        row = read_values(values, self.table, self.inputs, field)
        for caution in (found for leaf in self.leaves if leaf.column in values for found in leaf.cautions(row)):
            if caution.code == "unseen-level":
                raise DataError(f"In '{field}': {caution.message.split(', so')[0]}.")
            self.warnings.append(within(field, caution))
        return row

    @cached_property
    def held(self) -> Table:
        table, parts = self.table, {}
        for column in dict.fromkeys(leaf.column for leaf in self.leaves):
            if column in self.categories:
                codes = self.categories[column].codes(table)
                row = int(np.argmax(codes == np.argmax(np.bincount(codes))))
            else:
                row = int(ascending(table, column)[0][(table.rows - 1) // 2])
            one = table.take(np.array([row]), [column])
            parts[column] = (table.types[column], one.labels[column] if column in one.labels else one.numbers(column))
        typical = assemble(parts, 1)
        return overlaid(typical, self.given(self.request.hold, "hold")) if self.request.hold else typical


def shared_by_groups(request: TermsRequest, table: Table, columns: Sequence[str]) -> TermsRequest:
    """The request with `along` and `hold` settled on all the rows. Curves held at each group's own medians would
    differ even where the groups follow one model."""
    rows = complete_rows(table, columns_used(request, columns), request.weights)[0]
    view = Conditioning(request, rows, [learn_term(spec, rows, []) for spec in request.specs], list(columns), [])
    hold = {name: view.held.cells(name)[0] for name in view.held.types if name != view.along}
    return request.model_copy(update={"along": view.along, "hold": hold or None})
