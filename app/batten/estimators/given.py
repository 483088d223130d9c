"""A caller's data as a table, and answers as frames of the caller's kind."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from batten.client.tables import as_columns
from batten.complaints import checked
from batten.data.files.options import Conventions, ReadOptions
from batten.data.files.reader import FileReader
from batten.data.inline import read_inline
from batten.data.table import Table
from batten.errors import Notice
from batten.settings import Allowance

Data = Any
Frame = Any


@dataclass(frozen=True)
class Kind:
    """Of the caller's data."""

    def frame(self, columns: Mapping[str, Sequence[Any]], rows: bool = False) -> Frame:
        """With `rows` it has one for each of the caller's, and takes any index that those had."""
        return pl.DataFrame(dict(columns), strict=False)


@dataclass(frozen=True)
class GivenTable:
    table: Table
    kind: Kind
    name: str | None = None
    conventions: Conventions | None = None
    warnings: list[Notice] = field(default_factory=list)


def given_table(data: Data, y: Any = None, read: Mapping[str, Any] | None = None) -> GivenTable:
    """`y` is an array of the response, if that is not among the columns. `read` says how to read a file."""
    if isinstance(data, str | os.PathLike):
        found = FileReader(Allowance()).read(Path(data), options := checked(ReadOptions, dict(read or {})))
        return GivenTable(found.table, Kind(), Path(data).name, Conventions.of(found.format, options), found.warnings)
    columns = as_columns(data) if y is None else as_columns(data) | as_columns({"y": y})
    return GivenTable(read_inline(columns, "data"), Kind())


def inline(data: Data) -> dict[str, list[Any]]:
    """As a request's `at` holds it."""
    return as_columns(data)
