"""What models are ranked by. Lower is better."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.model_frame import Observations
from batten.families.likelihood import Likelihood


def sample_size(frame: Observations) -> int:
    """The rows or, for censored times, the events."""
    return int(frame.subsample().likelihood.y.sum()) if frame.family.censored else frame.rows.used


def information(
    frame: Observations, deviance: Any, df: Any, criterion: Literal["aic", "bic"], dispersion: float = 1.0
) -> Floats:
    """R's `AIC` or `BIC`, in which a scale and the family's own parameters count too. The log-likelihood is divided by
    the `dispersion`."""
    family, n = frame.family, sample_size(frame)
    parameters = df + family.has_scale + len(family.parameters)
    misfit = family.misfit(np.asarray(deviance), n) + frame.totals[1]
    return np.asarray(misfit / dispersion + (2.0 if criterion == "aic" else np.log(n)) * parameters)


def fold_weights(folds: Sequence[Ints], likelihood: Likelihood) -> Floats:
    return np.array([likelihood.w[rows].sum() for rows in folds])


def held_out_mean(deviances: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean held-out deviance per unit weight and its standard error. `deviances` is folds × candidates."""
    share, means = weights / weights.sum(), deviances / weights[:, None]
    mean = share @ means
    # Scaled first: squares of squared errors can overflow.
    unit = np.where(mean != 0, np.abs(mean), 1.0)
    return mean, unit * np.sqrt(share @ ((means - mean) / unit) ** 2 / (len(weights) - 1))
