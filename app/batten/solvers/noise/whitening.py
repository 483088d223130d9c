"""Whitening rows that form series, belong to subjects, or both.

Rows of weight 1 have the correlation (1 - share) R + share 11' within a subject, where R is ρ to the power of their
distance. R's inverse has a bidiagonal root, and the rest is one rank for each subject, so everything is O(n).
Without subjects, a `nugget` of the variance may be each row's own: (1 - nugget) R + nugget I.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.solvers.noise.kalman import innovation_variances, innovations


class Correlation(NamedTuple):
    rho: float = 0.0
    share: float = 0.0
    nugget: float = 0.0

    @property
    def neighbours(self) -> float:
        """The correlation of a series' rows that are one step apart."""
        return self.rho * (1 - self.nugget)

    @property
    def long_run(self) -> float:
        """The factor by which a series raises the variance of a mean of many rows."""
        return self.nugget + (1 - self.nugget) * (1 + self.rho) / (1 - self.rho)

    def pooling(self, mass: Any) -> Any:
        """What a subject's squared total takes from its sum of squares."""
        return self.share / (1 - self.share + self.share * mass)


def carried(rho: float, gaps: Floats) -> Floats:
    """Each row's correlation with the one before. A negative ρ needs whole steps."""
    if not rho:
        return np.zeros(len(gaps))
    size: Floats = np.exp(np.log(abs(rho)) * gaps)
    return size if rho > 0 else np.where(np.minimum(gaps, 1e9).round() % 2, -size, size)


def _surprises(u: Floats, phi: Floats, nugget: float) -> tuple[Floats, Floats]:
    """The standardised innovations, in place; and their variances."""
    if nugget:
        innovations(u[None], phi, variances := innovation_variances(phi, nugget), nugget, np.zeros(1))
    else:
        u[1:] -= phi[1:] * u[:-1]
        u /= np.sqrt(variances := 1 - phi * phi)
    return u, variances


@dataclass(frozen=True)
class Arrangement:
    """The rows in `order`: each one's gap from the one before, infinite at a start, and its subject, ascending.

    A subject's level is the same in all its rows. Where their spreads differ, it has these `loadings` on rows of weight
    1.
    """

    order: Ints
    gaps: Floats
    subjects: Ints | None = None
    loadings: Floats | None = None

    def ones(self, phi: Floats, rows: slice = slice(None)) -> Floats:
        """The innovations of a subject's level."""
        if self.loadings is None:
            return np.asarray(np.sqrt((1 - phi) / (1 + phi)))
        places = np.arange(*rows.indices(len(self.order)))
        return np.asarray((self.loadings[places] - phi * self.loadings[places - 1]) / np.sqrt(1 - phi * phi))

    def of_subject(self, subject: int) -> "Arrangement":
        assert self.subjects is not None
        own = slice(*np.searchsorted(self.subjects, [subject, subject + 1]))
        return Arrangement(
            self.order[own],
            self.gaps[own],
            self.subjects[own] - subject,
            None if self.loadings is None else self.loadings[own],
        )

    def whiten(self, values: Floats, dependence: Correlation) -> Floats:
        """In the rows' own order."""
        phi = carried(dependence.rho, self.gaps)
        u = _surprises(values[self.order], phi, dependence.nugget)[0]
        if self.subjects is not None:
            ones = self.ones(phi)
            mass, total = (np.bincount(self.subjects, ones * v) for v in (ones, u))
            u -= ones * ((1 - np.sqrt(1 - dependence.pooling(mass) * mass)) * total / mass)[self.subjects]
        whitened = np.empty(len(u))
        whitened[self.order] = u / np.sqrt(1 - dependence.share)
        return whitened

    def left_out(self, values: Floats, dependence: Correlation) -> Floats:
        """Each of a series, less what all the others predict of it. In the rows' own order."""
        phi, u, nugget = carried(dependence.rho, self.gaps), values[self.order], dependence.nugget
        # Each side predicts the series' level. Both start from the same prior, which must count once.
        pulls, precisions = u / (nugget - 1), np.full(len(u), 1 / (nugget - 1))
        for step in 1, -1:
            errors, variances = _surprises(u[::step].copy(), phi, nugget)
            errors *= np.sqrt(variances)
            variances -= nugget
            pulls[::step] += np.divide(errors, variances, out=errors)
            precisions[::step] += np.reciprocal(variances, out=variances)
            del errors, variances
            phi[1:] = phi[:0:-1]
        u[self.order] = np.divide(pulls, precisions, out=pulls)
        return u

    def log_det(self, dependence: Correlation) -> float:
        phi, share = carried(dependence.rho, self.gaps), dependence.share
        mass = np.zeros(0) if self.subjects is None else np.bincount(self.subjects, self.ones(phi) ** 2)
        series = np.log(innovation_variances(phi, dependence.nugget)).sum()
        return float(series + np.log1p(share / (1 - share) * mass).sum() + len(phi) * np.log1p(-share))
