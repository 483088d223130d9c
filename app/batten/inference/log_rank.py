"""The log-rank test (Mantel 1966), with the hypergeometric variance or a sandwich (Lin and Wei 1989)."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.families.partial_likelihood import PartialLikelihood
from batten.results.survival import LogRank


@dataclass(frozen=True)
class Tally:
    """The weight of some rows at each of the `times`, which include those of all their events. Strata play no part.
    A row is at risk from step `first` up to step `past`."""

    rows: PartialLikelihood
    times: Floats

    @cached_property
    def first(self) -> Ints:
        start = self.rows.follow.start
        return np.zeros_like(self.past) if start is None else np.searchsorted(self.times, start, "right")

    @cached_property
    def past(self) -> Ints:
        return np.searchsorted(self.times, self.rows.follow.stop, "right")

    def during(self, values: Floats, until: Ints) -> Floats:
        """At each step, the sum over the rows that have entered, and have not reached the step `until`."""
        size = len(self.times) + 1
        change = np.bincount(np.maximum(until, self.first), values, size) - np.bincount(self.first, values, size)
        return np.cumsum(change[:0:-1])[::-1]

    @cached_property
    def at_risk(self) -> Floats:
        return self.during(self.rows.w, self.past)

    @cached_property
    def events(self) -> Floats:
        return np.asarray(np.bincount(self.past, self.rows.w * self.rows.y, len(self.times) + 1)[1:], np.float64)

    def over_follow_up(self, values: Floats) -> Floats:
        """For each row, the sum over the steps at which it is at risk."""
        sums = np.append(0, np.cumsum(values))
        return np.asarray(sums[self.past] - sums[self.first])


def _sandwich(whole: Tally, codes: Ints, shares: Floats, units: Ints) -> Floats:
    rows, jumps, scores = whole.rows, whole.events / whole.at_risk, []
    residual = rows.y - whole.over_follow_up(jumps)
    for k, share in enumerate(shares):
        expected = rows.y * share[whole.past - 1] - whole.over_follow_up(share * jumps)
        scores.append(np.bincount(units, rows.w * ((codes == k) * residual - expected)))
    return np.asarray(np.inner(scores, scores))


def log_rank(rows: PartialLikelihood, codes: Ints, units: Ints | None) -> LogRank | None:
    """Between the levels that `codes` count. With `units`, only rows of different ones are taken to be independent."""
    if not rows.y.any():
        return None
    whole = Tally(rows, np.unique(rows.follow.stop[rows.y > 0]))
    n, d = whole.at_risk, whole.events
    shares = np.array([whole.during(rows.w * (codes == k), whole.past) / n for k in range(codes.max() + 1)])
    score = np.bincount(codes, rows.w * rows.y) - shares @ d
    if units is None:
        spread = shares * (d * (n - d) / np.maximum(n - 1, 1))
        variance = np.diag(spread.sum(axis=1)) - spread @ shares.T
    else:
        variance = _sandwich(whole, codes, shares, units)
    strengths, directions = linalg.eigh(variance)
    real = strengths > 1e-10 * strengths.max() + 1e-12 * (rows.w.min() ** 2)
    statistic, df = float(((score @ directions)[real] ** 2 / strengths[real]).sum()), int(real.sum())
    p_value = float(special.chdtrc(df, statistic)) if df else None
    return LogRank(statistic=statistic, df=df, p_value=p_value, robust=units is not None)
