"""Answers read from a curve, and the checks on its residuals."""

from pydantic import Field

from batten.data.table import Cell
from batten.results.common import Band, Cells, Contrast, Result, Value, Values, optional


class Stretch(Result):
    start: Cell
    end: Cell


class Turn(Result):
    """A peak or a trough. From `lower` to `upper` the slope cannot be told from 0; null is the end of the data."""

    x: Cell
    mean: Value
    lower: Cell
    upper: Cell
    sure: bool = Field(description="Whether the curve surely rises to it and surely falls after, or the reverse.")


class Features(Result):
    """The stretches hold all together, at the fit's coverage: they come from a simultaneous band for the slope."""

    rising: list[Stretch]
    falling: list[Stretch]
    peaks: list[Turn]
    troughs: list[Turn]


class Crossing(Result):
    """From `lower` to `upper` the pointwise band holds y; null means to the end of the data."""

    x: Cell
    lower: Cell
    upper: Cell


class Inverse(Result):
    y: float
    crossings: list[Crossing] = Field(description="Every x in the data's range at which the curve reaches y.")
    plausible: list[Stretch] = Field(
        description="Everywhere that the band holds y, even if the curve never gets there."
    )


class Difference(Contrast):
    """One group's curve against the baseline's, where both have data."""

    level: Cell
    baseline: Cell
    x: Cells
    se: Values = Field(description="On the link scale.")
    simultaneous: Band
    above: list[Stretch] = Field(description="Where the simultaneous band shows the group to be higher.")
    below: list[Stretch]


class Check(Result):
    size: Value = Field(description="A correlation, a ratio of spreads, or a dispersion.")
    p_value: Value


class Calibration(Result):
    """Rows in up to ten groups by their fitted probability, with Wilson's interval for each observed share."""

    predicted: Values
    observed: Values
    lower: Values
    upper: Values
    trials: Values


class Quantiles(Result):
    """Against the normal. Counts and events use randomised quantile residuals, which are normal if the model holds."""

    expected: Values
    observed: Values


class Diagnostics(Result):
    """Of every row up to 2,000; beyond that a sample, with the most extreme."""

    row: list[int] = Field(description="Its place in the data, from 1.")
    fitted: Values
    residual: Values = Field(description="Standardised deviance residuals.")
    leverage: Values
    quantiles: Quantiles
    calibration: Calibration | None = optional("Binomial only.")
    autocorrelation: Check
    uneven_spread: Check
    overdispersion: Check
