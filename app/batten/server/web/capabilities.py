"""What each method takes. It is found by putting requests to the methods' own models, so it cannot drift from them."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from fastapi import APIRouter, Response
from pydantic import Field, ValidationError
from pydantic.json_schema import models_json_schema

from batten import limits
from batten.design.frame.request import OF_FOLLOW_UP
from batten.design.terms.specs import as_spec
from batten.families import FAMILIES, FOR_LABELS, FOR_NUMBERS, FOR_TIMES, FOR_TWO_VALUES
from batten.families.classes import Classes
from batten.families.family import Family
from batten.methods import METHODS
from batten.methods.additive.request import AdditiveRequest
from batten.methods.list_request import ListRequest
from batten.methods.method import Method
from batten.results.common import Result, optional
from batten.server.web.context import JSON

router = APIRouter(tags=["Service"])

Schema = dict[str, Any]
# One of these suits each field that has no default to try.
_TRIALS: list[Any] = ["a", 2, 0.5, {}, {"a": 1}, {"a": [1]}, ["a"], [0.5], [2]]
_TERM = {"column": "a", "columns": ["a", "b"], "terms": ["a", "b"], "period": 1}
_BOUNDS = {"minimum": "at_least", "exclusiveMinimum": "above", "maximum": "at_most", "exclusiveMaximum": "below"}


class FamilyDescription(Result):
    title: str
    response: str = Field(description="What it is for, such as `a count`.")
    distribution: str = Field(description="As it is called within a sentence.")
    mean: str = Field(description="What a curve shows.")
    link: str
    scale: str | None = Field(description="What the linear predictor is called; null if it is the mean.")
    contrast: str = Field(description="The `scale` of its contrasts. A `difference` is one of the linear predictor.")
    least_squares: bool
    has_scale: bool = Field(description="Whether σ is estimated.")
    binary: bool = Field(description="Whether the response is an event or not, or a share of trials.")
    categorical: bool = Field(description="Whether it is one of several classes.")
    ordered: bool = Field(description="Whether those have an order.")
    censored: bool = Field(description="Whether it is a time to an event, with a `status`.")


class NumberRange(Result):
    default: float | None = optional("Left out if there is none, or if it depends on the data.")
    at_least: float | None = optional()
    above: float | None = optional()
    at_most: float | None = optional()
    below: float | None = optional()


class Accepted(Result):
    """Each is accepted on its own. Some cannot go together."""

    fields: list[str]
    choices: dict[str, list[str | int]] = Field(description="By field. Those of an object are its kinds.")


class MethodDescription(Result):
    families: dict[str, Accepted] = Field(description="A family that it refuses is left out.")
    terms: list[str] = Field(description="The kinds that `x` may have, besides a column's name.")
    numbers: dict[str, NumberRange] = Field(description="By field, with `cv.folds` if it has that.")


class Capabilities(Result):
    families: dict[str, FamilyDescription]
    default_family: str
    binary_family: str = Field(description="The one that is suggested for a response with two values.")
    classes_family: str = Field(description="The one for labels with no order.")
    times_family: str = Field(description="The one for a time to an event.")
    methods: dict[str, MethodDescription]
    terms: dict[str, dict[str, NumberRange]] = Field(description="The numbers of each kind of term, by field.")
    page_cells: int = Field(description="The most in a page of a dataset's rows.")


def _arms(schema: Schema) -> Iterator[Schema]:
    """It, the members of a union, and the items of a list."""
    yield schema
    for arm in [*schema.get("anyOf", []), *schema.get("oneOf", []), *filter(None, [schema.get("items")])]:
        yield from _arms(arm)


def _choices(schema: Schema) -> dict[Any, Any]:
    """Each with the schema that it stands for, if it is a kind."""
    found: dict[Any, Any] = {}
    for arm in _arms(schema):
        found |= dict.fromkeys(arm.get("enum", [arm["const"]] if "const" in arm else []))
        found |= arm.get("discriminator", {}).get("mapping", {})
    return found


def _numbers(model: Schema) -> dict[str, NumberRange]:
    found = {}
    for name, schema in model["properties"].items():
        arms = [arm for arm in schema.get("anyOf", [schema]) if arm.get("type") != "null"]
        if arms[0].get("type") in ("integer", "number") and "enum" not in arms[0]:
            ends = {word: arms[0][key] for key, word in _BOUNDS.items() if key in arms[0]}
            real = {word: end for word, end in ends.items() if abs(end) < limits.MAGNITUDE}
            found[name] = NumberRange(default=schema.get("default"), **real)
    return found


def _accepts(method: Method, changes: dict[str, Any]) -> bool:
    try:
        method.request.model_validate({"data": "", "x": method.example["x"], "y": "y"} | changes)
    except ValidationError:
        return False
    return True


def _accepted(method: Method, family: Family, fields: Schema) -> Accepted:
    def takes(name: str, values: list[Any], beside: dict[str, Any]) -> bool:
        own = {"family": family.name} | ({"status": "s"} if family.censored else {})
        return any(_accepts(method, own | {name: value} | beside) for value in values)

    def forms(choice: Any) -> list[Any]:
        return [choice, [choice], *({"kind": choice} | more for more in ({}, {"q": 1}, {"difference": 1}))]

    listed = {name: _choices(schema) for name, schema in fields.items() if name not in ("x", "family")}
    choices = {name: [one for one in own if takes(name, forms(one), {})] for name, own in listed.items() if own}
    # A field may belong to one choice of another, as `step` does to the variant stagewise. Classes take a
    # `reference` only for an average, which pages must not mistake for taking one.
    settings = [{}, *({name: one} for name, own in choices.items() if name != "hold" for one in own)]

    def usable(name: str) -> bool:
        if name in OF_FOLLOW_UP:
            return family.censored
        if name in ("event", "trials", "failures"):
            return family.binary or (family.censored and name == "event")
        if name in ("formula", "log_offset"):
            return name == "formula" or usable("offset")
        if name == "centiles":
            return not (family.labelled or family.censored)
        if name == "levels":
            return family.categorical
        if fields[name].get("default") is False:
            return any(takes(name, [True], beside) for beside in settings)
        if name == "signs":
            return takes(name, [{"a": "positive"}], {})
        if name not in listed or name in choices or fields[name].get("default") is not None:
            return choices.get(name) != []
        return any(takes(name, _TRIALS, beside) for beside in settings)

    return Accepted(fields=list(filter(usable, fields)), choices=choices)


def _takes_term(method: Method, kind: str, model: Schema) -> bool:
    term = {name: _TERM.get(name, kind) for name in model["required"]}
    if not _accepts(method, {"x": [term] if isinstance(method.example["x"], list) else term}):
        return False
    spec = AdditiveRequest.model_validate({"data": "", "x": [term], "y": "y"}).x[0]
    return issubclass(method.request, AdditiveRequest) or not as_spec(spec).penalised


def _method(method: Method, models: Schema, terms: Schema) -> MethodDescription:
    request, model = method.request, models[method.request.__name__]
    taken = [family for family in FAMILIES.values() if not request.refusal(family)]
    numbers = _numbers(model)
    if issubclass(request, ListRequest) and _accepts(method, {"cv": {}}):
        numbers["cv.folds"] = _numbers(models["FoldSpec"])["folds"]
        numbers["cv.folds"].default = request.default_folds
    return MethodDescription(
        families={family.name: _accepted(method, family, model["properties"]) for family in taken},
        terms=[kind for kind, term in terms.items() if _takes_term(method, kind, term)],
        numbers=numbers,
    )


def _family(family: Family) -> FamilyDescription:
    words, link = family.words, family.link
    return FamilyDescription(
        **words._asdict() | {"distribution": words.distribution or words.title},
        link=link.name,
        scale=link.scale,
        contrast=family.contrast,
        least_squares=family.least_squares,
        has_scale=family.has_scale,
        binary=family.binary,
        categorical=family.categorical,
        ordered=isinstance(family, Classes) and family.ordered,
        censored=family.censored,
    )


@cache
def _document() -> str:
    requests: list[Any] = [(method.request, "validation") for method in METHODS]
    models = models_json_schema(requests, ref_template="{model}")[1]["$defs"]
    kinds = _choices(models[AdditiveRequest.__name__]["properties"]["x"])
    terms = {kind: models[name] for kind, name in kinds.items()}
    return Capabilities(
        families={name: _family(family) for name, family in FAMILIES.items()},
        default_family=FOR_NUMBERS.name,
        binary_family=FOR_TWO_VALUES.name,
        classes_family=FOR_LABELS.name,
        times_family=FOR_TIMES.name,
        methods={method.name: _method(method, models, terms) for method in METHODS},
        terms={kind: _numbers(model) for kind, model in terms.items()},
        page_cells=limits.PAGE_CELLS,
    ).model_dump_json()


@router.get("/capabilities", summary="List what each method takes", response_model=Capabilities)
def get_capabilities() -> Response:
    """The families with their words, and for each method its families, fields, choices, kinds of term and limits."""
    return Response(_document(), media_type=JSON)
