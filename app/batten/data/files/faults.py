"""The numbers that loggers and archives write in place of a value."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.data.files.options import ReadOptions
from batten.data.table import Table, label_of
from batten.errors import Notice, counted, quoted

_EITHER_SIGN = [99, 99.9, 99.99, 999, 999.9, 999.99, 6999, 7999, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999]
_EITHER_SIGN += [9999999, 32767, 1e20, 1e30, 9.96921e36, 9.9e37, 3.4028235e38]
_CODES = np.array([*_EITHER_SIGN, *np.negative(_EITHER_SIGN), -888, -8888, -32768, 65535])
_MONEY = re.compile(r"amount|balance|price|cost|debit|credit|payment|betrag|saldo|preis|montant|importe|[$€£]", re.I)
_SHOWN, _FEWEST_OTHERS = 20, 3


@np.errstate(over="ignore")
def _is_code(values: Floats) -> Flags:
    """In single precision, as some files hold them."""
    return np.isin(values.astype(np.float32), _CODES.astype(np.float32))


def _far_codes(values: Floats, proven: Floats) -> Floats:
    """Those that lie ten times the others' range from them. Less will do for a negative code that is long, or has
    decimals, or recurs where no other value has its sign; and for one that another column has `proven`."""
    coded = _is_code(values)
    (codes, counts), others = np.unique(values[coded], return_counts=True), values[~coded & ~np.isnan(values)]
    known = np.isin(codes, proven) & (codes < 0)
    if len(others) < _FEWEST_OTHERS:
        return np.asarray(codes[known])
    low, high, negative = others.min(), others.max(), codes < 0
    opposed, long = np.where(negative, low >= 0, high < 0), codes < -5000
    cases = [known, negative & (codes % 1 != 0), opposed & (long | (counts > 1)), long]
    far = np.maximum(low - codes, codes - high) >= np.select(cases, [0.5, 1.5, 2, 5], 10) * (high - low)
    return np.asarray(codes[far & (opposed | ((np.abs(codes) > 3 * max(-low, high)) & (low < high)))])


def _suspects(table: Table, options: ReadOptions) -> Iterator[str]:
    """Money may well be -999."""
    names = list(table.slots)
    for name in (names[slot] for slot in np.flatnonzero(_is_code(table.extent.low) | _is_code(table.extent.high))):
        own = options.columns.get(name)
        wanted = options.fault_codes if own is None or own.fault_codes is None else own.fault_codes
        if table.types[name] == "number" and (not _MONEY.search(name) if wanted is None else wanted):
            yield name


def blank_faults(table: Table, lines: Ints, options: ReadOptions) -> Iterator[tuple[str, dict[str, Any], Notice]]:
    """Makes them missing in the table's own block. Gives each such column's name, facts and warning."""
    columns = {name: table.numbers(name) for name in _suspects(table, options)}
    proven = np.concatenate([[], *(_far_codes(values, _CODES[:0]) for values in columns.values())])
    for name, values in columns.items():
        if len(codes := _far_codes(values, proven)):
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
