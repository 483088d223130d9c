"""A fit in a family that has parameters of its own: the fit and the parameters take turns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from batten.data.table import Table
from batten.design.frame.block_frame import observations
from batten.design.frame.noise_spec import PLAIN
from batten.design.frame.request import FitRequest
from batten.families.learning import Learning
from batten.inference.request import CurveRequest
from batten.progress import reserve, stage
from batten.solvers.glm.null_model import null_level

if TYPE_CHECKING:
    from batten.methods.method import Fit

Fitter = Callable[[Any, Table], "Fit"]
_ROUNDS, _FIRST_ROWS = 12, 10_000


def fit_with_parameters(fitter: Fitter, request: FitRequest, table: Table) -> "Fit":
    """The mean and the parameters are orthogonal, so few turns are needed. The first is from above: from the spread
    about the null model, since under too little spread a fit follows the noise, and then hides it."""
    if not isinstance(family := request.family, Learning):
        return fitter(request, table)
    frame = observations(table, request).subsample()
    few = frame.likelihood.take(slice(None, None, -(-frame.table.rows // _FIRST_ROWS)))
    few = few if few.mean > 0 else frame.likelihood
    family = family.most_likely(few, np.full(len(few.y), null_level(few)))[0]
    if isinstance(request, CurveRequest) and not request.noise.plain:
        # The search for the noise is costly, and takes what the parameters leave unexplained for a series.
        with stage(reserve(0.3)):
            family, fitter = _pilot(fitter, request.model_copy(update={"noise": PLAIN}), frame.table, family)
    last, quick = np.inf, request.for_parameters(table)
    for turn in range(_ROUNDS):
        fit, better, gain = _turn(fitter, quick or request, table, family, not request.noise.plain)
        # Dependent rows say less than their likelihood claims. A method that selects may jump between two models.
        least = 4.0 if fit.noise_used.correlation or fit.noise_used.subject else 1e-6 + 1e-8 * fit.rows.used
        doubted = turn < 2 and isinstance(request, CurveRequest) and _doubts_otherwise(family, better)
        # A model that was selected to pass near most rows has used up the spread, so the last estimate stands.
        spent = not isinstance(request, CurveRequest) and fit.restricted_df > fit.rows.used / 3
        if spent or not (least < gain < last / 2 or doubted):
            break
        family, last, fitter = better, gain, fit.again or fitter
        if turn + 1 < _ROUNDS:
            del fit
    fit.again = None
    if quick:
        request = request.model_copy(update={"family": fit.frame.family})
        del fit
        fit = fitter(request, table)
    if caution := cast(Learning, fit.frame.family).caution(fit.frame.subsample().likelihood):
        fit.frame.warn("at-boundary", caution)
    return fit


def _doubts_otherwise(before: Learning, after: Learning) -> bool:
    """Whether their examinations differ, which the likelihood does not show."""
    moved = abs(np.log(after.worth(1) / before.worth(1))) > 0.1
    return bool(moved or after.scale_by_likelihood != before.scale_by_likelihood)


def _pilot(fitter: Fitter, request: FitRequest, table: Table, family: Learning) -> tuple[Learning, Fitter]:
    """Each turn leaves about the mean leverage of the last one's error."""
    for _ in range(_ROUNDS):
        fit, family, gain = _turn(fitter, request, table, family, True)
        fitter = fit.again or fitter
        if not gain * (fit.df / fit.rows.used) ** 2 > 0.1:
            break
    return family, fitter


def _turn(
    fitter: Fitter, request: FitRequest, table: Table, family: Learning, doubting: bool
) -> tuple["Fit", Learning, float]:
    """A fit, the parameters that suit it best, and what they gain in twice the log likelihood."""
    with stage(reserve(0.5)):
        fit = fitter(request.model_copy(update={"family": family}), table)
    rows = fit.frame.subsample().likelihood
    share = fit.restricted_df * len(rows.y) / fit.rows.used / fit.leverage.sum()
    better, gain = family.most_likely(rows, fit.eta, fit.leverage * share)
    return fit, better.examined(rows, fit.eta) if doubting else better, gain
