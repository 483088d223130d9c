"""The quick route of `fits/smoothing-spline/grouped`. Its fits are those of `fit_spline`."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import ColumnType, Table
from batten.design.frame.model_frame import ModelFrame
from batten.design.rounding import varies
from batten.errors import Notice
from batten.inference.curves import SmoothingCurve
from batten.inference.diagnostics import ResidualChecks, warnings_of
from batten.inference.grouped_residuals import GroupChecks
from batten.inference.noise.grouped import with_candidates, with_evidence
from batten.inference.noise.row_noise import RowNoise
from batten.inference.noise.smoothness import Rougher, rougher_splines
from batten.inference.residuals import UNTESTED, Residuals
from batten.inference.stuck import long_run, may_be_stuck, one_value
from batten.limits import MAGNITUDE
from batten.methods.smoothing_spline.fit import FittedSpline
from batten.methods.smoothing_spline.fitter import widened_by
from batten.methods.smoothing_spline.grouped_curves import curves_of
from batten.methods.smoothing_spline.request import SmoothingSplineRequest
from batten.models.predictors import CurvePredictor
from batten.results.common import Rows
from batten.solvers.spline.grouped import GroupedSplines
from batten.solvers.spline.smoother import Knots
from batten.solvers.spline.smoothness import Profile

_FEWEST_ROWS, _MOST_ROWS = 8, 5_000
_NO_PARTS = RowNoise()
_OTHER_FIELDS = "df", "lambda_", "offset", "event", "reference", "inverse", "difference"


def _suits(request: SmoothingSplineRequest, table: Table) -> bool:
    plain = all(getattr(request, name) is None for name in _OTHER_FIELDS) and request.select != "loocv"
    more = request.features or request.diagnostics or request.log_axes or request.noise.pins
    numbers = all(table.types[name] == "number" for name in (request.y, request.weights or request.y))
    return plain and not more and request.family.least_squares and numbers and request.y != request.x in table.slots


def fit_many(request: SmoothingSplineRequest, table: Table, bounds: Ints) -> dict[int, FittedSpline]:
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
    chosen &= ~with_candidates(request, table, bounds)
    chosen &= varies(np.minimum.reduceat(x, starts), np.maximum.reduceat(x, starts))
    if not chosen.any():
        return {}
    if not chosen.all():
        x, y, w = (values[np.repeat(chosen, sizes)] for values in (x, y, w))
    fits = GroupedSplines(x, y, w, np.append(0, np.cumsum(sizes[chosen])), request.select or "reml")
    kind, places = table.types[request.x], np.flatnonzero(chosen).tolist()
    checks = GroupChecks(fits)
    warnings = {k: warnings_of([request.x], *tests, UNTESTED) for k, tests in checks.suspects().items()}
    plain = fits.ordinary & ~with_evidence(request, fits, checks, kind != "number")
    plain[_stuck(request, fits, kind)] = False
    batch = _Batch(request, fits, np.flatnonzero(plain), kind)
    return {places[k]: OneOfMany(batch, k, warnings.get(k, [])) for k in batch.groups.tolist()}


def _stuck(request: SmoothingSplineRequest, fits: GroupedSplines, kind: ColumnType) -> list[int]:
    def is_stuck(own: slice) -> Notice | None:
        y, family = fits.y[own], request.family
        return one_value(y, family) or long_run(y, family, request.x, fits.x[own], kind)

    return [k for k in np.flatnonzero(may_be_stuck(fits.y, fits.rows.bounds)).tolist() if is_stuck(fits.rows.of(k))]


@dataclass
class _Batch:
    """What is worked out for all its `groups` when one first wants it."""

    request: SmoothingSplineRequest
    fits: GroupedSplines
    groups: Ints
    kind: ColumnType

    @cached_property
    def rougher(self) -> Floats | None:
        """As in `allowing_for_smoothness`: a row of log λ and one of df."""
        if self.request.noise.plain or self.request.criterion != "reml":
            return None
        found = np.full((2, len(self.fits.n)), np.nan)
        for own, rho, df, value in self.fits.profiles(self.groups):
            found[:, own] = rougher_splines(rho, df, value, self.fits.lam[own])
        return found

    @cached_property
    def curves(self) -> dict[int, Floats]:
        if self.request.band != "bayesian":
            return {}
        rougher = None if self.rougher is None else np.exp(self.rougher[0])
        return curves_of(self.fits, self.groups, self.kind, self.request.coverage, rougher)


class OneOfMany(FittedSpline):
    """Among many small groups a fit's objects cost more than its arithmetic, so each is made on demand."""

    def __init__(self, batch: _Batch, k: int, warnings: list[Notice]) -> None:
        request, fits = batch.request, batch.fits
        self._batch, self._request, self._fits, self._k, self._kind = batch, request, fits, k, batch.kind
        self.rows, self.warnings, self.sigma = Rows(used=int(fits.n[k]), dropped=0), warnings, float(fits.sigma[k])
        self.df, self.residual_df = float(fits.df[k]), float(fits.residual_df[k])
        self.deviance, self.loocv = float(fits.deviance[k]), float(fits.loocv[k])
        self.noise = None if request.noise.plain else _NO_PARTS

    @cached_property
    def frame(self) -> ModelFrame:  # type: ignore[override]
        fits, own, family = self._fits, self._fits.rows.of(self._k), self._request.family
        table = Table({self._request.x: self._kind}, fits.x[None, own], {})
        return ModelFrame(family, None, self.rows, self.warnings, table, family.likelihood(fits.y[own], fits.w[own]))

    @cached_property
    def _widened(self) -> tuple[SmoothingCurve, float]:
        trend = SmoothingCurve(self._fits.curve(self._k), float(self._fits.level[self._k]), False)
        if (rougher := self._batch.rougher) is None or np.isnan(rougher[0, self._k]):
            return trend, 1.0
        return widened_by(trend, Rougher(*rougher[:, self._k].tolist()), self.df, float(self._fits.sigma[self._k]))

    @property
    def curve_rows(self) -> Floats | None:
        """x, the mean, se, lower and upper, if they can be had without a report."""
        return self._batch.curves.get(self._k)

    @cached_property
    def predictor(self) -> CurvePredictor:  # type: ignore[override]
        return CurvePredictor(self._request.x, self._kind, self._widened[0])

    @cached_property
    def stretch(self) -> float:  # type: ignore[override]
        return self._widened[1]

    @property
    def lam(self) -> float:
        return float(self._fits.lam[self._k])

    @property
    def knots(self) -> Knots:
        return self.predictor.knots

    def _own_residuals(self) -> ResidualChecks:
        fits, own = self._fits, self._fits.rows.of(self._k)
        eta, sigma = fits.y[own] - fits.residual[own], float(fits.sigma[self._k])
        return ResidualChecks(Residuals(self.frame.likelihood, eta, 1 - fits.slack[own], sigma, self.df), {})

    @cached_property
    def profile(self) -> Profile:  # type: ignore[override]
        return Profile(np.exp(self._fits.rho[self._k]), self._fits.scan_df[self._k], self._fits.scan_value[self._k])
