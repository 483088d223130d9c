"""Paths that work on the rows: every logistic and Poisson path, and Gaussian ones for wide data.

Each λ is solved on a working set of columns, chosen by the strong rule (Tibshirani et al. 2012). Then every column is
checked, and any that should be in joins the set.
"""

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.likelihood import Likelihood
from batten.jit import summing_kernel
from batten.solvers.glm.irls import Iterate, irls
from batten.solvers.path.elastic_net.active_set import ActiveSet
from batten.solvers.path.elastic_net.dual_newton import dual_newton, dual_trace
from batten.solvers.path.moments import moments
from batten.solvers.path.solver import GradientPath, Scaling, Solution
from batten.threads import blocks, spread

_ROUNDS = 200


@summing_kernel
def _standardise(columns: Floats, share: Floats, z: Floats, centre: Floats, variance: Floats) -> None:
    """Each column is read once, and worked on in the cache. Differences from its first value keep their digits."""
    for j in range(len(columns)):
        column, out, first, shift, total = columns[j], z[j], columns[j, 0], 0.0, 0.0
        for i in range(len(share)):
            out[i] = column[i] - first
        for i in range(len(share)):
            shift += share[i] * out[i]
        for i in range(len(share)):
            out[i] -= shift
        for i in range(len(share)):
            total += share[i] * out[i] * out[i]
        centre[j], variance[j] = first + shift, total


def standardised(columns: Floats, w: Floats, standardize: bool) -> tuple[Floats, Scaling]:
    share, z, (centre, variance) = w / w.sum(), np.empty(columns.shape), np.empty((2, len(columns)))
    columns = np.require(columns, requirements=["C", "W"])

    def fill(part: slice) -> None:
        _standardise(columns[part], share, z[part], centre[part], variance[part])
        z[part] *= 1 / Scaling.of(centre[part], variance[part], standardize).scale[:, None]

    spread(fill, blocks(len(columns), max(2**18 // len(w), 1)))
    return z, Scaling.of(centre, variance, standardize)


class Curvature:
    """The Hessian on the working set at some working weights, with the intercept profiled out.

    It may lag behind the fit. The gradient is always exact, so a stale Hessian costs steps and never accuracy.
    """

    def __init__(self, z: Floats, v: Floats) -> None:
        summary = moments(z, v, v)
        self.v, self.total, self.mean = v, summary.weight, summary.mean[:-1]
        self.matrix, self.active = np.ascontiguousarray(summary.cross[:-1, :-1]), ActiveSet()

    def extend(self, z: Floats) -> None:
        old, new = len(self.mean), len(z)
        if new > len(self.matrix):
            matrix = np.empty((new + new // 2, new + new // 2))
            matrix[:old, :old] = self.matrix[:old, :old]
            self.matrix = matrix
        self.mean = np.append(self.mean, z[old:] @ self.v / self.total)
        border = ((z[old:] - self.mean[old:, None]) * self.v) @ z.T
        self.matrix[old:new, :new], self.matrix[:new, old:new] = border, border.T


class RowPath(GradientPath):
    """The columns are kept permuted so that the working set is the first `_size` of them. Only the first `_near` are
    looked at, which is all of them except within a `WidePath`."""

    def __init__(self, columns: Floats, likelihood: Likelihood, alpha: float, standardize: bool) -> None:
        self._z, scaling = standardised(columns, likelihood.w, standardize)
        # Weights that sum to 1 make the deviance twice the smooth part of the objective.
        self._total, self._shift = likelihood.total_weight, 0.0
        y, offset = likelihood.y, likelihood.offset
        if likelihood.family == "gaussian":
            self._shift = likelihood.null_intercept()
            y, offset = y - likelihood.link(np.array(self._shift)), None
        self._likelihood = Likelihood(likelihood.family, y, likelihood.w / self._total, offset)
        self._reach = float(np.sqrt(self._likelihood.w @ (y * y)))
        self._order, self._size, self._near = np.arange(len(columns)), 0, len(columns)
        self._sd = scaling.sd / scaling.scale
        self._curvature: Curvature | None = None
        self._fit = self._null_model()
        r, self._null_weights = self._likelihood.working(self._fit.eta)
        self._score = self._null_weights * r
        self._gradient = self._z @ self._score
        level, deviance = self._shift + self._fit.coefficients[0], self._likelihood.deviance(self._fit.eta)
        super().__init__(alpha, scaling, self._gradient.copy(), float(level), deviance * self._total)
        self._last = self.lambda_max

    def _null_model(self) -> Iterate:
        level = self._likelihood.null_intercept()
        start = Iterate(np.array([level]), np.full(len(self._likelihood.y), level))
        if self._likelihood.family != "binomial" or self._likelihood.offset is None:
            return start
        return irls(self._likelihood, start, lambda now, r, w: Iterate(*(a + w @ r / w.sum() for a in now))).iterate

    def curvature(self) -> Floats:
        return moments(self._z, self._null_weights, self._null_weights).cross[:-1, :-1]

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
            separated = self._solve_working_set(lam)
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
            if retries == 3:
                break
        b = self._fit.coefficients[1:]
        active = np.flatnonzero(b)
        active = active[np.argsort(self._order[active])]
        df = 1 + self._trace(active, w, lam - l1) if with_df else np.nan
        level, deviance = self._shift + float(self._fit.coefficients[0]), self._likelihood.deviance(self._fit.eta)
        optimality = self.optimality(worst, lam)
        return Solution(
            lam,
            level,
            self._order[active],
            b[active],
            deviance * self._total,
            df,
            self.penalty(b),
            optimality,
            separated,
        )

    def _solve_working_set(self, lam: float) -> bool:
        """Returns whether the optimum is at infinity."""
        z, l1, l2 = self._z[: self._size], lam * self.alpha, lam * (1 - self.alpha)
        before = np.inf

        def step(now: Iterate, r: Floats, w: Floats) -> Iterate | None:
            nonlocal before
            b, score = now.coefficients[1:].copy(), w * r
            gradient, tolerance = z @ score, self.tolerance(lam, b)
            worst = self._violations(gradient, score.sum(), w.sum(), lam, now.coefficients)[1]
            if worst <= tolerance:
                return None
            if self._crowded(int(np.count_nonzero(b)), l2):
                level, b = dual_newton(z, w, now.eta + r, l1, l2, b)
            else:
                hessian = self._hessian(w, slow=worst > before / 10 or lam == 0)
                gram = hessian.matrix[: len(b), : len(b)]
                c = gradient - hessian.mean * score.sum() + gram @ b
                hessian.active.solve(hessian.matrix, c, l1, l2, tolerance / 2, b)
                level = now.coefficients[0] + score.sum() / hessian.total - hessian.mean @ (b - now.coefficients[1:])
            before = worst
            return Iterate(np.append(level, b), level + b @ z)

        outcome = irls(self._likelihood, self._fit, step, lambda fit: 2 * lam * self.penalty(fit[1:]))
        self._fit = outcome.iterate
        return outcome.status == "separation" and lam == 0

    def _crowded(self, active: int, l2: float) -> bool:
        """Whether so many columns are active that a system in the rows is the smaller one."""
        return l2 > 0 and active > max(len(self._likelihood.y), 100) * 1.2

    def _hessian(self, w: Floats, slow: bool) -> Curvature:
        z = self._z[: self._size]
        cheap = len(w) * self._size**2 < 5e6
        if self._curvature is None or (self._likelihood.family != "gaussian" and (slow or cheap)):
            self._curvature = Curvature(z, w)
        elif len(self._curvature.mean) < self._size:
            self._curvature.extend(z)
        return self._curvature

    def _trace(self, active: Ints, w: Floats, l2: float) -> float:
        if l2 == 0 and self._curvature is not None:
            return self._curvature.active.trace()
        return dual_trace(self._z[active], w, l2)

    def _admit(self, urgency: Floats) -> bool:
        """Moves the most urgent outside columns into the working set, and says whether there were any."""
        size = self._size
        wanted = size + np.flatnonzero((urgency[size:] > 0) & (self._sd[size : len(urgency)] > 0))
        room = max(50, int(np.count_nonzero(self._fit.coefficients))) if self.alpha else len(wanted)
        if len(wanted) > room:
            wanted = wanted[np.argpartition(-urgency[wanted], room)[:room]]
        end = size + len(wanted)
        self._swap(wanted[wanted >= end], np.setdiff1d(np.arange(size, end), wanted, assume_unique=True))
        self._size, self._fit = end, Iterate(np.append(self._fit.coefficients, np.zeros(len(wanted))), self._fit.eta)
        return end > size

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
