"""A caller's data, in the forms that the API takes."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from io import BytesIO
from json import dumps
from pathlib import Path
from typing import Any, Protocol

_ISO = re.compile(r"\d{4}-\d\d-\d\d($|[T ]\d\d)")
# From here on, a double cannot hold every whole number.
_TOO_LONG = 2**53


class _Frame(Protocol):
    """As of pandas or Polars."""

    @property
    def columns(self) -> Iterable[Any]: ...

    def __getitem__(self, name: Any, /) -> Any: ...


Data = str | os.PathLike[str] | Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]] | _Frame


def as_file(data: Data) -> Path | None:
    """A dataset's id has no dot or slash."""
    if isinstance(data, str):
        return Path(data) if "." in data or Path(data).is_file() or os.sep in data else None
    return Path(data) if isinstance(data, os.PathLike) else None


def as_columns(data: Any) -> dict[str, list[Any]]:
    if isinstance(data, Sequence):
        data = {name: [row.get(name) for row in data] for name in dict.fromkeys(name for row in data for name in row)}
    columns = {}
    for name in data if isinstance(data, Mapping) else data.columns:
        values = data[name]
        if isinstance(values, str) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) != 1:
            raise TypeError(f"Column {name!r} must be one list of values. For a single row, give a list of one dict.")
        columns[str(name)] = [_cell(value) for value in values]
    return columns


def _cell(value: Any) -> Any:
    """As JSON holds it. Every library's missing value becomes None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value).__name__ == "NAType" or value != value:
        return None
    if type(value).__name__ == "datetime64":
        return str(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)
    return value.item() if hasattr(value, "item") else float(value) if hasattr(value, "__float__") else value


def as_json(body: dict[str, Any]) -> bytes:
    def plain(value: Any) -> Any:
        if isinstance(value, date):
            return value.isoformat()
        if not hasattr(value, "tolist"):
            raise TypeError(f"A value of the type {type(value).__name__} cannot be sent.")
        return value.tolist()

    return dumps(body, default=plain).encode()


def as_parquet(columns: dict[str, list[Any]]) -> bytes:
    # It takes a moment to import, and only uploads of tables need it.
    import polars as pl

    def typed(name: str, values: list[Any]) -> pl.Series:
        """As the API reads inline columns."""
        given = [value for value in values if value is not None]
        if given and all(isinstance(value, str) and _ISO.match(value) for value in given):
            if all(len(value) == 10 for value in given):
                return pl.Series(name, values).str.to_date("%Y-%m-%d")
            moments = [value and datetime.fromisoformat(value) for value in values]
            return pl.Series(name, [one and one.replace(tzinfo=one.tzinfo or UTC).astimezone(UTC) for one in moments])
        if given and set(map(type, given)) <= {int, float} and max(map(abs, given)) >= _TOO_LONG:
            if all(type(value) is int or (abs(value) < _TOO_LONG and value % 1 == 0) for value in given):
                digits = pl.Series(name, [None if value is None else str(int(value)) for value in values])
                return digits.cast(pl.Decimal(38, 0)) if max(map(abs, given)) < 10**38 else digits
            return pl.Series(name, [None if value is None else float(value) for value in values])
        return pl.Series(name, values, pl.Float64 if float in set(map(type, given)) else None)

    pl.DataFrame([typed(name, values) for name, values in columns.items()]).write_parquet(file := BytesIO())
    return file.getvalue()
