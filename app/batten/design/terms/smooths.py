"""The space of a penalised smooth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import linalg
from scipy.interpolate import PPoly
from scipy.linalg import lapack

from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.terms.splines import Spline
from batten.solvers.glm.compact import Compact

_FEW_KNOTS = 100


@dataclass(frozen=True)
class Smooth(Spline):
    """Natural cubic splines on `knots`, ends included, with the penalty ∫ f''² over them scaled to [0, 1].

    Each column of `values` is one stable function at the knots. They are orthonormal there, and make the penalty the
    diagonal `roughness`: first the constant and the line, which cost nothing, then ever quicker waves.
    """

    values: Floats
    roughness: Floats

    @classmethod
    def on(cls, knots: Floats) -> "Smooth":
        k, h = len(knots), np.diff(knots) / (knots[-1] - knots[0])
        # A fit makes several of these, and SciPy's checks would take most of the time.
        line = np.zeros((k, k), order="F")
        line[:, 0], line[1:, 1] = 1.0, np.cumsum(h)
        line[:, :2], reflections, _, _ = lapack.dgeqrf(line[:, :2])
        q = lapack.dorgqr(line, reflections, overwrite_a=True)[0]
        if k == 2:
            return cls(knots, q, np.zeros(2))
        # With second differences D and the tridiagonal B, the penalty is D'B⁻¹D. Its root keeps twice the digits.
        chords = (q[1:, 2:] - q[:-1, 2:]) / h[:, None]
        factor = lapack.dpbtrf(np.array([(h[1:] + h[:-1]) / 3, h[1:] / 6]), lower=True)[0]
        root = lapack.dtbtrs(factor, chords[1:] - chords[:-1], uplo="L")[0]
        _, strengths, waves = linalg.svd(root, lapack_driver="gesvd" if k <= _FEW_KNOTS else "gesdd")
        return cls(knots, np.hstack([q[:, :2], q[:, 2:] @ waves[::-1].T]), np.append([0, 0], strengths[::-1] ** 2))

    def centred(self, x: Floats) -> "Smooth":
        """Without the constant, and summing to 0 over `x`."""
        means = self.compact(x).against(np.ones(len(x))) / len(x)
        return replace(self, values=(self.values - means)[:, 1:], roughness=self.roughness[1:])

    def orthonormal(self) -> "Smooth":
        """A centred space, whose columns are orthonormal at the knots again and keep the penalty diagonal."""
        q, r = np.linalg.qr(self.values)
        if self.size == 1:
            return replace(self, values=q)
        # The line comes first, so the triangle leaves it alone.
        root = np.sqrt(self.roughness[1:, None]) * linalg.inv(r[1:, 1:])
        _, strengths, waves = linalg.svd(root, lapack_driver="gesvd")
        values = np.hstack([q[:, :1], q[:, 1:] @ waves[::-1].T])
        return replace(self, values=values, roughness=np.append(0, strengths[::-1] ** 2))

    def compact(self, x: Floats) -> Compact:
        pieces = self._pieces[::-1].transpose(2, 1, 0) * np.diff(self.knots)[:, None] ** np.arange(4)
        return Compact.spline(self.knots, x, pieces)

    @property
    def size(self) -> int:
        return len(self.roughness)

    @cached_property
    def _splines(self) -> PPoly:
        return self._through(self.values)

    def _through(self, heights: Floats) -> PPoly:
        """SciPy's `CubicSpline` spends most of its time on checks."""
        h = np.diff(self.knots)[:, None]
        chords, bends = np.diff(heights, axis=0) / h, np.zeros(heights.shape)
        if len(h) > 1:
            band = np.array([h[:-1, 0], 2 * (h[:-1, 0] + h[1:, 0])])
            factor = lapack.dpbtrf(band)[0]
            bends[1:-1] = lapack.dpbtrs(factor, 3 * np.diff(chords, axis=0))[0]
        slopes = chords - h * (2 * bends[:-1] + bends[1:]) / 3
        pieces = np.array([np.diff(bends, axis=0) / (3 * h), bends[:-1], slopes, heights[:-1]])
        return PPoly.construct_fast(np.ascontiguousarray(pieces), np.array(self.knots, np.float64))

    @cached_property
    def _pieces(self) -> Floats:
        return np.asarray(self._splines.c)

    def _extended(self, spline: PPoly, x: Floats, order: int) -> Floats:
        inside = x.clip(self.knots[0], self.knots[-1])
        rows, beyond = spline(inside, order), x != inside
        if order == 0 and beyond.any():
            rows[beyond] += spline(inside[beyond], 1) * (x - inside)[beyond, None]
        return np.asarray(rows.T)

    def stable(self, x: Floats, order: int = 0) -> Floats:
        # One new row is the commonest call, and would be mostly SciPy's overhead.
        if len(x) == 1 and order == 0 and self.knots[0] <= x[0] < self.knots[-1]:
            piece = int(self.knots.searchsorted(x[0], "right")) - 1
            t = float(x[0] - self.knots[piece])
            return np.asarray(np.dot([[t * t * t, t * t, t, 1.0]], self._pieces[:, piece]).T)
        return self._extended(self._splines, x, order)

    def shown(self, x: Floats, order: int = 0) -> Floats:
        """The splines that are 1 at one knot and 0 at the others."""
        return self._extended(self._through(np.eye(len(self.knots))[:, -self.size :]), x, order)

    def convert(self, coefficients: Floats) -> Floats:
        heights = self.values @ coefficients
        return np.append(heights[0], heights[1:] - heights[0])

    @property
    def slopes(self) -> Floats:
        """One row for each B-spline coefficient of f'. Where none is negative, f never falls."""
        starts, h = self.knots[:-1], np.diff(self.knots)
        return (self.stable(starts, 1) + h / 2 * self.stable(starts, 2)).T

    @property
    def penalties(self) -> Sequence[Floats]:
        return [self.roughness] if self.roughness.any() else []

    def stored(self) -> dict[str, Any]:
        return {"kind": "smooth", "knots": self.knots.tolist(), "values": self.values.tolist()}
