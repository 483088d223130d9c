"""Results of subset searches."""

from typing import Annotated, Literal

from pydantic import Field

from batten.results.common import UNCHECKED, FitResult, Result, Value, Values, optional
from batten.solvers.subset.search import Search

SubsetRule = Literal["bic", "aic", "cp", "cv-min", "cv-1se", "size"]


class Subset(Result):
    size: int = Field(description="The number of terms.")
    term_names: Annotated[list[str], UNCHECKED] = Field(description="In request order.")
    df: int = Field(description="The coefficients that the data determine, with the intercept.")
    deviance: Value
    rss: Value = Field(description="The deviance of a Gaussian model; null for the other families.")
    aic: Value = Field(description="null for an exact Gaussian fit, as is `bic`.")
    bic: Value
    cp: Value = Field(description="Mallows's Cp; null unless the Gaussian model with every term leaves a variance.")


class ChosenSubset(Subset):
    by: SubsetRule
    intercept: Value
    coefficients: dict[str, Value] = Field(description="Of the chosen terms' columns, in the data's own units.")


class SubsetStep(Result):
    action: Literal["add", "drop"]
    term: str
    size: int = Field(description="After the step, as is `deviance`.")
    deviance: Value
    df: int = Field(description="The number of coefficients moved.")
    z: Value = Field(description="Estimate over standard error in the larger model, for a term of one column.")
    f: Value = Field(description="The change in deviance per df, over the larger model's dispersion.")
    p_value: Value = Field(description="Of the F test, or the likelihood-ratio test. It ignores the search.")


class SubsetValidation(Result):
    folds: int
    mean: Values = Field(description="Held-out deviance per unit weight, one per size; null if a fold fell short.")
    se: Values
    size_min: int
    size_1se: int


class SubsetFit(FitResult):
    search: Search
    proved: bool = Field(description="True only when an exhaustive search finished, in every fold too.")
    term_names: Annotated[list[str], UNCHECKED] = Field(description="The terms searched among.")
    sizes: list[Subset] = Field(description="From size 0 up.")
    steps: list[SubsetStep] | None = optional("Not for an exhaustive search.")
    cv: SubsetValidation | None = optional()
    chosen: ChosenSubset
    deviance: Value = Field(description="Of the chosen model.")
