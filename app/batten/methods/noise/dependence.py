"""Finding subjects and a series, and keeping the curve to its rows under them."""

from copy import copy
from dataclasses import replace

import numpy as np

from batten.arrays import Floats
from batten.families.likelihood import Likelihood
from batten.inference.diagnostics import ResidualChecks
from batten.inference.noise.series import LEAST_RHO
from batten.methods.noise.generalised import GeneralisedFit
from batten.methods.noise.patterns import is_pattern
from batten.methods.noise.search import NoiseSearch
from batten.methods.noise.suspects import Suspects, is_rough
from batten.solvers.noise.dependence import DependenceSearch
from batten.solvers.noise.whitening import Correlation

# Twice the gain in log restricted likelihood that counts as evidence.
_FOR_SERIES, _FOR_SUBJECTS = 3.0, 8.0
# A generalised fit has left the rows if its deviance is this many times that of an ordinary one of the same df.
ASTRAY = 1.1
_OFF_LEVEL = 1.3


def find_dependence(search: NoiseSearch, with_subjects: bool = True) -> None:
    suspects = Suspects(search.frame, search.request, search.independent)
    subjects, certain = suspects.subjects() if with_subjects else (None, False)
    pooled = subjects is not None and subjects.fixes(search.frame.likelihood.y)
    # Survey weights have a sandwich of their own, which knows of subjects but of no series.
    unsought = pooled or (search.noise.survey and subjects is None and not search.spec.along)
    series = None if unsought else suspects.series(subjects)
    if subjects is None and series is None:
        return
    if not search.free:
        search.refit()
    basis, own = search.pilot.basis(search.frame, search.independent.df), search.frame.likelihood
    if basis is None:
        return
    noise = replace(search.noise, subjects=subjects, series=series, pooled=pooled)
    basis.n, basis.has_scale = subjects.count if subjects and pooled else basis.n, search.estimated
    start = GeneralisedFit.start(basis, noise.weighted(own), search.ordered.residuals.eta, noise.arrangement)
    profile, best = start.search(named=bool(search.spec.along)), Correlation()
    least = profile.value(best) - search.pilot.shortfall(search.independent, start)
    if subjects is not None and not pooled:
        best = profile.with_share(best)
        if not (certain or 2 * (least - profile.value(best)) > _FOR_SUBJECTS):
            find_dependence(search, with_subjects=False)
            return
        least = profile.value(best)
    fit = None
    if series is not None and (fit := _as_series(search, start, profile, best, least)) is None:
        noise = replace(noise, series=None)
    if noise.dependent:
        fit = fit or start.on(start.rows, best)
        search.noise, search.generalised = replace(noise, dependence=fit.dependence), fit
        search.generalise(profile)


def _as_series(
    search: NoiseSearch, start: GeneralisedFit, profile: DependenceSearch, without: Correlation, least: float
) -> GeneralisedFit | None:
    """The fit under a series, if that was named or is clearly likelier than the `least` value with none."""
    best = profile.with_rho(without)
    if not (search.spec.along or (2 * (least - profile.value(best)) > _FOR_SERIES and best.rho > LEAST_RHO)):
        return None

    def slower() -> GeneralisedFit | None:
        found = search.with_any_nugget(profile, best)
        return start.on(start.rows, found) if found.nugget else None

    fit, unopposed = start.on(start.rows, best), search.spec.along or start.rows.arrangement.subjects is not None
    search.patterned = not unopposed and is_pattern(search.ordered.residuals, fit, slower)
    return None if search.patterned else fit


def keep_to_rows(search: NoiseSearch) -> bool:
    """Whether the generalised fit has just been found astray."""
    fit, own = search.generalised, search.frame.likelihood
    if fit is None or search.marginal is not None or search.spec.pins or search.noise.pooled:
        return False
    # Along the curve's own x, neighbours tell the same story as the whole, unless weights come into it.
    noise = search.noise
    alone = noise.series and not (noise.subjects or noise.spread) and list(search.ordered.axes) == [noise.series.column]
    if alone and search.converged:
        return False
    views = [own, search.noise.standardised(own)] if search.noise.spread else [own]

    def astray(other: ResidualChecks) -> bool:
        worse = (one.deviance(fit.eta) > ASTRAY * one.deviance(other.residuals.eta) for one in views)
        return not search.converged or any(worse) or _misses_total(own, fit.eta, other.residuals.eta)

    if search.independent.df >= fit.fit.df - 1e-6 and not astray(search.ordered):
        return False
    marginal = search.pilot.like(fit, search.frame.given(own))
    if marginal.frame.warned("separation") or not astray(marginal.residuals.in_table_order()):
        return False
    search.marginal, search.noise = marginal, replace(search.noise, spread=None, relative=1.0, marginal=True)
    search.converged = True
    search.rescale()
    return True


def _misses_total(own: Likelihood, eta: Floats, other: Floats) -> bool:
    """The deviance of widely spread amounts hardly notices a curve at half their level."""
    if own.family.canonical:
        return False
    ours, theirs = (
        abs(np.log(own.w @ own.family.link.inverse(own.link(one)) / (own.w @ own.y))) for one in (eta, other)
    )
    return bool(ours > theirs + np.log(_OFF_LEVEL))


def ignored_series(search: NoiseSearch) -> str | None:
    """The column of one that a rough fit has taken for detail, where no check of its residuals can find it."""
    if (
        search.spec.correlation != "none"
        or search.noise.dependent
        or not (search.free and is_rough(search.independent))
    ):
        return None
    other = copy(search)
    other.spec = search.spec.model_copy(update={"correlation": "auto"})
    other.request = search.request.model_copy(update={"noise": other.spec})
    if not search.independent.frame.warned("separation"):
        find_dependence(other, with_subjects=False)
    return other.noise.series.column if other.noise.series else None
