"""The chance of an event by some time, for new rows. Intervals are on the log of the cumulative hazard."""

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.frame.new_rows import NewRows
from batten.errors import Notice
from batten.inference.bands import Bands, listing
from batten.inference.baseline import risk_of
from batten.inference.compact_baseline import CompactBaseline
from batten.models.equation import Equation
from batten.models.term_predictors import TermsPredictor
from batten.results.common import Risk, SurvivalCurve
from batten.threads import blocks

_BLOCK_CELLS, _CURVE_TIMES = 2_000_000, 400
_WITHHELD = Notice(code="few-events", message="The fit had too few events for its compact form to give any risks.")


def _risks(equation: Equation, table: Table, offset: Floats, strata: Ints, times: list[Floats]) -> Floats:
    """Times × (the risk, and with bands its two ends) × rows. Each of the `times` has an entry for each row."""
    baseline, predictor, noise = equation.baseline, equation.predictor, equation.noise
    assert baseline is not None
    levels = [baseline.log_hazard_at(strata, time) + offset for time in times]
    if noise is None or baseline.errors is None or not isinstance(predictor, TermsPredictor):
        return risk_of(np.array(levels) + predictor.link(table))[:, None]
    bands = Bands(equation.family, 1.0, noise.residual_df, equation.asked.coverage)
    rows, joint, found = predictor.joint_rows(table), predictor.joint, []
    for level, time in zip(levels, times, strict=True):
        means, own = baseline.errors_at(strata, time)
        # Only a row's distance from the mean of its stratum need be determined.
        variance = joint.evaluate(rows - np.pad(means, [(0, 0), (0, rows.shape[1] - means.shape[1])]))[1]
        value = np.where(np.isnan(variance) & np.isfinite(level), np.nan, rows @ joint.coefficients + level)
        _, lower, upper = bands.around(value, variance + own)
        found.append([value, np.where(value == -np.inf, value, lower), upper])
    return risk_of(np.array(found))


def require_room(rows: int, horizons: int) -> None:
    limits.require(rows * horizons, limits.RISKS, "rows times horizons", "Ask for fewer of either.")


def risks_at(equation: Equation, new: NewRows, warnings: list[Notice]) -> list[Risk]:
    baseline, horizons, table = equation.baseline, equation.asked.horizons, new.table
    require_room(new.count, len(horizons))
    if baseline is None:
        warnings.append(_WITHHELD)
        return [Risk(horizon=horizon, estimate=[np.nan] * new.count) for horizon in horizons]
    strata, found = baseline.strata(table), []
    warnings += baseline.cautions(strata, horizons)
    for part in blocks(table.rows, max(_BLOCK_CELLS // max(equation.predictor.width, 1), 1)) or [slice(0, 0)]:
        rows = np.arange(part.start, part.stop)
        times = [np.full(len(rows), horizon) for horizon in horizons]
        found.append(_risks(equation, table.take(rows), new.offset[part], strata[part], times))
    return [
        Risk(horizon=horizon, **dict(zip(("estimate", "lower", "upper"), map(new.fill, own), strict=False)))
        for horizon, own in zip(horizons, np.concatenate(found, axis=2), strict=True)
    ]


def survival_at(equation: Equation, new: NewRows) -> list[SurvivalCurve | None]:
    """Each row's curve: from 0, through the events of its stratum, to the end of follow-up there."""
    baseline, curves = equation.baseline, list[SurvivalCurve | None]([None] * new.count)
    if baseline is None:
        return curves
    for row, stratum in enumerate(baseline.strata(new.table).tolist()):
        if stratum < 0:
            continue
        steps = baseline.times[baseline.bounds[stratum] : baseline.bounds[stratum + 1]]
        if isinstance(baseline, CompactBaseline):
            steps = np.union1d(steps, np.linspace(0, steps[-1], _CURVE_TIMES // 2 + 1))
        if len(steps) > _CURVE_TIMES:
            ranks = np.linspace(0, len(steps) - 1, _CURVE_TIMES // 2).astype(np.int64)
            steps = np.append(steps[ranks], np.linspace(0, steps[-1], _CURVE_TIMES // 2))
        times = np.union1d(steps, [0, baseline.ends[stratum]])
        same = np.full(len(times), row)
        risk, *ends = 1 - _risks(equation, new.table.take(same), new.offset[same], same * 0 + stratum, [times])[0]
        band = {"upper": listing(ends[0]), "lower": listing(ends[1])} if ends else {}
        curves[new.places[row]] = SurvivalCurve(times=listing(times), estimate=listing(risk), **band)
    return curves
