"""Results of regularisation paths."""

from typing import Annotated, Literal

from pydantic import Field

from batten.results.common import UNCHECKED, FitResult, Result, Value, Values, optional

Rule = Literal["cv-min", "cv-1se", "aic", "bic", "lambda", "df", "bound", "max_rss"]
Distribution = Literal["laplace", "normal", "laplace-normal", "exponential-power", "group-laplace"]


class CrossValidation(Result):
    folds: int
    mean: Values = Field(
        description="Held-out deviance per unit weight, one per λ. Cox: all rows' less the fitted rows'."
    )
    se: Values
    null_mean: Value = Field(description="That of the model with no predictor, on the same folds.")
    lambda_min: float
    lambda_1se: float
    concordance: Values | None = optional("Cox: Harrell's C over the pairs within each fold, one per λ.")


class Prior(Result):
    """The chosen model is the posterior mode under a prior whose density is proportional to exp(-rate P(b))."""

    distribution: Distribution
    rate: Value = Field(description="λ Σw / σ².")
    sigma: Value = Field(description="√(deviance / (n - df)) for the gaussian family, and otherwise 1.")


class Candidate(Result):
    """A penalty that cross-validation tried, at its best λ."""

    q: float | None = optional()
    relax: float | None = optional()
    lambda_: float = Field(alias="lambda")
    mean: Value
    se: Value


class PenaltyGroup(Result):
    term_names: list[str]
    columns: list[str]
    norms: Values = Field(description="The length of its coefficients, each times its column's SD. One per λ.")


class Stability(Result):
    resamples: int
    shares: Annotated[dict[str, Value], UNCHECKED] = Field(
        description="For each term, the share of half-samples that select it at the chosen λ."
    )


class SolverTrace(Result):
    """One solver alone at the chosen λ, from the null model."""

    solver: str
    converged: bool
    iterations: list[int]
    seconds: Values
    objective: Values
    optimality: Values


class ChosenPoint(Result):
    by: Rule
    lambda_: Value = Field(alias="lambda", description="null for ridge's null model.")
    df: Value
    deviance: Value
    bound: Value = Field(description="The penalty P(b).")
    optimality: Value


class Chosen(ChosenPoint):
    rss: Value = optional("Gaussian only: the residual sum of squares.")
    prior: Prior | None = optional("A relaxed, least-angle or stagewise fit has none.")
    q: float | None = optional()
    relax: float | None = optional()
    intercept: Value
    coefficients: Annotated[dict[str, Value], UNCHECKED] = Field(description="Of every column.")


class ScoredPath(FitResult):
    lambda_max: Value = Field(description="The smallest λ at which every coefficient is 0; null for ridge.")
    lambdas: Values
    scales: Annotated[dict[str, Value], UNCHECKED] = Field(description="Each column's weighted standard deviation.")
    df: Values
    deviance: Values
    bounds: Values = Field(description="The penalty P(b).")
    aic: Values
    bic: Values
    optimality: Values = Field(description="The largest violation of the optimality conditions, divided by λ.")
    cv: CrossValidation | None = optional()
    chosen: ChosenPoint


class PathFit(ScoredPath):
    intercepts: Values
    coefficients: Annotated[dict[str, Values], UNCHECKED] = Field(
        description="In the data's own units, one per λ. Columns that stay zero are left out."
    )
    iterations: list[int] | None = optional("Those of a first-order `solver`, per λ.")
    chosen: Chosen
    candidates: list[Candidate] | None = optional("When `q` or `relax` is a list. The path is that of the best.")
    factors: Annotated[dict[str, Value] | None, UNCHECKED] = optional("With `adaptive`: each column's.")
    groups: list[PenaltyGroup] | None = optional("Of the group lasso.")
    stability: Stability | None = optional()
    traces: list[SolverTrace] | None = optional()


class LarsStep(Result):
    action: Literal["add", "drop"]
    column: str
    lambda_: float = Field(alias="lambda")


class LarsFit(PathFit):
    """`lambdas` are the corners, between which the coefficients are linear in λ."""

    steps: list[LarsStep]
    correlations: Annotated[dict[str, Values], UNCHECKED] = Field(
        description="The covariance of each scaled column in `coefficients` with the residual. The largest is λ."
    )
