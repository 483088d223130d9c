"""The subjects and the series that a fit's residuals give reason to try."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.caching import cached_property
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest
from batten.inference.diagnostics import ResidualChecks
from batten.inference.noise.series import LEAST_RHO, ROWS_PER_DF, SUSPECT, Series, series_candidates
from batten.inference.noise.subjects import Subjects, likeliest_subjects, subject_candidates
from batten.methods.curves import FittedCurve

_MANY_ROWS = 50_000


def is_rough(fit: FittedCurve) -> bool:
    """Whether it may have taken noise for detail."""
    return fit.df > max(fit.rows.used / ROWS_PER_DF, 2.5)


@dataclass
class Suspects:
    """Of a `fit` to independent rows."""

    frame: ModelFrame
    request: FitRequest
    fit: FittedCurve

    @cached_property
    def _used(self) -> set[str]:
        return set(self.request.columns(self.frame.table))

    @cached_property
    def _predictors(self) -> list[str]:
        return self.request.predictors(self.frame.table)

    @cached_property
    def _checks(self) -> ResidualChecks:
        return self.fit.residuals.in_table_order()

    def subjects(self) -> tuple[Subjects | None, bool]:
        """Any that there may be, and whether that needs no further proof."""
        spec = self.request.noise
        if spec.subject_column is not None:
            return Subjects.named(self.frame.table, spec.subject_column), True
        candidates = [] if spec.subject == "none" else subject_candidates(self.frame, self._used, self._predictors)
        if not candidates:
            return None, False
        if (alike := likeliest_subjects(candidates, self._checks.residuals.raw)) is not None:
            return alike.subjects, True
        # A curve along a column that is fixed within each subject can pass through all their means.
        few = (one for one in candidates if self.fit.df > max(one.count / ROWS_PER_DF, 3))
        hidden = (one for one in few if any(one.fixes(x) for x, _ in self._checks.axes.values()))
        return min(hidden, key=lambda one: one.count, default=None), False

    def series(self, subjects: Subjects | None) -> Series | None:
        """Without subjects, a series may run within each level of one of the model's own categories."""
        spec, table = self.request.noise, self.frame.table
        if spec.correlation == "none":
            return None
        own = (Subjects.of(table, name) for name in self.fit.grouped_by[:4])
        groupings = [subjects] if subjects else [None, *own]
        if spec.along is not None:
            x = table.numbers(spec.along)
            each = filter(None, (Series.of(spec.along, x, one) for one in groupings))
            return min(each, key=lambda one: one.ties, default=None) or Series.named(spec.along, x, subjects)
        if not (found := self._candidates(groupings)):
            return None
        df = self.fit.df if len(self._predictors) == 1 else 2
        tests = [one.lag_one(self._checks.residuals.raw, df) for one in found]
        size, p_value = tests[k := int(np.argmin([p_value for _, p_value in tests]))]
        return found[k] if is_rough(self.fit) or (p_value < SUSPECT and size > LEAST_RHO) else None

    def _candidates(self, groupings: Sequence[Subjects | None]) -> list[Series]:
        """Under the first grouping that leaves no ties, or else under the first."""
        names, checks = self._predictors, self.fit.residuals
        # On many rows, the check that every fit has settles it for the columns that its curves run along.
        if self.fit.rows.used > _MANY_ROWS and not (any(groupings) or is_rough(self.fit)):
            names = [name for name in names if not (name in checks.axes and checks.serial.size < LEAST_RHO / 2)]
        orders, first = {name: self.fit.order_by(name) for name in names[:1]}, None
        for grouping in groupings:
            found = series_candidates(self.frame, names, self._used, grouping, orders)
            if not all(one.ties for one in found):
                return found
            first = found if first is None else first
        return first or []
