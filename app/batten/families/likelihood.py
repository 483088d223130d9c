"""The three families, each with its canonical link."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from batten.arrays import Flags, Floats, Ints
from batten.jit import kernel, summing_kernel
from batten.threads import blocks, spread

Family = Literal["gaussian", "binomial", "poisson"]
_BLOCK = 65_536


def inverse_link(family: Family, eta: Floats) -> Floats:
    if family == "gaussian":
        return eta
    mean: Floats = special.expit(eta) if family == "binomial" else np.exp(eta)
    return mean


def information(
    family: Family, n: int, constant: float, deviance: Floats, df: Floats, criterion: Literal["aic", "bic"]
) -> Floats:
    """R's `AIC` or `BIC`, in which the Gaussian variance is at its maximum and counts as a parameter."""
    misfit = n * (np.log(2 * np.pi * deviance / n) + 1) if family == "gaussian" else deviance
    return np.asarray(misfit + constant + (2.0 if criterion == "aic" else np.log(n)) * (df + (family == "gaussian")))


@kernel
def _working(link: Floats, y: Floats, prior: Floats, poisson: bool, r: Floats, w: Floats) -> None:
    """`r` comes holding exp(link), or for the binomial family exp(-|link|)."""
    for i in range(len(link)):
        residual, v = y[i] - r[i], r[i]
        if not poisson:
            commoner = 1 / (1 + r[i])
            rarer = r[i] * commoner
            residual, v = y[i] - 1 + rarer if link[i] > 0 else y[i] - rarer, rarer * commoner
        # The floor keeps a badly predicted row's working residual in bounds. It cannot move the optimum, since
        # their product is unchanged.
        floor = 1e-8 * abs(residual) + 1e-60
        v = floor if v < floor else v
        r[i], w[i] = residual / v, prior[i] * v


@summing_kernel
def _binary_deviance(link: Floats, softened: Floats, y: Floats, w: Floats, entropy: Floats) -> float:
    total = 0.0
    for i in range(len(y)):
        total += w[i] * (softened[i] + link[i] * (1 - y[i] if link[i] > 0 else -y[i]) - entropy[i])
    return 2 * total


@dataclass(frozen=True)
class Likelihood:
    """A response with its weights and offset. Every `eta` below leaves the offset out."""

    family: Family
    y: Floats
    w: Floats
    offset: Floats | None = None

    def take(self, rows: Ints | Flags | slice) -> "Likelihood":
        y = self.y[rows]
        w = self.w[: len(y)] if len(y) <= len(self.w) and self._even else self.w[rows]
        return Likelihood(self.family, y, w, None if self.offset is None else self.offset[rows])

    @cached_property
    def _even(self) -> bool:
        return bool((self.w == self.w[:1]).all())

    @cached_property
    def _blocks(self) -> list[tuple[slice, "Likelihood"]]:
        """Each step of a formula is a pass, so many rows are worked on in blocks that stay in the cache."""
        return [(rows, self.take(rows)) for rows in blocks(len(self.y), _BLOCK)]

    def link(self, eta: Floats) -> Floats:
        return eta if self.offset is None else eta + self.offset

    @cached_property
    def total_weight(self) -> float:
        return float(self.w.sum())

    @cached_property
    def mean(self) -> float:
        return float(self.w @ self.y) / self.total_weight

    @cached_property
    def floor(self) -> float:
        if self.family == "gaussian":
            return 0.0
        return self.total_weight * (self.mean if self.family == "poisson" else min(self.mean, 1 - self.mean))

    def distance(self, old: Floats, new: Floats) -> float:
        moved = new - old
        return float(np.abs(moved, out=moved).max())

    @cached_property
    def _entropy(self) -> Floats:
        entropy, shares = np.zeros(len(self.y)), np.flatnonzero((self.y > 0) & (self.y < 1))
        entropy[shares] = special.entr(self.y[shares]) + special.entr(1 - self.y[shares])
        return entropy

    @cached_property
    def _log_y(self) -> Floats:
        return np.log(np.where(self.y > 0, self.y, 1.0))

    def unit_deviances(self, eta: Floats) -> Floats:
        link = self.link(eta)
        if self.family == "gaussian":
            return (self.y - link) ** 2
        if self.family == "binomial":
            return 2 * (np.log1p(np.exp(-np.abs(link))) + link * ((link > 0) - self.y) - self._entropy)
        # Written in log(μ / y), so that large counts keep their digits. For a tiny y that would overflow.
        excess = link - self._log_y
        return 2 * np.where(self.y > 1e-200, self.y * (np.expm1(excess) - excess), np.exp(link))

    def deviance(self, eta: Floats) -> float:
        if len(eta) > _BLOCK:
            return sum(spread(lambda block: block[1].deviance(eta[block[0]]), self._blocks))
        if self.family == "binomial" and len(eta) == len(self.y):
            softened = np.abs(link := self.link(eta))
            np.log1p(np.exp(np.negative(softened, out=softened), out=softened), out=softened)
            arrays = link, softened, self.y, self.w, self._entropy
            return _binary_deviance(*(np.require(a, np.float64, ["C", "W"]) for a in arrays))
        return float(self.w @ self.unit_deviances(eta))

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        """IRLS's working residual (y - μ) / v and working weight w v."""
        link = self.link(eta)
        if self.family == "gaussian":
            return self.y - link, self.w
        if len(eta) > _BLOCK:
            r, w = np.empty((2, len(eta)))

            def fill(block: tuple[slice, Likelihood]) -> None:
                r[block[0]], w[block[0]] = block[1].working(eta[block[0]])

            spread(fill, self._blocks)
            return r, w
        poisson, (r, w) = self.family == "poisson", np.empty((2, len(link)))
        np.exp(link if poisson else np.negative(np.abs(link, out=r), out=r), out=r)
        link, y, prior = (np.require(a, np.float64, ["C", "W"]) for a in (link, self.y, self.w))
        _working(link, y, prior, poisson, r, w)
        return r, w

    def weight_derivatives(self, eta: Floats) -> tuple[Floats, Floats]:
        """The first two derivatives of a binomial or Poisson working weight in eta."""
        w = self.working(eta)[1]
        if self.family == "poisson":
            return w, w
        return -w * np.tanh(self.link(eta) / 2), w * (1 - 6 * w / self.w)

    def null_intercept(self) -> float:
        """The intercept-only fit. For a binomial response with an offset it is only a start."""
        offset = np.zeros(1) if self.offset is None else self.offset
        weights = None if self.offset is None else self.w / self.total_weight
        if self.family == "poisson":
            return float(np.log(self.mean) - special.logsumexp(offset, b=weights))
        level = self.mean if self.family == "gaussian" else special.logit(self.mean)
        return float(level - np.average(offset, weights=weights))

    def splits(self, eta: Floats) -> bool:
        """Whether some threshold on the link puts every event on one side and every non-event on the other."""
        if self.family != "binomial":
            return False
        link = self.link(eta)
        for rows in slice(None, None, max(len(link) // 256, 1)), slice(None):
            if link[rows][self.y[rows] < 1].max(initial=-np.inf) >= link[rows][self.y[rows] > 0].min(initial=np.inf):
                return False
        return not np.isnan(link).any()

    @cached_property
    def constant(self) -> float:
        """The part of -2 log likelihood that no fit changes. It adds up over rows."""
        y, w = self.y, self.w
        if self.family == "gaussian":
            return -float(np.log(w).sum())
        if self.family == "poisson":
            return -2 * float(w @ (special.xlogy(y, y) - y - special.gammaln(y + 1)))
        shares = (y > 0) & (y < 1)
        y, w = y[shares], w[shares]
        ways = special.gammaln(w + 1) - special.gammaln(w * y + 1) - special.gammaln(w * (1 - y) + 1)
        return -2 * float(ways.sum() - self.w @ self._entropy)

    def information(self, deviance: Floats, df: Floats, criterion: Literal["aic", "bic"]) -> Floats:
        return information(self.family, len(self.y), self.constant, deviance, df, criterion)
