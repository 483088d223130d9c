"""The result of `fits/additive`, and of `fits/regression-spline`, which is its simplest case."""

from typing import Annotated, Literal

from pydantic import Field

from batten.data.table import Cell
from batten.results.answers import Difference
from batten.results.common import UNCHECKED, Cells, Result, Value, Values, optional
from batten.results.curves import Comparison, Curve, CurveResult

FORMULA = "The model that was asked for; null if a formula cannot say it."
MAIN_EFFECTS = "Of a tensor: the columns whose own effects it holds. With none it is a pure interaction."
INTERCEPT = "The link where every term is 0: numbers at 0, categories at their baselines, and smooths as centred."


class WaldTest(Result):
    """That a term is 0. For a penalised one it is approximate, on a fractional `df`. For a random one it is
    the restricted likelihood ratio."""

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


class TestedCoefficient(Coefficient):
    term: str
    level: str | None = optional("Classes with no order: the one whose log odds against the first it belongs to.")
    statistic: Value = Field(description="The estimate over its standard error.")
    p_value: Value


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
    mean: Annotated[list[Values], UNCHECKED]
    se: Annotated[list[Values], UNCHECKED]
    supported: Annotated[list[list[bool]], UNCHECKED] = Field(description="Whether there is data nearby.")


class TermFit(Result):
    name: str
    columns: list[str] = Field(description="The data's columns that it reads.")
    df: Value
    knots: Cells
    curve: Curve | None = Field(description="The term's part of the link, centred over the rows used.")
    levels: list[LevelCurve] | None = optional("In place of `curve`, for a term of one number and one category.")
    surface: Surface | None = optional("In place of `curve`, for a term of two numbers.")
    baseline: str | None = optional("Of a category: the level that its coefficients are against.")
    main_effects: list[str] | None = optional(MAIN_EFFECTS)
    coefficients: list[Coefficient] | None = optional(
        "Of a category, an interaction, or an unpenalised term of one column. They go with `intercept`, as in R."
    )
    sd: Value = optional("Of a random term: the standard deviation of its effects on the link, or of its slopes.")
    level_count: int | None = optional("Of a random term.")
    effects: list[Coefficient] | None = optional(
        "Of a random term: each level's, from the lowest up. Of more than 200, so many at even ranks."
    )
    test: WaldTest
    drop: Comparison | None = Field(description="The model without this term; for penalised models only in stepwise.")
    nonlinear: Comparison | None = Field(description="The model with this term linear, if that is a special case.")
    basis_check: BasisCheck | None = optional("Penalised terms only.")


class Ratio(Result):
    """The effect of one column, through every term that reads it. Its scale is the family's `contrast`."""

    term: str = Field(description="The column's own, or else one that reads it.")
    column: str
    kind: Literal["level", "step", "quartiles"] = Field(
        description="A level against the baseline, or the higher of two values against the lower; any rise of a `step` "
        "along a straight line; or the upper quartile against the lower, moved outwards if those are equal."
    )
    value: Cell = Field(description="null for a `step`.")
    against: Cell
    step: float | None = optional("That of `ratio_steps`, or else a power of ten near the column's spread.")
    held: dict[str, Cell] = Field(description="The columns that it interacts with. The ratio is for these values.")
    estimate: Value
    lower: Value
    upper: Value
    p_value: Value = Field(description="Wald's, for this ratio being 1.")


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


class Averaged(Result):
    """`curve` and `predictions` are means over the fitted rows, with `along` set and all else as it was."""

    rows: int = Field(description="How many. Of a person's rows only the first counts; of an imported table, a sample.")


class AdditiveFit(CurveResult):
    """`curve` is the prediction `along` one column, with the others `held` or `averaged`."""

    formula: str | None = Field(description=FORMULA)
    intercept: Coefficient | None = Field(description=INTERCEPT)
    aic: Value
    deviance_explained: Value = Field(description="The share of the null model's deviance.")
    along: str | None
    held: dict[str, Cell]
    averaged: Averaged | None = optional("If `hold` is `average`.")
    terms: list[TermFit]
    ratios: list[Ratio] | None = optional("If the link gives ratios: of odds, rates, means or hazards.")
    coefficient_table: list[TestedCoefficient] | None = optional("If asked for: of every unpenalised column.")
    differences: list[Difference] | None = optional()
    stepwise: Stepwise | None = optional()


class RegressionSplineFit(AdditiveFit):
    boundary: Cells = Field(description="The two boundary knots of a spline; otherwise empty.")
    intercept: Value  # type: ignore[assignment]
    coefficients: dict[str, Value] = Field(description="In the basis that `POST basis` gives.")
