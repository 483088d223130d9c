"""A result, with what figures and comparisons need besides. None of this is sent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from batten.arrays import Floats, Ints
from batten.core.trend import Trend
from batten.results.common import Fit
from batten.results.equation import Equation
from batten.results.groups import GroupSummary
from batten.table.model import Cell, ColumnType, Table


@dataclass(frozen=True)
class Scatter:
    """The rows behind a curve, for drawing. `y` is on the curve's scale, with any offset taken out."""

    x_name: str
    y_name: str
    kind: ColumnType
    x: Floats
    y: Floats
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Partials:
    """Some of the rows behind a term's panel: its number columns in `x`, each row's place among the term's levels if
    it has a category, and the partial residuals."""

    x_names: list[str]
    kinds: list[ColumnType]
    x: list[Floats]
    level: Ints | None
    residual: Floats


@dataclass(frozen=True)
class Course:
    """A fitted curve over the `grid` on which it is drawn. `residual_df` is infinite where σ is known."""

    trend: Trend
    grid: Floats
    kind: ColumnType
    sigma: float
    residual_df: float


@dataclass(frozen=True)
class Sketch:
    """Named functions of x on a grid, for drawing."""

    x_name: str
    x: list[Cell]
    names: list[str]
    values: Floats
    knots: list[Cell]


@dataclass(frozen=True)
class Fitted:
    """`partials` has an entry for each of an additive result's terms, if figures were asked for. `df` is that of
    the `equation`, or NaN if the method has no such notion. A fit of a table in blocks has a `glimpse`: some
    of its rows, with every extreme and level."""

    result: Fit
    equation: Equation
    scatter: Scatter | None = None
    basis: Sketch | None = None
    course: Course | None = None
    partials: list[Partials] = field(default_factory=list)
    df: float = float("nan")
    glimpse: Table | None = None


class GroupFit(ABC):
    """One group's. Among many small groups a result's objects cost more than its fit, so each is made on demand."""

    @abstractmethod
    def summary(self) -> GroupSummary: ...

    @abstractmethod
    def curve(self) -> tuple[list[Cell], Floats] | None:
        """Its x, and a row each for the mean, se, lower and upper."""

    @abstractmethod
    def fitted(self, drawn: bool) -> Fitted:
        """Unless it is `drawn`, it may lack its curves."""
