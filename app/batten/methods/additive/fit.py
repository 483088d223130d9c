"""`fits/additive`"""

from pydantic import Field

from batten import limits
from batten.data.table import Table
from batten.design.frame.model_frame import model_frame
from batten.design.terms.specs import TermSpec, columns_of
from batten.errors import Notice
from batten.methods.additive.conditioning import TermsRequest
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.report import Report
from batten.methods.additive.stepwise import StepwiseSpec, select_terms
from batten.methods.method import Fitted
from batten.results.curves import AdditiveFit


class AdditiveRequest(TermsRequest):
    x: list[TermSpec] = Field(min_length=1, max_length=limits.TERMS)
    stepwise: StepwiseSpec | None = Field(None, description="Moves whole terms; `terms` then lists those kept.")

    @property
    def specs(self) -> list[TermSpec]:
        return self.x


def columns(request: AdditiveRequest, table: Table) -> list[str]:
    return [column for term in request.x for column in columns_of(term)]


def fit(request: AdditiveRequest, table: Table) -> Fitted:
    model = AdditiveModel(request.x, model_frame(table, request, columns(request, table)))
    if request.stepwise is None:
        return Report(request, model, model.fit(tuple(range(len(model.terms))))).fitted()
    subset, steps = select_terms(model, request.stepwise)
    message = "The terms were chosen on these same rows, so the p-values are too small and the bands too narrow."
    model.sample.warnings.append(Notice(code="after-selection", message=message))
    fitted = Report(request, model, model.fit(subset), stepwise=True).fitted()
    assert isinstance(fitted.result, AdditiveFit)
    fitted.result.stepwise = steps
    return fitted
