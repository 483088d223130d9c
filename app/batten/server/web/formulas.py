"""The route that reads a formula, and fits nothing."""

import json
from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from pydantic import Field

from batten.design.formula.reading import read_formula
from batten.design.frame.request import Data
from batten.design.terms.specs import TermSpec
from batten.families import NamedFamily
from batten.results.common import Result, optional
from batten.server.service.queue import Task
from batten.server.web.context import JSON, Shared
from batten.server.web.problems import documented
from batten.spec import Scalar, Spec

router = APIRouter(tags=["Fits"], responses=documented(404, 413, 422, 429, 503))

_EXAMPLE = {"data": "example-penguins", "formula": "body_mass_g ~ s(flipper_length_mm) + species * sex"}


class FormulaRequest(Spec):
    data: Data
    formula: str
    exclude: list[str] = Field([], description="Columns that a dot leaves out, such as the weights.")


class FormulaFields(Result):
    """Those of a request. Each is there only if the formula gives it."""

    y: str
    x: list[TermSpec]
    offset: str | None = optional()
    log_offset: bool | None = optional()
    family: NamedFamily | None = optional()
    status: str | None = optional()
    event: Scalar | None = optional()
    start: str | None = optional()
    strata: list[str] | None = optional()
    trials: str | None = optional()
    failures: str | None = optional()


@router.post("/formula", summary="Read a formula", response_model=FormulaFields)
async def read_a_formula(
    request: Request,
    body: Annotated[FormulaRequest, Body(openapi_examples={"penguins": {"summary": "Penguins", "value": _EXAMPLE}})],
    shared: Shared,
) -> Response:
    """The plain fields that a formula stands for. Nothing is fitted."""

    def prepare() -> Task:
        table = shared.catalogue.stored(body.data)
        return Task(lambda: json.dumps(read_formula(body.formula, table, body.exclude)).encode(), 0)

    return Response(await shared.serve(request, prepare), media_type=JSON)
