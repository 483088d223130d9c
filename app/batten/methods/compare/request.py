"""The request of `compare`."""

from collections.abc import Collection, Sequence
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.frame.class_count import class_count
from batten.design.frame.request import FitRequest
from batten.design.terms.specs import TermSpec
from batten.errors import hint, quoted
from batten.families import FAMILIES, FOR_NUMBERS
from batten.methods import BY_NAME
from batten.methods.compare.formulas import with_formulas_read
from batten.methods.method import Method
from batten.selection.folds import DEFAULT_FOLDS, FoldSpec
from batten.spec import Spec
from batten.threads import CORES

_FOLLOW_UP = "status", "start", "origin", "until", "strata"
SHARED = (
    "y",
    *_FOLLOW_UP,
    "event",
    "levels",
    "weights",
    "trials",
    "failures",
    "offset",
    "log_offset",
    "noise",
    "missing",
)
_DEFAULTS = {"noise": "auto", "log_offset": False}


class Entry(Spec):
    name: str | None = Field(None, min_length=1, description="Default: the method, numbered if it comes again.")
    method: str = Field(json_schema_extra={"enum": list(BY_NAME)})
    request: Any = Field(
        {},
        description="As for `fits/{method}`, without the fields that all the fits share. It may have its own `family`.",
    )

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


def _has_request(entry: Any) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("request", {}), dict)


def _completed(place: int, entry: Any, body: dict[str, Any]) -> Any:
    if not _has_request(entry):
        return entry
    own, common = entry.get("request", {}), body.get("family", FOR_NUMBERS.name)
    for name in own.keys() & {"data", "where", *SHARED}:
        if own[name] != body.get(name, _DEFAULTS.get(name)):
            raise ValueError(f"'fits[{place}].request' has another '{name}'. All fits share that: give it once.")
    request = {"y": "", "family": common} | own | {name: body[name] for name in SHARED if name in body}
    if request["family"] != common and (family := FAMILIES.get(str(request["family"]))):
        # These only name the labels, for the families that have them.
        request |= ({} if family.binary or family.censored else {"event": None}) | (
            {} if family.categorical else {"levels": None}
        )
    return entry | {"request": request | {"data": "", "at": None, "figures": False}}


def _require_one_kind(names: list[Any]) -> None:
    kinds = {family.censored: family for name in names if (family := FAMILIES.get(str(name)))}
    if len(kinds) > 1:
        raise ValueError(
            f"The families {kinds[True]} and {kinds[False]} cannot be ranked together: a partial likelihood scores "
            "only the order of the events, and allows for censoring. Compare the fits of each on their own."
        )


class CompareRequest(FitRequest):
    fits: list[Entry] = Field(min_length=1, max_length=limits.CANDIDATES)
    cv: FoldSpec = Field(FoldSpec(), description="The folds on which all are scored. A fit's own `cv` only tunes it.")
    takes_classes = takes_times = True

    @classmethod
    def spelt_out(cls, body: dict[str, Any], table: Table | None, taken: Collection[str] = ()) -> dict[str, Any]:
        return with_formulas_read(body, table, taken, SHARED)

    @property
    def reserved_columns(self) -> list[str]:
        return [*super().reserved_columns, *(name for one in self.fits for name in one.request.fold_columns)]

    @classmethod
    def _completed(cls, body: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(body.get("fits"), list):
            return body
        fits = [_completed(place, entry, body) for place, entry in enumerate(body["fits"])]
        families = [one["request"]["family"] for one in fits if _has_request(one)]
        _require_one_kind([*families, *([body["family"]] if "family" in body else [])])
        # The rows are read in a family that some fit has.
        unused = families and "family" not in body and FOR_NUMBERS.name not in families
        return body | {"fits": fits} | ({"family": families[0]} if unused else {})

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if self.at is not None:
            raise ValueError("A comparison makes no predictions. Send 'at' to the method that you choose.")
        if any(one.horizons or one.survival for one in (self, *(entry.request for entry in self.fits))):
            raise ValueError("A comparison gives no risks. Send 'horizons' and 'survival' to the method you choose.")
        if self.save_as is not None or any(entry.request.save_as for entry in self.fits):
            raise ValueError("A comparison saves no model. Send 'save_as' to the method that you choose.")
        for name in self.names:
            if self.names.count(name) > 1:
                raise ValueError(f"Two of the 'fits' are named {quoted(name)}. Give each its own 'name'.")
        return self

    def with_trials(self, column: str) -> Self:
        fits = [one.model_copy(update={"request": one.request.with_trials(column)}) for one in self.fits]
        return self.model_copy(update={"trials": column, "fits": fits})

    @property
    def names(self) -> list[str]:
        unnamed = [entry.method for entry in self.fits if entry.name is None]
        return [
            entry.name or (f"{entry.method} {place}" if unnamed.count(entry.method) > 1 else entry.method)
            for place, entry in enumerate(self.fits, 1)
        ]

    @property
    def names_terms(self) -> bool:
        return all(one.request.names_terms for one in self.fits)

    @property
    def deals_folds(self) -> bool:
        return not self.cv.columns

    @property
    def fold_columns(self) -> list[str]:
        return self.cv.columns

    @property
    def fills_by_default(self) -> bool:
        return all(one.request.fills_by_default for one in self.fits)

    def coded(self, table: Table) -> set[str]:
        return {name for one in self.fits for name in one.request.coded(table)}

    def never_filled(self, table: Table) -> set[str]:
        return set(self.fold_columns).union(*(one.request.never_filled(table) for one in self.fits))

    def terms(self, table: Table) -> Sequence[TermSpec]:
        """Every column that any of the fits reads."""
        own = [one.request for one in self.fits]
        return list(dict.fromkeys(name for one in own for name in [*one.predictors(table), *one.fold_columns]))

    def memory(self, table: Table, n: int) -> float:
        classes = [class_count(one.request, table) or 2 for one in self.fits]
        each = max(one.request.memory(table, n) for one in self.fits) + 8 * n * len(table.types)
        links = len(self.fits) * (self.cv.folds or DEFAULT_FOLDS) * self.family.censored
        return float((CORES + 1) * each + 8 * n * (sum(classes) + 8 * max(classes) + links))
