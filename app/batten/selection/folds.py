"""Cross-validation: which rows go in which fold."""

from collections.abc import Sequence
from itertools import chain
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.errors import DataError, quoted
from batten.spec import Spec

DEFAULT_FOLDS = 10


class FoldSpec(Spec):
    """Random folds (stratified for events or classes), given folds, or random folds of whole groups."""

    folds: int | None = Field(None, ge=2, le=limits.FOLDS, description="Default: 10, or one for each row or group.")
    seed: int = Field(0, ge=0)
    column: str | None = Field(None, description="A column whose levels are the folds.")
    group: str | None = Field(None, description="A column whose levels are each kept within one fold.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self.at_most_one("column", "group")
        self.at_most_one("column", "folds")
        return self

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.column, self.group) if name is not None]


def make_folds(spec: FoldSpec, frame: ModelFrame, default: int = DEFAULT_FOLDS, unit: Ints | None = None) -> list[Ints]:
    """The rows of each fold. Unless `spec` has a column, each `unit` stays whole, in fewer folds if need be."""
    if spec.column is not None:
        levels, fold = frame.table.levels(spec.column)
        limits.require(len(levels), limits.FOLDS, f"folds in {quoted(spec.column)}", "Give it as 'group' instead.")
        if len(levels) < 2:
            raise DataError(f"Cross-validation needs at least 2 folds, but {quoted(spec.column)} has one value.")
    else:
        fold = _deal(spec, frame, default, unit if spec.group is None else frame.table.levels(spec.group)[1])
    return rows_of_folds(fold, frame)


def rows_of_folds(fold: Ints, frame: ModelFrame) -> list[Ints]:
    order = np.argsort(fold, kind="stable")
    folds = np.split(order, np.flatnonzero(np.diff(fold[order])) + 1)
    _require_both_classes(folds, frame)
    return folds


def _deal(spec: FoldSpec, frame: ModelFrame, default: int, whole: Ints | None) -> Ints:
    """Shuffles rows or groups and deals them round the folds, one class after the other."""
    y = frame.likelihood.y
    unit = np.arange(len(y)) if whole is None else whole
    units = int(unit.max()) + 1
    insists = spec.folds is not None and (whole is None or spec.group is not None)
    count = spec.folds or default
    count = count if insists else min(count, units)
    if not 2 <= count <= units:
        what = "rows" if spec.group is None else f"groups in {quoted(spec.group)}"
        raise DataError(f"{max(count, 2)} folds need at least as many {what}, and there are {units}. Lower 'cv.folds'.")
    order = np.random.default_rng(spec.seed).permutation(units)
    if frame.family.labelled or frame.family.censored:
        rate = np.bincount(unit, rarer_class(y) if frame.family.binary else y) / np.bincount(unit)
        order = order[np.argsort(rate[order], kind="stable")]
    fold = np.empty(units, np.int64)
    fold[order] = np.arange(units) % count
    return fold[unit]


def rarer_class(y: Floats, *columns: Floats) -> Floats:
    """y or 1 - y, whichever is less often 1, so that it does not matter which label is the event. Between classes of
    one size, the first of some `columns` that tells them apart decides, and then the first row."""
    leans = chain([(y - 0.5).sum()], ((y - 0.5) @ column for column in columns), y - 0.5)
    return 1 - y if next(filter(None, leans), 0) > 0 else y


def _require_both_classes(folds: Sequence[Ints], frame: ModelFrame) -> None:
    y, (low, high) = frame.likelihood.y, frame.family.bounds
    for present in (y > low, y < high) if np.isfinite(low) else ():
        if sum(bool(present[rows].any()) for rows in folds) < 2:
            raise DataError(
                f"One fold holds every {frame.family.words.needed}, so the fit without that fold is impossible. "
                "Use other folds, or choose the model without cross-validation."
            )
