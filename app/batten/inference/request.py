"""What a request may ask of a curve."""

from typing import Literal, Self

from pydantic import Field, model_validator

from batten.data.table import Table, label_of
from batten.design.frame.new_rows import read_new_rows
from batten.design.frame.request import FitRequest
from batten.errors import BattenError, ColumnError, hint, quoted
from batten.inference.bands import Asked
from batten.spec import Number, Scalar, Spec

NO_BINARY_INTERVAL = "A new observation is a label, so it has no 'prediction' interval. Leave that out."

Given = dict[str, Scalar]


class DifferenceSpec(Spec):
    column: str | None = Field(None, description="A category of an additive model. In a grouped fit it is `by`.")
    baseline: Scalar | None = Field(None, description="The level to compare with. Default: the first.")

    def baseline_among(self, labels: list[str]) -> int:
        label = labels[0] if self.baseline is None else label_of(self.baseline)
        if label not in labels:
            raise BattenError(f"The 'baseline' {quoted(label)} is no level with a curve. {hint(label, labels)}")
        return labels.index(label)


class CurveRequest(FitRequest):
    coverage: Number = Field(0.95, gt=0, lt=1, description="Of every band and interval.")
    intervals: list[Literal["simultaneous", "prediction"]] = Field(
        [], description="Adds a band for the whole curve at once, or an interval for a new observation."
    )
    derivative: Literal[0, 1, 2] | None = Field(None, description="1 or 2 adds it to curves and `predictions`.")
    reference: Given | None = Field(
        None, min_length=1, description="Adds `contrast`: each row against the same row with these values put in."
    )
    features: bool = Field(False, description="Adds where the curve surely rises or falls, and its peaks and troughs.")
    inverse: list[Number] | None = Field(None, max_length=20, description="Values of the mean to find x for.")
    difference: DifferenceSpec | None = Field(None, description="Adds each group's curve against a baseline's.")
    diagnostics: bool = Field(False, description="Adds residuals, leverage, quantiles and calibration.")
    log_axes: list[Literal["x", "y"]] = Field([], description="Of the figure `curve`. The fit is not changed.")

    def asked(self, reference: Table | None) -> Asked:
        return Asked(self.coverage, "prediction" in self.intervals, self.derivative or 0, reference)

    @property
    def new_weights(self) -> str | None:
        return self.weights if "prediction" in self.intervals else None

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if "prediction" in self.intervals and self.family.labelled:
            raise ValueError(NO_BINARY_INTERVAL)
        for y in self.inverse or []:
            if not self.family.bounds[0] < y < self.family.bounds[1]:
                raise ValueError(f"'inverse' needs {self.family.words.possible_mean}, and {y:g} is not one.")
        return self


def read_values(given: Given, table: Table, known: list[str], field: str) -> Table:
    """One row that holds some of a model's columns."""
    for name in given.keys() - set(known):
        raise ColumnError(f"'{field}' names {quoted(name)}, which the model does not use. {hint(name, known or [''])}")
    columns = {name: [value] for name, value in given.items()}
    row = read_new_rows(columns, table.types, list(given), field=field, times=table.times).table
    if not row.rows:
        raise BattenError(f"'{field}' has an empty value.")
    return row
