"""The solvers of ½ b'Gb - c'b + λ P(b), for any penalty."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import lapack

from batten.arrays import Floats
from batten.caching import cached_property
from batten.progress import checkpoint
from batten.solvers.path.elastic_net.active_set import ROUNDING
from batten.solvers.path.general import proximal
from batten.solvers.path.general.proximal import PenaltyWeights

FirstOrder = Literal["coordinate-descent", "ista", "fista"]
_ROUNDS = 200
# A kernel cannot be cancelled, so one call makes no more than about this many multiplications.
_PRODUCTS = 200_000_000


def _factor(matrix: Floats, jitter: float) -> tuple[Floats, Floats] | None:
    """The Cholesky factor of the matrix scaled to a unit diagonal, and that scale. None unless it is positive."""
    size = np.sqrt(matrix.diagonal())
    scaled = matrix / size / size[:, None]
    scaled.flat[:: len(size) + 1] += jitter
    factor, failed = lapack.dpotrf(scaled.T, lower=True, overwrite_a=True)
    return None if failed or not np.isfinite(factor.diagonal()).all() else (factor, size)


def _firm_factor(matrix: Floats, jitter: float) -> tuple[Floats, Floats] | None:
    return _factor(matrix, jitter) or _factor(matrix, 1e4 * jitter)


def hat_trace(gram: Floats, curvature: Floats) -> float:
    """tr G (G + curvature)⁻¹, to which a combination of columns that is 0 on every row adds nothing."""
    found = _firm_factor(gram + curvature, 1e-11) if len(gram) else None
    if found is None:
        return np.nan if len(gram) else 0.0
    factor, size = found
    lower = lapack.dpotri(factor, lower=True)[0] * (gram / size / size[:, None])
    trace = float(2 * lower.sum() - lower.trace())
    return trace if curvature.any() else float(round(trace))


@dataclass(frozen=True)
class Quadratic:
    """G with its penalty. G is at most `stretch` times the penalty's metric, if it has one."""

    gram: Floats
    penalty: PenaltyWeights
    stretch: float = 1.0

    @cached_property
    def _sd(self) -> Floats:
        return np.sqrt(self.gram.diagonal())

    @cached_property
    def _starts(self) -> np.typing.NDArray[np.int64]:
        return proximal.block_starts(self.penalty.size)

    @cached_property
    def _block_bounds(self) -> Floats:
        """For each column, at least the greatest curvature within its block."""
        h, size = self.gram.diagonal().copy(), self.penalty.size
        for first in self._starts[size[self._starts] > 1].tolist():
            own = slice(first, first + size[first])
            h[own] = self.stretch if self.penalty.metric.size else np.linalg.eigvalsh(self.gram[own, own])[-1]
        return h

    @cached_property
    def _bound(self) -> Floats:
        """The greatest curvature in any direction, by the power method. A step of up to 2 / that descends."""
        zero, one = np.zeros(len(self.gram)), np.ones(len(self.gram))
        loose, v, size = self.penalty._replace(sign=zero), np.random.default_rng(0).normal(size=len(zero)), 0.0
        for _ in range(50):
            v = proximal.step(loose, 0.0, self.gram @ v, zero, one)
            size = float(np.linalg.norm(v))
            v /= size or 1.0
        return 1.05 * size * one

    def worst(self, c: Floats, lam: float, b: Floats) -> float:
        """The largest violation beyond rounding."""
        excess = proximal.violations(self.penalty, lam, c - self.gram @ b, b)[0]
        return float((excess - ROUNDING * (np.abs(c) + self._sd * (np.abs(b) @ self._sd))).max(initial=0))

    def first_order(self, solver: FirstOrder, c: Floats, lam: float, b: Floats, growth: float) -> Iterator[int]:
        """Improves `b` in place without end. It pauses to say how many more iterations it has made, each time after
        `growth` times as many as so far."""
        ahead, t, done = b.copy(), float(solver == "fista"), 0
        while True:
            checkpoint()
            count = max(min(int(growth * done), _PRODUCTS // (len(b) ** 2 + 1)), 1)
            if solver == "coordinate-descent":
                proximal.sweep(self.gram, self.penalty, lam, self._block_bounds, c - self.gram @ b, b, count)
            else:
                t = proximal.iterate(self.gram, c, self.penalty, lam, self._bound, b, ahead, t, count)
            done += count
            yield count

    def direct(self, c: Floats, lam: float, b: Floats, tolerance: float, entries: bool = True) -> None:
        """Newton's method on the non-zero coefficients, in turns with descent to find which those are. Without
        `entries` no coefficient leaves 0."""
        best, stalls, convex = np.inf, 0, self.penalty.q >= 1
        for turn in range(_ROUNDS):
            for _ in range(len(b)):
                checkpoint()
                if not self._newton(c, lam, b):
                    break
            worst, before = self.worst(c, lam, b), b != 0
            if convex and worst <= tolerance:
                return
            best, stalls = (worst, 0) if worst < best else (best, stalls + 1)
            if entries:
                proximal.sweep(
                    self.gram, self.penalty, lam, self._block_bounds, c - self.gram @ b, b, 1 + min(turn, 20)
                )
            if np.array_equal(before, b != 0) and (worst <= tolerance or stalls >= 20):
                return

    def _newton(self, c: Floats, lam: float, b: Floats) -> bool:
        """One step. Says whether a coefficient reached 0, so that another is due."""
        penalty, active = self.penalty, np.flatnonzero(b)
        if 1 < penalty.q < 2:
            # Where the penalty's curvature dwarfs the data's, descent alone is exact enough.
            stiff = lam * penalty.power[active] * np.abs(b[active]) ** (penalty.q - 2) > 1e6 * self._sd[active] ** 2
            active = active[~stiff]
        if not len(active):
            return False
        g, gram = c - self.gram @ b, self.gram if len(active) == len(b) else self.gram[active[:, None], active]
        found = _firm_factor(gram + lam * proximal.curvature(penalty, b, active), 1e-14) or _firm_factor(gram, 1e-12)
        if found is None:
            return False
        (factor, size), d = found, np.zeros(len(b))
        d[active] = (
            lapack.dpotrs(factor, proximal.violations(penalty, lam, g, b)[1][active] / size, lower=True)[0] / size
        )
        reach, before = self._reach(lam, b, d), lam * proximal.value(penalty, b)
        first = min(float(reach.min()), 1.0)
        for share in [1.0] * (first < 1) + [first / 2**halvings for halvings in range(30)]:
            new = np.where(reach <= share, 0.0, b + share * d)
            change = (new - b)[active]
            rise = change @ (gram @ change / 2 - g[active]) + lam * proximal.value(penalty, new) - before
            if rise <= 1e-14 * before:
                b[:] = new
                return bool((reach <= share).any())
        return False

    def _reach(self, lam: float, b: Floats, d: Floats) -> Floats:
        """The share of the step d at which each coefficient, or its whole group, meets a corner of the penalty."""
        penalty, starts = self.penalty, self._starts
        cornered = (penalty.sign != 0) | (lam * (penalty.l1 + penalty.power * (penalty.q < 2)) > 0)
        reach = np.where(cornered & (np.sign(b) * d < 0), -b / d, np.inf)
        if lam and len(starts) < len(b):
            square, inward = (np.repeat(np.add.reduceat(b * v, starts), penalty.size[starts]) for v in (b, -d))
            reach = np.minimum(reach, np.where((penalty.norm > 0) & (inward > 0), square / inward, np.inf))
        return reach
