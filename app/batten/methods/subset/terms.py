"""The terms that a subset search chooses among."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.variation import require_varying_predictor, warn_of_constants
from batten.design.matrix import StableDesign
from batten.design.terms.specs import TermSpec
from batten.errors import DataError, listed, quoted
from batten.families.likelihood import Likelihood
from batten.solvers.subset.models import SubsetModel, empty_subset


@dataclass(frozen=True)
class CandidateTerms:
    """`places` are those of the usable terms among the design's, and `names` their names."""

    design: StableDesign
    places: Ints
    names: list[str]

    @property
    def starts(self) -> Ints:
        return np.cumsum([0, *np.diff(self.design.starts)[self.places]])

    @property
    def columns(self) -> Ints:
        """Their columns' places in the design."""
        widths = np.diff(self.design.starts)
        return np.flatnonzero(np.repeat(np.isin(np.arange(len(widths)), self.places), widths))

    def null_model(self, matrix: Floats, likelihood: Likelihood) -> SubsetModel:
        """`matrix` has all the design's columns."""
        return empty_subset(np.ascontiguousarray(matrix[self.columns]), self.starts, likelihood)

    def link(self, model: SubsetModel, matrix: Floats) -> Floats:
        level, kept, slopes = model.coefficients()
        return np.asarray(level + slopes @ (matrix[self.columns[kept]] - model.problem.centre[kept, None]))

    def relearn(self, table: Table) -> "CandidateTerms":
        return CandidateTerms(self.design.relearn(table), self.places, self.names)


def learn_candidates(specs: Sequence[TermSpec], frame: ModelFrame) -> tuple[CandidateTerms, Floats]:
    """Leaves out the terms that no model could use. Also gives the design's matrix."""
    design, n = StableDesign.learn(specs, frame.table, frame.warnings), frame.rows.used
    names, matrix, widths = list(design.spans), design.matrix(frame.table), np.diff(design.starts)
    low, high, owners = matrix.min(axis=1), matrix.max(axis=1), np.repeat(np.arange(len(names)), widths)
    if (huge := ~(np.maximum(-low, high) <= limits.MAGNITUDE)).any():
        raise DataError(f"The values of {quoted(names[owners[huge][0]])} are too large to fit. Rescale its columns.")
    varying = np.bincount(owners[low < high], minlength=len(names))
    require_varying_predictor(bool(varying.any()))
    usable = (varying > 0) & (varying < n - 1)
    if not usable.any():
        raise DataError(f"{n} rows are too few: any of the terms, with the intercept, has a coefficient for every row.")
    warn_of_constants([names[t] for t in np.flatnonzero(varying == 0)], frame)
    if wide := [names[t] for t in np.flatnonzero(varying >= n - 1)]:
        message = f"Left out {listed(wide)}: a coefficient for every row would fit any response exactly."
        frame.warn("column-left-out", message)
    places = np.flatnonzero(usable)
    return CandidateTerms(design, places, [names[t] for t in places]), matrix
