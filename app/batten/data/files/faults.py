"""The numbers that loggers and archives write in place of a value."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.files.options import ReadOptions
from batten.data.table import Table, label_of
from batten.errors import Notice, counted, quoted

_EITHER_SIGN = [999, 999.9, 999.99, 6999, 7999, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999, 9999999, 32767]
_EITHER_SIGN += [1e20, 1e30, 9.96921e36, 9.9e37, 3.4028235e38]
_CODES = np.array([*_EITHER_SIGN, *np.negative(_EITHER_SIGN), -99, -99.9, -99.99, -888, -8888, -32768, 65535])
_SHOWN, _FEWEST_OTHERS = 20, 3


def _is_code(values: Floats) -> Flags:
    """In single precision, as some files hold them."""
    return np.isin(values.astype(np.float32), _CODES.astype(np.float32))


def _far_codes(values: Floats) -> Floats:
    """Those that lie ten times the others' range from them. Less will do where no other value has their sign, or for
    a long negative code."""
    coded = _is_code(values)
    codes, others = np.unique(values[coded]), values[~coded & ~np.isnan(values)]
    if len(others) < _FEWEST_OTHERS:
        return codes[:0]
    low, high = others.min(), others.max()
    opposed = np.where(codes < 0, low >= 0, high < 0)
    far = np.maximum(low - codes, codes - high) >= np.where(opposed, 2, np.where(codes < -5000, 5, 10)) * (high - low)
    return np.asarray(codes[far & (opposed | ((np.abs(codes) > 3 * max(-low, high)) & (low < high)))])


def blank_faults(table: Table, lines: Ints, options: ReadOptions) -> Iterator[tuple[str, dict[str, Any], Notice]]:
    """Makes them missing in the table's own block. Gives each such column's name, facts and warning."""
    names = list(table.slots)
    with np.errstate(over="ignore"):
        suspects = np.flatnonzero(_is_code(table.extent.low) | _is_code(table.extent.high)).tolist()
        for name in (names[slot] for slot in suspects if table.types[names[slot]] == "number"):
            own, values = options.columns.get(name), table.numbers(name)
            wanted = options.fault_codes if own is None or own.fault_codes is None else own.fault_codes
            if wanted is False or not len(codes := _far_codes(values)):
                continue
            rows = np.flatnonzero(np.isin(values, codes))
            cells = [{"line": int(lines[row]), "text": f"{values[row]:.7g}"} for row in rows[:_SHOWN]]
            values[rows] = np.nan
            message = (
                f"Column {quoted(name)} has {' or '.join(label_of(float(f'{code:.7g}')) for code in codes)} in "
                f"{counted(len(rows), 'cell')}, far from all its other values. That was taken for a fault code, and is "
                "missing. To keep it, set 'fault_codes' to false."
            )
            facts = {"faults": {"codes": codes.tolist(), "count": len(rows), "cells": cells}}
            yield name, facts, Notice(code="fault-codes", message=message)
