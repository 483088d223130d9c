"""Which rows are not independent, and the folds that follow from that."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.inference.noise.subjects import Subjects
from batten.results.common import CorrelationUsed, NoiseUsed, SubjectUsed
from batten.selection.folds import DEFAULT_FOLDS, FoldSpec, make_folds, rows_of_folds
from batten.selection.runs import SeriesRuns


@dataclass(frozen=True)
class Dependence:
    """It names columns, and so holds for the rows in any order. Whole subjects keep any series within them whole too.
    `dealt` is as for `SeriesRuns`. Rows that are only pieces of one person's follow-up stay together, but are not
    `alike`, so AIC and BIC hold."""

    subject: SubjectUsed | None = None
    correlation: CorrelationUsed | None = None
    dealt: bool = False
    alike: bool = True

    def __bool__(self) -> bool:
        return bool(self.subject or self.correlation)

    @property
    def used(self) -> NoiseUsed:
        return NoiseUsed(subject=self.subject, correlation=self.correlation)

    @property
    def column(self) -> str | None:
        """The one that makes the folds."""
        return self.subject.column if self.subject else self.correlation.along if self.correlation else None

    def runs(self, x: Floats, count: int) -> SeriesRuns:
        assert self.correlation is not None
        return SeriesRuns.of(self.correlation.along, x, count, self.correlation.rho or 0.0, self.dealt)

    def units(self, frame: ModelFrame) -> Ints | None:
        """What a resample takes whole: each row's subject, or its run of the series."""
        if (name := self.column) is None:
            return None
        if self.subject:
            return Subjects.of(frame.column(name), name).codes
        x = frame.column(name).numbers(name)
        return np.searchsorted(self.runs(x, 50).edges, x, "right")

    def folds(self, spec: FoldSpec, frame: ModelFrame, default: int = DEFAULT_FOLDS) -> list[Ints]:
        """The rows of each fold. There may be fewer than were asked for. A column in `spec` decides alone."""
        if spec.columns or (name := self.column) is None:
            return make_folds(spec, frame, default)
        if self.subject:
            return make_folds(spec, frame, default, self.units(frame))
        x = frame.column(name).numbers(name)
        return rows_of_folds(self.runs(x, spec.folds or default).folds(x), frame)


INDEPENDENT = Dependence()
