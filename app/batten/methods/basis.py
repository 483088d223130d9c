"""`POST basis`"""

import numpy as np
from pydantic import Field

from batten import limits
from batten.arrays import Floats
from batten.design.bases import Natural, Pieces
from batten.design.specs import TermSpec, columns_of
from batten.design.terms import Shape, learn_term
from batten.methods.bands import drawing_grid
from batten.methods.new_rows import NewRows, read_new_rows
from batten.methods.request import DataRequest
from batten.methods.sample import complete_rows
from batten.results import BasisMatrix, Sketch
from batten.table.model import Table, cells


class BasisRequest(DataRequest):
    x: TermSpec = Field(description="The term, which learns its knots or levels from `data`.")


def term_grid(term: Shape, table: Table) -> Floats:
    """A drawing grid that holds the knots, and the point just before each where the term may jump."""
    knots = term.knots
    if term.kind != "number":
        step = 1.0 if term.kind == "date" else 1e-3
        knots = np.ceil(knots / step) * step
        before = knots - step
    else:
        before = knots - np.maximum(1e-9 * (term.high - term.low), np.spacing(np.abs(knots)))
    broken = isinstance(term.space, Pieces) and term.space.continuity < 0
    also = np.clip(np.concatenate([knots, before]) if broken else knots, term.low, term.high)
    return drawing_grid(np.sort(table.numbers(term.column)), term.kind, term.space.size, also)


def sketch(term: Shape, grid: Floats) -> Sketch:
    x, knots = cells(grid, term.kind), cells(term.knots, term.kind)
    return Sketch(term.column, x, list(term.names), term.space.shown(grid), knots)


def evaluate(request: BasisRequest, table: Table) -> tuple[BasisMatrix, Sketch | None]:
    names = columns_of(request.x)
    used, rows, warnings = complete_rows(table, names)
    term = learn_term(request.x, used, warnings)
    if request.at is None:
        new = NewRows(used, np.flatnonzero(~table.missing(names)), table.rows, np.zeros(used.rows))
    else:
        new = read_new_rows(request.at, table, names)
        warnings += term.cautions(new.table)
    limits.require(
        new.count * len(term.names), limits.RESULT_CELLS, "cells in the matrix", "Ask for fewer rows in 'at'."
    )
    matrix = np.full((new.count, len(term.names)), np.nan)
    matrix[new.places] = term.basis(new.table).T
    result = BasisMatrix(
        names=list(term.names), knots=[], boundary=[], matrix=matrix.tolist(), rows=rows, warnings=warnings
    )
    if not isinstance(term, Shape):
        return result, None
    if isinstance(term.space, Pieces | Natural):
        result.knots, result.boundary = cells(term.knots, term.kind), cells(np.array(term.space.boundary), term.kind)
    return result, sketch(term, term_grid(term, used)) if request.figures else None
