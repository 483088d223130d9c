"""Routes for datasets and examples."""

from collections.abc import AsyncIterator
from typing import Annotated

import anyio
import numpy as np
from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from batten import limits
from batten.design.specs import Spec
from batten.errors import BattenError
from batten.results import Cells
from batten.service.examples import EXAMPLES, Example, Suggestion
from batten.table.describe import Dataset, DatasetEntry
from batten.web.context import Shared
from batten.web.problems import documented

router = APIRouter(tags=["Datasets"], responses=documented(422))

DatasetId = Annotated[str, Path(alias="id", openapi_examples={"nile": {"value": "example-nile"}})]

_CHUNK = 2**22
_UPLOAD_BODY = {
    "required": True,
    "content": {
        "text/csv": {"schema": {"type": "string"}, "example": "dose,response\n1,2.1\n2,3.9\n4,6.2\n8,7.4\n16,7.9\n"},
        "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
        "multipart/form-data": {
            "schema": {
                "type": "object",
                "properties": {"file": {"type": "string", "format": "binary"}},
                "required": ["file"],
            }
        },
    },
}


class UploadQuery(Spec):
    name: str | None = Field(None, min_length=1, max_length=255, description="Default: the file's own name.")


class Paging(Spec):
    offset: int = Field(0, ge=0, le=10**12)
    limit: int = Field(100, ge=0, le=100_000)


class RowsQuery(Paging):
    column_offset: int = Field(0, ge=0, description="How many columns to pass over.")
    column_limit: int | None = Field(None, ge=0, description="How many columns to give. Default: all.")


class DatasetPage(BaseModel):
    datasets: list[DatasetEntry]
    total: int


class RowsPage(BaseModel):
    columns: dict[str, Cells] = Field(description="Dates are ISO 8601, and missing values are null.")
    total: int = Field(description="The number of rows in the dataset.")


class ExampleList(BaseModel):
    examples: list[Example]


async def _save(chunks: AsyncIterator[bytes], target: anyio.Path) -> None:
    """Writes in large pieces: each write is a trip to another thread."""
    async with await target.open("wb") as file:
        waiting: list[bytes] = []
        size = 0
        async for chunk in chunks:
            waiting.append(chunk)
            size += len(chunk)
            if size >= _CHUNK:
                await file.writelines(waiting)
                waiting, size = [], 0
        await file.writelines(waiting)


async def _receive(request: Request, target: anyio.Path) -> str | None:
    """Saves the uploaded bytes, and returns the file's own name if it came with one."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        await _save(request.stream(), target)
        return None
    async with request.form(max_files=1) as form:
        part = form.get("file")
        if not isinstance(part, UploadFile) or len(form) > 1:
            raise BattenError("A multipart upload holds one part: the file, named 'file'. Options go in the query.")

        async def chunks() -> AsyncIterator[bytes]:
            while chunk := await part.read(_CHUNK):
                yield chunk

        await _save(chunks(), target)
        return part.filename


@router.post(
    "/datasets",
    summary="Upload a table",
    status_code=201,
    response_model=Dataset,
    responses=documented(413),
    openapi_extra={"requestBody": _UPLOAD_BODY},
)
async def upload_dataset(request: Request, query: Annotated[UploadQuery, Query()], shared: Shared) -> Response:
    """Send the file as the multipart part `file`, or as the raw body with `?name=`. Its `id` is `data` in a fit."""
    with shared.catalogue.store.draft() as draft:
        try:
            own_name = await _receive(request, anyio.Path(draft))
        except ClientDisconnect:
            raise BattenError("The upload was cut off. Send it again.") from None
        name = query.name or (own_name or "Untitled")[:255]
        return await shared.answer(lambda: shared.catalogue.upload(name, draft), 201)


@router.get("/datasets", summary="List datasets")
def list_datasets(paging: Annotated[Paging, Query()], shared: Shared) -> DatasetPage:
    """Newest first."""
    datasets, total = shared.catalogue.store.page(paging.offset, paging.limit)
    return DatasetPage(datasets=datasets, total=total)


@router.get("/datasets/{id}", summary="Describe a dataset", responses=documented(404))
def get_dataset(dataset_id: DatasetId, shared: Shared) -> Dataset:
    """The same description that the upload answered with."""
    return shared.catalogue.describe(dataset_id)


@router.delete("/datasets/{id}", summary="Delete a dataset", status_code=204, responses=documented(404))
def delete_dataset(dataset_id: DatasetId, shared: Shared) -> None:
    """Removes it from the disk. An example comes back the next time it is used."""
    shared.catalogue.delete(dataset_id)


@router.get("/datasets/{id}/rows", summary="Read rows", responses=documented(404, 413))
def get_rows(dataset_id: DatasetId, query: Annotated[RowsQuery, Query()], shared: Shared) -> RowsPage:
    """A page of the table, as columns."""
    table = shared.catalogue.table(dataset_id)
    names = list(table.types)[query.column_offset :][: query.column_limit]
    rows = np.arange(min(query.offset, table.rows), min(query.offset + query.limit, table.rows))
    limits.require(len(rows) * len(names), limits.PAGE_CELLS, "cells", "Lower 'limit' or 'column_limit'.")
    page = table.take(rows, names)
    return RowsPage(columns={name: page.cells(name) for name in names}, total=table.rows)


@router.get("/datasets/{id}/suggestion", summary="Suggest a first fit", responses=documented(404))
def get_suggestion(dataset_id: DatasetId, shared: Shared) -> Suggestion:
    """The fit that the dashboard opens with, guessed from the columns' names, types and values. The guess may improve
    from one release to the next."""
    return shared.catalogue.suggestion(dataset_id)


@router.get("/examples", summary="List the example datasets")
def list_examples() -> ExampleList:
    """Each has its credit, and a fit to try on it."""
    return ExampleList(examples=list(EXAMPLES.values()))
