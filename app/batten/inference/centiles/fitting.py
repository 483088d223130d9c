"""The middle, spread and skew take turns, as in Rigby and Stasinopoulos's algorithm."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.inference.centiles.law import log_density, normal_scores, standardised
from batten.inference.centiles.layout import LawLayout
from batten.inference.centiles.regression import SurfaceFit
from batten.inference.centiles.surfaces import CentileInputs, LawSurface
from batten.progress import checkpoint

_TAILS = (0.01, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.1, 1.4)
_SKEWS = np.linspace(-2.5, 2.5, 21)
_STEP, _MOST_LEVERAGE = 1e-5, 0.8


@dataclass(frozen=True)
class LawRows:
    """`counts` weigh on the likelihood. `leverage` is the fit's own, where its link is among the covariates.
    Rows of one of the `clusters` are alike."""

    covariates: CentileInputs
    y: Floats
    counts: Floats
    leverage: Floats
    clusters: Ints | None = None

    def take(self, rows: Ints) -> "LawRows":
        clusters = None if self.clusters is None else self.clusters[rows]
        return LawRows(self.covariates.take(rows), self.y[rows], self.counts[rows], self.leverage[rows], clusters)

    def thinned(self, most: int) -> "LawRows":
        """Scattered by the golden ratio, so that a cycle in the rows does not hide."""
        n = len(self.y)
        return self if n <= most else self.take(np.flatnonzero(np.arange(n) * 0.6180339887498949 % 1 * n < most))


def _slope(function: Callable[[Any], Floats], at: Any, step: Any = _STEP) -> Floats:
    return np.asarray((function(at + step) - function(at - step)) / (2 * step))


@cache
def _information(tails: float) -> Floats:
    """A row's about its middle, log spread and skew, at each of the `_SKEWS` and a spread of 1."""
    skew = _SKEWS[:, None]
    u = standardised(special.ndtri((np.arange(200) + 0.5) / 200), skew, tails)
    slopes = (
        _slope(lambda own: log_density(u - own, 0, skew, tails), 0.0),
        _slope(lambda own: log_density(u, own, skew, tails), 0.0),
        _slope(lambda own: log_density(u, 0, own, tails), skew),
    )
    return np.asarray(np.mean(np.square(slopes), axis=2))


class LawFit:
    """Of the scaled responses `t`. The spread and skew are read from residuals that allow for their leverage, or else
    a middle that follows the rows would earn itself an ever smaller spread."""

    def __init__(self, t: Floats, rows: LawRows, layout: LawLayout) -> None:
        self._t, self._rows, self._layout, self.tails = t, rows, layout, _TAILS[2]
        self.middle = SurfaceFit(layout.middle(), rows.covariates)
        self.spread = SurfaceFit(layout.spread(), rows.covariates, 1.2, 0.01)
        self.skew = SurfaceFit(layout.skew(), rows.covariates, 1.5, 4.0)
        self._least = 1e-9 * float(np.std(t)) + 1e-13 * float(np.abs(t).max()) + 1e-100
        self.middle.start_at(float(np.median(t)))
        self._start()

    def _start(self) -> None:
        """By least squares with Huber's weights, so that a wild row does not set the first spread."""
        for _ in range(3):
            residual = self._t - self.middle.values
            self._unit = max(float(np.median(np.abs(residual))) / 0.6745, self._least)
            w = self._rows.counts / self._unit / np.maximum(self._unit, np.abs(residual) / 2)
            self.middle.step(w * residual, w)

    @property
    def log_spread(self) -> Floats:
        return np.asarray(self.spread.values + np.log(self._unit))

    def _move(self, which: int, density: Callable[[Floats], Floats], unit: Any = 1.0) -> tuple[Floats, Floats]:
        own, counts = (self.middle, self.spread, self.skew)[which], self._rows.counts
        w = counts * np.interp(self.skew.values, _SKEWS, _information(self.tails)[which]) / unit**2
        score = counts * _slope(density, own.values, 1e-3 * unit)
        own.step(score, w, lambda values: float(counts @ density(values)), 1.5 if which else np.inf)
        return score, w

    def _round(self, skewed: bool) -> list[tuple[Floats, Floats]]:
        checkpoint()
        spread, skew, level = self.log_spread, self.skew.values, np.log(self._unit)
        moves = [self._move(0, lambda own: log_density(self._t - own, spread, skew, self.tails), np.exp(spread))]
        self._leverage = np.maximum(self.middle.leverage(), self._rows.leverage).clip(max=_MOST_LEVERAGE)
        residual = (self._t - self.middle.values) / np.sqrt(1 - self._leverage)
        residual = np.copysign(np.maximum(np.abs(residual), self._least), residual)
        moves.append(self._move(1, lambda own: log_density(residual, own + level, skew, self.tails)))
        spread = self.log_spread
        if skewed:
            moves.append(self._move(2, lambda own: log_density(residual, spread, own, self.tails)))
        place = _TAILS.index(self.tails)
        self.tails = max(
            _TAILS[max(place - 1, 0) : place + 2],
            key=lambda own: self._rows.counts @ log_density(residual, spread, self.skew.values, own) - 4 * own * own,
        )
        return moves

    def run(self, rounds: int, skewed: bool) -> "LawFit":
        for _ in range(rounds):
            before = self.scores
            self._moves = self._round(skewed)
            if np.mean(np.abs(self.scores - before)) < 1e-3:
                break
        return self

    @property
    def scores(self) -> Floats:
        return normal_scores((self._t - self.middle.values) / np.exp(self.log_spread), self.skew.values, self.tails)[0]

    @property
    def df(self) -> float:
        return self.middle.df + self.spread.df + self.skew.df

    @property
    def misfit(self) -> float:
        """-2 log likelihood, with a price on each df between AIC's and BIC's."""
        density = log_density(self._t - self.middle.values, self.log_spread, self.skew.values, self.tails)
        return float(3 * self.df - 2 * self._rows.counts @ density)

    def held_out_scores(self) -> Floats:
        """Each row's as if it had been left out, by one step back from the fit."""
        leverages = self._leverage, *(one.leverage().clip(max=0.5) for one in (self.spread, self.skew))
        middle, spread, skew = (
            values - h / (1 - h) * score / w
            for values, h, (score, w) in zip(
                (self.middle.values, self.log_spread, self.skew.values), leverages, self._moves, strict=True
            )
        )
        return normal_scores((self._t - middle) / np.exp(spread + self._doubt.values), skew, self.tails)[0]

    @cached_property
    def _doubt(self) -> SurfaceFit:
        """What the middle's own error adds to the log spread of a new row: most where the rows are few."""
        doubt, w = SurfaceFit(self._layout.doubt(), self._rows.covariates), np.full(len(self._t), 400.0)
        doubt.step(-w * np.log1p(-self._leverage) / 2, w)
        return doubt

    def surfaces(self) -> tuple[LawSurface, LawSurface, LawSurface]:
        own, doubt = self.spread.surface(), self._doubt.surface()
        spread = LawSurface(own.level + doubt.level + np.log(self._unit), [*own.parts, *doubt.parts])
        return self.middle.surface(), spread, self.skew.surface()


def fit_zeros(zero: Floats, rows: LawRows, layout: LawLayout) -> LawSurface:
    """Their log odds."""
    own, counts = SurfaceFit(layout.zeros(), rows.covariates, 1.0, 0.003), rows.counts
    own.start_at(float(special.logit(np.average(zero, weights=counts).clip(1e-6, 1 - 1e-6))))
    for _ in range(15):
        checkpoint()
        chance = special.expit(own.values)
        w = counts * np.maximum(chance * (1 - chance), 1e-9)
        own.step(counts * (zero - chance), w, lambda eta: float(counts @ (zero * eta - np.logaddexp(0, eta))))
        if np.max(np.abs(special.expit(own.values) - chance)) < 3e-4:
            break
    return own.surface()
