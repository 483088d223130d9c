"""The request for boosted trees."""

from typing import Literal

from pydantic import Field

from batten import limits
from batten.methods.adaptive.request import TreesRequest
from batten.spec import Number

DRAWN_ROWS = 5_000


class MartRequest(TreesRequest):
    """Give at most one of `select` and `size`."""

    select: Literal["cv-min", "cv-1se"] | None = Field(None, description="Default: cv-min, on 5 folds.")
    size: int | None = Field(
        None, ge=0, le=limits.TREES, description="The number of trees; for unordered classes, of each class."
    )
    max_size: int = Field(1_000, ge=1, le=limits.TREES, description="The most trees that cross-validation tries.")
    max_depth: int = Field(3, ge=1, le=limits.BOOSTED_DEPTH, description="1 gives an additive model.")
    learning_rate: float = Field(0.1, ge=1e-4, le=1, strict=True)
    subsample: Number | None = Field(
        None,
        gt=0,
        le=1,
        description=f"The share of rows drawn for each tree. Default: half, up to {DRAWN_ROWS:,} rows.",
    )
    seed: int = Field(0, ge=0, description="Of the subsamples. The folds have their own.")
    default_folds = 5
