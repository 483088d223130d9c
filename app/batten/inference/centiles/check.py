"""The share of the rows under each centile, overall and by fifths of x."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table, cells
from batten.errors import Notice, quoted
from batten.results.centiles import CentileCheck, CentileShares, Fifth, Share, ordinal

# The chance of any false alarm, and the least gap that matters, in standard deviations of one row's being under.
_ALARM, _MATERIAL = 0.01, 0.12


def design_effect(values: Floats | Flags, counts: Floats, clusters: Ints) -> float:
    """How many rows it takes to tell as much of their mean as one independent row would."""
    each = counts * (values - np.average(values, weights=counts))
    return max(float(np.sum(np.bincount(clusters, each) ** 2)) / max(float(each @ each), 1e-300), 1.0)


class _Under(NamedTuple):
    strictly: Flags
    or_on: Flags


@dataclass(frozen=True)
class ShareCheck:
    """Each row stands for its `counts`, and rows of one of the `clusters` are alike."""

    table: Table
    along: str | None
    y: Floats
    counts: Floats
    clusters: Ints | None

    @cached_property
    def _fifths(self) -> list[Ints]:
        """Rows that tie stay together, so there may be fewer than five."""
        if self.along is None:
            return []
        x = self.table.numbers(self.along)
        codes = np.searchsorted(np.quantile(x, [0.2, 0.4, 0.6, 0.8], method="lower"), x)
        return [np.flatnonzero(codes == code) for code in np.unique(codes)]

    def _share(self, share: float, under: _Under, rows: Ints, tests: int) -> Share:
        """Where rows lie on a line, as counts do, any share between those under it and those up to it is right."""
        counts = self.counts[rows]
        low, high = (float(np.average(own[rows], weights=counts)) for own in under)
        nearest, n = min(max(share, low), high), counts.sum() ** 2 / (counts @ counts)
        off = abs(nearest - share) > _MATERIAL * np.sqrt(share * (1 - share))
        if off and self.clusters is not None:
            # Where hardly a row is on one side, its own rows cannot show how alike they are.
            effects = (
                design_effect(under.or_on[own], self.counts[own], self.clusters[own]) for own in (rows, slice(None))
            )
            n /= max(effects)
        seen, chance = (nearest * n, share) if nearest > share else ((1 - nearest) * n, 1 - share)
        off = off and special.betainc(seen, n - seen + 1, chance) < _ALARM / 2 / tests
        return Share(under=100 * low, up_to=100 * high if high > low else None, off=bool(off))

    def of(self, centiles: Sequence[float], lines: Sequence[Floats]) -> CentileCheck:
        parts, found = [np.arange(len(self.y)), *self._fifths], []
        for centile, line in zip(centiles, lines, strict=True):
            under = _Under(self.y < line, self.y <= line)
            overall, *fifths = (self._share(centile / 100, under, rows, len(parts) * len(lines)) for rows in parts)
            found.append(CentileShares(centile=centile, overall=overall, fifths=fifths))
        return CentileCheck(
            along=self.along, rows=len(self.y), fifths=list(map(self._fifth, self._fifths)), shares=found
        )

    def _fifth(self, rows: Ints) -> Fifth:
        x = self.table.numbers(str(self.along))[rows]
        start, end = cells(np.array([x.min(), x.max()]), self.table.types[str(self.along)])
        return Fifth(start=start, end=end, rows=len(rows))


def misses(check: CentileCheck) -> list[Notice]:
    """Names the worst, and no value of x: a saved model keeps the warning."""
    places = [
        "of all the rows",
        *(
            f"of the rows in part {i + 1} of {len(check.fifths)} along {quoted(check.along or '')}"
            for i in range(len(check.fifths))
        ),
    ]
    off = [
        (one.centile, min(max(one.centile, share.under), share.up_to or share.under), place)
        for one in check.shares
        for share, place in zip([one.overall, *one.fifths], places, strict=True)
        if share.off
    ]
    if not off:
        return []
    centile, share, place = max(off, key=lambda one: (one[1] - one[0]) ** 2 / (one[0] * (100 - one[0])))
    message = (
        f"The {ordinal(centile)} centile has {share:.1f}% {place} under it, which is more than chance would make of "
        f"{centile:g}%. The response may have a limit, a jump, or groups that the model lacks. Do not rely on the "
        "centiles there."
    )
    return [Notice(code="centiles-off", message=message)]
