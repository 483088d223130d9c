"""A sensible first fit for a table that nobody has described."""

import re
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from batten import limits
from batten.data.describe import FEW, Column
from batten.data.table import Table
from batten.errors import DataError, quoted
from batten.families import FAMILIES, FOR_NUMBERS, FOR_TIMES, FOR_TWO_VALUES
from batten.methods import BY_NAME
from batten.server.service.examples import Suggestion
from batten.server.service.suggest_cox import suggest_cox
from batten.server.service.suggest_family import SAMPLE, eighths, family_for
from batten.spec import Spec

_RESPONSE = re.compile(
    r"y|target|response|outcome|result|label|class|diagnosis|salary|wage|price|sales|yield|counts?", re.I
)
_AXIS = re.compile(r"x|t|(time|year|month|week|day|hour|age|dose|date)s?([ _(].*)?", re.I)
_GROUP = re.compile(
    r"(.*[ _.])?(group|treat|trt|site|batch|block|subject|region|countr|station|season|month|day).*", re.I
)
_BOOKKEEPING = re.compile(r"(.*[ _.])?id|index|rows?|row_?names?|unnamed.*|folds?|w|weights|train", re.I)
_PATH_FROM, _TRIED_FOR_FAMILY = 8, 20
_CV_CELLS = 2_000_000


if TYPE_CHECKING:
    _Kind = str
else:
    _Kind = Literal[FOR_NUMBERS.name, FOR_TWO_VALUES.name, FOR_TIMES.name]


class SuggestionQuery(Spec):
    """What is settled already. The suggestion fills in the rest."""

    y: str | None = Field(None, description="The response. A time or its status gives the Cox model of both.")
    family: _Kind | None = Field(
        None,
        description="Whether to look for a measurement, a column of two values, or a time with a status. With `y` it "
        "only settles whether the model is Cox's.",
    )
    method: Literal["smoothing-spline", "path"] | None = Field(
        None, description="A curve needs a number or date as x. For classes it is an additive model."
    )

    def met_by(self, suggestion: Suggestion) -> bool:
        own = {"method": suggestion.method, "family": FOR_NUMBERS.name} | suggestion.request
        return all(own[name] == value for name, value in self.model_dump(exclude_none=True).items())

    @property
    def wants_times(self) -> bool:
        return self.family is not None and FAMILIES[self.family].censored

    @property
    def allows_times(self) -> bool:
        return self.family is None and not (self.method and BY_NAME[self.method].request.refusal(FOR_TIMES))

    def responses(self, usable: list[Column], columns: list[Column]) -> list[Column]:
        if self.y is not None:
            return [c for c in columns if c["name"] == self.y]
        if self.family is None:
            return usable
        binary = FAMILIES[self.family].binary
        return [c for c in usable if (c.get("distinct") == 2) == binary and (binary or c["type"] == "number")]


@np.errstate(all="ignore")
def suggest(dataset_id: str, columns: list[Column], table: Table, asked: SuggestionQuery) -> Suggestion:
    if asked.y is not None:
        table.type_of(asked.y)
        if asked.y in table.labels and (count := len(table.labels[asked.y].levels)) > limits.CLASSES:
            cause = f"{quoted(asked.y)} has {count:,} labels, and a response may have up to {limits.CLASSES}."
            raise DataError(table.remarks.get(asked.y, cause))
    if (asked.wants_times or asked.allows_times) and (
        found := suggest_cox(dataset_id, columns, table, asked.y, asked.method == "path", asked.wants_times)
    ):
        return found
    varied = [
        c for c in columns if c.get("distinct", FEW) > 1 and c["type"] != "text" and 2 * c["missing"] <= table.rows
    ]
    for usable in [c for c in varied if not _BOOKKEEPING.fullmatch(c["name"])], varied:
        y = _response(asked.responses(usable, columns), table.rows)
        others = [c for c in usable if c is not y]
        if y is not None and others:
            break
    else:
        kind = asked.family and ("two values, such as yes and no," if FAMILIES[asked.family].binary else "numbers")
        kind = kind or "numbers or labels"
        raise DataError(f"A fit needs a column of {kind} to explain, and another column to explain it by.")
    axes = [c for c in others if c["type"] != "category" and c.get("distinct", FEW) > 2]
    terms = [c for c in others if c["type"] in ("number", "category")]
    wide = len(others) >= _PATH_FROM and not any(map(_is_dated, axes))
    by_path = not axes or (wide if asked.method is None else asked.method == "path" and terms)
    x = _axis(axes[:_TRIED_FOR_FAMILY] if by_path else axes, y, table) if axes else None
    if x is not None and not by_path and asked.y is None:
        y = _unless_noise(y, x, axes, table)
    family, reason = family_for(y, table, x)
    request: dict[str, Any] = {"data": dataset_id, "y": y["name"]}
    request |= {} if family is FOR_NUMBERS else {"family": family.name}
    if by_path:
        links = y["distinct"] if family.categorical else 1
        request["x"] = [c["name"] for c in terms or others]
        request |= {"cv": {}} if len(others) * table.rows * links**2 <= _CV_CELLS else {}
        return Suggestion(method="path", request=request, reason=reason)
    if family.categorical:
        distinct = next(c.get("distinct", FEW) for c in axes if c["name"] == x)
        term = {"column": x, "kind": "smooth"} if distinct >= 10 else x
        return Suggestion(method="additive", request=request | {"x": [term]}, reason=reason)
    return Suggestion(method="smoothing-spline", request=request | {"x": x}, reason=reason)


def _unless_noise(y: Column, x: str, axes: list[Column], table: Table) -> Column:
    """A response that was picked only for its place gives way if it would show nothing but noise."""
    noise = _noise(table)
    if "distinct" in y or _RESPONSE.fullmatch(y["name"]) or _explained(table, x, y["name"]) >= noise:
        return y
    rivals = [c for c in axes if c["name"] != x and not _is_axis(c)]
    return next((c for c in reversed(rivals) if _explained(table, x, c["name"]) > noise), y)


def _is_dated(column: Column) -> bool:
    return column["type"] in ("date", "datetime") or "shown_as" in column


def _is_axis(column: Column) -> bool:
    """Whether it is no measurement, by its type or its name."""
    return column["type"] == "category" or _is_dated(column) or bool(_AXIS.fullmatch(column["name"]))


def _response(columns: list[Column], rows: int) -> Column | None:
    """By its name if that tells; else the last column if it has two values, or is the only one of labels; else the
    last measurement."""
    possible = [c for c in columns if c["type"] == "number" or (c["type"] == "category" and c["distinct"] == 2)]
    labels = [c for c in columns if c["type"] == "category"]
    classes = [c for c in labels if 2 < c["distinct"] <= (limits.CLASSES if len(columns) == 1 else min(FEW, rows // 5))]
    named = [
        c
        for c in columns
        if (c["type"] == "number" or (c["type"] == "category" and c["distinct"] <= FEW))
        and _RESPONSE.fullmatch(c["name"])
    ]
    # A time at the end of a row is more likely a result than a clock's reading.
    timed = [c for c in possible[-1:] if c is columns[-1] and "shown_as" in c and not _AXIS.fullmatch(c["name"])]
    measured = [c for c in possible if not _is_axis(c)] + timed
    binary = [c for c in possible[-1:] if c is columns[-1] and c.get("distinct") == 2]
    last = [
        c
        for c in classes
        if c is columns[-1] and len(labels) == 1 and len(possible) > 2 and not _GROUP.fullmatch(c["name"])
    ]
    continuous = [c for c in measured if "distinct" not in c]
    return next((group[-1] for group in (named, binary, last, continuous, measured, possible, classes) if group), None)


def _noise(table: Table) -> float:
    """More than `_explained` gives by chance."""
    return 20 / min(table.rows, SAMPLE)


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


def _explained(table: Table, x_name: str, y_name: str) -> float:
    """The share of y's variance between eighths of x."""
    y, part = eighths(table, x_name, y_name)
    if len(y) < 3:
        return 0.0
    # Classes have no order, so each is an outcome of its own.
    each = (y == np.unique(y)[:FEW, None]) * 1.0 if y_name in table.labels else y[None]
    each = each - each.mean(axis=1, keepdims=True)
    between = sum(np.nansum(np.bincount(part, one) ** 2 / np.bincount(part)) for one in each)
    return float(np.nan_to_num(between / (each * each).sum()))
