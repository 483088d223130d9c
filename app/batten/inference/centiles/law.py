"""The two rising maps from a response to a normal score: onto the whole line, and then free of skew and long tails."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from batten.arrays import Floats

_MOST_SKEW = 0.7


@dataclass(frozen=True)
class ResponseScale:
    """`bent` is a logarithm well below the `unit`, and straight well above it. Unlike a Box-Cox power, it takes every
    number back to a positive one."""

    kind: Literal["plain", "log", "bent"]
    unit: float

    def forward(self, y: Floats) -> Floats:
        y = y / self.unit
        if self.kind == "plain":
            return y
        y = y.clip(min=0)
        return np.asarray(np.log(y) if self.kind == "log" else y + np.log(-np.expm1(-y)))

    def inverse(self, t: Floats) -> Floats:
        if self.kind == "plain":
            return self.unit * t
        return np.asarray(self.unit * (np.exp(t.clip(-300, 300)) if self.kind == "log" else _soft(t)))

    def log_slopes(self, y: Floats) -> Floats:
        if self.kind == "plain":
            return np.full(len(y), -np.log(self.unit))
        return np.asarray(-np.log(y if self.kind == "log" else -self.unit * np.expm1(-y / self.unit)))


def _soft(t: Floats) -> Floats:
    return np.asarray(np.logaddexp(0, t.clip(min=-300)))


def normal_scores(u: Floats, skew: Any, tails: float) -> tuple[Floats, Floats]:
    """Of standardised values, with the log of the map's slope. Yeo and Johnson's power is taken twice, since once
    cannot straighten an exponential. Then Johnson's inverse sinh draws in the tails, and leaves 1 where it is."""
    sign, size, log_slope = np.sign(u), np.abs(u), np.zeros(1)
    power = 1 - sign * _MOST_SKEW * np.tanh(skew)
    for _ in range(2):
        logged = np.log1p(size)
        size, log_slope = np.expm1(power * logged) / power, log_slope + (power - 1) * logged
    size = size * np.sinh(tails)
    return sign * np.arcsinh(size) / tails, log_slope + np.log(np.sinh(tails) / tails / np.hypot(1, size))


def standardised(scores: Floats, skew: Any, tails: float) -> Floats:
    """The inverse of `normal_scores`."""
    sign, size = np.sign(scores), np.sinh(tails * np.abs(scores)) / np.sinh(tails)
    power = 1 - sign * _MOST_SKEW * np.tanh(skew)
    for _ in range(2):
        size = np.expm1(np.log1p(power * size) / power)
    return np.asarray(sign * size)


def log_density(residual: Floats, log_spread: Any, skew: Any, tails: float) -> Floats:
    """Less a constant."""
    scores, log_slope = normal_scores(residual * np.exp(-log_spread), skew, tails)
    return np.asarray(log_slope - scores * scores / 2 - log_spread)
