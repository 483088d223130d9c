"""Parts of a reply as the columns of one table, whether or not it has groups."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from batten.data.table import Cell, ColumnType

Reply = dict[str, Any]
Columns = dict[str, list[Any]]


def fits_of(reply: Reply) -> list[tuple[Cell, Reply]]:
    """Each group that has a fit, with its level. A reply with no groups is one fit."""
    if "groups" not in reply or "family" in reply:
        return [(None, reply)]
    return [(one["level"], own) for one in reply["groups"] if (own := one.get("fit") or one.get("summary"))]


def length(columns: Columns) -> int:
    return max(map(len, columns.values()), default=0)


def stacked(parts: Sequence[Columns]) -> Columns:
    """A column that a part lacks is null there."""
    sizes = list(map(length, parts))
    names = dict.fromkeys(name for part in parts for name in part)
    return {
        name: [cell for part, size in zip(parts, sizes, strict=True) for cell in part.get(name, [None] * size)]
        for name in names
    }


def of_rows(rows: Iterable[Mapping[str, Any]], always: Sequence[str] = ()) -> Columns:
    """The columns that are `always` there come first."""
    rows = list(rows)
    names = dict.fromkeys([*always, *(name for row in rows for name in row)])
    return {name: [row.get(name) for row in rows] for name in names}


def flat(part: Mapping[str, Any] | None, prefix: str) -> dict[str, Any]:
    return {f"{prefix}_{name}": value for name, value in (part or {}).items()}


def led_by(name: str, values: list[Any], columns: Columns) -> Columns:
    """A user's column may be called `mean`, and gives way."""
    while name in columns:
        name += "_"
    return {name: values} | columns


def typed(cells: Sequence[Any], kind: ColumnType | None) -> list[Any]:
    """A reply writes dates as text."""
    if kind not in ("date", "datetime"):
        return list(cells)
    whole = kind == "date" and all(cell is None or len(cell) == 10 for cell in cells)
    try:
        return [cell and (date if whole else datetime).fromisoformat(cell) for cell in cells]
    except ValueError:
        return list(cells)


def by_group(reply: Reply, read: Callable[[Reply], Columns], by: str | None, kind: ColumnType | None) -> Columns:
    """With the column `by` in front."""
    parts = [(level, read(fit)) for level, fit in fits_of(reply)]
    columns = stacked([part for _, part in parts])
    levels = [level for level, part in parts for _ in range(length(part))]
    return columns if by is None else led_by(by, typed(levels, kind), columns)
