"""Unpenalised spaces of splines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import factorial
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from scipy import linalg
from scipy.interpolate import BSpline

from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.terms.bases import Basis, power_of
from batten.design.terms.expression import Summand
from batten.design.terms.piecewise import cubic_pieces, taylor_pieces


@dataclass(frozen=True)
class Spline(Basis):
    knots: Floats

    @property
    def breaks(self) -> Floats:
        return self.knots

    @property
    def _edges(self) -> Floats:
        return self.knots

    def summand(self, column: str, low: float, high: float, weights: Floats, stable: bool) -> Summand:
        """For one that is cubic, and straight beyond its knots."""
        f, x = self._combined(weights, stable), self._edges
        return Summand(1.0, [cubic_pieces(column, x, f(x, 0), f(x, 1))])


@dataclass(frozen=True)
class BoundedSpline(Spline):
    """Its `knots` are those within the `boundary`."""

    boundary: tuple[float, float]

    @property
    def ends(self) -> Sequence[float]:
        return self.boundary

    @property
    def _edges(self) -> Floats:
        return np.insert(self.boundary, 1, self.knots)


@dataclass(frozen=True)
class Pieces(BoundedSpline):
    """Piecewise polynomials, solved in B-splines with each knot repeated `degree` - `continuity` times.

    Shown as those B-splines less the first, as in R's `bs`, or as powers of x and truncated powers (x - ξ)₊ʲ.
    """

    degree: int
    continuity: int
    truncated: bool

    @property
    def size(self) -> int:
        return self.degree + len(self.knots) * (self.degree - self.continuity)

    @cached_property
    def _sequence(self) -> Floats:
        ends = [np.repeat(end, self.degree + 1) for end in self.boundary]
        return np.concatenate([ends[0], np.repeat(self.knots, self.degree - self.continuity), ends[1]])

    def spline(self, coefficients: Floats) -> BSpline:
        return BSpline(self._sequence, coefficients, self.degree)

    def all_splines(self, x: Floats) -> Floats:
        if not len(x):
            return np.empty((self.size + 1, 0))
        matrix: Floats = BSpline.design_matrix(x, self._sequence, self.degree, extrapolate=True).T.toarray(order="C")
        return matrix

    def stable(self, x: Floats, order: int = 0) -> Floats:
        return self.all_splines(x)[1:] if order == 0 else np.asarray(self.spline(np.eye(self.size + 1))(x, order).T[1:])

    def shown(self, x: Floats, order: int = 0) -> Floats:
        if not self.truncated:
            return self.stable(x, order)
        powers = [power_of(x, j, order) for j in range(1, self.degree + 1)]
        hinges = [np.where(x >= knot, power_of(x - knot, j, order), 0.0) for knot in self.knots for j in self._broken]
        return np.array(powers + hinges)

    @property
    def _broken(self) -> range:
        return range(self.continuity + 1, self.degree + 1)

    def convert(self, coefficients: Floats) -> Floats:
        padded = np.concatenate([[0.0], coefficients])
        return self.taylor(self.spline(padded)) if self.truncated else padded

    def taylor(self, spline: BSpline) -> Floats:
        """The first piece in powers of x, then each knot's jumps in the derivatives that may break there."""
        low = self.boundary[0]
        local = Polynomial([spline(low, j) / factorial(j) for j in range(self.degree + 1)])
        first = local(Polynomial([-low, 1.0])).coef
        jumps = []
        for start, knot in zip([low, *self.knots], self.knots, strict=False):
            piece = Polynomial([spline(start, j) / factorial(j) for j in range(self.degree + 1)])
            jumps += [(spline(knot, j) - piece.deriv(j)(knot - start)) / factorial(j) for j in self._broken]
        return np.concatenate([first, np.zeros(self.degree + 1 - len(first)), jumps])

    @property
    def holds_line(self) -> bool:  # type: ignore[override]
        return self.degree > 0

    @property
    def jumps(self) -> Floats:
        return self.knots if self.continuity < 0 else np.empty(0)

    def stored(self) -> dict[str, Any]:
        kind = "truncated-powers" if self.truncated else "b-splines"
        return {"kind": kind, "knots": self._edges.tolist(), "degree": self.degree, "continuity": self.continuity}

    def summand(self, column: str, low: float, high: float, weights: Floats, stable: bool) -> Summand:
        return Summand(1.0, [taylor_pieces(column, self._edges, self.degree, self._combined(weights, stable))])


@dataclass(frozen=True)
class Natural(BoundedSpline):
    """Natural cubic splines. With ξ₁..ξ_K all the knots and dₖ = ((x - ξₖ)₊³ - (x - ξ_K)₊³) / (ξ_K - ξₖ), they are
    shown as x and dₖ - d_{K-1} (The Elements of Statistical Learning, 5.4 and 5.5).

    Each column of `mixes` is a stable function, as a combination of the B-splines after the first.
    """

    mixes: Floats
    holds_line = True

    @classmethod
    def on(cls, knots: Floats, boundary: tuple[float, float]) -> "Natural":
        """With the combinations that have no curvature at either end."""
        curvature = Pieces(knots, boundary, 3, 2, truncated=True).spline(np.eye(len(knots) + 4))(boundary, 2)[:, 1:]
        return cls(knots, boundary, linalg.null_space(curvature / np.abs(curvature).max(axis=1, keepdims=True)))

    @property
    def size(self) -> int:
        return len(self.knots) + 1

    @cached_property
    def _cubic(self) -> Pieces:
        return Pieces(self.knots, self.boundary, 3, 2, truncated=True)

    @cached_property
    def _splines(self) -> BSpline:
        return self._cubic.spline(np.vstack([np.zeros(self.size), self.mixes]))

    def stable(self, x: Floats, order: int = 0) -> Floats:
        inside = np.clip(x, *self.boundary)
        if order:
            return np.asarray(self._splines(inside, order).T)
        rows: Floats = self._splines.c.T @ self._cubic.all_splines(inside)
        for end, beyond in zip(self.boundary, (x < inside, x > inside), strict=True):
            rows[:, beyond] += np.outer(self._splines(end, 1), x[beyond] - end)
        return rows

    def shown(self, x: Floats, order: int = 0) -> Floats:
        low, high = self.boundary
        starts = np.concatenate([[low], self.knots])[:, None]
        inside = np.minimum(x, high)
        # Past the last knot the cubes and squares cancel, which leaves a line of slope 3 (ξ_{K-1} - ξₖ).
        d = power_of(np.maximum(inside - starts, 0), 3, order) / (high - starts)
        line = 3 * (starts[-1] - starts[:-1]) * (x - inside) * (order == 0)
        return np.vstack([power_of(x, 1, order), d[:-1] - d[-1] + line])

    def convert(self, coefficients: Floats) -> Floats:
        low, high = self.boundary
        spline = self._cubic.spline(self._splines.c @ coefficients)
        starts = np.concatenate([[low], self.knots])
        jumps = np.diff(spline(starts, 3), prepend=0.0) / 6
        slope = spline(low, 1)
        return np.concatenate([[spline(low) - slope * low, slope], (jumps * (high - starts))[:-1]])

    def stored(self) -> dict[str, Any]:
        return {"kind": "natural", "knots": self._edges.tolist(), "mixes": self.mixes.tolist()}


@dataclass(frozen=True)
class Periodic(Spline):
    """Cubic B-splines wrapped round a circle, less the first. `knots` are those of one period."""

    period: float

    @property
    def size(self) -> int:
        return len(self.knots) - 1

    @cached_property
    def _splines(self) -> BSpline:
        k = len(self.knots)
        turns, places = np.divmod(np.arange(-3, k + 4), k)
        sequence = self.knots[places] - self.knots[0] + self.period * turns
        return BSpline(sequence, np.eye(k)[(np.arange(k + 3) - 1) % k, 1:], 3)

    def stable(self, x: Floats, order: int = 0) -> Floats:
        return np.asarray(self._splines((x - self.knots[0]) % self.period, order).T)

    def shown(self, x: Floats, order: int = 0) -> Floats:
        return self.stable(x, order)

    def convert(self, coefficients: Floats) -> Floats:
        return np.append(0.0, coefficients)

    @property
    def cycle(self) -> float:
        return self.period

    def stored(self) -> dict[str, Any]:
        return {"kind": "periodic", "knots": self.knots.tolist(), "period": self.period}

    def summand(self, column: str, low: float, high: float, weights: Floats, stable: bool) -> Summand:
        f, x = self._combined(weights, stable), np.append(self.knots, self.knots[0])
        pieces = cubic_pieces(column, np.append(self.knots - x[0], self.period), f(x, 0), f(x, 1))
        return Summand(1.0, [replace(pieces, start=float(x[0]), period=self.period)])
