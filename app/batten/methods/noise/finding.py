"""Finding the noise about a curve: dispersion first, then subjects and a series, and the spread along with them."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace

import numpy as np

from batten.errors import DataError
from batten.inference.noise.row_noise import RowNoise
from batten.inference.noise.spread_search import MATTERS, learn_spread, uneven_parts
from batten.methods.noise.dependence import find_dependence, keep_to_rows
from batten.methods.noise.search import NoiseSearch
from batten.methods.noise.suspects import is_rough
from batten.solvers.glm.gram_form import UNEVEN
from batten.solvers.sorting import quantiles

_ROUNDS = 3
_RUNAWAY = 3.0


def find_noise(search: NoiseSearch, survey: bool) -> NoiseSearch:
    if survey:
        w = search.frame.likelihood.w
        search.refit(survey=True, unit=float(w @ w / w.sum()))
    elif not search.frame.family.has_scale and search.spec.dispersion != "fixed" and search.repeats:
        _find_dispersion(search)
    if not search.independent.frame.warned("separation") and (search.independent.noisy or search.spec.pins):
        find_dependence(search)
        keep_to_rows(search)
        _find_spread(search)
        if search.noise.spread is not None and keep_to_rows(search):
            _find_spread(search)
    if not np.isfinite(search.noise.scale) and search.independent.residual_df > 0:
        raise DataError(UNEVEN)
    return search


def _find_dispersion(search: NoiseSearch) -> None:
    """From above: under too little dispersion the smoothness follows the clumps, and then hides them."""
    own, free = search.frame.likelihood, search.free
    test, named = search.independent.residuals.dispersion, search.spec.dispersion == "estimated"
    suspected = is_rough(search.independent) or (test.p_value < 0.05 and test.size > 1.1)
    if not (named or suspected) or search.frame.rows.used < 4:
        return
    r, w = own.scoring(np.full(len(own.y), own.family.start(own)))
    search.noise = replace(search.noise, scale=max(float(w * r @ r) / len(r), 1e-6))
    for _ in range(8):
        search.refit(dispersed=True, unit=search.noise.scale)
        if not search.noise.scale > 1e-9 or abs(np.log(search.noise.scale / search.noise.unit)) < 0.05:
            break
    pilot = search.ordered
    test = replace(pilot, residuals=replace(pilot.residuals, likelihood=own, sigma=1.0)).dispersion
    if not (1e-9 < search.noise.scale < np.inf and (named or (test.p_value < 0.01 and search.noise.scale > 1.1))):
        search.back_to(RowNoise(), free)


def _find_spread(search: NoiseSearch) -> None:
    named = search.spec.spread == "varying"
    if search.spec.spread == "constant" or not search.estimated:
        return
    if not (named or uneven_parts(search.checks if search.generalised else search.independent.residuals)):
        return
    noise, free, ran_away = search.noise, search.free, _runaway_test(search)
    before = copy(search) if search.generalised else None
    _learn_spread(search, named)
    if search.noise.spread and not named and ran_away():
        if before is None:
            search.back_to(noise, free)
        else:
            vars(search).update(vars(before))


def _runaway_test(search: NoiseSearch) -> Callable[[], bool]:
    """Rows that the curve misses lose weight, and it misses them by more. So it may give up a pattern. Outside least
    squares a small mean may fall without bound, though variances that average 1 should leave the scale where it was."""
    fewest, most = search.independent.df / 2 * search.patterned, np.inf
    if not search.frame.family.least_squares:
        most = _RUNAWAY * float(np.mean(search.checks.residuals.raw**2)) * search.noise.unit / search.repeats
    return lambda: search.independent.df < fewest or not (most == np.inf or search.noise.scale < most)


def _learn_spread(search: NoiseSearch, named: bool) -> None:
    if not (search.free or search.generalised):
        search.refit()
    for _ in range(_ROUNDS):
        checks = search.checks
        # Residuals that are mostly leverage say little of the noise.
        if not named and checks.residuals.df > search.frame.rows.used / 3:
            return
        if (spread := learn_spread(checks, search.frame.table, search.noise, named)) is None:
            return
        link = checks.residuals.likelihood.link(checks.residuals.eta)
        before, relative = search.noise.relative, spread.relative(search.frame.table, link)
        if (
            search.noise.spread is None
            and not named
            and np.ptp(quantiles(np.log(relative), np.array([0.025, 0.975]))) < 2 * np.log(MATTERS)
        ):
            search.noise = replace(search.noise, even=True)
            return
        del checks, link
        if search.generalised is None:
            search.refit(spread=spread, relative=relative)
        else:
            search.noise = replace(search.noise, spread=spread, relative=relative)
            (search.generalise if search.marginal is None else search.rescale)()
        if np.abs(np.log(relative / before)).mean() < 0.08:
            return
