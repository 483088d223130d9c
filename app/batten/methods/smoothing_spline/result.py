"""The result of `fits/smoothing-spline`."""

from typing import Literal

from pydantic import Field

from batten.results.common import Value, optional
from batten.results.curves import Comparison, CriterionCurve, CurveResult


class SmoothingSplineFit(CurveResult):
    lambda_: Value = Field(alias="lambda", description="For x scaled to [0, 1]; null for the straight line.")
    lambda_raw: Value = Field(description="For x in its own units.")
    distinct: int = Field(description="The number of distinct x, which is the largest df.")
    band: Literal["bayesian", "frequentist"]
    gcv: Value = optional("Gaussian only.")
    loocv: Value = optional("Gaussian only.")
    criterion: CriterionCurve | None = optional()
    nonlinear: Comparison | None = optional("The straight line. Given with `features` or `reference`.")
