"""From a fit of some terms to its result: the curve, the answers, the predictions and the warnings."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from batten.arrays import Floats
from batten.data.overlay import overlaid, spread_out
from batten.data.table import Table, label_of
from batten.design.terms.knots import ascending
from batten.design.terms.products import SmoothByLevel
from batten.errors import BattenError, ColumnError, Notice, hint, listed
from batten.figures.drawn import scatter_of
from batten.inference.answers import BandedCurve, overlap, uncompared
from batten.inference.bands import Bands
from batten.inference.curves import BasisCurve
from batten.inference.diagnostics import diagnose
from batten.inference.residuals import Axis, Residuals
from batten.methods.additive.conditioning import Conditioning, TermsRequest
from batten.methods.additive.model import AdditiveModel, TermsFit
from batten.methods.additive.term_checks import TermChecks
from batten.methods.additive.term_effects import TermEffect, level_rows
from batten.methods.basis import term_grid
from batten.methods.method import Fitted
from batten.models.equation import Equation
from batten.models.predicting import predict
from batten.models.predictors import TermsPredictor
from batten.results.answers import Difference
from batten.results.curves import AdditiveFit


@dataclass(frozen=True)
class Report:
    request: TermsRequest
    model: AdditiveModel
    fit: TermsFit
    stepwise: bool = False

    @cached_property
    def _bands(self) -> Bands:
        spare = self.model.sample.rows.used - self.fit.df
        return Bands.of(self.request.family, self.fit.linear.deviance, spare, self.request.coverage)

    @cached_property
    def _from(self) -> Conditioning:
        kept = list(self.fit.spans) if self.stepwise else None
        return Conditioning.of(self.request, self.model.sample, self.model.terms, kept)

    @cached_property
    def _predictor(self) -> TermsPredictor:
        return self.model.predictor(self.fit, self._from.along)

    def _rows(self, row: Table, x: Floats, order: int) -> Floats:
        assert self._from.along is not None
        return self._predictor.rows(spread_out(row, len(x), {self._from.along: x}), order)

    @cached_property
    def _view(self) -> BandedCurve | None:
        if self._from.along is None:
            return None
        shapes = [shape for shape in self._from.shapes if shape.column == self._from.along]
        trend = BasisCurve(lambda x, order: self._rows(self._from.held, x, order), self.fit.linear)
        grid = term_grid(shapes, self.model.sample.table)
        # A level's own smooth says nothing beyond that level's rows.
        for term in self._from.terms:
            if isinstance(term, SmoothByLevel) and term.members[1].inputs == [self._from.along]:
                within = overlap(grid, *term.ranges_of(self._from.held)[:, 0])
                grid = within if len(within) else grid
        return BandedCurve(trend, grid, shapes[0].kind, self._bands)

    def fitted(self) -> Fitted:
        request, model, fit, sample, view = self.request, self.model, self.fit, self.model.sample, self._view
        iterations, checks = sample.report(fit.linear.outcome), TermChecks(model, fit, self._bands)
        variances = checks.variances
        self._warn(float(variances.max()))
        residuals = Residuals(
            model.likelihood,
            checks.eta,
            variances * checks.working[1],
            self._bands.sigma,
            fit.df * sample.table.rows / sample.rows.used,
        )
        axes = {
            shape.column: Axis(sample.table.numbers(shape.column), ascending(sample.table, shape.column)[0])
            for shape in self._from.shapes[:10]
        }
        categories = {name: one.codes(sample.table) for name, one in list(self._from.categories.items())[:10]}
        views = [TermEffect(checks, i, request) for i in fit.spans]
        reference = None if request.reference is None else self._from.given(request.reference, "reference")
        if lost := [name for name in request.reference or {} if name not in self._from.held.types]:
            message = (
                f"Selection left out {listed(lost)}, so this model has no effect of it to compare with 'reference'."
            )
            sample.warnings.append(Notice(code="column-left-out", message=message))
        curve = None if view is None else view.curve(request, sample.typical_weight)
        if view and curve and reference and list(reference.types) == [self._from.along]:
            curve.contrast = self._bands.contrast(*view.trend.against(view.grid, float(reference.block[0, 0])))
        elif reference and request.at is None and request.save_as is None and not self.stepwise:
            raise BattenError("This 'reference' compares the rows of 'at' with it, so 'at' is needed too.")
        equation = Equation(self._predictor, self._bands.noise(sample), request.asked(reference))
        new = request.new_rows(sample.table, self._predictor.columns)
        result = AdditiveFit(
            terms=[one.describe(self.stepwise) for one in views],
            predictions=new and predict(equation, new, request.family, sample.warnings),
            differences=self._differences(view) if view and request.difference else None,
            diagnostics=diagnose(request, sample, residuals, axes, categories=categories),
            held={name: self._from.held.cells(name)[0] for name in self._from.held.types if name != self._from.along}
            if view
            else {},
            **(view.answers(request) if view else {}),
            **sample.common(),
            df=fit.df,
            deviance=fit.linear.deviance,
            deviance_explained=float(1 - np.float64(fit.linear.deviance) / model.null_deviance),
            aic=model.information(fit.score),
            sigma=self._bands.sigma if request.family == "gaussian" else None,
            coverage=request.coverage,
            along=self._from.along,
            curve=curve,
            iterations=iterations,
        )
        partials = [one.partials() for one in views] if request.figures else []
        fitted = Fitted(result, equation, partials=partials, df=fit.df, glimpse=sample.glimpse)
        if view is None or self._from.along is None:
            return fitted
        others = None
        if request.figures and len(self._from.held.types) > 1:
            others = checks.eta - np.interp(
                sample.table.numbers(self._from.along), view.grid, view.trend.estimate(view.grid)[0]
            )
        return replace(
            fitted, scatter=scatter_of(sample, request, self._from.along, request.log_axes, others), course=view.course
        )

    def _warn(self, greatest_variance: float) -> None:
        model, fit, sample = self.model, self.fit, self.model.sample
        if self.request.family != "gaussian" and greatest_variance > 100**2:
            sample.warn_separation()
        if not fit.converged:
            message = "The search for the smoothing parameters stopped before it converged."
            sample.warnings.append(Notice(code="not-converged", message=message))
        constant = [i for i in fit.spans if model.constant[i]]
        if constant:
            message = f"Left out {listed([model.terms[i].name for i in constant])}: the same in every row used."
            sample.warnings.append(Notice(code="constant-column", message=message))
        aliased = [i for i, span in fit.spans.items() if i not in constant and not fit.linear.frame.kept[span].all()]
        if aliased:
            message = (
                f"The data do not determine all of {listed([model.terms[i].name for i in aliased])}: part of it "
                "repeats an earlier term, or lies where there are too few rows. That part is left out, and a "
                "prediction that depends on it is null."
            )
            sample.warnings.append(Notice(code="collinear", message=message))

    def _differences(self, view: BandedCurve) -> list[Difference]:
        spec, table = self.request.difference, self.model.sample.table
        assert spec is not None and self._from.along is not None
        column = (
            next(iter(self._from.categories))
            if spec.column is None and len(self._from.categories) == 1
            else spec.column
        )
        if column is None or column not in self._from.categories:
            if self.stepwise and column in self._from.inputs:
                return []
            advice = (
                hint(column or "", self._from.categories)
                if self._from.categories
                else "Add one, or use the route /grouped."
            )
            raise ColumnError(f"'difference' needs the 'column' of a category in the model. {advice}")
        category, x = self._from.categories[column], table.numbers(self._from.along)
        members, base = level_rows(category, table), spec.baseline_among(list(category.levels))
        settings = [overlaid(self._from.held, table.take(rows[:1], [column])) for rows in members]
        shapes = [shape for shape in self._from.shapes if shape.column == self._from.along]
        whole, differences = term_grid(shapes, table), []
        for rows, row in zip(members, settings, strict=True):
            both = x[rows], x[members[base]]
            grid = overlap(whole, max(part.min() for part in both), min(part.max() for part in both))
            if row is not settings[base] and len(grid):

                def gap(x: Floats, order: int, row: Table = row) -> Floats:
                    return self._rows(row, x, order) - self._rows(settings[base], x, order)

                between = BandedCurve(BasisCurve(gap, self.fit.linear), grid, view.kind, self._bands)
                differences.append(between.difference(row.cells(column)[0], settings[base].cells(column)[0]))
        compared = [label_of(one.level) for one in differences]
        self.model.sample.warnings.extend(uncompared(category.levels, category.levels[base], compared))
        return differences
