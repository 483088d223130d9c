"""Wald's tests, for a covariance that no likelihood ratio knows of."""

import numpy as np

from batten.arrays import Floats
from batten.inference.bands import Bands
from batten.inference.term_tests import wald_test
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.compact import join
from batten.solvers.glm.penalty_scan import root_of

# So few df in a covariance are those of its subjects, and a test of several things at once must allow for it.
_FEW = 200


def robust_test(b: Floats, root: Floats, gram: Floats, rank: float, bands: Bands) -> tuple[float, float]:
    """That some columns' part of the link is 0. `gram` is their cross-product. With few df it is Hotelling's T²."""
    # A few subjects can judge only a few directions.
    rank = min(rank, max(bands.residual_df // 2, 1))
    df = bands.residual_df - (rank - 1) * (bands.residual_df < _FEW)
    if not (df >= 1 and bands.sigma > 0 and root.any() and gram.any()):
        return np.nan, np.nan
    sigma = bands.sigma * np.sqrt(bands.residual_df / df if np.isfinite(df) else 1)
    return wald_test(b, root * sigma, root_of(gram), rank, df)


def beyond_lines(columns: Columns, lines: Floats) -> Floats:
    """The cross-product of what is left of some columns once those `lines` and a constant are taken out."""
    n, k = columns.shape[1], len(lines) + 1
    straight = np.linalg.qr(np.vstack([np.ones(n), lines - lines.mean(axis=1, keepdims=True)]).T)[0].T
    gram = join([Dense(straight), columns]).cross(np.ones(n))
    left = gram[k:, k:] - gram[k:, :k] @ gram[:k, k:]
    real = np.diag(left) > 1e-10 * np.diag(gram)[k:]
    return np.asarray(left * np.outer(real, real))


def curvature_p_value(columns: Columns, b: Floats, root: Floats, df: float, bands: Bands) -> float:
    """That a curve of that df is straight. Its first two columns are the line's."""
    if df < 2.01:
        return 1.0
    gram = beyond_lines(columns, columns.take(np.array([1])).matrix())
    return robust_test(b, root, gram, max(df - 2, 1), bands)[1]
