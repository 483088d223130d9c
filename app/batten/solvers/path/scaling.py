"""The centring and scaling of columns, on which the penalty acts."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.families.likelihood import Likelihood
from batten.jit import kernel_array, summing_kernel
from batten.threads import blocks, spread


@dataclass(frozen=True)
class Scaling:
    """The penalised coefficients b belong to (x - centre) / scale. A constant column has an `sd` of 0."""

    centre: Floats
    sd: Floats
    scale: Floats

    @classmethod
    def of(cls, centre: Floats, variance: Floats, standardize: bool) -> "Scaling":
        sd = np.sqrt(variance)
        # A spread of a few units in the last place is rounding, such as 0.1 + 0.2 beside 0.3.
        sd[sd <= 1e-15 * np.abs(centre)] = 0
        return cls(centre, sd, np.where(sd > 0, sd if standardize else 1.0, np.inf))


@summing_kernel
def _standardise(columns: Floats, share: Floats, z: Floats, centre: Floats, variance: Floats) -> None:
    """Each column is read once, and worked on in the cache. Differences from its first value keep their digits."""
    for j in range(len(columns)):
        column, out, first, shift, total = columns[j], z[j], columns[j, 0], 0.0, 0.0
        for i in range(len(share)):
            out[i] = column[i] - first
        for i in range(len(share)):
            shift += share[i] * out[i]
        for i in range(len(share)):
            out[i] -= shift
        for i in range(len(share)):
            total += share[i] * out[i] * out[i]
        centre[j], variance[j] = first + shift, total


def standardised(columns: Floats, w: Floats, standardize: bool) -> tuple[Floats, Scaling]:
    share, z, (centre, variance) = w / w.sum(), np.empty(columns.shape), np.empty((2, len(columns)))
    columns = kernel_array(columns)

    def fill(part: slice) -> None:
        _standardise(columns[part], share, z[part], centre[part], variance[part])
        z[part] *= 1 / Scaling.of(centre[part], variance[part], standardize).scale[:, None]

    spread(fill, blocks(len(columns), max(2**18 // len(w), 1)))
    return z, Scaling.of(centre, variance, standardize)


def standardised_rows(columns: Floats, rows: Likelihood, standardize: bool) -> tuple[Floats, Scaling, Likelihood]:
    """With their likelihood, for a solver that may want them in another order."""
    return *standardised(columns, rows.w, standardize), rows
