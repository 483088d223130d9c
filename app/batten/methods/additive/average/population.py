"""The rows that are averaged over, as a sample of a population."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.errors import Notice
from batten.families.partial_likelihood import PartialLikelihood
from batten.families.risk_sets import FollowUp


@dataclass(frozen=True)
class Population:
    """Each row has one of the `shares`. They were drawn in whole groups of each of the `groupings`, or else singly,
    and then its departure from the mean has the `leverage` on it."""

    shares: Floats
    leverage: Floats
    groupings: Sequence[Ints]

    @classmethod
    def of(cls, frame: ModelFrame, groupings: Sequence[Ints], survey: bool, warnings: list[Notice]) -> "Population":
        """Weights count cases wherever the fit takes them to."""
        own = frame.likelihood
        w = own.w * _entries(own.follow, groupings, warnings) if isinstance(own, PartialLikelihood) else own.w
        counts = not (survey or frame.family.has_scale)
        return cls(w / w.sum(), (np.sqrt(w) if counts else w) / w.sum(), _outermost(groupings))

    @property
    def rows(self) -> int:
        return int(np.count_nonzero(self.shares))

    def errors(self, departures: Floats) -> Floats:
        """Independent ones, by which the mean of these rows misses the population's."""
        if not self.groupings:
            return self.leverage * departures
        sums = [np.bincount(codes, self.shares * departures) for codes in self.groupings]
        return np.concatenate([own * np.sqrt(len(own) / max(len(own) - 1, 1)) for own in sums])


def _outermost(groupings: Sequence[Ints]) -> list[Ints]:
    kept = list[Ints]()
    for codes in sorted(groupings, key=np.max):
        firsts = np.unique(codes, return_index=True)[1]
        if not any((outer[firsts][codes] == outer).all() for outer in kept):
            kept.append(codes)
    return kept


def _entries(follow: FollowUp, groupings: Sequence[Ints], warnings: list[Notice]) -> Floats | float:
    """1 for each person's first row. Later ones are of survivors, and would count them again. A grouping is of people
    if none of them is at risk twice at once."""
    if (start := follow.start) is None:
        return 1.0
    for codes in groupings:
        order = np.lexsort((start, codes))
        later = np.diff(codes[order]) == 0
        if (start[order][1:] >= follow.stop[order][:-1])[later].all():
            return np.bincount(order, np.append(True, ~later)).astype(np.float64)
    if (late := start > start.min()).any() and np.isin(start[late], follow.stop).all():
        message = (
            "Rows start where others stop, so one person may have several, and each is counted in the average. "
            "Name the column of people as the 'subject' of 'noise', and only their first rows will be."
        )
        warnings.append(Notice(code="averaging", message=message))
    return 1.0
