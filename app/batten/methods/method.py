"""A result, with what figures and comparisons need besides. None of this is sent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from batten.arrays import Floats
from batten.data.table import Cell, Table
from batten.figures.drawn import BasisFunctions, PartialResiduals, Scatter
from batten.inference.curves import Course
from batten.models.equation import Equation
from batten.results.common import FitResult
from batten.results.groups import GroupSummary


@dataclass(frozen=True)
class Fitted:
    """`partials` has an entry for each of an additive result's terms, if figures were asked for. `df` is that of
    the `equation`, or NaN if the method has no such notion. A fit of a table in blocks has a `glimpse`: some
    of its rows, with every extreme and level."""

    result: FitResult
    equation: Equation
    scatter: Scatter | None = None
    basis: BasisFunctions | None = None
    course: Course | None = None
    partials: list[PartialResiduals] = field(default_factory=list)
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
