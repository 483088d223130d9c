"""The result of `fits/additive` for a response of several classes."""

from pydantic import Field

from batten.data.table import Cell
from batten.methods.additive.result import FORMULA, MAIN_EFFECTS, Averaged, Coefficient, TestedCoefficient, WaldTest
from batten.results.common import Cells, Chance, ClassResult, Result, Value, Values, optional


class ObservedShares(Result):
    """Among the rows in each of a few runs of x, or at each level, whatever their other columns are."""

    x: Cells
    weight: Values
    classes: dict[str, Values]


class ClassCurve(Result):
    """Each class's probability along one column, with the others `held`. Bands are pointwise."""

    column: str
    categorical: bool = Field(description="Whether `x` lists the levels of a category.")
    x: Cells
    classes: dict[str, Chance]
    observed: ObservedShares


class OddsRatio(Result):
    estimate: Value
    lower: Value
    upper: Value


class ClassCoefficient(Coefficient):
    """On the log odds of a higher class; or with a `level`, of that class against the first."""

    level: str | None = optional()
    odds_ratio: OddsRatio
    step: float | None = optional("Of a straight line: that of `ratio_steps`, or a power of ten near the spread.")
    step_odds_ratio: OddsRatio | None = optional("For a rise of `step`, where `odds_ratio` is for a rise of 1.")


class ClassTerm(Result):
    name: str
    columns: list[str] = Field(description="The data's columns that it reads.")
    df: Value = Field(description="Over all the classes.")
    test: WaldTest
    baseline: str | None = optional("Of a category: the level that its coefficients are against.")
    main_effects: list[str] | None = optional(MAIN_EFFECTS)
    coefficients: list[ClassCoefficient] | None = optional(
        "Of a category, an interaction, or an unpenalised term of one column. They go with the intercepts or cuts."
    )
    sd: Value = optional("Of a random term: the standard deviation of its effects on a link.")
    level_count: int | None = optional("Of a random term.")


class OddsTest(Result):
    """A score test against effects that differ between the cuts."""

    statistic: Value
    df: int
    p_value: Value
    shift: Value = Field(description="The share of a row's probability that such effects would move, on average.")


class TermOddsTest(OddsTest):
    name: str


class ProportionalOdds(OddsTest):
    terms: list[TermOddsTest]


class AdditiveClassFit(ClassResult):
    formula: str | None = Field(description=FORMULA)
    df: Value = Field(description="Counts the intercepts or cuts.")
    deviance: Value
    aic: Value
    deviance_explained: Value = Field(description="The share of the null model's deviance.")
    coverage: float
    along: str | None
    held: dict[str, Cell] = Field(description="Each column's value in the curves along the others.")
    averaged: Averaged | None = optional("If `hold` is `average`.")
    curve: ClassCurve | None = Field(description="The one of `curves` that runs `along`.")
    curves: list[ClassCurve] = Field(description="One for each column of the model; of an average, only `along`.")
    terms: list[ClassTerm]
    coefficient_table: list[TestedCoefficient] | None = optional("If asked for: of every unpenalised column.")
    intercepts: list[Coefficient] | None = optional("Multinomial: each class against the first, where each term is 0.")
    cuts: list[Coefficient] | None = optional("Ordinal: the log odds of a class or a lower one, where each term is 0.")
    proportional_odds: ProportionalOdds | None = optional("Ordinal, unless the classes are separated or only two.")
    added_cases: Value = optional("Under separation: what was shared out among the rows to keep the fit finite.")
