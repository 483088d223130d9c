"""Choosing one of some models by their scores. Ties go to the simpler: the one of less `complexity`."""

from typing import Any, NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.selection.scores import held_out_mean


class Validation(NamedTuple):
    """Each model's held-out deviance. `lowest` is the best's place, and `one_se` that of the simplest within a
    standard error of it. Models of times have a held-out `concordance` too. `null` is the deviance with no
    predictor, where that may not be among the models."""

    folds: int
    mean: Floats
    se: Floats
    lowest: int
    one_se: int
    concordance: Floats | None = None
    null: float = np.nan

    def choice(self, rule: str) -> int:
        return self.lowest if rule == "cv-min" else self.one_se

    @property
    def summary(self) -> dict[str, Any]:
        return {"folds": self.folds, "mean": self.mean.tolist(), "se": self.se.tolist()}


def lowest(scores: Floats, complexity: Floats) -> int:
    return int(np.lexsort((complexity, scores))[0])


def cross_validated(deviances: Floats, weights: Floats, complexity: Floats | None = None) -> Validation:
    """`deviances` is folds × models, which without a `complexity` come simplest first."""
    mean, se = held_out_mean(deviances, weights)
    order = np.arange(len(mean)) if complexity is None else np.argsort(complexity, kind="stable")
    ranked = np.maximum(np.nan_to_num(mean, nan=np.inf, posinf=np.inf), 0)[order]
    # Exact fits differ only by rounding, which must not decide among them.
    tied = ranked.min() * (1 + 1e-9) + 1e-20 * np.nan_to_num(ranked[0], posinf=0.0)
    best = int(order[np.argmax(ranked <= tied)])
    return Validation(len(weights), mean, se, best, int(order[np.argmax(ranked <= tied + np.nan_to_num(se[best]))]))
