"""Routes that fit: two for each method, `compare` and `basis`."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response
from pydantic import Field, create_model

from batten.methods import METHODS, Method
from batten.methods.basis import BasisRequest
from batten.methods.compare_request import CompareRequest
from batten.results.comparison import Ranking
from batten.results.curves import BasisMatrix
from batten.results.groups import Grouped
from batten.service.fits import run_basis, run_comparison, run_fit, run_grouped
from batten.web.context import Shared
from batten.web.problems import documented

router = APIRouter(tags=["Fits"], responses=documented(404, 413, 422))

_DATA = {"data": "example-penguins"}


def _body(example: dict[str, Any]) -> Any:
    return Body(openapi_examples={"penguins": {"summary": "On the penguins example", "value": _DATA | example}})


def _add_routes(method: Method) -> None:
    by = Field(description="A column. Each of its levels is fitted on its own.")
    grouped_request = create_model(f"Grouped{method.request.__name__}", __base__=method.request, by=(str, by))
    single_body, grouped_body = _body(method.example), _body(method.example | {"by": "species"})

    async def single(request: Annotated[method.request, single_body], shared: Shared) -> Response:  # type: ignore[name-defined]
        return await shared.answer(lambda: run_fit(method, request, shared.catalogue.table(request.data)))

    async def grouped(request: Annotated[grouped_request, grouped_body], shared: Shared) -> Response:
        body: Any = request
        return await shared.answer(lambda: run_grouped(method, body, body.by, shared.catalogue.table(body.data)))

    name = f"fit_{method.name.replace('-', '_')}"
    router.post(
        f"/fits/{method.name}",
        name=name,
        summary=method.summary,
        description=method.description,
        response_model=method.result,
    )(single)
    router.post(
        f"/fits/{method.name}/grouped",
        name=f"{name}_grouped",
        summary=f"{method.summary} for each group",
        description="The same fit for each level of `by`. A group that cannot be fitted has `error` in place of `fit`.",
        response_model=Grouped[method.result],  # type: ignore[name-defined]
    )(grouped)


for _method in METHODS:
    _add_routes(_method)

_COMPARE_EXAMPLE = {
    "y": "body_mass_g",
    "fits": [
        {"name": "One curve", "method": "smoothing-spline", "request": {"x": "flipper_length_mm"}},
        {"name": "Lasso", "method": "path", "request": {"select": "cv-min"}},
    ],
}


@router.post("/compare", summary="Compare fits on the same folds", response_model=Ranking)
async def compare_fits(request: Annotated[CompareRequest, _body(_COMPARE_EXAMPLE)], shared: Shared) -> Response:
    """Scores several fits on the same rows and folds. All tuning, knots and scaling are redone inside each fold."""
    return await shared.answer(lambda: run_comparison(request, shared.catalogue.table(request.data)))


_BASIS_EXAMPLE = {"x": {"column": "flipper_length_mm", "kind": "bspline", "df": 6}, "at": {"flipper_length_mm": [200]}}


@router.post("/basis", summary="Evaluate a term's basis", response_model=BasisMatrix)
async def evaluate_basis(request: Annotated[BasisRequest, _body(_BASIS_EXAMPLE)], shared: Shared) -> Response:
    """The columns that a term stands for, at the rows of `at` or else of `data`. Knots are learnt from `data`."""
    return await shared.answer(lambda: run_basis(request, shared.catalogue.table(request.data)))
