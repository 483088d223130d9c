"""The family that suits a response, and the reason in words."""

import re
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.describe import FEW, Column
from batten.data.grades import graded
from batten.data.table import Table
from batten.families import FOR_CLUMPS, FOR_COUNTS, FOR_GRADES, FOR_LABELS, FOR_NUMBERS, FOR_TWO_VALUES, for_amounts
from batten.families.family import Family
from batten.inference.noise.scatter import skewness
from batten.server.service.suggestion.glance import SAMPLE

_CODED = re.compile(r"(.*[ _.])?(class|label|species|type|category|cultivar|cluster|digit)", re.I)
_GRADED = re.compile(r"(.*[ _.])?(grade|rating|stage|quality|severity|satisfaction|stars)", re.I)
_COUNTED = re.compile(
    r".*abund(ance)?|(.*[ _.])?(counts?|freq|frequency|cases|deaths|visits|claims|events|n)|(n|num|number)[ _.].*", re.I
)
# Such as "class_0" and "Site 1".
_NUMBERED = re.compile(r"(?!stage|grade|level|under|below|less|fewer|up to)[a-z]+[\W_]*(\d|i$)", re.I)
_SMALL_COUNT = 20


class Choice(NamedTuple):
    family: Family
    reason: str


def family_for(column: Column, table: Table, x: str | None) -> Choice:
    """The shape of a number's scatter is read within eighths of `x`, so that a trend does not pass for skew."""
    name, distinct = column["name"], column.get("distinct", FEW + 1)
    if distinct == 2:
        return Choice(FOR_TWO_VALUES, f"{name} has two values.")
    if name in table.labels:
        order = graded(table.labels[name].levels)
        if order and not _NUMBERED.match(order[0]):
            return Choice(FOR_GRADES, f"{name} has {distinct} labels in an order, from {order[0]} to {order[-1]}.")
        return Choice(FOR_LABELS, f"{name} has {distinct} labels, with no order that their words tell.")
    measurement = Choice(FOR_NUMBERS, f"{name} is a measurement.")
    if column["type"] != "number" or "shown_as" in column:
        return measurement
    whole = not np.any(np.nan_to_num(table.numbers(name)) % 1)
    if whole and 2 < distinct <= 12 and (_CODED.fullmatch(name) or _GRADED.fullmatch(name)):
        family, kind = (FOR_LABELS, "classes") if _CODED.fullmatch(name) else (FOR_GRADES, "grades")
        return Choice(family, f"{name} has {distinct} whole values, and its name says that they are {kind}.")
    if not (isinstance(low := column.get("min"), float) and low >= 0):
        return measurement
    y, part = _eighths(table, x, name)
    if len(y) < 10 or y.min() == y.max():
        return measurement
    mean = (np.bincount(part, y) / np.bincount(part).clip(min=1))[part]
    amounts = None if x is not None and _has_gap(table.numbers(x)) else _amounts(name, y, mean, low, x is not None)
    return (whole and _counts(name, y, mean)) or amounts or measurement


def _has_gap(x: Floats) -> bool:
    """Across a wide one, a curve on the log scale has a band that dwarfs the data."""
    x = np.sort(x[np.isfinite(x)])
    return bool(len(x) > 1 and np.diff(x).max() > (x[-1] - x[0]) / 3)


def _eighths(table: Table, x_name: str | None, y_name: str) -> tuple[Floats, Ints]:
    """Some rows' y in the order of x, and which eighth of x each is in."""
    names = [y_name, *filter(None, [x_name])]
    few = table.take(np.arange(0, table.rows, 1 + table.rows // SAMPLE), names)
    few = few.take(np.flatnonzero(~few.missing(names)))
    y = few.numbers(y_name)
    if x_name is None or not few.rows:
        return y, np.zeros(len(y), np.int64)
    order = np.argsort(x := few.numbers(x_name), kind="stable")
    return y[order], np.searchsorted(np.quantile(x, np.arange(1, 8) / 8), x[order])


def _counts(name: str, y: Floats, mean: Floats) -> Choice | None:
    """Ages, scores and prices are whole too. Counts are small, reach down to 0 or 1, and have a tail to the right."""
    small = np.median(y) <= _SMALL_COUNT and y.min() <= 1 and skewness(y - y.mean()) > 0.4
    dispersion = float(np.mean((y - mean)[mean > 0] ** 2 / mean[mean > 0]))
    if not (small or _COUNTED.fullmatch(name)) or dispersion < 0.6:
        return None
    if dispersion < 1 + max(0.5, 3 * np.sqrt(2 / len(y))):
        return Choice(FOR_COUNTS, f"{name} is a count, which varies about as much as chance alone would make it.")
    return Choice(FOR_CLUMPS, f"{name} is a count with {dispersion:,.1f} times the variance of a Poisson one.")


def _amounts(name: str, y: Floats, mean: Floats, low: float, curved: bool) -> Choice | None:
    relative = y[mean > 0] / mean[mean > 0] - 1
    if not (relative.std() > 0.3 and skewness(relative) > max(1, 3 * np.sqrt(6 / len(y)))):
        return None
    # Where neighbours along a curve agree, the peaks are the curve's and not the noise's.
    if curved and relative[1:] @ relative[:-1] > 0.6 * (relative @ relative):
        return None
    kind = "is above 0" if low > 0 else "is sometimes 0"
    return Choice(for_amounts(low), f"{name} {kind} and has a long tail of large values.")
