"""From a fit of some terms to its result: the curve, the answers, the predictions and the warnings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from batten.arrays import Floats
from batten.core.penalised import PenalisedProblem
from batten.core.residuals import Residuals
from batten.core.trend import LinearTrend
from batten.design.bases import Transform
from batten.design.terms import Indicators, Shape
from batten.errors import BattenError, ColumnError, DataError, Notice, hint, listed, quoted
from batten.methods.answers import CurveRequest, Given, View, overlap, predict, read_values
from batten.methods.bands import Bands, scatter_of
from batten.methods.basis import term_grid
from batten.methods.diagnostics import diagnose
from batten.methods.model import Fit, Model
from batten.methods.new_rows import read_new_rows
from batten.methods.term_checks import TermChecks
from batten.methods.term_views import TermView, leaves, level_rows, overlaid, spread_out
from batten.results.answers import Difference
from batten.results.common import Predictions
from batten.results.curves import AdditiveFit
from batten.results.fitted import Fitted
from batten.table.model import Table, assemble


class TermsRequest(CurveRequest):
    along: str | None = Field(
        None, description="The column for `curve` and the answers. Default: that of `reference`, or the first curved."
    )
    hold: Given | None = Field(
        None, description="Values of the other columns for `curve`. Default: each one's median or commonest level."
    )


@dataclass(frozen=True)
class Report:
    request: TermsRequest
    model: Model
    fit: Fit
    stepwise: bool = False

    @cached_property
    def _bands(self) -> Bands:
        spare = self.model.sample.rows.used - self.fit.df
        return Bands.of(self.request.family, self.fit.linear.deviance, spare, self.request.coverage)

    @cached_property
    def _leaves(self) -> list[Shape | Indicators]:
        return [leaf for i in self.fit.spans for leaf in leaves(self.model.terms[i])]

    @cached_property
    def _categories(self) -> dict[str, Indicators]:
        return {leaf.column: leaf for leaf in self._leaves if isinstance(leaf, Indicators)}

    @cached_property
    def _shapes(self) -> list[Shape]:
        """Those that a curve can run along, the curved ones first."""
        shapes = [
            s for s in self._leaves if isinstance(s, Shape) and s.column not in self._categories and s.low < s.high
        ]
        return sorted(shapes, key=lambda shape: isinstance(shape.space, Transform) and shape.space.kind == "linear")

    @cached_property
    def _inputs(self) -> list[str]:
        """All the columns of the request's terms, those that selection left out included."""
        return list(dict.fromkeys(column for term in self.model.terms for column in term.inputs))

    @cached_property
    def _along(self) -> str | None:
        request, choices = self.request, [shape.column for shape in self._shapes]
        if (
            request.along is not None
            and request.along not in choices
            and not (self.stepwise and request.along in self._inputs)
        ):
            advice = hint(request.along, choices) if choices else ""
            raise ColumnError(
                f"'along' needs a number or date column of the model, and {quoted(request.along)} is none. {advice}"
            )
        if request.along is not None:
            return request.along if request.along in choices else None
        if (
            not choices
            and not self.stepwise
            and (request.features or request.inverse or request.difference or request.derivative)
        ):
            raise DataError(
                "These answers are read from a curve, and the model has no number or date column to draw one along."
            )
        return next((column for column in [*(request.reference or {}), *choices] if column in choices), None)

    def _given(self, values: Given, field: str) -> Table:
        """One row of values for the model's columns."""
        row = read_values(values, self.model.sample.table, self._inputs, field)
        for caution in (found for leaf in self._leaves if leaf.column in values for found in leaf.cautions(row)):
            if caution.code == "unseen-level":
                raise DataError(f"In '{field}': {caution.message.split(', so')[0]}.")
            self.model.sample.warnings.append(Notice(code=caution.code, message=f"In '{field}': {caution.message}"))
        return row

    @cached_property
    def _held(self) -> Table:
        table, parts = self.model.sample.table, {}
        for column in dict.fromkeys(leaf.column for leaf in self._leaves):
            if column in self._categories:
                codes = self._categories[column].codes(table)
                row = int(np.argmax(codes == np.argmax(np.bincount(codes))))
            else:
                row = int(np.argpartition(table.numbers(column), (table.rows - 1) // 2)[(table.rows - 1) // 2])
            one = table.take(np.array([row]), [column])
            parts[column] = (table.types[column], one.labels[column] if column in one.labels else one.numbers(column))
        return (
            overlaid(assemble(parts, 1), self._given(self.request.hold, "hold"))
            if self.request.hold
            else assemble(parts, 1)
        )

    def _rows(self, row: Table, x: Floats, order: int) -> Floats:
        assert self._along is not None
        return self.model.rows(self.fit, spread_out(row, len(x), {self._along: x}), self._along, order)

    @cached_property
    def _view(self) -> View | None:
        if self._along is None:
            return None
        shapes = [shape for shape in self._shapes if shape.column == self._along]
        trend = LinearTrend(lambda x, order: self._rows(self._held, x, order), self.fit.linear)
        return View(trend, term_grid(shapes, self.model.sample.table), shapes[0].kind, self._bands)

    def fitted(self) -> Fitted:
        request, model, fit, sample, view = self.request, self.model, self.fit, self.model.sample, self._view
        iterations, checks = sample.report(fit.linear.outcome), TermChecks(model, fit, self._bands)
        variances = PenalisedProblem.variances(fit.linear.root, model.design(fit))
        self._warn(float(variances.max()))
        residuals = Residuals(model.likelihood, checks.eta, variances * checks.working[1], self._bands.sigma, fit.df)
        axes = {shape.column: sample.table.numbers(shape.column) for shape in self._shapes[:10]}
        views = [TermView(checks, i, request) for i in fit.spans]
        reference = None if request.reference is None else self._given(request.reference, "reference")
        curve = None if view is None else view.curve(request, sample)
        if view and curve and reference and list(reference.types) == [self._along]:
            curve.contrast = self._bands.contrast(*view.trend.against(view.grid, float(reference.block[0, 0])))
        elif reference and request.at is None and not self.stepwise:
            raise BattenError("This 'reference' compares the rows of 'at' with it, so 'at' is needed too.")
        result = AdditiveFit(
            terms=[one.describe(self.stepwise) for one in views],
            predictions=self._predictions(reference),
            differences=self._differences(view) if view and request.difference else None,
            diagnostics=diagnose(request, sample, residuals, axes),
            held={name: self._held.cells(name)[0] for name in self._held.types if name != self._along} if view else {},
            **(view.answers(request) if view else {}),
            **sample.common(),
            df=fit.df,
            deviance=fit.linear.deviance,
            deviance_explained=float(1 - np.float64(fit.linear.deviance) / model.null_deviance),
            aic=model.information(fit.score),
            sigma=self._bands.sigma if request.family == "gaussian" else None,
            coverage=request.coverage,
            along=self._along,
            curve=curve,
            iterations=iterations,
        )
        partials = [one.partials() for one in views] if request.figures else []
        if view is None or self._along is None:
            return Fitted(result, partials=partials)
        others = None
        if request.figures and len(self._held.types) > 1:
            others = checks.eta - np.interp(
                sample.table.numbers(self._along), view.grid, view.trend.estimate(view.grid)[0]
            )
        return Fitted(result, scatter_of(sample, request, self._along, others), course=view.course, partials=partials)

    def _warn(self, greatest_variance: float) -> None:
        model, fit, sample = self.model, self.fit, self.model.sample
        if self.request.family != "gaussian" and greatest_variance > 100**2:
            sample.warn_separation()
        if not fit.converged:
            message = "The search for the smoothing parameters stopped before it converged."
            sample.warnings.append(Notice(code="not-converged", message=message))
        constant = [i for i, span in fit.spans.items() if not np.ptp(model.design(fit)[span], axis=1).any()]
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

    def _predictions(self, reference: Table | None) -> Predictions | None:
        request, model, linear, sample = self.request, self.model, self.fit.linear, self.model.sample
        if request.at is None:
            return None
        needed = list(self._held.types) or [name for name in request.at if name in self._inputs][:1] or self._inputs[:1]
        new = read_new_rows(request.at, sample.table, needed, request.offset)
        sample.warnings.extend(caution for leaf in self._leaves for caution in leaf.cautions(new.table))
        rows = model.rows(self.fit, new.table)
        predictions = predict(request, sample, self._bands, new, *linear.evaluate(rows))
        if request.derivative and self._along is not None:
            slopes = model.rows(self.fit, new.table, self._along, request.derivative)
            predictions.derivative = self._bands.derivative(linear.evaluate(slopes), False, new)
        if reference is not None:
            against = model.rows(self.fit, overlaid(new.table, reference))
            predictions.contrast = self._bands.contrast(*linear.evaluate(rows - against), new)
        return predictions

    def _differences(self, view: View) -> list[Difference]:
        spec, table = self.request.difference, self.model.sample.table
        assert spec is not None and self._along is not None
        column = next(iter(self._categories)) if spec.column is None and len(self._categories) == 1 else spec.column
        if column is None or column not in self._categories:
            if self.stepwise and column in self._inputs:
                return []
            advice = hint(column or "", self._categories) if self._categories else "Add one, or use the route /grouped."
            raise ColumnError(f"'difference' needs the 'column' of a category in the model. {advice}")
        category, x = self._categories[column], table.numbers(self._along)
        members, base = level_rows(category, table), spec.baseline_among(list(category.levels))
        settings = [overlaid(self._held, table.take(rows[:1], [column])) for rows in members]
        differences = []
        for rows, row in zip(members, settings, strict=True):
            both = x[rows], x[members[base]]
            grid = overlap(view.grid, max(part.min() for part in both), min(part.max() for part in both))
            if row is not settings[base] and len(grid):

                def gap(x: Floats, order: int, row: Table = row) -> Floats:
                    return self._rows(row, x, order) - self._rows(settings[base], x, order)

                between = View(LinearTrend(gap, self.fit.linear), grid, view.kind, self._bands)
                differences.append(between.difference(row.cells(column)[0], settings[base].cells(column)[0]))
        return differences
