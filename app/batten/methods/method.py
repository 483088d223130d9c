"""What a method is: a request, a fit, and a report of that fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, cast

import numpy as np
from pydantic import Field, create_model

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Cell, Table
from batten.design.filling import Filling
from batten.design.frame.censoring import ignored_censoring
from batten.design.frame.missing import filling_for
from batten.design.frame.model_frame import Observations
from batten.design.frame.new_rows import NewRows
from batten.design.frame.request import FitRequest
from batten.errors import Notice, distinct
from batten.families.classes import Classes
from batten.inference.baseline import BaselineHazard
from batten.methods.cases import as_cases
from batten.methods.parameters import fit_with_parameters
from batten.models.equation import Equation
from batten.models.predicting import predict
from batten.models.predictors import Predictor
from batten.models.risks import survival_at
from batten.results.common import ClassPredictions, Figure, FitResult, NoiseUsed, Predictions, Rows

# These are about the rows of one request, and say nothing of a later one's.
_PASSING = "rows-dropped", "values-filled", "extrapolation", "unseen-level", "no-overlap", "averaging"


@dataclass
class Fit:
    """A fitted model, with nothing worked out for a reply. `df` is NaN if the method has no such notion.
    `again` is any quicker fitter for the same request under other parameters of its family."""

    frame: Observations
    predictor: Predictor
    deviance: float
    df: float = field(default=np.nan, kw_only=True)
    again: Callable[[Any, Table], "Fit"] | None = field(default=None, kw_only=True)

    @cached_property
    def rows(self) -> Rows:
        return self.frame.rows

    @cached_property
    def eta(self) -> Floats:
        """Of the rows of the frame's subsample, without any offset."""
        return self.predictor.link(self.frame.subsample().table)

    @property
    def leverage(self) -> Floats:
        """Of the same rows, up to a factor."""
        return np.ones(len(self.eta))

    @property
    def restricted_df(self) -> float:
        """What the family's own parameters allow for. With 0 they are the maximum likelihood's."""
        return float(np.nan_to_num(self.df))

    @property
    def noise_used(self) -> NoiseUsed:
        return NoiseUsed()

    @cached_property
    def baseline(self) -> BaselineHazard | None:
        """Of a model of the time to an event."""
        return None

    @cached_property
    def sigma(self) -> float | None:
        """The spread of the rows about the fit, if it estimates that."""
        return None

    @cached_property
    def warnings(self) -> list[Notice]:
        """Those met while fitting, which the `frame` has, and those that take a further look."""
        self._examine()
        return distinct(self.frame.warnings)

    def filling(self, request: FitRequest, columns: Sequence[str]) -> Filling:
        """For these columns of new rows."""
        return filling_for(request, self.frame.subsample().table, columns)

    def _examine(self) -> None:
        return None


class Report(ABC):
    """What a request asks of a fit. Each part is made when it is first wanted, and may add to `warnings`.

    `new` are the rows of `at`, if they have been read already.
    """

    schema: ClassVar[type[FitResult]]

    def __init__(self, fit: Fit, request: FitRequest, new: NewRows | None = None) -> None:
        self.fit, self.request, self._new, self.warnings = fit, request, new, list(fit.warnings)

    @abstractmethod
    def _fields(self) -> dict[str, Any]:
        """Those of the `schema` that not every result has."""

    @abstractmethod
    def figures(self) -> dict[str, Figure]: ...

    @cached_property
    def equation(self) -> Equation:
        return self._with_risks(Equation(self.fit.predictor.pruned(), self.fit.frame.family))

    def _with_risks(self, equation: Equation) -> Equation:
        if not self.request.wants_baseline:
            return equation
        asked = replace(equation.asked, horizons=tuple(self.request.horizons or ()))
        return replace(equation, asked=asked, baseline=self.fit.baseline)

    @cached_property
    def predictions(self) -> Predictions | ClassPredictions | None:
        return self._predicted()

    def _predicted(self) -> Predictions | ClassPredictions | None:
        if self._new is None and self.request.at is not None:
            self._new = self.request.new_rows(self.fit.frame.subsample().table, self.equation.predictor.columns)
        new = self._new and self._new.filled(self.filling, self.warnings)
        found = None if new is None else predict(self.equation, new, self.warnings)
        if new and self.request.survival and isinstance(found, Predictions):
            found.survival = survival_at(self.equation, new)
        return found

    @cached_property
    def filling(self) -> Filling:
        return self.fit.filling(self.request, self.equation.predictor.columns)

    @cached_property
    def result(self) -> Any:
        fields, frame = self._fields() | {"predictions": self.predictions}, self.fit.frame
        fields, warnings = fields | {"noise": self.fit.noise_used}, distinct(self.warnings)
        fields |= {"levels": list(frame.family.levels)} if isinstance(frame.family, Classes) else {}
        fields["parameters"] = frame.family.parameters or None
        return self.schema(family=frame.family, event=frame.event, rows=self.fit.rows, warnings=warnings, **fields)

    def to_save(self, level: Cell = None) -> Equation:
        equation, warnings = self.equation, [one for one in distinct(self.warnings) if one.code not in _PASSING]
        return replace(equation, level=level, warnings=warnings, rows=self.fit.rows.used, filling=self.filling)


class OtherFit(NamedTuple):
    """A method's other fit and report, for a response of several classes or a time to an event."""

    fitter: Callable[[Any, Table], Fit]
    report: type[Report]


@dataclass(frozen=True)
class Method:
    """`example` is a request on the penguins example, and must also work for each species on its own. `many` is a
    quicker way to fit some of many groups, whose rows lie between the bounds that it is given."""

    name: str
    summary: str
    description: str
    request: type[FitRequest]
    fitter: Callable[[Any, Table], Fit]
    report: type[Report]
    example: dict[str, Any]
    many: Callable[[Any, Table, Ints], Mapping[int, Fit]] | None = None
    classes: OtherFit | None = None
    times: OtherFit | None = None

    def _for(self, request: FitRequest) -> "Method | OtherFit":
        family = request.family
        return (self.classes if family.categorical else self.times if family.censored else None) or self

    def fit(self, request: FitRequest, table: Table) -> Fit:
        cases = as_cases(request, table)
        fit = fit_with_parameters(self._for(request).fitter, request, table if cases is None else cases.table)
        if cases is not None:
            fit.rows, fit.frame.warnings[:0] = cases.rows, cases.dropped
        return fit

    def report_of(self, fit: Fit, request: FitRequest, new: NewRows | None) -> Report:
        return self._for(request).report(fit, request, new)

    @property
    def schemas(self) -> list[type[FitResult]]:
        return list(dict.fromkeys(one.report.schema for one in (self, self.classes, self.times) if one))

    def run(self, request: FitRequest, table: Table) -> Report:
        """`at` is read first, so that a mistake in it does not wait for the fit."""
        new = request.new_rows(table)
        report = self.report_of(self.fit(request, table), request, new)
        report.warnings += ignored_censoring(table, request)
        return report

    @cached_property
    def grouped_request(self) -> type[FitRequest]:
        by = Field(description="A column. Each of its levels is fitted on its own.")
        detail = Field("full", description="`summary` gives each group a short `summary` in place of its `fit`.")
        fields: dict[str, Any] = {"by": (str, by), "detail": (Literal["full", "summary"], detail)}
        return cast(type[FitRequest], create_model(f"Grouped{self.request.__name__}", __base__=self.request, **fields))
