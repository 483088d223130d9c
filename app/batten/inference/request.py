"""What a request may ask of a curve."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, Strict, model_validator

from batten import limits
from batten.data.table import Table, label_of
from batten.design.frame.new_rows import NewRows, read_new_rows
from batten.design.frame.request import FitRequest
from batten.errors import BattenError, ColumnError, hint, quoted
from batten.inference.bands import Asked
from batten.inference.centiles.new_rows import with_response
from batten.spec import Number, Scalar, Spec

NO_BINARY_INTERVAL = "A new observation is a label, so it has no 'prediction' interval. Leave that out."

Given = dict[str, Scalar]


def _percentages(centiles: list[float]) -> list[float]:
    if len(centiles) > 1 and max(centiles) < 1:
        raise ValueError("'centiles' are percentages, as in [3, 50, 97], and these all lie below 1.")
    if len(set(centiles)) < len(centiles):
        raise ValueError("'centiles' names one twice.")
    return centiles


Centiles = Annotated[
    list[Annotated[float, Strict(), Field(gt=0, lt=100)]],
    Field(min_length=1, max_length=limits.CENTILES),
    AfterValidator(_percentages),
]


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
    centiles: Centiles | None = Field(None, description="Percentages. Adds the response's own, with their check.")
    log_axes: list[Literal["x", "y"]] = Field([], description="Of the figure `curve`. The fit is not changed.")

    def asked(self, reference: Table | None) -> Asked:
        centiles = tuple(self.centiles or ())
        return Asked(self.coverage, "prediction" in self.intervals, self.derivative or 0, reference, centiles)

    def new_rows(self, table: Table, predictors: Sequence[str] | None = None) -> NewRows | None:
        new = super().new_rows(table, predictors)
        return with_response(new, self.at, self.y, "at", table.times) if new and self.at and self.centiles else new

    def centiles_memory(self, table: Table, n: int) -> float:
        """What centiles add to `memory`: their designs on the rows that they are learnt from, and every row's lines."""
        if not self.centiles:
            return 0
        columns = min(400 + 200 * len(self.predictors(table)), 2_500)
        return 8 * columns * min(n, limits.CENTILE_ROWS) + n * (400 + 8 * len(self.centiles))

    @property
    def new_weights(self) -> str | None:
        return self.weights if "prediction" in self.intervals or self.centiles else None

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if "prediction" in self.intervals and self.family.labelled:
            raise ValueError(NO_BINARY_INTERVAL)
        if self.centiles and self.family.labelled:
            raise ValueError(
                f"A {self.family} response is a label or a share, so it has no 'centiles'. Leave that out."
            )
        asked = {
            "prediction": "prediction" in self.intervals,
            "centiles": self.centiles,
            "diagnostics": self.diagnostics,
        }
        for name in (name for name, value in asked.items() if value and self.family.censored):
            raise ValueError(
                f"Some times are censored, so the {self.family} family has no '{name}'. Ask for 'horizons' or "
                "'survival' instead, and see each term's 'hazards_check'."
            )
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
