"""Whitening rows that form series, belong to subjects, or both.

Rows of weight 1 have the correlation (1 - share) R + share 11' within a subject, where R is ρ to the power of their
distance. R's inverse has a bidiagonal root, and the rest is one rank for each subject, so everything is O(n).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from batten.arrays import Floats, Ints


class Correlation(NamedTuple):
    rho: float = 0.0
    share: float = 0.0

    def pooling(self, mass: Any) -> Any:
        """What a subject's squared total takes from its sum of squares."""
        return self.share / (1 - self.share + self.share * mass)


def carried(rho: float, gaps: Floats) -> Floats:
    """Each row's correlation with the one before. A negative ρ needs whole steps."""
    if not rho:
        return np.zeros(len(gaps))
    size: Floats = np.exp(np.log(abs(rho)) * gaps)
    return size if rho > 0 else np.where(np.minimum(gaps, 1e9).round() % 2, -size, size)


@dataclass(frozen=True)
class Arrangement:
    """The rows in `order`: each one's gap from the one before, infinite at a start, and its subject, ascending."""

    order: Ints
    gaps: Floats
    subjects: Ints | None = None

    def of_subject(self, subject: int) -> "Arrangement":
        assert self.subjects is not None
        own = slice(*np.searchsorted(self.subjects, [subject, subject + 1]))
        return Arrangement(self.order[own], self.gaps[own], self.subjects[own] - subject)

    def whiten(self, values: Floats, dependence: Correlation) -> Floats:
        """In the rows' own order."""
        phi, u = carried(dependence.rho, self.gaps), values[self.order]
        u = (u - phi * np.roll(u, 1)) / np.sqrt(1 - phi * phi)
        if self.subjects is not None:
            ones = np.sqrt((1 - phi) / (1 + phi))
            mass, total = (np.bincount(self.subjects, ones * v) for v in (ones, u))
            u -= ones * ((1 - np.sqrt(1 - dependence.pooling(mass) * mass)) * total / mass)[self.subjects]
        whitened = np.empty(len(u))
        whitened[self.order] = u / np.sqrt(1 - dependence.share)
        return whitened

    def log_det(self, dependence: Correlation) -> float:
        phi, share = carried(dependence.rho, self.gaps), dependence.share
        mass = np.zeros(0) if self.subjects is None else np.bincount(self.subjects, (1 - phi) / (1 + phi))
        return float(
            np.log1p(-phi * phi).sum() + np.log1p(share / (1 - share) * mass).sum() + len(phi) * np.log1p(-share)
        )
