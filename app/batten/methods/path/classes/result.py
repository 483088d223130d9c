"""The result of a path for classes."""

from typing import Annotated

from pydantic import Field

from batten.methods.path.result import ChosenPoint, ScoredPath
from batten.results.common import UNCHECKED, ClassResult, Result, Value, Values, optional

_CUTS = "Ordered classes: the log odds of a class above each level are the linear predictor less its cut."


class PathOfClass(Result):
    intercepts: Values
    coefficients: Annotated[dict[str, Values], UNCHECKED] = Field(
        description="In the data's own units, one per λ. Columns that stay zero are left out."
    )


class LinkOfClass(Result):
    intercept: Value
    coefficients: Annotated[dict[str, Value], UNCHECKED] = Field(description="Of every column.")


class ChosenForClasses(ChosenPoint):
    classes: dict[str, LinkOfClass] | None = optional("Classes with no order: each one's link.")
    coefficients: Annotated[dict[str, Value] | None, UNCHECKED] = optional("Ordered classes: of every column.")
    cuts: dict[str, Value] | None = optional(_CUTS)


class ClassPathFit(ClassResult, ScoredPath):
    """It has `classes` or, if they have an order, `coefficients` and `cuts`."""

    classes: dict[str, PathOfClass] | None = optional("Classes with no order: each one's link.")
    coefficients: Annotated[dict[str, Values] | None, UNCHECKED] = optional(
        "Ordered classes: in the data's own units, one per λ. Columns that stay zero are left out."
    )
    cuts: dict[str, Values] | None = optional(_CUTS)
    chosen: ChosenForClasses
