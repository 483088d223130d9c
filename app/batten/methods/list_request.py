"""Requests whose `x` is a list that may be left out, and which may cross-validate."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self, cast

from pydantic import Field, PrivateAttr

from batten.data.identifiers import named_as_identifiers
from batten.data.table import Table
from batten.design.frame.censoring import later_columns
from batten.design.frame.elapsed import is_dated
from batten.design.frame.model_frame import Observations
from batten.design.frame.new_rows import NewRows
from batten.design.frame.request import FitRequest
from batten.design.terms.specs import ONE_OR_MORE, TermSpec
from batten.errors import DataError, listed, quoted
from batten.inference.noise.people import identifiers
from batten.selection.folds import DEFAULT_FOLDS, FoldSpec

LIST_EXAMPLE = {"x": ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "sex"], "y": "body_mass_g"}


class ListRequest(FitRequest):
    x: Annotated[list[TermSpec], Field(min_length=1), ONE_OR_MORE] | None = Field(
        None, description="Default: every number, date and category column that has no other part."
    )
    cv: FoldSpec | None = Field(None, description="Off unless given or needed by `select`.")
    default_folds: ClassVar[int] = DEFAULT_FOLDS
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

    @property
    def fills_by_default(self) -> bool:
        return True

    @property
    def validates(self) -> bool:
        """Whether the request itself calls for folds, whatever the rows are like."""
        return self.cv is not None

    @property
    def deals_folds(self) -> bool:
        return self.validates and not self.fold_columns

    @property
    def own_folds(self) -> bool:
        """Whether `cv` names a column, which leaves `noise` no say in the folds."""
        return bool(self.cv and self.cv.columns)

    def new_rows(self, table: Table, predictors: Sequence[str] | None = None) -> NewRows | None:
        """`at` needs only the columns that the fit keeps, so it is read afterwards."""
        return None if predictors is None else super().new_rows(table, predictors)

    def terms(self, table: Table) -> Sequence[TermSpec]:
        if self.x is not None:
            return self.x
        terms = self._spare(table)
        if codes := self._identifiers(table, terms) + self._later(table, terms) + self._dates(table, terms):
            terms = [name for name in terms if name not in codes]
        if not terms:
            raise DataError(f"The data has no number, date or category column besides {quoted(self.y)} to use as 'x'.")
        return terms

    def _identifiers(self, table: Table, names: list[str]) -> list[str]:
        """Patients are numbered as they enter, so their number tells how long they could be followed, and a Cox model
        looks harder."""
        coded = {*named_as_identifiers(table), *(identifiers(table, names) if self.family.censored else ())}
        return [name for name in names if name in coded] if coded else []

    def _later(self, table: Table, names: list[str]) -> list[str]:
        return [] if self.status is None else later_columns(table, names, self.status)

    def _dates(self, table: Table, names: list[str]) -> list[str]:
        """The day of a death or a last visit is the outcome itself, and nothing tells it from the day of entry."""
        return [name for name in names if is_dated(table, name)] if self.family.censored else []

    @property
    def _taken(self) -> set[str | None]:
        roles = {self.y, self.weights, self.trials, self.offset, getattr(self, "by", None), *self.fold_columns}
        return roles | {self.failures, self.noise.subject_column, *self.follow_up_columns}

    def _spare(self, table: Table) -> list[str]:
        taken = self._taken
        return [name for name in table.usable if name not in taken]

    def predictors(self, table: Table) -> list[str]:
        return cast(list[str], self.terms(table)) if self.x is None else super().predictors(table)

    def warn_of_unread(self, table: Table, frame: Observations) -> None:
        if self.x is not None:
            return
        spare, taken = self._spare(table), self._taken
        if unread := [name for name in table.remarks if name not in taken]:
            frame.warn("column-left-out", f"Left out {listed(unread)}. {table.remarks[unread[0]]}")
        said = taken.union(unread)
        text = [name for name in table.labels if table.types[name] == "text" and name not in said]
        dates = self._dates(table, spare)
        reasons = {
            "text that hardly repeats. To use it, give it the kind 'category' in 'x'": text,
            "taken to identify rows or people. To use it, give 'x'": self._identifiers(table, spare),
            "taken to tell of outcomes. To use it, give 'x'": [n for n in self._later(table, spare) if n not in dates],
            "since a date may tell how long follow-up lasted. To use it, give 'x'": dates,
        }
        for why, names in reasons.items():
            if names:
                frame.warn("column-left-out", f"Left out {listed(names)}, {why}.")
