"""Paths that work on the rows: every path that needs IRLS, and least-squares ones for wide data.

Each λ is solved on a working set of columns, chosen by the strong rule (Tibshirani et al. 2012). Then every column is
checked, and any that should be in joins the set.
"""

from dataclasses import replace

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.likelihood import Likelihood
from batten.solvers.glm.irls import Iterate, irls
from batten.solvers.glm.null_model import null_level
from batten.solvers.path.curvature import Curvature
from batten.solvers.path.elastic_net.dual_newton import dual_newton, dual_trace
from batten.solvers.path.scaling import standardised_rows
from batten.solvers.path.solver import GradientPath, Solution

_ROUNDS = 200


class RowPath(GradientPath):
    """The columns are kept permuted so that the working set is the first `_size` of them. Only the first `_near` are
    looked at, which is all of them except within a `WidePath`."""

    _prepared = staticmethod(standardised_rows)

    def __init__(self, columns: Floats, likelihood: Likelihood, alpha: float, standardize: bool) -> None:
        self._z, scaling, likelihood = self._prepared(columns, likelihood, standardize)
        # Weights that sum to 1 make the deviance twice the smooth part of the objective.
        self._total, (self._likelihood, self._shift) = likelihood.total_weight, likelihood.normalised()
        self._reach = float(np.sqrt(self._likelihood.w @ self._likelihood.y**2))
        self._order, self._size, self._near = np.arange(len(columns)), 0, len(columns)
        self._sd = scaling.sd / scaling.scale
        self._curvature: Curvature | None = None
        level = null_level(self._likelihood)
        self._fit = Iterate(np.array([level]), np.full(len(likelihood.y), level))
        r, self._null_weights = self._likelihood.working(self._fit.eta)
        self._score = self._null_weights * r
        self._gradient = self._z @ self._score
        deviance = self._likelihood.deviance(self._fit.eta) * self._total
        super().__init__(alpha, scaling, self._gradient.copy(), self._shift + level, deviance)
        self._last = self.lambda_max

    def curvature(self) -> Floats:
        return self._curved(self._z, np.zeros(len(self._score)), self._null_weights).matrix

    def _curved(self, z: Floats, eta: Floats, w: Floats) -> Curvature:
        """Here and below, `w` are the working weights at `eta`, which are all that independent rows need."""
        return Curvature.of_rows(z, w)

    def _dual_step(self, z: Floats, now: Iterate, r: Floats, w: Floats, l1: float, l2: float) -> Floats:
        return np.append(*dual_newton(z, w, now.eta + r, l1, l2, now.coefficients[1:]))

    def _ridge_trace(self, z: Floats, eta: Floats, w: Floats, l2: float) -> float:
        return dual_trace(z, w, l2)

    def _solve(self, lam: float, with_df: bool) -> Solution:
        if lam == 0 and self.alpha and len(self._z) >= len(self._likelihood.y):
            # Many fits interpolate. This approaches the one at the end of the path.
            for near in self.lambda_max * np.geomspace(0.1, 1e-7, 7):
                self._solve(float(near), False)
        l1 = lam * self.alpha
        self._shrink()
        self._admit(
            np.abs(self._gradient[: self._near]) - self.alpha * max(2 * lam - min(self._last, 2 * lam), lam / 2)
        )
        self._last, separated, retries = lam, False, 0
        for _ in range(_ROUNDS):
            separated = False if not retries and self._leap(lam) else self._solve_working_set(lam)
            r, w = self._likelihood.working(self._fit.eta)
            self._score = w * r
            self._gradient[: self._near] = self._z[: self._near] @ self._score
            excess, worst = self._violations(
                self._gradient[: self._near], self._score.sum(), w.sum(), lam, self._fit.coefficients
            )
            tolerance = self.tolerance(lam, self._fit.coefficients[1:])
            if worst <= tolerance or separated:
                break
            retries += not self._admit(excess - tolerance)
            if retries == 3 + self._likelihood.family.least_squares:
                break
        b = self._fit.coefficients[1:]
        active = np.flatnonzero(b)
        active = active[np.argsort(self._order[active])]
        df = self.intercepts + self._trace(active, w, lam - l1) if with_df else np.nan
        level, deviance = self._shift + float(self._fit.coefficients[0]), self._likelihood.deviance(self._fit.eta)
        found = Solution(lam, level, self._order[active], b[active], deviance * self._total, df, self.penalty(b), 0.0)
        return replace(found, optimality=self.optimality(worst, lam), separated=separated)

    def _leap(self, lam: float) -> bool:
        """Least squares is its own quadratic model, so one step from the known gradient will do. Says if it took it."""
        fit, size = self._fit.coefficients, self._size
        if not (self._likelihood.family.least_squares and self.alpha == 1 and lam):
            return False
        hessian, tolerance = self._hessian(self._fit.eta, self._likelihood.w, False), self.tolerance(lam, fit[1:])
        fit = hessian.step(fit, self._score.sum(), self._gradient[:size], lam, self.alpha, tolerance / 2)
        self._fit = Iterate(fit, fit[0] + fit[1:] @ self._z[:size])
        return True

    def _solve_working_set(self, lam: float) -> bool:
        """Returns whether the optimum is at infinity."""
        z, l1, l2 = self._z[: self._size], lam * self.alpha, lam * (1 - self.alpha)
        before = np.inf

        def step(now: Iterate, r: Floats, w: Floats) -> Iterate | None:
            nonlocal before
            b, score = now.coefficients[1:], w * r
            gradient, tolerance = z @ score, self.tolerance(lam, b)
            worst = self._violations(gradient, score.sum(), w.sum(), lam, now.coefficients)[1]
            if worst <= tolerance:
                return None
            if self._crowded(int(np.count_nonzero(b)), l2):
                fit = self._dual_step(z, now, r, w, l1, l2)
            else:
                hessian = self._hessian(now.eta, w, slow=worst > before / 10 or lam == 0)
                fit = hessian.step(now.coefficients, score.sum(), gradient, lam, self.alpha, tolerance / 2)
            before = worst
            return Iterate(fit, fit[0] + fit[1:] @ z)

        outcome = irls(self._likelihood, self._fit, step, lambda fit: 2 * lam * self.penalty(fit[1:]))
        self._fit = outcome.iterate
        return outcome.status == "separation" and lam == 0

    def _crowded(self, active: int, l2: float) -> bool:
        """Whether so many columns are active that a system in the rows is the smaller one."""
        return l2 > 0 and active > max(len(self._likelihood.y), 100) * 1.2

    def _hessian(self, eta: Floats, w: Floats, slow: bool) -> Curvature:
        z = self._z[: self._size]
        cheap = len(w) * self._size**2 < 5e6
        if self._curvature is None or (not self._likelihood.family.least_squares and (slow or cheap)):
            self._curvature, self._curved_at = self._curved(z, eta, w), w
        elif len(self._curvature.mean) < self._size:
            self._curvature.extend(z, self._curved_at)
        return self._curvature

    def _trace(self, active: Ints, w: Floats, l2: float) -> float:
        if l2 == 0 and self._curvature is not None:
            return self._curvature.active.trace()
        return self._ridge_trace(self._z[active], self._fit.eta, w, l2)

    def _admit(self, urgency: Floats) -> bool:
        """Moves the most urgent outside columns into the working set, and says whether there were any."""
        size = self._size
        wanted = size + np.flatnonzero((urgency[size:] > 0) & (self._sd[size : len(urgency)] > 0))
        room = max(50, int(np.count_nonzero(self._fit.coefficients))) if self.alpha else len(wanted)
        if len(wanted) > room:
            wanted = wanted[np.argpartition(-urgency[wanted], room)[:room]]
        end = self._gather(wanted)
        self._size, self._fit = end, Iterate(np.append(self._fit.coefficients, np.zeros(len(wanted))), self._fit.eta)
        return end > size

    def _gather(self, wanted: Ints) -> int:
        """Moves these outside columns to just after the working set. Returns where they end."""
        end, free = self._size + len(wanted), np.ones(len(wanted), bool)
        free[wanted[wanted < end] - self._size] = False
        self._swap(wanted[wanted >= end], self._size + np.flatnonzero(free))
        return end

    def _shrink(self) -> None:
        """Lets the idle columns go once they far outnumber the active ones."""
        level, b = self._fit.coefficients[0], self._fit.coefficients[1:].copy()
        active = np.flatnonzero(b)
        if self._size > 3 * len(active) + 300:
            far, near = active[active >= len(active)], np.flatnonzero(b[: len(active)] == 0)
            self._swap(far, near)
            b[near] = b[far]
            self._size, self._curvature = len(active), None
            self._fit = Iterate(np.append(level, b[: len(active)]), self._fit.eta)

    def _swap(self, these: Ints, those: Ints) -> None:
        for array in self._z, self._order, self._sd, self._gradient:
            array[these], array[those] = array[those], array[these]
