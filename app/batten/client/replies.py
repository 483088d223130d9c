"""What a caller gets back."""

from typing import Any, NotRequired, TypedDict

_Values = list[float | None]


class _Warning(TypedDict):
    code: str
    message: str


class _Saved(TypedDict):
    id: str
    name: str
    version: int


class _Predictions(TypedDict):
    mean: _Values
    link: _Values
    se: NotRequired[_Values]
    lower: NotRequired[_Values]
    upper: NotRequired[_Values]
    prediction: NotRequired[dict[str, Any]]
    centiles: NotRequired[list[dict[str, Any]]]
    centile: NotRequired[_Values]
    risks: NotRequired[list[dict[str, Any]]]
    survival: NotRequired[list[dict[str, Any] | None]]
    derivative: NotRequired[dict[str, Any]]
    contrast: NotRequired[dict[str, Any]]


class Prediction(TypedDict):
    model: _Saved
    predictions: _Predictions
    warnings: list[_Warning]


class Refusal(Exception):
    """Batten's "no". `code` is stable, and `detail` gives the cause and the way out."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(status, code, detail)
        self.status, self.code, self.detail = status, code, detail

    def __str__(self) -> str:
        return self.detail
