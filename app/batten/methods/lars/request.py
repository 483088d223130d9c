"""The request for LARS."""

from typing import Self

from pydantic import Field, model_validator

from batten.families.family import Family
from batten.methods.path.request import ChoiceRequest
from batten.solvers.path.settings import Variant
from batten.spec import Number


class LarsRequest(ChoiceRequest):
    """Give at most one of `select`, `lambda`, `df`, `bound` and `max_rss`."""

    variant: Variant = "lasso"
    step: Number | None = Field(
        None, gt=0, description="For stagewise: how far a coefficient b moves at a time. Default: the limit of 0."
    )

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.step is not None and self.variant != "stagewise":
            raise ValueError("'step' belongs to the 'variant' stagewise.")
        return self

    @classmethod
    def refusal(cls, family: Family) -> str | None:
        way_out = "LARS is for the gaussian family, whose path is piecewise linear. Use fits/path instead."
        return None if family.least_squares else super().refusal(family) or way_out

    @property
    def in_blocks(self) -> bool:
        return True
