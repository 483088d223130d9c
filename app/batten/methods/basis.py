"""`POST basis`"""

from typing import Annotated

import numpy as np
from pydantic import Field

from batten import limits
from batten.data.table import Table, cells
from batten.design.frame.complete_rows import complete_rows
from batten.design.frame.new_rows import NewRows, read_new_rows
from batten.design.frame.request import DataRequest
from batten.design.terms.curve import CurveTerm
from batten.design.terms.specs import TermSpec, as_spec, columns_of
from batten.design.terms.term import Term
from batten.errors import Notice
from batten.figures.curves import basis_figure
from batten.figures.drawn import time_letters
from batten.figures.times import with_times
from batten.inference.grids import term_grid
from batten.results.common import UNCHECKED, Cells, Figure, Result, Rows, Values, optional


class BasisRequest(DataRequest):
    x: TermSpec = Field(description="The term, which learns its knots or levels from `data`.")


class BasisMatrix(Result):
    names: list[str]
    knots: Cells = Field(description="Interior knots; all of them for a smooth or periodic term.")
    boundary: Cells = Field(description="The two boundary knots of a spline; otherwise empty.")
    matrix: Annotated[list[Values], UNCHECKED] = Field(description="One list per row, without the intercept.")
    rows: Rows
    warnings: list[Notice]
    figures: dict[str, Figure] | None = optional()


def basis_matrix(request: BasisRequest, table: Table) -> BasisMatrix:
    names = columns_of(request.x)
    used, rows, warnings, places = complete_rows(table, names)
    term = as_spec(request.x).learn(used, warnings)
    if request.at is None:
        new = NewRows(used, places, table.rows, np.zeros(used.rows))
    else:
        new = read_new_rows(request.at, table.types, names, times=table.times)
        warnings += term.cautions(new.table)
    limits.require(
        new.count * len(term.names), limits.RESULT_CELLS, "cells in the matrix", "Ask for fewer rows in 'at'."
    )
    matrix = np.full((new.count, len(term.names)), np.nan)
    matrix[new.places] = term.basis(new.table).T
    result = BasisMatrix(
        names=list(term.names), knots=[], boundary=[], matrix=matrix.tolist(), rows=rows, warnings=warnings
    )
    if isinstance(term, CurveTerm):
        result.knots, result.boundary = cells(term.knots, term.kind), term.boundary
    result.figures = basis_figures(term, used) if request.figures else None
    return result


def basis_figures(term: Term, table: Table) -> dict[str, Figure]:
    if not isinstance(term, CurveTerm):
        return {}
    return {"basis": with_times(basis_figure(term, term_grid([term], table)), time_letters(table, term.column))}
