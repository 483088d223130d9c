"""A smooth of squared residuals: gamma with a log link, whose working weights are all 1."""

from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.penalty_scan import PenaltyScan
from batten.solvers.sorting import quantiles

# One wild row may count for no more than this many times the variance about it.
_WILDEST = 30.0


class LogVariance(NamedTuple):
    """`deviance` is up to a constant, and `scale` is the variance of a square whose mean is 1."""

    b: Floats
    deviance: float
    df: float
    scale: float


def fit_log_variance(x: Floats, fixed: Floats, moving: Floats, squares: Floats, repeats: float = 1.0) -> LogVariance:
    """x starts with the intercept. REML scales the `moving` penalty at each step. So many `repeats` count as one
    row."""
    # The floor keeps a stretch with no noise at all from taking every weight.
    squares = squares + 1e-3 * quantiles(squares, 0.25) + 1e-7 * squares.mean()
    n, gram, b = max(int(len(squares) / repeats), len(x) + 2), x @ x.T / repeats, np.zeros(len(x))
    b[0], t = np.log(squares.mean()), None
    scan: PenaltyScan | None = None
    for step in range(60):
        r = np.minimum(squares * np.exp(-b @ x), _WILDEST) - 1
        point = Expansion(b, float(r @ r) / repeats, x @ r / repeats, gram)
        scan = PenaltyScan(point, fixed, moving, n) if scan is None else scan.moved_to(point)
        t = scan.lowest[0] if t is None or step < 12 else t
        change = scan.coefficients(np.array([t]))[0] - b
        moved = float(np.abs(change @ x).max())
        b = b + change * min(1.0 if step < 6 else 0.6, 1.5 / max(moved, 1e-300))
        if moved < 0.01:
            break
    assert scan is not None
    ratios = squares * np.exp(-b @ x)
    tame = np.where(ratios < _WILDEST, ratios, _WILDEST * (1 + np.log(ratios / _WILDEST)))
    return LogVariance(
        b, 2 * float((tame + b @ x).sum()) / repeats, float(scan.df(np.array([t]))[0]), float(np.mean(r * r))
    )
