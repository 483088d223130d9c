"""Where a spline term's knots go."""

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.inline import parse_moment
from batten.data.table import SECONDS_A_DAY, ColumnType, Table, cells, label_of
from batten.design.terms.bases import Natural, Pieces
from batten.design.terms.smooths import Periodic
from batten.design.terms.specs import NaturalSpec, PeriodicSpec, PiecewiseSpec, Position, SplineSpec, name_of
from batten.errors import BattenError, DataError, Notice, counted, quoted
from batten.solvers.sorting import sort_rows

_DEFAULT_KNOTS = 3
# Harrell, Regression Modeling Strategies.
_PRESETS = {"rcs-3": [0.1, 0.5, 0.9], "rcs-4": [0.05, 0.35, 0.65, 0.95], "rcs-5": [0.05, 0.275, 0.5, 0.725, 0.95]}


def position(value: Position, column: str, kind: ColumnType) -> float:
    """A value that a request gives for a column, in that column's units."""
    if not isinstance(value, str):
        return value
    if kind == "number":
        raise BattenError(f"Column {quoted(column)} holds numbers, so {quoted(value)} must be given as a number.")
    try:
        return parse_moment(value) / (SECONDS_A_DAY if kind == "date" else 1)
    except ValueError:
        raise BattenError(f"{quoted(value)} is no date. Write it like 2024-12-31.") from None


def written(value: float, kind: ColumnType) -> str:
    return f"{value:.10g}" if kind == "number" else label_of(cells(np.array([value]), kind)[0])


def learn_spline(
    spec: SplineSpec | PiecewiseSpec | NaturalSpec, x: Floats, kind: ColumnType, warnings: list[Notice]
) -> Pieces | Natural:
    name, boundary = name_of(spec), (float(x.min()), float(x.max()))
    if isinstance(spec, NaturalSpec) and spec.preset is not None:
        knots = _quantiles(x, np.array(_PRESETS[spec.preset]), (-np.inf, np.inf), name, warnings)
        return Natural.on(_apart(knots, name)[1:-1], (float(knots[0]), float(knots[-1])))
    if isinstance(spec, NaturalSpec):
        base, each = 1, 1
        if spec.boundary is not None:
            boundary = position(spec.boundary[0], spec.column, kind), position(spec.boundary[1], spec.column, kind)
            if boundary[0] >= boundary[1]:
                raise BattenError(f"The 'boundary' of {quoted(name)} must give its lower end first.")
    else:
        given = spec.continuity if isinstance(spec, PiecewiseSpec) else None
        base, each = spec.degree, 1 if given is None else spec.degree - given
    if spec.knots is not None:
        knots = _checked(np.sort([position(knot, spec.column, kind) for knot in spec.knots]), boundary, name, kind)
    else:
        count = _DEFAULT_KNOTS if spec.df is None else _count(spec.df, base, each, name)
        knots = _quantiles(
            x[(x >= boundary[0]) & (x <= boundary[1])], np.arange(1, count + 1) / (count + 1), boundary, name, warnings
        )
    _apart(np.array([boundary[0], *knots, boundary[1]]), name)
    size = base + each * len(knots)
    limits.require(size, limits.KNOTS + limits.DEGREE, f"columns in {quoted(name)}", "Use fewer knots.")
    if size == 0:
        raise BattenError(f"{quoted(name)} has degree 0 and no knots, so it is a constant. Give it a knot.")
    if isinstance(spec, NaturalSpec):
        return Natural.on(knots, boundary)
    return Pieces(knots, boundary, spec.degree, spec.degree - each, truncated=spec.kind != "bspline")


def learn_periodic(spec: PeriodicSpec, x: Floats, kind: ColumnType, warnings: list[Notice]) -> Periodic:
    name, period = name_of(spec), spec.period
    if spec.knots is None:
        # One period is taken to start at the least x, which is the first knot.
        count, start = _DEFAULT_KNOTS if spec.df is None else spec.df, float(x.min())
        inner = _quantiles((x - start) % period, np.arange(1, count + 1) / (count + 1), (0, period), name, warnings)
        knots = start + np.append(0, inner)
    else:
        knots = np.sort([position(knot, spec.column, kind) for knot in spec.knots]).astype(np.float64)
        if len(knots) < 2 or knots[-1] - knots[0] >= period:
            raise BattenError(
                f"{quoted(name)} needs 2 or more knots, all within one period of {period:g}. "
                "Leave out the end of the period, which is its start again."
            )
        _checked(knots, (-np.inf, np.inf), name, kind)
    _apart(np.append(knots - knots[0], period), name)
    return Periodic(knots, period)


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
    # These are the quantiles, since the values are in order already.
    places = np.linspace(0, len(distinct) - 1, min(k, len(distinct)))
    return _apart(np.interp(places, np.arange(len(distinct), dtype=np.float64), distinct), column)


def _apart(knots: Floats, name: str) -> Floats:
    if np.diff(knots).min() < max(1 / limits.MAGNITUDE, 1e-30 * np.ptp(knots)):
        raise DataError(f"Two knots of {quoted(name)} are too close to tell apart. Move them, or transform the column.")
    return knots


def _count(df: int, base: int, each: int, name: str) -> int:
    count, left = divmod(df - base, each)
    if count < 0 or left:
        first = base + each * max(count, 0 if base else 1)
        raise BattenError(
            f"{quoted(name)} cannot have 'df' {df}: it has {counted(base, 'column')}, and {each} more for each knot. "
            f"Try {first} or {first + each}."
        )
    return count


def _checked(knots: Floats, boundary: tuple[float, float], name: str, kind: ColumnType) -> Floats:
    for knot in knots[(knots <= boundary[0]) | (knots >= boundary[1])]:
        low, high = (written(end, kind) for end in boundary)
        raise DataError(f"The knot {written(knot, kind)} of {quoted(name)} must lie strictly between {low} and {high}.")
    for knot in knots[1:][np.diff(knots) == 0]:
        raise BattenError(
            f"The knot {written(knot, kind)} of {quoted(name)} is given twice. "
            "For a sharper join, use the kind 'piecewise' with a lower 'continuity'."
        )
    return knots.astype(np.float64)


def _quantiles(x: Floats, levels: Floats, boundary: tuple[float, float], name: str, warnings: list[Notice]) -> Floats:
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
