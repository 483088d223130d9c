"""From a term's specification and the fitting rows to the term."""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations_with_replacement
from math import comb, prod

import numpy as np
from scipy import ndimage

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table, label_of
from batten.design.terms import specs
from batten.design.terms.bases import Basis, Powers, Transform
from batten.design.terms.knots import learn_periodic, learn_spline, smooth_knots, written
from batten.design.terms.products import Product, SmoothByLevel, Taylor
from batten.design.terms.smooths import Smooth
from batten.design.terms.specs import TermSpec, name_of, unnamed
from batten.design.terms.term import CurveTerm, Indicators, Term
from batten.errors import BattenError, ColumnError, DataError, Notice, counted, hint, quoted

# A number column with more distinct values than this is not a set of codes.
_MOST_CODES = 50


def learn_term(spec: TermSpec, table: Table, warnings: list[Notice], beside: Collection[TermSpec] = ()) -> Term:
    """`beside` are the model's terms, `unnamed`."""
    name = name_of(spec)
    if isinstance(spec, specs.InteractionSpec):
        members = [learn_term(member, table, warnings) for member in spec.terms]
        _require_width(prod(len(member.names) for member in members), name)
        return Product(name, members, nested=len(members) == 2 and all(unnamed(one) in beside for one in spec.terms))
    if isinstance(spec, specs.TaylorSpec):
        return _learn_taylor(spec, table)
    if isinstance(spec, specs.TensorSpec):
        return _learn_tensor(spec, table, warnings)
    if isinstance(spec, specs.SmoothSpec):
        return _learn_smooth(spec, table, warnings)
    column = spec if isinstance(spec, str) else spec.column
    kind = table.type_of(column)
    if isinstance(spec, specs.CategorySpec) or (isinstance(spec, str) and kind == "category"):
        return learn_indicators(name, column, None if isinstance(spec, str) else spec.baseline, table)
    if isinstance(spec, str) and kind == "text" and column not in table.remarks:
        raise ColumnError(
            f"Column {quoted(column)} is text: its values hardly repeat. "
            "Leave it out, or use it as a term of the kind 'category'."
        )
    if isinstance(spec, str | specs.TransformSpec):
        transform = Transform("linear" if isinstance(spec, str) else spec.kind)
        return _shape(name, column, table, _learn_transform(transform, table.numbers(column), column))
    x = _varying(column, table)
    if isinstance(spec, specs.PolynomialSpec):
        return _shape(name, column, table, Powers.on(x, spec.degree))
    if isinstance(spec, specs.PeriodicSpec):
        return _shape(name, column, table, learn_periodic(spec, x, kind, warnings))
    return _shape(name, column, table, learn_spline(spec, x, kind, warnings))


def _shape(name: str, column: str, table: Table, space: Basis) -> CurveTerm:
    x = table.numbers(column)
    return CurveTerm(name, column, table.types[column], float(x.min()), float(x.max()), space)


def _varying(column: str, table: Table) -> Floats:
    x = table.numbers(column)
    if x.min() == x.max():
        value = written(x[0], table.types[column])
        raise DataError(f"Column {quoted(column)} is {value} in every row, so no curve can follow it.")
    return x


def _require_width(columns: int, name: str) -> None:
    limits.require(columns, limits.MODEL_COLUMNS, f"columns in {quoted(name)}", "Use a lower degree, or fewer knots.")


def _learn_taylor(spec: specs.TaylorSpec, table: Table) -> Taylor:
    count = len(spec.columns)
    _require_width(comb(count + spec.degree, count) - 1, name_of(spec))
    choices = (one for degree in range(spec.degree) for one in combinations_with_replacement(range(count), degree + 1))
    members = [_shape(column, column, table, Transform("linear")) for column in spec.columns]
    return Taylor(name_of(spec), members, [tuple(map(choice.count, range(count))) for choice in choices])


def _learn_smooth(spec: specs.SmoothSpec, table: Table, warnings: list[Notice]) -> Term:
    name, x = name_of(spec), _varying(spec.column, table)
    space = Smooth.on(smooth_knots(table, spec.k, spec.column, warnings)).centred(x)
    shape = _shape(name, spec.column, table, space)
    if spec.by is None:
        return shape
    if spec.by == spec.column or (spec.by not in table.labels and len(table.levels(spec.by)[0]) > _MOST_CODES):
        raise ColumnError(
            f"'by' needs a category, and {quoted(spec.by)} has too many values to be one. For a curve that changes "
            "with a number, use the kind 'tensor'."
        )
    levels = replace(learn_indicators(spec.by, spec.by, None, table), first=0)
    _require_width(len(levels.names) * space.size, name)
    diagonals = [np.outer(row, penalty).ravel() for row in np.eye(len(levels.names)) for penalty in shape.penalties]
    ranges = [
        extreme(x, levels.codes(table), np.arange(len(levels.names))) for extreme in (ndimage.minimum, ndimage.maximum)
    ]
    return SmoothByLevel(name, [levels, shape], nested=True, diagonals=diagonals, ranges=np.array(ranges))


def _learn_tensor(spec: specs.TensorSpec, table: Table, warnings: list[Notice]) -> Product:
    """Each axis penalises the curves along it, summed over the other's knots, as mgcv's `te` does."""
    sizes = (spec.k, spec.k) if isinstance(spec.k, int) else spec.k
    _require_width(prod(sizes) - 1, name_of(spec))
    pairs = list(zip(spec.columns, sizes, strict=True))
    for column in spec.columns:
        _varying(column, table)
    first, second = spaces = [Smooth.on(smooth_knots(table, k, c, warnings)) for c, k in pairs]
    diagonals = np.repeat(first.roughness, second.size)[1:], np.tile(second.roughness, first.size)[1:]
    members = [_shape(column, column, table, space) for column, space in zip(spec.columns, spaces, strict=True)]
    return Product(name_of(spec), members, nested=True, skip=1, diagonals=[d for d in diagonals if d.any()])


def _learn_transform(transform: Transform, x: Floats, column: str) -> Transform:
    values = transform.shown(x)[0]
    undefined = ~(np.abs(values) <= limits.MAGNITUDE)
    if undefined.any():
        needs = {"log": "above 0", "sqrt": "of 0 or more"}.get(transform.kind, "below 230")
        raise DataError(
            f"The kind '{transform.kind}' needs values {needs}, but column {quoted(column)} holds "
            f"{x[undefined][0]:g} and fails that in {counted(int(undefined.sum()), 'row')}. Choose another kind."
        )
    return Transform(transform.kind, float(values[0] + (values - values[0]).mean()))


def learn_indicators(name: str, column: str, baseline: str | float | bool | None, table: Table) -> Indicators:
    levels = [label_of(level) for level in table.levels(column)[0]]
    limits.require(len(levels), limits.LEVELS, f"levels in {quoted(column)}", "Merge some, or leave the column out.")
    if baseline is not None:
        label = label_of(baseline)
        if label not in levels:
            raise BattenError(f"The 'baseline' {quoted(label)} is no level of {quoted(column)}. {hint(label, levels)}")
        levels.insert(0, levels.pop(levels.index(label)))
    return Indicators(name, column, levels)
