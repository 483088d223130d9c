"""Fitting an additive model of the time to an event, and what is to be said against the fit."""

from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.errors import listed
from batten.families.family import Family
from batten.families.partial_likelihood import Hazards, PartialLikelihood
from batten.inference.bands import Bands
from batten.inference.baseline import BaselineHazard
from batten.inference.noise.survey import survey_weights
from batten.methods.additive.cox.baseline import baseline_errors
from batten.methods.additive.cox.model import CoxModel
from batten.methods.additive.cox.noise import CoxNoise, cox_noise, design_effect, influences
from batten.methods.additive.cox.proportional import ProportionalHazards
from batten.methods.additive.fit import FittedAdditive, chosen_terms, warn_after_selection
from batten.methods.additive.noise.basis import penalties_of
from batten.methods.additive.noise.checks import NoiseAllowance
from batten.methods.additive.noise.fitter import allowing, allowing_for_smoothness_of
from batten.methods.additive.request import AdditiveRequest, StepwiseSpec, TermsRequest
from batten.methods.additive.terms_fit import TermsFit
from batten.results.common import NoiseUsed
from batten.solvers.glm.penalty_scan import root_of
from batten.solvers.noise.sandwich import bias_allowance

# As for classes: a smaller design effect would hardly move the smoothness, and a rough fit hides some of it.
_MATTERS, _ROUNDS = 1.3, 4


@dataclass
class FittedCox(FittedAdditive):
    """The `model` may have the frame's weights divided by a factor, which `hazards` then have too."""

    frame: ModelFrame
    model: CoxModel
    request: TermsRequest = field(kw_only=True)
    units: CoxNoise = field(default_factory=CoxNoise, kw_only=True)

    @cached_property
    def hazards(self) -> Hazards:
        return self.model.likelihood.hazards(self.eta)

    @cached_property
    def influences(self) -> Floats:
        return influences(self.model, self.chosen, self.hazards, self.units)

    @property
    def noise_used(self) -> NoiseUsed:
        return self.units.used(self.hazards)

    def bands(self, family: Family, coverage: float = 0.95) -> Bands:
        return Bands(family, 1.0, self.units.residual_df, coverage, stretch=self.stretch)

    @cached_property
    def baseline(self) -> BaselineHazard:
        found = BaselineHazard.of(self.hazards, self.frame.table, self.request.strata_columns)
        return replace(found, errors=baseline_errors(self, found))

    @cached_property
    def proportional(self) -> ProportionalHazards:
        return ProportionalHazards(self.model, self.chosen, self.hazards, self.units)

    def _examine(self) -> None:
        self._examine_terms()
        if not self.frame.warned("separation"):
            self.frame.warnings.extend(self.proportional.warnings(self.request))

    @property
    def _undetermined(self) -> str:
        return "repeats an earlier term or the strata, or lies where no row is at risk"


def _runaways(model: CoxModel, fit: TermsFit) -> list[str]:
    """The terms in which the likelihood is monotone. A standard error of 100 leaves a ratio wholly free; but a fit may
    stall, or run out of digits, before it gets there."""
    rows, eta, outcome = model.likelihood, model.eta(fit), fit.linear.outcome
    settled, wide = outcome is not None and outcome.status == "converged", np.ptp(eta) > 15
    if settled and not wide:
        return []
    design, root = model.columns.take(fit.columns).on(np.flatnonzero(~rows.sets.never)), fit.linear.root
    errors = {i: design.take(own).variances(root[:, own]).max() for i, own in fit.spans.items() if own.stop > own.start}
    stopped = wide and not (settled and rows.hazards(1.1 * eta).sound)
    least = max(errors.values(), default=0.0) / 100 if stopped else 100**2
    return [model.terms[i].name for i, variance in errors.items() if variance > least]


def _warn_monotone(frame: ModelFrame, names: list[str], finite: bool) -> None:
    frame.warn(
        "separation",
        f"The likelihood is monotone in {listed(names)}: each event is at an extreme of those at risk, as when a level "
        "has no events. So the data put no bound on that hazard ratio. "
        + (
            "This is Firth's fit, which stays finite: the truth may be far more extreme."
            if finite
            else "Its value is not to be trusted. Merge levels, or leave the term out."
        ),
    )


def _solved(model: CoxModel, request: TermsRequest, stepwise: StepwiseSpec | None, units: CoxNoise) -> FittedCox:
    frame, (chosen, steps) = cast(ModelFrame, model.frame), chosen_terms(model, stepwise)
    if runaways := _runaways(model, chosen):
        if not request.noise.plain:
            chosen = (model := model.with_firth()).fit(tuple(chosen.spans))
        if not frame.warned("separation"):
            _warn_monotone(frame, runaways, not request.noise.plain and not _runaways(model, chosen))
    deviance, outcome = cast(PartialLikelihood, frame.likelihood).deviance(model.eta(chosen)), chosen.linear.outcome
    predictor, spare = model.predictor(chosen), frame.rows.used - chosen.df
    return FittedCox(
        frame,
        predictor,
        deviance,
        spare,
        model,
        chosen,
        steps,
        df=chosen.df,
        outcome=outcome,
        request=request,
        units=units,
    )


def _with_sandwich(fit: FittedCox) -> None:
    linear, moves, penalty = fit.chosen.linear, fit.influences, np.zeros(len(fit.chosen.columns))
    penalty[linear.kept] = penalties_of(fit.model, fit.chosen).total
    total = moves @ moves.T + bias_allowance(linear.root, penalty)
    # Rows with no event hardly scatter, and a few subjects may do so by chance (Morel, Bokossa and Neerchal 2003).
    few = fit.df / max(fit.units.residual_df - fit.df, 2 * fit.df, 1) * fit.units.discounted
    total += (1.0 if fit.frame.warned("separation") else few) * linear.root.T @ linear.root
    rough = fit.predictor.linear.root.T @ fit.predictor.linear.root - linear.root.T @ linear.root
    root = root_of(total + rough) if fit.df else linear.root
    allowing(fit, NoiseAllowance(root, True, fit.units.subjects is not None), fit.stretch)


def fit_hazards(model: CoxModel, request: TermsRequest, stepwise: StepwiseSpec | None = None) -> FittedCox:
    frame, w = cast(ModelFrame, model.frame), model.likelihood.w
    # Survey weights are scaled to the number of equal rows that would be as precise, for REML and AIC to judge by.
    survey = survey_weights(frame, request)
    model = model.discounted(float(w / w.sum() @ w)) if survey else model
    fit = _solved(model, request, stepwise, CoxNoise())
    fit.units = cox_noise(request, fit.model, fit.hazards, survey)
    for _ in range(_ROUNDS if fit.units.subjects else 0):
        if not (effect := design_effect(fit.model, fit.chosen, fit.influences)) > _MATTERS:
            break
        fit = _solved(model := model.discounted(effect), request, stepwise, replace(fit.units, discounted=True))
    if not request.noise.plain:
        allowing_for_smoothness_of(fit)
    if fit.units.units is not None:
        _with_sandwich(fit)
    if not frame.warned("separation") and not (
        fit.chosen.converged and fit.outcome and fit.outcome.status == "converged"
    ):
        frame.warn("not-converged", "The search for the coefficients or their smoothness stopped before it converged.")
    if stepwise is not None:
        warn_after_selection(frame, request.noise.plain)
    return fit


def fit_cox(request: AdditiveRequest, table: Table) -> FittedCox:
    return fit_hazards(CoxModel(request.x, model_frame(table, request)), request, request.stepwise)
