"""Array arithmetic between the filter's passes, in blocks that stay in the cache and are shared among the cores."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from batten.arrays import Floats
from batten.threads import blocks, spread

Answer = TypeVar("Answer")
_BLOCK = 65_536


def by_blocks(function: Callable[[slice], Answer], rows: int) -> list[Answer]:
    return [function(slice(None))] if rows <= _BLOCK else spread(function, blocks(rows, _BLOCK))


def combined(operation: np.ufunc, first: Floats, second: Floats | float, out: Floats | None = None) -> Floats:
    found = np.empty(len(first)) if out is None else out

    def fill(rows: slice) -> None:
        operation(first[rows], second[rows] if isinstance(second, np.ndarray) else second, out=found[rows])

    by_blocks(fill, len(first))
    return found
