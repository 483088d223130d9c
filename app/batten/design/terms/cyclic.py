"""The space of a penalised smooth that repeats."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import linalg
from scipy.interpolate import CubicSpline

from batten.arrays import Floats
from batten.design.terms.expression import Summand
from batten.design.terms.piecewise import cubic_pieces
from batten.design.terms.smooths import Smooth
from batten.solvers.glm.compact import Compact


@dataclass(frozen=True)
class CyclicSmooth(Smooth):
    """Cubic splines round a circle. The last of the `knots` is the first, a `period` later, and has its `values`.

    Only the constant costs nothing, so a heavy penalty leaves a flat curve.
    """

    period: float

    @classmethod
    def round(cls, knots: Floats, period: float) -> "CyclicSmooth":
        h, same = np.diff(knots) / period, np.eye(len(knots) - 1)
        following = np.roll(same, 1, axis=1)
        # As for the natural spline, but D and B wrap round at their corners.
        slopes, beside = (following - same) / h[:, None], following * h[:, None] / 6
        band = np.diag(h + np.roll(h, 1)) / 3 + beside + beside.T
        root = linalg.solve_triangular(linalg.cholesky(band, lower=True), slopes - np.roll(slopes, 1, 0), lower=True)
        q = np.linalg.qr(np.ones((len(h), 1)), mode="complete")[0]
        _, strengths, waves = linalg.svd(root @ q[:, 1:], lapack_driver="gesvd")
        values = np.hstack([q[:, :1], q[:, 1:] @ waves[::-1].T])
        return cls(knots, np.vstack([values, values[0]]), np.append(0, strengths[::-1] ** 2), period)

    @property
    def cycle(self) -> float:
        return self.period

    def _wrapped(self, x: Floats) -> Floats:
        return np.asarray(np.minimum(self.knots[0] + (x - self.knots[0]) % self.period, self.knots[-1]))

    def compact(self, x: Floats) -> Compact:
        return super().compact(self._wrapped(x))

    def _through(self, heights: Floats) -> CubicSpline:
        return CubicSpline(self.knots, np.vstack([heights[:-1], heights[0]]), bc_type="periodic")

    def _extended(self, spline: CubicSpline, x: Floats, order: int) -> Floats:
        return np.asarray(spline(self._wrapped(x), order).T)

    def shown(self, x: Floats, order: int = 0) -> Floats:
        return self._extended(self._through(np.eye(len(self.knots))[:, -self.size - 1 : -1]), x, order)

    def convert(self, coefficients: Floats) -> Floats:
        return super().convert(coefficients)[:-1]

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"kind": "cyclic", "period": self.period}

    def summand(self, column: str, low: float, high: float, weights: Floats, stable: bool) -> Summand:
        f, x = self._combined(weights, stable), self.knots
        pieces = cubic_pieces(column, x - x[0], f(x, 0), f(x, 1))
        return Summand(1.0, [replace(pieces, start=float(x[0]), period=self.period)])
