"""What fits answer. A number that is undefined is held as NaN or infinity here, and written as null."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from batten.arrays import Floats
from batten.core.likelihood import Family
from batten.errors import BattenError, Notice
from batten.table.model import Cell, ColumnType

Value = float | None
# Long lists come straight from arrays, so they are not checked value by value.
Values = Annotated[list[Value], SkipValidation]
Cells = Annotated[list[Cell], SkipValidation]
Figure = dict[str, Any]
Rule = Literal["cv-min", "cv-1se", "aic", "bic", "lambda", "df", "bound", "max_rss"]


def optional(description: str | None = None) -> Any:
    """A field that is left out of the JSON when it does not apply."""
    return Field(None, description=description, exclude_if=lambda value: value is None)


class Result(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)


class Rows(Result):
    used: int
    dropped: int = Field(description="Rows with a missing value or a weight of 0.")


class Interval(Result):
    estimate: Values
    lower: Values
    upper: Values


class Derivative(Interval):
    """On the link scale, per unit of x."""

    se: Values
    band: Literal["bayesian", "frequentist"]


class Predictions(Result):
    """Lists in the order of `at`. A row with a missing value or an unseen level gets null."""

    mean: Values = Field(description="On the response scale.")
    link: Values
    se: Values | None = optional("On the link scale.")
    lower: Values | None = optional("The link's interval, mapped to the response scale.")
    upper: Values | None = optional()
    derivative: Derivative | None = optional()
    contrast: Interval | None = optional("Against `reference`: a difference, an odds ratio or a rate ratio.")


class Curve(Result):
    """The fit on a grid over the range of x, at an offset of 0. The band is pointwise and covers the mean."""

    x: Cells
    mean: Values
    se: Values = Field(description="On the link scale.")
    lower: Values
    upper: Values
    derivative: Derivative | None = optional()


class Iterations(Result):
    """IRLS from the null model, one entry per iteration."""

    deviance: Values
    objective: Values = Field(description="The deviance plus the penalty.")
    halvings: list[int]
    change: Values = Field(description="The largest change of the link.")
    converged: bool


class Fit(Result):
    family: Family
    event: str | float | None = optional("Binomial only: the label that counts as 1.")
    rows: Rows
    warnings: list[Notice]
    predictions: Predictions | None = optional()
    figures: dict[str, Figure] | None = optional("Plotly figures, by name.")


class CurveFit(Fit):
    df: Value = Field(description="Counts the intercept.")
    deviance: Value
    sigma: Value = optional("Gaussian only.")
    coverage: float
    curve: Curve | None
    iterations: Iterations | None = optional("Binomial and Poisson only.")


class CriterionCurve(Result):
    """The criterion that chose λ, smoothest fit first. Lower is better."""

    name: Literal["reml", "gcv", "loocv"]
    df: Values
    lambdas: Values
    values: Values


class SmoothingSplineFit(CurveFit):
    lambda_: Value = Field(alias="lambda", description="For x scaled to [0, 1]; null for the straight line.")
    lambda_raw: Value = Field(description="For x in its own units.")
    distinct: int = Field(description="The number of distinct x, which is the largest df.")
    band: Literal["bayesian", "frequentist"]
    gcv: Value = optional("Gaussian only.")
    loocv: Value = optional("Gaussian only.")
    criterion: CriterionCurve | None = optional()


class Comparison(Result):
    """A simpler model, and the test of this one against it: likelihood ratio, or F for the Gaussian family."""

    deviance: Value
    aic: Value
    p_value: Value


class TermFit(Result):
    name: str
    df: Value
    knots: Cells
    curve: Curve | None = Field(description="The term's part of the link, centred over the rows used.")
    drop: Comparison | None = Field(description="The model without this term.")
    nonlinear: Comparison | None = Field(description="The model with this term linear, if that is a special case.")


class RegressionSplineFit(CurveFit):
    aic: Value
    intercept: Value
    coefficients: dict[str, Value] = Field(description="In the basis that `POST basis` gives.")
    terms: list[TermFit]


class CrossValidation(Result):
    folds: int
    mean: Values = Field(description="Held-out deviance per unit weight, one per λ.")
    se: Values
    lambda_min: float
    lambda_1se: float


class Chosen(Result):
    by: Rule
    lambda_: Value = Field(alias="lambda", description="null for ridge's null model.")
    df: Value
    deviance: Value
    bound: Value = Field(description="The penalty P(b).")
    optimality: Value
    intercept: Value
    coefficients: Annotated[dict[str, Value], SkipValidation] = Field(description="Of every column.")


class PathFit(Fit):
    lambda_max: Value = Field(description="The smallest λ at which every coefficient is 0; null for ridge.")
    lambdas: Values
    intercepts: Values
    coefficients: Annotated[dict[str, Values], SkipValidation] = Field(
        description="In the data's own units, one per λ. Columns that stay zero are left out."
    )
    scales: Annotated[dict[str, Value], SkipValidation] = Field(
        description="Each column's weighted standard deviation."
    )
    df: Values
    deviance: Values
    aic: Values
    bic: Values
    optimality: Values = Field(description="The largest violation of the optimality conditions, divided by λ.")
    cv: CrossValidation | None = optional()
    chosen: Chosen


class Problem(Result):
    """RFC 9457 problem details."""

    title: str
    status: int
    code: str = Field(description="Stable.")
    detail: str

    @classmethod
    def of(cls, error: BattenError) -> "Problem":
        return cls(title=HTTPStatus(error.status).phrase, status=error.status, code=error.code, detail=error.detail)


Each = TypeVar("Each", bound=Fit)


class Group(Result, Generic[Each]):
    level: Cell
    fit: Each | None = optional()
    error: Problem | None = optional("In place of `fit`, if this group could not be fitted.")


class Grouped(Result, Generic[Each]):
    groups: list[Group[Each]] = Field(description="In sorted order of their levels.")
    rows: Rows = Field(description="Over all the groups that were fitted.")
    warnings: list[Notice] = Field(description="About the grouping. Each fit carries its own.")
    figures: dict[str, Figure] | None = optional("Plotly figures with all the groups together.")


class BasisMatrix(Result):
    names: list[str]
    knots: Cells = Field(description="Interior knots.")
    boundary: Cells = Field(description="The two boundary knots of a spline; otherwise empty.")
    matrix: Annotated[list[Values], SkipValidation] = Field(description="One list per row, without the intercept.")
    rows: Rows
    warnings: list[Notice]
    figures: dict[str, Figure] | None = optional()


@dataclass(frozen=True)
class Scatter:
    """The rows behind a curve, for drawing. `y` is on the curve's scale, with any offset taken out."""

    x_name: str
    y_name: str
    kind: ColumnType
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Sketch:
    """Named functions of x on a grid, for drawing."""

    x_name: str
    x: list[Cell]
    names: list[str]
    values: Floats
    knots: list[Cell]


@dataclass(frozen=True)
class Fitted:
    """A result, and what its figures need besides."""

    result: Fit
    scatter: Scatter | None = None
    basis: Sketch | None = None
