"""A client for a running Batten. docs/client.md shows its use."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, Self, cast
from urllib.parse import quote

import httpx

from batten.client.replies import Prediction, Refusal
from batten.client.sender import Sender
from batten.client.tables import Data, as_columns, as_data, as_file, as_json, as_parquet

__all__ = ["Client", "Prediction", "Refusal"]

_MOST_INLINE_CELLS = 1_000_000
_JSON = {"Content-Type": "application/json"}


class Client:
    """`url` and `token` default to BATTEN_URL and BATTEN_TOKEN. A passing failure is tried again `retries` times.

    Data is a file's path, a dataset's id, a dict of columns, a list of rows, a data frame or a NumPy array.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float = 300, retries: int = 5
    ) -> None:
        url = url or os.environ.get("BATTEN_URL") or "http://127.0.0.1:8000"
        token = token or os.environ.get("BATTEN_TOKEN")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(base_url=f"{url.rstrip('/')}/api/v1/", headers=headers, timeout=timeout)
        self._sender = Sender(self._http, retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def upload(self, data: Data, name: str | None = None, **options: Any) -> dict[str, Any]:
        """Stores a dataset. `options` say how to read a file."""
        content = Path(data) if isinstance(data, str | os.PathLike) else as_parquet(data)
        name = name or (content.name if isinstance(content, Path) else None)
        return dict(self._sender.once("POST", "datasets", content, name=name, **options).json())

    def fit(
        self, method: str, data: Data, *, on_progress: Callable[[float], None] | None = None, **fields: Any
    ) -> dict[str, Any]:
        """`fields` are those of the request, with `lambda_` for `lambda`. With `by` each group is fitted.

        A file, or a table that JSON does not suit, is stored only for as long as this takes. Interrupting it cancels
        the fit.
        """
        body = {name.removesuffix("_"): value for name, value in fields.items() if value is not None}
        if "at" in body:
            body["at"] = as_columns(body["at"])
        with ExitStack() as afterwards:
            body["data"] = self._named(data, afterwards)
            route = f"fits/{quote(method, safe='')}{'/grouped' if 'by' in body else ''}"
            send = self._sender.once if "save_as" in body else self._sender.repeating
            reply = send("POST", route, as_json(body), _JSON | {"Prefer": "respond-async, wait=1"})
            return self._result(reply.json(), on_progress) if reply.status_code == 202 else dict(reply.json())

    def predict(self, model: str, data: Data, *, version: int | None = None, **fields: Any) -> Prediction:
        """`model` is an id or a name. `fields` are those of the request, such as `coverage` and `horizons`, and for a
        file how to read it."""
        route = f"{_model(model)}/predict"
        if file := as_file(data):
            return cast(Prediction, self._sender.repeating("POST", route, file, version=version, **fields).json())
        body = as_json({"data": data if isinstance(data, str) else as_columns(data), **fields})
        return cast(Prediction, self._sender.repeating("POST", route, body, _JSON, version=version).json())

    def models(self, name: str | None = None) -> list[dict[str, Any]]:
        """Every version, newest first."""
        found: list[dict[str, Any]] = []
        while page := self._get("models", name=name, offset=len(found), limit=10_000).json()["models"]:
            found += page
        return found

    def model(self, model: str, *, version: int | None = None) -> dict[str, Any]:
        return dict(self._get(_model(model), version=version).json())

    def export_model(
        self,
        model: str,
        format: Literal["json", "python", "javascript", "sql", "xlsx"] = "json",
        *,
        version: int | None = None,
        dialect: Literal["postgresql", "sqlite"] | None = None,
        exact: bool = False,
    ) -> bytes:
        """A smoothing spline comes in a compact form that holds no rows. The `exact` one holds its data."""
        route = f"{_model(model)}/export"
        return self._get(route, format=format, version=version, dialect=dialect, exact=exact or None).content

    def import_model(self, exported: bytes | str | os.PathLike[str], name: str | None = None) -> dict[str, Any]:
        """`exported` is a model's JSON, or the path of a file that holds it."""
        content = exported if isinstance(exported, bytes) else Path(exported)
        return dict(self._sender.once("POST", "models", content, _JSON, name=name).json())

    def delete_model(self, model: str, *, version: int | None = None) -> None:
        self._sender.once("DELETE", _model(model), version=version)

    def rename_dataset(self, dataset: str, name: str) -> dict[str, Any]:
        route = f"datasets/{quote(dataset, safe='')}"
        return dict(self._sender.repeating("PATCH", route, as_json({"name": name}), _JSON).json())

    def delete_dataset(self, dataset: str, *, all_readings: bool = False) -> None:
        """`all_readings` also deletes the other readings of the same uploaded file."""
        self._sender.once("DELETE", f"datasets/{quote(dataset, safe='')}", readings="all" if all_readings else None)

    def _get(self, route: str, /, **query: Any) -> httpx.Response:
        return self._sender.repeating("GET", route, **query)

    def _named(self, data: Data, afterwards: ExitStack) -> str | dict[str, list[Any]]:
        """What a request's `data` is to be."""
        given = as_file(data) or (data if isinstance(data, str) else as_data(data, _MOST_INLINE_CELLS))
        if isinstance(given, str | dict):
            return given
        name = given.name if isinstance(given, Path) else None
        dataset = str(self._sender.once("POST", "datasets", given, name=name).json()["id"])
        afterwards.callback(self._sender.discard, f"datasets/{dataset}")
        return dataset

    def _result(self, job: dict[str, Any], on_progress: Callable[[float], None] | None) -> dict[str, Any]:
        with ExitStack() as afterwards:
            afterwards.callback(self._sender.discard, route := f"jobs/{job['id']}")
            while job["status"] in ("queued", "running"):
                if on_progress is not None:
                    on_progress(job["progress"])
                try:
                    job = self._sender.poll(route, 0.5 if on_progress else 10).json()
                except (Refusal, httpx.HTTPError) as error:
                    # Losing sight of a job is no reason to throw its work away.
                    afterwards.pop_all()
                    error.add_note(f"The fit was not cancelled. Ask after it with GET /api/v1/{route}.")
                    raise
        if job["status"] != "succeeded":
            raise Refusal(job["error"]["status"], job["error"]["code"], job["error"]["detail"])
        return dict(job["result"])


def _model(key: str) -> str:
    return f"models/{quote(key, safe='')}"
