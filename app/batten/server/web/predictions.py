"""The route that predicts. A one-row call is mostly overhead, so it reads its own query and body."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import Field
from pydantic_core import from_json

from batten.complaints import checked
from batten.data.files.reader import FileReader
from batten.data.table import Table
from batten.design.frame.new_rows import InlineColumns
from batten.errors import AccessError, BattenError, StoreError, quoted
from batten.models.equation import SavedModel
from batten.results.common import Saved
from batten.server.service.new_files import read_new_file
from batten.server.service.predicting import AskedBands, Predicted, PredictRequest, as_columns, predict_rows
from batten.server.web.context import JSON, context_of, encoded
from batten.server.web.models import Version
from batten.server.web.problems import NOT_AN_OBJECT, documented
from batten.server.web.uploads import UPLOAD_BODY, FileQuery, receive_file

router = APIRouter(tags=["Models"])

# A body this small is answered sooner than a thread could be handed it.
_SMALL_BYTES = 16_384
_SMALL_ROWS = 32


class PredictQuery(FileQuery, Version):
    echo: bool = Field(False, description="Adds a file's columns to the answer.")
    coverage: float | None = Field(None, gt=0, lt=1, description="For a file, as in a JSON body.")
    intervals: Literal["prediction"] | None = Field(None, description="For a file, as in a JSON body.")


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


def _from_json(saved: Saved, model: SavedModel, body: PredictRequest, request: Request) -> bytes:
    rows: InlineColumns | Table
    if isinstance(body.data, str):
        if request.scope["predict_only"]:
            raise AccessError("This token may not read datasets. Send the rows themselves.")
        rows = context_of(request).catalogue.table(body.data)
    else:
        rows = as_columns(body.data, model) if isinstance(body.data, list) else body.data
    predictions, warnings = predict_rows(model, rows, body)
    return encoded(Predicted(model=saved, predictions=predictions, warnings=warnings))


def _from_file(saved: Saved, model: SavedModel, file: Path, query: PredictQuery, reader: FileReader) -> bytes:
    with file.open("rb") as stream:
        if stream.read(64).lstrip().startswith((b'{"', b"[{")):
            raise BattenError(NOT_AN_OBJECT)
    new = read_new_file(file, model, query.options(), reader, query.echo)
    bands = AskedBands(coverage=query.coverage, intervals=[query.intervals] if query.intervals else None)
    predictions, warnings = predict_rows(model, new.table, bands)
    columns = new.columns() if query.echo else None
    return encoded(Predicted(model=saved, predictions=predictions, warnings=new.warnings + warnings, columns=columns))


def _is_quick(model: SavedModel, body: PredictRequest) -> bool:
    data = body.data
    if isinstance(data, str) or not model.quick:
        return False
    return (len(data) if isinstance(data, list) else max(map(len, data.values()), default=0)) <= _SMALL_ROWS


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
    responses=documented(404, 413, 422, 507),
    openapi_extra=_documentation(),
)
async def predict(request: Request) -> Response:
    """Send JSON, or a file as for an upload. The bands and warnings are those that the fit would have given for `at`.
    Predictions never wait behind fits."""
    shared, key, given = context_of(request), request.path_params["id"], request.query_params
    query = checked(PredictQuery, {name: given.getlist(name) if name == "missing" else given[name] for name in given})

    async def aside(work: Callable[[Saved, SavedModel], bytes]) -> Response:
        def run() -> bytes:
            saved = shared.models.find(key, query.version)
            return work(saved, shared.models.load(saved))

        return Response(await to_thread.run_sync(run, limiter=shared.predictors), media_type=JSON)

    if "json" in request.headers.get("content-type", "").lower():
        for name in given.keys() - {"version"}:
            raise BattenError(f"{quoted(name)} in the query is for a file, and this body is JSON.")
        text = await request.body()
        if len(text) <= _SMALL_BYTES and shared.ready.is_set() and (found := shared.models.at_hand(key, query.version)):
            body = _parsed(text)
            if _is_quick(found[1], body):
                return Response(_from_json(*found, body, request), media_type=JSON)
        return await aside(lambda saved, model: _from_json(saved, model, _parsed(text), request))

    # Not in the data directory, which may be full.
    with TemporaryDirectory(prefix="batten-") as folder:
        try:
            await receive_file(request, file := Path(folder) / "rows")
        except OSError as error:
            raise StoreError(f"The file cannot be held in {folder}: {error.strerror}. Send its rows as JSON.") from None
        return await aside(lambda saved, model: _from_file(saved, model, file, query, shared.reader))
