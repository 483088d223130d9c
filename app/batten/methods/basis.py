"""`POST basis`"""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from batten import limits
from batten.arrays import Floats
from batten.data.table import Cell, Table, cells
from batten.design.frame.model_frame import complete_rows
from batten.design.frame.new_rows import NewRows, read_new_rows
from batten.design.frame.request import DataRequest
from batten.design.terms.bases import Natural, Pieces
from batten.design.terms.knots import ascending
from batten.design.terms.learn import learn_term
from batten.design.terms.smooths import Periodic
from batten.design.terms.specs import TermSpec, columns_of
from batten.design.terms.term import CurveTerm, Term
from batten.figures.drawn import BasisFunctions
from batten.inference.bands import drawing_grid
from batten.results.curves import BasisMatrix


class BasisRequest(DataRequest):
    x: TermSpec = Field(description="The term, which learns its knots or levels from `data`.")


def term_grid(shapes: Sequence[CurveTerm], table: Table) -> Floats:
    """A drawing grid for terms of one column. It holds their knots, and the point just before any jump."""
    x, kind = ascending(table, shapes[0].column)[1], shapes[0].kind
    step = {"date": 1.0, "datetime": 1e-3}.get(kind)
    also, size = [], 0.0
    for shape in shapes:
        knots = shape.knots if step is None else np.ceil(shape.knots / step) * step
        also.append(knots)
        if isinstance(shape.space, Pieces) and shape.space.continuity < 0:
            also.append(knots - (step or np.maximum(1e-9 * (x[-1] - x[0]), np.spacing(np.abs(knots)))))
        turns = (x[-1] - x[0]) / shape.space.period if isinstance(shape.space, Periodic) else 1
        size = max(size, shape.space.size * turns)
    return drawing_grid(x, kind, size, np.concatenate(also).clip(x[0], x[-1]))


def sketch(term: CurveTerm, grid: Floats) -> BasisFunctions:
    x, knots = cells(grid, term.kind), cells(term.knots, term.kind)
    return BasisFunctions(term.column, x, list(term.names), term.space.shown(grid), knots)


def evaluate(request: BasisRequest, table: Table) -> tuple[BasisMatrix, BasisFunctions | None]:
    names = columns_of(request.x)
    used, rows, warnings, places = complete_rows(table, names)
    term = learn_term(request.x, used, warnings)
    if request.at is None:
        new = NewRows(used, places, table.rows, np.zeros(used.rows))
    else:
        new = read_new_rows(request.at, table.types, names)
        warnings += term.cautions(new.table)
    limits.require(
        new.count * len(term.names), limits.RESULT_CELLS, "cells in the matrix", "Ask for fewer rows in 'at'."
    )
    matrix = np.full((new.count, len(term.names)), np.nan)
    matrix[new.places] = term.basis(new.table).T
    result = BasisMatrix(
        names=list(term.names), knots=[], boundary=[], matrix=matrix.tolist(), rows=rows, warnings=warnings
    )
    if not isinstance(term, CurveTerm):
        return result, None
    result.knots = cells(term.knots, term.kind)
    result.boundary = boundary_of(term)
    return result, sketch(term, term_grid([term], used)) if request.figures else None


def boundary_of(term: Term) -> list[Cell]:
    if isinstance(term, CurveTerm) and isinstance(term.space, Pieces | Natural):
        return cells(np.array(term.space.boundary), term.kind)
    return []
