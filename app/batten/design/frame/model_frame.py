"""The rows that a fit uses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Cell, ColumnType, Table
from batten.design.frame.missing import rows_to_fit
from batten.design.frame.request import FitRequest
from batten.design.frame.response import read_response
from batten.errors import ColumnError, Notice, NoticeCode, counted, quoted
from batten.families import FOR_TWO_VALUES
from batten.families.classes import Classes
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.results.common import Rows
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.deviance_sums import DesignRows, RowsInMemory
from batten.solvers.glm.firth import firth_rows
from batten.solvers.glm.irls import IrlsOutcome
from batten.solvers.glm.null_model import null_level
from batten.solvers.glm.penalised import fit_unpenalised


@dataclass(frozen=True)
class Observations(ABC):
    """Wherever they are held. A fit adds to `warnings`."""

    family: Family
    event: Cell
    rows: Rows
    warnings: list[Notice]

    @abstractmethod
    def subsample(self) -> "ModelFrame":
        """Rows for what no sum can give, such as knots, residual checks and figures: all of them if they are in
        memory, and otherwise only some, with every extreme and level."""

    @abstractmethod
    def design_rows(self, subsampled: Columns, design: Callable[[Table], Columns], inputs: Sequence[str]) -> DesignRows:
        """All the rows of a `design` that reads those `inputs`, and has already given the subsample's columns."""

    @property
    @abstractmethod
    def totals(self) -> tuple[float, float]:
        """The sum of the weights, and the likelihood's `constant`."""

    @property
    @abstractmethod
    def null_deviance(self) -> float: ...

    def warn(self, code: NoticeCode, message: str) -> None:
        self.warnings.append(Notice(code=code, message=message))

    def warned(self, code: NoticeCode) -> bool:
        return any(warning.code == code for warning in self.warnings)

    def warn_separation(self, finite: bool = False) -> None:
        if not self.warned("separation"):
            self.warn(
                "separation",
                f"The predictors separate {self.family.words.separated}, wholly or in part, so the data put no bound "
                "on how steep the fit is. "
                + (
                    "This is Firth's fit, which stays finite: the truth may be far steeper."
                    if finite
                    else "Its values there are not to be trusted."
                ),
            )

    def judge(self, outcome: IrlsOutcome | None, likelihood: Likelihood, eta: Floats) -> None:
        """Warns if IRLS did not end well, at that link on those rows."""
        if outcome is not None and (outcome.status == "separation" or likelihood.splits(eta)):
            self.warn_separation()
        elif outcome is not None and outcome.status == "not-converged":
            self.warn(
                "not-converged", f"IRLS stopped after {counted(len(outcome.trace), 'iteration')} without converging."
            )


@dataclass(frozen=True)
class ModelFrame(Observations):
    """In memory. If `table` lacks the columns that the fit does not read, `source` has them, and each row's place."""

    table: Table
    likelihood: Likelihood
    source: tuple[Table, Ints] | None = field(default=None, kw_only=True)

    @property
    def types(self) -> Mapping[str, ColumnType]:
        """Of every column, whether or not the fit reads it."""
        return (self.table if self.source is None else self.source[0]).types

    def column(self, name: str) -> Table:
        """A table that has any one of those, for these rows. One that the fit does not read may lack values."""
        return (
            self.table
            if self.source is None or name in self.table.types
            else self.source[0].take(self.source[1], [name])
        )

    @property
    def unfilled(self) -> Table:
        """These rows with their holes, and the types that their columns came with."""
        return self.source[0].take(self.source[1], self.table.types) if self.source and self.rows.filled else self.table

    def given(self, likelihood: Likelihood) -> "ModelFrame":
        """The same rows with other weights or responses, for a trial whose warnings are its own."""
        return replace(self, likelihood=likelihood, warnings=list(self.warnings))

    def subsample(self) -> "ModelFrame":
        return self

    def design_rows(self, subsampled: Columns, design: Callable[[Table], Columns], inputs: Sequence[str]) -> DesignRows:
        return RowsInMemory(subsampled, self.likelihood)

    @property
    def totals(self) -> tuple[float, float]:
        return self.likelihood.total_weight, self.likelihood.constant

    @cached_property
    def null_deviance(self) -> float:
        if isinstance(self.family, Classes):
            return self.likelihood.deviance(self.family.null_link(self.likelihood))
        return self.likelihood.deviance(np.full(self.table.rows, null_level(self.likelihood)))

    @cached_property
    def typical_weight(self) -> float:
        w = self.likelihood.w
        return float(w[0] if w.min() == w.max() else np.median(w))

    def coefficients(self, columns: Floats, finite: bool) -> Floats:
        """Of the unpenalised fit on columns that start with the intercept, with any warning about it. Under separation
        a `finite` one is Firth's."""
        own, trial = self.likelihood, self.given(self.likelihood)
        fit = fit_unpenalised(RowsInMemory(Dense(columns), own).compressed(), len(columns))
        trial.warnings.clear()
        trial.judge(fit.outcome, own, fit.coefficients @ columns)
        if not (finite and trial.warned("separation")):
            self.judge(fit.outcome, own, fit.coefficients @ columns)
            return fit.coefficients
        self.warn_separation(finite)
        rows = firth_rows(Dense(columns[fit.kept]), own)
        return fit_unpenalised(RowsInMemory(Dense(columns), rows), len(columns)).coefficients


def model_frame(table: Table, request: FitRequest) -> ModelFrame:
    for name in {request.y, request.status}.intersection(request.predictors(table)):
        raise ColumnError(f"Column {quoted(str(name))} is the response, so it cannot also be a predictor.")
    if request.event is not None and not (request.family.binary or request.family.censored):
        raise ColumnError(
            f"'event' belongs to a binary response. Set 'family' to '{FOR_TWO_VALUES}', or leave 'event' out."
        )
    used, rows, warnings, kept = rows_to_fit(table, request)
    likelihood, event, cautions = read_response(used, request)
    warnings += cautions
    source = None if used is table else (table, kept)
    return ModelFrame(likelihood.family, event, rows, warnings, used.for_one_fit(), likelihood, source=source)
