"""The three families, each with its canonical link."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from batten.arrays import Flags, Floats, Ints

Family = Literal["gaussian", "binomial", "poisson"]


def inverse_link(family: Family, eta: Floats) -> Floats:
    if family == "gaussian":
        return eta
    mean: Floats = special.expit(eta) if family == "binomial" else np.exp(eta)
    return mean


@dataclass(frozen=True)
class Likelihood:
    """A response with its weights and offset. Every `eta` below leaves the offset out."""

    family: Family
    y: Floats
    w: Floats
    offset: Floats | None = None

    def take(self, rows: Ints | Flags) -> "Likelihood":
        return Likelihood(self.family, self.y[rows], self.w[rows], None if self.offset is None else self.offset[rows])

    def link(self, eta: Floats) -> Floats:
        return eta if self.offset is None else eta + self.offset

    @cached_property
    def total_weight(self) -> float:
        return float(self.w.sum())

    @cached_property
    def mean(self) -> float:
        return float(self.w @ self.y) / self.total_weight

    @cached_property
    def _entropy(self) -> Floats:
        entropy: Floats = special.entr(self.y) + special.entr(1 - self.y)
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
        return float(self.w @ self.unit_deviances(eta))

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        """IRLS's working residual (y - μ) / v and working weight w v."""
        link = self.link(eta)
        if self.family == "gaussian":
            return self.y - link, self.w
        if self.family == "binomial":
            odds = np.exp(-np.abs(link))
            rarer = odds / (1 + odds)
            residual, v = np.where(link > 0, self.y - 1 + rarer, self.y - rarer), rarer / (1 + odds)
        else:
            v = np.exp(link)
            residual = self.y - v
        # The floor keeps a badly predicted row's working residual in bounds. It cannot move the optimum, since
        # their product is unchanged.
        v = np.maximum(v, 1e-8 * np.abs(residual) + 1e-60)
        return residual / v, self.w * v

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
        return bool(link[self.y < 1].max() < link[self.y > 0].min())

    def minus_twice_log(self, deviance: Floats) -> Floats:
        """-2 log likelihood as in R's `logLik`; the Gaussian variance is at its maximum."""
        n, y, w = len(self.y), self.y, self.w
        if self.family == "gaussian":
            return np.asarray(n * (np.log(2 * np.pi * deviance / n) + 1) - np.log(w).sum())
        if self.family == "poisson":
            return deviance - 2 * float(w @ (special.xlogy(y, y) - y - special.gammaln(y + 1)))
        ways = special.gammaln(w + 1) - special.gammaln(w * y + 1) - special.gammaln(w * (1 - y) + 1)
        return deviance - 2 * float(ways.sum() - w @ self._entropy)

    def information(self, deviance: Floats, df: Floats, criterion: Literal["aic", "bic"]) -> Floats:
        """R's `AIC` or `BIC`, in which the Gaussian variance counts as a parameter."""
        cost = 2.0 if criterion == "aic" else float(np.log(len(self.y)))
        return self.minus_twice_log(deviance) + cost * (df + (self.family == "gaussian"))
