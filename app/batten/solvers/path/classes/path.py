"""deviance / (2 Σw) + λ Σ factor (α |b| + (1 - α) b² / 2), summed over every set of slopes.

Classes with no order each have a set, as in Friedman, Hastie and Tibshirani (2010). Ordered ones share one.
"""

from dataclasses import replace
from typing import cast

import numpy as np
from scipy import linalg

from batten.arrays import Floats
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.solvers.path.classes.newton import ClassNewton
from batten.solvers.path.classes.solver import ClassSolution, ClassSolver, among
from batten.solvers.path.classes.working_set import ClassRows
from batten.solvers.path.scaling import standardised
from batten.solvers.path.settings import PathSettings
from batten.solvers.path.solver import Solution
from batten.solvers.path.stacked.cumulative import StackedCumulative
from batten.solvers.path.stacked.loss import suits
from batten.solvers.path.stacked.newton import ElasticGoal, side_by_side
from batten.solvers.path.stacked.softmax import StackedSoftmax

# From a far larger λ, Newton's first steps would be long and its working set a poor guess.
_LONGEST_STRIDE = 4.0


def _factors(settings: PathSettings, columns: int) -> Floats:
    # One whose square underflows is as good as 0.
    return np.ones(columns) if settings.factors is None else np.where(settings.factors > 1e-100, settings.factors, 0.0)


class ClassPath(ClassSolver):
    tolerance = 2e-9

    def __init__(self, columns: Floats, likelihood: Likelihood, settings: PathSettings) -> None:
        z, scaling = standardised(columns, likelihood.w, settings.standardize)
        family, self._own = cast(Classes, likelihood.family), likelihood.normalised()[0]
        self._rows = rows = ClassRows(z, family, self._own)
        self._alpha, self._total, self._factors = settings.alpha, likelihood.total_weight, _factors(settings, len(z))
        levels = family.null_link(likelihood)[:, 0]
        factors = np.append(np.zeros(len(levels)), np.tile(self._factors, rows.sets))
        sd = np.append(np.ones(len(levels)), np.tile(scaling.sd / scaling.scale, rows.sets))
        self._newton = newton = ClassNewton(rows, factors, sd, levels)
        separated = newton.minimise(np.inf, 0.0, 0.0)
        pull = np.where(newton.gradient**2 > (1e-14 * sd) ** 2, newton.gradient, 0.0) * (factors > 0)
        steepest = float(np.abs(pull / np.where(factors, factors, 1)).max())
        self._last = steepest / self._alpha if self._alpha else np.inf
        null = replace(self._solution(self._last, self._centred(newton.fit), True), separated=separated)
        super().__init__(family, scaling, rows.slopes(pull), null)

    def curvature(self) -> Floats:
        """Of a typical set of slopes, with the factors taken into the columns."""
        shares = self._rows.family.weights(self._own)
        held = self._factors > 0
        z = self._rows.z[held] * np.sqrt(self._own.w) / np.sqrt(self._factors[held, None])
        return np.asarray(z @ z.T * (1 - shares @ shares) / max(self._rows.sets, 2))

    def _together(self, lambdas: Floats, with_df: bool) -> list[Solution]:
        z, sets, count, own = self._rows.z, self._rows.sets, self._rows.level_count, self._own
        (p, n), classes = z.shape, len(self.family.levels)
        if not suits(p, n, self._alpha, sets) or (self._factors != 1).any() or (with_df and self._alpha < 1):
            return []
        stacked = StackedCumulative if self.family.ordered else StackedSoftmax
        loss = stacked(z, self.family.codes(own), own.w, classes, self.scaling.sd / self.scaling.scale)
        null = np.append(cast(ClassSolution, self.null).levels, np.zeros(sets * p))
        solved: list[Solution] = []
        for one in side_by_side(loss, ElasticGoal(self._alpha, self.steepest, self.tolerance), null, lambdas):
            self._last, df = one.lam, classes - 1 + np.count_nonzero(one.fit[count:]) if with_df else np.nan
            self._newton.resume(one.fit, one.gradient)
            found = self._described(one.lam, self._centred(one.fit), float(df), one.deviance)
            solved.append(replace(found, optimality=self.optimality(one.worst, one.lam)))
        return solved

    def _solve(self, lam: float, with_df: bool) -> ClassSolution:
        while self.sparse and max(lam, 1e-6 * self.lambda_max) < self._last / _LONGEST_STRIDE:
            self._minimise(self._last / _LONGEST_STRIDE)
        separated, fit = self._minimise(lam), self._centred(self._newton.fit)
        worst = float(self._newton.violations(fit, self._newton.gradient).max())
        return replace(self._solution(lam, fit, with_df), optimality=self.optimality(worst, lam), separated=separated)

    def _minimise(self, lam: float) -> bool:
        self._last, tolerance = lam, self.tolerance * min(lam, self.steepest)
        return self._newton.minimise(lam * self._alpha, lam * (1 - self._alpha), tolerance)

    def _centred(self, found: Floats) -> Floats:
        """Adding one number to a column's slope in every class changes no chance. Where the penalty leaves that open,
        the lasso's slopes get a median of 0, as glmnet's do, and others a mean of 0."""
        fit, rows = found.copy(), self._rows
        if rows.sets > 1:
            b, free = rows.slopes(fit), self._factors == 0
            fit[: rows.level_count] -= fit[: rows.level_count].mean()
            used = np.flatnonzero(b.any(axis=0) & ~free)
            if self._alpha == 1:
                b[:, used] -= np.median(b[:, used], axis=0)
            elif self._last == 0 or self._alpha == 0:
                b[:, used] -= b[:, used].mean(axis=0)
            b[:, free] -= b[:, free].mean(axis=0)
        return fit

    def _solution(self, lam: float, fit: Floats, with_df: bool) -> ClassSolution:
        return self._described(lam, fit, self._newton.df() if with_df else np.nan, self._newton.fitted_deviance)

    def _described(self, lam: float, fit: Floats, df: float, deviance: float) -> ClassSolution:
        b = self._rows.slopes(fit)
        bound = float((self._alpha * np.abs(b) + (1 - self._alpha) * b**2 / 2).sum(axis=0) @ self._factors)
        index, deviance = np.flatnonzero(b), deviance * self._total
        levels = fit[: self._rows.level_count].copy()
        return ClassSolution(lam, np.nan, index, b.ravel()[index], deviance, df, bound, 0.0, levels=levels)


class WideClassRidge(ClassSolver):
    """Ridge is unchanged by rotation, so on wide data it is solved along the few axes that the rows span."""

    def __init__(self, columns: Floats, likelihood: Likelihood, settings: PathSettings) -> None:
        z, scaling = standardised(columns, likelihood.w, settings.standardize)
        factors = _factors(settings, len(z))
        free, unit = np.flatnonzero(factors == 0), np.where(factors * scaling.sd > 0, factors, np.inf)[:, None] ** -0.5
        axes, strengths, _ = linalg.svd(z * unit, full_matrices=False)
        axes = axes[:, : max(int(np.count_nonzero(strengths > 1e-13 * strengths[0])), 1)] * unit
        self._axes = np.hstack([np.arange(len(z))[:, None] == free, axes])
        turned = PathSettings(0.0, False, factors=np.append(np.zeros(len(free)), np.ones(axes.shape[1])))
        self._inner = inner = ClassPath(self._axes.T @ z, likelihood, turned)
        # The violation's length bounds its largest entry in any coordinates.
        self._stretch = float(np.sqrt(self._axes.shape[1] * max(factors.max(), 1)))
        inner.tolerance /= self._stretch
        super().__init__(inner.family, scaling, inner.gradients @ self._axes.T * factors, self._turned_back(inner.null))

    def curvature(self) -> Floats:
        return self._inner.curvature()

    def _turned_back(self, found: Solution) -> Solution:
        b = (cast(ClassSolution, found).slopes(*self._inner.gradients.shape) @ self._axes.T).ravel()
        return replace(found, index=np.flatnonzero(b), values=b[b != 0], optimality=found.optimality * self._stretch)

    def _solve(self, lam: float, with_df: bool) -> Solution:
        return self._turned_back(self._inner.solve(lam, with_df))


def class_path(columns: Floats, likelihood: Likelihood, settings: PathSettings) -> ClassSolver:
    """On the classes that these rows have, which in a fold may not be all."""
    family = cast(Classes, likelihood.family)
    likelihood = among(likelihood, [family.levels[k] for k in np.flatnonzero(family.weights(likelihood))])[1]
    wide_ridge = settings.alpha == 0 and len(columns) > len(likelihood.y)
    return (WideClassRidge if wide_ridge else ClassPath)(columns, likelihood, settings)
