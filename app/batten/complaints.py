"""Pydantic's findings, in sentences that name the field as the caller wrote it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from batten.errors import BattenError, hint, listed, quoted

Checked = TypeVar("Checked", bound=BaseModel)


def _path(location: Sequence[str | int], body: Any) -> str:
    """Pydantic also lists which arm of each union it took; those are left out, if the `body` is at hand."""
    path, node = "", body
    for step in location:
        is_tag = isinstance(node, dict) and step == node.get("kind") and step not in node
        if is_tag or re.fullmatch(r"\[(string|object|list|not|any)]", str(step)):
            continue
        if node is not body and not isinstance(node, dict | list):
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


@cache
def _known(model: type[BaseModel], nested: bool) -> frozenset[str]:
    schema = model.model_json_schema()
    return frozenset(_fields(schema.get("$defs", {})) if nested else schema["properties"])


def complaint(fault: Mapping[str, Any], body: Any = None, model: type[BaseModel] | None = None) -> str:
    """`model` is what the `body` was validated as, from which a misspelt field gets its hint."""
    kind, location = fault["type"], fault["loc"]
    path = _path(location, body)
    if kind == "extra_forbidden":
        if model is None:
            return f"Unknown field {quoted(path)}."
        known = _known(model, nested=len(location) > 1)
        advice = hint(str(location[-1]), sorted(known - {location[-1]}))
        return f"Unknown field {quoted(path)}. {advice if advice.startswith('Did') else 'The API docs list them.'}"
    if kind == "string_unicode":
        return f"{quoted(path)} holds a string that is not valid Unicode."
    if kind == "missing":
        return f"The field {quoted(path)} is required."
    if kind == "union_tag_not_found":
        return f"{quoted(path)} needs a 'kind'."
    if kind == "union_tag_invalid":
        kinds = re.findall(r"'([^']+)'", fault["ctx"]["expected_tags"])
        near = hint(tag := fault["ctx"]["tag"], kinds)
        advice = f"{near} " * near.startswith("Did") + f"The kinds are {listed(kinds, len(kinds))}."
        return f"{quoted(path)} has the unknown kind {quoted(tag)}. {advice}"
    if kind == "value_error":
        return f"{f'In {quoted(path)}: ' if path else ''}{fault['ctx']['error']}"
    message = re.sub(r"\d{100,}", "1e100", fault["msg"]).replace(
        "a valid dictionary or object to extract fields from", "an object"
    )
    rule = re.sub(r"^(Input|List|String|Tuple) ", "", message)
    given = fault.get("input")
    shown = f", but it is {json.dumps(given)[:80]}" if isinstance(given, str | int | float | None) else ""
    return f"{quoted(path)} {rule[0].lower()}{rule[1:]}{shown}."


def checked(model: type[Checked], given: dict[str, Any]) -> Checked:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise BattenError(complaint(error.errors()[0], given, model)) from None
