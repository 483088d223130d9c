"""The base of everything that a caller sends."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, Strict

from batten import limits

Number = Annotated[float, Strict(), Field(allow_inf_nan=False, ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]


class Spec(BaseModel):
    """Any part of a request. Unknown fields are refused."""

    # A length limit also makes Pydantic refuse strings that are not valid Unicode.
    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=10_000)

    def at_most_one(self, *names: str) -> None:
        given = [f"'{name.rstrip('_')}'" for name in names if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} were given together. Give only one of them.")
