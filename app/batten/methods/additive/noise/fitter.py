"""A model of terms under its noise."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from batten.design.frame.model_frame import ModelFrame
from batten.errors import DataError
from batten.families.likelihood import Likelihood
from batten.inference.noise.smoothness import rougher_terms
from batten.methods.additive.fit import FittedAdditive, fit_independent, fitted
from batten.methods.additive.model import AdditiveModel, TermSubset
from batten.methods.additive.noise.basis import TermsBasis, chooses_smoothness, coefficients_of, penalties_of
from batten.methods.additive.noise.checks import NoiseAllowance
from batten.methods.additive.request import StepwiseSpec, TermsRequest
from batten.methods.additive.stepwise import select_terms
from batten.methods.additive.terms_fit import TermsFit
from batten.methods.noise.covariance import Covariance, Estimator, covariance_of
from batten.methods.noise.dependence import ASTRAY
from batten.methods.noise.fitting import CurveFitter
from batten.methods.noise.generalised import CurveBasis, GeneralisedFit
from batten.methods.noise.search import NoiseSearch
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.firth import firth_rows


@dataclass
class TermsFitter(CurveFitter[FittedAdditive]):
    """The noise is read from the terms that a selection keeps without it. Then the selection is made again."""

    request: TermsRequest
    model: AdditiveModel
    stepwise: StepwiseSpec | None
    _subset: TermSubset = field(init=False)

    def _model(self, frame: ModelFrame) -> AdditiveModel:
        same = frame.likelihood is self.model.subsample.likelihood
        model = copy(self.model) if same else self.model.given(frame.likelihood)
        model.frame = frame
        return model

    def textbook(self, frame: ModelFrame) -> FittedAdditive:
        fit = fit_independent(self._model(frame), self.stepwise)
        self._subset = tuple(fit.chosen.spans)
        return fit

    def fit(self, frame: ModelFrame) -> FittedAdditive:
        model = self._model(frame)
        return fitted(model, model.fit(self._subset))

    def like(self, fit: GeneralisedFit, frame: ModelFrame) -> FittedAdditive:
        model = self._model(frame).holding(fit.fit.detail[1])
        return fitted(model, model.fit(self._subset))

    def basis(self, frame: ModelFrame, df: float) -> CurveBasis | None:
        if self.model.eliminated and self.request.noise.columns:
            raise DataError(
                "A 'correlation' or a 'subject' cannot go with a random term of so many levels. Leave out one of them: "
                "a 'subject' alone allows for all that its rows share."
            )
        return None if self.model.eliminated else TermsBasis(self._model(frame), self._subset)

    def firth(self, frame: ModelFrame, separated: FittedAdditive) -> Likelihood:
        penalties = penalties_of(separated.model, separated.chosen)
        return firth_rows(self.model.columns.take(penalties.places[penalties.total == 0]), frame.likelihood)

    def under(self, search: NoiseSearch) -> FittedAdditive:
        noise, frame, textbook = search.noise, search.frame, cast(FittedAdditive, search.textbook)
        if not noise.found:
            textbook.noise = noise
            return allowing_for_smoothness_of(textbook)
        pilot, steps = search.generalised, textbook.stepwise
        chosen = cast(FittedAdditive, search.independent).chosen if pilot is None else pilot.fit.detail[1]
        if self.stepwise is not None:
            model = cast(FittedAdditive, search.independent).model if pilot is None else pilot.fit.detail[0]
            subset, steps = select_terms(model, self.stepwise)
            if subset != self._subset:
                self._subset, chosen = subset, model.fit(subset)
                textbook = fitted(textbook.model, textbook.model.fit(subset))
        spec, free = self.request.noise, chooses_smoothness(chosen)
        search.noise = noise = replace(noise, weighs=free or spec.spread == "varying")
        follows, whitens = (spec.pins or free) and not noise.marginal, bool(free or spec.columns) and noise.dependent
        if follows:
            fit, unit = self._following(search, chosen, whitens), noise.unit
            if (
                noise.spread
                and spec.spread == "auto"
                and len(self._subset) > 1
                and self._weights_mislead(fit, textbook)
            ):
                search.noise = noise = replace(noise, weighs=False)
                fit = self._following(search, chosen, whitens)
        else:
            model = textbook.model.holding(chosen)
            fit, unit = fitted(model, model.fit(self._subset)) if free else textbook, 1.0
        fit = replace(fit, stepwise=steps, noise=noise, unit=unit)
        fit.frame = replace(frame, warnings=fit.frame.warnings)
        if (
            not (noise.dependent or noise.survey or noise.tempered or (noise.spread and not follows))
            or self.model.eliminated
        ):
            return allowing_for_smoothness_of(fit)
        own, dependence = fit.model.subsample.likelihood, noise.dependence if follows and whitens else None
        b, penalties = coefficients_of(fit.model, fit.chosen), penalties_of(fit.model, fit.chosen)
        found = covariance_of(
            search, Estimator(self.model.columns, own, fit.own_checks.eta, b, penalties, dependence), unit
        )
        return with_covariance(fit, found)

    def _weights_mislead(self, fit: FittedAdditive, textbook: FittedAdditive) -> bool:
        """Where effects do not add, as when they grow with the fit, weights would give those of the quietest rows."""
        if self.model.eliminated:
            return False
        ordinary = textbook.model.holding(fit.chosen).fit(self._subset).linear.deviance
        return textbook.frame.subsample().likelihood.deviance(fit.own_checks.eta) > ASTRAY * ordinary

    def _following(self, search: NoiseSearch, chosen: TermsFit, whitens: bool) -> FittedAdditive:
        """The fit under the noise: the pilot's, unless that has other terms or weights."""
        noise, pilot = search.noise, search.generalised
        frame = search.frame.given(weighted := noise.weighted(search.frame.likelihood))
        if pilot is None or not whitens:
            known = cast(FittedAdditive, search.independent)
            return (
                known
                if pilot is None and known.chosen is chosen and (noise.weighs or not noise.spread)
                else self.fit(frame)
            )
        if pilot.fit.detail[1] is not chosen or (noise.spread and not noise.weighs):
            pilot = replace(pilot, basis=TermsBasis(self._model(search.frame), self._subset).like(pilot.basis))
            pilot = pilot.on(pilot.working_rows(weighted, noise.arrangement), noise.dependence).converged(weighted)[0]
        model = copy(pilot.fit.detail[0])
        model.frame, model.subsample = frame, frame
        return fitted(model, pilot.fit.detail[1])


def with_covariance(fit: FittedAdditive, found: Covariance) -> FittedAdditive:
    root = np.zeros((len(found.root), len(fit.chosen.columns)))
    root[:, fit.chosen.linear.kept] = found.root
    return allowing(fit, NoiseAllowance(root, True, fit.noise is not None and fit.noise.dependent), found.stretch)


def allowing_for_smoothness_of(fit: FittedAdditive) -> FittedAdditive:
    chosen, sigma = fit.chosen, fit.bands(fit.frame.family).sigma
    if chosen.smoothing is None or chosen.free is None or not sigma > 0:
        return fit
    problem, each, free = chosen.smoothing.problem, chosen.free.penalties, chosen.smoothing.free
    p, point = len(problem.lift), chosen.free.point
    each, free = each[:, :p], free & each[:, :p].any(axis=1)
    if chosen.effects:
        # Eliminated effects leave the other coefficients a quadratic of their own.
        inverse, s = np.linalg.inv(chosen.free.root[:p, :p]), each.sum(axis=0)
        point = Expansion(
            point.b[:p], chosen.free.objective - s @ point.b[:p] ** 2, s * point.b[:p], inverse @ inverse.T - np.diag(s)
        )
    worth, has_scale = problem.family.worth(problem.n), problem.family.has_scale
    moves, stretch = rougher_terms(point, each[~free].sum(axis=0), each[free], worth, has_scale)
    root: Any = np.linalg.qr(np.vstack([chosen.linear.root, moves @ problem.lift / sigma]), mode="r")
    return allowing(fit, NoiseAllowance(root), stretch)


def allowing(fit: FittedAdditive, allowance: NoiseAllowance, stretch: float) -> FittedAdditive:
    fit.allowance, fit.stretch = allowance, stretch
    fit.predictor = replace(fit.predictor, linear=replace(fit.predictor.linear, root=allowance.root))
    return fit
