"""Tables made by repeating one row."""

from collections.abc import Mapping

import numpy as np

from batten.arrays import Floats
from batten.data.table import Labels, Table, assemble


def spread_out(row: Table, count: int, numbers: Mapping[str, Floats] | None = None) -> Table:
    """One row repeated, with some of its number columns varying."""
    table = row.take(np.zeros(count, np.int64))
    for name, values in (numbers or {}).items():
        table.block[table.slots[name]] = values
    return table


def overlaid(table: Table, row: Table) -> Table:
    """The table with the columns of a one-row table put into every row, or those of a table as long."""
    repeated = row if row.rows == table.rows else spread_out(row, table.rows)
    sources = {name: repeated if name in row.types else table for name in table.types}
    parts: dict[str, Floats | Labels] = {n: s.labels[n] if n in s.labels else s.numbers(n) for n, s in sources.items()}
    return assemble(
        {name: (table.types[name], values) for name, values in parts.items()}, table.rows, times=table.times
    )
