"""Where a spline term's knots go."""

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.design.bases import Natural, Pieces
from batten.design.specs import NaturalSpec, PiecewiseSpec, Position, SplineSpec, name_of
from batten.errors import BattenError, DataError, Notice, counted, quoted
from batten.table.inline import parse_moment
from batten.table.model import SECONDS_A_DAY, ColumnType, cells, label_of

_DEFAULT_KNOTS = 3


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
        knots = _quantiles(x[(x >= boundary[0]) & (x <= boundary[1])], count, boundary, name, warnings)
    if np.diff([boundary[0], *knots, boundary[1]]).min() < 1 / limits.MAGNITUDE:
        raise DataError(
            f"Two knots of {quoted(name)} are less than {1 / limits.MAGNITUDE:g} apart. Move or rescale them."
        )
    size = base + each * len(knots)
    limits.require(size, limits.KNOTS + limits.DEGREE, f"columns in {quoted(name)}", "Use fewer knots.")
    if size == 0:
        raise BattenError(f"{quoted(name)} has degree 0 and no knots, so it is a constant. Give it a knot.")
    if isinstance(spec, NaturalSpec):
        return Natural(knots, boundary)
    return Pieces(knots, boundary, spec.degree, spec.degree - each, truncated=spec.kind != "bspline")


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


def _quantiles(x: Floats, count: int, boundary: tuple[float, float], name: str, warnings: list[Notice]) -> Floats:
    if count == 0:
        return np.empty(0)
    levels = np.arange(1, count + 1) / (count + 1)
    for moved in (False, True) if len(x) else ():
        knots: Floats = np.quantile(np.unique(x) if moved else x, levels)
        if (np.diff(np.concatenate([boundary[:1], knots, boundary[1:]])) > 0).all():
            if moved:
                message = f"Quantiles of {quoted(name)} coincide, so its knots are at quantiles of its distinct values."
                warnings.append(Notice(code="knots-moved", message=message))
            return knots
    raise DataError(f"{quoted(name)} has too few distinct values within its boundary for {counted(count, 'knot')}.")
