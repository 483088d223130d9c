"""The report of an additive model of the time to an event."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import cells
from batten.design.frame.elapsed import time_name
from batten.design.frame.new_rows import NewRows
from batten.figures.drawn import Drawing, scatter_of
from batten.figures.kaplan_meier import kaplan_meier_figure
from batten.figures.together import figures_together
from batten.inference.answers import BandedCurve
from batten.inference.curves import BasisCurve
from batten.methods.additive.cox.figures import drift_panels, effect_panels
from batten.methods.additive.cox.fit import FittedCox
from batten.methods.additive.cox.observed import observed_survival
from batten.methods.additive.cox.result import CoxFit, CoxTerm
from batten.methods.additive.report import AdditiveReport
from batten.methods.additive.result import AdditiveFit
from batten.models.equation import Equation
from batten.models.risks import risks_at
from batten.results.common import Figure
from batten.results.curves import Curve
from batten.solvers.cox.concordance import concordant_pairs


class CoxReport(AdditiveReport):
    schema: ClassVar[type[AdditiveFit]] = CoxFit
    fit: FittedCox

    @cached_property
    def _origin(self) -> float:
        """Where the curve is 1."""
        along, reference = str(self._from.along), self.reference
        return float((reference if reference and along in reference.types else self._from.held).numbers(along)[0])

    @cached_property
    def banded(self) -> BandedCurve | None:
        if self.averages:
            return super().banded
        if (whole := self._held_curve()) is None:
            return None
        trend, origin = whole.trend, self._origin
        assert isinstance(trend, BasisCurve)

        def rows(x: Floats, order: int) -> Floats:
            found = trend.rows(np.append(x, origin), order)
            return found[:-1] if order else np.where((x == origin)[:, None], 0.0, found[:-1] - found[-1])

        return replace(whole, trend=BasisCurve(rows, trend.fit))

    def _add_risks(self, curve: Curve, banded: BandedCurve, equation: Equation) -> None:
        assert banded.rows is not None
        count = len(banded.grid)
        curve.risks = risks_at(equation, NewRows(banded.rows, np.arange(count), count, np.zeros(count)), self.warnings)

    def _fields(self) -> dict[str, Any]:
        fit, fields, banded, along = self.fit, super()._fields(), self.banded, self._from.along
        rows, checks = fit.hazards.rows, fit.proportional
        if banded and self.request.horizons and not self.averages:
            self._add_risks(fields["curve"], banded, self.equation)
        origin = {along: cells(np.array([self._origin]), banded.kind)[0]} if banded else {}
        terms = zip(fields["terms"], fit.chosen.spans, strict=True)
        return fields | {
            "terms": [CoxTerm(**dict(term), hazards_check=checks.check(i, self.bands)) for term, i in terms],
            "deviance_explained": None,
            "events": len(rows.sets.rows),
            "strata": int(rows.follow.strata.max()) + 1,
            "log_likelihood": -(fit.deviance + fit.frame.likelihood.constant) / 2,
            "concordance": concordant_pairs(rows, fit.eta).share,
            "reference": self.averages.origin_cells if self.averages else origin,
            "hazards_check": checks.overall,
            "kaplan_meier": observed_survival(fit, self.request),
        }

    def drawing(self) -> Drawing:
        along, request = self._from.along, self.request
        if self.banded is None or along is None:
            return Drawing(self.result, None)
        scatter = scatter_of(self.fit.frame, request, along, request.log_axes, None)
        return Drawing(self.result, scatter, origin=self.result.reference[along])

    def figures(self) -> dict[str, Figure]:
        result, request, table = self.result, self.request, self.fit.frame.table
        time, clock = time_name(table, request.y, request.origin), request.y in table.times
        figures = figures_together([(None, self.drawing())], result.differences)
        figures["kaplan-meier"] = kaplan_meier_figure(result.kaplan_meier, time, clock)
        partials = [one.partials() for one in self._effects]
        return figures | effect_panels(result, self._drawn_terms, partials) | drift_panels(result, time, clock)

    @property
    def drawn_alone(self) -> bool:
        return True
