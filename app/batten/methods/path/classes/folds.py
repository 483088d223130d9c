"""Cross-validation when a fold may hold every row of a class."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.errors import DataError, listed
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.solvers.path.problem import PathProblem


def _by_class(folds: Sequence[Ints], rows: Likelihood) -> tuple[Floats, Flags]:
    """Folds × classes: the weight within the fold, and whether the class has rows outside it."""
    family = cast(Classes, rows.family)
    codes, count = family.codes(rows), len(family.levels)
    inside = np.array([np.bincount(codes[fold], minlength=count) for fold in folds])
    weights = np.array([np.bincount(codes[fold], rows.w[fold], count) for fold in folds], np.float64)
    return weights, inside < np.bincount(codes, minlength=count)


def scored_folds(folds: Sequence[Ints], frame: ModelFrame) -> list[Ints]:
    """Those that can tell one λ from another."""
    weights, learnt = _by_class(folds, frame.likelihood)
    useful = (learnt.sum(axis=1) > 1) & (weights * learnt).any(axis=1)
    levels = cast(Classes, frame.family).levels
    alone = [levels[k] for k in np.flatnonzero(~learnt.all(axis=0))]
    if useful.sum() < 2:
        raise DataError(
            f"For each of {listed(alone)}, one fold holds every row, which leaves too little to cross-validate. "
            "Use other folds, or choose the model by 'select': 'bic'."
        )
    if alone:
        message = (
            f"{'For each of' if alone[1:] else 'For'} {listed(alone)}, one fold holds every row, so the fit without "
            "that fold cannot predict the class. Those rows are left out of the held-out deviance."
        )
        frame.warn("few-events", message)
    return [fold for fold, kept in zip(folds, useful, strict=True) if kept]


class ClassPathProblem(PathProblem):
    @property
    def fold_weights(self) -> Floats:
        weights, learnt = _by_class(self.folds, self.likelihood)
        return np.asarray((weights * learnt).sum(axis=1))
