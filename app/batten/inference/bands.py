"""From a link and its variance to intervals, each labelled for what it covers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.data.table import ColumnType, Table
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.new_rows import NewRows
from batten.families.likelihood import Family, inverse_link
from batten.inference.curves import LinkCurve, simultaneous_critical
from batten.results.common import Band, Contrast, Derivative, Predictions, Values

_SCALES: dict[Family, Any] = {"gaussian": "difference", "binomial": "odds-ratio", "poisson": "rate-ratio"}


def listing(values: Floats, new: NewRows | None = None) -> Values:
    return values.tolist() if new is None else new.fill(values)


@dataclass(frozen=True)
class Bands:
    """`residual_df` is infinite where σ is known to be 1."""

    family: Family
    sigma: float
    residual_df: float
    coverage: float

    @classmethod
    def of(cls, family: Family, deviance: float, residual_df: float, coverage: float) -> "Bands":
        if family != "gaussian":
            return cls(family, 1.0, np.inf, coverage)
        return cls(family, float(np.sqrt(deviance / residual_df)) if residual_df > 0 else np.nan, residual_df, coverage)

    @cached_property
    def critical(self) -> float:
        return -float(special.stdtrit(self.residual_df, (1 - self.coverage) / 2))

    def noise(self, sample: ModelFrame) -> "Noise":
        return Noise(self.sigma, self.residual_df, sample.typical_weight)

    @property
    def percent(self) -> str:
        return f"{100 * self.coverage:g}%"

    def around(self, value: Floats, variance: Floats, critical: float | None = None) -> tuple[Floats, Floats, Floats]:
        """The standard error and the interval's two ends, on the scale of `value`."""
        se = self.sigma * np.sqrt(variance)
        se[np.isinf(se)] = np.nan
        reach = se * (self.critical if critical is None else critical)
        return se, value - reach, value + reach

    def wide(self, trend: LinkCurve, x: Floats, order: int = 0) -> float:
        """The critical value of a simultaneous band."""
        return simultaneous_critical(trend, x, order, self.coverage, self.residual_df)

    def simultaneous(self, lower: Floats, upper: Floats) -> Band:
        covers = f"The whole curve at once, with {self.percent} confidence."
        return Band(covers=covers, lower=lower.tolist(), upper=upper.tolist())

    def prediction(self, link: Floats, variance: Floats, w: Floats | float, new: NewRows | None = None) -> Band:
        """`w` is the weight of each new observation, or one weight for all."""
        covers = f"A new observation at each x on its own, {self.percent} of the time."
        if self.family == "gaussian":
            _, lower, upper = self.around(link, variance + 1 / w)
        else:
            # The count is Poisson about an uncertain mean: a negative binomial with the same two moments.
            size = 1 / np.expm1(variance).clip(min=1e-12)
            odds = w * np.exp(link + variance / 2) / size
            lower, upper = (_count_quantile(size, odds, (1 + side * self.coverage) / 2) / w for side in (-1, 1))
            covers = covers.replace(", ", ", at least ")
        if np.any(w != 1):
            covers += (
                f" Its weight is {w:.4g}, the median." if isinstance(w, float) else " Its weight is the row's own."
            )
        return Band(covers=covers, lower=listing(lower, new), upper=listing(upper, new))

    def derivative(self, estimate: tuple[Floats, Floats], frequentist: bool, new: NewRows | None = None) -> Derivative:
        value, se, lower, upper = (listing(array, new) for array in (estimate[0], *self.around(*estimate)))
        return Derivative(
            estimate=value, se=se, lower=lower, upper=upper, band="frequentist" if frequentist else "bayesian"
        )

    def compared(self, difference: Floats) -> Floats:
        """A difference of links as users read it."""
        return difference if self.family == "gaussian" else np.exp(difference)

    def contrast(self, difference: Floats, variance: Floats, new: NewRows | None = None) -> Contrast:
        _, lower, upper = self.around(difference, variance)
        estimate, low, high = (listing(self.compared(array), new) for array in (difference, lower, upper))
        return Contrast(estimate=estimate, lower=low, upper=high, scale=_SCALES[self.family])

    def predictions(self, new: NewRows, eta: Floats, variance: Floats) -> Predictions:
        link = eta + new.offset
        se, lower, upper = self.around(link, variance)
        mean, low, high = (new.fill(inverse_link(self.family, a)) for a in (link, lower, upper))
        return Predictions(mean=mean, link=new.fill(link), se=new.fill(se), lower=low, upper=high)


def _count_quantile(size: Floats, odds: Floats, level: float) -> Floats:
    """The least count whose negative binomial distribution function reaches `level`, by bisection."""
    mean = size * odds
    low, high = np.full_like(mean, -1), np.ceil(mean + np.sqrt(mean * (1 + odds) / (1 - level)))
    for _ in range(64):
        if not (high - low > 1).any():
            break
        middle = np.ceil((low + high) / 2)
        enough = special.betaincc(middle + 1, size, odds / (1 + odds)) >= level
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return np.abs(high)


def drawing_grid(x: Floats, kind: ColumnType, df: float, also: Floats | None = None) -> Floats:
    """Points for drawing a curve over sorted `x`: even ones, and more where x is dense. Dates stay whole."""
    count = int(np.clip(8 * df, 200, 3000))
    even = np.linspace(x[0], x[-1], count + 1)
    dense = x[np.linspace(0, len(x) - 1, min(len(x), count // 2)).round().astype(np.int64)]
    if kind == "date" or (kind == "datetime" and x[-1] - x[0] > count):
        even = np.clip(even.round(), x[0], x[-1])
    return np.unique(np.concatenate([even, dense, [] if also is None else also]))


@dataclass(frozen=True)
class Noise:
    """`residual_df` is infinite where σ is known to be 1. `weight` is the median of the fitted rows'."""

    sigma: float
    residual_df: float
    weight: float


@dataclass(frozen=True)
class Asked:
    """What predictions give besides the mean. `prediction` is the interval for a new observation."""

    coverage: float = 0.95
    prediction: bool = False
    derivative: int = 0
    reference: Table | None = None
