"""Estimates of the memory that a fit adds to its table's, made before it starts.

They are in bytes, for `n` of a table's rows, and err on the high side. A test holds them to measured peaks.
"""

from collections.abc import Sequence
from math import comb, prod
from typing import cast

import numpy as np

from batten import limits
from batten.data.table import Table
from batten.design.centred import ROWS_PER_KNOT
from batten.design.frame.request import FitRequest
from batten.design.terms import specs
from batten.design.terms.specs import TermSpec
from batten.methods.additive.conditioning import TermsRequest
from batten.methods.predictors import ListRequest
from batten.threads import CORES


def _levels(column: str, table: Table) -> int:
    count = len(table.labels[column].levels if column in table.labels else table.levels(column)[0])
    return min(count, limits.LEVELS)


def width(spec: TermSpec, table: Table) -> int:
    """About how many columns a term has."""
    if isinstance(spec, str):
        return _levels(spec, table) if spec in table.labels else 1
    if isinstance(spec, specs.CategorySpec):
        return _levels(spec.column, table)
    if isinstance(spec, specs.SmoothSpec):
        size = spec.k * (1 if spec.by is None else _levels(spec.by, table))
    elif isinstance(spec, specs.TensorSpec):
        size = spec.k**2 if isinstance(spec.k, int) else prod(spec.k)
    elif isinstance(spec, specs.TaylorSpec):
        size = comb(len(spec.columns) + spec.degree, spec.degree)
    elif isinstance(spec, specs.InteractionSpec):
        size = prod(width(member, table) for member in spec.terms)
    elif isinstance(spec, specs.KnottedSpec):
        degree = getattr(spec, "degree", 1)
        each = 1 if (continuity := getattr(spec, "continuity", None)) is None else degree - continuity
        size = spec.df or degree + each * len(spec.knots or range(3))
    else:
        size = getattr(spec, "degree", 1)
    # A wider term is refused in its own words, before it takes any memory.
    return min(size, limits.MODEL_COLUMNS)


def _is_plain(terms: Sequence[TermSpec], table: Table) -> bool:
    """There may be 20,000 of them, so they are looked at by the set and not one by one."""
    return set(map(type, terms)) == {str} and all(map(table.slots.__contains__, terms))


def _width(terms: Sequence[TermSpec], table: Table) -> int:
    return len(terms) if _is_plain(terms, table) else sum(width(spec, table) for spec in terms)


def smoothing_spline(request: FitRequest, table: Table, n: int) -> float:
    return n * (280 if request.family == "gaussian" else 400)


def additive(request: TermsRequest, table: Table, n: int) -> float:
    p = min(_width(request.specs, table), limits.MODEL_COLUMNS)
    # A plain smooth on many rows is held as 12 bytes a row, unless selection may leave no penalised term.
    smooths = [
        one
        for one in request.specs
        if isinstance(one, specs.SmoothSpec) and one.by is None and n >= ROWS_PER_KNOT * one.k
    ]
    dense = p if getattr(request, "stepwise", None) else max(p - sum(one.k for one in smooths), 0) + 2 * len(smooths)
    return n * (56 * dense + 300) + 8 * p * p * (12 + 3 * len(request.specs))


def _is_view(terms: Sequence[TermSpec], table: Table) -> bool:
    """Whether the design is a part of the table as it lies."""
    whole = _is_plain(terms, table) and not table.extent.missing.any()
    return whole and bool((np.diff(table.slots_of(cast(list[str], terms))) == 1).all())


def path(request: ListRequest, table: Table, n: int) -> float:
    terms = request.terms(table)
    p, rule = _width(terms, table), getattr(request, "select", None) or ""
    side, on_rows = min(p, n, limits.DESIGN_RANK), request.family != "gaussian" or p > n
    validates = request.cv is not None or rule.startswith("cv") or (2 * p > n and not rule)
    resamples = validates or getattr(request, "stability", None) is not None
    knotted = any(not isinstance(spec, str) for spec in request.x or ())
    copies = (
        3 * (request.weights is not None or not _is_view(terms, table))
        + 2 * on_rows
        + 3 * CORES * (resamples and (on_rows or knotted))
    )
    return (
        8 * n * p * copies
        + (300 if on_rows else 120) * n
        + 8 * side**2 * (8 + resamples * (10 + 4 * CORES))
        + 3_000 * p
    )


def subset(request: ListRequest, table: Table, n: int) -> float:
    p, validates = _width(request.terms(table), table), getattr(request, "validates", False)
    return (48 * n * p + 200 * n) * (1 + validates * CORES) + 32 * min(p, limits.SEARCH_COLUMNS) ** 3


def mars(request: ListRequest, table: Table, n: int) -> float:
    size = getattr(request, "max_size", None) or 100
    return n * (48 * _width(request.terms(table), table) + 24 * min(size, n) + 200)


def trees(request: ListRequest, table: Table, n: int) -> float:
    return n * (
        (32 + 16 * CORES) * _width(request.terms(table), table) + 300 + 200 * CORES + 32 * (request.folding.folds or 10)
    )
