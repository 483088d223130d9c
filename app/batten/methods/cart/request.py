"""The request for a pruned tree."""

from typing import Literal, Self

from pydantic import Field, model_validator

from batten import limits
from batten.families.family import Family
from batten.methods.adaptive.request import TreesRequest
from batten.solvers.trees.leaves import has_leaf_values

GROWN = 250


class CartRequest(TreesRequest):
    """Give at most one of `select` and `size`."""

    select: Literal["cv-min", "cv-1se"] | None = Field(None, description="Default: cv-1se, on 10 folds.")
    size: int | None = Field(None, ge=1, le=limits.LEAVES, description="The largest subtree with at most these leaves.")
    max_size: int | None = Field(
        None, ge=2, le=limits.LEAVES, description=f"The leaves grown before pruning. Default: {GROWN}, or `size`."
    )
    max_depth: int = Field(limits.DEPTH, ge=1, le=limits.DEPTH)

    @model_validator(mode="after")
    def _no_binomial_offset(self) -> Self:
        if self.family.binary and self.offset is not None:
            raise ValueError(
                f"A tree for the {self.family} family cannot take an 'offset'. Leave it out, or use fits/mart."
            )
        return self

    @classmethod
    def refusal(cls, family: Family) -> str | None:
        way_out = f"A tree cannot take the {family} family. Use fits/mart instead."
        return super().refusal(family) or (None if has_leaf_values(family) else way_out)
