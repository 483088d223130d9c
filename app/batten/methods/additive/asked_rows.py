"""What the reports of all models of terms share: rows of `at` that lack some columns."""

from abc import abstractmethod
from typing import Protocol

from batten.caching import cached_property
from batten.data.table import Cell
from batten.design.formula.writing import written_formula
from batten.design.frame.new_rows import NewRows
from batten.design.terms.specs import as_spec
from batten.methods.additive.conditioning import Conditioning
from batten.methods.additive.learning import with_categories
from batten.methods.additive.request import TermsRequest
from batten.methods.method import Report
from batten.results.common import ClassPredictions, Predictions


class _Averages(Protocol):
    def predictions(self, new: NewRows) -> Predictions | ClassPredictions: ...


class TermsReport(Report):
    """The columns that `at` lacks are held, or else averaged over."""

    request: TermsRequest

    @property
    @abstractmethod
    def _from(self) -> Conditioning: ...

    @property
    @abstractmethod
    def averages(self) -> _Averages | None: ...

    @property
    def _formula(self) -> str | None:
        table = self.fit.frame.subsample().table
        specs = with_categories(list(map(as_spec, self.request.terms(table))), table)
        return written_formula(self.request, specs, table)

    @cached_property
    def _absent(self) -> dict[str, Cell]:
        request, held = self.request, self._from.held
        needed = request.new_columns(self.fit.predictor.columns)
        lacking = [name for name in needed if request.at and name not in request.at and name in held.types]
        return {name: held.cells(name)[0] for name in lacking if not self.averages}

    @cached_property
    def predictions(self) -> Predictions | ClassPredictions | None:
        request, table = self.request, self._from.table
        if request.at is None:
            return None
        if self.averages:
            new = request.set_rows(table, str(self._from.set_column))
            return self.averages.predictions(new.filled(self.filling, self.warnings))
        if self._absent:
            at = request.at | {name: [value] * request.at_rows for name, value in self._absent.items()}
            request.refuse_misspelt(table, self.fit.predictor.columns)
            self._new = request.model_copy(update={"at": at}).new_rows(table, self.fit.predictor.columns)
        found = self._predicted()
        return found and found.model_copy(update={"held": self._absent or None})
