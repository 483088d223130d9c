"""Results of fitting each group on its own."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from pydantic import Field

from batten.data.table import Cell, label_of
from batten.errors import Notice, counted, distinct, quoted
from batten.results.answers import Difference
from batten.results.common import (
    ClassPredictions,
    Figure,
    FitResult,
    NoiseUsed,
    Predictions,
    Problem,
    Result,
    Rows,
    Saved,
    Value,
    optional,
)

Each = TypeVar("Each", bound=FitResult)
_NAMED_GROUPS = 5


class GroupSummary(Result):
    rows: Rows
    df: Value = Field(description="null if the method has none.")
    deviance: Value
    sigma: Value = Field(description="The spread of the rows about a Gaussian curve; otherwise null.")
    parameters: dict[str, float] | None = optional("The family's own.")
    noise: NoiseUsed | None = optional("Unless it is plain.")
    warnings: list[Notice]
    predictions: Predictions | ClassPredictions | None = optional()


class Group(Result, Generic[Each]):
    level: Cell
    fit: Each | None = optional()
    summary: GroupSummary | None = optional("In place of `fit`, if that was the `detail` asked for.")
    error: Problem | None = optional("In place of `fit`, if this group could not be fitted.")


class Grouped(Result, Generic[Each]):
    groups: list[Group[Each]] = Field(description="In sorted order of their levels.")
    rows: Rows = Field(description="Over all the groups that were fitted.")
    warnings: list[Notice] = Field(description="About the grouping. Each fit carries its own.")
    figures: dict[str, Figure] | None = optional("Plotly figures with all the groups together.")
    differences: list[Difference] | None = optional()
    model: Saved | None = optional("What `save_as` stored: one model that predicts by group.")


def grouped_warnings(groups: Sequence[tuple[Cell, Sequence[Notice]]]) -> list[Notice]:
    """Each with its group's level, if it has one. After a few groups with one code, the rest are counted."""
    if len(groups) == 1 and groups[0][0] is None:
        return distinct(groups[0][1])
    by_code: dict[str, dict[str, list[Notice]]] = {}
    for level, warnings in groups:
        for warning in warnings:
            by_code.setdefault(warning.code, {}).setdefault(label_of(level), []).append(warning)
    found = []
    for levels in by_code.values():
        for label, own in list(levels.items())[:_NAMED_GROUPS]:
            found += [Notice(code=one.code, message=f"For {quoted(label)}: {one.message}") for one in own]
        if len(levels) > _NAMED_GROUPS:
            more = counted(len(levels) - _NAMED_GROUPS, "more group")
            found.append(Notice(code=found[-1].code, message=f"The same goes for {more}."))
    return list({warning.message + warning.code: warning for warning in found}.values())
