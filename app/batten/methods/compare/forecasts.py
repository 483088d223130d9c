"""What the fit without a fold says of that fold's rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.families.classes import Classes
from batten.families.family import Family
from batten.families.learning import Learning
from batten.families.likelihood import Likelihood
from batten.methods.compare.responses import Response
from batten.methods.compare.result import Measure
from batten.methods.method import Fit
from batten.solvers.glm.null_model import null_level

# An exact fit is taken to be good to rounding, so that its likelihood stays finite.
_LEAST_SPREAD = 1e-14


class Forecast(NamedTuple):
    """The `family` has that fit's own parameters. For classes, `link` holds the log chance of each class of all the
    rows, since the fit may lack one."""

    link: Floats
    family: Family
    sigma: float | None = None


def forecast(fit: Fit, link_of: Callable[[Ints], Floats], own: Likelihood, training: Ints, held: Ints) -> Forecast:
    """`own` has all the rows, and `link_of` gives the fit's link at any of them."""
    family = fit.frame.family
    link = link_of(np.arange(len(own.y)) if family.censored else held)
    if isinstance(family, Classes) and isinstance(own.family, Classes):
        logs = np.full((len(own.family.levels), len(held)), -np.inf)
        logs[[own.family.levels.index(level) for level in family.levels]] = family.log_chances(link)
        return Forecast(logs, own.family)
    if not family.least_squares:
        return Forecast(link, family)
    df = fit.df if np.isfinite(fit.df) else fit.restricted_df
    return Forecast(link, family, _sigma(own.take(training), link_of(training), df))


def null_forecast(own: Likelihood, held: Ints) -> Forecast:
    if own.family.censored:
        return Forecast(np.broadcast_to(0.0, len(own.y)), own.family)
    rest, family = own.take(np.delete(np.arange(len(own.y)), held)), own.family
    if isinstance(family, Classes):
        return Forecast(np.log(family.weights(rest) / rest.total_weight)[:, None].repeat(len(held), axis=1), family)
    eta = np.full(len(rest.y), level := null_level(rest))
    if isinstance(family, Learning):
        family = family.most_likely(rest, eta, np.full(len(eta), 1 / len(eta)))[0]
    return Forecast(np.full(len(held), level), family, _sigma(rest, eta, 1.0) if family.least_squares else None)


def _sigma(rows: Likelihood, eta: Floats, df: float) -> float:
    """Of the family's own law: one spread for every row of a weight of 1."""
    squares = max(rows.deviance(eta), _LEAST_SPREAD**2 * float(rows.w @ rows.y**2))
    return float(np.sqrt(squares / max(len(eta) - df, 1)))


@dataclass(frozen=True)
class Forecasts:
    """One of `each` for each of the `folds`. Below, only the `scored` rows count, and a fold with none is left out."""

    response: Response
    folds: list[Ints]
    each: list[Forecast]

    @property
    def lost(self) -> Flags:
        """The rows with a level or a class that their fit had not seen."""
        own, lost = self.response.rows, np.empty(len(self.response.rows.y), bool)
        for rows, one in zip(self.folds, self.each, strict=True):
            lost[rows] = (
                ~np.isfinite(_of_own_class(one.link, own.y[rows])) if own.family.categorical else np.isnan(one.link)
            )
        return lost

    def _kept(self, scored: Flags) -> Iterator[tuple[Likelihood, Forecast]]:
        for rows, one in zip(self.folds, self.each, strict=True):
            if (kept := scored[rows]).any():
                own = self.response.rows.take(rows[kept])
                yield one.family.likelihood(own.y, own.w, own.offset), one._replace(link=one.link[..., kept])

    def totals(self, scored: Flags, measure: Measure) -> Floats:
        """Of each fold."""
        return np.array([_total(rows, one, measure) for rows, one in self._kept(scored)])

    def sizes(self, scored: Flags, measure: Measure) -> Floats:
        """What the totals are divided by. In a density a weight is a precision, and the row still counts once."""
        once = measure != "deviance" and not self.response.rows.family.discrete
        return np.array([len(rows.y) if once else rows.total_weight for rows, _ in self._kept(scored)], np.float64)

    def against_classes(self, scored: Flags) -> tuple[Floats, Floats, Floats]:
        """Classes × rows, of the chances and of the shares that came about; and the rows' weights."""
        rows, ones = zip(*self._kept(scored), strict=True)
        y, w, family = np.concatenate([own.y for own in rows]), np.concatenate([own.w for own in rows]), rows[0].family
        link = np.hstack([own.link(one.link) for own, one in zip(rows, ones, strict=True)])
        if family.categorical:
            return np.exp(link), (np.arange(len(link))[:, None] == y).astype(np.float64), w
        return np.array([1 - (chance := family.link.inverse(link)), chance]), np.array([1 - y, y]), w


def _of_own_class(logs: Floats, y: Floats) -> Floats:
    return np.asarray(logs[y.astype(np.int64), np.arange(len(y))])


def _total(rows: Likelihood, one: Forecast, measure: Measure) -> float:
    if rows.family.categorical:
        return -2 * float(rows.w @ _of_own_class(one.link, rows.y))
    return (
        rows.deviance(one.link) if measure == "deviance" else rows.family.surprise(rows, rows.link(one.link), one.sigma)
    )
