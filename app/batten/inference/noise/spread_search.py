"""Choosing what the spread follows."""

import numpy as np

from batten.data.table import Table, label_of
from batten.inference.diagnostics import ResidualChecks
from batten.inference.noise.row_noise import RowNoise
from batten.inference.noise.scatter import skewness
from batten.inference.noise.spread import Spread, SpreadCurve, SpreadLevels, SpreadPart
from batten.inference.residuals import LEVEL

# The least ratio of spreads that is worth modelling.
MATTERS = 1.2
_MOST_PARTS, _MOST_LEVELS = 4, 100
# Weights learnt from skewed residuals along a column pull the curve down. Weights that follow the fit do not, so on a
# skewed, positive measure the fit has this lead in AIC.
_SKEWED, _LEAD = 0.5, 12.0


def uneven_parts(checks: ResidualChecks) -> list[str | None]:
    """The columns along which the spread surely changes, the surest first. None stands for the fit."""
    tests, names = checks.spreads, [*checks.axes, *checks.categories, None]
    level = LEVEL / max(sum(bool(np.isfinite(test.p_value)) for test in tests), 1)
    found = [k for k, test in enumerate(tests) if test.p_value < level and test.size >= MATTERS]
    return [names[k] for k in sorted(found, key=lambda k: tests[k].p_value)]


def _part(name: str | None, checks: ResidualChecks, table: Table) -> SpreadPart | None:
    own = checks.residuals.likelihood
    if name is None:
        link = own.link(checks.residuals.eta)
        positive = own.family.least_squares and own.y.min() >= 0 and own.y.max() > 0
        return SpreadCurve.on(None, link, float(np.quantile(own.y[own.y > 0], 0.02)) if positive else None)
    if name in checks.axes:
        return SpreadCurve.on(name, checks.axes[name].x)
    levels = [label_of(level) for level in table.levels(name)[0]]
    return SpreadLevels(name, levels, np.zeros(len(levels))) if len(levels) <= _MOST_LEVELS else None


def learn_spread(checks: ResidualChecks, table: Table, noise: RowNoise, named: bool) -> Spread | None:
    """The next estimate, from residuals that are standardised by the last. It has at most one more part."""
    residuals, repeats = checks.residuals, 1.0
    link, squares = residuals.likelihood.link(residuals.eta), residuals.pearson**2 * noise.relative
    if noise.subjects is not None:
        repeats += (len(link) / noise.subjects.count - 1) * max(noise.dependence.share**2, noise.pooled)
    have = [] if noise.spread is None else [part.column for part in noise.spread.parts]
    others = [name for name in uneven_parts(checks) if name not in have][: 3 * (len(have) < _MOST_PARTS)]
    if not have and (others or named):
        others = list(
            dict.fromkeys([*(others or [*checks.axes, *checks.categories][:3]), *list(checks.axes)[:1], None])
        )
    kept = [part for name in have if (part := _part(name, checks, table))]
    choices = [[*kept, part] for name in others if (part := _part(name, checks, table))] or [kept] * bool(kept)
    if not choices or np.isfinite(squares).sum() < 6 or not np.nanmax(squares) > 0:
        return None
    fits = [Spread.learn(parts, table, link, squares, repeats) for parts in choices]
    scale = max(min(fit.scale for _, fit in fits), 2.0)
    scores = np.array([fit.deviance / scale + 2 * fit.df for _, fit in fits])
    for k, (spread, _) in enumerate(fits):
        if spread.parts[-1].column is None and residuals.likelihood.y.min() >= 0:
            standard = residuals.pearson * np.sqrt(noise.relative / spread.relative(table, link))
            scores[k] -= _LEAD * (skewness(standard[np.isfinite(standard)]) > _SKEWED)
    return fits[int(np.argmin(scores))][0]
