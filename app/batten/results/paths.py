"""Results of regularisation paths."""

from typing import Annotated, Literal

from pydantic import Field, SkipValidation

from batten.results.common import Fit, Result, Value, Values, optional

Rule = Literal["cv-min", "cv-1se", "aic", "bic", "lambda", "df", "bound", "max_rss"]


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
