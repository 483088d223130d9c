"""What the averages of every family share: the values that they are taken at, and the pass over those."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.overlay import spread_out
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.new_rows import NewRows
from batten.design.terms.columns import Indicators
from batten.errors import BattenError, Notice, listed, quoted
from batten.families.links import Link
from batten.inference.bands import Bands
from batten.inference.grids import term_grid
from batten.methods.additive.average.means import Averager, Mean
from batten.methods.additive.average.population import Population
from batten.methods.additive.average.rows import FittedRows, SetRows
from batten.methods.additive.average.series import AverageSeries, Listing
from batten.methods.additive.conditioning import Conditioning, categories_of, curves_of, level_examples
from batten.methods.additive.result import Averaged
from batten.progress import checkpoint
from batten.results.common import Cells
from batten.solvers.glm.linear_fit import LinearEstimate

# Each point of a curve is a pass over the rows, so many rows get fewer points.
_CELLS, _FEWEST_POINTS = 3_000_000, 40


@dataclass(frozen=True)
class Standardised(ABC):
    """The `frame` has the rows to average over, which may have been drawn in whole `subjects`."""

    view: Conditioning
    bands: Bands
    frame: ModelFrame
    subjects: Ints | None
    survey: bool
    rows: FittedRows

    @property
    @abstractmethod
    def _coefficients(self) -> tuple[LinearEstimate, Ints]:
        """Their errors, and which are random effects."""

    @property
    @abstractmethod
    def _scales(self) -> Sequence[Link]:
        """For the band of each of the `_means`."""

    @abstractmethod
    def _means(self, rows: SetRows) -> list[Mean]: ...

    @cached_property
    def _averager(self) -> Averager:
        groupings = [*([] if self.subjects is None else [self.subjects]), *self.rows.groupings.values()]
        population = Population.of(self.frame, groupings, self.survey, self.view.warnings)
        return Averager(population, *self._coefficients, self.bands.sigma or 1.0)

    def described(self) -> Averaged:
        if self.view.request.save_as is not None:
            self._warn("A saved model keeps no rows to average over. It needs all its columns, and predicts each row.")
        return Averaged(rows=self._averager.population.rows)

    def _warn(self, message: str) -> None:
        self.view.warnings.append(Notice(code="averaging", message=message))

    @cached_property
    def category(self) -> Indicators | None:
        return categories_of(self.view.terms).get(self.rows.column)

    @cached_property
    def reference(self) -> Table | None:
        if (given := self.view.request.reference) is None:
            return None
        if list(given) != [self.rows.column]:
            column = quoted(self.rows.column)
            raise BattenError(f"Every column but {column} is averaged over, so 'reference' can name only that one.")
        return self.view.given(given, "reference")

    @cached_property
    def grid(self) -> Table | None:
        """None if selection left the column out."""
        table, column = self.frame.table, self.rows.column
        if self.category:
            return level_examples(self.category, table)
        if not (shapes := [one for one in curves_of(self.view.terms) if one.column == column]):
            return None
        x, own = term_grid(shapes, table), table.numbers(column)
        most = max(_CELLS // (table.rows * len(self._scales)), _FEWEST_POINTS)
        x = x[[0, -1]] if np.isin(own, x[[0, -1]]).all() else _thinned(x, most)
        return spread_out(table.take(np.arange(1), [column]), len(x), {column: x})

    def _labels(self, grid: Table) -> Cells:
        return list(self.category.levels) if self.category else grid.cells(self.rows.column)

    def _start(self) -> list[AverageSeries]:
        means = self._means(self.rows.at(self.reference)) if self.reference else [None] * len(self._scales)
        return [AverageSeries(self._averager, *pair) for pair in zip(self._scales, means, strict=True)]

    def _fill(
        self, series: list[AverageSeries], settings: Table, means: Callable[[SetRows], list[Mean]]
    ) -> list[AverageSeries]:
        for row in range(settings.rows):
            checkpoint()
            for own, mean in zip(series, means(self.rows.at(settings.take(np.array([row])))), strict=True):
                own.add(mean)
        return series

    @cached_property
    def _on_grid(self) -> list[AverageSeries]:
        assert self.grid is not None
        return self._fill(self._start(), self.grid, self._means)

    def _settings(self, new: NewRows) -> tuple[Table, Listing]:
        """The distinct values among the rows of `at`."""
        column, table = self.rows.column, new.table
        _, firsts, places = np.unique(table.levels(column)[1], return_index=True, return_inverse=True)
        what = f"distinct values of {quoted(column)} in 'at'"
        limits.require(len(firsts), limits.AVERAGES, what, "Each is a pass over the rows. Read the 'curve' instead.")
        leaves = [leaf for term in self.view.terms for leaf in (*term.categories, *term.curves)]
        self.view.warnings.extend(one for leaf in leaves if column in leaf.inputs for one in leaf.cautions(table))
        request = self.view.request
        others = [*self.view.inputs, *request.strata_columns, request.offset]
        if unread := [name for name in request.at or () if name != column and name in others]:
            self._warn(f"The average takes each fitted row's own {listed(unread)}, and not the values in 'at'.")
        return table.take(firsts, [column]), Listing(self.bands, places, new)


def _thinned(x: Floats, most: int) -> Floats:
    """Half are spread evenly over the range, and half over the points."""
    if len(x) <= most:
        return x
    even = np.searchsorted(x, np.linspace(x[0], x[-1], most // 2)).clip(max=len(x) - 1)
    return np.asarray(x[np.union1d(even, np.linspace(0, len(x) - 1, most // 2).round().astype(np.int64))])
