"""What a penalised fit needs of X'WX, and of the inverse of H = X'WX + diag(s)."""

from typing import ClassVar

import numpy as np
from scipy import linalg, optimize

from batten.arrays import Floats
from batten.errors import DataError

UNEVEN = "The weights, offsets or values are too uneven to be fitted. Rescale them."


def _inverse_triangle(lower: Floats) -> Floats:
    """In place. On some hundreds of rows, halves and products take half the time of OpenBLAS's own routine."""
    if (half := len(lower) // 2) > 48:
        first, second = _inverse_triangle(lower[:half, :half]), _inverse_triangle(lower[half:, half:])
        lower[half:, :half] = second @ -(lower[half:, :half] @ first)
    elif len(lower):
        lower[:] = linalg.lapack.dtrtri(lower, lower=True)[0]
    return lower


def inverse_root(hessian: Floats) -> Floats:
    """A lower triangle R with R'R the inverse. The slight ridge lets it survive separation."""
    size = np.sqrt(np.diag(hessian))
    scaled = hessian / size
    scaled /= size[:, None]
    scaled.flat[:: len(size) + 1] += 1e-15 * len(size)
    # Its transpose is the same matrix, laid out as LAPACK wants it.
    factor, failed = linalg.lapack.dpotrf(scaled.T, lower=True, overwrite_a=True)
    if failed:
        raise DataError(UNEVEN)
    root = _inverse_triangle(factor)
    root /= size
    return root


class GramForm:
    """Both are whole matrices. A subclass holds them in less room, and gives `root` a meaning of its own."""

    whole: ClassVar[bool] = True

    def times(self, gram: Floats, v: Floats) -> Floats:
        return gram @ v

    def diagonal(self, gram: Floats) -> Floats:
        return np.diag(gram)

    def root(self, gram: Floats, s: Floats) -> Floats:
        return inverse_root(gram + np.diag(s))

    def log_det(self, root: Floats) -> float:
        """Of H."""
        return float(-2 * np.log(np.diag(root)).sum())

    def solve(self, root: Floats, v: Floats) -> Floats:
        """H⁻¹ times a vector, or each row of a matrix."""
        return v @ root.T @ root

    def variances(self, root: Floats) -> Floats:
        """The diagonal of H⁻¹."""
        return np.asarray(np.einsum("ij,ij->j", root, root))

    def squared(self, root: Floats, penalties: Floats) -> Floats:
        """The diagonal of H⁻¹ diag(s) H⁻¹, for each row s of `penalties`."""
        return penalties @ (root.T @ root) ** 2

    def push(self, root: Floats, b: Floats, constraints: Floats) -> Floats:
        """The least move of b, as H measures it, after which no column of `constraints` times b is negative."""
        pushes = root @ constraints
        pushes /= np.linalg.norm(pushes, axis=0)
        sizes = optimize.nnls(pushes, -linalg.solve_triangular(root.T, b), maxiter=100 * len(b))[0]
        return np.asarray(pushes @ sizes @ root)


WHOLE = GramForm()
