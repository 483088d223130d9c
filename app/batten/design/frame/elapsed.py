"""Times of follow-up, as a column gives them or as counted from an origin."""

import numpy as np

from batten.arrays import Floats
from batten.data.table import SECONDS_A_DAY, Table
from batten.errors import ColumnError, quoted

_SECONDS = {"date": SECONDS_A_DAY, "datetime": 1}


def is_dated(table: Table, name: str) -> bool:
    return table.type_of(name) in _SECONDS


def elapsed(table: Table, name: str, origin: str | None, field: str = "y") -> Floats:
    """Dates give days. No date itself gets past here, so none reaches a baseline or a saved model."""
    values, dated = table.numbers(name), is_dated(table, name)
    if origin is None:
        if dated:
            raise ColumnError(
                f"'{field}' needs the time since follow-up began, but {quoted(name)} holds {table.types[name]}s. "
                "Name the column of dates on which it began as 'origin'."
            )
        return values
    zero = table.numbers(origin)
    if dated != is_dated(table, origin):
        raise ColumnError(
            f"{quoted(name)} holds {table.types[name]}s, so it cannot be counted from {quoted(origin)}, which holds "
            f"{table.types[origin]}s. Both must be dates, or both numbers."
        )
    if not dated:
        return np.asarray(values - zero)
    return np.asarray((values * _SECONDS[table.types[name]] - zero * _SECONDS[table.types[origin]]) / SECONDS_A_DAY)


def time_name(table: Table, name: str, origin: str | None) -> str:
    """For an axis."""
    if origin is None:
        return name
    return f"days since {origin}" if is_dated(table, name) else f"{name} - {origin}"
