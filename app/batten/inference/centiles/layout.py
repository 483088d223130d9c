"""Which splines and levels each parameter of the law is made of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from batten.design.rounding import rounded_ends, varies
from batten.design.terms.columns import Indicators
from batten.inference.centiles.surfaces import (
    AxisSource,
    CentileInputs,
    LevelsPart,
    SplinePart,
    SurfacePart,
    WarpedAxis,
)

_OWN_CURVES, _MOST_PIECES = 6, 160


def round_number(value: float) -> float:
    """To one digit, so that it is no row's."""
    return float(f"{value:.0e}")


def warps(source: AxisSource, column: str | None, rows: CentileInputs) -> list[WarpedAxis]:
    """The axes worth trying: straight, ever more stretched at the start, and stretched about the middle."""
    x = rows.numbers(source, column)
    low, high = float(x.min()), float(x.max())
    if not varies(low, high):
        return []
    start, end = rounded_ends(low, high)
    # Growth is steepest just after 0, and rounding outwards would move the stretch away from there.
    start = 0.0 if start < 0 <= low else start
    straight, (first, middle, third) = WarpedAxis(source, column, start, end), np.quantile(x, [0.25, 0.5, 0.75])
    reach = round_number(middle - start or np.mean(x) - start)
    found = [straight, *(replace(straight, origin=start, reach=reach / times) for times in (2, 12, 72))]
    if 0 < 8 * (third - first) < high - low:
        reach = round_number(third - first)
        found.append(replace(straight, origin=reach * (math.floor(middle / reach) + 0.5), reach=reach))
    return found


def evenest(axes: Sequence[WarpedAxis], rows: CentileInputs) -> list[WarpedAxis]:
    """The one, if there are any, that spreads the rows best."""
    even = np.linspace(0, 1, rows.table.rows)
    return sorted(axes, key=lambda axis: np.abs(np.sort(axis.places(rows)) - even).mean())[:1]


@dataclass(frozen=True)
class LawLayout:
    """The `leading` axes are that of the curve, and any of the link; they get more knots, and the middle extends
    along them. `df` is the fit's, which tells how many knots the middle may need."""

    leading: Sequence[WarpedAxis]
    others: Sequence[WarpedAxis]
    categories: Sequence[Indicators]
    rows: int
    df: float

    def _spline(self, axis: WarpedAxis, pieces: float, extends: bool = False) -> SplinePart:
        return SplinePart(axis, np.zeros(3 + max(int(min(pieces, self.rows / 4 - 1, _MOST_PIECES)), 1)), extends)

    def _levels_curves(self, pieces: int) -> list[SplinePart]:
        """Each level of a few small categories may leave the common curve."""
        few = [one for one in self.categories if len(one.levels) <= min(_OWN_CURVES, self.rows / 30)][:2]
        return [
            replace(self._spline(axis, pieces), within=replace(one, levels=[level]))
            for axis in self.leading[:1]
            for one in few
            for level in one.levels
        ]

    def _parts(self, pieces: float, fewer: int, extends: bool = False) -> list[SurfacePart]:
        sizes = [pieces if axis.source == "column" else min(pieces, 12) for axis in self.leading]
        return [
            *(self._spline(axis, size, extends) for axis, size in zip(self.leading, sizes, strict=True)),
            *(self._spline(axis, fewer) for axis in self.others),
            *(LevelsPart(one, np.zeros(len(one.levels))) for one in self.categories),
        ]

    def middle(self) -> list[SurfacePart]:
        return [*self._parts(max(20, 2 * self.df), 7, True), *self._levels_curves(12)]

    def spread(self) -> list[SurfacePart]:
        return [*self._parts(16, 4), *self._levels_curves(6)]

    def doubt(self) -> list[SurfacePart]:
        return self._parts(6, 2)

    def skew(self) -> list[SurfacePart]:
        return self._parts(8, 2)

    def zeros(self) -> list[SurfacePart]:
        return self._parts(max(12, self.df), 4, True)
