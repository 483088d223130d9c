"""Routes that list, describe, export, import and delete saved models."""

import re
from typing import Annotated
from urllib.parse import quote

from anyio import to_thread
from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, Field

from batten.models.export import Dialect, export_code
from batten.models.stored.compact import compact_form, exact_form
from batten.models.stored.description import Format, ModelDescription, ModelEntry
from batten.models.stored.document import read_document
from batten.server.service import memory
from batten.server.service.predicting import prove
from batten.server.service.queue import Task
from batten.server.web.context import JSON, Shared, encoded
from batten.server.web.paging import Paging
from batten.server.web.problems import documented
from batten.server.web.uploads import receive_file
from batten.spec import ModelName, Spec

router = APIRouter(tags=["Models"], responses=documented(422, 507))

ModelKey = Annotated[str, Path(alias="id", description="A version's id, or a model's name.")]

_FILES = {
    "json": ("json", JSON),
    "python": ("py", "text/x-python"),
    "javascript": ("mjs", "text/javascript"),
    "sql": ("sql", "application/sql"),
    "xlsx": ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


class Version(Spec):
    version: int | None = Field(None, ge=1, le=10**12, description="Of a name. Default: the latest.")


class ModelQuery(Paging):
    name: str | None = Field(None, description="Only the versions of this name.")
    latest: bool = Field(False, description="Only each name's latest version.")


class ExportQuery(Version):
    format: Format = "json"
    dialect: Dialect = Field("postgresql", description="Of `sql`.")
    exact: bool = Field(False, description="The model as it is stored, which may give its rows away.")


class ImportQuery(Spec):
    name: ModelName | None = Field(None, description="Default: the name that it was exported under.")


class ModelPage(BaseModel):
    models: list[ModelEntry]
    total: int


@router.get("/models", summary="List models")
def list_models(query: Annotated[ModelQuery, Query()], shared: Shared) -> ModelPage:
    """Every version, newest first."""
    models, total = shared.models.page(query.offset, query.limit, query.name, query.latest)
    return ModelPage(models=models, total=total)


@router.post(
    "/models",
    summary="Import a model",
    status_code=201,
    response_model=ModelDescription,
    responses=documented(413, 429, 503),
    openapi_extra={"requestBody": {"required": True, "content": {JSON: {"schema": {"type": "object"}}}}},
)
async def import_model(request: Request, query: Annotated[ImportQuery, Query()], shared: Shared) -> Response:
    """The body is a model exported as JSON. It becomes the next version of its name. Nothing in it is run."""
    with shared.models.folder.draft() as draft:
        await receive_file(request, draft)

        def run() -> bytes:
            document = read_document(draft.read_bytes())
            prove(document)
            saved = shared.models.add(document.model_copy(update={"name": query.name or document.name, "holds": None}))
            return encoded(shared.models.describe(saved))

        return await shared.answer(request, lambda: Task(run, memory.for_json_file(draft)), 201)


@router.get("/models/{id}", summary="Describe a model", responses=documented(404))
def get_model(key: ModelKey, query: Annotated[Version, Query()], shared: Shared) -> ModelDescription:
    """The columns that it needs, and the request, data and Batten that it came from."""
    return shared.models.describe(shared.models.find(key, query.version))


@router.delete("/models/{id}", summary="Delete a model's version", status_code=204, responses=documented(404))
def delete_model(key: ModelKey, query: Annotated[Version, Query()], shared: Shared) -> None:
    """A name needs its `version`. That number is never used again."""
    shared.models.delete(key, query.version)


@router.get(
    "/models/{id}/export",
    summary="Export a model",
    response_class=Response,
    responses={200: {"content": {kind: {} for _, kind in _FILES.values()}}, **documented(404, 413, 429, 503)},
)
async def export_model(
    request: Request, key: ModelKey, query: Annotated[ExportQuery, Query()], shared: Shared
) -> Response:
    """As JSON that any Batten imports, or as code that needs none. The model's `formats` lists what it has. The export
    says what it holds of the data: by default, no row."""
    saved = await to_thread.run_sync(shared.models.find, key, query.version, limiter=shared.predictors)
    extension, kind = _FILES[query.format]

    def run() -> bytes:
        document = (exact_form if query.exact else compact_form)(shared.models.document(saved))
        return (
            encoded(document)
            if query.format == "json"
            else export_code(document.restore(), query.format, query.dialect)
        )

    def prepare() -> Task:
        return Task(run, min(memory.for_model(shared.models.size(saved)), shared.settings.memory_bytes))

    content = await shared.serve(request, prepare)
    # Python can import a file with such a name.
    stem = re.sub(r"\W+", "_", saved.name).strip("_")[:60] or "model"
    name = quote(f"{stem}_v{saved.version}{f'_{query.dialect}' * (query.format == 'sql')}.{extension}")
    disposition = f"attachment; filename*=UTF-8''{name}" if "%" in name else f'attachment; filename="{name}"'
    return Response(content, headers={"Content-Disposition": disposition}, media_type=kind)
