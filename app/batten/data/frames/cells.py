"""New rows as the inline columns of a request."""

from typing import Any

from batten.data.frames.read import typed
from batten.data.frames.shapes import split
from batten.data.table import cells

_PLAIN = {str, int, float, bool, type(None)}


def as_cells(data: Any) -> dict[str, list[Any]]:
    """The fit's own types say what they mean, so none need be declared. Lists that JSON holds are left as they are."""
    parts = split(data)
    numbers = iter(() if parts.block is None else parts.block)
    return {
        name: _cells(name, parts.others[name]) if name in parts.others else cells(next(numbers), "number")
        for name in parts.names
    }


def _cells(name: str, values: Any) -> list[Any]:
    if isinstance(values, list | tuple) and set(map(type, values)) <= _PLAIN:
        return [None if value != value else value for value in values]
    return list(typed(name, values, {}).cells())
