"""From a caller's columns to a table that shares no memory with them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from batten import limits
from batten.data.frames.column import Categories, GivenColumn
from batten.data.frames.shapes import Parts
from batten.data.frames.values import decoded, read_values
from batten.data.table import ColumnType, Labels, Table
from batten.errors import BattenError, counted, quoted


def read_parts(parts: Parts, fitted: Mapping[str, ColumnType] | None = None) -> Table:
    """New rows take their meaning from the `fitted` types: a category is just its values, and strings stay strings
    unless the fit had dates."""
    limits.require(len(parts.names), limits.COLUMNS, "columns", "Give fewer.")
    if not parts.names:
        raise BattenError("The data holds no columns.")
    columns = {name: typed(name, values, fitted) for name, values in parts.others.items()}
    rows = _common_length(parts, columns)
    types: dict[str, ColumnType] = {name: columns[name].type if name in columns else "number" for name in parts.names}
    labels = {name: one.values for name, one in columns.items() if isinstance(one.values, Labels)}
    numbers = [name for name in parts.names if name not in labels]
    if (block := parts.block) is None or len(block) < len(numbers):
        block = np.empty((len(numbers), rows))
        plain = iter(() if parts.block is None else parts.block)
        for slot, name in enumerate(numbers):
            block[slot] = np.asarray(columns[name].values) if name in columns else next(plain)
    remarks = {name: one.remark for name, one in columns.items() if one.remark}
    return Table(types, block, labels, remarks, times=frozenset(name for name, one in columns.items() if one.timed))


def typed(name: str, values: Any, fitted: Mapping[str, ColumnType] | None = None) -> GivenColumn:
    found = values if isinstance(values, GivenColumn) else read_values(name, values)
    if fitted is None:
        return found.column() if isinstance(found, Categories) else found.with_dates()
    return decoded(found).with_dates() if fitted.get(name) in ("date", "datetime") else decoded(found)


def _common_length(parts: Parts, columns: Mapping[str, GivenColumn]) -> int:
    first = parts.names[0]
    rows = columns[first].rows if parts.block is None else parts.block.shape[1]
    for name in (name for name, one in columns.items() if one.rows != rows):
        raise BattenError(
            f"Column {quoted(name)} has {counted(columns[name].rows, 'value')} and {quoted(first)} has {rows:,}. "
            "Give every column the same length."
        )
    return rows
