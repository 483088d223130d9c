"""The cumulative hazard of a row whose link is 0, and the risks that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.frame.follow_up import SAME_TIME, stratum_labels
from batten.design.terms.columns import Indicators
from batten.errors import Notice, listed
from batten.families.partial_likelihood import Hazards

CROWD = 10


@dataclass(frozen=True)
class BaselineErrors:
    """At some steps, the `anchors`, among them each stratum's first. A step has the errors of the last anchor up to it.

    The log cumulative hazard of a row x of the design has the error of the coefficients along x - `means`, and an
    independent one with that `variance`."""

    anchors: Ints
    means: Floats
    variance: Floats


@dataclass(frozen=True)
class BaselineHazard:
    """Each stratum has a label for each of the `columns`, its steps between two `bounds`, and an `end` of follow-up.
    From each step's time on, the cumulative hazard has that logarithm. So many rows had their `events` there.
    Fewer than `CROWD` rows of a stratum were followed past its entry of `crowd_ends`."""

    columns: Sequence[str]
    labels: Sequence[tuple[str, ...]]
    bounds: Ints
    ends: Floats
    times: Floats
    log_hazard: Floats
    errors: BaselineErrors | None = None
    events: Ints = field(default_factory=lambda: np.empty(0, np.int64), kw_only=True)
    crowd_ends: Floats = field(default_factory=lambda: np.empty(0), kw_only=True)

    @classmethod
    def of(cls, hazards: Hazards, table: Table, columns: Sequence[str]) -> "BaselineHazard":
        """Breslow's, with Efron's rule for ties. The `table` has the rows of the likelihood."""
        sets, follow = hazards.rows.sets, hazards.rows.follow
        labels = stratum_labels(table, columns, follow.strata)
        np.maximum.at(ends := np.zeros(len(labels)), follow.strata, follow.stop)
        bounds = np.searchsorted(sets.strata, np.arange(len(labels) + 1))
        levels = np.log(sets.running(hazards.jumps)) - hazards.level
        sizes, stops = np.bincount(follow.strata), follow.stop[np.lexsort((follow.stop, follow.strata))]
        crowd_ends = np.where(sizes >= CROWD, stops[(sizes.cumsum() - CROWD).clip(0)], 0.0)
        return cls(columns, labels, bounds, ends, sets.times, levels, events=sets.sizes, crowd_ends=crowd_ends)

    @cached_property
    def categories(self) -> list[Indicators]:
        each = zip(self.columns, zip(*self.labels, strict=True), strict=True)
        return [Indicators(name, name, list(dict.fromkeys(own)), 0) for name, own in each]

    @cached_property
    def _places(self) -> dict[tuple[str, ...], int]:
        return {own: place for place, own in enumerate(self.labels)}

    def strata(self, table: Table) -> Ints:
        """Of some rows; -1 for one that the fit did not see."""
        if not self.columns or not table.rows:
            return np.zeros(table.rows, np.int64)
        found, inverse = np.unique([one.codes(table) for one in self.categories], axis=1, return_inverse=True)
        labels = (
            tuple(one.levels[k] for one, k in zip(self.categories, own, strict=True) if k >= 0) for own in found.T
        )
        return np.array([self._places.get(own, -1) for own in labels], np.int64)[inverse.ravel()]

    @cached_property
    def _keys(self) -> tuple[Floats, Ints]:
        known, places = np.unique(self.times, return_inverse=True)
        return known, np.repeat(np.arange(len(self.labels)), np.diff(self.bounds)) * (len(known) + 1) + places + 1

    def steps(self, strata: Ints, time: Floats | float) -> Ints:
        """The last of each stratum up to that time; -1 if there is none."""
        known, keys = self._keys
        wanted = strata * (len(known) + 1) + np.searchsorted(known, time * (1 + SAME_TIME), "right")
        found = np.searchsorted(keys, wanted, "right") - 1
        return np.where((strata >= 0) & (found >= self.bounds[strata]), found, -1)

    def log_hazard_at(self, strata: Ints, time: Floats | float) -> Floats:
        """-∞ before the first event. NaN for an unseen stratum, or past the end of its follow-up."""
        found = np.append(self.log_hazard, -np.inf)[self.steps(strata, time)]
        return np.where((strata >= 0) & (time <= self.ends[strata] * (1 + SAME_TIME)), found, np.nan)

    def errors_at(self, strata: Ints, time: Floats | float) -> tuple[Floats, Floats]:
        """A row of `means` for each, and the `variance`, which is NaN before the first event."""
        assert self.errors is not None
        place = np.searchsorted(self.errors.anchors, steps := self.steps(strata, time), "right") - 1
        return self.errors.means[place], np.where(steps >= 0, self.errors.variance[place], np.nan)

    def cautions(self, strata: Ints, horizons: Sequence[float]) -> list[Notice]:
        found = []
        if (strata < 0).any():
            message = f"Some rows are in a stratum of {listed(self.columns)} that the fit did not see, so have no risk."
            found.append(Notice(code="unseen-level", message=message))
        end = self.ends[strata[strata >= 0]].min(initial=np.inf) * (1 + SAME_TIME)
        if late := [f"{one:g}" for one in horizons if one > end]:
            where = " in the stratum of some rows" * bool(self.columns)
            message = f"Nobody was followed as long as {', '.join(late[:5])}{where}, so there is no risk by then."
            found.append(Notice(code="extrapolation", message=message))
        return found


def risk_of(log_hazard: Floats) -> Floats:
    return -np.expm1(-np.exp(log_hazard))
