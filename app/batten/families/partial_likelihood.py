"""Cox's (1972) partial likelihood, with Efron's (1977) rule for ties."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.families.likelihood import Likelihood
from batten.families.risk_sets import FollowUp, RiskSets


@dataclass(frozen=True)
class Hazards:
    """The partial likelihood at one link, less a `level` that keeps the exponential finite. `relative` is each row's
    hazard, and `risk` that times its weight. For each event, `totals` is the risk of its set, and `jumps` its share of
    the weight of its step over that: the rise of the cumulative hazard. If some total has lost its digits it is not
    `sound`."""

    rows: "PartialLikelihood"
    link: Floats
    level: float
    relative: Floats
    risk: Floats
    totals: Floats
    jumps: Floats
    sound: bool

    @cached_property
    def exposure(self) -> Floats:
        """The cumulative hazard that each row has been through, per unit of its own."""
        return self.rows.sets.spread(self.jumps)

    @cached_property
    def expected(self) -> Floats:
        """Each row's events, times its weight."""
        return self.risk * self.exposure

    @property
    def score(self) -> Floats:
        """The log-likelihood's slope in each link: the martingale residuals, times the weights."""
        return self.rows.w * self.rows.y - self.expected

    @property
    def deviance(self) -> float:
        """Infinite unless it is `sound`, so that no fit goes there."""
        rows, events = self.rows, self.rows.sets.rows
        found = rows.shares @ np.log(self.totals / rows.least_totals) - rows.w[events] @ self.link[events]
        return 2 * float(found) if self.sound else np.inf

    def means(self, x: Floats) -> Floats:
        """Of each row of x over each event's set."""
        found = self.rows.sets.sums(x, self.risk)
        found /= self.totals
        return found

    def curvature(self, v: Floats) -> Floats:
        """The information in the links, times a vector or each row of a matrix."""
        return self.expected * v - self.risk * self.rows.sets.spread(self.jumps * self.means(v))


@dataclass(frozen=True)
class PartialLikelihood(Likelihood):
    """`y` is 1 for an event. The deviance is 0 where each event is sure, and grows in proportion to the weights.
    `working` has only the diagonal part of the information, which bounds the whole from above."""

    follow: FollowUp = field(kw_only=True)

    def take(self, rows: Ints | Flags | slice) -> Self:
        offset = None if self.offset is None else self.offset[rows]
        return replace(self, y=self.y[rows], w=self.w[rows], offset=offset, follow=self.follow.take(rows))

    def parts(self, most: int) -> list[tuple[slice, Likelihood]]:
        return [(slice(None), self)]

    @cached_property
    def sets(self) -> RiskSets:
        return RiskSets(self.follow, self.y > 0)

    @cached_property
    def shares(self) -> Floats:
        """For each event, the mean weight of those that it ties with."""
        sets = self.sets
        return np.asarray(np.bincount(sets.steps, self.w[sets.rows]) / sets.sizes)[sets.steps]

    @cached_property
    def least_totals(self) -> Floats:
        """What its set would weigh, with no rows but those."""
        return np.asarray(self.shares * self.sets.sizes[self.sets.steps] * (1 - self.sets.ties))

    def hazards(self, eta: Floats) -> Hazards:
        link, sets = self.link(eta), self.sets
        level = float(link.max(initial=-np.inf, where=~sets.never))
        relative = np.exp(link := np.minimum(link - level, 0))
        risk, totals = self.w * relative, sets.sums(relative, self.w)
        least = risk.sum() * (1e-24 if sets.late else 1e-140)
        sound, totals = bool((totals > least).all()), np.maximum(totals, least)
        return Hazards(self, link, level, relative, risk, totals, self.shares / totals, sound)

    def deviance(self, eta: Floats) -> float:
        return self.hazards(eta).deviance

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        hazards = self.hazards(eta)
        w = np.maximum(hazards.expected, 1e-60 * self.w)
        return hazards.score / w, w

    def distance(self, old: Floats, new: Floats) -> float:
        return float(np.ptp(new - old))

    def splits(self, eta: Floats) -> bool:
        return False
