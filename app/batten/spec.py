"""The base of everything that a caller sends."""

import re
from itertools import islice
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetCoreSchemaHandler, Strict, model_validator
from pydantic_core import CoreSchema

from batten import limits

# A plain field's own `ge` and `le` would lose to these, so a field that has them is a strict float.
Number = Annotated[float, Strict(), Field(allow_inf_nan=False, ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]

# A value of a column, as a caller gives it.
Scalar = str | Number | bool


def _addressable(name: str) -> str:
    if "/" in name or "\\" in name or not name.strip(".") or name != name.strip() or not name.isprintable():
        raise ValueError("A model's name is part of its address: no slashes, line breaks, outer spaces or bare dots.")
    if re.fullmatch("[0-9a-f]{16}", name):
        raise ValueError("This name would be taken for a model's id. Choose another.")
    return name


ModelName = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_addressable)]


_MOST_FIELDS = 200


def _stop_early(schema: object) -> None:
    """Other models have seen to their own."""
    if isinstance(schema, dict) and schema.get("type") not in ("model", "literal"):
        if schema.get("type") in ("list", "dict", "tuple"):
            schema["fail_fast"] = True
        schema = [value for key, value in schema.items() if key not in ("default", "metadata")]
    for part in schema if isinstance(schema, list | tuple) else ():
        _stop_early(part)


class FailsFast(BaseModel):
    """Stops at the first fault in each list. A record of every fault takes hundreds of times the size of the list."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = inner = handler(source)
        while inner["type"] != "model-fields" and "schema" in inner:
            inner = inner["schema"]
        _stop_early(inner)
        return schema

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, given: Any) -> Any:
        """Each unknown field is a fault too, and enough are kept to complain of."""
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            unknown = (name for name in given if name not in cls.model_fields)
            return {name: given[name] for name in [*cls.model_fields, *islice(unknown, _MOST_FIELDS)] if name in given}
        return given


class Spec(FailsFast):
    """Any part of a request. Unknown fields are refused."""

    # A length limit also makes Pydantic refuse strings that are not valid Unicode.
    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=10_000)

    def at_most_one(self, *names: str) -> None:
        given = [f"'{name.rstrip('_')}'" for name in names if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} were given together. Give only one of them.")
