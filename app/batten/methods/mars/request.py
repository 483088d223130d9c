"""The request for MARS."""

from typing import Literal, Self

from pydantic import Field, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.matrix import total_width
from batten.methods.adaptive.request import AdaptiveRequest
from batten.selection.folds import FoldSpec
from batten.spec import Number


class MarsRequest(AdaptiveRequest):
    """Give at most one of `select` and `size`."""

    degree: int = Field(2, ge=1, le=limits.MARS_DEGREE, description="The most columns in a term; 1 is additive.")
    max_size: int | None = Field(
        None,
        ge=1,
        le=limits.TERMS,
        description="The terms of the forward pass. Default: a hundredth of the rows, from 20 to 40; or `size`.",
    )
    knot_cost: Number | None = Field(
        None, ge=0, le=100, description="The df that GCV charges for a knot. Default: 3, or 2 at degree 1."
    )
    select: Literal["gcv"] | None = Field(
        None, description="Default: gcv, or cv-min on 5 folds if `noise` has subjects or a series."
    )
    size: int | None = Field(None, ge=0, le=limits.TERMS, description="Prune to at most this many terms.")
    cv: FoldSpec | None = Field(None, description="Not for this method, which makes its own folds if it needs any.")
    default_folds = 5

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        self.at_most_one("select", "size")
        if self.cv is not None:
            raise ValueError("MARS is pruned by GCV, so it takes no 'cv'. Leave it out.")
        return self

    @property
    def may_validate(self) -> bool:
        return self.select is None and self.size is None

    def memory(self, table: Table, n: int) -> float:
        return n * (48 * total_width(self.terms(table), table) + 24 * min(self.max_size or 100, n) + 200)
