"""Rounding: columns that vary only by it, such as a sum of shares, and ranges that it keeps from being a row's."""

import math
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
    block[slots] = np.nanmedian(block[slots], axis=1, keepdims=True)
    return replace(table, block=block)


def round_step(low: float, high: float) -> float:
    """1, 2 or 5 times a power of ten: the largest within a tenth of the range."""
    tenth = max(high / 10 - low / 10, _ROUNDING * max(-low, high) * 16) if low < high else abs(low) / 10 or 1.0
    tenth = max(tenth, 1e-300)
    power = 10.0 ** math.floor(math.log10(tenth))
    return power * (5 if tenth >= 5 * power else 2 if tenth >= 2 * power else 1)


def to_step(count: int, step: float) -> float:
    """That many steps, without the stray last digits of 3 × 0.1."""
    return round(count * step, 1 - math.floor(math.log10(step)))


def rounded_ends(low: float, high: float) -> tuple[float, float]:
    """Round numbers just outside a range. Neither is an end of it, even where that is round already."""
    step = round_step(low, high)
    first, last = math.floor(low / step - 1e-9), math.ceil(high / step + 1e-9)
    start, end = to_step(first, step), to_step(last, step)
    return start if start < low else to_step(first - 1, step), end if end > high else to_step(last + 1, step)


def rounded_range(low: float, high: float) -> tuple[float, float]:
    """The same, but a constant stays one."""
    return rounded_ends(low, high) if low < high else (low, high)
