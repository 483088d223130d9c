"""What figures show besides a result. None of it is sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import Cell, ColumnType, Table, label_of
from batten.design.frame.elapsed import elapsed, time_name
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest
from batten.errors import DataError, quoted
from batten.families.links import IDENTITY, LOG
from batten.results.curves import CriterionCurve, CurveResult


@dataclass(frozen=True)
class Scatter:
    """The rows behind a curve, for drawing. `y` is on the curve's scale, with any offset taken out. `subjects` has
    each row's code, if the noise has subjects. `times` has the letters of the axes that are times."""

    x_name: str
    y_name: str
    kind: ColumnType
    x: Floats
    y: Floats
    log_x: bool = False
    log_y: bool = False
    subjects: Ints | None = None
    times: str = ""


@dataclass(frozen=True)
class PartialResiduals:
    """Some of the rows behind a term's panel: its number columns in `x`, each row's place among the term's levels if
    it has a category, and the partial residuals. `times` has x if the first of those columns is a time, and y if the
    second is."""

    x_names: list[str]
    kinds: list[ColumnType]
    x: list[Floats]
    level: Ints | None
    residual: Floats
    times: str


def scatter_of(
    sample: ModelFrame,
    request: FitRequest,
    column: str,
    logs: Sequence[str],
    subjects: Ints | None,
    others: Floats | None = None,
) -> Scatter:
    """`others` is each row's part of the link that the curve leaves out, besides the offset."""
    likelihood, y_name = sample.likelihood, request.y if request.trials is None else f"{request.y} / {request.trials}"
    y, offset = likelihood.y, likelihood.offset if others is None else likelihood.link(others)
    if likelihood.family.censored:
        y, offset = elapsed(sample.table, request.y, request.origin), None
        y_name = time_name(sample.table, request.y, request.origin)
    elif sample.event is not None:
        y_name = f"Probability that {request.y} is {label_of(sample.event)}"
    if offset is not None and likelihood.family.link in (IDENTITY, LOG):
        adds = likelihood.family.link is IDENTITY
        y = y - offset if adds else y * np.exp(-offset)
        if request.offset is not None:
            forms = ("- log({})", "/ {}") if request.log_offset else ("- {}", "/ exp({})")
            y_name = f"{request.y} {forms[not adds].format(request.offset)}"
        y_name += "" if others is None else ", adjusted"
    as_given = likelihood.family.censored or (sample.event is None and request.offset is None)
    times = time_letters(sample.table, column, *[request.y] * as_given)
    x, kind = sample.table.numbers(column), sample.table.types[column]
    for axis, name, values in ("x", column, x), ("y", request.y, y):
        if axis in logs and (values.max() <= 0 or (axis == "x" and kind != "number")):
            raise DataError(f"'log_axes' needs numbers above 0, and {quoted(name)} has none.")
    return Scatter(column, y_name, kind, x, y, "x" in logs, "y" in logs, subjects, times)


def time_letters(table: Table, *names: str) -> str:
    """Which of the x and the y axis are times, when they show these columns."""
    return "".join(letter for letter, name in zip("xy", names, strict=False) if name in table.times)


class Drawing(NamedTuple):
    """A fit that has a curve, or could have had. `knots` are marked if it is drawn alone. A hazard ratio is 1 at its
    `origin`, and its scatter's `y` is the time."""

    result: CurveResult
    scatter: Scatter | None
    criterion: CriterionCurve | None = None
    knots: Sequence[Cell] = ()
    origin: Cell = None
