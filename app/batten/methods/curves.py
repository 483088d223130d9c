"""What the methods that fit a curve with a band share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.digits import rough
from batten.errors import Notice
from batten.families.family import Family
from batten.figures.drawn import Drawing
from batten.inference.answers import BandedCurve
from batten.inference.bands import Bands, Noise
from batten.inference.centiles.check import misses
from batten.inference.diagnostics import UNEXPLAINED, ResidualChecks
from batten.inference.noise.row_noise import RowNoise
from batten.inference.noise.scatter import NewScatter, quantiles_unless_normal
from batten.inference.request import CurveRequest
from batten.inference.stuck import can_stick, long_run, one_value
from batten.methods.centiles import FittedCentiles, centile_lines, fit_centiles
from batten.methods.method import Fit, Report
from batten.models.equation import Equation
from batten.models.predictors import BandedPredictor
from batten.results.common import NoiseUsed
from batten.results.curves import Iterations
from batten.solvers.glm.irls import IrlsOutcome, IrlsStep


@dataclass
class FittedCurve(Fit, ABC):
    """With no `noise` it is the textbook's. Its weights are on a scale of the rows' own over `unit`. `stretch` is as in
    `Bands`."""

    residual_df: float
    outcome: IrlsOutcome | None = field(default=None, kw_only=True)
    noise: RowNoise | None = field(default=None, kw_only=True)
    unit: float = field(default=1.0, kw_only=True)
    stretch: float = field(default=1.0, kw_only=True)

    @property
    def _found(self) -> RowNoise | None:
        return self.noise if self.noise is not None and self.noise.found else None

    @property
    def noise_used(self) -> NoiseUsed:
        return NoiseUsed() if self.noise is None else self.noise.used

    @property
    def subject_codes(self) -> Ints | None:
        return None if self.noise is None or self.noise.subjects is None else self.noise.subjects.codes

    @cached_property
    def sigma(self) -> float | None:
        if not self.frame.family.has_scale:
            return None
        if noise := self._found:
            return float(np.sqrt(noise.scale))
        if not self.residual_df > 0:
            return np.nan
        family, n = self.frame.family, self.rows.used
        if family.scale_by_likelihood:
            spare = self.residual_df + (family.worth(n) - n)
            return self._unless_rounding(float(np.sqrt(self.deviance / spare))) if spare > 0 else np.nan
        return float(np.sqrt(np.mean(self.frame.subsample().likelihood.pearson(self.eta) ** 2) * n / self.residual_df))

    def _unless_rounding(self, sigma: float) -> float:
        """A response with one value has no spread."""
        y = self.frame.subsample().likelihood.y
        return 0.0 if sigma < 1e-12 * abs(y[0]) and y.min() == y.max() else sigma

    def bands(self, family: Family, coverage: float = 0.95) -> Bands:
        sigma, df = (1.0, np.inf) if self.sigma is None else (self.sigma, self.residual_df)
        if noise := self._found:
            sigma, df = float(np.sqrt(noise.scale / self.unit)), self.residual_df if noise.dispersed else df
            df = df if noise.subjects is None else min(df, noise.count - 1)
        return Bands(family, sigma, df, coverage, stretch=self.stretch)

    @cached_property
    def scatter(self) -> NewScatter:
        if self.noise is None:
            return NewScatter()
        if not self.frame.family.least_squares:
            scale = (self.sigma or 1.0) ** 2
            share = self.frame.family.law_scale(scale) / scale if np.isfinite(scale) else 1.0
            return NewScatter(self.noise.spread, unit=self.unit * share)
        standard = replace(self.residuals.residuals, whitened=None).thinned().pearson
        quantiles = quantiles_unless_normal(standard) if self.residuals.residuals.informative else None
        return NewScatter(self.noise.spread, quantiles, bool(self.frame.subsample().likelihood.y.min() >= 0))

    def aic_at(self, eta: Floats, df: float) -> float:
        """Of a fit with that link and df, under this one's noise."""
        noise, own = self.noise or RowNoise(), self.frame.subsample().likelihood
        return noise.aic(own.family, len(eta), noise.misfit(own, eta), df)

    @property
    def noisy(self) -> bool:
        """Whether there may be noise beyond rounding: in the residuals, or in a fit that passes through the rows."""
        return self.residuals.residuals.informative or self.df > 8

    @property
    def grouped_by(self) -> list[str]:
        """The model's own columns of labels."""
        return []

    def order_by(self, column: str) -> Ints | None:
        """Of the rows, if it is at hand."""
        return None

    @abstractmethod
    def _own_residuals(self) -> ResidualChecks:
        """As if the rows were independent, with the weights of the fit."""

    @cached_property
    def residuals(self) -> ResidualChecks:
        own = self._own_residuals()
        if noise := self._found:
            return noise.checks(own, self.frame.subsample().likelihood)
        return own

    @property
    def leverage(self) -> Floats:
        return np.nan_to_num(self.residuals.in_table_order().residuals.leverage).clip(1e-300, 1)

    def _stuck(self) -> Notice | None:
        rows, columns = self.frame.subsample(), self.predictor.columns
        y, family = rows.likelihood.y, rows.family
        if not can_stick(family):
            return None
        found = one_value(y, family)
        if found or len(columns) != 1 or (order := self.order_by(along := columns[0])) is None:
            return found
        return long_run(y, family, along, rows.table.numbers(along), rows.table.types[along], order)

    @property
    def _interpolates(self) -> bool:
        """A rule that chooses to pass through many rows has its own warning, and may be right that they are exact."""
        if not self.frame.family.has_scale or self.rows.used - self.df > 1 - 1e-6:
            return False
        return not (self.frame.warned("at-boundary") and self.rows.used > 8)

    def _examine(self) -> None:
        if self._interpolates:
            message = (
                f"With a df of {rough(self.df)} for {self.rows.used:,} rows, the fit passes through them, or all but. "
                "Nothing is left to measure the noise by, so its shape may be chance. Use a simpler model."
            )
            self.frame.warn("interpolates", message)
        if stuck := self._stuck():
            self.frame.warnings.insert(0, stuck)
        if not self.frame.warned("separation"):
            even = self.noise is not None and self.noise.even
            self.frame.warnings.extend(
                one for one in self.residuals.warnings if not (even and one.code == "uneven-spread")
            )


class CurveReport(Report):
    fit: FittedCurve
    request: CurveRequest

    @cached_property
    def bands(self) -> Bands:
        bands = self.fit.bands(self.fit.frame.family, self.request.coverage)
        # The shape of the residuals takes a sort, which only a new observation's interval needs.
        wanted = "prediction" in self.request.intervals or self.request.save_as is not None
        trusted = not any(warning.code in (*UNEXPLAINED, "interpolates") for warning in self.fit.warnings)
        return replace(bands, trusted=trusted, scatter=self.fit.scatter if wanted else bands.scatter)

    @property
    @abstractmethod
    def predictor(self) -> BandedPredictor:
        """The fit's, with the derivatives and the kind of band that were asked for."""

    @property
    @abstractmethod
    def reference(self) -> Table | None: ...

    @property
    @abstractmethod
    def banded(self) -> BandedCurve | None: ...

    @abstractmethod
    def drawing(self) -> Drawing: ...

    @property
    def drawn_alone(self) -> bool:
        """Whether it has figures that those of all the groups together would lack."""
        return self.banded is None

    @cached_property
    def centiles(self) -> FittedCentiles | None:
        if not (asked := self.request.centiles):
            return None
        fit = self.fit
        found = fit_centiles(asked, self.predictor, fit.frame.subsample(), fit.noise, fit.residuals.residuals, fit.df)
        self.warnings += misses(found.check)
        return found

    @cached_property
    def equation(self) -> Equation:
        bands, weight = self.bands, self.fit.frame.subsample().typical_weight
        fan = self.centiles.fan if self.centiles else None
        noise = Noise(bands.sigma, bands.residual_df, weight, bands.scatter, self.fit.noise_used, fan)
        asked = self.request.asked(self.reference)
        return self._with_risks(Equation(self.predictor, self.fit.frame.family, noise, asked))

    def _fields(self) -> dict[str, Any]:
        fit, request, banded, reference = self.fit, self.request, self.banded, self.reference
        rows, outcome = fit.frame.subsample(), fit.outcome
        curve = banded and banded.curve(request, rows.typical_weight)
        if banded and curve and reference and list(reference.types) == [self.predictor.along]:
            curve.contrast = self.bands.contrast(*banded.trend.against(banded.grid, float(reference.block[0, 0])))
        if banded and curve and self.centiles:
            curve.centiles = centile_lines(self.centiles, self.predictor, banded, rows.typical_weight)
        trace = {name: [getattr(step, name) for step in outcome.trace] for name in IrlsStep._fields} if outcome else {}
        return (banded.answers(request) if banded else {}) | {
            "df": fit.df,
            "deviance": fit.deviance,
            "sigma": fit.sigma,
            "coverage": request.coverage,
            "curve": curve,
            "centile_check": self.centiles and self.centiles.check,
            "iterations": outcome and Iterations(**trace, converged=outcome.status == "converged"),
            "diagnostics": fit.residuals.describe(rows.table, request.coverage) if request.diagnostics else None,
        }
