"""The request of `compare`."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.frame.request import FitRequest
from batten.design.terms.specs import TermSpec
from batten.errors import hint, quoted
from batten.families import FOR_NUMBERS
from batten.methods import BY_NAME
from batten.methods.method import Method
from batten.selection.folds import FoldSpec
from batten.spec import Spec
from batten.threads import CORES

_SHARED = "y", "family", "event", "levels", "weights", "trials", "offset", "noise"
_DEFAULTS = {"family": FOR_NUMBERS.name, "noise": "auto"}


class Entry(Spec):
    name: str | None = Field(None, min_length=1, description="Default: the method, numbered if it comes again.")
    method: str = Field(json_schema_extra={"enum": list(BY_NAME)})
    request: Any = Field({}, description="As for `fits/{method}`, without the fields that all the fits share.")

    @property
    def fitter(self) -> Method:
        return BY_NAME[self.method]

    @field_validator("method")
    @classmethod
    def _known(cls, method: str) -> str:
        if method in ("lasso", "ridge", "elastic-net", "group-lasso", "lq", "tikhonov"):
            raise ValueError(f"{quoted(method)} is a penalty. Give it as 'penalty.kind' of the method 'path'.")
        if method not in BY_NAME:
            raise ValueError(f"No method {quoted(method)}. {hint(method, BY_NAME)}")
        return method

    @field_validator("request", mode="plain", json_schema_input_type=dict[str, Any])
    @classmethod
    def _of_its_method(cls, request: Any, info: ValidationInfo) -> Any:
        method = info.data.get("method")
        return request if method is None else BY_NAME[method].request.model_validate(request)


class CompareRequest(FitRequest):
    fits: list[Entry] = Field(min_length=1, max_length=limits.CANDIDATES)
    cv: FoldSpec = Field(FoldSpec(), description="The folds on which all are scored. A fit's own `cv` only tunes it.")

    @model_validator(mode="before")
    @classmethod
    def _share(cls, body: Any) -> Any:
        if not isinstance(body, dict) or not isinstance(body.get("fits"), list):
            return body
        shared = {name: body[name] for name in _SHARED if name in body}

        def completed(place: int, entry: Any) -> Any:
            if not isinstance(entry, dict) or not isinstance(own := entry.get("request", {}), dict):
                return entry
            for name in own.keys() & {"data", "where", *_SHARED}:
                if own[name] != body.get(name, _DEFAULTS.get(name)):
                    raise ValueError(
                        f"'fits[{place}].request' has another '{name}'. All fits share that: give it once."
                    )
            return entry | {"request": {"y": ""} | own | shared | {"data": "", "at": None, "figures": False}}

        return body | {"fits": [completed(place, entry) for place, entry in enumerate(body["fits"])]}

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if self.at is not None:
            raise ValueError("A comparison makes no predictions. Send 'at' to the method that you choose.")
        if self.save_as is not None or any(entry.request.save_as for entry in self.fits):
            raise ValueError("A comparison saves no model. Send 'save_as' to the method that you choose.")
        for name in self.names:
            if self.names.count(name) > 1:
                raise ValueError(f"Two of the 'fits' are named {quoted(name)}. Give each its own 'name'.")
        return self

    @property
    def names(self) -> list[str]:
        unnamed = [entry.method for entry in self.fits if entry.name is None]
        return [
            entry.name or (f"{entry.method} {place}" if unnamed.count(entry.method) > 1 else entry.method)
            for place, entry in enumerate(self.fits, 1)
        ]

    @property
    def fold_columns(self) -> list[str]:
        return self.cv.columns

    def terms(self, table: Table) -> Sequence[TermSpec]:
        """Every column that any of the fits reads."""
        own = [one.request for one in self.fits]
        return list(dict.fromkeys(name for one in own for name in [*one.predictors(table), *one.fold_columns]))

    def memory(self, table: Table, n: int) -> float:
        return float((CORES + 1) * (max(one.request.memory(table, n) for one in self.fits) + 8 * n * len(table.types)))
