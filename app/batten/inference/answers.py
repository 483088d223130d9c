"""What users ask of a curve. Every method that fits one answers in the same way."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.data.table import Cell, ColumnType, Table, cells
from batten.inference.bands import Bands
from batten.inference.curves import LinkCurve, sign_changes
from batten.inference.request import CurveRequest
from batten.results.answers import Crossing, Difference, Features, Inverse, Stretch, Turn
from batten.results.curves import Curve

_TRIED_TURNS = 30


def _rounding(heights: Floats, share: float) -> float:
    """A `share` of the curve's range, and what its level leaves no digits for."""
    low, high = np.fmin.reduce(heights), np.fmax.reduce(heights)
    return float(share * (high - low) + 1e-14 * max(-low, high))


def _prominence(heights: Floats, i: int) -> float:
    """How far one must descend from a peak, on its better side, before reaching higher ground or the end."""
    drops = heights[i] - heights[i::-1], heights[i] - heights[i:]
    return float(min(np.nanmax(drop[np.cumsum(drop < 0) == 0], initial=0) for drop in drops))


@dataclass(frozen=True)
class BandedCurve:
    """A trend over its grid. With `on_link` it is one term's part of the link, and not a mean. `rows` are those
    of the grid, which the spread of a new observation may depend on."""

    trend: LinkCurve
    grid: Floats
    kind: ColumnType
    bands: Bands
    on_link: bool = False
    rows: Table | None = None

    def _mean(self, link: Floats) -> Floats:
        return link if self.on_link else self.bands.family.link.inverse(link)

    def pointwise(self, link: Floats, variance: Floats) -> tuple[Floats, ...]:
        """The mean, the link's standard error, and the two ends of the band."""
        se, lower, upper = self.bands.around(link, variance)
        return self._mean(link), se, self._mean(lower), self._mean(upper)

    def curve(self, request: CurveRequest, weight: float) -> Curve:
        """`weight` is that of a new observation."""
        bands, (link, variance) = self.bands, self.trend.estimate(self.grid)
        mean, se, low, high = (array.tolist() for array in self.pointwise(link, variance))
        what = "term" if self.on_link else "hazard ratio" if bands.family.censored else "mean"
        covers = f"The {what} at each x on its own, with {bands.percent} confidence."
        curve = Curve(x=cells(self.grid, self.kind), mean=mean, se=se, lower=low, upper=high, covers=covers)
        if "simultaneous" in request.intervals:
            _, lower, upper = bands.around(link, variance, bands.wide(self.trend, self.grid))
            curve.simultaneous = bands.simultaneous(self._mean(lower), self._mean(upper))
        if "prediction" in request.intervals and not self.on_link:
            unexplained = self.trend.unexplained(self.grid)
            curve.prediction = bands.prediction(link, variance + unexplained, weight, self.rows)
        if order := request.derivative:
            curve.derivative = bands.derivative(self.trend.estimate(self.grid, order), self.trend.is_frequentist(order))
        return curve

    def answers(self, request: CurveRequest) -> dict[str, Any]:
        return {
            "features": self._features() if request.features else None,
            "inverse": None if request.inverse is None else self._inverses(request.inverse),
        }

    def _cell(self, x: float) -> Cell:
        whole = self.kind == "date" or (self.kind == "datetime" and np.ptp(self.grid) > 1000)
        return cells(np.array([np.round(x) if whole else x]), self.kind)[0]

    def _sides(self, order: int, level: float, critical: float, grid: Floats) -> tuple[Floats, Floats]:
        """The edges of the stretches, the grid's ends included, and for each whether the band of a derivative lies
        above `level` (1), below it (-1) or about it (0). A critical value of 0 asks this of the estimate itself."""
        rounding = _rounding(self.trend.estimate(grid)[0], 1e-11) / np.ptp(grid) if order else 0.0

        def clearance(x: Floats) -> Floats:
            value, variance = self.trend.estimate(x, order)
            reach = critical * self.bands.sigma * np.sqrt(variance) if critical else 0.0
            return np.asarray(np.sign(value - level) * (np.abs(value - level) > reach + rounding))

        inner, signs = sign_changes(clearance, grid)
        return np.concatenate([grid[:1], inner, grid[-1:]]), signs

    def _stretches(self, sides: tuple[Floats, Floats], sign: int) -> list[Stretch]:
        edges, signs = sides
        return [
            Stretch(start=self._cell(edges[i]), end=self._cell(edges[i + 1])) for i in np.flatnonzero(signs == sign)
        ]

    def _about(self, x: float, sides: tuple[Floats, Floats]) -> dict[str, Cell]:
        """The undecided stretch that holds x. An end that runs out of the data is null."""
        edges, signs = sides
        i = int(np.clip(np.searchsorted(edges, x, "right") - 1, 0, len(signs) - 1))
        if signs[i] != 0:
            return {"lower": self._cell(x), "upper": self._cell(x)}
        return {
            "lower": self._cell(edges[i]) if i else None,
            "upper": self._cell(edges[i + 1]) if i + 1 < len(signs) else None,
        }

    def _turns(self) -> tuple[Floats, Floats]:
        """Where the slope changes sign, and 1 for a peak or -1 for a trough. A flat top counts once, at its middle."""
        edges, signs = self._sides(1, 0, 0, self.grid)
        moving = np.flatnonzero(signs)
        turning = signs[moving[:-1]] != signs[moving[1:]]
        before, after = moving[:-1][turning], moving[1:][turning]
        return (edges[before + 1] + edges[after]) / 2, signs[before]

    def _stands_out(self, x: float, kind: float, critical: float, grid: Floats) -> bool:
        """Whether, on each side of a peak, the curve is surely lower somewhere before it is as high again."""
        change, variance = self.trend.against(grid, x)
        lower = kind * change < -critical * self.bands.sigma * np.sqrt(variance)
        sides = (np.flatnonzero(grid < x)[::-1], np.flatnonzero(grid > x))
        return all(lower[side][np.cumsum(kind * change[side] > 0) == 0].any() for side in sides)

    def _features(self) -> Features:
        x, kinds = self._turns()
        grid = np.union1d(self.grid, x)
        wide = self.bands.sure(self.bands.wide(self.trend, self.grid, 1))
        sure = self._sides(1, 0, wide, grid)
        unsure, link = self._sides(1, 0, self.bands.critical, grid), self.trend.estimate(x)[0]
        certain, moving = np.zeros(len(x), bool), np.flatnonzero(sure[1])
        for before, after in pairwise(moving):
            between = np.flatnonzero((x >= sure[0][before]) & (x <= sure[0][after + 1]) & (kinds == sure[1][before]))
            if sure[1][before] != sure[1][after] and len(between):
                certain[between[np.argmax(kinds[between] * link[between])]] = True
        # A difference over some distance is better known than any slope. Each takes a pass, so only a few are tried.
        heights, places = self.trend.estimate(grid)[0], np.searchsorted(grid, x).tolist()
        for kind in 1, -1:
            doubted = np.flatnonzero(~certain & (kinds == kind)).tolist()
            for i in sorted(doubted, key=lambda i: -_prominence(kind * heights, places[i]))[:_TRIED_TURNS]:
                certain[i] = self._stands_out(x[i], kind, wide, grid)
        turns = [
            Turn(x=self._cell(at), mean=mean, sure=known, **self._about(at, unsure))
            for at, mean, known in zip(x, self._mean(link), certain.tolist(), strict=True)
        ]
        peaks, troughs = ([turn for turn, kind in zip(turns, kinds, strict=True) if kind == sign] for sign in (1, -1))
        return Features(
            rising=self._stretches(sure, 1), falling=self._stretches(sure, -1), peaks=peaks, troughs=troughs
        )

    def _inverses(self, targets: list[float]) -> list[Inverse]:
        # With the turns in the grid, no pair of crossings can hide between two of its points.
        grid = np.union1d(self.grid, self._turns()[0])
        return [self._inverse(y, float(self.bands.family.link.function(y)), grid) for y in targets]

    def _inverse(self, y: float, level: float, grid: Floats) -> Inverse:
        heights = self.trend.estimate(grid)[0]
        slack, at_end = _rounding(heights, 1e-6), _rounding(heights, 1e-12)
        x = self._sides(0, level, 0, grid)[0]
        # A jump past y is no crossing, and an end of the range is one only if the curve is at y there.
        x = x[np.abs(self.trend.estimate(x)[0] - level) <= np.where(np.isin(x, grid[[0, -1]]), at_end, slack)]
        x = x[np.diff(x, prepend=-np.inf) > 1e-8 * np.ptp(grid)]
        sides = self._sides(0, level, self.bands.critical, np.union1d(grid, x))
        crossings = [Crossing(x=self._cell(at), **self._about(at, sides)) for at in x]
        return Inverse(y=y, crossings=crossings, plausible=self._stretches(sides, 0))

    def difference(self, level: Cell, baseline: Cell) -> Difference:
        """For a trend that is one group's curve less another's."""
        bands, (value, variance) = self.bands, self.trend.estimate(self.grid)
        wide = bands.wide(self.trend, self.grid)
        se, lower, upper = bands.around(value, variance, wide)
        sides = self._sides(0, 0, bands.sure(wide), self.grid)
        return Difference(
            **dict(bands.contrast(value, variance)),
            level=level,
            baseline=baseline,
            x=cells(self.grid, self.kind),
            se=se.tolist(),
            simultaneous=bands.simultaneous(bands.compared(lower), bands.compared(upper)),
            above=self._stretches(sides, 1),
            below=self._stretches(sides, -1),
        )
