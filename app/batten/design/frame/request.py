"""The fields that every fit request has."""

from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag, WithJsonSchema

from batten import limits
from batten.data.where import Clause
from batten.design.terms.specs import string_or_object
from batten.families.likelihood import Family
from batten.spec import ModelName, Scalar, Spec

# The values are checked a column at a time when the table is built, which is quicker and gives better messages.
Value = Annotated[Any, WithJsonSchema({"type": ["number", "string", "boolean", "null"]})]
Columns = dict[str, list[Value]]
Data = Annotated[
    Annotated[str, Tag("[string]")] | Annotated[Columns, Tag("[object]")],
    Discriminator(string_or_object),
    Field(description="A dataset id, or inline columns. Dates are ISO 8601 strings, and null is missing."),
]


class DataRequest(Spec):
    data: Data
    where: list[Clause] = Field([], max_length=limits.CONDITIONS, description="Only rows that meet all are used.")
    at: Columns | None = Field(None, description="New rows, as inline columns matched by name.")
    figures: bool = Field(False, description="Adds Plotly figures.")


class FitRequest(DataRequest):
    y: str = Field(description="The response column.")
    family: Family = Field("gaussian", description="binomial uses the logit link, and poisson the log.")
    event: Scalar | None = Field(
        None, description="The label of a binomial response that counts as 1. Default: the later in sorted order."
    )
    weights: str | None = Field(None, description="A column that multiplies each row's deviance. 0 drops the row.")
    offset: str | None = Field(None, description="A column added to the link. `at` must hold it too.")
    save_as: ModelName | None = Field(None, description="Keeps the fit as a model: the next version of this name.")
