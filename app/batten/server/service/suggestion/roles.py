"""The part that each column of a table plays."""

from collections.abc import Sequence

import numpy as np

from batten import limits
from batten.caching import cached_property
from batten.data.describe import FEW, Column
from batten.data.table import Table
from batten.server.service.suggestion import names
from batten.server.service.suggestion.clocks import is_calendar, is_clock, is_month
from batten.server.service.suggestion.glance import Seen, chance, count_pairs, studied
from batten.server.service.suggestion.identifiers import identifiers_in, panel_in, subject_in
from batten.server.service.suggestion.responses import restates
from batten.server.service.suggestion.trials import Tried, trials_in


class Roles:
    def __init__(self, columns: Sequence[Column], table: Table) -> None:
        self.table = table
        self.all = {c["name"]: Seen(c, table) for c in columns}
        self._present = [c for c in self.all.values() if 2 * c.column["missing"] <= table.rows]
        varied = [c for c in self._present if c.column.get("distinct", FEW) > 1]
        self.panel = panel_in(studied(varied))
        self.identifiers = identifiers_in(varied, self.panel)
        self.subject = subject_in(self.identifiers, self.panel)
        self.varied = [c for c in varied if c.column["type"] != "text"]
        self.usable = [c for c in self.varied if c not in self.identifiers and not names.bookkeeping(c.name)]

    @cached_property
    def trials(self) -> list[Tried]:
        return trials_in(studied([c for c in self._present if c not in self.identifiers]))

    @cached_property
    def frequency(self) -> Seen | None:
        """The counts of a table whose other columns only classify."""
        counts = [c for c in self.usable if c.whole and names.frequency(c.name) and c.tally[0][0] >= 0]
        rest = [c for c in self.usable if c not in counts[:1]]
        if not (counts and 2 <= len(rest) <= FEW and all(c.distinct <= FEW for c in rest)):
            return None
        cells = np.nan_to_num([c.head for c in rest], nan=np.inf)
        return counts[0] if np.unique(cells, axis=1).shape == cells.shape else None

    def responses(self, columns: Sequence[Seen]) -> list[Seen]:
        """The columns that could be one. Of a wide table, those at its ends and those that are named like one."""
        named = [c for c in columns if names.response(c.name) or names.outcome(c.name)][:FEW]
        most = max(2, min(limits.CLASSES, FEW, self.table.rows // 5)) if len(columns) > 2 else limits.CLASSES
        near = dict.fromkeys([*studied(columns), *named])
        return [c for c in near if (c.distinct <= most if c.labelled else c.column["type"] == "number")]

    def predictors(self, y: Seen, taken: Sequence[Seen] = ()) -> list[Seen]:
        """Failing any other, the order of the rows is all that there is to draw y against."""
        others = [c for c in self.usable if c is not y and c not in taken]
        apart = [c for c in studied(others) if np.count_nonzero(~np.isnan(c.values + y.values)) < min(3, len(y.values))]
        others = [c for c in others if c not in apart]
        twins = [c for c in studied(others) if restates(y, c)] if len(others) > 1 else []
        return [c for c in others if c not in twins] or others or self._spare(y, [*taken, *apart])

    def _spare(self, y: Seen, taken: Sequence[Seen]) -> list[Seen]:
        spare = [c for c in self.varied if c is not y and c not in taken]
        spare = [c for c in spare if c not in self.identifiers or (y.number and y.distinct > 2)]
        return sorted(spare, key=lambda c: (c in self.identifiers, c.labelled, not c.rising))[:1]

    def series(self, y: Seen, columns: Sequence[Seen]) -> Seen | None:
        """The time along which y runs: each subject's, or a clock with which y changes."""
        if self.panel and self.panel.time in columns and self.panel.time.distinct > 2:
            return self.panel.time
        clocks = [c for c in studied(columns) if is_clock(c) and c.distinct > 2]
        telling = [c for c in clocks if c.explains(y) > chance(self.table.rows)]
        # In a table of survey years and ages, the year is one predictor among others.
        fine = [c for c in telling if c.dated or c.tally[1].mean() <= 2 or self.splits(c, columns)]
        return max(fine, key=lambda c: (is_calendar(c), c.distinct), default=None)

    def splits(self, time: Seen, columns: Sequence[Seen]) -> Seen | None:
        """The labels whose series lie one after another, each with every time once."""
        labels = (c for c in studied(columns) if c.labelled and c.distinct <= 12 and not is_month(c))
        rows = time.tally[1].sum()
        return next((c for c in labels if len(time.tally[0]) < 0.7 * rows < 0.75 * count_pairs(c, time)), None)

    def best_axis(self, y: Seen, columns: Sequence[Seen]) -> Seen | None:
        """The column that best explains y, with a lead for one that was set, sorted by, or named like 'dose'."""

        def merit(x: Seen) -> float:
            lead = (
                2 if names.axis(x.name) or (is_clock(x) and x.distinct >= 10) else 1.5 if x.rising or x.designed else 1
            )
            return lead * (1 if x.distinct >= 10 else 0.7 if x.distinct >= 5 else 0.4) * (0.01 + x.explains(y))

        axes = [c for c in studied(columns) if not c.labelled and c.distinct > 2]
        return max([c for c in axes if not self.is_coded(c)] or axes, key=merit, default=None)

    def is_coded(self, column: Seen) -> bool:
        """Whether its few numbers stand for labels, as those of a block or of each subject's diet do."""
        counted = column.whole and 2 < column.distinct <= 8 and np.ptp(column.tally[0]) == column.distinct - 1
        return bool(counted and (names.setting(column.name) or (self.subject and self.subject.fixes(column))))
