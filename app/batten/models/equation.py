"""All that a fit needs to answer about new rows."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from batten.caching import cached_property
from batten.data.files.options import Conventions
from batten.data.table import Cell, ColumnType, label_of
from batten.design.filling import Filling
from batten.design.terms.columns import Indicators
from batten.errors import Notice
from batten.families.family import Family
from batten.inference.bands import Asked, Noise
from batten.inference.baseline import BaselineHazard
from batten.models.predictors import CurvePredictor, Predictor


@dataclass(frozen=True)
class Equation:
    """One fit. It has `noise` if its predictor has bands, and a `level` if it is one group's, which
    had so many `rows`. Its `family` has what that learnt from the rows. New rows get its `filling`.
    Risks need a `baseline`."""

    predictor: Predictor
    family: Family
    noise: Noise | None = None
    asked: Asked = field(default_factory=Asked)
    warnings: Sequence[Notice] = field(default_factory=list)
    level: Cell = None
    rows: int | None = None
    filling: Filling = field(default_factory=Filling, kw_only=True)
    baseline: BaselineHazard | None = field(default=None, kw_only=True)

    @property
    def columns(self) -> Sequence[str]:
        """Those that a new row needs, but for the offset."""
        own = self.predictor.columns
        return own if self.baseline is None else list(dict.fromkeys([*own, *self.baseline.columns]))

    @property
    def stored_size(self) -> int:
        """About how many numbers a saved model holds for it."""
        if (own := self.baseline) is None:
            return self.predictor.stored_size
        errors = 0 if own.errors is None else own.errors.means.size + 2 * len(own.errors.anchors)
        return self.predictor.stored_size + 3 * len(own.times) + 4 * len(own.labels) + errors


@dataclass(frozen=True)
class SavedModel:
    """A saved fit: one equation, or one for each level of `by`. `types` has the columns that a new row needs, `by`
    and `offset` among them. A new row's `weights` are optional. An export says what it `holds`. `times` count
    seconds."""

    name: str
    method: str
    y: str
    family: Family
    event: Cell
    types: Mapping[str, ColumnType]
    offset: str | None
    weights: str | None
    by: str | None
    equations: Sequence[Equation]
    levels: Mapping[str, Set[str]] = field(default_factory=dict)
    holds: str | None = None
    times: frozenset[str] = frozenset()
    conventions: Conventions = field(default_factory=Conventions, kw_only=True)
    timed: bool = field(default=False, kw_only=True)
    log_offset: bool = field(default=False, kw_only=True)

    @property
    def response_times(self) -> frozenset[str]:
        """`times`, with the response if it is `timed`."""
        return self.times | {self.y} if self.timed else self.times

    @cached_property
    def groups(self) -> Indicators:
        """Finds each row's equation, in a model with `by`."""
        return Indicators(str(self.by), str(self.by), [label_of(one.level) for one in self.equations], 0)

    @cached_property
    def quick(self) -> bool:
        """Whether a few rows surely take no time. A smoothing spline's contrast is a pass over its knots."""
        return not any(one.asked.reference for one in self.equations if isinstance(one.predictor, CurvePredictor))
