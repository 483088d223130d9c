"""Columns along which rows may form a series."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.errors import DataError, quoted
from batten.inference.noise.columns import GLANCE, MOST_COLUMNS
from batten.inference.noise.subjects import Subjects
from batten.solvers.sorting import sort_rows

FEWEST_NEIGHBOURS = 15
# A fit with fewer rows than this for each df may have taken the noise for detail, so its residuals prove nothing.
ROWS_PER_DF = 14
# A series is worth a proper look if its residuals correlate with a p-value below this, and by at least so much.
SUSPECT, LEAST_RHO = 0.12, 0.03
YEARS = 1500, 2200


@dataclass(frozen=True)
class Series:
    """The `order` of the rows by subject and then along a column. In that order, `gaps` has each row's distance from
    the one before it, in steps: infinite for a subject's first. Rows that tie count as one step apart."""

    column: str
    order: Ints
    gaps: Floats
    step: float
    ties: int
    within: str | None = None

    @classmethod
    def of(cls, column: str, x: Floats, subjects: Subjects | None = None, order: Ints | None = None) -> "Series | None":
        """None if no two rows of a subject differ in x. The `order` by x may be known."""
        order = sort_rows(x)[0] if order is None else order
        if subjects is None and (np.diff(x[order]) == 0).any():
            # The file's own order of ties may follow the response.
            order = np.lexsort([np.random.default_rng(0).permutation(len(x)), x])
        if subjects is not None:
            order = order[np.argsort(subjects.codes[order], kind="stable")]
        gaps = np.diff(x[order], prepend=-np.inf)
        if subjects is not None:
            gaps[np.cumsum(subjects.sizes[:-1])] = np.inf
        real = gaps[(gaps > 0) & (gaps < np.inf)]
        if not len(real):
            return None
        some = real[:: 1 + len(real) // 20_000]
        step = float(np.median(some[some < 1.5 * np.quantile(some, 0.1)]))
        # Visits may be two steps apart, but for the last.
        step = step / 2 if (np.abs(real / step - 0.5) < 0.01).any() and real.min() > 0.49 * step else step
        tied = gaps == 0
        return cls(
            column,
            order,
            np.where(tied, 1.0, gaps / step),
            step,
            int(tied.sum()),
            subjects.column if subjects else None,
        )

    @classmethod
    def named(cls, column: str, x: Floats, subjects: Subjects | None = None) -> "Series":
        if (series := cls.of(column, x, subjects)) is None:
            within = "" if subjects is None else f" within each {quoted(subjects.column)}"
            raise DataError(f"No 'correlation' can run along {quoted(column)}, which has one value{within}.")
        return series

    def on(self, table: Table) -> "Series":
        """Other rows of it, with the same step."""
        x, subjects = table.numbers(self.column), None if self.within is None else Subjects.of(table, self.within)
        if (other := Series.of(self.column, np.nan_to_num(x), subjects)) is not None:
            return replace(other, gaps=np.maximum(other.gaps * (other.step / self.step), 0.01), step=self.step)
        order = np.arange(len(x)) if subjects is None else np.argsort(subjects.codes, kind="stable")
        return replace(self, order=order, gaps=np.full(len(x), np.inf))

    @property
    def neighbours(self) -> int:
        return int(np.isfinite(self.gaps).sum())

    @property
    def on_grid(self) -> bool:
        short = self.gaps[self.gaps < 10.5]
        whole = np.count_nonzero(np.abs(short - short.round()) < 0.12) * (self.gaps.min() > 0.5)
        return bool(not self.ties and whole >= 0.95 * len(short) and len(short) >= 0.7 * self.neighbours)

    def lag_one(self, residuals: Floats, df: float = 0.0) -> tuple[float, float]:
        """The correlation of neighbouring residuals beyond what a fit of that `df` leaves, and its p-value."""
        e, near = residuals[self.order], self.gaps[1:] < 2.5
        products = (e[1:] * e[:-1])[near]
        if len(products) < 5 or not (total := float(e @ e) * len(products) / len(e)) > 0:
            return 0.0, 1.0
        size = float(products.sum() / total + df / len(e))
        error = max(float(np.sqrt(products @ products) / total), 0.7 / np.sqrt(len(products)))
        return size, float(special.ndtr(-size / error))


def _might_be_grid(x: Floats) -> bool:
    """A look at the least values, which spares most columns a sort."""
    least = x if len(x) <= GLANCE else x[x <= np.sort(x[:: len(x) // GLANCE])[max(300 * GLANCE // len(x), 2)]]
    # A grid's step is at least its gap at 5%, and no gap is under half a step.
    gaps = np.sort(np.diff(np.sort(least)))
    if len(gaps) and not gaps[0] > 0.48 * gaps[(len(gaps) - 1) // 20]:
        return False
    return least is x or ((series := Series.of("", least)) is not None and series.on_grid)


def series_candidates(
    frame: ModelFrame,
    predictors: Sequence[str],
    used: Collection[str],
    subjects: Subjects | None = None,
    orders: Mapping[str, Ints | None] = {},
) -> list[Series]:
    """Dates, and values on a grid with no ties within a subject: among `predictors`, or columns not `used`.

    Of the latter, numbers count only if they could be years. A row number would follow whatever the file is sorted by.
    """
    whole = frame.table if frame.source is None else frame.source[0]
    dated = {name for name, kind in whole.types.items() if kind in ("date", "datetime")}
    years = (whole.extent.low >= YEARS[0]) & (whole.extent.high <= YEARS[1])
    spare = (name for name, slot in whole.slots.items() if name not in used and (name in dated or years[slot]))

    def found() -> Iterator[Series]:
        for name in [*islice((name for name in predictors if name in whole.slots), MOST_COLUMNS), *islice(spare, 5)]:
            if name in frame.table.labels:
                continue
            x = frame.column(name).numbers(name)
            if name not in used and np.isnan(x).any():
                continue
            if name not in dated and subjects is None and not _might_be_grid(x):
                continue
            series = Series.of(name, x, subjects, orders.get(name))
            if series and series.neighbours >= FEWEST_NEIGHBOURS and (name in dated or series.on_grid):
                yield series

    return list(islice(found(), 3))
