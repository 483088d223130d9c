"""The report of a regression spline adds its coefficients and its basis."""

from typing import Any, ClassVar

import numpy as np

from batten.design.terms.curve import CurveTerm
from batten.figures.drawn import Drawing
from batten.methods.additive.cox.report import CoxReport
from batten.methods.additive.cox.result import CoxSplineFit
from batten.methods.additive.report import AdditiveReport
from batten.methods.additive.result import AdditiveFit, RegressionSplineFit
from batten.methods.basis import basis_figures
from batten.results.common import Figure


class RegressionSplineReport(AdditiveReport):
    schema: ClassVar[type[AdditiveFit]] = RegressionSplineFit

    def _fields(self) -> dict[str, Any]:
        (term,), (centre,), linear = self.predictor.terms, self.predictor.centres, self.fit.chosen.linear
        shown = term.convert(linear.coefficients[1:]) * (1 if linear.kept.all() else np.nan)
        return super()._fields() | {
            "boundary": term.boundary if isinstance(term, CurveTerm) else [],
            "intercept": linear.coefficients[0] - centre @ linear.coefficients[1:] + shown[0],
            "coefficients": dict(zip(term.names, shown[1:].tolist(), strict=True)),
        }

    def drawing(self) -> Drawing:
        return super().drawing()._replace(knots=self.result.terms[0].knots)

    def figures(self) -> dict[str, Figure]:
        return super().figures() | basis_figures(self.predictor.terms[0], self.fit.model.subsample.table)


class CoxSplineReport(RegressionSplineReport, CoxReport):
    schema = CoxSplineFit
