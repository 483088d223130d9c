"""The quick route of `fits/smoothing-spline/grouped`. Its results are those of `smoothing_spline.fit`."""

import numpy as np

from batten.arrays import Ints
from batten.core.many_checks import suspects
from batten.core.many_splines import ManySplines
from batten.core.residuals import UNTESTED
from batten.core.smoother import Knots, Smoother
from batten.core.smoothness import Profile
from batten.core.spline_curve import SplineCurve
from batten.core.trend import SplineTrend
from batten.errors import Notice
from batten.limits import MAGNITUDE
from batten.methods.answers import View
from batten.methods.bands import Bands, drawing_grid
from batten.methods.diagnostics import warnings_of
from batten.methods.new_rows import NewRows
from batten.methods.predicting import predict
from batten.methods.smoothing_spline import SmoothingSplineRequest, criterion_curve
from batten.results.common import Rows
from batten.results.curves import SmoothingSplineFit
from batten.results.equation import Equation, Noise
from batten.results.fitted import Fitted, Scatter
from batten.results.predictors import CurvePredictor
from batten.table.model import Table

_FEWEST_ROWS, _MOST_ROWS = 8, 5_000
_OTHER_FIELDS = "df", "lambda_", "offset", "event", "reference", "inverse", "difference"


def _suits(request: SmoothingSplineRequest, table: Table) -> bool:
    plain = all(getattr(request, name) is None for name in _OTHER_FIELDS) and request.select != "loocv"
    more = request.intervals or request.derivative or request.features or request.diagnostics or request.log_axes
    numbers = all(table.types[name] == "number" for name in (request.y, request.weights or request.y))
    return (
        plain
        and not more
        and request.family == "gaussian"
        and numbers
        and request.x in table.slots
        and request.x != request.y
    )


def fit_many(request: SmoothingSplineRequest, table: Table, bounds: Ints, drawn: int) -> dict[int, Fitted]:
    """The groups lie between `bounds`. Those that it leaves out are for the plain route. Only the first `drawn` get
    their `curve` and `criterion`."""
    if not _suits(request, table):
        return {}
    x, y, sizes = table.numbers(request.x), table.numbers(request.y), np.diff(bounds)
    w = np.ones(table.rows) if request.weights is None else table.numbers(request.weights)
    starts, chosen = (
        bounds[:-1],
        (sizes >= _FEWEST_ROWS) & (sizes <= _MOST_ROWS) & (np.minimum.reduceat(w, bounds[:-1]) > 0),
    )
    for values in x, y, w:
        # NaN fails these too.
        size = np.maximum.reduceat(np.abs(values), starts)
        chosen &= (size < MAGNITUDE**0.5) & (size > MAGNITUDE**-0.5)
    chosen &= np.maximum.reduceat(x, starts) > np.minimum.reduceat(x, starts)
    if not chosen.any():
        return {}
    rows, places = np.repeat(chosen, sizes), np.flatnonzero(chosen).tolist()
    fits = ManySplines(x[rows], y[rows], w[rows], np.append(0, np.cumsum(sizes[chosen])), request.select or "reml")
    new, checks = request.new_rows(table, [request.x]), suspects(fits)
    return {
        places[k]: _fitted(
            request,
            table,
            fits,
            k,
            warnings_of([request.x], *checks[k], UNTESTED) if k in checks else [],
            new,
            places[k] < drawn,
        )
        for k in np.flatnonzero(fits.ordinary).tolist()
    }


def _fitted(
    request: SmoothingSplineRequest,
    table: Table,
    fits: ManySplines,
    k: int,
    warnings: list[Notice],
    new: NewRows | None,
    drawn: bool,
) -> Fitted:
    rows, own, kind, n = fits.rows.of(k), fits.knots.of(k), table.types[request.x], int(fits.n[k])
    lam, df, spare, sigma = float(fits.lam[k]), float(fits.df[k]), float(fits.residual_df[k]), float(fits.sigma[k])
    knots = Knots(fits.knot_x[own], fits.gaps[own.start : own.stop + 1], fits.ties.bounds[own] - rows.start, n)
    spline = SplineCurve(Smoother(knots, fits.knot_w[own], fits.knot_y[own]), lam)
    trend, weight = SplineTrend(spline, float(fits.level[k]), request.band == "frequentist"), 1.0
    if request.weights is not None:
        weight = float(np.median(fits.w[rows]))
    equation = Equation(CurvePredictor(request.x, kind, trend), Noise(sigma, spare, weight), request.asked(None))
    extrapolated: list[Notice] = []
    predictions = new and predict(equation, new, "gaussian", extrapolated)
    result = SmoothingSplineFit(
        family="gaussian",
        rows=Rows(used=n, dropped=0),
        warnings=[*extrapolated, *warnings],
        predictions=predictions,
        df=df,
        lambda_=lam,
        lambda_raw=lam * fits.span[k] ** 3,
        distinct=len(knots.x),
        deviance=fits.deviance[k],
        sigma=sigma,
        gcv=n * fits.deviance[k] / spare**2,
        loocv=fits.loocv[k],
        coverage=request.coverage,
        band=request.band,
        curve=None,
    )
    if not drawn:
        return Fitted(result, equation, df=df)
    view = View(trend, drawing_grid(knots.x, kind, df), kind, Bands("gaussian", sigma, spare, request.coverage))
    profile = Profile(np.exp(fits.rho[k]), fits.scan_df[k], fits.scan_value[k])
    result.curve, result.criterion = view.curve(request, weight), criterion_curve(fits.criterion, profile)
    return Fitted(
        result, equation, Scatter(request.x, request.y, kind, fits.x[rows], fits.y[rows]), course=view.course, df=df
    )
