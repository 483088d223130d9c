"""`fits/regression-spline`: an additive model of one unpenalised term, with its coefficients."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from batten.data.table import Table
from batten.design.frame.model_frame import model_frame
from batten.design.terms.specs import TermSpec, columns_of, refuse_penalised
from batten.design.terms.term import CurveTerm, Term
from batten.errors import DataError, quoted
from batten.methods.additive.conditioning import TermsRequest
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.report import Report
from batten.methods.basis import boundary_of, sketch, term_grid
from batten.methods.method import Fitted
from batten.results.curves import RegressionSplineFit


class RegressionSplineRequest(TermsRequest):
    x: TermSpec = Field(description="One unpenalised term.")

    @property
    def specs(self) -> list[TermSpec]:
        return [self.x]


def columns(request: RegressionSplineRequest, table: Table) -> list[str]:
    return columns_of(request.x)


def fit(request: RegressionSplineRequest, table: Table) -> Fitted:
    refuse_penalised(request.x)
    sample = model_frame(table, request, columns_of(request.x))
    model = AdditiveModel([request.x], sample)
    (term,) = model.terms
    _require_support(term, sample.table)
    whole = model.fit((0,))
    fitted, stable = Report(request, model, whole).fitted(), whole.linear.coefficients
    shown = term.convert(stable[1:]) * (1 if whole.linear.frame.kept.all() else np.nan)
    result = RegressionSplineFit(
        **dict(fitted.result),
        boundary=boundary_of(term),
        intercept=stable[0] - model.centres[0] @ stable[1:] + shown[0],
        coefficients=dict(zip(term.names, shown[1:].tolist(), strict=True)),
    )
    basis = sketch(term, term_grid([term], sample.table)) if request.figures and isinstance(term, CurveTerm) else None
    return replace(fitted, result=result, basis=basis)


def _require_support(term: Term, table: Table) -> None:
    if len(term.inputs) > 1:
        return
    size, column = len(term.names), term.inputs[0]
    distinct = len(np.unique(table.labels[column].codes if column in table.labels else table.numbers(column)))
    if distinct == 1:
        raise DataError(f"Column {quoted(column)} has the same value in every row used, so nothing can be fitted.")
    if size >= distinct:
        raise DataError(
            f"{quoted(term.name)} has {size} columns and an intercept, but {quoted(column)} has only {distinct} "
            f"distinct values. Lower its df to at most {distinct - 1}, with fewer knots or a lower degree."
        )
