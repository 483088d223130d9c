"""From a link and its variance to intervals, each labelled for what it covers."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.frame.new_rows import NewRows
from batten.families.family import Family
from batten.inference.centiles.fan import Fan
from batten.inference.curves import LinkCurve, simultaneous_critical
from batten.inference.noise.scatter import NewScatter
from batten.results.common import Band, Contrast, Derivative, NoiseUsed, Predictions, Values


@dataclass(frozen=True)
class Noise:
    """`residual_df` is infinite where σ is known to be 1. `weight` is the median of the fitted rows'."""

    sigma: float
    residual_df: float
    weight: float
    scatter: NewScatter = field(default_factory=NewScatter)
    used: NoiseUsed = field(default_factory=NoiseUsed)
    fan: Fan | None = None


@dataclass(frozen=True)
class Asked:
    """What predictions give besides the mean. `prediction` is the interval for a new observation."""

    coverage: float = 0.95
    prediction: bool = False
    derivative: int = 0
    reference: Table | None = None
    centiles: tuple[float, ...] = ()
    horizons: tuple[float, ...] = ()


def listing(values: Floats, new: NewRows | None = None) -> Values:
    return values.tolist() if new is None else new.fill(values)


@dataclass(frozen=True)
class Bands:
    """`residual_df` is infinite where σ is known to be 1. A simultaneous band for a curve is `stretch` times as wide as
    its covariance alone would make it. Bands that are not `trusted` call nothing sure."""

    family: Family
    sigma: float
    residual_df: float
    coverage: float
    scatter: NewScatter = field(default_factory=NewScatter)
    stretch: float = 1.0
    trusted: bool = True

    @cached_property
    def critical(self) -> float:
        return -float(special.stdtrit(self.residual_df, (1 - self.coverage) / 2))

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
        return simultaneous_critical(trend, x, order, self.coverage, self.residual_df) * (1 if order else self.stretch)

    def sure(self, wide: float) -> float:
        """The critical value past which a claim is made."""
        return wide if self.trusted else np.inf

    def simultaneous(self, lower: Floats, upper: Floats) -> Band:
        covers = f"The whole curve at once, with {self.percent} confidence."
        return Band(covers=covers, lower=lower.tolist(), upper=upper.tolist())

    def prediction(
        self, link: Floats, variance: Floats, w: Floats | float, rows: Table | None, new: NewRows | None = None
    ) -> Band:
        """`w` is the weight of each new observation, or one weight for all. Its spread may depend on its `rows`."""
        scatter, variance = self.scatter, self.sigma**2 * variance
        scale = self.sigma**2 * scatter.relative(rows, link)
        shaped = scatter.ends(link, variance, scale / w, self.coverage, self.critical)
        lower, upper = shaped or self.family.new_observation(link, variance, w, scale, self.coverage, self.critical)
        if scatter.positive:
            lower, upper = np.maximum(lower, 0), np.maximum(upper, 0)
        covers = (
            f"A new observation at each x on its own, {'at least ' * self.family.discrete}{self.percent} of the time."
        )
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
        return np.exp(difference) if self.family.link.ratios else difference

    def contrast(self, difference: Floats, variance: Floats, new: NewRows | None = None) -> Contrast:
        _, lower, upper = self.around(difference, variance)
        estimate, low, high = (listing(self.compared(array), new) for array in (difference, lower, upper))
        return Contrast(estimate=estimate, lower=low, upper=high, scale=self.family.contrast)

    def predictions(self, new: NewRows, eta: Floats, variance: Floats) -> Predictions:
        link = eta + new.offset
        se, lower, upper = self.around(link, variance)
        mean, low, high = (new.fill(self.family.link.inverse(a)) for a in (link, lower, upper))
        return Predictions(mean=mean, link=new.fill(link), se=new.fill(se), lower=low, upper=high)
