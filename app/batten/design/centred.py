"""A term's stable basis on the rows that it was learnt from, centred."""

from collections.abc import Sequence

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.terms.products import SmoothByLevel
from batten.design.terms.smooths import Smooth
from batten.design.terms.term import CurveTerm, Term
from batten.errors import DataError, quoted
from batten.solvers.glm.columns import Columns, Dense, join

# With fewer rows than this for each knot, mapping a smooth's powers to its columns costs more than it saves.
ROWS_PER_KNOT = 200


def centred_columns(term: Term, table: Table, centre: Floats | None = None) -> tuple[Columns, Floats]:
    """The columns, and the means that were taken from them unless a `centre` is given."""
    if isinstance(term, CurveTerm) and isinstance(term.space, Smooth) and table.rows >= ROWS_PER_KNOT * len(term.knots):
        spline = term.space.compact(table.numbers(term.column))
        centre = spline.against(np.ones(table.rows)) / table.rows if centre is None else centre
        return spline.less(centre), centre
    block = term.stable_basis(table)
    if not np.abs(block).max(initial=0) <= limits.MAGNITUDE:
        raise DataError(f"The values of {quoted(term.name)} are too large to fit. Rescale its columns.")
    if centre is None:
        centre = np.zeros(len(block)) if isinstance(term, SmoothByLevel) else block.mean(axis=1)
    return Dense(block - centre[:, None]), centre


def beside_lines(parts: Sequence[Columns], lines: Sequence[tuple[Sequence[str], Floats]], table: Table) -> Columns:
    """The intercept, the terms' columns, and then some plain columns less their centres."""
    return join(
        [
            Dense(np.ones((1, table.rows))),
            *parts,
            *(Dense(table.stack(names) - centre[:, None]) for names, centre in lines),
        ]
    )


def model_columns(
    terms: Sequence[Term], centres: Sequence[Floats], lines: Sequence[tuple[Sequence[str], Floats]], table: Table
) -> Columns:
    """The same on other rows, which lie within the range of those that were learnt from."""
    return beside_lines(
        [centred_columns(term, table, centre)[0] for term, centre in zip(terms, centres, strict=True)], lines, table
    )
