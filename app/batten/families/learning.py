"""Families with parameters of their own, and the search for those at a fitted link."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from batten.arrays import Floats
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint

_STEP, _ADJUSTED_ROWS = 1e-4, 10_000


class Box(NamedTuple):
    """A point, and its limits."""

    point: Floats
    low: Floats
    high: Floats


class Learning(Family):
    """It is searched in coordinates that are free of the response's units."""

    @abstractmethod
    def coordinates(self, rows: Likelihood, link: Floats) -> Box:
        """Its own, or a guess by moments if it has learnt nothing yet."""

    @abstractmethod
    def at(self, point: Floats, rows: Likelihood) -> Self: ...

    @abstractmethod
    def caution(self, rows: Likelihood) -> str | None:
        """What to tell the user, if a parameter is at its limit."""

    def fitted(self, deviance: float, df: float, n: int) -> Self:
        """With anything else that it keeps of the fit."""
        return self

    def examined(self, rows: Likelihood, eta: Floats) -> Self:
        """No longer trusting its law where the residuals deny it."""
        return self

    def most_likely(self, rows: Likelihood, eta: Floats, leverage: Floats | None = None) -> tuple[Self, float]:
        """At that fit; and what it gains in twice the log likelihood.

        With the rows' `leverage` the likelihood is the restricted one. That is less
        the log determinant of the information, which changes as the rows' log weights do, each counted by its
        leverage."""
        link, n = rows.link(eta), len(eta)
        some = slice(None, None, 1 + n // _ADJUSTED_ROWS)
        part = rows.take(some)
        leverage = np.zeros(n) if leverage is None else leverage
        df, shares = float(leverage.sum()), leverage[some] / max(leverage[some].sum(), 1e-300)

        def criterion(point: Floats) -> float:
            family = self.at(point, rows)
            scale = family.dispersion
            weights = family.likelihood(part.y, part.w, part.offset).scoring(eta[some])[1] if df else part.w
            misfit = rows.deviance_under(family, eta) / scale + family.constant(rows)
            return misfit + df * float(shares @ np.log(weights / scale))

        best, gain = _minimise(criterion, self.coordinates(rows, link))
        found = self.at(best, rows)
        return found.fitted(rows.deviance_under(found, eta), df, n), gain


def _minimise(function: Callable[[Floats], float], box: Box) -> tuple[Floats, float]:
    """By Newton's method on differences, in one or two coordinates. It also gives how far the function fell."""
    x = box.point.clip(box.low, box.high)
    first = value = function(x)
    for _ in range(60):
        checkpoint()
        gradient, hessian = _differences(function, x, value)
        free = np.where(gradient > 0, x > box.low, x < box.high)
        if not (free.any() and np.isfinite(hessian).all()):
            break
        curvatures, directions = np.linalg.eigh(hessian[np.ix_(free, free)])
        step = np.zeros(len(x))
        step[free] = -directions @ (gradient[free] @ directions / np.abs(curvatures).clip(min=1e-9))
        step *= min(1.0, 2 / (np.abs(step).max() + 1e-300))
        for _ in range(12):
            if (reached := function(tried := (x + step).clip(box.low, box.high))) <= value:
                break
            step /= 2
        else:
            break
        x, value, moved = tried, reached, np.abs(tried - x).max()
        if moved < 1e-4:
            break
    return x, first - value


def _differences(function: Callable[[Floats], float], x: Floats, value: float) -> tuple[Floats, Floats]:
    steps = _STEP * np.eye(len(x))
    above, below = (np.array([function(x + sign * step) for step in steps]) for sign in (1, -1))
    hessian = np.diag(above + below - 2 * value)
    if len(x) == 2:
        hessian[0, 1] = hessian[1, 0] = function(x + _STEP) - above.sum() + value
    return (above - below) / (2 * _STEP), hessian / _STEP**2
