"""What `cart` and `mart` share: the rows of a leaf, and choosing a size by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats, Ints
from batten.errors import DataError, counted
from batten.methods.adaptive.result import SizeValidation
from batten.methods.adaptive.training import AdaptiveRequest, Training
from batten.selection.folds import make_folds, summarise


class TreesRequest(AdaptiveRequest):
    min_leaf_rows: int = Field(5, ge=1, le=limits.ADAPTIVE_ROWS, description="Whatever their weights.")
    select: Literal["cv-min", "cv-1se"] | None = None
    size: int | None = None

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        self.at_most_one("select", "size")
        return self


def folds_of(request: TreesRequest, training: Training, default: int) -> list[Ints]:
    """The held-out rows of each fold; none if a size is given without `cv`."""
    sample, n = training.sample, training.sample.rows.used
    if n < 2 * request.min_leaf_rows:
        raise DataError(
            f"A split needs twice the 'min_leaf_rows' of {request.min_leaf_rows:,}, but the fit has "
            f"{counted(n, 'row')}. Lower 'min_leaf_rows'."
        )
    if request.size is not None and request.cv is None:
        return []
    own = sample.likelihood
    if own.family == "binomial" and own.y[0] > 0.5:
        # Folds are dealt one class after the other. This way they do not depend on which class is the event.
        sample = replace(sample, likelihood=replace(own, y=1 - own.y))
    return make_folds(request.folding, sample, default)


def validation(training: Training, folds: Sequence[Ints], deviances: Floats, sizes: Sequence[int]) -> SizeValidation:
    """`deviances` is folds × sizes, which ascend. Ties go to the smaller model."""
    mean, se = summarise(deviances, np.array([training.likelihood.w[rows].sum() for rows in folds]))
    ranked = np.maximum(np.nan_to_num(mean, nan=np.inf), 0)
    best = int(np.argmax(ranked <= ranked.min() * (1 + 1e-9)))
    simplest = int(np.argmax(ranked <= ranked[best] + np.nan_to_num(se[best])))
    return SizeValidation(
        folds=len(folds), mean=mean.tolist(), se=se.tolist(), size_min=sizes[best], size_1se=sizes[simplest]
    )
