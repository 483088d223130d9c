"""All that a fit needs to answer about new rows."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from batten.core.likelihood import Family
from batten.design.terms import Indicators
from batten.errors import Notice
from batten.results.predictors import CurvePredictor, Predictor
from batten.table.model import Cell, ColumnType, Table, label_of


@dataclass(frozen=True)
class Noise:
    """`residual_df` is infinite where σ is known to be 1. `weight` is the median of the fitted rows'."""

    sigma: float
    residual_df: float
    weight: float


@dataclass(frozen=True)
class Asked:
    """What predictions give besides the mean. `prediction` is the interval for a new observation."""

    coverage: float = 0.95
    prediction: bool = False
    derivative: int = 0
    reference: Table | None = None


@dataclass(frozen=True)
class Equation:
    """One fit. It has `noise` if its predictor has bands, and a `level` if it is one group's."""

    predictor: Predictor
    noise: Noise | None = None
    asked: Asked = Asked()
    warnings: Sequence[Notice] = field(default_factory=list)
    level: Cell = None


@dataclass(frozen=True)
class Model:
    """A saved fit: one equation, or one for each level of `by`. `types` has the columns that a new row needs, `by`
    and `offset` among them. A new row's `weights` are optional."""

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

    @cached_property
    def groups(self) -> Indicators:
        """Finds each row's equation, in a model with `by`."""
        return Indicators(str(self.by), str(self.by), [label_of(one.level) for one in self.equations], 0)

    @cached_property
    def quick(self) -> bool:
        """Whether a few rows surely take no time. A smoothing spline's contrast is a pass over its knots."""
        return not any(one.asked.reference for one in self.equations if isinstance(one.predictor, CurvePredictor))
