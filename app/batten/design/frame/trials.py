"""A response that counts the events among each row's trials."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.request import FitRequest
from batten.errors import DataError, quoted

_Request = TypeVar("_Request", bound=FitRequest)


def with_trials(request: _Request, table: Table) -> tuple[_Request, Table]:
    """If the request counts `failures`, the table gains a column of trials."""
    if request.failures is None:
        return request, table
    name, failures = f"{request.y} + {request.failures}", table.numbers(request.failures)
    for row in np.flatnonzero(failures < 0)[:1]:
        raise DataError(
            f"Failures cannot be negative, but {quoted(request.failures)} is {failures[row]:g} in row {row + 1:,}."
        )
    while name in table.types:
        name = f"({name})"
    block = np.vstack([table.block, table.numbers(request.y) + failures])
    return request.with_trials(name), replace(table, types={**table.types, name: "number"}, block=block)


def shares_of_trials(table: Table, y: str, trials: str) -> Floats:
    """Of rows that have some trials."""
    events, tried = table.numbers(y), table.numbers(trials)
    for row in np.flatnonzero((events < 0) | (events > tried))[:1]:
        raise DataError(
            f"With 'trials', {quoted(y)} counts events, from 0 up to {quoted(trials)}. But row "
            f"{table.places(row) + 1:,} has {events[row]:g} of {tried[row]:g}."
        )
    return events / tried


def require_counts(events: Floats, shares: Floats, y: str, trials: str) -> None:
    """Refuses what can be seen only in the column as a whole."""
    if events.max() <= 1 and (events % 1).any():
        raise DataError(
            f"{quoted(y)} holds proportions, but with 'trials' it must count the events. For proportions, give "
            f"{quoted(trials)} as 'weights'."
        )
    if shares.max() == 0 or shares.min() == 1:
        found = "0" if shares.max() == 0 else f"equal to {quoted(trials)}"
        raise DataError(f"{quoted(y)} is {found} in every row used, so there is nothing to fit.")
