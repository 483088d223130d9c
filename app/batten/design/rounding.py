"""Columns that vary only by rounding, such as a sum of shares. They are constants."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from batten.data.table import Table

# Sixteen units in the last place. Timestamps a millisecond apart differ by over a hundred times as much.
_ROUNDING = 16 * float(np.finfo(np.float64).eps)


def varies(low: Any, high: Any) -> Any:
    """Whether values from `low` to `high` really differ. Whole numbers that a double holds exactly, such as long
    identifiers, always do."""
    size = np.maximum(np.abs(low), np.abs(high))
    exact = (low == np.floor(low)) & (high == np.floor(high)) & (size < 2**53)
    return high - low > np.where(exact, 0, _ROUNDING * size)


def steadied(table: Table, names: Sequence[str]) -> Table:
    """With those of these columns made exactly constant, so that every method knows them for that."""
    low, high = table.extent.low, table.extent.high
    blurred = (low < high) & ~varies(low, high)
    slots = [table.slots[name] for name in names if name in table.slots] if blurred.any() else []
    if not (slots := [slot for slot in slots if blurred[slot]]):
        return table
    block = table.block.copy()
    block[slots] = np.median(block[slots], axis=1, keepdims=True)
    return replace(table, block=block)
