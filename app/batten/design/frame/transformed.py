"""A response that is a function of a column, named as `log(wage)`. A column of that very name comes first."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.data.where import Clause, columns_tested, meeting
from batten.errors import DataError, quoted

TRANSFORMS = {"log": np.log, "sqrt": np.sqrt, "exp": np.exp}
_CALL = re.compile(rf"({'|'.join(TRANSFORMS)})\((.+)\)", re.DOTALL)


def as_call(y: str) -> tuple[str, str] | None:
    """The function, and the column."""
    return (found[1], found[2]) if (found := _CALL.fullmatch(y)) else None


def source_of_response(y: str, table: Table) -> str:
    call = as_call(y)
    return call[1] if call and y not in table.types and call[1] in table.types else y


@np.errstate(all="ignore")
def with_transformed(table: Table, y: str, where: Sequence[Clause], used: Collection[str]) -> Table:
    """The table with `y` as a column. It takes the place of its source unless that is `used`, since the search for
    noise would find the rows of one value alike."""
    if (source := source_of_response(y, table)) == y:
        return table
    if isinstance(table, BlockTable):
        raise DataError(f"An imported table needs {quoted(y)} as a column of its own.")
    given = table.numbers(source)
    values = TRANSFORMS[y.partition("(")[0]](given)
    for row in np.flatnonzero(meeting(table, where) & np.isfinite(given) & ~np.isfinite(values))[:1]:
        raise DataError(f"{quoted(y)} is no number in row {row + 1:,}, where {quoted(source)} is {given[row]:g}.")
    values[~np.isfinite(values)], keep = np.nan, source in {*used, *columns_tested(where)}
    rest = table if keep else table.take(np.arange(table.rows), [name for name in table.types if name != source])
    return replace(rest, types={**rest.types, y: "number"}, block=np.vstack([rest.block, values]))
