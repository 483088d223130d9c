"""What every format is written from: a link that is a constant plus products of functions of one column each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from batten.arrays import Floats
from batten.data.table import ColumnType
from batten.models.equation import SavedModel

# A level: its label, or its value if the column holds numbers or dates.
Key = str | float


@dataclass(frozen=True)
class Power:
    """((x - centre) / scale) ^ power. In the fit, |x - centre| went up to `reach`."""

    column: str
    centre: float
    reach: float
    scale: float = 1.0
    power: int = 1


@dataclass(frozen=True)
class Hinge:
    """max(0, x - knot) if `above`, or else max(0, knot - x). In the fit, |x - knot| went up to `reach`."""

    column: str
    knot: float
    reach: float
    above: bool


@dataclass(frozen=True)
class Transformed:
    """That function of x, less `centre`. In the fit, x went up to `high`."""

    column: str
    kind: Literal["log", "sqrt", "exp"]
    centre: float
    high: float


@dataclass(frozen=True, eq=False)
class Piecewise:
    """A piecewise polynomial. `breaks` part the `pieces`, and each belongs to the piece on its right.

    A row of `pieces` is an origin, a scale, and the coefficients of t = (x - origin) / scale from the highest power
    down. Powers of x itself would lose every digit of a timestamp. With a `period`, x is (x - `start`) modulo that.
    """

    column: str
    breaks: Floats
    pieces: Floats
    start: float = 0.0
    period: float | None = None


@dataclass(frozen=True, eq=False)
class Lookup:
    """Has every level that the fit saw, and is undefined for any other."""

    column: str
    values: Mapping[Key, float]

    @classmethod
    def of(cls, column: str, values: Mapping[Key, float]) -> "Lookup":
        """A file may spell a boolean True or TRUE, and every format reads a real one as true."""
        spelt = {key.lower(): value for key, value in values.items() if isinstance(key, str)}
        return cls(column, {**{word: spelt[word] for word in ("false", "true") if word in spelt}, **values})


ColumnFunction = Power | Hinge | Transformed | Piecewise | Lookup


class Summand(NamedTuple):
    coefficient: float
    factors: Sequence[ColumnFunction]


@dataclass(frozen=True)
class LinkExpression:
    constant: float
    summands: Sequence[Summand]
    thinned: bool = False

    @property
    def factors(self) -> list[ColumnFunction]:
        return list(dict.fromkeys(factor for summand in self.summands for factor in summand.factors))


@dataclass(frozen=True)
class ModelExpression:
    """`columns` are those that it reads. If the model is grouped, `group` gives a row's place in `links`."""

    model: SavedModel
    columns: Mapping[str, ColumnType]
    links: Sequence[LinkExpression]
    group: Lookup | None


def is_label(kind: ColumnType) -> bool:
    return kind in ("category", "text")
