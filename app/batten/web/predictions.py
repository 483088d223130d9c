"""The route that predicts. A one-row call is mostly overhead, so it reads its own query and body."""

from collections.abc import Callable
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import Field
from pydantic_core import from_json

from batten import limits
from batten.complaints import checked
from batten.errors import BattenError, Notice
from batten.methods.request import Columns
from batten.results.common import Saved
from batten.results.equation import Model
from batten.service.predicting import Bands, Predicted, PredictRequest, as_columns, predict_rows, read_rows
from batten.table.model import Table
from batten.web.context import JSON, Context, context_of, encoded
from batten.web.models import Version
from batten.web.problems import NOT_AN_OBJECT, documented
from batten.web.uploads import UPLOAD_BODY, FileQuery, receive_file

router = APIRouter(tags=["Models"])

# A body this small is answered sooner than a thread could be handed it.
_SMALL_BYTES = 16_384
_SMALL_ROWS = 32


class PredictQuery(FileQuery, Version):
    echo: bool = Field(False, description="Adds the rows of a file or dataset, as they were read.")


def _parsed(text: bytes) -> PredictRequest:
    try:
        body = from_json(text)
    except ValueError as error:
        raise BattenError(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise BattenError(NOT_AN_OBJECT)
    if "data" not in body:
        raise BattenError("""The field 'data' is required. Send {"data": {"column": [values]}}.""")
    return checked(PredictRequest, body)


def _reply(saved: Saved, model: Model, rows: Columns | Table, bands: Bands, echo: bool, read: list[Notice]) -> bytes:
    predictions, warnings = predict_rows(model, rows, bands)
    result = Predicted(model=saved, predictions=predictions, warnings=read + warnings)
    if echo and isinstance(rows, Table):
        limits.require(rows.rows * len(rows.types), limits.RESULT_CELLS, "cells to 'echo'", "Send fewer rows.")
        result.columns = {name: rows.cells(name) for name in rows.types}
    return encoded(result)


def _from_json(saved: Saved, model: Model, body: PredictRequest, echo: bool, shared: Context) -> bytes:
    data = body.data
    rows = (
        shared.catalogue.table(data)
        if isinstance(data, str)
        else as_columns(data, model)
        if isinstance(data, list)
        else data
    )
    return _reply(saved, model, rows, body, echo, [])


def _is_quick(model: Model, body: PredictRequest) -> bool:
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

    async def aside(work: Callable[[Saved, Model], bytes]) -> Response:
        def run() -> bytes:
            saved = shared.models.find(key, query.version)
            return work(saved, shared.models.load(saved))

        return Response(await to_thread.run_sync(run, limiter=shared.predictors), media_type=JSON)

    if "json" in request.headers.get("content-type", "").lower():
        text = await request.body()
        if len(text) <= _SMALL_BYTES and shared.ready.is_set() and (found := shared.models.at_hand(key, query.version)):
            body = _parsed(text)
            if _is_quick(found[1], body):
                return Response(_from_json(*found, body, query.echo, shared), media_type=JSON)
        return await aside(lambda saved, model: _from_json(saved, model, _parsed(text), query.echo, shared))

    with shared.models.folder.draft() as draft:
        await receive_file(request, draft)

        def from_file(saved: Saved, model: Model) -> bytes:
            with draft.open("rb") as file:
                if file.read(64).lstrip().startswith((b'{"', b"[{")):
                    raise BattenError(NOT_AN_OBJECT)
            reading = read_rows(draft, model, query.options(), shared.settings.max_upload_bytes)
            return _reply(saved, model, reading.table, Bands(), query.echo, reading.warnings)

        return await aside(from_file)
