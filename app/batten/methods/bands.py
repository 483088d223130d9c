"""From a link and its variance to curves and predictions with their bands."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.core.likelihood import Family, critical_value, inverse_link
from batten.methods.new_rows import NewRows
from batten.methods.request import FitRequest
from batten.methods.sample import Sample
from batten.results import Curve, Predictions, Scatter
from batten.table.model import ColumnType, cells


@dataclass(frozen=True)
class Bands:
    family: Family
    sigma: float
    critical: float

    @classmethod
    def of(cls, family: Family, deviance: float, residual_df: float, coverage: float) -> "Bands":
        sigma = 1.0 if family != "gaussian" else np.sqrt(deviance / residual_df) if residual_df > 0 else np.nan
        return cls(family, float(sigma), critical_value(family, coverage, residual_df))

    def around(self, value: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
        """The standard error and the interval's two ends, on the scale of `value`."""
        se = self.sigma * np.sqrt(variance)
        se[np.isinf(se)] = np.nan
        return se, value - self.critical * se, value + self.critical * se

    def curve(self, x: Floats, kind: ColumnType, link: Floats, variance: Floats, on_link: bool = False) -> Curve:
        se, lower, upper = self.around(link, variance)
        mean, lower, upper = (inverse_link("gaussian" if on_link else self.family, a) for a in (link, lower, upper))
        return Curve(x=cells(x, kind), mean=mean.tolist(), se=se.tolist(), lower=lower.tolist(), upper=upper.tolist())

    def predictions(self, new: NewRows, eta: Floats, variance: Floats) -> Predictions:
        link = eta + new.offset
        se, lower, upper = self.around(link, variance)
        mean, low, high = (new.fill(inverse_link(self.family, a)) for a in (link, lower, upper))
        return Predictions(mean=mean, link=new.fill(link), se=new.fill(se), lower=low, upper=high)


def drawing_grid(x: Floats, kind: ColumnType, df: float, also: Floats | None = None) -> Floats:
    """Points for drawing a curve over sorted `x`: even ones, and more where x is dense. Dates stay whole."""
    count = int(np.clip(8 * df, 200, 3000))
    even = np.linspace(x[0], x[-1], count + 1)
    dense = x[np.linspace(0, len(x) - 1, min(len(x), count // 2)).round().astype(np.int64)]
    if kind == "date" or (kind == "datetime" and x[-1] - x[0] > count):
        even = np.clip(even.round(), x[0], x[-1])
    return np.unique(np.concatenate([even, dense, [] if also is None else also]))


def scatter_of(sample: Sample, request: FitRequest, column: str) -> Scatter:
    likelihood, y_name = sample.likelihood, request.y
    y, offset = likelihood.y, likelihood.offset
    if sample.event is not None:
        event = f"{sample.event:g}" if isinstance(sample.event, float) else sample.event
        y_name = f"Probability that {request.y} is {event}"
    if offset is not None and likelihood.family == "gaussian":
        y, y_name = y - offset, f"{request.y} - {request.offset}"
    elif offset is not None and likelihood.family == "poisson":
        y, y_name = y * np.exp(-offset), f"{request.y} / exp({request.offset})"
    return Scatter(column, y_name, sample.table.types[column], sample.table.numbers(column), y)
