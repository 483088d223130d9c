"""A variance that follows the columns of a model, or its fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.terms.columns import Indicators
from batten.design.terms.smooths import Smooth
from batten.solvers.noise.log_variance import LogVariance, fit_log_variance
from batten.solvers.sorting import quantiles
from batten.threads import blocks

_MOST_ROWS = 120_000
# A level's log variance is drawn towards the rest as two further rows would draw it.
_LEVEL_PENALTY = 2.0


@dataclass(frozen=True)
class SpreadCurve:
    """A natural spline through `values` at `knots`, level beyond them. With no `column` it follows the link, or the
    link's logarithm."""

    column: str | None
    knots: Floats
    values: Floats
    logged: bool = False

    @classmethod
    def on(cls, column: str | None, x: Floats, floor: float | None = None) -> "SpreadCurve | None":
        """With a `floor`, x is taken as no less than that and logged. None if it does not vary."""
        x = x if floor is None else np.log(np.maximum(x, floor))
        knots = np.unique(quantiles(x, np.linspace(0, 1, min(max(len(x) // 12, 3), 14))))
        knots = knots[np.diff(knots, prepend=-np.inf) > 1e-6 * np.ptp(knots)]
        return (
            cls(column, knots, np.zeros(len(knots)), floor is not None)
            if np.ptp(knots) > 1e-12 * np.abs(knots).max()
            else None
        )

    def _x(self, table: Table, link: Floats) -> Floats:
        x = link if self.column is None else table.numbers(self.column)
        return np.asarray((np.log(np.maximum(x, 1e-300)) if self.logged else x).clip(self.knots[0], self.knots[-1]))

    @cached_property
    def _space(self) -> Smooth:
        return Smooth.on(self.knots)

    def design(self, table: Table, link: Floats) -> tuple[Floats, Floats, Floats]:
        """Its columns, with the fixed and the moving part of their penalty."""
        roughness = self._space.roughness[1:]
        return self._space.stable(self._x(table, link))[1:], np.full(len(roughness), 1e-4), roughness

    def fitted(self, b: Floats) -> "SpreadCurve":
        return replace(self, values=self._space.values[:, 1:] @ b)

    def stored(self) -> dict[str, Any]:
        own = {"kind": "curve", "column": self.column, "logged": self.logged}
        return own | {"knots": self.knots.tolist(), "values": self.values.tolist()}

    @cached_property
    def _curve(self) -> Smooth:
        return Smooth(self.knots, self.values[:, None], np.zeros(1))

    def at(self, x: Floats) -> Floats:
        values = self._curve.stable(x.clip(self.knots[0], self.knots[-1]))[0]
        # Between two knots far apart, a cubic may swing beyond all that was seen.
        return np.asarray(values.clip(self.values.min() - 1, self.values.max() + 1))

    def effect(self, table: Table, link: Floats) -> Floats:
        x = self._x(table, link)
        for rows in blocks(len(x), _MOST_ROWS):
            x[rows] = self.at(x[rows])
        return x


@dataclass(frozen=True)
class SpreadLevels:
    column: str
    levels: Sequence[str]
    values: Floats

    @cached_property
    def _category(self) -> Indicators:
        return Indicators(self.column, self.column, self.levels, 0)

    def design(self, table: Table, link: Floats) -> tuple[Floats, Floats, Floats]:
        return self._category.basis(table), np.full(len(self.levels), _LEVEL_PENALTY), np.zeros(len(self.levels))

    def fitted(self, b: Floats) -> "SpreadLevels":
        return replace(self, values=b)

    def stored(self) -> dict[str, Any]:
        return {"kind": "levels", "column": self.column, "levels": list(self.levels), "values": self.values.tolist()}

    def effect(self, table: Table, link: Floats) -> Floats:
        return np.append(self.values, 0.0)[self._category.codes(table)]


SpreadPart = SpreadCurve | SpreadLevels


@dataclass(frozen=True)
class Spread:
    """The log of a row's relative variance is `level` plus the `parts`. One whose column is absent adds nothing.
    `middle` is the geometric mean of the fitted rows'."""

    level: float
    parts: Sequence[SpreadPart]
    df: float = 0.0
    middle: float = 1.0

    def relative(self, table: Table, link: Floats) -> Floats:
        present = (part for part in self.parts if part.column is None or part.column in table.types)
        return np.exp(sum((part.effect(table, link) for part in present), np.full(len(link), self.level)))

    @classmethod
    def learn(
        cls, parts: Sequence[SpreadPart], table: Table, link: Floats, squares: Floats, repeats: float
    ) -> tuple["Spread", LogVariance]:
        """From squared residuals, so many `repeats` of which count as one. The variances average 1."""
        rows = np.flatnonzero(np.isfinite(squares))
        rows = rows[:: 1 + len(rows) // _MOST_ROWS].copy()
        table, link = table.take(rows, [part.column for part in parts if part.column]), link[rows]
        x, fixed, moving = zip(*(part.design(table, link) for part in parts), strict=True)
        penalties = np.concatenate([[0], *fixed]), np.concatenate([[0], *moving])
        design = np.vstack([np.ones(len(rows)), *x])
        del x
        fit = fit_log_variance(design, *penalties, squares[rows], repeats)
        slopes = np.split(fit.b[1:], np.cumsum([len(own) for own in fixed])[:-1])
        spread = cls(0.0, [part.fitted(b) for part, b in zip(parts, slopes, strict=True)], fit.df - 1)
        relative = spread.relative(table, link)
        middle = np.exp(np.log(relative).mean()) / relative.mean()
        return replace(spread, level=-float(np.log(relative.mean())), middle=float(middle)), fit
