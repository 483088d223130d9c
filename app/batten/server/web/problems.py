"""Every refusal as RFC 9457 problem JSON."""

import json
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from batten.complaints import complaint
from batten.errors import BattenError, quoted
from batten.results.common import Problem

MEDIA_TYPE = "application/problem+json"
NOT_AN_OBJECT = "The body must be a JSON object, sent with the header 'Content-Type: application/json'."

_MEANINGS = {
    401: "The server has a token, and the request lacks it.",
    403: "The token, host or origin is not allowed to do this.",
    404: "No such dataset, model or job.",
    413: "Past a limit.",
    422: "The request or its data cannot be used.",
    429: "Too many requests. Try again after `Retry-After` seconds.",
    503: "Starting, stopping, or cut off from the cluster.",
    507: "The data directory cannot be written.",
}
_CODES = {
    400: "invalid-request",
    404: "not-found",
    405: "method-not-allowed",
    413: "too-large",
    429: "busy",
    503: "starting",
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": {"$ref": f"#/components/schemas/{Problem.__name__}"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def problem_response(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **more: Any
) -> Response:
    # A detail may quote half of a surrogate pair from the request, which only ASCII escapes can carry.
    body = json.dumps({"title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail} | more)
    return Response(body, status, headers, MEDIA_TYPE)


def refusal(error: BattenError) -> Response:
    place = {"place": {"start": error.place[0], "end": error.place[1]}} if error.place else {}
    return problem_response(error.status, error.code, error.detail, error.headers, **place)


def install(app: FastAPI, missing_page: Callable[[Request], Response]) -> None:
    @app.exception_handler(BattenError)
    async def refused(_: Request, error: BattenError) -> Response:
        return refusal(error)

    @app.exception_handler(ClientDisconnect)
    async def cut_off(_: Request, __: ClientDisconnect) -> Response:
        return refusal(BattenError("The request was cut off. Send it again."))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        sentences = [_sentence(request, fault, error.body) for fault in error.errors()[:3]]
        return problem_response(422, "invalid-request", " ".join(dict.fromkeys(sentences)))

    @app.exception_handler(HTTPException)
    async def http(request: Request, error: HTTPException) -> Response:
        status, detail = 422 if error.status_code == 400 else error.status_code, error.detail
        path = request.url.path.removeprefix(request.scope["root_path"])
        if status == 404 and "text/html" in request.headers.get("accept", "") and not path.startswith("/api/"):
            return missing_page(request)
        if status in (404, 405):
            detail = f"No route answers {request.method} {quoted(request.url.path)}. The routes are listed at /docs."
        return problem_response(status, _CODES.get(error.status_code, "refused"), detail, error.headers)


def _sentence(request: Request, fault: Mapping[str, Any], body: Any) -> str:
    (source, *location), route = fault["loc"], request.scope["route"]
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON: {fault['ctx']['error']} at character {location[0]}."
    if source == "body" and not isinstance(body, dict):
        return NOT_AN_OBJECT
    if source == "body":
        return complaint({**fault, "loc": location}, body, route.body_field.field_info.annotation)
    unknown = fault["type"] == "extra_forbidden"
    model = route.dependant.query_params[0].field_info.annotation if unknown else None
    return complaint({**fault, "loc": location[:1]}, None, model)
