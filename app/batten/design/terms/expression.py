"""A fitted link as code can state it: a constant, plus products of functions of one column each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from batten.arrays import Floats
from batten.data.inline import parse_moment
from batten.data.table import SECONDS_A_DAY, ColumnType

# A column that lies this many of its ranges from 0 is centred, so that it keeps its digits.
_FAR = 1_000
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
    """Has every level that the fit saw. It is undefined for any other or none, or 0 if it is `optional`."""

    column: str
    values: Mapping[Key, float]
    optional: bool = False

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

    @classmethod
    def of(cls, level: float, summands: Iterable[Summand]) -> "LinkExpression":
        """A summand with no factors is a constant."""
        own = list(summands)
        return cls(level + sum(one.coefficient for one in own if not one.factors), [one for one in own if one.factors])


def is_label(kind: ColumnType) -> bool:
    return kind in ("category", "text")


def key_of(label: str, kind: ColumnType) -> Key:
    if is_label(kind):
        return label
    return float(label) if kind == "number" else parse_moment(label) / (SECONDS_A_DAY if kind == "date" else 1)


def reach(low: float, high: float, centre: float) -> float:
    return float(max(abs(low - centre), abs(high - centre))) or 1.0


def line_summands(
    column: str, low: float, high: float, slope: float, middle: float, centre: float
) -> Iterator[Summand]:
    """slope × (x - middle - centre)."""
    pivot = float(low) if abs(low) > _FAR * (high - low) else 0.0
    yield Summand(slope * (pivot - middle - centre), [])
    yield Summand(slope, [Power(column, pivot, reach(low, high, pivot))])


@dataclass(frozen=True)
class Wording:
    """How terms are written out: in their `stable` bases or not, and if `sparse`, without what has no coefficient but
    0. `types` are those of the columns."""

    types: Mapping[str, ColumnType]
    stable: bool
    sparse: bool

    def lookup(self, column: str, levels: Sequence[str], values: Floats) -> Lookup:
        keys = (key_of(level, self.types[column]) for level in levels)
        return Lookup.of(column, dict(zip(keys, values.tolist(), strict=True)))
