"""Finding the subjects or the series that folds must respect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.frame.block_frame import BlockFrame
from batten.design.frame.model_frame import ModelFrame, Observations
from batten.design.frame.request import FitRequest
from batten.errors import DataError, quoted
from batten.inference.noise.people import followed_people
from batten.inference.noise.series import Series, series_candidates
from batten.inference.noise.subjects import Subjects, likeliest_subjects, likeness, subject_candidates
from batten.methods.choosing.dependence import INDEPENDENT, Dependence
from batten.methods.choosing.drift import Drift, drift, likely_grids
from batten.methods.choosing.in_blocks import counted_in_full, leading_rows
from batten.methods.choosing.pilot import pilot_residuals
from batten.results.common import CorrelationUsed, SubjectUsed
from batten.selection.folds import FoldSpec


def find_dependence(request: FitRequest, frame: Observations, predictors: Sequence[str], spec: FoldSpec) -> Dependence:
    """What `noise` names, or else what the residuals show. `spec` is the folds that will be asked of it."""
    noise = request.noise
    if noise.subject == noise.correlation == "none":
        return INDEPENDENT
    rows = leading_rows(frame) if isinstance(frame, BlockFrame) and not noise.columns else frame.subsample()
    found = _Search(request, rows, predictors).dependence()
    if found and not noise.columns:
        try:
            found.folds(spec, rows)
        except DataError:
            # One fold would hold every event. What nobody asked for must not be the cause of a refusal.
            return INDEPENDENT
    return counted_in_full(found, frame) if isinstance(frame, BlockFrame) else found


def warn_if_unheeded(request: FitRequest, frame: Observations, rule: str) -> None:
    if request.noise.columns and rule in ("aic", "bic", "cp", "gcv"):
        frame.warn(
            "autocorrelation",
            f"The rule {rule} counts every row as independent, whatever its {quoted(request.noise.columns[-1])}, so it "
            "may keep too much. Set 'select' to 'cv-min'.",
        )


@dataclass(frozen=True)
class _Search:
    """Each part is worked out only if it is needed: with no candidate there is no pilot."""

    request: FitRequest
    frame: ModelFrame
    predictors: Sequence[str]

    def dependence(self) -> Dependence:
        noise = self.request.noise
        # The years and months of an unbroken series look like subjects, so the series comes first.
        series = None if noise.subject_column else self._series()
        if series and not series[0].ties and series[0].on_grid:
            return self._of(None, series)
        subjects = self._subjects()
        people = None if noise.subject == "none" or noise.subject_column else followed_people(self.frame, self._roles)
        if people and not (subjects and people.fixes(subjects.codes.astype(np.float64))):
            return Dependence(SubjectUsed(column=people.column, count=people.count, share=0.0), alike=False)
        if subjects and noise.along:
            named = Series.named(noise.along, self._numbers(noise.along), subjects)
            return self._of(subjects, (named, self._drift(named, subjects)))
        return self._of(subjects, None if subjects else series)

    def _of(self, subjects: Subjects | None, series: tuple[Series, Drift] | None) -> Dependence:
        found = INDEPENDENT
        if subjects:
            share = max(likeness(subjects, self._residuals).share, 0.0)
            found = Dependence(SubjectUsed(column=subjects.column, count=subjects.count, share=share))
        if series:
            used = CorrelationUsed(along=series[0].column, rho=series[1].rho, step=series[0].step)
            found = replace(found, correlation=used, dealt=used.along in self._used)
        return found

    def _numbers(self, name: str) -> Floats:
        return self.frame.column(name).numbers(name)

    @cached_property
    def _roles(self) -> set[str]:
        request = self.request
        return {
            *filter(None, [request.y, request.weights, request.offset, request.failures]),
            *request.follow_up_columns,
        }

    @cached_property
    def _used(self) -> set[str]:
        return {*self.predictors, *self._roles}

    @cached_property
    def _residuals(self) -> Floats:
        return pilot_residuals(self.frame, self.predictors, self._groupings)

    @cached_property
    def _grids(self) -> list[Series]:
        noise = self.request.noise
        if noise.along:
            return [Series.named(noise.along, self._numbers(noise.along))]
        if noise.correlation == "none" or self.frame.family.censored:
            return []
        found = series_candidates(self.frame, likely_grids(self.frame.table, self.predictors), self._used)
        # A date that only repeats a predictor would have that predictor's trend taken for its drift.
        orders = [one.order for one in found if one.column in self._used]
        return [
            one for one in found if one.column in self._used or not any(np.array_equal(one.order, o) for o in orders)
        ]

    def _drift(self, series: Series, subjects: Subjects | None = None) -> Drift:
        return drift(series, self._numbers(series.column), self._residuals, series.column in self._used, subjects)

    def _series(self) -> tuple[Series, Drift] | None:
        tried = [(one, self._drift(one)) for one in self._grids]
        evident = [one for one in tried if self.request.noise.along or one[1].evident(len(tried))]
        return max(evident, key=lambda one: one[1].gain, default=None)

    @cached_property
    def _groupings(self) -> list[Subjects]:
        noise = self.request.noise
        if name := noise.subject_column:
            return [Subjects.named(self.frame.table, name)]
        if noise.subject == "none" or len(self._used) == len(self.frame.types):
            return []
        return [one for one in subject_candidates(self.frame, self._used) if not self._modelled(one)]

    def _modelled(self, subjects: Subjects) -> bool:
        """Whether they are periods of a series that the fit follows, or a category of the fit tells them apart."""
        for series in self._grids:
            changes = np.count_nonzero(np.diff(subjects.codes[series.order]))
            if series.column in self._used and series.on_grid and changes < subjects.count:
                return True
        table = self.frame.table
        many = (name for name, one in table.labels.items() if name in self._used and len(one.levels) >= subjects.count)
        return any(Subjects.of(table, name).fixes(subjects.codes.astype(np.float64)) for name in many)

    def _subjects(self) -> Subjects | None:
        if self.request.noise.subject_column or not self._groupings:
            return next(iter(self._groupings), None)
        alike = likeliest_subjects(self._groupings, self._residuals)
        return alike.subjects if alike else None
