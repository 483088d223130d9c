"""What users ask of a curve. Every method that fits one answers in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import special

from batten.arrays import Floats
from batten.data.table import Cell, ColumnType, Table, cells, label_of
from batten.design.frame.new_rows import NewRows, read_new_rows
from batten.design.frame.request import FitRequest
from batten.errors import BattenError, ColumnError, DataError, Notice, hint, listed, quoted
from batten.families.likelihood import inverse_link
from batten.inference.bands import Asked, Bands
from batten.inference.curves import Course, CurveDifference, LinkCurve, SmoothingCurve, sign_changes
from batten.results.answers import Crossing, Difference, Features, Inverse, Stretch, Turn
from batten.results.curves import Curve
from batten.spec import Number, Scalar, Spec

NO_BINARY_INTERVAL = "A new binary observation is 0 or 1, so it has no 'prediction' interval. Leave that out."
_TRIED_TURNS = 30
Given = dict[str, Scalar]


class DifferenceSpec(Spec):
    column: str | None = Field(None, description="A category of an additive model. In a grouped fit it is `by`.")
    baseline: Scalar | None = Field(None, description="The level to compare with. Default: the first.")

    def baseline_among(self, labels: list[str]) -> int:
        label = labels[0] if self.baseline is None else label_of(self.baseline)
        if label not in labels:
            raise BattenError(f"The 'baseline' {quoted(label)} is no level with a curve. {hint(label, labels)}")
        return labels.index(label)


class CurveRequest(FitRequest):
    coverage: Number = Field(0.95, gt=0, lt=1, description="Of every band and interval.")
    intervals: list[Literal["simultaneous", "prediction"]] = Field(
        [], description="Adds a band for the whole curve at once, or an interval for a new observation."
    )
    derivative: Literal[0, 1, 2] | None = Field(None, description="1 or 2 adds it to curves and `predictions`.")
    reference: Given | None = Field(
        None, min_length=1, description="Adds `contrast`: each row against the same row with these values put in."
    )
    features: bool = Field(False, description="Adds where the curve surely rises or falls, and its peaks and troughs.")
    inverse: list[Number] | None = Field(None, max_length=20, description="Values of the mean to find x for.")
    difference: DifferenceSpec | None = Field(None, description="Adds each group's curve against a baseline's.")
    diagnostics: bool = Field(False, description="Adds residuals, leverage, quantiles and calibration.")
    log_axes: list[Literal["x", "y"]] = Field([], description="Of the figure `curve`. The fit is not changed.")

    def asked(self, reference: Table | None) -> Asked:
        return Asked(self.coverage, "prediction" in self.intervals, self.derivative or 0, reference)

    def new_rows(self, table: Table, predictors: Sequence[str]) -> NewRows | None:
        weights = self.weights if "prediction" in self.intervals else None
        return None if self.at is None else read_new_rows(self.at, table.types, predictors, self.offset, weights)

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if "prediction" in self.intervals and self.family == "binomial":
            raise ValueError(NO_BINARY_INTERVAL)
        for y in self.inverse or [] if self.family != "gaussian" else []:
            if y <= 0 or (y >= 1 and self.family == "binomial"):
                reach = "a probability between 0 and 1" if self.family == "binomial" else "a mean above 0"
                raise ValueError(f"'inverse' needs {reach}, and {y:g} is not one.")
        return self


def read_values(given: Given, table: Table, known: list[str], field: str) -> Table:
    """One row that holds some of a model's columns."""
    for name in given.keys() - set(known):
        raise ColumnError(f"'{field}' names {quoted(name)}, which the model does not use. {hint(name, known or [''])}")
    row = read_new_rows({name: [value] for name, value in given.items()}, table.types, list(given), field=field).table
    if not row.rows:
        raise BattenError(f"'{field}' has an empty value.")
    return row


@dataclass(frozen=True)
class BandedCurve:
    """A trend over its grid. With `on_link` it is one term's part of the link, and not a mean."""

    trend: LinkCurve
    grid: Floats
    kind: ColumnType
    bands: Bands
    on_link: bool = False

    @property
    def course(self) -> Course:
        return Course(self.trend, self.grid, self.kind, self.bands.sigma, self.bands.residual_df)

    def _mean(self, link: Floats) -> Floats:
        return link if self.on_link else inverse_link(self.bands.family, link)

    def frequentist(self, order: int) -> bool:
        return isinstance(self.trend, SmoothingCurve) and (self.trend.frequentist or order == 2)

    def curve(self, request: CurveRequest, weight: float) -> Curve:
        """`weight` is that of a new observation."""
        bands, (link, variance) = self.bands, self.trend.estimate(self.grid)
        se, lower, upper = bands.around(link, variance)
        mean, low, high = (self._mean(array).tolist() for array in (link, lower, upper))
        covers = f"The {'term' if self.on_link else 'mean'} at each x on its own, with {bands.percent} confidence."
        curve = Curve(x=cells(self.grid, self.kind), mean=mean, se=se.tolist(), lower=low, upper=high, covers=covers)
        if "simultaneous" in request.intervals:
            _, lower, upper = bands.around(link, variance, bands.wide(self.trend, self.grid))
            curve.simultaneous = bands.simultaneous(self._mean(lower), self._mean(upper))
        if "prediction" in request.intervals and not self.on_link:
            curve.prediction = bands.prediction(link, variance, weight)
        if order := request.derivative:
            curve.derivative = bands.derivative(self.trend.estimate(self.grid, order), self.frequentist(order))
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
        size = np.nanmax(np.abs(self.trend.estimate(grid)[0]), initial=0)
        rounding = 1e-11 * size / np.ptp(grid) if order else 0.0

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
        wide = self.bands.wide(self.trend, self.grid, 1)
        sure = self._sides(1, 0, wide, grid)
        unsure, link = self._sides(1, 0, self.bands.critical, grid), self.trend.estimate(x)[0]
        certain, moving = np.zeros(len(x), bool), np.flatnonzero(sure[1])
        for before, after in pairwise(moving):
            between = np.flatnonzero((x >= sure[0][before]) & (x <= sure[0][after + 1]) & (kinds == sure[1][before]))
            if sure[1][before] != sure[1][after] and len(between):
                certain[between[np.argmax(kinds[between] * link[between])]] = True
        # A difference over some distance is better known than any slope. Each takes a pass, so only a few are tried.
        for i in np.flatnonzero(~certain)[np.argsort(-(kinds * link)[~certain])[:_TRIED_TURNS]]:
            certain[i] = self._stands_out(x[i], kinds[i], wide, grid)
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
        link = {"gaussian": float, "binomial": special.logit, "poisson": np.log}[self.bands.family]
        return [self._inverse(y, float(link(y)), grid) for y in targets]

    def _inverse(self, y: float, level: float, grid: Floats) -> Inverse:
        heights = self.trend.estimate(grid)[0]
        slack = 1e-6 * float(np.fmax.reduce(heights) - np.fmin.reduce(heights))
        x = self._sides(0, level, 0, grid)[0]
        # A jump past y is no crossing, and an end of the range is one only if the curve is at y there.
        x = x[np.abs(self.trend.estimate(x)[0] - level) <= np.where(np.isin(x, grid[[0, -1]]), 1e-6 * slack, slack)]
        x = x[np.diff(x, prepend=-np.inf) > 1e-8 * np.ptp(grid)]
        sides = self._sides(0, level, self.bands.critical, np.union1d(grid, x))
        crossings = [Crossing(x=self._cell(at), **self._about(at, sides)) for at in x]
        return Inverse(y=y, crossings=crossings, plausible=self._stretches(sides, 0))

    def difference(self, level: Cell, baseline: Cell) -> Difference:
        """For a trend that is one group's curve less another's."""
        bands, (value, variance), wide = (
            self.bands,
            self.trend.estimate(self.grid),
            self.bands.wide(self.trend, self.grid),
        )
        se, lower, upper = bands.around(value, variance, wide)
        sides = self._sides(0, 0, wide, self.grid)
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


def uncompared(levels: Sequence[str], baseline: str, compared: Sequence[str]) -> list[Notice]:
    apart = [level for level in levels if level != baseline and level not in compared]
    message = f"There is no difference for {listed(apart)}: its range of x does not overlap that of {quoted(baseline)}."
    return [Notice(code="no-overlap", message=message)] if apart else []


def overlap(grid: Floats, low: float, high: float) -> Floats:
    return np.union1d(grid[(grid > low) & (grid < high)], [low, high]) if low < high else np.empty(0)


@np.errstate(all="ignore")
def group_differences(
    request: CurveRequest, groups: list[tuple[Cell, Course]]
) -> tuple[list[Difference], list[Notice]]:
    """Between curves that were fitted apart. A group whose x does not overlap the baseline's is left out."""
    assert request.difference is not None
    if len(groups) < 2:
        raise DataError(f"A 'difference' needs two groups with a curve, and there {'is 1' if groups else 'are none'}.")
    baseline, base = groups[request.difference.baseline_among([label_of(level) for level, _ in groups])]
    differences = []
    for level, one in groups:
        grid = overlap(
            np.union1d(one.grid, base.grid), max(one.grid[0], base.grid[0]), min(one.grid[-1], base.grid[-1])
        )
        if one is not base and len(grid):
            # Welch and Satterthwaite's df, at the curves' typical variances.
            parts = np.array([c.sigma**2 * np.nanmean(np.append(c.trend.estimate(grid)[1], 0)) for c in (one, base)])
            df = 1 / float((parts / parts.sum()) ** 2 @ (1 / np.array([one.residual_df, base.residual_df])) + 1e-300)
            gap = CurveDifference(one.trend, base.trend, (one.sigma**2, base.sigma**2))
            bands = Bands(request.family, 1.0, df if df < 1e100 else np.inf, request.coverage)
            differences.append(BandedCurve(gap, grid, one.kind, bands).difference(level, baseline))
    labels, compared = [label_of(level) for level, _ in groups], [label_of(one.level) for one in differences]
    return differences, uncompared(labels, label_of(baseline), compared)
