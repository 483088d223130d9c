"""Function spaces of one variable.

Each has two bases, both without the intercept: the one that the user asked for (`shown`), and a well-conditioned one
to solve in (`stable`). Both give one row per function and one column per point, of a derivative if `order` says so.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from math import prod
from typing import Any, Literal

import numpy as np
from numpy.polynomial import Polynomial

from batten.arrays import Floats
from batten.design.terms.expression import Power, Summand, Transformed, reach
from batten.design.terms.piecewise import taylor_pieces
from batten.solvers.glm.compact import Compact


def power_of(x: Floats, power: float, order: int) -> Floats:
    """A derivative of x to that power."""
    factor = prod(power - j for j in range(order))
    return factor * x ** (power - order) if factor else np.zeros_like(x)


class Basis(ABC):
    """With `holds_line` the straight line is one of its functions, and with `is_line` the only one."""

    holds_line = is_line = False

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

    @abstractmethod
    def stored(self) -> dict[str, Any]:
        """As a saved model holds it."""

    @abstractmethod
    def summand(self, column: str, low: float, high: float, weights: Floats, stable: bool) -> Summand:
        """A combination of its functions, for a column that ran from `low` to `high`."""

    def _combined(self, weights: Floats, stable: bool) -> Callable[[Floats, int], Floats]:
        return lambda x, order: weights @ (self.stable if stable else self.shown)(x, order)

    @property
    def breaks(self) -> Floats:
        """The knots that it is described by."""
        return np.empty(0)

    @property
    def jumps(self) -> Floats:
        """Those at which it is not continuous."""
        return np.empty(0)

    @property
    def ends(self) -> Sequence[float]:
        """Its boundary knots."""
        return ()

    @property
    def cycle(self) -> float | None:
        return None

    @property
    def penalties(self) -> Sequence[Floats]:
        return []

    def compact(self, x: Floats) -> Compact | None:
        """The stable basis for x within its knots, if it has a quicker form than a matrix."""
        return None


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
        return power_of(x, 1 if self.kind == "linear" else 0.5, order)[None]

    def stable(self, x: Floats, order: int = 0) -> Floats:
        return self.shown(x, order) - self.middle * (order == 0)

    def convert(self, coefficients: Floats) -> Floats:
        return np.array([-self.middle * coefficients[0], coefficients[0]])

    @property
    def is_line(self) -> bool:  # type: ignore[override]
        return self.kind == "linear"

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    def summand(self, column: str, low: float, high: float, weights: Floats, stable: bool) -> Summand:
        middle = self.middle * stable
        if self.kind == "linear":
            return Summand(weights[0], [Power(column, middle, reach(low, high, middle))])
        return Summand(weights[0], [Transformed(column, self.kind, middle, high)])


@dataclass(frozen=True)
class Powers(Basis):
    """x, x², ..., solved in polynomials p of t = (x - centre) / scale that are orthonormal on the data.

    They follow from b[k] p[k+1] = (t - a[k]) p[k] - b[k-1] p[k-1].
    """

    centre: float
    scale: float
    a: Floats
    b: Floats
    holds_line = True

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
        return np.array([power_of(x, j + 1, order) for j in range(self.size)])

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

    def stored(self) -> dict[str, Any]:
        return asdict(self) | {"kind": "powers", "a": self.a.tolist(), "b": self.b.tolist()}

    def summand(self, column: str, low: float, high: float, weights: Floats, stable: bool) -> Summand:
        return Summand(1.0, [taylor_pieces(column, np.array([low, high]), self.size, self._combined(weights, stable))])
