"""The base of everything that a caller sends."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Strict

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


class Spec(BaseModel):
    """Any part of a request. Unknown fields are refused."""

    # A length limit also makes Pydantic refuse strings that are not valid Unicode.
    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=10_000)

    def at_most_one(self, *names: str) -> None:
        given = [f"'{name.rstrip('_')}'" for name in names if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} were given together. Give only one of them.")
