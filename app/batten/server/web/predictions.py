"""The route that predicts. A one-row call is mostly overhead, so it reads its own query and body."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field
from pydantic_core import from_json

from batten import limits
from batten.complaints import checked
from batten.errors import AccessError, BattenError, ExactOnlyError, NotFoundError, StoreError, quoted
from batten.models.equation import SavedModel
from batten.results.common import Saved
from batten.server.service import memory
from batten.server.service.new_files import read_new_file
from batten.server.service.predicting import (
    AskedBands,
    Predicted,
    PredictRequest,
    Rows,
    as_columns,
    count_rows,
    predict_rows,
)
from batten.server.service.queue import Task, require_memory
from batten.server.web.context import JSON, Context, context_of, encoded
from batten.server.web.models import Version
from batten.server.web.problems import NOT_AN_OBJECT, documented
from batten.server.web.uploads import UPLOAD_BODY, FileQuery, receive_file

router = APIRouter(tags=["Models"])

# A body this small is answered sooner than a thread could be handed it.
_SMALL_BYTES = 16_384
_SMALL_ROWS = 32
# Reading a file sets aside at least about this much for each of its rows.
_READING_A_ROW = 100
_LISTS = "missing", "horizons"


class PredictQuery(FileQuery, Version):
    echo: bool = Field(False, description="Adds a file's columns to the answer.")
    coverage: float | None = Field(None, gt=0, lt=1, description="For a file, as in a JSON body.")
    intervals: Literal["prediction"] | None = Field(None, description="For a file, as in a JSON body.")
    horizons: list[Annotated[float, Field(ge=0, allow_inf_nan=False)]] | None = Field(
        None, max_length=limits.HORIZONS, description="For a file, as in a JSON body. Repeat it for each."
    )
    survival: bool = Field(False, description="For a file, as in a JSON body.")

    def bands(self) -> AskedBands:
        intervals = [self.intervals] if self.intervals else None
        return AskedBands(coverage=self.coverage, intervals=intervals, horizons=self.horizons, survival=self.survival)


def _parsed(text: bytes) -> PredictRequest:
    try:
        body = from_json(text)
    except ValueError as error:
        raise BattenError(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise BattenError(NOT_AN_OBJECT)
    if "data" not in body:
        raise BattenError("""The field 'data' is required. Send {"data": {"column": [values]}}.""")
    if "version" in body:
        raise BattenError("'version' belongs in the query, as in ?version=1.")
    return checked(PredictRequest, body)


def _rows_of(body: PredictRequest, request: Request) -> Rows:
    if not isinstance(body.data, str):
        return body.data
    if request.scope["predict_only"]:
        raise AccessError("This token may not read datasets. Send the rows themselves.")
    return context_of(request).catalogue.table(body.data)


def _require_memory(shared: Context, model: SavedModel, rows: int, bands: AskedBands, echoed: int = 0) -> None:
    cells = rows * (echoed + 3 * len(bands.horizons_for(model)))
    require_memory(memory.for_predictions(rows, cells), shared.settings.memory_bytes)


def _from_json(saved: Saved, model: SavedModel, rows: Rows, bands: AskedBands) -> bytes:
    predictions, warnings = predict_rows(model, as_columns(rows, model) if isinstance(rows, list) else rows, bands)
    return encoded(Predicted(model=saved, predictions=predictions, warnings=warnings))


def _from_file(saved: Saved, model: SavedModel, file: Path, query: PredictQuery, shared: Context) -> bytes:
    with file.open("rb") as stream:
        if stream.read(64).lstrip().startswith((b'{"', b"[{")):
            raise BattenError(NOT_AN_OBJECT)
    new = read_new_file(file, model, query.options(), shared.reader, query.echo)
    _require_memory(shared, model, new.table.rows, bands := query.bands(), len(new.table.types) * query.echo)
    predictions, warnings = predict_rows(model, new.table, bands)
    columns = new.columns() if query.echo else None
    return encoded(Predicted(model=saved, predictions=predictions, warnings=new.warnings + warnings, columns=columns))


@dataclass(frozen=True)
class _Asked:
    """The model that a request names, as its caller may see it."""

    shared: Context
    key: str
    version: int | None
    predict_only: bool

    def find(self) -> Saved:
        try:
            return self.shared.models.find(self.key, self.version)
        except NotFoundError:
            if not self.predict_only:
                raise
        version = "" if self.version is None else f" and version {self.version}"
        raise NotFoundError(f"No model has the id or name {quoted(self.key)}{version}.")

    def _load(self, saved: Saved) -> SavedModel:
        try:
            return self.shared.models.load(saved, compact=self.predict_only)
        except ExactOnlyError:
            raise AccessError(
                "This token may not use this model, whose predictions would give its rows away. Its owner can see why "
                "by exporting it."
            ) from None

    def task(self, saved: Saved, work: Callable[[SavedModel], bytes], guess: int) -> Task:
        """A guess only makes it wait for room, and never refuses it."""
        if not self.shared.models.at_hand(self.key, self.version, self.predict_only):
            guess += memory.for_model(self.shared.models.size(saved))
        return Task(lambda: work(self._load(saved)), min(guess, self.shared.settings.memory_bytes))


def _json_task(asked: _Asked, text: bytes, request: Request) -> Task:
    saved, body = asked.find(), _parsed(text)
    needed = memory.for_predictions(count_rows(rows := _rows_of(body, request)))
    require_memory(needed, asked.shared.settings.memory_bytes)

    def work(model: SavedModel) -> bytes:
        _require_memory(asked.shared, model, count_rows(rows), body)
        return _from_json(saved, model, rows, body)

    return asked.task(saved, work, needed)


def _file_task(asked: _Asked, file: Path, query: PredictQuery) -> Task:
    saved, reading = asked.find(), asked.shared.reader.memory(file)
    guess = reading + memory.for_predictions(reading // _READING_A_ROW)
    return asked.task(saved, lambda model: _from_file(saved, model, file, query, asked.shared), guess)


def _documentation() -> dict[str, Any]:
    key = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
    query = [
        {"name": name, "in": "query", "required": False, "schema": schema}
        for name, schema in reversed(PredictQuery.model_json_schema()["properties"].items())
    ]
    example = {"data": {"flipper_length_mm": [195, 210]}}
    content = {JSON: {"schema": PredictRequest.model_json_schema(), "example": example}, **UPLOAD_BODY["content"]}
    parameters = [key | {"description": "A version's id, or a model's name."}, *query]
    return {"parameters": parameters, "requestBody": {"required": True, "content": content}}


@router.post(
    "/models/{id}/predict",
    summary="Predict from a model",
    response_model=Predicted,
    responses=documented(404, 413, 422, 429, 503, 507),
    openapi_extra=_documentation(),
)
async def predict(request: Request) -> Response:
    """Send JSON, or a file as for an upload. The bands and warnings are those that the fit would have given for `at`.
    Predictions have their own queue. The predict token is answered from the model's compact form."""
    shared, given = context_of(request), request.query_params
    query = checked(PredictQuery, {name: given.getlist(name) if name in _LISTS else given[name] for name in given})
    asked = _Asked(shared, request.path_params["id"], query.version, request.scope["predict_only"])

    if "json" in request.headers.get("content-type", "").lower():
        for name in given.keys() - {"version"}:
            raise BattenError(f"{quoted(name)} in the query is for a file, and this body is JSON.")
        text = await request.body()
        small = len(text) <= _SMALL_BYTES and shared.ready.is_set()
        if small and (found := shared.models.at_hand(asked.key, asked.version, asked.predict_only)) and found[1].quick:
            body = _parsed(text)
            if not isinstance(body.data, str) and count_rows(body.data) <= _SMALL_ROWS and not body.survival:
                return Response(_from_json(*found, body.data, body), media_type=JSON)
        return Response(await shared.serve(request, lambda: _json_task(asked, text, request)), media_type=JSON)

    # Not in the data directory, which may be full.
    with TemporaryDirectory(prefix="batten-") as folder:
        try:
            await receive_file(request, file := Path(folder) / "rows")
        except OSError as error:
            raise StoreError(f"The file cannot be held in {folder}: {error.strerror}. Send its rows as JSON.") from None
        return Response(await shared.serve(request, lambda: _file_task(asked, file, query)), media_type=JSON)
