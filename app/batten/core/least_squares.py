"""Unpenalised fits by QR, for each family."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from batten.arrays import Floats
from batten.core.irls import Iterate, Outcome, irls
from batten.core.likelihood import Likelihood
from batten.threads import spread

# A direction this much weaker than the strongest, on columns of equal length, is taken as absent.
_RANK_TOLERANCE = 1e-10


@dataclass(frozen=True)
class LinearFit:
    """`root`' `root` is the unscaled covariance of the coefficients. `unknowable` spans the directions that the data
    say nothing about, and `lengths` are the columns' weighted lengths."""

    coefficients: Floats
    root: Floats
    unknowable: Floats
    lengths: Floats
    deviance: float
    outcome: Outcome | None = None

    @property
    def rank(self) -> int:
        return len(self.root)

    def evaluate(self, rows: Floats) -> tuple[Floats, Floats]:
        """Values and unscaled variances of rows of the design; NaN where the data do not determine the value."""
        value, variance = rows @ self.coefficients, ((rows @ self.root.T) ** 2).sum(axis=1)
        scaled = rows / self.lengths
        unknown = np.linalg.norm(scaled @ self.unknowable.T, axis=1) > 1e-6 * np.linalg.norm(scaled, axis=1)
        value[unknown] = variance[unknown] = np.nan
        return value, variance


def _triangle(columns: Floats, w: Floats, y: Floats) -> Floats:
    """R of √w [X y], from blocks of rows that fit in the cache."""
    k, n = columns.shape
    size = max(2**16 // (k + 1), 8 * k)

    def factor(first: int) -> Floats:
        rows = slice(first, first + size)
        block = np.vstack([columns[:, rows], y[rows]]) * np.sqrt(w[rows])
        return np.asarray(np.linalg.qr(block.T, mode="r"))

    return np.asarray(np.linalg.qr(np.vstack(spread(factor, range(0, n, size))), mode="r"))


def fit_linear(columns: Floats, likelihood: Likelihood) -> LinearFit:
    """Minimises the deviance over the span of `columns` (k × n), the first of which is all ones."""
    k, n = columns.shape
    level = likelihood.null_intercept()
    start = Iterate(level * np.eye(1, k)[0], np.full(n, level))
    r, w = likelihood.working(start.eta)
    # The rank is settled once, at these weights: IRLS may later shrink a direction's weight without removing it.
    triangle = _triangle(columns, w, r)
    lengths = np.linalg.norm(triangle[:, :k], axis=0)
    lengths[lengths == 0] = 1.0
    _, strengths, directions = linalg.svd(triangle[:, :k] / lengths)
    rank = int(np.count_nonzero(strengths > _RANK_TOLERANCE * strengths[0]))
    known = directions[:rank] / lengths

    def step(triangle: Floats) -> tuple[Floats, Floats]:
        left, strengths, right = linalg.svd(triangle[:, :k] @ known.T, full_matrices=False)
        root = (right @ known) / np.maximum(strengths, 1e-15 * strengths[0])[:, None]
        return root.T @ (left.T @ triangle[:, k]), root

    change, root = step(triangle)
    if likelihood.family == "gaussian":
        deviance = float(w @ (r - change @ columns) ** 2)
        return LinearFit(start.coefficients + change, root, directions[rank:], lengths, deviance)

    def solve(current: Iterate, r: Floats, w: Floats) -> Iterate:
        nonlocal root
        change, root = step(_triangle(columns, w, r))
        return Iterate(current.coefficients + change, current.eta + change @ columns)

    outcome = irls(likelihood, start, solve)
    deviance = max(likelihood.deviance(outcome.iterate.eta), 0.0)
    return LinearFit(outcome.iterate.coefficients, root, directions[rank:], lengths, deviance, outcome)
