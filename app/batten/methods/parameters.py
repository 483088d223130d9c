"""A fit in a family that has parameters of its own: the fit and the parameters take turns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from batten.data.table import Table
from batten.design.frame.block_frame import observations
from batten.design.frame.request import FitRequest
from batten.families.learning import Learning
from batten.progress import reserve, stage
from batten.solvers.glm.null_model import null_level

if TYPE_CHECKING:
    from batten.methods.method import Fit

_ROUNDS = 12


def fit_with_parameters(fitter: Callable[[Any, Table], "Fit"], request: FitRequest, table: Table) -> "Fit":
    """The mean and the parameters are orthogonal, so few turns are needed. The first is from above: from the spread
    about the null model, since under too little spread a fit follows the noise, and then hides it."""
    if not isinstance(family := request.family, Learning):
        return fitter(request, table)
    rows = observations(table, request).subsample().likelihood
    family, last = family.most_likely(rows, np.full(len(rows.y), null_level(rows)), 0.0)[0], np.inf
    for _ in range(_ROUNDS):
        with stage(reserve(0.4)):
            fit = fitter(request.model_copy(update={"family": family}), table)
        rows = fit.frame.subsample().likelihood
        better, gain = family.most_likely(rows, fit.eta, fit.restricted_df * len(rows.y) / fit.rows.used)
        # A method that selects may jump between two models, and then the gain does not fall.
        if not 1e-6 + 1e-9 * len(rows.y) < gain < last / 2:
            break
        family, last = better, gain
    if caution := family.caution(rows):
        fit.frame.warn("at-boundary", caution)
    return fit
