"""The report of an additive model of classes."""

from typing import Any, ClassVar

from batten.caching import cached_property
from batten.design.terms.term import inputs_of
from batten.figures.times import with_times
from batten.inference.bands import Asked, Bands, Noise
from batten.methods.additive.asked_rows import TermsReport
from batten.methods.additive.average.classes import AverageChances
from batten.methods.additive.classes.chances import ChancesAlong
from batten.methods.additive.classes.figures import chances_figure
from batten.methods.additive.classes.fit import FittedClasses
from batten.methods.additive.classes.result import AdditiveClassFit
from batten.methods.additive.classes.terms import ClassTerms
from batten.methods.additive.coefficient_table import CUTS, class_coefficient_table, class_intercepts, rows_of
from batten.methods.additive.conditioning import Conditioning
from batten.methods.additive.ratios import require_stepped
from batten.methods.additive.request import AdditiveRequest
from batten.models.equation import Equation
from batten.results.common import Figure


class AdditiveClassReport(TermsReport):
    schema: ClassVar[type[AdditiveClassFit]] = AdditiveClassFit
    fit: FittedClasses
    request: AdditiveRequest

    @cached_property
    def equation(self) -> Equation:
        fit = self.fit
        noise = Noise(1.0, fit.noise.residual_df, fit.frame.typical_weight, used=fit.noise_used)
        return Equation(fit.predictor, fit.family, noise, Asked(self.request.coverage))

    @cached_property
    def _from(self) -> Conditioning:
        terms = self.fit.predictor.design.terms
        return Conditioning(self.request, self.fit.frame.table, terms, inputs_of(terms), self.warnings)

    @cached_property
    def _bands(self) -> Bands:
        return Bands(self.fit.family, 1.0, self.fit.noise.residual_df, self.request.coverage)

    @cached_property
    def averages(self) -> AverageChances | None:
        column = self._from.set_column
        return None if column is None else AverageChances.of(self.fit, self._from, self._bands, column)

    def _fields(self) -> dict[str, Any]:
        fit, view, bands, averages = self.fit, self._from, self._bands, self.averages
        along, described = view.set_column or view.along, ClassTerms(fit, bands, view)
        table = class_coefficient_table(fit, bands)
        require_stepped(self.request, view.table)
        curves = (averages or ChancesAlong(fit, view, bands)).curves()
        return {
            "formula": self._formula,
            "intercepts": None if fit.family.ordered else class_intercepts(table),
            "df": fit.df,
            "deviance": fit.deviance,
            "aic": fit.aic,
            "deviance_explained": 1 - fit.deviance / fit.frame.null_deviance,
            "coverage": bands.coverage,
            "along": along,
            "held": {name: view.held.cells(name)[0] for name in view.held.types if not averages},
            "averaged": averages and averages.described(),
            "curve": next((one for one in curves if one.column == along), None),
            "curves": curves,
            "terms": [described.describe(i, table) for i in fit.layout.spans],
            "coefficient_table": table if self.request.coefficient_table else None,
            "cuts": rows_of(table, CUTS) if fit.family.ordered else None,
            "proportional_odds": fit.odds,
            "added_cases": fit.solution.added or None,
        }

    def figures(self) -> dict[str, Figure]:
        """`chances:COLUMN` for each column. That of `along` is also `curve`."""
        table, figures = self.fit.frame.table, {}
        for curve in self.result.curves:
            timed = curve.column in table.times and not curve.categorical
            figure = chances_figure(curve, table.types[curve.column])
            figures[f"chances:{curve.column}"] = with_times(figure, "x" * timed)
        return figures | ({} if self.result.curve is None else {"curve": figures[f"chances:{self.result.along}"]})
