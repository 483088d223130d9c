"""A caller's data as a table."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from batten.complaints import checked
from batten.data.files.options import Conventions, ReadOptions
from batten.data.files.reader import FileReader
from batten.data.frames.cells import as_cells
from batten.data.frames.read import read_parts, typed
from batten.data.frames.shapes import Parts, own_name, require_one_index, split
from batten.data.table import ColumnType, Table
from batten.errors import BattenError, Notice, counted, quoted
from batten.estimators.kind import Frame, Kind
from batten.settings import Allowance

__all__ = ["Data", "Frame", "GivenTable", "Kind", "given_table", "inline"]

Data = Any


@dataclass(frozen=True)
class GivenTable:
    """`roles` has the column that each array became, by its field of the request, such as `y`. `width` is that of data
    whose columns are known only by their places."""

    table: Table
    kind: Kind
    name: str | None = None
    conventions: Conventions | None = None
    warnings: list[Notice] = field(default_factory=list)
    roles: Mapping[str, str] = field(default_factory=dict)
    width: int | None = None

    def require_width(self, fitted: int | None) -> None:
        """A column too many would shift the others unnoticed."""
        if None not in (self.width, fitted) and self.width != fitted:
            raise BattenError(f"The new rows have {counted(self.width or 0, 'column')}, and the fit's X had {fitted}.")


def given_table(
    data: Data,
    y: Any = None,
    read: Mapping[str, Any] | None = None,
    *,
    arrays: Mapping[str, Any] | None = None,
    fitted: Mapping[str, ColumnType] | None = None,
) -> GivenTable:
    """`y` is an array of the response, if that is not among the columns, and `arrays` are those of other fields, such
    as `weights`. `read` says how to read a file. New rows are read by the types that were `fitted`."""
    arrays = {**({} if y is None else {"y": y}), **(arrays or {})}
    if isinstance(data, str | os.PathLike):
        for role in arrays:
            raise BattenError(f"With a file, '{role}' is the name of one of its columns.")
        found = FileReader(Allowance()).read(Path(data), options := checked(ReadOptions, dict(read or {})))
        return GivenTable(found.table, Kind(), Path(data).name, Conventions.of(found.format, options), found.warnings)
    if read:
        raise BattenError("'read' says how to read a file, and this data is none. Leave it out.")
    require_one_index({"the data": data, **{f"'{role}'": one for role, one in arrays.items()}})
    parts, roles, warnings = split(data), dict[str, str](), list[Notice]()
    width = len(parts.names) if isinstance(data, np.ndarray) and not data.dtype.names else None
    for role, values in arrays.items():
        name, values = _one_column(role, values)
        if name in parts.names and role == "y":
            parts = _without(parts, name)
            message = f"Left out the data's own column {quoted(name)}, since the response has that name."
            warnings.append(Notice(code="column-left-out", message=message))
        roles[role] = name = _unused(name or role, parts.names)
        parts = Parts([*parts.names, name], parts.others | {name: typed(name, values, fitted)}, parts.block)
    return GivenTable(read_parts(parts, fitted), Kind.of(data, y), warnings=warnings, roles=roles, width=width)


def inline(data: Data) -> dict[str, list[Any]]:
    """As a request's `at` holds it."""
    if isinstance(data, str | os.PathLike):
        raise BattenError("'at' takes a data frame, a dict of columns or a list of rows. For a file, use predict.")
    return as_cells(data)


def _one_column(role: str, values: Any) -> tuple[str | None, Any]:
    if isinstance(values, str) or np.isscalar(values):
        raise BattenError(f"Here '{role}' is an array, with a value for each row. To name a column, write {role}=name.")
    if len((parts := split(values)).names) != 1:
        raise BattenError(f"'{role}' must be one column of values, and this has {len(parts.names):,}.")
    (name,) = parts.names
    own = name if isinstance(next(iter(getattr(values, "columns", ())), None), str) else own_name(values)
    return own, parts.others[name] if parts.block is None or parts.others else parts.block[0]


def _without(parts: Parts, name: str) -> Parts:
    block = parts.block
    if block is not None and name not in parts.others:
        block = block[[one != name for one in parts.names if one not in parts.others]]
    others = {one: values for one, values in parts.others.items() if one != name}
    return Parts([one for one in parts.names if one != name], others, block)


def _unused(name: str, taken: list[str]) -> str:
    return _unused(f"{name}_", taken) if name in taken else name
