"""The covariance of a curve's coefficients under the noise, however the curve itself was fitted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.families.likelihood import Likelihood
from batten.inference.noise.smoothness import rougher_terms
from batten.methods.noise.search import NoiseSearch
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.gram_form import inverse_root
from batten.solvers.glm.penalty_scan import restricted, root_of
from batten.solvers.noise.dependence import DependenceSearch, Penalties
from batten.solvers.noise.sandwich import bias_allowance, jackknife, modelled
from batten.solvers.noise.whitened_rows import WhitenedRows
from batten.solvers.noise.whitening import Arrangement, Correlation


class Estimator(NamedTuple):
    """A curve whose link is `eta`. It minimises the `likelihood`'s deviance plus the `penalties`, with the rows
    whitened if it has a `dependence`. Its coefficients `b` matter only if some penalty is free. It may still have the
    `rows` that it was solved on."""

    columns: Columns
    likelihood: Likelihood
    eta: Floats
    b: Floats
    penalties: Penalties
    dependence: Correlation | None = None
    rows: WhitenedRows | None = None


class Covariance(NamedTuple):
    """`root`' `root` is in units of the fit's σ², for the coefficients at the penalties' places. `stretch` is as
    in `Bands`, and `df` is the estimator's."""

    root: Floats
    stretch: float
    df: float


def covariance_of(search: NoiseSearch, curve: Estimator, unit: float, biased: bool = True) -> Covariance:
    """A Bayesian band allows for a penalised curve to be `biased`. `unit` is as in `FittedCurve`."""
    noise, own, (places, fixed, free) = search.noise, search.frame.likelihood, curve.penalties
    (r, w), n = curve.likelihood.scoring(curve.eta), len(curve.eta)
    true = w * noise.standardised(own).w / curve.likelihood.w / (noise.scale / noise.unit)
    # The variance of a row whose weight in the fit is 1.
    scale, has_scale = float(np.exp(np.mean(np.log(w / true)))), own.family.has_scale or noise.dispersed
    dependence = curve.dependence or Correlation()
    arrangement = noise.arrangement if noise.dependent else Arrangement(np.arange(n), np.full(n, np.inf))
    if noise.survey and not noise.dependent:
        arrangement = replace(arrangement, subjects=arrangement.order)
    if noise.subjects and noise.pooled and curve.dependence is not None:
        scale, n = noise.scale / noise.unit, noise.subjects.count
    # The jackknife needs the residuals at the fit itself.
    solved = curve.rows if arrangement.subjects is None else None
    whitened = solved or WhitenedRows(curve.columns, curve.b, r, w, arrangement)
    point = restricted(whitened.at(dependence), places)
    root = inverse_root(point.gram + np.diag(curve.penalties.total))
    moves, stretch = rougher_terms(point, fixed, free, n, has_scale)
    allowance = scale * bias_allowance(root, curve.penalties.total)
    if arrangement.subjects is not None:
        total = jackknife(whitened, dependence, places, root, scale) + allowance * biased + moves.T @ moves
    elif curve.dependence is None:
        coloured = WhitenedRows(curve.columns, curve.b, r, w * w / true, arrangement)
        total = modelled(coloured, places, root, _autoregressions(search)) + allowance * biased + moves.T @ moves
    else:
        average = DependenceSearch(whitened, curve.penalties, has_scale, bool(search.spec.along))
        total = average.covariance(dependence, curve.b[places]) - allowance * (not biased)
        if noise.tempered:
            # The spread changes slowly, so it all but commutes with the whitening.
            gram = WhitenedRows(curve.columns, curve.b, r, w * w / true, arrangement).at(dependence).gram
            inverse, pull = root.T @ root, point.gradient - curve.penalties.total * point.b
            used = (point.deviance + curve.penalties.total @ point.b**2 - pull @ inverse @ pull) / n
            total += inverse @ (gram[np.ix_(places, places)] - used * point.gram) @ inverse
    return Covariance(root_of(total * unit / noise.scale), stretch, float(((root @ point.gram) * root).sum()))


def _autoregressions(search: NoiseSearch) -> list[tuple[float, Correlation]]:
    """Each ρ that is plausible, with its chance times its variance against the best one's."""
    if (fit := search.generalised) is None:
        return [(1.0, Correlation())]
    found = fit.search(named=bool(search.spec.along)).plausible(fit.dependence)
    scales = [float(scan.objective(np.array([scan.lowest[0]]))[0]) for _, _, scan in found]
    return [(chance * scale / scales[0], one) for (chance, one, _), scale in zip(found, scales, strict=True)]
