"""The result of `compare`."""

from pydantic import Field

from batten.errors import Notice
from batten.families import NamedFamily
from batten.results.common import Figure, NoiseUsed, Problem, Result, Rows, Value, Values, optional


class HeldOut(Result):
    """Deviance per unit weight on rows that were left out. For the gaussian family it is the mean squared error."""

    mean: Value
    se: Value
    folds: Values = Field(description="The mean in each fold.")


class Baseline(HeldOut):
    difference: HeldOut = Field(description="Its excess over the best fit, paired fold by fold.")


class Score(Result):
    rank: int = Field(description="1 is the best.")
    held_out: HeldOut
    difference: HeldOut = Field(description="From the best, paired fold by fold.")
    df: Value = Field(description="Of the fit to all rows; null if the method has none.")
    seconds: float = Field(description="That the fit to all rows took.")
    warnings: list[Notice] = Field(description="Those of the fit to all rows, and any about its folds.")


class Contestant(Result):
    name: str
    method: str
    score: Score | None = optional()
    error: Problem | None = optional("In place of `score`, if it could not be fitted to all rows or in some fold.")


class Ranking(Result):
    family: NamedFamily
    event: str | float | None = optional("Binomial only: the label that counts as 1.")
    rows: Rows
    noise: NoiseUsed = Field(description="The subjects or the series that the folds follow.")
    warnings: list[Notice]
    folds: int
    best: str = Field(description="The name of the fit with the least held-out deviance.")
    null: Baseline = Field(description="Of the model with an intercept alone.")
    fits: list[Contestant] = Field(description="In the order of the request.")
    figures: dict[str, Figure] | None = optional("Plotly figures, by name.")
