"""What a penalised fit needs of X'WX, and of the inverse of H = X'WX + diag(s)."""

from typing import ClassVar

import numpy as np
from scipy import linalg, optimize

from batten.arrays import Floats
from batten.errors import DataError

UNEVEN = "The weights, offsets or values are too uneven to be fitted. Rescale them."


def inverse_root(hessian: Floats) -> Floats:
    """A lower triangle R with R'R the inverse. The slight ridge lets it survive separation."""
    size = np.sqrt(np.diag(hessian))
    factor, failed = linalg.lapack.dpotrf(hessian / size / size[:, None] + 1e-15 * len(size) * np.eye(len(size)), True)
    if failed:
        raise DataError(UNEVEN)
    return np.asarray(linalg.lapack.dtrtri(factor, lower=True)[0] / size)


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
        return np.asarray((root**2).sum(axis=0))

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
