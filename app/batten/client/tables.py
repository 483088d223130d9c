"""A caller's data, in the forms that the API takes."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from batten.client.replies import Refusal

if TYPE_CHECKING:
    from batten.data.table import Table


class _Array(Protocol):
    def __array__(self) -> Any: ...


class _Frame(Protocol):
    """As of pandas or Polars."""

    @property
    def columns(self) -> Iterable[Any]: ...

    def __getitem__(self, name: Any, /) -> Any: ...


Data = str | os.PathLike[str] | Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]] | _Frame | _Array


def as_file(data: Data) -> Path | None:
    """A dataset's id has no dot or slash."""
    if isinstance(data, str):
        return Path(data) if "." in data or Path(data).is_file() or os.sep in data else None
    return Path(data) if isinstance(data, os.PathLike) else None


@contextmanager
def _refusing() -> Iterator[None]:
    """As the server would. The readers of tables take a moment to import, so each is imported when it is needed."""
    from batten.errors import BattenError

    try:
        yield
    except BattenError as error:
        raise Refusal(error.status, error.code, error.detail) from None


@_refusing()
def as_columns(data: Any) -> dict[str, list[Any]]:
    """New rows, which take their meaning from the fit."""
    from batten.data.frames.cells import as_cells

    return as_cells(data)


@_refusing()
def as_parquet(data: Any) -> bytes:
    from batten.data.frames.parquet import to_parquet

    return to_parquet(_table(data))


@_refusing()
def as_data(data: Any, most_cells: int) -> dict[str, list[Any]] | bytes:
    """Inline columns, or Parquet if the table is large or declares what JSON cannot, such as an order."""
    from batten.data.frames.parquet import fits_in_json, to_parquet

    table = _table(data)
    if table.rows and (table.rows * len(table.types) > most_cells or not fits_in_json(table)):
        return to_parquet(table)
    return {name: table.cells(name) for name in table.types}


def _table(data: Any) -> "Table":
    from batten.data.frames.read import read_parts
    from batten.data.frames.shapes import split

    return read_parts(split(data))


def as_json(body: dict[str, Any]) -> bytes:
    def plain(value: Any) -> Any:
        if isinstance(value, date):
            return value.isoformat()
        if not hasattr(value, "tolist"):
            raise TypeError(f"A value of the type {type(value).__name__} cannot be sent.")
        return value.tolist()

    return dumps(body, default=plain).encode()
