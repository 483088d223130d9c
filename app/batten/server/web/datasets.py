"""Routes for datasets and examples."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Path, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field, SkipValidation, field_validator

from batten import limits
from batten.data.describe import Column, Dataset, DatasetEntry, Histogram, ReadingEntry, describe_kept, histogram
from batten.data.files.options import ReadOptions
from batten.data.table import Table
from batten.data.where import Clause
from batten.results.common import Cells
from batten.server.service.examples import EXAMPLES, Example
from batten.server.service.queue import Task
from batten.server.service.suggestion.reading import Suggestion, SuggestionQuery
from batten.server.web.context import Shared, encoded
from batten.server.web.paging import Paging
from batten.server.web.problems import documented
from batten.server.web.uploads import UPLOAD_BODY, FileQuery, receive_file
from batten.spec import Spec

router = APIRouter(tags=["Datasets"], responses=documented(422))

_BYTES = "application/octet-stream"
DatasetId = Annotated[str, Path(alias="id", openapi_examples={"nile": {"value": "example-nile"}})]


class UploadQuery(FileQuery):
    name: str | None = Field(None, min_length=1, max_length=255, description="Default: the file's own name.")
    skip_lines: list[Annotated[int, Field(ge=1, le=10**12)]] = Field(
        [], max_length=1000, description="Lines, or rows of a sheet, to leave out."
    )

    def options(self) -> ReadOptions:
        return super().options().model_copy(update={"skip_lines": self.skip_lines})


class DatasetsQuery(Paging):
    readings: Literal["newest"] | None = Field(None, description="Lists only the newest reading of each file.")


class Renaming(Spec):
    name: str = Field(min_length=1, max_length=255)

    @field_validator("name")
    @classmethod
    def _visible(cls, name: str) -> str:
        if name.isspace():
            raise ValueError("A name needs more than spaces.")
        return name


class DeletionQuery(Spec):
    readings: Literal["all"] | None = Field(None, description="Also deletes its other readings, and so their file.")


class ReadingQuery(Spec):
    leave_out: list[Annotated[int, Field(ge=0)]] = Field(
        [], max_length=1000, description="Rows of this dataset, from 0, whose lines are added to `skip_lines`."
    )


class ColumnPaging(Spec):
    column_offset: int = Field(0, ge=0, le=10**12, description="How many columns to pass over.")
    column_limit: int | None = Field(None, ge=0, le=10**12, description="How many columns to give. Default: all.")

    def names(self, table: Table) -> list[str]:
        return list(table.types)[self.column_offset :][: self.column_limit]


class RowsQuery(Paging, ColumnPaging):
    pass


class Filter(Spec):
    where: list[Clause] = Field([], max_length=limits.CONDITIONS, description="As in a fit.")


class ColumnList(BaseModel):
    columns: Annotated[list[Column], SkipValidation]


class HistogramPage(BaseModel):
    histograms: list[Histogram]


class DatasetPage(BaseModel):
    datasets: list[DatasetEntry]
    total: int


class ReadingPage(BaseModel):
    readings: list[ReadingEntry]
    total: int


class RowsPage(BaseModel):
    columns: dict[str, Cells] = Field(description="Dates are ISO 8601, and missing values are null.")
    total: int = Field(description="The number of rows in the dataset.")


class ExampleList(BaseModel):
    examples: list[Example]


@router.post(
    "/datasets",
    summary="Upload a table",
    status_code=201,
    response_model=Dataset,
    responses=documented(413, 429, 503, 507),
    openapi_extra={"requestBody": UPLOAD_BODY},
)
async def upload_dataset(request: Request, query: Annotated[UploadQuery, Query()], shared: Shared) -> Response:
    """Send the file as the multipart part `file`, or as the raw body with `?name=`. Its `id` is `data` in a fit."""
    store = shared.catalogue.store
    with store.folder.draft() as draft:
        own_name = await receive_file(request, draft)
        name = query.name or (own_name or "Untitled")[:255]

        def run() -> bytes:
            return encoded(store.add(name, draft, query.options()))

        return await shared.answer(request, lambda: Task(run, shared.reader.memory(draft), timed=False), 201)


@router.get("/datasets", summary="List datasets")
def list_datasets(query: Annotated[DatasetsQuery, Query()], shared: Shared) -> DatasetPage:
    """Newest first."""
    datasets, total = shared.catalogue.store.page(query.offset, query.limit, query.readings == "newest")
    return DatasetPage(datasets=datasets, total=total)


@router.get("/datasets/{id}", summary="Describe a dataset", responses=documented(404))
def get_dataset(dataset_id: DatasetId, shared: Shared) -> Dataset:
    """The same description that the upload answered with, and the `other_readings` that there are now."""
    return shared.catalogue.store.with_readings(shared.catalogue.describe(dataset_id))


_RENAMING = Body(openapi_examples={"nile": {"value": {"name": "The Nile at Aswan"}}})


@router.patch("/datasets/{id}", summary="Rename a dataset", responses=documented(404, 413, 429, 507))
def rename_dataset(dataset_id: DatasetId, body: Annotated[Renaming, _RENAMING], shared: Shared) -> Dataset:
    """Its id stays. Readings that are made from it afterwards take the new name; other readings and saved models keep
    the one that they have."""
    return shared.catalogue.rename(dataset_id, body.name)


@router.delete("/datasets/{id}", summary="Delete a dataset", status_code=204, responses=documented(404))
def delete_dataset(dataset_id: DatasetId, query: Annotated[DeletionQuery, Query()], shared: Shared) -> None:
    """Removes its table from the disk. Its `other_readings` stay, and so does the uploaded file until the last of them
    goes: `?readings=all` removes them all. Saved models stay until they are deleted, and jobs' results for up to a
    day; either may hold values from the rows. An example comes back the next time it is used."""
    shared.catalogue.delete(dataset_id, query.readings == "all")


@router.get("/datasets/{id}/readings", summary="List the readings of a dataset's file", responses=documented(404))
def list_readings(dataset_id: DatasetId, paging: Annotated[Paging, Query()], shared: Shared) -> ReadingPage:
    """Newest first, with this one among them."""
    readings, total = shared.catalogue.readings(dataset_id, paging.offset, paging.limit)
    return ReadingPage(readings=readings, total=total)


@router.get("/datasets/{id}/rows", summary="Read rows", responses=documented(404, 413))
def get_rows(dataset_id: DatasetId, query: Annotated[RowsQuery, Query()], shared: Shared) -> RowsPage:
    """A page of the table, as columns."""
    page, total = shared.catalogue.rows(dataset_id, range(query.offset, query.offset + query.limit), query.names)
    return RowsPage(columns={name: page.cells(name) for name in page.types}, total=total)


@router.get(
    "/datasets/{id}/file",
    summary="Download the uploaded file",
    response_class=Response,
    responses={200: {"content": {_BYTES: {}}}, **documented(404)},
)
def get_file(dataset_id: DatasetId, shared: Shared) -> Response:
    """Byte for byte, with any lines that this reading leaves out. Read with its `options`, it gives the same table."""
    return FileResponse(
        shared.catalogue.file(dataset_id), headers={"Content-Disposition": "attachment"}, media_type=_BYTES
    )


@router.get("/datasets/{id}/histograms", summary="Count each column's values", responses=documented(404))
def get_histograms(dataset_id: DatasetId, query: Annotated[ColumnPaging, Query()], shared: Shared) -> HistogramPage:
    """Twenty equal bins for numbers and dates, and the twenty commonest labels for the rest. Of a large imported
    table, they count a sample."""
    table = shared.catalogue.sample(dataset_id)
    return HistogramPage(histograms=[histogram(table, name) for name in query.names(table)])


_FILTER = Body(openapi_examples={"nile": {"value": {"where": [{"column": "year", "at_least": 1900}]}}})


@router.post(
    "/datasets/{id}/columns",
    summary="Describe the columns under a filter",
    response_model=ColumnList,
    responses=documented(404, 413, 429, 503),
)
async def describe_filtered(
    request: Request, dataset_id: DatasetId, body: Annotated[Filter, _FILTER], shared: Shared
) -> Response:
    """Ranges, means and labels of the rows that meet `where`. Of a large imported table, they describe a sample."""

    def prepare() -> Task:
        table = shared.catalogue.sample(dataset_id)
        return Task(run, 3 * table.block.nbytes)

    def run() -> bytes:
        return encoded(ColumnList(columns=describe_kept(shared.catalogue.kept(dataset_id, body.where))))

    return await shared.answer(request, prepare)


_READING = Body(
    openapi_examples={"year": {"summary": "Years as dates", "value": {"columns": {"year": {"type": "date"}}}}}
)


@router.post(
    "/datasets/{id}/readings",
    summary="Read a dataset's file another way",
    status_code=201,
    response_model=Dataset,
    responses=documented(404, 413, 429, 503, 507),
)
async def add_reading(
    request: Request,
    dataset_id: DatasetId,
    options: Annotated[ReadOptions, _READING],
    query: Annotated[ReadingQuery, Query()],
    shared: Shared,
) -> Response:
    """Makes a new dataset from the same bytes; the first one, and every fit of it, stays as it was. The body is the
    whole set of options, so start from the first one's `options` to keep them."""

    def run() -> bytes:
        return encoded(shared.catalogue.read_again(dataset_id, options, query.leave_out))

    return await shared.answer(
        request, lambda: Task(run, shared.catalogue.memory_to_read(dataset_id), timed=False), 201
    )


@router.get("/datasets/{id}/suggestion", summary="Suggest a first fit", responses=documented(404))
def get_suggestion(dataset_id: DatasetId, query: Annotated[SuggestionQuery, Query()], shared: Shared) -> Suggestion:
    """The fit that the dashboard opens with, guessed from the columns' names, types and values. The guess may improve
    from one release to the next."""
    return shared.catalogue.suggestion(dataset_id, query)


@router.get("/examples", summary="List the example datasets")
def list_examples() -> ExampleList:
    """Each has its credit, and a fit to try on it."""
    return ExampleList(examples=list(EXAMPLES.values()))
