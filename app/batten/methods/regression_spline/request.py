"""The request for a regression spline."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from batten.data.table import Table
from batten.design.terms.specs import TermSpec, only_one
from batten.methods.additive.request import TermsRequest


class RegressionSplineRequest(TermsRequest):
    x: Annotated[TermSpec, only_one(TermSpec)] = Field(description="One unpenalised term.")

    def terms(self, table: Table) -> Sequence[TermSpec]:
        return [self.x]
