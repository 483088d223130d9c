"""What the methods that fit a curve with a band share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from batten.caching import cached_property
from batten.data.table import Table
from batten.families.family import Family
from batten.figures.drawn import Drawing
from batten.inference.answers import BandedCurve
from batten.inference.bands import Bands, Noise
from batten.inference.diagnostics import ResidualChecks
from batten.inference.request import CurveRequest
from batten.methods.method import Fit, Report
from batten.models.equation import Equation
from batten.models.predictors import BandedPredictor
from batten.results.curves import Iterations
from batten.solvers.glm.irls import IrlsOutcome, IrlsStep


@dataclass
class FittedCurve(Fit, ABC):
    residual_df: float
    outcome: IrlsOutcome | None = field(default=None, kw_only=True)

    @cached_property
    def sigma(self) -> float | None:
        if not self.frame.family.has_scale:
            return None
        return float(np.sqrt(self.deviance / self.residual_df)) if self.residual_df > 0 else np.nan

    def bands(self, family: Family, coverage: float = 0.95) -> Bands:
        if self.sigma is None:
            return Bands(family, 1.0, np.inf, coverage)
        return Bands(family, self.sigma, self.residual_df, coverage)

    @property
    @abstractmethod
    def residuals(self) -> ResidualChecks: ...

    def _examine(self) -> None:
        if not self.frame.warned("separation"):
            self.frame.warnings.extend(self.residuals.warnings)


class CurveReport(Report):
    fit: FittedCurve
    request: CurveRequest

    @cached_property
    def bands(self) -> Bands:
        return self.fit.bands(self.request.family, self.request.coverage)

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
    def equation(self) -> Equation:
        noise = Noise(self.bands.sigma, self.bands.residual_df, self.fit.frame.subsample().typical_weight)
        return Equation(self.predictor, noise, self.request.asked(self.reference))

    def _fields(self) -> dict[str, Any]:
        fit, request, banded, reference = self.fit, self.request, self.banded, self.reference
        rows, outcome = fit.frame.subsample(), fit.outcome
        curve = banded and banded.curve(request, rows.typical_weight)
        if banded and curve and reference and list(reference.types) == [self.predictor.along]:
            curve.contrast = self.bands.contrast(*banded.trend.against(banded.grid, float(reference.block[0, 0])))
        trace = {name: [getattr(step, name) for step in outcome.trace] for name in IrlsStep._fields} if outcome else {}
        return (banded.answers(request) if banded else {}) | {
            "df": fit.df,
            "deviance": fit.deviance,
            "sigma": fit.sigma,
            "coverage": request.coverage,
            "curve": curve,
            "iterations": outcome and Iterations(**trace, converged=outcome.status == "converged"),
            "diagnostics": fit.residuals.describe(rows.table, request.coverage) if request.diagnostics else None,
        }
