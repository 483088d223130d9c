"""Requests whose response, weights and the like come as arrays beside the data."""

from collections.abc import Iterator, Mapping
from typing import Any

from batten import limits
from batten.data.table import Table
from batten.errors import BattenError
from batten.estimators.given import Data, GivenTable, given_table
from batten.methods import BY_NAME

_MAY_BE_ARRAYS = "y", "weights", "trials", "offset", "status", "start"
_NAME_COLUMNS = *_MAY_BE_ARRAYS, "origin", "strata", "by", "noise", "cv"
_FEWEST_FOR_A_CURVE = 10


def with_arrays(
    method: str, data: Data, fields: Mapping[str, Any], read: Mapping[str, Any] | None = None
) -> tuple[GivenTable, dict[str, Any]]:
    """The table that has those too, and fields that name them. Beside an array `y`, `x` is by default all the data."""
    arrays = {role: one for role in _MAY_BE_ARRAYS if not isinstance(one := fields.get(role), str | None)}
    given = given_table(data, read=read, arrays=arrays)
    named = {**fields, **given.roles}
    if "y" in arrays and method in BY_NAME and named.get("x") is None and named.get("formula") is None:
        named["x"] = _every_column(method, given.table, named)
    return given, named


def _every_column(method: str, table: Table, fields: Mapping[str, Any]) -> Any:
    taken = {name for role in _NAME_COLUMNS for name in _columns_named(fields.get(role))}
    names = [name for name in table.types if name not in taken]
    most = limits.TERMS if method == "additive" else 1 if method.endswith("-spline") else len(names)
    if len(names) > most:
        raise BattenError(
            f"The method {method} takes {'one column' if most == 1 else f'up to {most} columns'}, and X has "
            f"{len(names):,}. Name what to use as 'x', or choose the method {'additive' if most == 1 else 'path'}."
        )
    if method == "additive":
        return [{"kind": "smooth", "column": name} if _may_bend(table, name) else name for name in names]
    if not BY_NAME[method].request.model_fields["x"].is_required() and set(names).issubset(table.usable):
        # The method's own default is the same, and may be longer than a request's list.
        return None
    return names


def _columns_named(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [name for key in ("subject", "column", "group") for name in _columns_named(value.get(key))]
    yield from (one for one in (value if isinstance(value, list | tuple) else [value]) if isinstance(one, str))


def _may_bend(table: Table, name: str) -> bool:
    return name in table.slots and len(table.levels(name)[0]) >= _FEWEST_FOR_A_CURVE
