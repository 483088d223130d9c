"""A fit, with its data."""

import json
from typing import Any

from batten.caching import cached_property
from batten.errors import Notice
from batten.estimators.given import GivenTable, inline
from batten.estimators.model import Model
from batten.estimators.waiting import patiently, warn_of
from batten.models.stored.document import Document
from batten.server.service.local import LocalFit, LocalReply


class FittedModel(Model):
    """What `batten.fit` gives. `result` is the API's reply, as a dict."""

    def __init__(self, method: str, given: GivenTable, fields: dict[str, Any]) -> None:
        self._given, self._fit = given, LocalFit(method, given.table, fields, given.name, given.conventions)
        self._notices: list[Notice] = []
        self.result = self._ask()

    def _run(self, fields: dict[str, Any]) -> LocalReply:
        """Each warning is raised once."""
        reply = patiently("Fitting", lambda: self._fit.run(fields))
        fresh = [one for one in [*self._given.warnings, *reply.warnings] if one not in self._notices]
        self._notices += fresh
        warn_of(fresh)
        return reply

    def _ask(self, **fields: Any) -> dict[str, Any]:
        """The reply to the fit's request with these answers asked for too."""
        own = {name: inline(value) if name == "at" else value for name, value in fields.items() if value is not None}
        return dict(json.loads(self._run(own).json))

    @cached_property
    def _document(self) -> Document:  # type: ignore[override]
        document = self._run({"save_as": "model"}).document
        assert document is not None
        return document

    @property
    def _already_told(self) -> list[Notice]:
        return self._notices
