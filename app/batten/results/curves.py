"""Results of the methods that fit curves."""

from typing import Annotated, Literal

from pydantic import Field, SkipValidation

from batten.data.table import Cell
from batten.errors import Notice
from batten.results.answers import Diagnostics, Difference, Features, Inverse
from batten.results.common import (
    Band,
    Cells,
    Contrast,
    Derivative,
    Figure,
    FitResult,
    Result,
    Rows,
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
    sigma: Value = optional("Gaussian only.")
    coverage: float
    curve: Curve | None
    iterations: Iterations | None = optional("Binomial and Poisson only.")
    features: Features | None = optional()
    inverse: list[Inverse] | None = optional()
    diagnostics: Diagnostics | None = optional()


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


class SmoothingSplineFit(CurveResult):
    lambda_: Value = Field(alias="lambda", description="For x scaled to [0, 1]; null for the straight line.")
    lambda_raw: Value = Field(description="For x in its own units.")
    distinct: int = Field(description="The number of distinct x, which is the largest df.")
    band: Literal["bayesian", "frequentist"]
    gcv: Value = optional("Gaussian only.")
    loocv: Value = optional("Gaussian only.")
    criterion: CriterionCurve | None = optional()
    nonlinear: Comparison | None = optional("The straight line. Given with `features` or `reference`.")


class WaldTest(Result):
    """That a term is 0. For a penalised one it is approximate, on a fractional `df`."""

    statistic: Value = Field(description="χ², or F for the Gaussian family.")
    df: Value
    p_value: Value


class BasisCheck(Result):
    """Whether more knots would find pattern in the residuals."""

    k: list[int]
    p_value: Value
    too_small: bool


class Coefficient(Result):
    """On the link scale."""

    name: str
    estimate: Value
    se: Value
    lower: Value
    upper: Value


class LevelCurve(Result):
    """`df` and `test` are given for a smooth by a category."""

    level: str
    curve: Curve
    df: Value = optional()
    test: WaldTest | None = optional()


class Surface(Result):
    """A term's part of the link. `mean[i][j]` is at `y[i]` and `x[j]`."""

    x: Cells
    y: Cells
    mean: Annotated[list[Values], SkipValidation]
    se: Annotated[list[Values], SkipValidation]
    supported: Annotated[list[list[bool]], SkipValidation] = Field(description="Whether there is data nearby.")


class TermFit(Result):
    name: str
    columns: list[str] = Field(description="The data's columns that it reads.")
    df: Value
    knots: Cells
    curve: Curve | None = Field(description="The term's part of the link, centred over the rows used.")
    levels: list[LevelCurve] | None = optional("In place of `curve`, for a term of one number and one category.")
    surface: Surface | None = optional("In place of `curve`, for a term of two numbers.")
    baseline: str | None = optional("Of a category: the level that its coefficients are against.")
    coefficients: list[Coefficient] | None = optional("Of a category, or a term of one column.")
    test: WaldTest
    drop: Comparison | None = Field(description="The model without this term; for penalised models only in stepwise.")
    nonlinear: Comparison | None = Field(description="The model with this term linear, if that is a special case.")
    basis_check: BasisCheck | None = optional("Penalised terms only.")


class Move(Result):
    """A model one move away. `value` is its AIC or BIC."""

    action: Literal["start", "add", "drop"]
    term: str | None
    df: Value
    deviance: Value
    value: Value


class Step(Move):
    options: list[Move] = Field(description="Every move that was open from here, best first.")


class Stepwise(Result):
    direction: Literal["backward", "forward", "both"]
    select: Literal["aic", "bic"]
    steps: list[Step]


class AdditiveFit(CurveResult):
    """`curve` is the prediction `along` one column, with the others `held`."""

    aic: Value
    deviance_explained: Value = Field(description="The share of the null model's deviance.")
    along: str | None
    held: dict[str, Cell]
    terms: list[TermFit]
    differences: list[Difference] | None = optional()
    stepwise: Stepwise | None = optional()


class RegressionSplineFit(AdditiveFit):
    boundary: Cells = Field(description="The two boundary knots of a spline; otherwise empty.")
    intercept: Value
    coefficients: dict[str, Value] = Field(description="In the basis that `POST basis` gives.")


class BasisMatrix(Result):
    names: list[str]
    knots: Cells = Field(description="Interior knots; all of them for a smooth or periodic term.")
    boundary: Cells = Field(description="The two boundary knots of a spline; otherwise empty.")
    matrix: Annotated[list[Values], SkipValidation] = Field(description="One list per row, without the intercept.")
    rows: Rows
    warnings: list[Notice]
    figures: dict[str, Figure] | None = optional()
