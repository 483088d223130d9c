"""`where`: structured conditions that pick the rows of a request."""

import operator
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from batten import limits
from batten.arrays import Flags
from batten.data.inline import parse_moment
from batten.data.table import SECONDS_A_DAY, Table, label_of
from batten.data.times import parse_time
from batten.errors import ColumnError, DataError, hint, quoted
from batten.spec import Scalar, Spec

_ORDER = {"at_least": operator.ge, "above": operator.gt, "at_most_": operator.le, "below": operator.lt}


class Condition(Spec):
    """A row meets it if its value passes every test given. A missing value passes only `missing: true`."""

    column: str
    in_: list[Scalar] | None = Field(None, alias="in", min_length=1, max_length=limits.LISTED_VALUES)
    at_least: Scalar | None = None
    above: Scalar | None = None
    at_most_: Scalar | None = Field(None, alias="at_most")
    below: Scalar | None = None
    missing: bool | None = None

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if all(getattr(self, name) is None for name in ("in_", *_ORDER, "missing")):
            raise ValueError("A condition needs one of 'in', 'at_least', 'above', 'at_most', 'below' and 'missing'.")
        return self

    def met(self, table: Table) -> Flags:
        table.require_values([self.column])
        labelled = table.type_of(self.column) in ("category", "text")
        met = np.ones(table.rows, bool) if self.missing is None else table.missing([self.column]) == self.missing
        if self.in_ is not None and labelled:
            met &= np.isin(table.labels[self.column].codes, self._codes(table, self.in_))
        elif self.in_ is not None:
            met &= np.isin(table.numbers(self.column), [self._number(table, value) for value in self.in_])
        for name, passes in _ORDER.items():
            if (value := getattr(self, name)) is not None:
                met &= passes(table.numbers(self.column), self._number(table, value))
        return met

    def _codes(self, table: Table, values: Sequence[Scalar]) -> list[int]:
        """A label that is not there is more likely a slip than a wish to match nothing."""
        codes = {level: code for code, level in enumerate(table.labels[self.column].levels)}
        for label in map(label_of, values):
            if label not in codes:
                near = hint(label, list(codes)[: limits.LEVELS]) if codes else ""
                raise ColumnError(f"In 'where', {quoted(self.column)} has no value {quoted(label)}. {near}".rstrip())
        return [codes[label_of(value)] for value in values]

    def _number(self, table: Table, value: Scalar) -> float:
        kind = table.types[self.column]
        if kind == "number" and isinstance(value, float):
            return value
        timed = self.column in table.times
        if (timed or kind != "number") and isinstance(value, str):
            try:
                return parse_time(value) if timed else parse_moment(value) / (SECONDS_A_DAY if kind == "date" else 1)
            except ValueError:
                pass
        needs = (
            "an ISO 8601 date, like 2024-12-31"
            if kind != "number"
            else "seconds or a time, like 08:10"
            if timed
            else "a number"
        )
        raise ColumnError(f"In 'where', {quoted(self.column)} needs {needs}, not {quoted(label_of(value))}.")


_Conditions = Annotated[list[Condition], Field(min_length=1, max_length=limits.CONDITIONS)]


class Exclusion(Spec):
    """Leaves out the rows that meet all of these."""

    not_: _Conditions = Field(alias="not")

    def met(self, table: Table) -> Flags:
        return np.asarray(~np.logical_and.reduce([condition.met(table) for condition in self.not_]))


class Alternatives(Spec):
    """Keeps the rows that meet any of these."""

    any_: _Conditions = Field(alias="any")

    def met(self, table: Table) -> Flags:
        return np.asarray(np.logical_or.reduce([condition.met(table) for condition in self.any_]))


def _form(clause: object) -> str:
    return next((f"[{key}]" for key in ("not", "any") if isinstance(clause, dict) and key in clause), "[object]")


Clause = Annotated[
    Annotated[Condition, Tag("[object]")] | Annotated[Exclusion, Tag("[not]")] | Annotated[Alternatives, Tag("[any]")],
    Discriminator(_form),
]


def columns_tested(where: Sequence[Clause]) -> list[str]:
    parts = (
        [one] if isinstance(one, Condition) else one.not_ if isinstance(one, Exclusion) else one.any_ for one in where
    )
    return [condition.column for part in parts for condition in part]


def meeting(table: Table, where: Sequence[Clause]) -> Flags:
    kept = np.ones(table.rows, bool)
    for place, clause in enumerate(where):
        kept &= clause.met(table)
        if table.rows and not kept.any():
            earlier = " and the conditions before it" if place else ""
            raise DataError(f"No row meets 'where[{place}]'{earlier}. Loosen the filter.")
    return kept


def filtered(table: Table, where: Sequence[Clause]) -> Table:
    if not where:
        return table
    kept = meeting(table, where)
    return table if kept.all() else table.take(np.flatnonzero(kept))
