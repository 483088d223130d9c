"""Results of fitting each group on its own."""

from typing import Generic, TypeVar

from pydantic import Field

from batten.errors import Notice
from batten.results.answers import Difference
from batten.results.common import Figure, Fit, Problem, Result, Rows, Saved, optional
from batten.table.model import Cell

Each = TypeVar("Each", bound=Fit)


class Group(Result, Generic[Each]):
    level: Cell
    fit: Each | None = optional()
    error: Problem | None = optional("In place of `fit`, if this group could not be fitted.")


class Grouped(Result, Generic[Each]):
    groups: list[Group[Each]] = Field(description="In sorted order of their levels.")
    rows: Rows = Field(description="Over all the groups that were fitted.")
    warnings: list[Notice] = Field(description="About the grouping. Each fit carries its own.")
    figures: dict[str, Figure] | None = optional("Plotly figures with all the groups together.")
    differences: list[Difference] | None = optional()
    model: Saved | None = optional("What `save_as` stored: one model that predicts by group.")
