"""What the results of the methods that fit curves share."""

from typing import Literal

from pydantic import Field

from batten.results.answers import Diagnostics, Features, Inverse
from batten.results.centiles import CentileCheck
from batten.results.common import (
    Band,
    Cells,
    Centile,
    Contrast,
    Derivative,
    FitResult,
    Interval,
    Result,
    Risk,
    Value,
    Values,
    optional,
)


class Curve(Result):
    """The fit on a grid over the range of x, at an offset of 0. The band is pointwise and covers the mean."""

    x: Cells
    mean: Values
    se: Values = Field(description="On the link scale.")
    lower: Values
    upper: Values
    derivative: Derivative | None = optional()
    covers: str = Field(description="What `lower` and `upper` cover, in words.")
    simultaneous: Band | None = optional()
    prediction: Band | None = optional()
    contrast: Contrast | None = optional("Against `reference`.")
    difference: Interval | None = optional("Of an average: less that at `reference`.")
    ratio: Interval | None = optional("Of an average: over that at `reference`.")
    centiles: list[Centile] | None = optional("The response's own.")
    risks: list[Risk] | None = optional("By each of the `horizons`.")


class Iterations(Result):
    """IRLS from the null model, one entry per iteration."""

    deviance: Values
    objective: Values = Field(description="The deviance plus the penalty.")
    halvings: list[int]
    change: Values = Field(description="The largest change of the link.")
    converged: bool


class CurveResult(FitResult):
    df: Value = Field(description="Counts the intercept.")
    deviance: Value
    sigma: Value = optional("If the family has a scale: the square root of Pearson's estimate of it.")
    coverage: float
    curve: Curve | None
    iterations: Iterations | None = optional("Unless the family is Gaussian.")
    features: Features | None = optional()
    inverse: list[Inverse] | None = optional()
    diagnostics: Diagnostics | None = optional()
    centile_check: CentileCheck | None = optional("With `centiles`.")


class Comparison(Result):
    """A simpler model, and the test of this one against it."""

    deviance: Value
    aic: Value
    p_value: Value


class CriterionCurve(Result):
    """The criterion that chose λ, smoothest fit first. Lower is better."""

    name: Literal["reml", "gcv", "loocv"]
    df: Values
    lambdas: Values
    values: Values
