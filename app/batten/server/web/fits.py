"""Routes that fit: two for each method, `compare` and `basis`."""

from functools import reduce
from operator import or_
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response

from batten.design.frame.request import FitRequest
from batten.methods import METHODS
from batten.methods.basis import BasisMatrix, BasisRequest
from batten.methods.compare.request import CompareRequest
from batten.methods.compare.result import Ranking
from batten.methods.method import Method
from batten.results.curves import CurveResult
from batten.results.groups import Grouped
from batten.results.jobs import Job
from batten.server.service import memory
from batten.server.service.fits import Keeper, run_basis, run_comparison, run_curves, run_fit
from batten.server.service.queue import Task
from batten.server.web.context import Context, Shared, encoded
from batten.server.web.problems import documented

router = APIRouter(
    tags=["Fits"],
    responses={202: {"model": Job, "description": "A job, as preferred."}} | documented(404, 413, 422, 429, 503, 507),
)

_DATA = {"data": "example-penguins"}
_PARQUET = "application/vnd.apache.parquet"
_PREFER = {
    "parameters": [
        {
            "name": "Prefer",
            "in": "header",
            "required": False,
            "schema": {"type": "string"},
            "description": "`respond-async` answers 202 with a job. `respond-async, wait=5` does so only after 5 s.",
        }
    ]
}


def _body(example: dict[str, Any]) -> Any:
    return Body(openapi_examples={"penguins": {"summary": "On the penguins example", "value": _DATA | example}})


def _fitting(method: Method, sent: FitRequest, shared: Context) -> Task:
    body, table = shared.catalogue.for_fit(method, sent)
    keeper = None if body.save_as is None else Keeper(shared.models.add, shared.catalogue.source(body.data, table))
    return Task(lambda: encoded(run_fit(method, body, table, keeper)), memory.for_fit(method, body, table))


def _add_route(method: Method, grouped: bool) -> None:
    model = method.grouped_request if grouped else method.request
    example = _body(method.example | ({"by": "species"} if grouped else {}))

    async def fit(request: Request, body: Annotated[model, example], shared: Shared) -> Response:  # type: ignore[valid-type]
        return await shared.answer(request, lambda: _fitting(method, body, shared))

    router.post(
        f"/fits/{method.name}{'/grouped' * grouped}",
        name=f"fit_{method.name.replace('-', '_')}{'_grouped' * grouped}",
        summary=method.summary + " for each group" * grouped,
        description="The same fit for each level of `by`. A group that cannot be fitted has `error` in place of `fit`."
        if grouped
        else method.description,
        response_model=reduce(or_, [Grouped[one] if grouped else one for one in method.schemas]),  # type: ignore[valid-type]
        openapi_extra=_PREFER,
    )(fit)


def _add_curves_route(method: Method) -> None:
    model, example = method.grouped_request, _body({name: method.example[name] for name in "xy"} | {"by": "species"})

    async def curves(request: Request, body: Annotated[model, example], shared: Shared) -> Response:  # type: ignore[valid-type]
        def prepare() -> Task:
            plain, table = shared.catalogue.for_fit(method, body)
            return Task(lambda: run_curves(method, plain, table), memory.for_fit(method, plain, table))

        return await shared.answer(request, prepare, kind=_PARQUET)

    router.post(
        f"/fits/{method.name}/grouped/curves",
        name=f"fit_{method.name.replace('-', '_')}_curves",
        summary=f"{method.summary} for each group, and download the curves",
        description="One Parquet file: `level`, `x`, `mean`, `se`, `lower`, `upper`, `warnings`, `error`. Never a job.",
        response_class=Response,
        responses={200: {"content": {_PARQUET: {}}}},
    )(curves)


for _method in METHODS:
    _add_route(_method, grouped=False)
    _add_route(_method, grouped=True)
    if issubclass(_method.report.schema, CurveResult):
        _add_curves_route(_method)

_COMPARE_EXAMPLE = {
    "y": "body_mass_g",
    "fits": [
        {"name": "One curve", "method": "smoothing-spline", "request": {"x": "flipper_length_mm"}},
        {"name": "Lasso", "method": "path", "request": {"select": "cv-min"}},
    ],
}


@router.post("/compare", summary="Compare fits on the same folds", response_model=Ranking, openapi_extra=_PREFER)
async def compare_fits(
    request: Request, body: Annotated[CompareRequest, _body(_COMPARE_EXAMPLE)], shared: Shared
) -> Response:
    """Scores several fits on the same rows and folds. All tuning, knots and scaling are redone inside each fold."""

    def prepare() -> Task:
        plain = body.resolved(table := shared.catalogue.table(body.data))
        table = plain.with_response(table)
        return Task(lambda: encoded(run_comparison(plain, table)), memory.for_comparison(plain, table))

    return await shared.answer(request, prepare)


_BASIS_EXAMPLE = {"x": {"column": "flipper_length_mm", "kind": "bspline", "df": 6}, "at": {"flipper_length_mm": [200]}}


@router.post("/basis", summary="Evaluate a term's basis", response_model=BasisMatrix, openapi_extra=_PREFER)
async def evaluate_basis(
    request: Request, body: Annotated[BasisRequest, _body(_BASIS_EXAMPLE)], shared: Shared
) -> Response:
    """The columns that a term stands for, at the rows of `at` or else of `data`. Knots are learnt from `data`."""

    def prepare() -> Task:
        table = shared.catalogue.table(body.data)
        return Task(lambda: encoded(run_basis(body, table)), memory.for_basis(body, table))

    return await shared.answer(request, prepare)
