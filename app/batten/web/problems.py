"""Every refusal as RFC 9457 problem JSON."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from batten.errors import BattenError, hint, quoted
from batten.results.common import Problem

MEDIA_TYPE = "application/problem+json"

_MEANINGS = {
    503: "Still compiling.",
    404: "No such dataset.",
    413: "Past a limit.",
    422: "The request or its data cannot be used.",
}
_CODES = {400: "invalid-request", 404: "not-found", 405: "method-not-allowed", 413: "too-large", 503: "starting"}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def problem_response(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    # A detail may quote half of a surrogate pair from the request, which only ASCII escapes can carry.
    body = json.dumps({"title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail})
    return Response(body, status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    @app.exception_handler(BattenError)
    async def refused(_: Request, error: BattenError) -> Response:
        return problem_response(error.status, error.code, error.detail)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        sentences = [_sentence(request, fault, error.body) for fault in error.errors()[:3]]
        return problem_response(422, "invalid-request", " ".join(dict.fromkeys(sentences)))

    @app.exception_handler(HTTPException)
    async def http(request: Request, error: HTTPException) -> Response:
        status, detail = 422 if error.status_code == 400 else error.status_code, error.detail
        if status in (404, 405):
            detail = f"No route answers {request.method} {quoted(request.url.path)}. The routes are listed at /docs."
        return problem_response(status, _CODES.get(error.status_code, "refused"), detail, error.headers)

    @app.exception_handler(MemoryError)
    async def exhausted(_: Request, __: MemoryError) -> Response:
        return problem_response(413, "too-large", "This needs more memory than there is. Use fewer rows or columns.")

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        return problem_response(500, "internal-error", "This is a fault in Batten. The server's log has the details.")


def _path(location: Sequence[str | int], body: Any) -> str:
    """A field as the caller wrote it. Pydantic also lists which arm of each union it took; those are left out."""
    path, node = "", body
    for step in location:
        is_tag = isinstance(node, dict) and step == node.get("kind") and step not in node
        if (
            is_tag
            or step in ("[string]", "[object]", "[not]", "[any]")
            or (node is not body and not isinstance(node, dict | list))
        ):
            continue
        path += f"[{step}]" if isinstance(step, int) else f".{step}"
        if isinstance(node, dict):
            node = node.get(step, {})
        elif isinstance(node, list) and isinstance(step, int) and step < len(node):
            node = node[step]
    return path.removeprefix(".")


def _fields(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        for value in schema.values():
            yield from _fields(value)


def _sentence(request: Request, fault: Mapping[str, Any], body: Any) -> str:
    kind, (source, *location) = fault["type"], fault["loc"]
    if kind == "json_invalid":
        return f"The body is not valid JSON: {fault['ctx']['error']} at character {location[0]}."
    if source == "body" and not isinstance(body, dict):
        return "The body must be a JSON object, sent with the header 'Content-Type: application/json'."
    path = _path(location, body) if source == "body" else str(location[0])
    if kind == "extra_forbidden":
        known = _known_fields(request, source, nested=len(location) > 1) - {location[-1]}
        advice = hint(str(location[-1]), sorted(known))
        return (
            f"Unknown field {quoted(path)}. {advice if advice.startswith('Did') else 'The fields are listed at /docs.'}"
        )
    if kind == "string_unicode":
        return f"{quoted(path)} holds a string that is not valid Unicode."
    if kind == "missing":
        return f"The field {quoted(path)} is required."
    if kind == "union_tag_not_found":
        return f"{quoted(path)} needs a 'kind'."
    if kind == "union_tag_invalid":
        kinds = re.findall(r"'([^']+)'", fault["ctx"]["expected_tags"])
        return f"{quoted(path)} has the unknown kind {quoted(fault['ctx']['tag'])}. {hint(fault['ctx']['tag'], kinds)}"
    if kind == "value_error":
        return f"{f'In {quoted(path)}: ' if path else ''}{fault['ctx']['error']}"
    message = re.sub(r"\d{100,}", "1e100", fault["msg"]).replace(
        "a valid dictionary or object to extract fields from", "an object"
    )
    rule = re.sub(r"^(Input|List|String|Tuple) ", "", message)
    given = fault.get("input")
    shown = f", but it is {json.dumps(given)[:80]}" if isinstance(given, str | int | float | None) else ""
    return f"{quoted(path)} {rule[0].lower()}{rule[1:]}{shown}."


def _known_fields(request: Request, source: str, nested: bool) -> set[str]:
    route = request.scope["route"]
    field = route.body_field if source == "body" else route.dependant.query_params[0]
    schema = field.field_info.annotation.model_json_schema()
    return set(_fields(schema.get("$defs", {})) if nested else schema["properties"])
