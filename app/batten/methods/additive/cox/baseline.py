"""The errors of an additive model's baseline hazard (Tsiatis 1981), or their sandwich."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from batten.arrays import Floats, Ints
from batten.inference.baseline import BaselineErrors, BaselineHazard
from batten.solvers.cox.residuals import row_jumps
from batten.solvers.glm.linear_fit import LinearEstimate

if TYPE_CHECKING:
    from batten.methods.additive.cox.fit import FittedCox

# Anchors in a stratum, besides the horizons. Each of a sandwich costs a pass over the design.
_ANCHORS, _SANDWICH_ANCHORS = 2_000, 60
# A saved model holds a row of the design for each anchor of every stratum.
_ANCHOR_CELLS, _FEWEST_ANCHORS = 4_000_000, 8


def _passes(baseline: BaselineHazard, horizons: list[float], most: int) -> Ints:
    """Rows of steps, one for each stratum that has any. The errors change quickest at the start."""
    sizes = np.diff(baseline.bounds)
    strata, longest = np.flatnonzero(sizes), int(sizes.max())
    ranks: Floats = np.arange(longest, dtype=np.float64)
    if longest > most:
        ranks = np.union1d(np.geomspace(1, longest, most // 2), np.linspace(1, longest, most // 2)).round() - 1
    firsts = baseline.bounds[strata]
    steps = firsts + np.minimum(np.unique(ranks).astype(np.int64)[:, None], sizes[strata] - 1)
    return np.vstack([steps, *(np.maximum(baseline.steps(strata, time), firsts) for time in horizons)])


def _determined(linear: LinearEstimate, shifts: Floats) -> Floats:
    """Rows of the design with the same errors as these, and no part in what the data leave open."""
    if not len(linear.unknowable):
        return shifts
    void, idle = linear.unknowable / linear.lengths, ~linear.root.any(axis=0)
    shifts = shifts.copy()
    shifts[:, idle] -= shifts @ void.T @ np.linalg.pinv(void[:, idle]).T
    return shifts


def _sandwich(fit: "FittedCox", passes: Ints, anchors: Ints, totals: Floats) -> tuple[Floats, Floats]:
    """The baseline's own error, by units: how it goes with the coefficients, and the variance that is left."""
    hazards, units, root = fit.hazards, fit.units, fit.predictor.linear.root
    assert units.units is not None
    sets, strata = hazards.rows.sets, hazards.rows.follow.strata
    size = np.linalg.norm(root, axis=0).clip(min=1e-300)
    whiten = np.linalg.pinv((root / size).T) / size * root.any(axis=0)
    moves, shifts, variance = whiten @ fit.influences, np.zeros((len(anchors), len(size))), np.zeros(len(anchors))
    for steps in passes:
        limit, own = np.full(strata.max() + 1, -1), sets.strata[steps]
        limit[own] = steps
        each = row_jumps(hazards, (sets.steps <= limit[sets.strata[sets.steps]]).astype(np.float64))
        summed = sparse.csr_array((each, (strata, units.units)), (len(limit), moves.shape[1]))[own]
        scale = 1 / totals[steps]
        along, places = (summed @ moves.T) * scale[:, None], np.searchsorted(anchors, steps)
        shifts[places] = along @ whiten
        variance[places] = ((summed * summed).sum(axis=1) * scale**2 - (along**2).sum(axis=1)).clip(min=0)
    return shifts, variance


def baseline_errors(fit: "FittedCox", baseline: BaselineHazard) -> BaselineErrors:
    hazards, model, robust = fit.hazards, fit.model, fit.units.units is not None
    room = _ANCHOR_CELLS // len(fit.predictor.linear.coefficients)
    most = _ANCHORS if len(baseline.times) <= room else max(room // len(baseline.labels), _FEWEST_ANCHORS)
    passes = _passes(baseline, fit.request.horizons or [], min(most, _SANDWICH_ANCHORS if robust else _ANCHORS))
    sets, anchors, linear = hazards.rows.sets, np.unique(passes), fit.predictor.linear
    totals, design = sets.running(hazards.jumps), model.columns.take(fit.chosen.columns)

    def averaged(column: Floats) -> Floats:
        return np.asarray((sets.running(hazards.jumps * hazards.means(column)) / totals)[anchors])

    means = np.column_stack([averaged(design.times(unit)) for unit in np.eye(design.shape[0])])
    for i, effects in fit.chosen.effects.items():
        term, table = model.terms[i].randoms[0], model.subsample.table
        codes, multipliers = term.codes(table), term.multipliers(table)
        means -= _determined(linear, np.column_stack([averaged(one[codes] * multipliers) for one in effects.pulls.T]))
    if not robust:
        return BaselineErrors(anchors, means, (sets.running(hazards.jumps / hazards.totals) / totals**2)[anchors])
    shifts, variance = _sandwich(fit, passes, anchors, totals)
    return BaselineErrors(anchors, means - _determined(linear, shifts), variance)
