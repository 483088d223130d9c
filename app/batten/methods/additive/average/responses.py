"""The standardised mean of a family with one link, and the standardised risks of a time to an event."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Cell, Table
from batten.design.frame.new_rows import NewRows
from batten.families.links import LOG_HAZARD, Link
from batten.families.partial_likelihood import PartialLikelihood
from batten.inference.answers import BandedCurve
from batten.inference.bands import Bands
from batten.inference.baseline import BaselineHazard, risk_of
from batten.methods.additive.average.means import Mean
from batten.methods.additive.average.rows import FittedRows, SetRows
from batten.methods.additive.average.series import AverageSeries, GridCurve, Listing
from batten.methods.additive.average.standardised import Standardised
from batten.methods.additive.conditioning import Conditioning
from batten.methods.additive.fit import FittedAdditive
from batten.progress import checkpoint
from batten.results.common import Predictions, Risk, SurvivalCurve
from batten.results.curves import Curve
from batten.solvers.glm.linear_fit import LinearEstimate

_RISK = replace(
    LOG_HAZARD, function=lambda p: np.log(-np.log1p(-p)), inverse=risk_of, slope=lambda p: (p - 1) * np.log1p(-p)
)
_CURVE_TIMES = 100


@dataclass(frozen=True)
class AverageResponse(Standardised):
    fit: FittedAdditive

    @classmethod
    def of(cls, fit: FittedAdditive, view: Conditioning, bands: Bands, column: str) -> "AverageResponse":
        frame, design, predictor = fit.frame.subsample(), fit.model.columns.take(fit.chosen.columns), fit.predictor
        b, offset = predictor.linear.coefficients[None], frame.likelihood.offset
        rows, subject = FittedRows(predictor, design, b, frame.table, offset, column), fit.noise_used.subject
        subjects = frame.column(subject.column).levels(subject.column)[1] if subject else None
        codes = None if subjects is None else np.unique(subjects, return_inverse=True)[1]
        return cls(view, bands, frame, codes, bool(fit.noise_used.survey_weights), rows, fit)

    @property
    def _coefficients(self) -> tuple[LinearEstimate, Ints]:
        return self.fit.predictor.linear, self.rows.random

    @property
    def _horizons(self) -> list[float]:
        return self.view.request.horizons or []

    @property
    def _scales(self) -> Sequence[Link]:
        return [self.frame.family.link, *[_RISK] * len(self._horizons)]

    @cached_property
    def _baseline(self) -> tuple[BaselineHazard, Ints]:
        """With each row's stratum."""
        baseline, strata = self.fit.baseline, cast(PartialLikelihood, self.frame.likelihood).follow.strata
        assert baseline is not None
        self.view.warnings.extend(baseline.cautions(strata[self._averager.population.shares > 0], self._horizons))
        return baseline, strata

    def _means(self, rows: SetRows) -> list[Mean]:
        risks = self._averager.risks(rows, *self._baseline, self._horizons) if self._horizons else []
        return [self._averager.response(rows, self.frame.family.link), *risks]

    @cached_property
    def origin(self) -> Table:
        """Where a hazard ratio is 1."""
        typical = self.grid if self.category and self.grid else self.view.held
        return self.reference or typical.take(np.arange(1), [self.rows.column])

    @property
    def origin_cells(self) -> dict[str, Cell]:
        return {self.rows.column: self.origin.cells(self.rows.column)[0]} if self.grid else {}

    def _start(self) -> list[AverageSeries]:
        first, *risks = super()._start()
        if self.frame.family.censored and self.grid:
            first = AverageSeries(self._averager, first.scale, self._means(self.rows.at(self.origin))[0], relative=True)
        return [first, *risks]

    @cached_property
    def banded(self) -> BandedCurve | None:
        """Along a category, its grid numbers the levels."""
        if (grid := self.grid) is None:
            return None
        column, trend = self.rows.column, GridCurve(self._on_grid[0])
        if self.category:
            return BandedCurve(trend, np.arange(grid.rows, dtype=np.float64), "number", self.bands)
        return BandedCurve(trend, grid.numbers(column), grid.types[column], self.bands)

    def _further(self, series: list[AverageSeries], laid: Listing) -> dict[str, Any]:
        """The fields that a curve and predictions share."""
        (first, *others), risks = series, []
        for horizon, own in zip(self._horizons, others, strict=True):
            estimate, lower, upper = laid.band(own)
            compared = laid.compared(own) if self.reference else {}
            risks.append(Risk(horizon=horizon, estimate=estimate, lower=lower, upper=upper, **compared))
        if self.reference is None:
            return {"risks": risks or None}
        contrast = self.bands.contrast(*laid.estimate(first, "contrast"), laid.new)
        compared = {} if self.frame.family.censored else laid.compared(first)
        return {"risks": risks or None, "contrast": contrast, **compared}

    def curve(self) -> Curve | None:
        if self.banded is None or self.grid is None:
            return None
        further = self._further(self._on_grid, Listing(self.bands, slice(None)))
        return self.banded.curve(self.view.request, 1.0).model_copy(update=further | {"x": self._labels(self.grid)})

    def predictions(self, new: NewRows) -> Predictions:
        settings, laid = self._settings(new)
        series = self._fill(self._start(), settings, self._means)
        found = self.bands.predictions(new, *laid.estimate(series[0]))
        found.survival = self._survival(settings, laid, new) if self.view.request.survival else None
        return found.model_copy(update=self._further(series, laid))

    def _times(self) -> Floats:
        """From 0, through some of the events, to the first end of a stratum's follow-up."""
        baseline, strata = self._baseline
        end = baseline.ends[strata[self._averager.population.shares > 0]].min()
        steps = np.union1d(baseline.times[baseline.times <= end], [0, end])
        return np.unique(steps[np.linspace(0, len(steps) - 1, _CURVE_TIMES).round().astype(np.int64)])

    def _survival(self, settings: Table, laid: Listing, new: NewRows) -> list[SurvivalCurve | None]:
        times, curves = self._times().tolist(), list[SurvivalCurve | None]([None] * new.count)
        for k in range(settings.rows):
            rows, series = self.rows.at(settings.take(np.array([k]))), AverageSeries(self._averager, _RISK, None)
            for time in times:
                checkpoint()
                series.add(*self._averager.risks(rows, *self._baseline, [time]))
            estimate, upper, lower = (1 - np.array(Listing(self.bands, slice(None)).band(series))).tolist()
            for place in new.places[laid.places == k]:
                curves[place] = SurvivalCurve(times=times, estimate=estimate, lower=lower, upper=upper)
        return curves
