"""Amounts with exact zeros: the sum of a Poisson number of gamma pieces."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from scipy import optimize, special

from batten.arrays import Floats
from batten.families.amounts import LOOSEST, TIGHTEST, Amounts
from batten.families.family import Words
from batten.families.learning import Box
from batten.families.likelihood import Likelihood
from batten.families.log_mean import log_of_positive
from batten.jit import kernel

LOWEST, HIGHEST = 1.01, 1.99
# With more pieces than this, the saddlepoint density is closer than the series' rounding.
_MANY_PIECES = 1e5
_TABLE = 2048
# Quantiles are interpolated between this many nodes for each e-fold of the mean number of pieces.
_NODES = 32


@kernel
def _saturated(log_pieces: Floats, shape: float) -> float:
    """The sum of -2 log(y × density) over rows whose mean is their y (Dunn and Smyth 2005). Each has the log of its
    mean number of pieces. The series is a smooth bump in j, so a stride under its width sums it as well as 1 does."""
    table = np.array([math.lgamma(j + 1.0) + math.lgamma(max(j, 1) * shape) for j in range(_TABLE)])
    total = 0.0
    for log_mean in log_pieces:
        pieces = math.exp(log_mean)
        if not pieces < _MANY_PIECES:
            total += math.log(2 * math.pi * (1 + 1 / shape)) - log_mean
            continue
        slope, stride = log_mean + shape * (log_mean + math.log(shape)), int(math.sqrt(pieces / (1 + shape)) / 1.5)
        middle, stride = max(round(pieces), 1), max(stride, 1)
        peak, terms = -np.inf, 0.0
        for step in stride, -stride:
            j = middle if step > 0 else middle + step
            while j >= 1:
                term = j * slope - (table[j] if j < _TABLE else math.lgamma(j + 1.0) + math.lgamma(j * shape))
                if not term > peak - 36:
                    break
                terms = terms * math.exp(peak - term) + 1 if term > peak else terms + math.exp(term - peak)
                peak, j = max(peak, term), j + step
        total -= 2 * (peak + math.log(terms * stride) - pieces * (1 + shape))
    return total


@lru_cache(4096)
def _quantile(node: int, shape: float, level: float) -> float:
    """Over the mean, where the mean number of pieces is exp(node / _NODES)."""
    pieces = math.exp(node / _NODES)
    if math.exp(-pieces) >= level:
        return 0.0
    spread, reach = math.sqrt((1 + 1 / shape) / pieces), 9 * math.sqrt(pieces) + 9
    if pieces > _MANY_PIECES:
        return 1 + spread * float(special.ndtri(level))
    j = np.arange(max(math.floor(pieces - reach), 1), pieces + reach)
    chances = np.exp(j * math.log(pieces) - pieces - special.gammaln(j + 1))

    def excess(y: float) -> float:
        return float(1 - level - chances @ special.gammaincc(j * shape, y * pieces * shape))

    return 0.0 if excess(0) >= 0 else float(optimize.brentq(excess, 0, 1 + 2 * spread / math.sqrt(1 - level)))


def _quantiles(pieces: Floats, shape: float, level: float) -> Floats:
    place = np.log(pieces).clip(-40, 70) * _NODES
    if not 0 < level <= 1:
        return np.full(len(place), np.nan)
    below = np.floor(place[np.isfinite(place)])
    nodes = np.unique(np.concatenate([below, below + 1, [0]]))
    values = [_quantile(int(node), shape, min(level, 1 - 1e-12)) for node in nodes]
    return np.asarray(np.interp(place, nodes, values))


@dataclass(frozen=True, kw_only=True)
class Tweedie(Amounts):
    power: float = 1.5
    lawful: bool = True

    name = "tweedie"
    words = Words(
        "Tweedie",
        "an amount that may be 0",
        "mean",
        "Mean log amount",
        "The mean is the expected amount, and the link is its log.",
        "a mean above 0",
        "the zeros from the rest",
        "amount above 0",
        admitted="amounts of 0 or more",
    )

    def __post_init__(self) -> None:
        if not 1 < self.power < 2:
            raise ValueError("The power must lie between 1 and 2.")

    @property
    def parameters(self) -> dict[str, float]:
        return {"power": self.power}

    @property
    def scale_by_likelihood(self) -> bool:
        return self.lawful

    def law_scale(self, scale: float) -> float:
        """The scale sets the chance of 0 too, which a few huge amounts must not."""
        return scale if self.lawful else self.dispersion

    def _judged_by(self, rows: Likelihood, squares: Floats) -> Self:
        other, error = super()._judged_by(rows, squares), squares.std() / np.sqrt(len(squares))
        return replace(other, lawful=bool(other.excess == 1 and abs(squares.mean() - self.dispersion) < 2 * error))

    @property
    def _shape(self) -> float:
        """Of one piece."""
        return (2 - self.power) / (self.power - 1)

    def variance(self, mean: Any) -> Any:
        return mean**self.power

    def information(self, mean: Any) -> Any:
        return mean ** (2 - self.power)

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        # Written in log(μ / y), so that a close fit keeps its digits.
        a, b, logs = 2 - self.power, 1 - self.power, rows.once(log_of_positive)
        excess = link - logs
        rising = np.expm1(a * excess) / a
        return 2 * np.where(rows.y > 0, np.exp(a * logs) * (rising - np.expm1(b * excess) / b), np.exp(a * link) / a)

    def _parts(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        """The score is the first less the second."""
        seen = np.where(rows.y > 0, rows.y * np.exp((1 - self.power) * link), 0.0)
        return seen, np.exp((2 - self.power) * link)

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        seen, expected = self._parts(rows, link)
        return seen - expected, (self.power - 1) * seen + (2 - self.power) * expected

    def curvature_derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        (seen, expected), a, b = self._parts(rows, link), 2 - self.power, 1 - self.power
        return a * a * expected - b * b * seen, a**3 * expected - b**3 * seen

    def constant(self, rows: Likelihood) -> float:
        logs, w, a = rows.once(log_of_positive)[rows.y > 0], rows.w[rows.y > 0], 2 - self.power
        return _saturated(a * logs + np.log(w / (self.dispersion * a)), self._shape) + 2 * float(logs.sum())

    def with_prior(self, rows: Likelihood, leverage: Floats, eta: Floats) -> Likelihood:
        piece = self.dispersion * np.exp(rows.link(eta)).clip(min=1e-6 * rows.mean) ** (self.power - 1)
        return self.likelihood(rows.y + piece * leverage / 2 / rows.w, rows.w, rows.offset)

    def coordinates(self, rows: Likelihood, link: Floats) -> Box:
        own = [self._log_scale(rows, link), special.logit(self.power - 1)]
        return Box(*np.array([own, [TIGHTEST, special.logit(LOWEST - 1)], [LOOSEST, special.logit(HIGHEST - 1)]]))

    def at(self, point: Floats, rows: Likelihood) -> Self:
        other = replace(self, power=1 + float(special.expit(point[1])))
        return replace(other, scale=float(np.exp(point[0])) * other._unit(rows))

    def caution(self, rows: Likelihood) -> str | None:
        if self.power > HIGHEST - 1e-6:
            other = " With no zeros, the family 'gamma' is simpler." * bool(rows.y.min() > 0)
            return f"The power ran to its upper limit of {HIGHEST}: the spread grows as fast as the mean.{other}"
        if self.power < LOWEST + 1e-6:
            other = " For counts, use 'poisson' or 'negative-binomial'." * (not (rows.y % 1).any())
            return f"The power ran to its lower limit of {LOWEST}: the amounts vary as counts do, or less.{other}"
        return None

    def _ends(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        mean, squared, tail = self._widened(link, variance, scale / w, critical)
        pieces = 1 / ((2 - self.power) * squared)
        return mean * _quantiles(pieces, self._shape, tail), mean * _quantiles(pieces, self._shape, 1 - tail)
