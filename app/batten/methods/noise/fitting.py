"""A curve's fit under the noise that a request asks for."""

from abc import abstractmethod
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from batten.design.frame.model_frame import ModelFrame
from batten.errors import quoted
from batten.families.likelihood import Likelihood
from batten.inference.noise.row_noise import RowNoise
from batten.inference.noise.survey import survey_weights
from batten.inference.request import CurveRequest
from batten.methods.curves import FittedCurve
from batten.methods.noise.dependence import ignored_series
from batten.methods.noise.finding import find_noise
from batten.methods.noise.pilot import Pilot
from batten.methods.noise.search import NoiseSearch

Fitted = TypeVar("Fitted", bound=FittedCurve)


class CurveFitter(Pilot, Generic[Fitted]):
    request: CurveRequest

    @abstractmethod
    def textbook(self, frame: ModelFrame) -> Fitted: ...

    @abstractmethod
    def under(self, search: NoiseSearch) -> Fitted:
        """The fit that was asked for, with its covariance under the noise."""

    @abstractmethod
    def firth(self, frame: ModelFrame, separated: Fitted) -> Likelihood:
        """Rows with the prior of the model's unpenalised part. A penalty keeps the rest finite."""

    def run(self, frame: ModelFrame) -> Fitted:
        if self.request.noise.plain:
            return self.textbook(frame)
        survey = survey_weights(frame, self.request)
        fit, finite = self._attempt(frame, survey), False
        if (separated := fit.frame.warned("separation")) and (rows := self._with_prior(frame, fit)):
            # Rows on either side of a step look like a series, and a stretch of zeros as if it had no spread.
            noise, calm = self.request.noise, {"correlation": "none", "spread": "constant"}
            calm = {part: value for part, value in calm.items() if getattr(noise, part) == "auto"}
            self.request = self.request.model_copy(update={"noise": noise.model_copy(update=calm)})
            fit, finite = self._attempt(frame.given(rows), survey), True
        frame.warnings[:] = [one for one in fit.frame.warnings if one.code != "separation"]
        if separated:
            frame.warn_separation(finite)
        if finite or (fit.noise is not None and fit.noise.found):
            return replace(fit, frame=frame, deviance=max(frame.likelihood.deviance(fit.eta), 0.0))
        fit.frame = frame
        return fit

    def _with_prior(self, frame: ModelFrame, fit: Fitted) -> Likelihood | None:
        """The prior counts against the weights that the noise gives. None if rounding swallows it."""
        own, (low, high) = frame.likelihood, frame.family.bounds
        weighted = (fit.noise or RowNoise()).weighted(own)
        if not low < weighted.mean < high:
            return None
        rows = self.firth(frame.given(weighted), fit)
        return (
            own.family.likelihood(rows.y, rows.w * own.w / weighted.w, own.offset) if low < rows.mean < high else None
        )

    def search(self, start: NoiseSearch, survey: bool) -> NoiseSearch:
        return find_noise(start, survey)

    def _attempt(self, frame: ModelFrame, survey: bool) -> Fitted:
        fit = self.under(search := self.search(NoiseSearch(self, frame, self.request), survey))
        if self.chooses and (ignored := ignored_series(search)) is not None:
            fit.frame.warn(
                "autocorrelation",
                f"Neighbouring rows along {quoted(ignored)} move together, and 'noise' says to ignore that. The curve "
                "follows the noise, and its band is too narrow.",
            )
        if not search.converged:
            fit.frame.warn("not-converged", "The fit under correlated noise stopped before it converged.")
        return fit


def lack_of_fit(search: NoiseSearch) -> float:
    """How much wider the rows lie about a curve that is too stiff than about the pilot. As in the textbook, that counts
    as noise."""
    own, pilot, textbook = search.frame.likelihood, search.checks.residuals, search.textbook
    if not (own.family.has_scale or search.noise.dispersed) or textbook is search.independent:
        return 1.0
    both = [replace(one, likelihood=own).raw for one in (textbook.residuals.in_table_order().residuals, pilot)]
    ratio = (both[0] @ both[0] / np.float64(textbook.residual_df)) / (both[1] @ both[1] / (len(own.y) - pilot.df))
    return float(ratio) if 1 < ratio < np.inf else 1.0
