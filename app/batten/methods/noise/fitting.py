"""A curve's fit under the noise that a request asks for."""

from abc import abstractmethod
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from batten.design.frame.model_frame import ModelFrame
from batten.families.likelihood import Likelihood
from batten.inference.noise.survey import survey_weights
from batten.inference.request import CurveRequest
from batten.methods.curves import FittedCurve
from batten.methods.noise.search import NoiseSearch, Pilot

Fitted = TypeVar("Fitted", bound=FittedCurve)


class CurveFitter(Pilot, Generic[Fitted]):
    request: CurveRequest

    @abstractmethod
    def textbook(self, frame: ModelFrame) -> Fitted:
        """The fit that was asked for, to independent rows."""

    @abstractmethod
    def is_pilot(self, textbook: Fitted) -> bool: ...

    @abstractmethod
    def under(self, search: NoiseSearch, textbook: Fitted) -> Fitted:
        """The fit that was asked for, with its covariance under the noise."""

    @abstractmethod
    def firth(self, frame: ModelFrame, separated: Fitted) -> Likelihood:
        """Rows whose ordinary fit is Firth's."""

    def run(self, frame: ModelFrame) -> Fitted:
        if self.request.noise.plain:
            return self.textbook(frame)
        survey = survey_weights(frame, self.request)
        fit = self._attempt(frame, survey)
        if separated := fit.frame.warned("separation"):
            own, noise = frame.likelihood, fit.noise
            assert noise is not None
            # Rows on either side of a step look like a series.
            if self.request.noise.correlation == "auto":
                calm = self.request.noise.model_copy(update={"correlation": "none"})
                self.request = self.request.model_copy(update={"noise": calm})
            rows = self.firth(frame.given(noise.weighted(own)), fit)
            fit = self._attempt(
                frame.given(own.family.likelihood(rows.y, rows.w * noise.unit * noise.relative, own.offset)), survey
            )
        frame.warnings[:] = [one for one in fit.frame.warnings if one.code != "separation"]
        if separated:
            frame.warn_separation(finite=True)
        assert fit.noise is not None
        if not (separated or fit.noise.found):
            vars(fit)["frame"] = frame
            return fit
        residuals = fit.residuals.in_table_order().residuals
        return replace(fit, frame=frame, deviance=max(frame.likelihood.deviance(residuals.eta), 0.0))

    def _attempt(self, frame: ModelFrame, survey: bool) -> Fitted:
        textbook = self.textbook(frame.given(frame.likelihood))
        search = NoiseSearch(self, frame, self.request, textbook, self.is_pilot(textbook)).run(survey)
        fit = self.under(search, textbook)
        if not search.converged:
            fit.frame.warn("not-converged", "The fit under correlated noise stopped before it converged.")
        return fit


def lack_of_fit(search: NoiseSearch, textbook: FittedCurve) -> float:
    """How much wider the rows lie about a curve that is too stiff than about the pilot. As in the textbook, that counts
    as noise."""
    own, pilot = search.frame.likelihood, search.checks.residuals
    if not (own.family.has_scale or search.noise.dispersed) or textbook is search.independent:
        return 1.0
    both = [replace(one, likelihood=own).raw for one in (textbook.residuals.in_table_order().residuals, pilot)]
    ratio = (both[0] @ both[0] / np.float64(textbook.residual_df)) / (both[1] @ both[1] / (len(own.y) - pilot.df))
    return float(ratio) if 1 < ratio < np.inf else 1.0
