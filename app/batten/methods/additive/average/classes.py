"""The standardised chance of each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Ints
from batten.design.frame.new_rows import NewRows
from batten.families.links import LOGIT, Link
from batten.inference.bands import Bands
from batten.methods.additive.average.means import Mean
from batten.methods.additive.average.rows import FittedRows, SetRows
from batten.methods.additive.average.series import AverageSeries, Listing
from batten.methods.additive.average.standardised import Standardised
from batten.methods.additive.classes.chances import ChancesAlong
from batten.methods.additive.classes.fit import FittedClasses
from batten.methods.additive.classes.result import ClassCurve
from batten.methods.additive.conditioning import Conditioning
from batten.results.common import Chance, ClassPredictions
from batten.solvers.glm.linear_fit import LinearEstimate


@dataclass(frozen=True)
class AverageChances(Standardised):
    fit: FittedClasses

    @classmethod
    def of(cls, fit: FittedClasses, view: Conditioning, bands: Bands, column: str) -> "AverageChances":
        own, subjects = fit.predictor, fit.noise.subjects
        b = np.column_stack([own.intercepts, np.broadcast_to(own.slopes, (own.link_count, own.slopes.shape[1]))])
        rows = FittedRows(own.design, fit.model.columns.take(fit.layout.columns), b, fit.frame.table, None, column)
        return cls(view, bands, fit.frame, subjects.codes if subjects else None, fit.noise.survey, rows, fit)

    @property
    def _coefficients(self) -> tuple[LinearEstimate, Ints]:
        own = self.fit.predictor
        size, places = own.root.shape[1], own.link_count + np.arange(own.slopes.size).reshape(own.slopes.shape)
        estimate = LinearEstimate(np.zeros(size), own.root, np.empty((0, size)), np.ones(size))
        return estimate, places[:, self.rows.random - 1].ravel()

    @property
    def _scales(self) -> Sequence[Link]:
        return [LOGIT] * len(self.fit.family.levels)

    def _means(self, rows: SetRows) -> list[Mean]:
        return self._averager.chances(rows, self.fit.family)

    def _chances(self, series: list[AverageSeries], laid: Listing) -> dict[str, Chance]:
        found = {}
        for level, own in zip(self.fit.family.levels, series, strict=True):
            mean, lower, upper = laid.band(own)
            found[level] = Chance(mean=mean, lower=lower, upper=upper, **(laid.compared(own) if self.reference else {}))
        return found

    def curves(self) -> list[ClassCurve]:
        if self.grid is None:
            return []
        held = ChancesAlong(self.fit, self.view, self.bands)
        curve = held.across(self.category) if self.category else held.along(self.rows.column)
        classes = self._chances(self._on_grid, Listing(self.bands, slice(None)))
        return [curve.model_copy(update={"x": self._labels(self.grid), "classes": classes})]

    def predictions(self, new: NewRows) -> ClassPredictions:
        settings, laid = self._settings(new)
        classes = self._chances(self._fill(self._start(), settings, self._means), laid)
        means, levels = np.array([one.mean for one in classes.values()]), list(classes)
        label = [None if np.isnan(own).any() else levels[own.argmax()] for own in means.T]
        return ClassPredictions(label=label, classes=classes)
