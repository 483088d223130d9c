"""A fit in a family that has parameters of its own: the fit and the parameters take turns."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from batten.data.table import Table
from batten.design.frame.block_frame import observations
from batten.design.frame.noise_spec import PLAIN
from batten.design.frame.request import FitRequest
from batten.errors import DataError
from batten.families.learning import Learning
from batten.inference.request import CurveRequest
from batten.progress import reserve, stage
from batten.solvers.glm.null_model import null_level

if TYPE_CHECKING:
    from batten.methods.method import Fit

Fitter = Callable[[Any, Table], "Fit"]
_ROUNDS, _PILOT_ROWS = 12, 10_000


def fit_with_parameters(fitter: Fitter, request: FitRequest, table: Table) -> "Fit":
    """The mean and the parameters are orthogonal, so few turns are needed. The first is from above: from the spread
    about the null model, since under too little spread a fit follows the noise, and then hides it."""
    if not isinstance(family := request.family, Learning):
        return fitter(request, table)
    frame = observations(table, request).subsample()
    stride = -(-frame.table.rows // _PILOT_ROWS)
    few = frame.likelihood.take(slice(None, None, stride))
    few = few if few.mean > 0 else frame.likelihood
    family = family.most_likely(few, np.full(len(few.y), null_level(few)), 0.0)[0]
    if isinstance(request, CurveRequest) and (stride > 1 or not request.noise.plain):
        # The search for the noise is costly, and takes what the parameters leave unexplained for a series.
        with suppress(DataError), stage(reserve(0.1)):
            plain = request.model_copy(update={"noise": PLAIN})
            family = _turns(fitter, plain, frame.table.take(np.arange(0, frame.table.rows, stride)), family, 0.1)[1]
    fit = _turns(fitter, request, table, family, 1e-6)[0]
    if caution := cast(Learning, fit.frame.family).caution(fit.frame.subsample().likelihood):
        fit.frame.warn("at-boundary", caution)
    return fit


def _turns(
    fitter: Fitter, request: FitRequest, table: Table, family: Learning, enough: float
) -> tuple["Fit", Learning]:
    """Until the next parameters, which it also gives, would not gain `enough` in twice the log likelihood."""
    last = np.inf
    for _ in range(_ROUNDS):
        with stage(reserve(0.5)):
            fit = fitter(request.model_copy(update={"family": family}), table)
        rows, used, noise = fit.frame.subsample().likelihood, family, fit.noise_used
        family, gain = used.most_likely(rows, fit.eta, fit.restricted_df * len(rows.y) / fit.rows.used)
        family = family if request.noise.plain else family.examined(rows, fit.eta)
        # Dependent rows say less than their likelihood claims. A method that selects may jump between two models.
        least = 4.0 if noise.correlation or noise.subject else enough + 1e-9 * len(rows.y)
        if not (least < gain < last / 2 or (last == np.inf and family.scale_by_likelihood != used.scale_by_likelihood)):
            break
        last = gain
    return fit, family
