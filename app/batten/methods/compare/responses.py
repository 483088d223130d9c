"""The response as each family of a comparison reads it, and whether their likelihoods can be compared."""

from itertools import combinations
from typing import NamedTuple

from batten.data.table import Cell, label_of
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.response import read_response
from batten.errors import BattenError, DataError, Notice, quoted
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.methods.compare.request import CompareRequest


class Response(NamedTuple):
    """`levels` are its classes, with an event last; none unless the family is `labelled`."""

    rows: Likelihood
    levels: list[str]
    warnings: list[Notice]


def read_responses(request: CompareRequest, frame: ModelFrame) -> dict[str, Response | BattenError]:
    """By family. One that cannot read the response has the reason in its place."""
    found: dict[str, Response | BattenError] = {}
    for name, own in {entry.request.family.name: entry.request for entry in request.fits}.items():
        try:
            rows, event, warnings = read_response(frame.table, own)
            found[name] = Response(rows, _levels(rows, event, frame, request.y), warnings)
        except BattenError as error:
            found[name] = error
    for one, other in combinations([one.rows for one in found.values() if isinstance(one, Response)], 2):
        _require_comparable(one, other, request.y)
    return found


def _levels(rows: Likelihood, event: Cell, frame: ModelFrame, y: str) -> list[str]:
    if isinstance(rows.family, Classes):
        return list(rows.family.levels)
    if event is None or rows.family.censored:
        return ["no event", "event"] if rows.family.binary else []
    return sorted(map(label_of, frame.table.levels(y)[0]), key=label_of(event).__eq__)


def _law(rows: Likelihood) -> str:
    """What its likelihood gives a row."""
    family = rows.family
    if not family.discrete:
        at_bound = (rows.y == family.bounds[0]).any()
        return "a chance to each 0 and a density to the rest" if at_bound else "a density to each value"
    if (rows.y % 1).any():
        return f"no true chance to {'shares' if family.binary else 'values that are not whole'}"
    return "a chance to each value"


def _require_comparable(one: Likelihood, other: Likelihood, y: str) -> None:
    lead = f"The families {one.family} and {other.family} cannot be ranked together"
    if (law := _law(one)) != _law(other):
        raise DataError(
            f"{lead}: for {quoted(y)}, the first gives {law}, and the second {_law(other)}. Their likelihoods have "
            "different units. Compare the fits of each on their own."
        )
    if one.offset is not None and one.family.link is not other.family.link:
        raise DataError(
            f"{lead} with an 'offset', which the {one.family.link.name} and {other.family.link.name} links take in "
            "different ways. Make it a predictor instead."
        )
