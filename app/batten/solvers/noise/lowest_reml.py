"""The lowest value of a `PenaltyScan`, for a search that wants no fit. A tridiagonal form gives the whole grid of it,
in a quarter of the time that the eigenvectors take.

With H the penalised cross-product at the pivot and D the moving penalty there, let M = √D H⁻¹ √D. Multiplying D by
1 + c adds log det(I + cM) to the determinant, and c z'(I + cM)⁻¹z to the objective, where z is √D times the fit.
"""

import numpy as np
from scipy.linalg import lapack

from batten.arrays import Floats
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.gram_form import inverse_root
from batten.solvers.glm.penalty_scan import PenaltyScan, grid_over, lowest_on, span_of
from batten.solvers.glm.reml import reml

_WORTH_IT = 64


def _tridiagonal(z: Floats, m: Floats) -> tuple[Floats, Floats]:
    """The diagonal of M's form whose first direction is z's; and the squares beside it, after that of z's length."""
    bordered = np.zeros((len(z) + 1,) * 2, order="F")
    bordered[1:, 0], bordered[1:, 1:] = z, m
    _, diagonal, beside, _, _ = lapack.dsytrd(bordered, lower=True, lwork=16 * len(bordered), overwrite_a=True)
    return diagonal[1:], beside**2


def _pivots(diagonal: Floats, beside: Floats, c: Floats) -> Floats:
    """Of I + cM for each c, eliminated from the last row up."""
    pivots, taken = 1 + 1e-14 + np.outer(diagonal, c), np.outer(beside, c * c)
    for j in range(len(diagonal) - 1, 0, -1):
        pivots[j - 1] -= taken[j] / pivots[j]
    return pivots


def _on_grid(point: Expansion, fixed: Floats, moving: Floats, n: int, has_scale: bool) -> float | None:
    """None where rounding leaves the answer in doubt."""
    (pivot, ends), moves, penalised = span_of(point, fixed, moving), moving > 0, fixed + moving > 0
    root = inverse_root(point.gram + np.diag(fixed + np.exp(pivot) * moving))
    b, size, t = np.where(penalised, point.b, 0), np.sqrt(np.exp(pivot) * moving[moves]), grid_over(ends)
    pull, total = root @ (point.gradient + point.gram @ b), point.deviance + b @ (2 * point.gradient + point.gram @ b)
    half, c = root[:, moves] * size, np.expm1(t - pivot)
    diagonal, beside = _tridiagonal(pull @ half, half.T @ half)
    pivots = _pivots(diagonal, beside, c)
    if not pivots.min() > 1e-9:
        return None
    objective = total - pull @ pull + c * beside[0] / pivots[0]
    if not objective.min() > 1e-9 * total:
        return None
    log_det = np.log(pivots / (fixed[moves, None] + moving[moves, None] * np.exp(t))).sum(axis=0)
    spare = n - int((~penalised).sum())
    return lowest_on(t, np.asarray(reml(objective, log_det - 2 * np.log(np.diag(root)).sum(), spare, has_scale)))[1]


def lowest_reml(point: Expansion, fixed: Floats, moving: Floats, n: int, has_scale: bool) -> float:
    quick = _on_grid(point, fixed, moving, n, has_scale) if np.count_nonzero(moving) >= _WORTH_IT else None
    return PenaltyScan(point, fixed, moving, n, has_scale).lowest[1] if quick is None else quick
