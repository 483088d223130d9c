"""What every other part of Batten may ask of a distribution."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from batten.arrays import Flags, Floats
from batten.families.likelihood import Likelihood
from batten.families.links import Link


class Words(NamedTuple):
    """`title` and `response` offer the family on a page. `mean` is what a curve shows, and `average_link` titles
    partial dependence. Three are for a mean with `bounds`: what a target for it must be, what separation parts, and
    the kind of row that no fit can do without. `distribution` ends "The response is", if the `title` will not do.
    `admitted` ends "The family needs", if it does not admit every number."""

    title: str
    response: str
    mean: str
    average_link: str
    in_export: str
    possible_mean: str = ""
    separated: str = ""
    needed: str = ""
    distribution: str = ""
    admitted: str = ""


@dataclass(frozen=True)
class Family(ABC):
    """A distribution with its link. Its fields, if it has any, are learnt from the rows.

    With `least_squares` the deviance is a sum of squares in the linear predictor, and needs no IRLS. With `has_scale`
    σ is estimated, and otherwise it is 1. With a `canonical` link, a fit depends on the responses only through sums. A
    `binary` response is an event or not, or a share of trials, and a `categorical` one is one of several classes. A
    `censored` one is a time with a status, whose likelihood couples the rows and has no intercept. The mean lies
    strictly within `bounds`. Below, `link` has the linear predictor of each of `rows`, or of several fits at once.
    """

    name: ClassVar[str]
    link: ClassVar[Link]
    words: ClassVar[Words]
    least_squares: ClassVar[bool] = False
    has_scale: ClassVar[bool] = False
    canonical: ClassVar[bool] = False
    binary: ClassVar[bool] = False
    categorical: ClassVar[bool] = False
    censored: ClassVar[bool] = False
    discrete: ClassVar[bool] = False
    bounds: ClassVar[tuple[float, float]] = -np.inf, np.inf

    def __str__(self) -> str:
        return self.name

    def likelihood(self, y: Floats, w: Floats, offset: Floats | None = None) -> Likelihood:
        """A family that couples its rows, or has several linear predictors, gives a subclass."""
        return Likelihood(self, y, w, offset)

    @property
    def parameters(self) -> dict[str, float]:
        """Those of its own that a result reports and AIC counts, besides any scale."""
        return {}

    @property
    def labelled(self) -> bool:
        """Whether the response may be labels. It then has no interval for a new observation."""
        return self.binary or self.categorical

    @property
    def contrast(self) -> str:
        return self.link.contrast

    def admits(self, y: Floats) -> Flags:
        return np.ones(len(y), bool)

    def information(self, mean: Any) -> Any:
        """The expected curvature for a weight of 1. This is a `canonical` link's."""
        return self.variance(mean)

    @property
    def scale_by_likelihood(self) -> bool:
        """Whether bands take the scale that makes the rows most likely, and not Pearson's."""
        return self.least_squares

    @property
    def dispersion(self) -> float:
        """What it has learnt that its likelihood divides the deviance by."""
        return 1.0

    def worth(self, n: Any) -> Any:
        """The deviance that n rows are expected to have, over the scale."""
        return n

    @abstractmethod
    def variance(self, mean: Any) -> Any: ...

    @abstractmethod
    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats: ...

    @abstractmethod
    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        """New arrays of the log-likelihood's slope in the link, and of its curvature negated, for a weight of 1."""

    def curvature_derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        """The first two, for REML. Differences give about eight digits."""
        below, at, above = (self.derivatives(rows, link + step)[1] for step in (-1e-4, 0, 1e-4))
        return (above - below) / 2e-4, (above - 2 * at + below) / 1e-8

    @abstractmethod
    def constant(self, rows: Likelihood) -> float:
        """The part of -2 log likelihood that no fit changes. It adds up over rows."""

    def misfit(self, deviance: Floats, n: int) -> Floats:
        """The rest of -2 log likelihood, with any scale at its maximum."""
        return deviance

    def surprise(self, rows: Likelihood, link: Floats, sigma: float | None) -> float:
        """-2 log likelihood of new rows, with no parameter learnt from them. `sigma` is that of the fit."""
        return float(rows.w @ self.unit_deviances(rows, link)) + rows.constant

    def start(self, rows: Likelihood) -> float:
        """A guess at the intercept-only fit, which must be exact if there is no offset."""
        offset = 0.0 if rows.offset is None else np.average(rows.offset, weights=rows.w / rows.total_weight)
        return float(self.link.function(rows.mean) - offset)

    def leaf_step(self, newton: Floats) -> Floats:
        """The step that a leaf of a boosted tree takes, given Newton's."""
        return newton

    def with_prior(self, rows: Likelihood, leverage: Floats, eta: Floats) -> Likelihood:
        """The rows with Jeffreys' prior added as data, if they can be separated."""
        return rows

    def new_observation(
        self, link: Floats, variance: Floats, w: Floats | float, scale: Floats | float, coverage: float, critical: float
    ) -> tuple[Floats, Floats]:
        """The ends of an interval for one of weight `w`, unless it is `labelled`. The link has that `variance`, and
        `scale` multiplies the family's own."""
        raise NotImplementedError

    def law_scale(self, scale: float) -> float:
        """That of a new observation's law, where the bands take this `scale`."""
        return scale

    def count_tails(self, rows: Likelihood, mean: Floats) -> tuple[Floats, Floats] | None:
        """The chance of less than each row's response, and of no more than it; if those are whole counts."""
        return None

    def dispersion_evidence(self, rows: Likelihood, mean: Floats) -> tuple[Floats, Floats] | None:
        """Each row's excess kurtosis, and how often its weight repeats it; if the rows could show overdispersion."""
        return None
