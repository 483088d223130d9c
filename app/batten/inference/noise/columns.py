"""Which of a table's columns the search for noise may read, besides the fit's own."""

from itertools import islice

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.design.frame.request import FitRequest

MOST_COLUMNS, GLANCE = 500, 2000
# Of a table in blocks, no more than these are read.
SPARE_COLUMNS = 12


def noise_columns(table: Table, request: FitRequest) -> list[str]:
    """Dates, labels, and numbers whose first rows are whole."""
    if "auto" not in (request.noise.subject, request.noise.correlation):
        return []
    used = set(request.columns(table))
    if isinstance(table, BlockTable):
        table = table.read(0, list(islice(table.types, MOST_COLUMNS)))
    spare = islice((name for name in table.types if name not in used and name not in table.remarks), MOST_COLUMNS)
    return [name for name in spare if table.types[name] != "number" or not (table.numbers(name)[:GLANCE] % 1 > 0).any()]
