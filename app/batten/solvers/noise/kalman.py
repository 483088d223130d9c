"""The innovations of an autoregression that is seen through independent noise, by Kalman's filter.

Rows have a variance of 1, of which the `nugget` is their own. `phi` is each row's carry-over from the one before.
"""

import numpy as np

from batten.arrays import Floats
from batten.jit import kernel


@kernel
def innovation_variances(phi: Floats, nugget: float) -> Floats:
    found, left = np.empty(len(phi)), 0.0
    for i in range(len(phi)):
        unknown = phi[i] * phi[i] * left + (1 - nugget) * (1 - phi[i] * phi[i])
        found[i] = unknown + nugget
        left = unknown * nugget / found[i]
    return found


@kernel
def innovations(values: Floats, phi: Floats, variances: Floats, nugget: float, states: Floats) -> None:
    """Standardised, in place of each row of `values`. Its entry of `states` goes from before the first to the last."""
    gains, sizes = 1 - nugget / variances, 1 / np.sqrt(variances)
    for j in range(len(values)):
        state = states[j]
        for i in range(len(phi)):
            surprise = values[j, i] - phi[i] * state
            state = phi[i] * state + gains[i] * surprise
            # What has died away is cut off, since subnormal numbers are slow.
            state = state if abs(state) > 1e-200 else 0.0
            values[j, i] = surprise * sizes[i]
        states[j] = state
