"""Loaded by Schemathesis, in its own process."""

import zlib
from pathlib import Path
from urllib.parse import quote

import schemathesis

NUMBERS = ["flipper_length_mm", "bill_length_mm", "bill_depth_mm"]


def real(node, turn):
    if isinstance(node, list):
        return [real(item, turn + i) for i, item in enumerate(node)]
    if not isinstance(node, dict):
        return NUMBERS[turn % 3] if isinstance(node, str) else node
    named = {"x", "column", "columns", "terms", "along"}
    return {key: real(value, turn) if key in named else value for key, value in node.items()}


@schemathesis.hook
def map_case(context, case):
    """Made-up ids and columns are refused at the door, so most are swapped for real ones."""
    turn, path = zlib.crc32(repr((case.body, case.query, case.path_parameters)).encode(errors="replace")), case.path
    if turn % 4 and "{id}" in path and case.method.upper() != "DELETE" and "jobs" not in path:
        case.path_parameters = {"id": "mass" if "models" in path else "example-penguins"}
    if turn % 4 and isinstance(case.body, dict) and "data" in case.body:
        case.body = real(case.body, turn) | {"data": "example-penguins"}
        for field, column in ("y", "body_mass_g"), ("by", "species"):
            if field in case.body:
                case.body[field] = column
        for field in ["weights", "offset", "where", "event", "at"][: turn % 7]:
            case.body.pop(field, None)
    return case


@schemathesis.hook
def filter_case(context, case):
    """The HTTP parser refuses an address past 64 kB with a plain-text 400, so it would never reach Batten."""
    return len(quote(repr((case.query, case.path_parameters)), errors="replace")) < 60_000


@schemathesis.hook
def before_call(context, case, kwargs):
    """Schemathesis adds the query's defaults to an example, and a JSON body may not come with those for a file."""
    if case.meta.phase.name == "examples":
        case.query = {}


@schemathesis.hook
def after_call(context, case, response):
    with Path("statuses").open("a", encoding="utf-8") as file:
        print(case.operation.method.upper(), case.operation.path, response.status_code, file=file)
