"""One standardised quantity at each of some values, alone and against a reference."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.new_rows import NewRows
from batten.families.links import IDENTITY, LOG, Link
from batten.inference.bands import Bands, listing
from batten.inference.curves import LinkCurve
from batten.methods.additive.average.means import Averager, Mean
from batten.results.common import Interval


class AverageSeries:
    """Its band is on the `scale`. A mean has an error for each row, so only sums are kept, and the last mean.
    If it is `relative`, as a hazard is, its curve is its contrast."""

    def __init__(self, averager: Averager, scale: Link, reference: Mean | None, relative: bool = False) -> None:
        self._averager, self.scale, self.relative, self._last = averager, scale, relative, list[Mean]()
        scales = {"contrast": scale, "difference": IDENTITY, "ratio": LOG}
        self._references = {name: (one, reference.on(one)) for name, one in scales.items() if reference}
        self._found, self.neighbours = defaultdict[str, list[tuple[float, float]]](list), list[float]()

    def add(self, mean: Mean) -> None:
        averager, own = self._averager, mean.on(self.scale)
        self._found["link"].append(averager.evaluate(own))
        own = own.less(self._references["contrast"][1]) if self.relative else own
        self.neighbours += [averager.covariance(last, own) for last in self._last]
        self._last = [own]
        for name, (scale, reference) in self._references.items():
            self._found[name].append(averager.evaluate(mean.on(scale).less(reference)))

    def estimate(self, name: str = "link") -> tuple[Floats, Floats]:
        value, variance = np.array(self._found[name]).reshape(-1, 2).T
        return value, variance


@dataclass(frozen=True)
class Listing:
    """Lays a series out for a reply. Each of any `new` rows is at one of its `places`."""

    bands: Bands
    places: Ints | slice
    new: NewRows | None = None

    def estimate(self, series: AverageSeries, name: str = "link") -> tuple[Floats, Floats]:
        value, variance = series.estimate(name)
        return value[self.places], variance[self.places]

    def band(self, series: AverageSeries, name: str = "link", scale: Link | None = None) -> list[Any]:
        """The estimate and its two ends. A chance of just 0 has no more to say."""
        value, variance = self.estimate(series, name)
        ends = (np.where(np.isinf(value), value, one) for one in self.bands.around(value, variance)[1:])
        return [listing((scale or series.scale).inverse(one), self.new) for one in (value, *ends)]

    def compared(self, series: AverageSeries) -> dict[str, Interval]:
        found = {"difference": self.band(series, "difference", IDENTITY), "ratio": self.band(series, "ratio", LOG)}
        return {name: Interval(estimate=own, lower=low, upper=high) for name, (own, low, high) in found.items()}


@dataclass(frozen=True)
class GridCurve(LinkCurve):
    """A series as a curve, which is known only on its grid and against its reference."""

    series: AverageSeries

    def estimate(self, x: Floats, order: int = 0) -> tuple[Floats, Floats]:
        return self.series.estimate("contrast" if self.series.relative else "link")

    def neighbours(self, x: Floats, order: int = 0) -> Floats:
        return np.array(self.series.neighbours)

    def against(self, x: Floats, reference: float) -> tuple[Floats, Floats]:
        return self.series.estimate("contrast")
