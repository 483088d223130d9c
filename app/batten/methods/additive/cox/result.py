"""The result of `fits/additive` for the time to an event."""

from typing import Literal

from pydantic import Field

from batten.data.table import Cell
from batten.methods.additive.result import AdditiveFit, RegressionSplineFit, TermFit
from batten.results.common import Interval, Result, Value, Values, optional
from batten.results.survival import KaplanMeier


class HazardsTest(Result):
    """A score test against effects that change with time."""

    statistic: Value
    df: int
    p_value: Value


class EffectOverTime(Interval):
    """A term's effect over follow-up, with a pointwise band. The model holds it `constant`."""

    scale: Literal["log-hazard-ratio", "multiple"] = Field(
        description="The coefficient of a term of one column; else a multiple of the term's fitted effect."
    )
    constant: float
    times: Values


class HazardsCheck(HazardsTest):
    fails: bool = Field(description="Whether the p-value is below 5% over the number of terms.")
    stratify: str | None = optional("If it fails, and has few values: the column to move to `strata`.")
    drift: EffectOverTime | None = optional()


class CoxTerm(TermFit):
    hazards_check: HazardsCheck | None = optional("Of proportional hazards. A random term has none.")


class CoxFit(AdditiveFit):
    """`curve` is the hazard ratio `along` one column, against its `reference` value."""

    df: Value = Field(description="The model has no intercept.")
    intercept: None = Field(description="The model has none.")
    deviance_explained: Value = Field(description="null: see `concordance`.")
    terms: list[CoxTerm]  # type: ignore[assignment]
    events: int = Field(description="Among the rows used.")
    strata: int = Field(description="How many there are.")
    log_likelihood: Value = Field(description="The partial one.")
    concordance: Value = Field(description="Harrell's C, within strata.")
    reference: dict[str, Cell] = Field(description="Where `curve` is 1. Default: the median.")
    kaplan_meier: KaplanMeier = Field(description="Of the rows used, with no model. See `survival_by`.")
    hazards_check: HazardsTest | None = optional("Of all the terms at once.")


class CoxSplineFit(CoxFit, RegressionSplineFit):
    intercept: Value  # type: ignore[assignment]
