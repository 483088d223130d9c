"""Boosting trees, as many as cross-validation chooses."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.methods.adaptive.fit import SPLIT_DF, AdaptiveFrame, FittedAdaptive, tree_folds
from batten.methods.adaptive.result import SizeRule
from batten.methods.mart.request import DRAWN_ROWS, MartRequest
from batten.models.adaptive_predictor import TreePredictor
from batten.models.class_predictors import StackedPredictor
from batten.progress import counting
from batten.selection.rules import Validation, cross_validated
from batten.selection.scores import fold_weights
from batten.solvers.trees.boosting import Booster
from batten.solvers.trees.class_boosting import booster_for
from batten.solvers.trees.forest import Forest
from batten.solvers.trees.growing import Grower, TreeLimits
from batten.threads import spread

_BATCH = 10
# A fall in the held-out deviance of less than this share is no reason to go on.
_PROGRESS = 1e-3
# What a tree costs however small it is, in steps of search.
_OVERHEAD = 5_000
_FEWEST = 100


@dataclass
class FittedBoosting(FittedAdaptive):
    """Each tree saw a `share` of the rows. `deviances` are after each, from none, and `gains` are the booster's."""

    share: float
    deviances: list[float]
    gains: Floats
    validation: Validation | None
    rate: float

    @property
    def restricted_df(self) -> float:
        splits = sum(int((model.column >= 0).sum()) for model in self.models if isinstance(model, Forest))
        # Later trees mostly go over the ground of earlier ones, so the df level off below the rows.
        spent, n = SPLIT_DF * self.rate * self.share * splits, self.frame.rows.used
        return self.searched_df(self.validation, self.size, 1 + n * (1 - (1 + spent / n) ** -2))


def fit_mart(request: MartRequest, table: Table) -> FittedBoosting:
    frame = AdaptiveFrame.of(request, table)
    folds, own, n = tree_folds(request, frame), frame.likelihood, frame.rows.used
    share = request.subsample or min(0.5, DRAWN_ROWS / n)
    request = _within_limits(request, frame, share, len(folds))
    grower = Grower.on(frame.x, TreeLimits(request.min_leaf_rows, request.max_depth), frame.refill)

    def start(held_out: Ints) -> Booster:
        training, refilled = np.delete(np.arange(n), held_out), grower.without(held_out)
        return booster_for(own.family)(refilled, own, training, request.learning_rate, share, request.seed)

    cv, size = None, request.size or 0
    rule: SizeRule = "size" if request.size is not None else request.select or "cv-min"
    if folds:
        deviances, settled = _held_out(request, own, folds, start)
        cv = cross_validated(deviances, fold_weights(folds, own))
        size = size if rule == "size" else cv.choice(rule)
        if rule != "size" and not settled:
            frame.warn(
                "at-boundary",
                f"The held-out deviance had not settled at the 'max_size' of {request.max_size:,}, so more trees may "
                "be better still. Raise 'max_size' or 'learning_rate'.",
            )
    booster = start(np.empty(0, np.int64))
    steps, path = [list(map(Forest.constant, booster.levels.tolist()))], [own.deviance(booster.link())]
    for _ in counting(range(size)):
        steps.append(booster.step())
        path.append(own.deviance(booster.link()))
    parts = [TreePredictor(frame.inputs, Forest.sum(trees)) for trees in zip(*steps, strict=True)]
    predictor = StackedPredictor(parts, booster.cuts) if frame.family.categorical else parts[0]
    return FittedBoosting(frame, predictor, rule, size, share, path, booster.gains, cv, request.learning_rate)


def _within_limits(request: MartRequest, frame: AdaptiveFrame, share: float, folds: int) -> MartRequest:
    """Each class costs as much as another fit, so for classes the default `max_size` gives way to the limit."""
    (columns, n), family = frame.x.shape, frame.family
    drawn = min(max(round(share * n), 2 * request.min_leaf_rows), n)
    links = family.link_count if isinstance(family, Classes) else 1
    sums = links if isinstance(family, Classes) and not family.ordered else 1
    each = ((drawn * columns * request.max_depth + _OVERHEAD) * sums + n * links) * (folds + 1)
    if family.categorical and "max_size" not in request.model_fields_set:
        most = min(max(limits.TREE_STEPS // each, _FEWEST), request.max_size)
        request = request.model_copy(update={"max_size": most})
    size = max(request.max_size if folds else 0, request.size or 0)
    way_out = "Lower 'max_size', 'subsample' or the folds, give a 'size', or use fewer columns."
    limits.require(each * size, limits.TREE_STEPS, "steps of search for splits", way_out)
    limits.require(n * folds * sums, limits.ADAPTIVE_CELLS, "rows over all folds", "Use fewer folds.")
    limits.require(request.at_rows * size * sums, limits.TREE_STEPS, "trees times rows of 'at'", "Send fewer rows.")
    return request


def _held_out(
    request: MartRequest, likelihood: Likelihood, folds: Sequence[Ints], start: Callable[[Ints], Booster]
) -> tuple[Floats, bool]:
    """Folds × numbers of trees, from 0; and whether the deviance had stopped falling. The folds advance together."""
    boosters, scorers = [start(rows) for rows in folds], [likelihood.take(rows) for rows in folds]
    deviances = [[one.deviance(b.link(rows))] for one, b, rows in zip(scorers, boosters, folds, strict=True)]
    least, patience = request.size or 0, math.ceil(3 / request.learning_rate)
    most = max(request.max_size, least)

    def advance(k: int) -> None:
        for _ in range(min(_BATCH, most + 1 - len(deviances[k]))):
            boosters[k].step()
            deviances[k].append(scorers[k].deviance(boosters[k].link(folds[k])))

    while True:
        spread(advance, range(len(folds)), 0.1)
        total = np.sum(deviances, axis=0)
        # The second term ends a fit that is closing in on no error at all.
        best = int(np.argmax(total <= total.min() * (1 + _PROGRESS) + 1e-9 * total[0]))
        trees = len(total) - 1
        if trees >= most or (trees >= least and trees - best >= patience):
            return np.array(deviances), trees - best >= min(patience, trees / 5)
