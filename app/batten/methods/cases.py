"""A table of frequencies as its cases. A fold that took a whole cell would leave that cell's twins to contradict it."""

from typing import NamedTuple

import numpy as np

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.design.frame.model_frame import model_frame
from batten.design.frame.request import FitRequest
from batten.errors import Notice
from batten.inference.noise.survey import is_frequency_table
from batten.results.common import Rows

_MOST_ROWS, _MOST_CELLS = 20_000, 1_000_000


class Cases(NamedTuple):
    """`rows` and `dropped` are about the table as it was given."""

    table: Table
    rows: Rows
    dropped: list[Notice]


def as_cases(request: FitRequest, table: Table) -> Cases | None:
    """Where the cases are too many, each cell is cut into equal pieces instead."""
    wanted = request.deals_folds and request.family.labelled and request.trials is None and not request.noise.plain
    if not wanted or request.weights is None or isinstance(table, BlockTable):
        return None
    most = min(_MOST_ROWS, _MOST_CELLS // len(table.types)) // max(table.rows, 1)
    if most < 2 or not is_frequency_table(frame := model_frame(table, request), request):
        return None
    kept, counts = np.arange(table.rows) if frame.source is None else frame.source[1], frame.likelihood.w
    pieces = np.minimum(counts, most).astype(np.int64)
    # A column that numbers the cells would pass for their subject.
    used = set(request.columns(table))
    names = [name for name in table.types if name in used or 2 * len(table.levels(name)[0]) <= table.rows]
    cases = table.take(np.repeat(kept, pieces), names)
    places = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    cases.block[cases.slots[request.weights]] = (np.repeat(counts, pieces) + places) // np.repeat(pieces, pieces)
    return Cases(cases, frame.rows, [one for one in frame.warnings if one.code == "rows-dropped"])
