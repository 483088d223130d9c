"""The result of `compare`."""

from typing import Literal

from pydantic import Field

from batten.errors import Notice
from batten.families import NamedFamily
from batten.results.common import Figure, NoiseUsed, Problem, Result, Rows, Value, Values, optional

Measure = Literal["deviance", "log-likelihood"]


class HeldOut(Result):
    """The comparison's `measure` on rows that were left out. Lower is better."""

    mean: Value
    se: Value
    folds: Values = Field(description="The mean in each fold.")


class Baseline(HeldOut):
    difference: HeldOut = Field(description="Its excess over the best fit, paired fold by fold.")
    brier: Value = optional("As in `classes`.")
    accuracy: Value = optional()


class Concordance(Result):
    """Harrell's C over the pairs of held-out rows within each fold and stratum. Higher is better."""

    mean: Value = Field(description="null if no fold has a pair.")
    se: Value = Field(description="From the spread of the folds.")
    folds: Values


class CalibrationBins(Result):
    """The rows in up to ten bins of about equal weight, by the probability that they were given for one class."""

    level: str
    weight: Values
    predicted: Values = Field(description="The mean probability in each bin.")
    observed: Values = Field(description="The share that is of the class.")
    lower: Values = Field(description="Of Wilson's 95% interval for that share, as if the rows were independent.")
    upper: Values


class ClassScores(Result):
    """Of the held-out probabilities, with the rows' weights."""

    levels: list[str] = Field(description="A binomial response has its event last.")
    auc: Value = Field(description="The mean of `class_auc`.")
    class_auc: Values = Field(
        description="Of each class against the rest, over pairs within a fold; null if it has no scored row."
    )
    brier: Value = Field(
        description="The mean squared error of the probabilities, summed over classes; half that for two."
    )
    accuracy: Value = Field(description="The share of rows whose most likely class is their own.")
    confusion: list[Values] = Field(description="Weights: a list for each actual class, by the most likely class.")
    calibration: list[CalibrationBins] = Field(description="Of each class; of two, only the last.")


class Score(Result):
    rank: int = Field(description="1 is the best.")
    held_out: HeldOut
    difference: HeldOut = Field(description="From the best, paired fold by fold.")
    classes: ClassScores | None = optional("For a binomial response, or classes.")
    concordance: Concordance | None = optional("For a time to an event.")
    df: Value = Field(description="Of the fit to all rows; null if the method has none.")
    seconds: float = Field(description="That the fit to all rows took.")
    warnings: list[Notice] = Field(description="Those of the fit to all rows, and any about its folds.")


class Contestant(Result):
    name: str
    method: str
    family: NamedFamily
    score: Score | None = optional()
    error: Problem | None = optional("In place of `score`, if it could not be fitted to all rows or in some fold.")


class Ranking(Result):
    family: NamedFamily
    event: str | float | None = optional("The label that counts as 1, or the `status` of an event.")
    rows: Rows
    noise: NoiseUsed = Field(description="The subjects or the series that the folds follow.")
    warnings: list[Notice]
    folds: int
    measure: Measure = Field(
        description="`deviance` is per unit weight: for the gaussian family, the mean squared error. `log-likelihood` "
        "is -2 times that, per row for a density and otherwise per unit weight. For a time to an event, a fold's "
        "deviance is that of all the rows less that of the fitted ones."
    )
    best: str = Field(description="The name of the fit with the least held-out `measure`.")
    null: Baseline = Field(description="Of the model with an intercept alone, in the family of the best.")
    fits: list[Contestant] = Field(description="In the order of the request.")
    figures: dict[str, Figure] | None = optional("Plotly figures, by name.")
