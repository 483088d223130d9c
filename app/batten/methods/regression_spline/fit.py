"""A regression spline is an additive model of one unpenalised term."""

import numpy as np

from batten.data.table import Table
from batten.design.frame.model_frame import model_frame
from batten.design.terms.specs import as_spec, refuse_penalised
from batten.design.terms.term import Term
from batten.errors import DataError, quoted
from batten.methods.additive.cox.fit import FittedCox, fit_hazards
from batten.methods.additive.cox.model import CoxModel
from batten.methods.additive.fit import FittedAdditive
from batten.methods.additive.fitting import fit_terms, model_of
from batten.methods.regression_spline.request import RegressionSplineRequest


def fit_regression_spline(request: RegressionSplineRequest, table: Table) -> FittedAdditive:
    refuse_penalised(as_spec(request.x))
    model = model_of(request, table)
    _require_support(model.terms[0], model.subsample.table)
    return fit_terms(model, request)


def fit_cox_spline(request: RegressionSplineRequest, table: Table) -> FittedCox:
    refuse_penalised(as_spec(request.x))
    model = CoxModel([request.x], model_frame(table, request))
    _require_support(model.terms[0], model.subsample.table)
    return fit_hazards(model, request)


def _require_support(term: Term, table: Table) -> None:
    if len(term.inputs) > 1:
        return
    size, column = len(term.names), term.inputs[0]
    distinct = len(np.unique(table.labels[column].codes if column in table.labels else table.numbers(column)))
    if distinct == 1:
        raise DataError(f"Column {quoted(column)} has the same value in every row used, so nothing can be fitted.")
    if size >= distinct:
        raise DataError(
            f"{quoted(term.name)} has {size} columns, too many for {quoted(column)}, which has only {distinct} "
            f"distinct values. Lower its df to at most {distinct - 1}, with fewer knots or a lower degree."
        )
