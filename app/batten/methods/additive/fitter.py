"""A model of terms under its noise."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.block_frame import observations
from batten.design.frame.model_frame import ModelFrame
from batten.errors import DataError
from batten.families import FOR_NUMBERS
from batten.families.gaussian import UNIT_VARIANCE
from batten.families.likelihood import Likelihood
from batten.inference.noise.smoothness import rougher_terms
from batten.methods.additive.fit import FittedAdditive, fit_independent, fitted
from batten.methods.additive.model import AdditiveModel, TermsFit, TermSubset
from batten.methods.additive.noise_checks import NoiseAllowance
from batten.methods.additive.request import AdditiveRequest, StepwiseSpec, TermsRequest
from batten.methods.additive.stepwise import select_terms
from batten.methods.noise.covariance import Estimator, covariance_of
from batten.methods.noise.fitting import CurveFitter
from batten.methods.noise.generalised import BasisFit, CurveBasis, GeneralisedFit
from batten.methods.noise.search import NoiseSearch
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import Expansion, RowsInMemory
from batten.solvers.glm.firth import firth_rows, shrunk
from batten.solvers.glm.penalty_scan import root_of
from batten.solvers.noise.dependence import Penalties


def fit_additive(request: AdditiveRequest, table: Table) -> FittedAdditive:
    return fit_terms(AdditiveModel(request.x, observations(table, request)), request, request.stepwise)


def fit_terms(model: AdditiveModel, request: TermsRequest, stepwise: StepwiseSpec | None = None) -> FittedAdditive:
    if isinstance(model.frame, ModelFrame):
        fit = TermsFitter(request, model, stepwise).run(model.frame)
    else:
        fit = fit_independent(model, stepwise)
    if stepwise is not None:
        doubt = "the p-values are too small and" if request.noise.plain else "no p-value is given, and"
        fit.frame.warn(
            "after-selection", f"The terms were chosen on these same rows, so {doubt} the bands are too narrow."
        )
    return fit


def _penalties(model: AdditiveModel, fit: TermsFit) -> Penalties:
    """Among the `model`'s columns."""
    each = np.zeros((sum(map(len, fit.parameters.values())), len(fit.columns)))
    free = np.zeros(len(each), bool)
    if fit.free is not None and fit.smoothing is not None:
        for i, own in fit.parameters.items():
            each[own, fit.spans[i]] = np.exp(fit.free.rho[own])[:, None] * np.array(model.terms[i].penalties)
        free = fit.smoothing.free
    each = each[:, fit.linear.kept]
    return Penalties(fit.columns[fit.linear.kept], each[~free].sum(axis=0), each[free])


def _coefficients(model: AdditiveModel, fit: TermsFit) -> Floats:
    b = np.zeros(model.columns.shape[0])
    b[fit.columns] = fit.linear.coefficients
    return b


def _chooses_smoothness(fit: TermsFit) -> bool:
    return fit.smoothing is not None and bool(fit.smoothing.free.any())


class TermsBasis(CurveBasis):
    def __init__(self, model: AdditiveModel, subset: TermSubset) -> None:
        self.model, self.subset, self.columns = model, subset, model.columns
        self.n = self.columns.shape[1]

    def solve(self, point: Expansion) -> BasisFit:
        """On a few rows that have the same cross-products. Its `detail` is the model on those, and its fit."""
        x = root_of(point.gram)
        size = np.linalg.norm(x, axis=0).clip(min=1e-300)
        along = np.linalg.lstsq((x / size).T, point.gradient / size)[0]
        y = np.append(x @ point.b + along, np.sqrt(max(point.deviance - along @ along, 0)))
        # The level is taken out, since these rows have no column of ones to take it.
        y[:-1] -= point.b[0] * x[:, 0]
        family = FOR_NUMBERS if self.has_scale else UNIT_VARIANCE
        columns, likelihood = Dense(np.pad(x.T, [(0, 0), (0, 1)])), family.likelihood(y, np.ones(len(y)))
        model = self.model.on(RowsInMemory(columns, likelihood, self.n, 0.0))
        fit = model.fit(self.subset)
        fit.linear.coefficients[0] += point.b[0]
        b, penalties = _coefficients(model, fit), _penalties(model, fit)
        objective = fit.linear.deviance + float(penalties.total @ b[penalties.places] ** 2)
        return BasisFit(b, penalties, fit.linear.root[:, fit.linear.kept], fit.df, objective, (model, fit))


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

    def is_pilot(self, textbook: FittedAdditive) -> bool:
        return True

    def fit(self, frame: ModelFrame) -> FittedAdditive:
        model = self._model(frame)
        return fitted(model, model.fit(self._subset))

    def basis(self, frame: ModelFrame, df: float) -> CurveBasis | None:
        if self.model.eliminated and self.request.noise.columns:
            raise DataError(
                "A 'correlation' or a 'subject' cannot go with a random term of so many levels. Leave out one of them: "
                "a 'subject' alone allows for all that its rows share."
            )
        return None if self.model.eliminated else TermsBasis(self._model(frame), self._subset)

    def firth(self, frame: ModelFrame, separated: FittedAdditive) -> Likelihood:
        guide = self.fit(frame.given(shrunk(frame.likelihood)))
        penalties = _penalties(guide.model, guide.chosen)
        return firth_rows(self.model.columns.take(penalties.places), frame.likelihood, penalties.total)

    def under(self, search: NoiseSearch, textbook: FittedAdditive) -> FittedAdditive:
        noise, frame = search.noise, search.frame
        if not noise.found:
            textbook.noise = noise
            return _allowing_for_smoothness(textbook)
        weighted, steps = noise.weighted(frame.likelihood), textbook.stepwise
        pilot, generalised = cast(FittedAdditive, search.independent), search.generalised
        model, chosen = (pilot.model, pilot.chosen) if generalised is None else generalised.fit.detail
        if self.stepwise is not None:
            subset, steps = select_terms(model, self.stepwise)
            if subset != self._subset:
                self._subset, textbook = subset, fitted(textbook.model, textbook.model.fit(subset))
                if generalised is None:
                    chosen = model.fit(subset)
                else:
                    basis = TermsBasis(self._model(frame), subset).like(generalised.basis)
                    generalised = GeneralisedFit(basis, generalised.rows, noise.dependence, generalised.fit)
                    model, chosen = generalised.on(generalised.rows, noise.dependence).converged(weighted)[0].fit.detail
        if follows := self.request.noise.pins or _chooses_smoothness(chosen):
            model = copy(model)
            model.frame, model.subsample = frame.given(weighted), frame.given(weighted)
            fit, unit = fitted(model, chosen), noise.unit
        else:
            fit, unit = textbook, 1.0
        fit = replace(fit, stepwise=steps, noise=noise, unit=unit)
        fit.frame = replace(frame, warnings=fit.frame.warnings)
        if (
            not (noise.dependent or noise.survey or noise.tempered or (noise.spread and not follows))
            or model.eliminated
        ):
            return _allowing_for_smoothness(fit)
        own, dependence = fit.model.subsample.likelihood, noise.dependence if follows and noise.dependent else None
        b, penalties = _coefficients(fit.model, fit.chosen), _penalties(fit.model, fit.chosen)
        found = covariance_of(
            search, Estimator(self.model.columns, own, fit.own_checks.eta, b, penalties, dependence), unit
        )
        root = np.zeros((len(found.root), len(fit.chosen.columns)))
        root[:, fit.chosen.linear.kept] = found.root
        return _with(fit, NoiseAllowance(root, True, noise.dependent), found.stretch)


def _allowing_for_smoothness(fit: FittedAdditive) -> FittedAdditive:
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
    moves, stretch = rougher_terms(point, each[~free].sum(axis=0), each[free], problem.n, problem.family.has_scale)
    root = np.linalg.qr(np.vstack([chosen.linear.root, moves @ problem.lift / sigma]), mode="r")
    return _with(fit, NoiseAllowance(root), stretch)


def _with(fit: FittedAdditive, allowance: NoiseAllowance, stretch: float) -> FittedAdditive:
    fit.allowance, fit.stretch = allowance, stretch
    fit.predictor = replace(fit.predictor, linear=replace(fit.predictor.linear, root=allowance.root))
    return fit
