"""Where a spline term's knots go."""

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.inline import parse_moment
from batten.data.table import SECONDS_A_DAY, ColumnType, Table, cells, label_of
from batten.data.times import time_text
from batten.errors import BattenError, DataError, Notice, counted, quoted
from batten.solvers.sorting import sort_rows


def position(value: float | str, column: str, kind: ColumnType) -> float:
    """A value that a request gives for a column, in that column's units."""
    if not isinstance(value, str):
        return value
    if kind == "number":
        raise BattenError(f"Column {quoted(column)} holds numbers, so {quoted(value)} must be given as a number.")
    try:
        return parse_moment(value) / (SECONDS_A_DAY if kind == "date" else 1)
    except ValueError:
        raise BattenError(f"{quoted(value)} is no date. Write it like 2024-12-31.") from None


def written(value: float, kind: ColumnType, time: bool = False) -> str:
    if time:
        return time_text(value)
    return f"{value:.10g}" if kind == "number" else label_of(cells(np.array([value]), kind)[0])


def ascending(table: Table, column: str) -> tuple[Ints, Floats]:
    """The order of the rows by a column, and its values in that order."""
    known = {} if table.orders is None else table.orders
    if column not in known:
        known[column] = sort_rows(table.numbers(column))
    return known[column]


def smooth_knots(table: Table, k: int, column: str, warnings: list[Notice]) -> Floats:
    ordered = ascending(table, column)[1]
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) < k:
        message = f"{quoted(column)} has only {len(distinct)} distinct values, so its k is that and not {k}."
        warnings.append(Notice(code="basis-reduced", message=message))
    return _at_quantiles(distinct, k, column)


def cyclic_knots(table: Table, k: int, column: str, period: float, warnings: list[Notice]) -> Floats:
    """From the column's least value to a period later, at quantiles of its distinct places in the period."""
    x = table.numbers(column)
    phases = np.append(np.sort((x - x.min()) % period), period)
    # The same place in two periods differs by the rounding of x.
    blur = max(1e-9 * period, 8 * float(np.spacing(np.abs(x).max())))
    distinct = np.append(phases[:-1][np.diff(phases) > blur], period)
    if len(distinct) < 3:
        raise DataError(f"Every value of {quoted(column)} lies at the same place in a 'period' of {period:g}.")
    if len(distinct) < k:
        message = (
            f"{quoted(column)} has only {len(distinct) - 1} distinct values in its period, so its k is "
            f"{len(distinct)} and not {k}."
        )
        warnings.append(Notice(code="basis-reduced", message=message))
    return _at_quantiles(x.min() + np.append(0, distinct[1:]), k, column)


def _at_quantiles(distinct: Floats, k: int, column: str) -> Floats:
    # These are the quantiles, since the values are in order already.
    places = np.linspace(0, len(distinct) - 1, min(k, len(distinct)))
    below = places.astype(np.int64)
    low, high = distinct[below], distinct.take(below + 1, mode="clip")
    return apart(low + (high - low) * (places - below), column)


def apart(knots: Floats, name: str) -> Floats:
    if np.diff(knots).min() < max(1 / limits.MAGNITUDE, 1e-30 * np.ptp(knots)):
        raise DataError(f"Two knots of {quoted(name)} are too close to tell apart. Move them, or transform the column.")
    return knots


def knots_for_df(df: int, base: int, each: int, name: str) -> int:
    count, left = divmod(df - base, each)
    if count < 0 or left:
        first = base + each * max(count, 0 if base else 1)
        raise BattenError(
            f"{quoted(name)} cannot have 'df' {df}: it has {counted(base, 'column')}, and {each} more for each knot. "
            f"Try {first} or {first + each}."
        )
    return count


def checked_knots(knots: Floats, boundary: tuple[float, float], name: str, kind: ColumnType) -> Floats:
    for knot in knots[(knots <= boundary[0]) | (knots >= boundary[1])]:
        low, high = (written(end, kind) for end in boundary)
        raise DataError(f"The knot {written(knot, kind)} of {quoted(name)} must lie strictly between {low} and {high}.")
    for knot in knots[1:][np.diff(knots) == 0]:
        raise BattenError(
            f"The knot {written(knot, kind)} of {quoted(name)} is given twice. "
            "For a sharper join, use the kind 'piecewise' with a lower 'continuity'."
        )
    return knots.astype(np.float64)


def quantile_knots(
    x: Floats, levels: Floats, boundary: tuple[float, float], name: str, warnings: list[Notice]
) -> Floats:
    count = len(levels)
    if count == 0:
        return np.empty(0)
    for moved in (False, True) if len(x) else ():
        knots: Floats = np.quantile(np.unique(x) if moved else x, levels)
        if (np.diff(np.concatenate([boundary[:1], knots, boundary[1:]])) > 0).all():
            if moved:
                message = f"Quantiles of {quoted(name)} coincide, so its knots are at quantiles of its distinct values."
                warnings.append(Notice(code="knots-moved", message=message))
            return knots
    raise DataError(f"{quoted(name)} has too few distinct values within its boundary for {counted(count, 'knot')}.")
