"""What a linear fit leaves, and which of its coefficients the data determine."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from batten.arrays import Flags, Floats
from batten.solvers.glm.irls import IrlsOutcome
from batten.threads import spread

# A column with less than this share of its length outside those before it is a combination of them.
_ALIASED = 1e-9


class ColumnSpace(NamedTuple):
    """What the data say about some columns. `known` combines the `kept` ones into orthonormal columns. `unknowable`
    spans the combinations, of columns divided by their `lengths`, that are 0 on every row."""

    kept: Flags
    known: Floats
    unknowable: Floats
    lengths: Floats

    @classmethod
    def of(cls, triangle: Floats) -> "ColumnSpace":
        """Of two columns that say the same, the earlier is kept."""
        lengths = np.linalg.norm(triangle, axis=0)
        lengths[lengths == 0] = 1.0
        scaled, k = triangle / lengths, len(lengths)
        kept, basis, rank = np.zeros(k, bool), np.empty((k, len(triangle))), 0
        for j, rest in enumerate(scaled.T):
            for _ in range(2):
                rest = rest - basis[:rank] @ rest @ basis[:rank]
            if (size := np.linalg.norm(rest)) > _ALIASED:
                kept[j], basis[rank], rank = True, rest / size, rank + 1
        inverse = linalg.solve_triangular(basis[:rank] @ scaled[:, kept], np.eye(rank))
        known, void = np.zeros((rank, k)), np.eye(k)[~kept]
        known[:, kept], void[:, kept] = inverse.T, -(inverse @ basis[:rank] @ scaled[:, ~kept]).T
        return cls(kept, known / lengths, np.linalg.qr(void.T)[0].T, lengths)


@dataclass(frozen=True)
class LinearEstimate:
    """`root`' `root` is the unscaled covariance of the coefficients. The rest is as in `ColumnSpace`."""

    coefficients: Floats
    root: Floats
    unknowable: Floats
    lengths: Floats

    def evaluate(self, rows: Floats) -> tuple[Floats, Floats]:
        """Values and unscaled variances of rows of the design; NaN where the data do not determine the value."""
        value, variance = rows @ self.coefficients, ((rows @ self.root.T) ** 2).sum(axis=1)
        if len(self.unknowable):
            scaled = rows / self.lengths
            unknown = np.linalg.norm(scaled @ self.unknowable.T, axis=1) > 1e-6 * np.linalg.norm(scaled, axis=1)
            value[unknown] = variance[unknown] = np.nan
        return value, variance


@dataclass(frozen=True)
class LinearFit(LinearEstimate):
    """With F the matrix that shrinks the coefficients, `df` is the diagonal of F and `test_df` that of 2F - F²; both
    are 1 for an unpenalised column, and 0 for an aliased one."""

    kept: Flags
    deviance: float
    df: Floats
    test_df: Floats
    outcome: IrlsOutcome | None = None


def triangle_of(columns: Floats, w: Floats, y: Floats) -> Floats:
    """R of √w [X y], from blocks of rows that fit in the cache."""
    k, n = columns.shape
    size = max(2**16 // (k + 1), 8 * k)

    def factor(first: int) -> Floats:
        rows = slice(first, first + size)
        block = np.vstack([columns[:, rows], y[rows]]) * np.sqrt(w[rows])
        return np.asarray(np.linalg.qr(block.T, mode="r"))

    return np.asarray(np.linalg.qr(np.vstack(spread(factor, range(0, n, size))), mode="r"))
