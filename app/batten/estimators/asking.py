"""A fit that can be asked again, and what each kind can be asked."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from batten.caching import cached_property
from batten.data.table import ColumnType
from batten.design.frame.request import FitRequest
from batten.errors import BattenError, DataError, Notice, counted, quoted
from batten.estimators.fields import as_sent
from batten.estimators.given import GivenTable
from batten.estimators.replies import Columns, Reply, by_group, fits_of
from batten.estimators.waiting import patiently, warn_of
from batten.models.stored.document import Document
from batten.server.service.local import LocalFit, LocalReply, local_request

OF_TERMS = "regression-spline", "additive"
OF_CURVES = "smoothing-spline", *OF_TERMS
OF_PATHS = "path", "lars"
ADAPTIVE = "mars", "cart", "mart"
_OF_BANDS = "reference", "derivative", "intervals", "centiles", "coverage"
_NAMED_FAILURES = 5


class NoAnswerError(BattenError, AttributeError):
    """So that `hasattr`, and tools that list an object's members, pass over a property that a fit lacks."""


def not_fitted(message: str) -> Notice:
    """The API has no such warning, since its reply has the error in the fit's place."""
    return Notice.model_construct(code="not-fitted", message=message)  # type: ignore[arg-type]


def _failures(failed: Sequence[str]) -> list[Notice]:
    more = len(failed) - _NAMED_FAILURES
    messages = [*failed[:_NAMED_FAILURES], *([f"No fit for {counted(more, 'more group')}."] if more > 0 else [])]
    return list(map(not_fitted, messages))


class Asker:
    """`told` are the warnings raised so far, each only once; `warnings` are those of the fit itself."""

    def __init__(self, method: str, given: GivenTable, fields: dict[str, Any]) -> None:
        self.method, self.given, self.fields, self.told = method, given, fields, list[Notice]()
        self.fit = LocalFit(method, given.table, fields, given.name, given.conventions)
        self.result: Reply = json.loads((reply := patiently("Fitting", self.fit.run)).json)
        if reply.failures and not fits_of(self.result):
            raise DataError(f"No group could be fitted. {reply.failures[0]}")
        self.require_seconds(fields.get("horizons"))
        self._tell(reply)
        self.warnings = list(self.told)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "request"}

    def _tell(self, reply: LocalReply) -> None:
        notices = [*self.given.warnings, *reply.warnings, *_failures(reply.failures)]
        fresh = [one for one in notices if one not in self.told]
        self.told += fresh
        warn_of(fresh)

    @cached_property
    def request(self) -> FitRequest:
        return local_request(self.method, self.fields).resolved(self.given.table)

    @property
    def by(self) -> str | None:
        return self.fields.get("by")

    def type_of(self, column: str | None) -> ColumnType | None:
        return self.given.table.types.get(column) if column else None

    def require_seconds(self, horizons: Any) -> None:
        """A duration counts seconds, so a horizon of 30 beside durations of days is surely a slip."""
        table, y = self.given.table, self.request.y
        if horizons and y in table.times and all(isinstance(one, int | float) for one in horizons):
            times = table.numbers(y)
            if 0 < max(horizons) < times[times > 0].min(initial=np.inf):
                raise BattenError(
                    f"{quoted(y)} holds durations, which count seconds, and none is as short as {max(horizons):g}. "
                    "Give 'horizons' as timedeltas."
                )

    def run(self, more: dict[str, Any]) -> LocalReply:
        self._tell(reply := patiently("Fitting", lambda: self.fit.run(more)))
        return reply

    def ask(self, **fields: Any) -> Reply:
        """The reply to the fit's request with these answers asked for too. It may be `result` itself."""
        more = as_sent(fields) | ({"detail": "full"} if self.by and self.fields.get("detail") else {})
        if all(self.fields.get(name) == value for name, value in more.items()):
            return self.result
        unwanted = {"figures": False} if self.fields.get("figures") else {}
        return dict(json.loads(self.run(unwanted | more).json))

    def document(self) -> Document:
        document = self.run({"save_as": "model"}).document
        assert document is not None
        return document

    def columns(self, read: Callable[[Reply], Columns], **fields: Any) -> Columns:
        return by_group(self.ask(**fields), read, self.by, self.type_of(self.by))

    def along(self, fit: Reply) -> str | None:
        """The column of the fit's curve."""
        return str(getattr(self.request, "x", None)) if self.method == "smoothing-spline" else fit.get("along")

    def require(self, answer: str, methods: Sequence[str], instead: str = "") -> None:
        if self.method not in methods:
            able = f"{', '.join(methods[:-1])} and {methods[-1]}"
            raise NoAnswerError(
                f"The method {self.method} has no {answer}. Those that have are {able}. {instead}".strip()
            )

    def require_fields(self, fields: dict[str, Any]) -> None:
        self.require_seconds(fields.get("horizons"))
        for name in (name for name in fields if name in _OF_BANDS or name == "hold"):
            self.require(quoted(name), OF_TERMS if name == "hold" else OF_CURVES)
        if "difference" in fields and self.by is None:
            self.require("categories to compare", OF_TERMS, "Or fit groups, with 'by'.")

    def require_one_curve(self, answer: str) -> None:
        self.require(answer, OF_CURVES)
        if (family := self.request.family).categorical:
            raise NoAnswerError(
                f"The {family} family has no {answer}, since each class has a curve. Use curve, or fit one class "
                "against the rest."
            )

    def placed(self, along: str | None, hold: Any) -> dict[str, Any]:
        """The fields that say where a curve runs. A smoothing spline's has no choice."""
        if hold is not None:
            self.require("other columns to 'hold'", OF_TERMS)
        if self.method in OF_TERMS:
            return {"along": along, "hold": hold}
        if along not in (None, own := self.along({})):
            raise BattenError(f"A smoothing spline runs only along its own column, {own!r}.")
        return {}
