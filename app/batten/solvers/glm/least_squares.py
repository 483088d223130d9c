"""Unpenalised fits by QR, for each family."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from batten.arrays import Flags, Floats, Ints
from batten.families.likelihood import Likelihood
from batten.solvers.glm.irls import IrlsOutcome, Iterate, irls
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
class LinearFit:
    """With F the matrix that shrinks the coefficients, `df` is the diagonal of F and `test_df` that of 2F - F²; both
    are 1 for an unpenalised column, and 0 for an aliased one."""

    coefficients: Floats
    root: Floats
    frame: ColumnSpace
    deviance: float
    df: Floats
    test_df: Floats
    outcome: IrlsOutcome | None = None

    @property
    def estimate(self) -> LinearEstimate:
        return LinearEstimate(self.coefficients, self.root, self.frame.unknowable, self.frame.lengths)

    def evaluate(self, rows: Floats) -> tuple[Floats, Floats]:
        return self.estimate.evaluate(rows)


def triangle_of(columns: Floats, w: Floats, y: Floats) -> Floats:
    """R of √w [X y], from blocks of rows that fit in the cache."""
    k, n = columns.shape
    size = max(2**16 // (k + 1), 8 * k)

    def factor(first: int) -> Floats:
        rows = slice(first, first + size)
        block = np.vstack([columns[:, rows], y[rows]]) * np.sqrt(w[rows])
        return np.asarray(np.linalg.qr(block.T, mode="r"))

    return np.asarray(np.linalg.qr(np.vstack(spread(factor, range(0, n, size))), mode="r"))


class LinearProblem:
    """Minimises the deviance over any choice of `columns` (k × n) that starts with the first, which is all ones."""

    def __init__(self, columns: Floats, likelihood: Likelihood) -> None:
        self._columns, self._likelihood, self._level = columns, likelihood, likelihood.null_intercept()
        r, w = likelihood.working(np.full(columns.shape[1], self._level))
        # Gaussian fits need nothing more. The others take their rank from it: IRLS may later shrink a direction's
        # weight without removing it.
        self._triangle = triangle_of(columns, w, r)

    def fit(self, chosen: Ints) -> LinearFit:
        frame = ColumnSpace.of(self._triangle[:, chosen])
        start, df = self._level * np.eye(1, len(chosen))[0], frame.kept.astype(np.float64)
        if self._likelihood.family == "gaussian":
            whitened, y = self._triangle[:, chosen] @ frame.known.T, self._triangle[:, -1]
            solution = np.linalg.lstsq(whitened, y)[0]
            deviance = float(((y - whitened @ solution) ** 2).sum())
            return LinearFit(start + solution @ frame.known, frame.known, frame, deviance, df, df)
        columns, root = self._columns[chosen], frame.known

        def solve(current: Iterate, r: Floats, w: Floats) -> Iterate:
            nonlocal root
            triangle = triangle_of(columns, w, r)
            left, strengths, right = linalg.svd(triangle[:, :-1] @ frame.known.T, full_matrices=False)
            root = (right @ frame.known) / np.maximum(strengths, 1e-15 * strengths[0])[:, None]
            change = root.T @ (left.T @ triangle[:, -1])
            return Iterate(current.coefficients + change, current.eta + change @ columns)

        outcome = irls(self._likelihood, Iterate(start, np.full(columns.shape[1], self._level)), solve)
        deviance = max(self._likelihood.deviance(outcome.iterate.eta), 0.0)
        return LinearFit(outcome.iterate.coefficients, root, frame, deviance, df, df, outcome)


def null_level(likelihood: Likelihood) -> float:
    """The intercept-only fit."""
    if likelihood.family != "binomial" or likelihood.offset is None:
        return likelihood.null_intercept()
    return float(LinearProblem(np.ones((1, len(likelihood.y))), likelihood).fit(np.arange(1)).coefficients[0])
