"""A sensible first fit for a table that nobody has described."""

import re
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from batten.data.describe import FEW, Column
from batten.data.table import Table
from batten.errors import DataError
from batten.families import FAMILIES, FOR_NUMBERS, FOR_TWO_VALUES
from batten.server.service.examples import Suggestion
from batten.spec import Spec

_RESPONSE = re.compile(
    r"y|target|response|outcome|result|label|class|diagnosis|salary|wage|price|sales|yield|counts?", re.I
)
_AXIS = re.compile(r"x|t|(time|year|month|week|day|hour|age|dose|date)s?([ _(].*)?", re.I)
_BOOKKEEPING = re.compile(r"(.*[ _.])?id|index|rows?|row_?names?|unnamed.*|folds?|w|weights|train", re.I)
_PATH_FROM = 8
_SAMPLE = 20_000
_CV_CELLS = 2_000_000


if TYPE_CHECKING:
    _Kind = str
else:
    _Kind = Literal[FOR_NUMBERS.name, FOR_TWO_VALUES.name]


class SuggestionQuery(Spec):
    """What is settled already. The suggestion fills in the rest."""

    y: str | None = Field(None, description="The response.")
    family: _Kind | None = Field(
        None, description="Without `y`: whether to look for a measurement or for a column of two values."
    )
    method: Literal["smoothing-spline", "path"] | None = Field(None, description="A curve needs a number or date as x.")

    def met_by(self, suggestion: Suggestion) -> bool:
        own = {"method": suggestion.method, "family": FOR_NUMBERS.name} | suggestion.request
        return all(own[name] == value for name, value in self.model_dump(exclude_none=True).items())

    def responses(self, usable: list[Column], columns: list[Column]) -> list[Column]:
        if self.y is not None:
            return [c for c in columns if c["name"] == self.y]
        return [c for c in usable if self.family is None or (c.get("distinct") == 2) == FAMILIES[self.family].binary]


def suggest(dataset_id: str, columns: list[Column], table: Table, asked: SuggestionQuery) -> Suggestion:
    if asked.y is not None:
        table.type_of(asked.y)
    varied = [
        c for c in columns if c.get("distinct", FEW) > 1 and c["type"] != "text" and 2 * c["missing"] <= table.rows
    ]
    for usable in [c for c in varied if not _BOOKKEEPING.fullmatch(c["name"])], varied:
        y = _response(asked.responses(usable, columns))
        others = [c for c in usable if c is not y]
        if y is not None and others:
            break
    else:
        kind = asked.family and ("two values, such as yes and no," if FAMILIES[asked.family].binary else "numbers")
        kind = kind or "numbers or two labels"
        raise DataError(f"A fit needs a column of {kind} to explain, and another column to explain it by.")
    request: dict[str, Any] = {"data": dataset_id, "y": y["name"]}
    if y.get("distinct") == 2:
        request["family"] = FOR_TWO_VALUES.name
    axes = [c for c in others if c["type"] != "category" and c.get("distinct", FEW) > 2]
    terms = [c for c in others if c["type"] in ("number", "category")]
    wide = len(others) >= _PATH_FROM and not any(map(_is_dated, axes))
    if not axes or (wide if asked.method is None else asked.method == "path" and terms):
        request["x"] = [c["name"] for c in terms or others]
        if len(others) * table.rows <= _CV_CELLS:
            request["cv"] = {}
        return Suggestion(method="path", request=request)
    x = _axis(axes, y, table)
    # A response that was picked only for its place gives way if it would show nothing but noise.
    noise = _noise(table)
    by_place = asked.y is None and "distinct" not in y and not _RESPONSE.fullmatch(y["name"])
    if by_place and _explained(table, x, y["name"]) < noise:
        rivals = [c["name"] for c in axes if c["name"] != x and not _is_axis(c)]
        request["y"] = next((name for name in reversed(rivals) if _explained(table, x, name) > noise), y["name"])
    return Suggestion(method="smoothing-spline", request=request | {"x": x})


def _is_dated(column: Column) -> bool:
    return column["type"] in ("date", "datetime") or "shown_as" in column


def _is_axis(column: Column) -> bool:
    """Whether it is no measurement, by its type or its name."""
    return column["type"] == "category" or _is_dated(column) or bool(_AXIS.fullmatch(column["name"]))


def _response(columns: list[Column]) -> Column | None:
    """By its name if that tells; else the last column if it has two values; else the last measurement."""
    possible = [c for c in columns if c["type"] == "number" or (c["type"] == "category" and c["distinct"] == 2)]
    named = [c for c in possible if _RESPONSE.fullmatch(c["name"])]
    # A time at the end of a row is more likely a result than a clock's reading.
    timed = [c for c in possible[-1:] if c is columns[-1] and "shown_as" in c and not _AXIS.fullmatch(c["name"])]
    measured = [c for c in possible if not _is_axis(c)] + timed
    binary = [c for c in possible[-1:] if c is columns[-1] and c.get("distinct") == 2]
    continuous = [c for c in measured if "distinct" not in c]
    return next((group[-1] for group in (named, binary, continuous, measured, possible) if group), None)


def _noise(table: Table) -> float:
    """More than `_explained` gives by chance."""
    return 20 / min(table.rows, _SAMPLE)


def _axis(columns: list[Column], y: Column, table: Table) -> str:
    """A date or a time with which the response changes; else the column that best explains it, with a lead for names
    like 'dose'."""
    for column in columns:
        if _is_dated(column) and _explained(table, column["name"], y["name"]) > _noise(table):
            return column["name"]

    def merit(column: Column) -> float:
        lead = (2 if _is_axis(column) else 1) * (0.5 if "distinct" in column else 1)
        return lead * (0.01 + _explained(table, column["name"], y["name"]))

    return max(columns, key=merit)["name"]


@np.errstate(all="ignore")
def _explained(table: Table, x_name: str, y_name: str) -> float:
    """The share of y's variance between eighths of x."""
    few = table.take(np.arange(0, table.rows, 1 + table.rows // _SAMPLE), [x_name, y_name])
    x, y = few.numbers(x_name), few.labels[y_name].codes * 1.0 if y_name in few.labels else few.numbers(y_name)
    both = ~few.missing([x_name, y_name])
    if both.sum() < 3:
        return 0.0
    x, y = x[both], y[both] - y[both].mean()
    part = np.searchsorted(np.quantile(x, np.arange(1, 8) / 8), x)
    return float(np.nan_to_num(np.nansum(np.bincount(part, y) ** 2 / np.bincount(part)) / (y @ y)))
