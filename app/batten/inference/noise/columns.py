"""Which of a table's columns the search for noise may read, besides the fit's own."""

from itertools import islice

from batten.data.table import Table
from batten.design.frame.request import FitRequest

MOST_COLUMNS, GLANCE = 500, 2000


def noise_columns(table: Table, request: FitRequest) -> list[str]:
    """Dates, labels, and numbers whose first rows are whole."""
    if "auto" not in (request.noise.subject, request.noise.correlation):
        return []
    used = set(request.columns(table))
    spare = islice((name for name in table.types if name not in used and name not in table.remarks), MOST_COLUMNS)
    return [name for name in spare if table.types[name] != "number" or not (table.numbers(name)[:GLANCE] % 1 > 0).any()]
