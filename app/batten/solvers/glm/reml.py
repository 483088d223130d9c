"""The restricted likelihood, for every smoother."""

from typing import Any

import numpy as np


def reml(objective: Any, log_det: Any, spare: Any, has_scale: bool) -> Any:
    """Minus its logarithm, up to a constant (Wood 2011). `objective` is the deviance plus the penalty β'Sβ, `log_det`
    is log det(X'WX + S) - log det⁺ S, and `spare` is the rows less the unpenalised coefficients. Arrays do too."""
    return ((spare * (1 + np.log(2 * np.pi * objective / spare)) if has_scale else objective) + log_det) / 2
