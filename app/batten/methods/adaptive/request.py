"""Requests for the methods that find their own basis."""

from abc import abstractmethod
from typing import Literal, Self

from pydantic import Field, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.frame.class_count import class_count
from batten.design.matrix import total_width
from batten.methods.list_request import ListRequest
from batten.threads import CORES

CURVES = 12


class AdaptiveRequest(ListRequest):
    partial_dependence: list[str] | None = Field(
        None,
        max_length=limits.TERMS,
        description=f"The columns that get a curve. Default: the {CURVES} most important of those the model uses.",
    )

    @model_validator(mode="after")
    def _plain_terms(self) -> Self:
        for term in self.x or ():
            if not isinstance(term, str) and not term.stands_for(term.inputs[0]):
                raise ValueError(
                    f"This method finds its own basis, so 'x' cannot have a term of the kind '{term.kind}'. "
                    "Give column names, or terms of the kind 'category'."
                )
        return self

    @property
    @abstractmethod
    def may_validate(self) -> bool:
        """Whether it has any use for folds."""


class TreesRequest(AdaptiveRequest):
    min_leaf_rows: int = Field(5, ge=1, le=limits.ADAPTIVE_ROWS, description="Whatever their weights.")
    select: Literal["cv-min", "cv-1se"] | None = None
    size: int | None = None
    takes_classes = True

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        self.at_most_one("select", "size")
        return self

    @property
    def may_validate(self) -> bool:
        return self.size is None or self.cv is not None

    @property
    def validates(self) -> bool:
        return self.may_validate

    @property
    def copies_when_filling(self) -> int:
        return CORES + (self.folding.folds or 10)

    def memory(self, table: Table, n: int) -> float:
        columns, folds = total_width(self.terms(table), table), self.folding.folds or 10
        by_class = class_count(self, table) * (n * (48 + 48 * CORES + 8 * folds) + 100_000)
        return n * ((32 + 16 * CORES) * columns + 300 + 200 * CORES + 32 * folds) + by_class
