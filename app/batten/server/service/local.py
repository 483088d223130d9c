"""Requests that are run with no server, for the command and the library."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from batten.complaints import checked
from batten.data.files.options import Conventions
from batten.data.table import Table, label_of
from batten.design.frame.request import FitRequest
from batten.errors import BattenError, Notice, hint, quoted
from batten.methods import BY_NAME
from batten.methods.compare.request import CompareRequest
from batten.methods.compare.result import Ranking
from batten.methods.method import Fit, Method
from batten.models.stored.document import Document
from batten.results.groups import grouped_warnings
from batten.server.service import memory
from batten.server.service.fits import Keeper, run_comparison, run_fit
from batten.server.service.groups import GroupedReply
from batten.server.service.queue import require_memory
from batten.server.service.saving import source_of
from batten.settings import Allowance

# These change what is read from a fit, and nothing in it.
ANSWERS = {
    *("at", "figures", "save_as", "coverage", "intervals", "reference", "features", "inverse", "difference"),
    *("diagnostics", "centiles", "log_axes", "along", "hold", "survival", "survival_by"),
    *("derivative", "coefficient_table"),
}


class LocalReply(NamedTuple):
    """`failures` say why any group has no fit."""

    json: bytes
    document: Document | None
    warnings: list[Notice]
    failures: list[str]


@dataclass(frozen=True)
class _Remembering(Method):
    fits: list[Fit] = field(default_factory=list)

    def fit(self, request: FitRequest, table: Table) -> Fit:
        if not self.fits:
            self.fits.append(super().fit(request, table))
        return self.fits[0]


def local_request(name: str, fields: dict[str, Any]) -> FitRequest:
    if name not in BY_NAME:
        raise BattenError(f"No method {quoted(name)}. {hint(name, BY_NAME)}")
    return checked(BY_NAME[name].grouped_request if "by" in fields else BY_NAME[name].request, fields | {"data": ""})


@dataclass
class LocalFit:
    """One request on one table. Further answers come from the same fit, unless it has groups."""

    method: str
    table: Table
    fields: dict[str, Any]
    name: str | None = None
    conventions: Conventions | None = None
    _fits: list[Fit] = field(default_factory=list, init=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_fits": []}

    def run(self, more: dict[str, Any] | None = None) -> LocalReply:
        request = local_request(self.method, self.fields | (more or {})).resolved(self.table)
        method, documents = BY_NAME[self.method], list[Document]()
        require_memory(
            memory.for_fit(method, request, table := request.with_response(self.table)), Allowance().memory_bytes
        )
        if ANSWERS.issuperset(more or ()):
            method = _Remembering(**{name: vars(method)[name] for name in Method.__dataclass_fields__}, fits=self._fits)
        keeper = Keeper(documents.append, lambda: source_of(self.table, None, self.name, self.conventions))
        result = run_fit(method, request, table, None if request.save_as is None else keeper)
        reply = LocalReply(b"", next(iter(documents), None), [], [])
        if not isinstance(result, GroupedReply):
            return reply._replace(json=result.model_dump_json().encode(), warnings=result.warnings)
        each = grouped_warnings([(one.level, one.warnings or []) for one in result.outcomes])
        failed = [
            f"No fit for {quoted(label_of(one.level))}: {one.error.detail}" for one in result.outcomes if one.error
        ]
        return reply._replace(json=result.json(), warnings=[*result.head.warnings, *each], failures=failed)


def compare_locally(table: Table, fields: dict[str, Any]) -> Ranking:
    request = checked(CompareRequest, fields | {"data": ""}).resolved(table)
    require_memory(memory.for_comparison(request, table := request.with_response(table)), Allowance().memory_bytes)
    return run_comparison(request, table)
