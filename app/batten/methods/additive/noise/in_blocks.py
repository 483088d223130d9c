"""A model of terms under its noise, on a table in blocks: the noise is learnt from the subsample, and all the rows are
fitted under it."""

from copy import copy
from dataclasses import replace
from typing import cast

import numpy as np

from batten.design.frame.block_frame import BlockFrame
from batten.design.terms.term import inputs_of
from batten.errors import quoted
from batten.inference.noise.row_noise import RowNoise
from batten.inference.noise.smoothness import rougher_terms
from batten.methods.additive.fit import FittedAdditive, fit_independent, fitted
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.noise.basis import TermsBasis, chooses_smoothness, coefficients_of, penalties_of
from batten.methods.additive.noise.fitter import TermsFitter, allowing_for_smoothness_of, with_covariance
from batten.methods.additive.request import StepwiseSpec, TermsRequest
from batten.methods.additive.stepwise import select_terms
from batten.methods.additive.terms_fit import TermsFit
from batten.methods.noise.block_passes import NoisePass, NoiseSums, merged
from batten.methods.noise.covariance import Covariance
from batten.solvers.glm.gram_form import inverse_root
from batten.solvers.glm.penalty_scan import restricted, root_of
from batten.solvers.noise.sandwich import bias_allowance

_STEPS = 25


def fit_in_blocks(
    model: AdditiveModel, frame: BlockFrame, request: TermsRequest, stepwise: StepwiseSpec | None
) -> FittedAdditive:
    if request.noise.plain:
        return fit_independent(model, stepwise)
    rows = frame.subsample()
    rows = rows.given(rows.likelihood)
    pilot = TermsFitter(request, model.given(rows.likelihood), stepwise).run(rows)
    assert pilot.noise is not None
    if rows.rows.used == frame.rows.used and (pilot.noise.found or rows.warned("separation")):
        pilot.rows = frame.rows
        return pilot
    if pilot.noise.found and not model.eliminated:
        return _under(model, frame, pilot, pilot.noise, request, stepwise)
    fit = fit_independent(model, stepwise)
    fit.noise = RowNoise(even=pilot.noise.even)
    return allowing_for_smoothness_of(fit)


def _under(
    model: AdditiveModel,
    frame: BlockFrame,
    pilot: FittedAdditive,
    noise: RowNoise,
    request: TermsRequest,
    stepwise: StepwiseSpec | None,
) -> FittedAdditive:
    b, n, subset = coefficients_of(model, pilot.chosen), frame.rows.used, tuple(pilot.chosen.spans)
    each, steps = NoisePass(model.design, noise.outline(), b, b, True), None
    inputs, has_scale = [*inputs_of(model.terms), *noise.columns], frame.family.has_scale or noise.dispersed

    def solved(sums: NoiseSums) -> tuple[AdditiveModel, TermsFit]:
        basis = TermsBasis(model, subset)
        basis.n, basis.has_scale = n * noise.count // len(pilot.checks.eta) if noise.pooled else n, has_scale
        return cast(tuple[AdditiveModel, TermsFit], basis.solve(sums.point).detail)

    if stepwise is not None:
        subset, steps = select_terms(solved(frame.sums.total(each, merged, inputs))[0], stepwise)
    if follows := request.noise.pins or chooses_smoothness(pilot.chosen):
        for _ in range(_STEPS):
            whitened, chosen = solved(frame.sums.total(each, merged, inputs))
            step, each = coefficients_of(model, chosen) - each.b, replace(each, b=coefficients_of(model, chosen))
            if frame.family.least_squares or np.abs(model.columns.times(step)).max() < 1e-5:
                break
        model, sample = copy(whitened), model.subsample
        model.subsample = sample.given(noise.weighted(sample.likelihood))
    else:
        chosen = model.fit(subset)
    sums = frame.sums.total(replace(each, b=coefficients_of(model, chosen), follows=follows, last=True), merged, inputs)
    squares, tempering, deviance, *misfit = sums.totals
    scale = noise.unit * squares / (n - chosen.df) if has_scale else 1.0
    noise = replace(noise, scale=float(scale), subject_count=len(sums.subjects) or None)
    fit = fitted(model, chosen, steps)
    fit = replace(fit, noise=noise, unit=noise.unit if follows else 1.0, deviance=float(deviance))
    fit.aic = noise.aic(frame.family, n, np.array(misfit), fit.df)
    if noise.series is not None and sums.span[0] > 1.5 * (sums.span[2] - sums.span[1]):
        frame.warn(
            "autocorrelation",
            f"The table is not in the order of {quoted(noise.series.column)}, so neighbours lie in different blocks "
            "and the band is too narrow. Sort the file, and import it again.",
        )
    return with_covariance(fit, _covariance(fit, sums, scale / noise.unit, float(np.exp(tempering / n)), has_scale))


def _covariance(fit: FittedAdditive, sums: NoiseSums, scale: float, tempering: float, has_scale: bool) -> Covariance:
    """The sandwich. So many rows leave no doubt of the noise's own parameters, and no subject much leverage."""
    assert fit.noise is not None
    penalties, count = penalties_of(fit.model, fit.chosen), fit.noise.count
    point, places = restricted(sums.point, penalties.places), penalties.places
    root = inverse_root(point.gram + np.diag(penalties.total))
    moves, stretch = rougher_terms(point, penalties.fixed, penalties.free, fit.rows.used, has_scale)
    empirical = fit.noise.survey and fit.noise.series is None
    middle = sums.middle[np.ix_(places, places)] * (1 if empirical else scale)
    if count:
        middle = sums.scores[:, places].T @ sums.scores[:, places] * count / (count - 1)
    inverse = root.T @ root
    total = inverse @ middle @ inverse + scale * tempering * bias_allowance(root, penalties.total) + moves.T @ moves
    return Covariance(root_of(total * fit.unit / fit.noise.scale), stretch, fit.df)
