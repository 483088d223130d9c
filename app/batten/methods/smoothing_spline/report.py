"""The report of a smoothing spline."""

from dataclasses import replace
from typing import Any

import numpy as np

from batten.caching import cached_property
from batten.data.table import Table
from batten.errors import within
from batten.figures.drawn import Drawing, scatter_of
from batten.figures.together import figures_together
from batten.inference.answers import BandedCurve
from batten.inference.grids import drawing_grid
from batten.inference.request import read_values
from batten.inference.term_tests import curvature_test
from batten.methods.curves import CurveReport
from batten.methods.smoothing_spline.fit import FittedSpline
from batten.methods.smoothing_spline.request import SmoothingSplineRequest
from batten.methods.smoothing_spline.result import SmoothingSplineFit
from batten.models.predictors import CurvePredictor
from batten.results.common import Figure
from batten.results.curves import Comparison, CriterionCurve
from batten.solvers.spline.binned_search import fit_by_criterion
from batten.solvers.spline.problem import gcv
from batten.solvers.spline.smoothness import Criterion, Profile


class SplineReport(CurveReport):
    schema = SmoothingSplineFit
    fit: FittedSpline
    request: SmoothingSplineRequest

    @cached_property
    def predictor(self) -> CurvePredictor:
        own = self.fit.predictor
        return replace(own, trend=replace(own.trend, frequentist=True)) if self.request.band == "frequentist" else own

    @cached_property
    def reference(self) -> Table | None:
        if self.request.reference is None:
            return None
        row = read_values(self.request.reference, self.fit.frame.table, [self.request.x], "reference")
        self.warnings.extend(within("reference", caution) for caution in self.predictor.cautions(row))
        return row

    @cached_property
    def banded(self) -> BandedCurve:
        own = self.predictor
        grid = drawing_grid(self.fit.knots.x, own.kind, self.fit.df)
        return BandedCurve(own.trend, grid, own.kind, self.bands, rows=Table({own.along: own.kind}, grid[None], {}))

    def _fields(self) -> dict[str, Any]:
        fit, request, knots, lam = self.fit, self.request, self.fit.knots, self.fit.lam
        squares = request.family.least_squares
        return super()._fields() | {
            "lambda_": lam,
            "lambda_raw": float(lam * np.float64(knots.span) ** 3),
            "distinct": len(knots.x),
            "gcv": gcv(fit.deviance, knots.rows, fit.residual_df) if squares else None,
            "loocv": fit.loocv if squares else None,
            "band": request.band,
            "criterion": fit.profile and criterion_curve(request.select or "reml", fit.profile),
            "nonlinear": self._against_line() if request.features or request.reference else None,
        }

    def _against_line(self) -> Comparison:
        """The test is of REML's best curve, however this one was chosen."""
        problem, own = self.fit.problem, self.fit.frame.likelihood
        best = self.fit.solution if self.request.criterion == "reml" else fit_by_criterion(problem, "reml")[0]
        if best.lam == 0:
            best = problem.fit(problem.smoother.lambda_range()[0])
        line = problem.fit(np.inf)
        eta = np.empty(len(line.eta))
        eta[problem.order] = line.eta
        gain = (line.reml - best.reml) / (1 if own.family.has_scale else self.bands.sigma**2)
        p_value = self.fit.curvature() if self.fit.curvature else curvature_test(gain, 1)
        return Comparison(deviance=own.deviance(eta), aic=self.fit.aic_at(eta, 2.0), p_value=p_value)

    def drawing(self) -> Drawing:
        scatter = scatter_of(
            self.fit.frame, self.request, self.request.x, self.request.log_axes, self.fit.subject_codes
        )
        return Drawing(self.result, scatter, self.result.criterion)

    def figures(self) -> dict[str, Figure]:
        return figures_together([(None, self.drawing())])


def criterion_curve(name: Criterion, profile: Profile) -> CriterionCurve:
    # Near both ends of the scan the df has stopped moving, and those points would all be drawn in one place.
    log_df = np.log(profile.df)
    _, kept = np.unique(np.round(log_df / 0.004), return_index=True)
    kept.sort()
    lam, df, value = (array[kept].tolist() for array in (profile.lam, profile.df, profile.value))
    return CriterionCurve(name=name, df=df, lambdas=lam, values=value)
