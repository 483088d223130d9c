"""Survival as it was seen, with no model."""

from pydantic import Field

from batten.data.table import Cell
from batten.results.common import Interval, Result, Value, Values, optional


class Median(Result):
    """When the curve, and each end of its band, falls to a half. null if it never does."""

    estimate: Value
    lower: Value
    upper: Value


class SurvivalSteps(Interval):
    """The chance of no event yet, from each of the `times` until the next, with a pointwise log-log band."""

    level: Cell = Field(description="null for everyone.")
    rows: int
    events: float = Field(description="By their weights.")
    times: Values = Field(description="From the first entry to the end of follow-up. Of many steps, only some.")
    censored: Values = Field(description="The times of censoring, if they are few and there is no `start`.")
    median: Median
    at_risk: Values = Field(description="At each of the `at_risk_times`, by their weights.")


class LogRank(Result):
    """That all the levels have one curve. It adjusts for nothing."""

    statistic: Value
    df: int
    p_value: Value
    robust: bool = Field(description="Whether its variance is a sandwich, for subjects or weights that count no rows.")


class KaplanMeier(Result):
    by: str | None = Field(description="The column whose levels have the curves.")
    curves: list[SurvivalSteps]
    at_risk_times: Values
    log_rank: LogRank | None = optional("If there are several curves.")
