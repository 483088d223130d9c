"""A client for a running Batten. docs/client.md shows its use."""

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, date, datetime
from io import BytesIO
from json import dumps
from pathlib import Path
from typing import Any, Literal, NotRequired, Protocol, Self, TypedDict, cast
from urllib.parse import quote

import httpx

__all__ = ["Client", "Prediction", "Refusal"]

_MOST_INLINE_CELLS = 1_000_000
_ISO = re.compile(r"\d{4}-\d\d-\d\d($|[T ]\d\d)")
_JSON = {"Content-Type": "application/json"}


class _Frame(Protocol):
    """As of pandas or Polars."""

    @property
    def columns(self) -> Iterable[Any]: ...

    def __getitem__(self, name: Any, /) -> Any: ...


_Data = str | os.PathLike[str] | Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]] | _Frame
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


class Client:
    """`url` and `token` default to BATTEN_URL and BATTEN_TOKEN. A busy server is asked again `retries` times.

    Data is a file's path, a dataset's id, a dict of columns, a list of rows or a data frame.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float = 300, retries: int = 5
    ) -> None:
        url = url or os.environ.get("BATTEN_URL") or "http://127.0.0.1:8000"
        token = token or os.environ.get("BATTEN_TOKEN")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(base_url=f"{url.rstrip('/')}/api/v1/", headers=headers, timeout=timeout)
        self._retries = retries

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def upload(self, data: _Data, name: str | None = None, **options: Any) -> dict[str, Any]:
        """Stores a dataset. `options` say how to read a file."""
        content = Path(data) if isinstance(data, str | os.PathLike) else _parquet(_columns(data))
        name = name or (content.name if isinstance(content, Path) else None)
        return dict(self._send("POST", "datasets", content, name=name, **options).json())

    def fit(
        self, method: str, data: _Data, *, on_progress: Callable[[float], None] | None = None, **fields: Any
    ) -> dict[str, Any]:
        """`fields` are those of the request, with `lambda_` for `lambda`. With `by` each group is fitted.

        A file or a large table is stored only for as long as this takes. Interrupting it cancels the fit.
        """
        body = {name.removesuffix("_"): value for name, value in fields.items() if value is not None}
        if "at" in body:
            body["at"] = _columns(body["at"])
        with ExitStack() as afterwards:
            body["data"] = self._named(data, afterwards)
            route = f"fits/{quote(method, safe='')}{'/grouped' if 'by' in body else ''}"
            reply = self._send("POST", route, _encoded(body), _JSON | {"Prefer": "respond-async, wait=1"})
            if reply.status_code != 202:
                return dict(reply.json())
            job = reply.json()
            afterwards.callback(self._discard, route := f"jobs/{job['id']}")
            while job["status"] in ("queued", "running"):
                if on_progress is not None:
                    on_progress(job["progress"])
                job = self._send("GET", route, wait=0.5 if on_progress else 10).json()
            if job["status"] != "succeeded":
                raise Refusal(job["error"]["status"], job["error"]["code"], job["error"]["detail"])
            return dict(job["result"])

    def predict(self, model: str, data: _Data, *, version: int | None = None, **fields: Any) -> Prediction:
        """`model` is an id or a name. `fields` may be `coverage` and `intervals`, and for a file how to read it."""
        route = f"{_model(model)}/predict"
        if file := _file(data):
            return cast(Prediction, self._send("POST", route, file, version=version, **fields).json())
        body = _encoded({"data": data if isinstance(data, str) else _columns(data), **fields})
        return cast(Prediction, self._send("POST", route, body, _JSON, version=version).json())

    def models(self, name: str | None = None) -> list[dict[str, Any]]:
        """Every version, newest first."""
        found: list[dict[str, Any]] = []
        while page := self._send("GET", "models", name=name, offset=len(found), limit=10_000).json()["models"]:
            found += page
        return found

    def model(self, model: str, *, version: int | None = None) -> dict[str, Any]:
        return dict(self._send("GET", _model(model), version=version).json())

    def export_model(
        self,
        model: str,
        format: Literal["json", "python", "javascript", "sql", "xlsx"] = "json",
        *,
        version: int | None = None,
        dialect: Literal["postgresql", "sqlite"] | None = None,
    ) -> bytes:
        return self._send("GET", f"{_model(model)}/export", format=format, version=version, dialect=dialect).content

    def import_model(self, exported: bytes | str | os.PathLike[str], name: str | None = None) -> dict[str, Any]:
        """`exported` is a model's JSON, or the path of a file that holds it."""
        content = exported if isinstance(exported, bytes) else Path(exported)
        return dict(self._send("POST", "models", content, _JSON, name=name).json())

    def delete_model(self, model: str, *, version: int | None = None) -> None:
        self._send("DELETE", _model(model), version=version)

    def delete_dataset(self, dataset: str) -> None:
        self._send("DELETE", f"datasets/{quote(dataset, safe='')}")

    def _named(self, data: _Data, afterwards: ExitStack) -> str | dict[str, list[Any]]:
        """What a request's `data` is to be."""
        given = _file(data) or (data if isinstance(data, str) else _columns(data))
        if isinstance(given, str) or (isinstance(given, dict) and sum(map(len, given.values())) <= _MOST_INLINE_CELLS):
            return given
        dataset = str(self.upload(given)["id"])
        afterwards.callback(self._discard, f"datasets/{dataset}")
        return dataset

    def _discard(self, route: str) -> None:
        # Failing to tidy up must not hide the answer, or the error that led here.
        with suppress(httpx.HTTPError):
            self._http.delete(route)

    def _send(
        self,
        verb: str,
        route: str,
        content: bytes | Path | None = None,
        headers: dict[str, str] | None = None,
        /,
        **query: Any,
    ) -> httpx.Response:
        params = {name: value for name, value in query.items() if value is not None}
        for tries_left in range(self._retries, -1, -1):
            with ExitStack() as files:
                body = files.enter_context(content.open("rb")) if isinstance(content, Path) else content
                reply = self._http.request(verb, route, content=body, headers=headers, params=params)
            if reply.status_code != 429 or not tries_left:
                break
            time.sleep(float(reply.headers.get("Retry-After", 1)))
        if reply.is_success:
            return reply
        if reply.headers.get("Content-Type") != "application/problem+json":
            detail = f"{reply.url} answered {reply.status_code}. Is that Batten's address?"
            raise Refusal(reply.status_code, "refused", detail)
        raise Refusal(reply.status_code, reply.json()["code"], reply.json()["detail"])


def _model(key: str) -> str:
    return f"models/{quote(key, safe='')}"


def _file(data: _Data) -> Path | None:
    """A dataset's id has no dot or slash."""
    if isinstance(data, str):
        return Path(data) if "." in data or Path(data).is_file() or os.sep in data else None
    return Path(data) if isinstance(data, os.PathLike) else None


def _columns(data: Any) -> dict[str, list[Any]]:
    if isinstance(data, Sequence):
        data = {name: [row.get(name) for row in data] for name in dict.fromkeys(name for row in data for name in row)}
    columns = {}
    for name in data if isinstance(data, Mapping) else data.columns:
        values = data[name]
        if isinstance(values, str) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) != 1:
            raise TypeError(f"Column {name!r} must be one list of values. For a single row, give a list of one dict.")
        columns[str(name)] = [_cell(value) for value in values]
    return columns


def _cell(value: Any) -> Any:
    """As JSON holds it. Every library's missing value becomes None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value).__name__ == "NAType" or value != value:
        return None
    if type(value).__name__ == "datetime64":
        return str(value)
    if isinstance(value, date):
        return value.isoformat()
    return value.item() if hasattr(value, "item") else float(value) if hasattr(value, "__float__") else value


def _encoded(body: dict[str, Any]) -> bytes:
    def plain(value: Any) -> Any:
        if isinstance(value, date):
            return value.isoformat()
        if not hasattr(value, "tolist"):
            raise TypeError(f"A value of the type {type(value).__name__} cannot be sent.")
        return value.tolist()

    return dumps(body, default=plain).encode()


def _parquet(columns: dict[str, list[Any]]) -> bytes:
    # It takes a moment to import, and only uploads of tables need it.
    import polars as pl

    def typed(name: str, values: list[Any]) -> pl.Series:
        """As the API reads inline columns."""
        given = [value for value in values if value is not None]
        if given and all(isinstance(value, str) and _ISO.match(value) for value in given):
            if all(len(value) == 10 for value in given):
                return pl.Series(name, values).str.to_date("%Y-%m-%d")
            moments = [value and datetime.fromisoformat(value) for value in values]
            return pl.Series(name, [one and one.replace(tzinfo=one.tzinfo or UTC).astimezone(UTC) for one in moments])
        return pl.Series(name, values, pl.Float64 if float in set(map(type, given)) else None)

    pl.DataFrame([typed(name, values) for name, values in columns.items()]).write_parquet(file := BytesIO())
    return file.getvalue()
