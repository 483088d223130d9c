"""The likelihood of several classes, as a function of one vector of coefficients.

The design's first column is the intercept. Each column has one coefficient or several, which lie together.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement
from typing import Any, Self

import numpy as np
from scipy import linalg, special

from batten.arrays import Flags, Floats, Ints
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.solvers.glm.columns import Columns

_BLOCK_CELLS = 2**19


@dataclass(frozen=True, kw_only=True)
class CountedClasses(Likelihood, ABC):
    """`counts` is classes × rows: each row's weight in its own class, unless some cases were added. The columns of
    `contrasts` are orthonormal, and turn the intercept's coefficients into links."""

    family: Classes
    counts: Floats
    contrasts: Floats

    def take(self, rows: Ints | Flags | slice) -> Self:
        return replace(self, y=self.y[rows], w=self.w[rows], counts=self.counts[:, rows])

    def parts(self, most: int) -> list[tuple[slice, Likelihood]]:
        return super().parts(min(most, max(_BLOCK_CELLS // len(self.counts) ** 2, 1024)))

    def scoring(self, eta: Floats) -> tuple[Floats, Floats]:
        """Only to find which columns the rows determine, and that is the same for every class."""
        return np.zeros(len(self.w)), self.w

    @np.errstate(all="ignore")
    def expansion(self, x: Any, b: Floats, curved: bool) -> tuple[float, Floats, Floats]:
        """Cuts that cross have a deviance of NaN, which halves the step."""
        link = self.predictors(x, b)
        deviance = -2 * float((self.counts * self.family.log_chances(link)).sum())
        score = self.gathered(np.array([x.against(own) for own in self.slopes(link)]))
        return deviance, score, self.information(x, link) if curved else np.zeros(0)

    @abstractmethod
    def repeats(self, p: int) -> Ints:
        """How many coefficients each of p columns has."""

    @abstractmethod
    def widened(self, lift: Floats) -> Floats:
        """From a mixing of the columns that leaves the first an intercept, the same for the coefficients."""

    @abstractmethod
    def by_link(self, b: Floats) -> tuple[Floats, Floats]:
        """Each link's intercept, and the slopes of each link or of them all. `b` may have leading axes."""

    @abstractmethod
    def gathered(self, scores: Floats) -> Floats:
        """From scores that are … × links × columns, those of the coefficients."""

    @abstractmethod
    def slopes(self, link: Floats) -> Floats:
        """Of each row's log-likelihood in each link."""

    @abstractmethod
    def information(self, x: Columns, link: Floats) -> Floats: ...

    @abstractmethod
    def covariances(self, x: Columns, root: Floats) -> Floats:
        """Rows × links × links, if `root`' `root` is the coefficients' covariance."""

    @abstractmethod
    def bends(self, link: Floats, covariances: Floats) -> Floats:
        """The slope in each link of the trace of a row's information times those."""


class CountedLabels(CountedClasses):
    """Every column has a coefficient for each contrast. Their sum of squares is that of the classes' own coefficients
    about their mean, so a penalty treats all classes alike."""

    def repeats(self, p: int) -> Ints:
        return np.full(p, self.contrasts.shape[1])

    def widened(self, lift: Floats) -> Floats:
        return np.asarray(np.kron(lift, np.eye(self.contrasts.shape[1])), np.float64)

    def by_link(self, b: Floats) -> tuple[Floats, Floats]:
        own = self.contrasts @ b.reshape(*b.shape[:-1], -1, self.contrasts.shape[1]).swapaxes(-1, -2)
        return own[..., 0], own[..., 1:]

    def gathered(self, scores: Floats) -> Floats:
        return np.asarray(scores.swapaxes(-1, -2) @ self.contrasts).reshape(*scores.shape[:-2], -1)

    def predictors(self, x: Any, b: Floats) -> Floats:
        each = b.reshape(-1, self.contrasts.shape[1]).T.copy()
        return np.asarray(self.contrasts @ np.array([x.times(own) for own in each]))

    def slopes(self, link: Floats) -> Floats:
        return np.asarray(self.counts - self.counts.sum(axis=0) * self.family.chances(link))

    def information(self, x: Columns, link: Floats) -> Floats:
        chances, (p, m) = self.family.chances(link).T, (x.shape[0], self.contrasts.shape[1])
        # Centred first, which keeps the digits of a row that is all but certain.
        apart = self.contrasts - (chances @ self.contrasts)[:, None]
        apart *= np.sqrt(chances * self.counts.sum(axis=0)[:, None])[:, :, None]
        w, gram = (apart.swapaxes(1, 2) @ apart).transpose(1, 2, 0).copy(), np.empty((p, m, p, m))
        for j, k in combinations_with_replacement(range(m), 2):
            gram[:, j, :, k] = gram[:, k, :, j] = x.cross(w[j, k])
        return gram.reshape(p * m, p * m)

    def covariances(self, x: Columns, root: Floats) -> Floats:
        def variances(own: Floats) -> Floats:
            return x.variances(np.asarray(np.linalg.qr(own, mode="r")))

        m = self.contrasts.shape[1]
        found = np.empty((x.shape[1], m, m))
        for j in range(m):
            found[:, j, j] = variances(root[:, j::m])
        for j, k in combinations(range(m), 2):
            both = variances(root[:, j::m] + root[:, k::m])
            found[:, j, k] = found[:, k, j] = (both - found[:, j, j] - found[:, k, k]) / 2
        return self.contrasts @ found @ self.contrasts.T

    def bends(self, link: Floats, covariances: Floats) -> Floats:
        chances = self.family.chances(link)
        own = np.einsum("ikk->ki", covariances) - 2 * np.einsum("ijk,ki->ji", covariances, chances)
        return np.asarray(self.counts.sum(axis=0) * chances * (own - (chances * own).sum(axis=0)))


class CountedGrades(CountedClasses):
    """Only the intercept has a coefficient for each link. The log of a grade's chance is that of being above the cut
    below it, plus that of being below the cut above it, plus log(1 - exp(-gap)) for the gap between the two."""

    def repeats(self, p: int) -> Ints:
        return np.array([len(self.contrasts), *[1] * (p - 1)])

    def widened(self, lift: Floats) -> Floats:
        m = len(self.contrasts)
        wide = np.repeat(np.repeat(lift, self.repeats(len(lift)), axis=0), self.repeats(lift.shape[1]), axis=1)
        wide[:m, :m] *= np.eye(m)
        return wide

    def by_link(self, b: Floats) -> tuple[Floats, Floats]:
        return b[..., : len(self.contrasts)], b[..., None, len(self.contrasts) :]

    def gathered(self, scores: Floats) -> Floats:
        return np.concatenate([scores[..., 0], scores[..., 1:].sum(axis=-2)], axis=-1)

    def predictors(self, x: Any, b: Floats) -> Floats:
        levels, slopes = self.by_link(b)
        return np.asarray(x.times(np.append(0.0, slopes)) + levels[:, None] * _constant(x))

    def _beside(self, link: Floats) -> tuple[Floats, Floats, Floats]:
        """The counts on either side of each cut, the chances of being above it, and 1 / (exp(gap) - 1)."""
        return self.counts[:-1] + self.counts[1:], special.expit(link), 1 / np.expm1(-np.diff(link[:, :1], axis=0))

    def slopes(self, link: Floats) -> Floats:
        _, above, narrow = self._beside(link)
        own = self.counts[1:] * special.expit(-link) - self.counts[:-1] * above
        return np.asarray(own + _spread_over_cuts(self.counts[1:-1] * narrow))

    def curvatures(self, link: Floats) -> tuple[Floats, Floats]:
        """Each row's in each link, and in each gap."""
        counts, above, narrow = self._beside(link)
        return counts * above * special.expit(-link), self.counts[1:-1] * narrow * (1 + narrow)

    def information(self, x: Columns, link: Floats) -> Floats:
        (w, gaps), m, one = self.curvatures(link), len(link), _constant(x)
        gram, steps = self.widened(x.cross(w.sum(axis=0))), np.diff(np.eye(m), axis=0)
        gram[:m, m:] = one * np.array([x.against(own)[1:] for own in w])
        gram[m:, :m] = gram[:m, m:].T
        gram[:m, :m] = one**2 * (np.diag(w.sum(axis=1)) + steps.T * gaps.sum(axis=1) @ steps)
        return gram

    def covariances(self, x: Columns, root: Floats) -> Floats:
        m = len(self.contrasts)
        levels, slopes = root[:, :m] * _constant(x), np.pad(root[:, m:], [(0, 0), (1, 0)])
        shared = np.array([x.times(own) for own in levels.T @ slopes]).T + x.variances(slopes)[:, None] / 2
        return np.asarray(levels.T @ levels + shared[:, None] + shared[:, :, None])

    def bends(self, link: Floats, covariances: Floats) -> Floats:
        (w, gaps), (_, above, narrow) = self.curvatures(link), self._beside(link)
        own, k = np.einsum("ikk->ki", covariances), np.arange(len(gaps))
        of_gaps = own[:-1] + own[1:] - 2 * covariances[:, k, k + 1].T
        return np.asarray(w * (1 - 2 * above) * own - _spread_over_cuts(gaps * (1 + 2 * narrow) * of_gaps))


def _constant(x: Columns) -> float:
    return float(x.on(slice(1)).times(np.eye(1, x.shape[0])[0])[0])


def _spread_over_cuts(of_gaps: Floats) -> Floats:
    """From slopes in the gaps, those in the links."""
    return np.diff(of_gaps, axis=0, prepend=0, append=0) if len(of_gaps) else np.zeros((1, of_gaps.shape[1]))


def counted_classes(family: Classes, y: Floats, w: Floats) -> CountedClasses:
    counts = (np.arange(len(family.levels))[:, None] == y) * w
    if family.ordered:
        return CountedGrades(family=family, y=y, w=w, counts=counts, contrasts=np.eye(family.link_count))
    # These contrasts have the same information in any order of the classes, so the search for smoothness starts alike.
    shares, any_set = counts.sum(axis=1) / w.sum(), linalg.helmert(len(counts)).T
    turn = np.linalg.eigh(any_set.T @ (np.diag(shares) - np.outer(shares, shares)) @ any_set)[1]
    return CountedLabels(family=family, y=y, w=w, counts=counts, contrasts=any_set @ turn)
