"""Function spaces of one variable.

Each has two bases, both without the intercept: the one that the user asked for (`shown`), and a well-conditioned one
to solve in (`stable`). Both give one row per function and one column per point, of a derivative if `order` says so.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import factorial, prod
from typing import Literal

import numpy as np
from numpy.polynomial import Polynomial
from scipy import linalg
from scipy.interpolate import BSpline

from batten.arrays import Floats
from batten.caching import cached_property


def _power(x: Floats, power: float, order: int) -> Floats:
    """A derivative of x to that power."""
    factor = prod(power - j for j in range(order))
    return factor * x ** (power - order) if factor else np.zeros_like(x)


class Basis(ABC):
    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def shown(self, x: Floats, order: int = 0) -> Floats: ...

    @abstractmethod
    def stable(self, x: Floats, order: int = 0) -> Floats: ...

    @abstractmethod
    def convert(self, coefficients: Floats) -> Floats:
        """From coefficients of the stable basis to a constant followed by those of the shown one."""


@dataclass(frozen=True)
class Transform(Basis):
    """One function of x. `middle` is a typical value of it, which the stable form takes away."""

    kind: Literal["linear", "log", "sqrt", "exp"]
    middle: float = 0.0

    @property
    def size(self) -> int:
        return 1

    def shown(self, x: Floats, order: int = 0) -> Floats:
        if self.kind == "exp":
            return np.exp(x)[None]
        if self.kind == "log":
            return np.array([np.log(x) if order == 0 else -((-1 / x) ** order)])
        return _power(x, 1 if self.kind == "linear" else 0.5, order)[None]

    def stable(self, x: Floats, order: int = 0) -> Floats:
        return self.shown(x, order) - self.middle * (order == 0)

    def convert(self, coefficients: Floats) -> Floats:
        return np.array([-self.middle * coefficients[0], coefficients[0]])


@dataclass(frozen=True)
class Powers(Basis):
    """x, x², ..., solved in polynomials p of t = (x - centre) / scale that are orthonormal on the data.

    They follow from b[k] p[k+1] = (t - a[k]) p[k] - b[k-1] p[k-1].
    """

    centre: float
    scale: float
    a: Floats
    b: Floats

    @classmethod
    def on(cls, x: Floats, degree: int) -> "Powers":
        centre, scale = float(x.mean()), float(np.ptp(x))
        t, a, b = (x - centre) / scale, np.zeros(degree), np.ones(degree)
        before, now = np.zeros_like(t), np.ones_like(t)
        for k in range(degree):
            a[k] = np.mean(t * now * now)
            after = (t - a[k]) * now - b[k - 1] * before
            b[k] = np.sqrt(np.mean(after * after)) or 1.0
            before, now = now, after / b[k]
        return cls(centre, scale, a, b)

    @property
    def size(self) -> int:
        return len(self.a)

    def shown(self, x: Floats, order: int = 0) -> Floats:
        return np.array([_power(x, j + 1, order) for j in range(self.size)])

    def stable(self, x: Floats, order: int = 0) -> Floats:
        t, rows = (x - self.centre) / self.scale, np.zeros((self.size + 2, len(x)))
        for j in range(order + 1):
            lower, rows = rows, np.zeros_like(rows)
            rows[1] = j == 0
            for k in range(self.size):
                rows[k + 2] = (t - self.a[k]) * rows[k + 1] - self.b[k - 1] * rows[k] + j * lower[k + 1] / self.scale
                rows[k + 2] /= self.b[k]
        return rows[2:]

    def convert(self, coefficients: Floats) -> Floats:
        t = Polynomial([-self.centre / self.scale, 1 / self.scale])
        total, before, now = Polynomial([0.0]), Polynomial([0.0]), Polynomial([1.0])
        for k in range(self.size):
            before, now = now, ((t - self.a[k]) * now - self.b[k - 1] * before) / self.b[k]
            total += coefficients[k] * now
        return np.pad(total.coef, (0, self.size + 1 - len(total.coef)))


@dataclass(frozen=True)
class Pieces(Basis):
    """Piecewise polynomials, solved in B-splines with each knot repeated `degree` - `continuity` times.

    Shown as those B-splines less the first, as in R's `bs`, or as powers of x and truncated powers (x - ξ)₊ʲ.
    """

    knots: Floats
    boundary: tuple[float, float]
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
        powers = [_power(x, j, order) for j in range(1, self.degree + 1)]
        hinges = [np.where(x >= knot, _power(x - knot, j, order), 0.0) for knot in self.knots for j in self._broken]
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


@dataclass(frozen=True)
class Natural(Basis):
    """Natural cubic splines. With ξ₁..ξ_K all the knots and dₖ = ((x - ξₖ)₊³ - (x - ξ_K)₊³) / (ξ_K - ξₖ), they are
    shown as x and dₖ - d_{K-1} (The Elements of Statistical Learning, 5.4 and 5.5).

    Each column of `mixes` is a stable function, as a combination of the B-splines after the first.
    """

    knots: Floats
    boundary: tuple[float, float]
    mixes: Floats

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
        d = _power(np.maximum(inside - starts, 0), 3, order) / (high - starts)
        line = 3 * (starts[-1] - starts[:-1]) * (x - inside) * (order == 0)
        return np.vstack([_power(x, 1, order), d[:-1] - d[-1] + line])

    def convert(self, coefficients: Floats) -> Floats:
        low, high = self.boundary
        spline = self._cubic.spline(self._splines.c @ coefficients)
        starts = np.concatenate([[low], self.knots])
        jumps = np.diff(spline(starts, 3), prepend=0.0) / 6
        slope = spline(low, 1)
        return np.concatenate([[spline(low) - slope * low, slope], (jumps * (high - starts))[:-1]])
