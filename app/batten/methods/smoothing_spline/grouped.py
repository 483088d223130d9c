"""The quick route of `fits/smoothing-spline/grouped`. Its results are those of `smoothing_spline.fit`."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import Cell, ColumnType, Table, cells
from batten.design.frame.new_rows import NewRows
from batten.errors import Notice
from batten.figures.drawn import Scatter
from batten.inference.answers import BandedCurve
from batten.inference.bands import Bands, Noise, drawing_grid
from batten.inference.curves import SmoothingCurve
from batten.inference.diagnostics import warnings_of
from batten.inference.grouped_residuals import suspects
from batten.inference.residuals import UNTESTED
from batten.limits import MAGNITUDE
from batten.methods.method import Fitted, GroupFit
from batten.methods.smoothing_spline.fit import SmoothingSplineRequest, criterion_curve
from batten.models.equation import Equation
from batten.models.predicting import predict
from batten.models.predictors import CurvePredictor
from batten.results.common import Rows
from batten.results.curves import SmoothingSplineFit
from batten.results.groups import GroupSummary
from batten.solvers.spline.grouped import GroupedSplines
from batten.solvers.spline.smoothness import Profile

_FEWEST_ROWS, _MOST_ROWS = 8, 5_000
_OTHER_FIELDS = "df", "lambda_", "offset", "event", "reference", "inverse", "difference"


def _suits(request: SmoothingSplineRequest, table: Table) -> bool:
    plain = all(getattr(request, name) is None for name in _OTHER_FIELDS) and request.select != "loocv"
    more = request.features or request.diagnostics or request.log_axes
    numbers = all(table.types[name] == "number" for name in (request.y, request.weights or request.y))
    return (
        plain
        and not more
        and request.family == "gaussian"
        and numbers
        and request.x in table.slots
        and request.x != request.y
    )


def fit_many(request: SmoothingSplineRequest, table: Table, bounds: Ints) -> dict[int, GroupFit]:
    """The groups lie between `bounds`. Those that it leaves out are for the plain route."""
    if not _suits(request, table):
        return {}
    x, y, sizes = table.numbers(request.x), table.numbers(request.y), np.diff(bounds)
    w = np.ones(table.rows) if request.weights is None else table.numbers(request.weights)
    starts = bounds[:-1]
    chosen = (sizes >= _FEWEST_ROWS) & (sizes <= _MOST_ROWS) & (np.minimum.reduceat(w, starts) > 0)
    for values in x, y, w:
        # NaN fails these too.
        size = np.maximum.reduceat(np.abs(values), starts)
        chosen &= (size < MAGNITUDE**0.5) & (size > MAGNITUDE**-0.5)
    chosen &= np.maximum.reduceat(x, starts) > np.minimum.reduceat(x, starts)
    if not chosen.any():
        return {}
    if not chosen.all():
        x, y, w = (values[np.repeat(chosen, sizes)] for values in (x, y, w))
    fits = GroupedSplines(x, y, w, np.append(0, np.cumsum(sizes[chosen])), request.select or "reml")
    new, kind, places = request.new_rows(table, [request.x]), table.types[request.x], np.flatnonzero(chosen).tolist()
    warnings = {k: warnings_of([request.x], *checks, UNTESTED) for k, checks in suspects(fits).items()}
    return {
        places[k]: _OneOfMany(request, fits, k, kind, new, warnings.get(k, []))
        for k in np.flatnonzero(fits.ordinary).tolist()
    }


@dataclass
class _OneOfMany(GroupFit):
    request: SmoothingSplineRequest
    fits: GroupedSplines
    k: int
    kind: ColumnType
    new: NewRows | None
    warnings: list[Notice]

    def _bands(self) -> Bands:
        fits, k = self.fits, self.k
        return Bands("gaussian", float(fits.sigma[k]), float(fits.residual_df[k]), self.request.coverage)

    def _trend(self) -> SmoothingCurve:
        return SmoothingCurve(
            self.fits.curve(self.k), float(self.fits.level[self.k]), self.request.band == "frequentist"
        )

    def _grid(self) -> Floats:
        return drawing_grid(self.fits.knot_x[self.fits.knots.of(self.k)], self.kind, float(self.fits.df[self.k]))

    def summary(self) -> GroupSummary:
        fits, k, asked = self.fits, self.k, self.new and self.fitted(drawn=False).result
        return GroupSummary(
            rows=Rows(used=int(fits.n[k]), dropped=0),
            df=float(fits.df[k]),
            deviance=float(fits.deviance[k]),
            sigma=float(fits.sigma[k]),
            warnings=asked.warnings if asked else self.warnings,
            predictions=asked and asked.predictions,
        )

    def curve(self) -> tuple[list[Cell], Floats]:
        mean, variance = self._trend().estimate(grid := self._grid())
        return cells(grid, self.kind), np.array([mean, *self._bands().around(mean, variance)])

    def fitted(self, drawn: bool) -> Fitted:
        request, fits, k, kind, trend, bands = self.request, self.fits, self.k, self.kind, self._trend(), self._bands()
        rows, n, lam, df = fits.rows.of(k), int(fits.n[k]), float(fits.lam[k]), float(fits.df[k])
        weight = 1.0 if request.weights is None else float(np.median(fits.w[rows]))
        noise = Noise(bands.sigma, bands.residual_df, weight)
        equation = Equation(CurvePredictor(request.x, kind, trend), noise, request.asked(None))
        extrapolated: list[Notice] = []
        predictions = self.new and predict(equation, self.new, "gaussian", extrapolated)
        result = SmoothingSplineFit(
            family="gaussian",
            rows=Rows(used=n, dropped=0),
            warnings=[*extrapolated, *self.warnings],
            predictions=predictions,
            df=df,
            lambda_=lam,
            lambda_raw=lam * fits.span[k] ** 3,
            distinct=int(fits.m[k]),
            deviance=fits.deviance[k],
            sigma=bands.sigma,
            gcv=n * fits.deviance[k] / bands.residual_df**2,
            loocv=fits.loocv[k],
            coverage=request.coverage,
            band=request.band,
            curve=None,
        )
        if not drawn:
            return Fitted(result, equation, df=df)
        view = BandedCurve(trend, self._grid(), kind, bands)
        profile = Profile(np.exp(fits.rho[k]), fits.scan_df[k], fits.scan_value[k])
        result.curve, result.criterion = view.curve(request, weight), criterion_curve(fits.criterion, profile)
        scatter = Scatter(request.x, request.y, kind, fits.x[rows], fits.y[rows])
        return Fitted(result, equation, scatter, course=view.course, df=df)
