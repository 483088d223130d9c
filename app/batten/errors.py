"""What Batten tells a caller when it refuses a request, or answers with a caution."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Literal

from pydantic import BaseModel, Field


class BattenError(Exception):
    """A refusal. `detail` names the field, column or line, the cause and the way out."""

    status = 422
    code = "invalid-request"
    headers: Mapping[str, str] = {}
    # Where a mistake lies in a formula: from one code point up to another.
    place: tuple[int, int] | None = None

    def __init__(self, detail: str) -> None:
        super().__init__(detail)
        self.detail = detail


class FormulaError(BattenError):
    code = "invalid-formula"


class ColumnError(BattenError):
    """A column has the wrong type for its part in a request, whichever rows are used."""

    code = "wrong-column-type"


class UnknownColumnError(ColumnError):
    code = "unknown-column"


class DataError(BattenError):
    """The rows at hand cannot support the fit that was asked for."""

    code = "unsuitable-data"


class DfError(DataError):
    """A df is more than the rows can bear, which is `most`."""

    def __init__(self, detail: str, most: int = 2) -> None:
        super().__init__(detail)
        self.most = most


class FileError(BattenError):
    code = "unreadable-file"


class CellsError(FileError):
    """A column's cells cannot be read as its type. Line numbers are those of the whole file, not of a piece."""


class NotFoundError(BattenError):
    status = 404
    code = "not-found"


class LimitError(BattenError):
    status = 413
    code = "too-large"


class ModelError(BattenError):
    code = "invalid-model"


class ExactOnlyError(BattenError):
    """A model has no form that keeps its rows to itself."""

    code = "exact-only"


class AccessError(BattenError):
    status = 403
    code = "forbidden"


class TokenError(BattenError):
    status = 401
    code = "unauthorized"
    headers: Mapping[str, str] = {"WWW-Authenticate": "Bearer"}


class BusyError(BattenError):
    status = 429
    code = "busy"

    def __init__(self, detail: str, retry_after: int) -> None:
        super().__init__(detail)
        self.headers = {"Retry-After": str(retry_after)}


class CancelledError(BattenError):
    status = 409
    code = "cancelled"


class InterruptError(BattenError):
    status = 503
    code = "interrupted"


class ClusterError(BattenError):
    status = 503
    code = "cluster-unavailable"


class InternalError(BattenError):
    status = 500
    code = "internal-error"


class StoreError(BattenError):
    status = 507
    code = "store-failed"


NoticeCode = Literal[
    "rows-dropped",
    "values-filled",
    "rows-skipped",
    "ambiguous-date",
    "ambiguous-number",
    "dirty-cells",
    "labels-merged",
    "totals-kept",
    "no-header",
    "header-assumed",
    "formulas-not-calculated",
    "column-left-out",
    "fault-codes",
    "codes-kept",
    "extrapolation",
    "unseen-level",
    "constant-column",
    "collinear",
    "knots-moved",
    "basis-reduced",
    "basis-too-small",
    "separation",
    "few-events",
    "not-converged",
    "at-boundary",
    "df-capped",
    "interpolates",
    "stuck-response",
    "autocorrelation",
    "uneven-spread",
    "overdispersion",
    "order-assumed",
    "event-assumed",
    "empty-stratum",
    "hazards-not-proportional",
    "censoring-ignored",
    "outcome-filtered",
    "odds-not-proportional",
    "centiles-off",
    "after-selection",
    "no-overlap",
    "averaging",
    "time-limit",
]


class Notice(BaseModel):
    """A reason to treat a result with caution."""

    code: NoticeCode = Field(description="Stable. Later releases may add codes.")
    message: str


class BattenWarning(UserWarning):
    """A `Notice`, as Python raises it. `code` is stable."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def within(field: str, notice: Notice) -> Notice:
    return Notice(code=notice.code, message=f"In '{field}': {notice.message}")


def distinct(notices: Iterable[Notice]) -> list[Notice]:
    return list({notice.message: notice for notice in notices}.values())


def quoted(text: str) -> str:
    """A user's text for a message, cut short if it is long."""
    return f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'"


def listed(texts: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def hint(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or lists them if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(wrong[:200].casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {quoted(by_folded[nearest[0]])}?"
    return f"Choose from {listed(list(by_folded.values()), most=12)}."
