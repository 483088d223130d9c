"""Requests whose `x` is a list that may be left out, and which may cross-validate."""

from collections.abc import Sequence
from typing import Self, cast

from pydantic import Field, PrivateAttr

from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.design.frame.new_rows import NewRows, read_new_rows
from batten.design.frame.request import FitRequest
from batten.design.terms.specs import TermSpec, columns_of
from batten.errors import DataError, Notice, listed, quoted
from batten.selection.folds import FoldSpec


class ListRequest(FitRequest):
    x: list[TermSpec] | None = Field(
        None, min_length=1, description="Default: every number and category column that has no other part."
    )
    cv: FoldSpec | None = Field(None, description="Off unless given or needed by `select`.")
    _together: str | None = PrivateAttr(None)

    def keeping_together(self, group: str | None) -> Self:
        """The same request, whose random folds, asked for or implied, keep each level of a column whole."""
        copied = self.model_copy()
        copied._together = group
        return copied

    @property
    def folding(self) -> FoldSpec:
        """The folds, should any be needed."""
        cv = self.cv or FoldSpec()
        return cv if cv.columns else cv.model_copy(update={"group": self._together})

    @property
    def fold_columns(self) -> list[str]:
        return self.folding.columns

    def terms(self, table: Table) -> Sequence[TermSpec]:
        if self.x is not None:
            return self.x
        taken = {self.y, self.weights, self.offset, getattr(self, "by", None), *self.fold_columns}
        terms = [name for name in table.usable if name not in taken]
        if not terms:
            raise DataError(f"The data has no number or category column besides {quoted(self.y)} to use as 'x'.")
        return terms

    def predictors(self, table: Table) -> list[str]:
        terms = self.terms(table)
        return cast(list[str], terms) if self.x is None else [column for term in terms for column in columns_of(term)]


def columns(request: ListRequest, table: Table) -> list[str]:
    return [*request.predictors(table), *request.fold_columns]


def prepare(request: ListRequest, table: Table) -> tuple[ModelFrame, NewRows | None]:
    """The rows to fit, and those of `at`."""
    predictors = request.predictors(table)
    sample = model_frame(table, request, predictors, request.fold_columns)
    if request.x is None and (unread := [name for name in table.remarks if name not in request.fold_columns]):
        message = f"Left out {listed(unread)}. {table.remarks[unread[0]]}"
        sample.warnings.append(Notice(code="column-left-out", message=message))
    return sample, None if request.at is None else read_new_rows(request.at, table.types, predictors, request.offset)
