"""The report of an additive model: its curve, its terms, and the answers read from them."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.overlay import overlaid, spread_out
from batten.data.table import Table, label_of
from batten.design.terms.products import SmoothByLevel
from batten.design.terms.term import inputs_of
from batten.errors import BattenError, ColumnError, Notice, hint, listed
from batten.figures.drawn import Drawing, scatter_of
from batten.figures.together import figures_together
from batten.inference.answers import BandedCurve
from batten.inference.curves import BasisCurve
from batten.inference.differences import overlap, uncompared
from batten.inference.grids import term_grid
from batten.methods.additive.asked_rows import TermsReport
from batten.methods.additive.average.responses import AverageResponse
from batten.methods.additive.coefficient_table import INTERCEPT, coefficient_table, rows_of
from batten.methods.additive.conditioning import Conditioning, categories_of, curves_of
from batten.methods.additive.figures import term_figures
from batten.methods.additive.fit import FittedAdditive
from batten.methods.additive.held_curve import HeldCurve
from batten.methods.additive.noise.comparisons import restate
from batten.methods.additive.ratios import RatioTable, require_stepped
from batten.methods.additive.request import TermsRequest
from batten.methods.additive.result import AdditiveFit, TermFit
from batten.methods.additive.terms.effects import TermEffect, level_rows
from batten.methods.curves import CurveReport
from batten.models.term_predictors import TermsPredictor
from batten.results.answers import Difference
from batten.results.common import Figure


class AdditiveReport(TermsReport, CurveReport):
    schema: ClassVar[type[AdditiveFit]] = AdditiveFit
    fit: FittedAdditive
    request: TermsRequest

    @cached_property
    def _from(self) -> Conditioning:
        fit, inputs = self.fit, inputs_of(self.fit.model.terms)
        table, stepwise = fit.model.subsample.table, fit.stepwise is not None
        return Conditioning(self.request, table, fit.predictor.terms, inputs, self.warnings, stepwise)

    @cached_property
    def predictor(self) -> TermsPredictor:
        return replace(self.fit.predictor, along=self._from.along)

    @cached_property
    def reference(self) -> Table | None:
        if self.request.reference is None:
            return None
        row = self._from.given(self.request.reference, "reference")
        if lost := [name for name in self.request.reference if name not in self._from.held.types]:
            message = (
                f"Selection left out {listed(lost)}, so this model has no effect of it to compare with 'reference'."
            )
            self.warnings.append(Notice(code="column-left-out", message=message))
        return row

    @cached_property
    def _grid(self) -> Floats:
        return term_grid(
            [one for one in curves_of(self._from.terms) if one.column == self._from.along], self._from.table
        )

    @cached_property
    def averages(self) -> AverageResponse | None:
        column = self._from.set_column
        return None if column is None else AverageResponse.of(self.fit, self._from, self.bands, column)

    @cached_property
    def banded(self) -> BandedCurve | None:
        if self.averages:
            return None if self.averages.category else self.averages.banded
        return self._held_curve()

    def _held_curve(self) -> BandedCurve | None:
        if (along := self._from.along) is None:
            return None
        held, grid = self._from.held, self._grid
        # A level's own smooth says nothing beyond that level's rows.
        for term in self._from.terms:
            if isinstance(term, SmoothByLevel) and term.members[1].inputs == [along]:
                within = overlap(grid, *term.ranges_of(held)[:, 0])
                grid = within if len(within) else grid
        trend = HeldCurve.of(self.predictor, held, self.request.held)
        return BandedCurve(trend, grid, held.types[along], self.bands, rows=spread_out(held, len(grid), {along: grid}))

    @cached_property
    def _effects(self) -> list[TermEffect]:
        return [TermEffect(self.fit.checks, i, self.request, self.bands) for i in self.fit.chosen.spans]

    def _fields(self) -> dict[str, Any]:
        fit, request, banded, held, along = self.fit, self.request, self.banded, self._from.held, self._from.along
        unused = request.at is None and request.save_as is None and not fit.stepwise
        averaged = self._averaged(self.averages) if self.averages else {}
        if self.reference and list(self.reference.types) != [along] and unused and not averaged:
            raise BattenError("This 'reference' compares the rows of 'at' with it, so 'at' is needed too.")
        tested = request.noise.plain or not fit.stepwise
        table = coefficient_table(fit, self.bands, tested)
        terms = [one.describe(fit.stepwise is not None, table) for one in self._effects]
        for simpler in (one for term in terms for one in (term.drop, term.nonlinear) if one):
            restate(simpler, fit)
        require_stepped(self.request, self._from.table)
        ratios = RatioTable(self.predictor, self._from, self.bands, tested)
        for term in () if tested else terms:
            for test in filter(None, [term.test, term.drop, term.nonlinear, *(one.test for one in term.levels or ())]):
                test.p_value = None
        return super()._fields() | {
            "formula": self._formula,
            "intercept": next(iter(rows_of(table, INTERCEPT)), None),
            "terms": terms,
            "ratios": ratios.rows() if fit.frame.family.link.ratios else None,
            "coefficient_table": table if request.coefficient_table else None,
            "differences": self._differences(banded) if banded and request.difference else None,
            "along": along,
            "held": {name: held.cells(name)[0] for name in held.types if banded and name != along} or self._absent,
            "deviance_explained": float(1 - np.float64(fit.deviance) / fit.frame.null_deviance),
            "aic": fit.aic,
            "stepwise": fit.stepwise,
            **averaged,
        }

    def _averaged(self, averages: AverageResponse) -> dict[str, Any]:
        curve = averages.curve()
        return {"curve": curve, "along": curve and averages.rows.column, "held": {}, "averaged": averages.described()}

    def _differences(self, view: BandedCurve) -> list[Difference]:
        spec, table = self.request.difference, self.fit.model.subsample.table
        categories = categories_of(self._from.terms)
        assert spec is not None and self._from.along is not None
        column = next(iter(categories)) if spec.column is None and len(categories) == 1 else spec.column
        if column is None or column not in categories:
            if self.fit.stepwise and column in self._from.inputs:
                return []
            advice = hint(column or "", categories) if categories else "Add one, or use the route /grouped."
            raise ColumnError(f"'difference' needs the 'column' of a category in the model. {advice}")
        category, x = categories[column], table.numbers(self._from.along)
        members, base = level_rows(category, table), spec.baseline_among(list(category.levels))
        settings = [overlaid(self._from.held, table.take(rows[:1], [column])) for rows in members]
        whole, differences = self._grid, []
        for rows, row in zip(members, settings, strict=True):
            both = x[rows], x[members[base]]
            grid = overlap(whole, max(part.min() for part in both), min(part.max() for part in both))
            if row is not settings[base] and len(grid):

                def gap(x: Floats, order: int, row: Table = row) -> Floats:
                    return _design_along(self.predictor, row, x, order) - _design_along(
                        self.predictor, settings[base], x, order
                    )

                between = BandedCurve(BasisCurve(gap, self.predictor.linear), grid, view.kind, self.bands)
                differences.append(between.difference(row.cells(column)[0], settings[base].cells(column)[0]))
        compared = [label_of(one.level) for one in differences]
        self.warnings.extend(uncompared(category.levels, category.levels[base], compared))
        return differences

    @property
    def drawn_alone(self) -> bool:
        return self.banded is None or len(self._effects) > 1

    def drawing(self) -> Drawing:
        banded, along, rows, others = self.banded, self._from.along, self.fit.model.subsample, None
        if banded is None or along is None:
            return Drawing(self.result, None)
        if len(self._from.held.types) > 1:
            own = np.interp(rows.table.numbers(along), banded.grid, banded.trend.estimate(banded.grid)[0])
            others = self.fit.checks.eta - own
        return Drawing(
            self.result, scatter_of(rows, self.request, along, self.request.log_axes, self.fit.subject_codes, others)
        )

    @property
    def _drawn_terms(self) -> list[TermFit]:
        return [one.drawn(term) for one, term in zip(self._effects, self.result.terms, strict=True)]

    def figures(self) -> dict[str, Figure]:
        panels = term_figures(self.result, self._drawn_terms, [one.partials() for one in self._effects])
        return figures_together([(None, self.drawing())], self.result.differences) | panels


def _design_along(predictor: TermsPredictor, row: Table, x: Floats, order: int) -> Floats:
    return predictor.rows(spread_out(row, len(x), {str(predictor.along): x}), order)
