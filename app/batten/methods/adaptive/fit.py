"""The rows of an adaptive model, and the fit that it leaves."""

from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.filling import Refill, refill_of
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.design.frame.variation import require_varying_predictor, require_varying_response, warn_of_constants
from batten.design.inputs import Inputs
from batten.errors import ColumnError, DataError, counted, hint, quoted
from batten.methods.adaptive.request import AdaptiveRequest, TreesRequest
from batten.methods.adaptive.result import SizeRule
from batten.methods.choosing.dependence import INDEPENDENT, Dependence
from batten.methods.choosing.evidence import find_dependence
from batten.methods.method import Fit
from batten.models.adaptive_predictor import AdaptivePredictor
from batten.models.class_predictors import StackedPredictor
from batten.results.common import NoiseUsed
from batten.selection.folds import rarer_class
from batten.selection.rules import Validation
from batten.solvers.mars.hinges import Hinges
from batten.solvers.sorting import sort_by_all
from batten.solvers.trees.forest import Forest

# About what the search for one split spends.
SPLIT_DF = 4


@dataclass(frozen=True)
class AdaptiveFrame(ModelFrame):
    """The rows are sorted by their values, so that their order in the data changes no tie, fold or subsample."""

    inputs: Inputs
    x: Floats
    dependence: Dependence = INDEPENDENT

    @property
    def refill(self) -> Refill | None:
        """If `x` was filled with means, which each fold must learn again."""
        return refill_of(self.table, self.inputs.numbers.columns)

    @classmethod
    def of(cls, request: AdaptiveRequest, table: Table) -> "AdaptiveFrame":
        frame = model_frame(table, request)
        request.warn_of_unread(table, frame)
        inputs, own = Inputs.learn(request.terms(table), frame.table), frame.likelihood
        limits.require(frame.rows.used, limits.ADAPTIVE_ROWS, "rows", "Fit a sample of them.")
        limits.require(len(inputs.owner), limits.ADAPTIVE_COLUMNS, "columns and levels", "Give fewer in 'x'.")
        for name in request.partial_dependence or ():
            if name not in inputs.columns:
                near = hint(name, inputs.columns)
                raise ColumnError(f"'partial_dependence' names {quoted(name)}, which is no predictor. {near}")
        x = inputs.matrix(frame.table)
        _require_variation(request, frame, inputs, x)
        y = rarer_class(own.y, *x) if own.family.binary else own.y
        order = sort_by_all([*x, y, own.link(np.zeros(len(y))), own.w])
        ordered = frame.table.take(order), own.take(order), inputs, x.take(order, axis=1)
        source = frame.source and (frame.source[0], frame.source[1][order])
        made = cls(frame.family, frame.event, frame.rows, frame.warnings, *ordered, source=source)
        if not request.may_validate or request.own_folds:
            return made
        return replace(made, dependence=find_dependence(request, made, inputs.columns, request.folding))


@dataclass
class FittedAdaptive(Fit):
    frame: AdaptiveFrame
    predictor: AdaptivePredictor | StackedPredictor
    rule: SizeRule
    size: int
    deviance: float = field(init=False)

    def __post_init__(self) -> None:
        self.deviance = max(self.frame.likelihood.deviance(self.eta), 0.0)
        if not np.isfinite(self.deviance):
            raise DataError("The fit overflowed: the response, weights or offset span too wide a range. Check them.")

    @property
    def models(self) -> list[Hinges | Forest]:
        """One, or one for each part of a model of classes."""
        parts = self.predictor.parts if isinstance(self.predictor, StackedPredictor) else [self.predictor]
        return [cast(AdaptivePredictor, part).model for part in parts]

    def joined(self, parts: Floats) -> Floats:
        """The link, from a row for each of the `models`."""
        if not isinstance(self.predictor, StackedPredictor):
            return np.asarray(parts[0])
        return parts if self.predictor.cuts is None else parts - self.predictor.cuts[:, None]

    @cached_property
    def eta(self) -> Floats:
        return self.joined(np.array([model.link(self.frame.x) for model in self.models]))

    @property
    def noise_used(self) -> NoiseUsed:
        return self.frame.dependence.used

    def searched_df(self, cv: Validation | None, place: int, guess: float) -> float:
        """A search spends more df than it leaves parameters. Each df takes one row's deviance from the fit's own, and
        adds one to the held-out deviance, which is at `place`. With no folds there is only the `guess`."""
        n = self.frame.rows.used
        if cv is not None and (held := cv.mean[place] * self.frame.likelihood.total_weight) > 0:
            guess = n * (held - self.deviance) / (held + self.deviance)
        return float(np.clip(np.nan_to_num(guess), 1, 0.75 * n))


def _require_variation(request: AdaptiveRequest, frame: ModelFrame, inputs: Inputs, x: Floats) -> None:
    varies = np.bincount(inputs.owner, np.ptp(x, axis=1) > 0) > 0
    require_varying_predictor(bool(varies.any()))
    require_varying_response(request.y, frame)
    warn_of_constants([name for name, used in zip(inputs.columns, varies, strict=True) if not used], frame)


def tree_folds(request: TreesRequest, frame: AdaptiveFrame) -> list[Ints]:
    """The held-out rows of each fold; none if a size is given without `cv`."""
    n = frame.rows.used
    if n < 2 * request.min_leaf_rows:
        raise DataError(
            f"A split needs twice the 'min_leaf_rows' of {request.min_leaf_rows:,}, but the fit has "
            f"{counted(n, 'row')}. Lower 'min_leaf_rows'."
        )
    if not request.may_validate:
        return []
    folds = frame.dependence.folds(request.folding, frame, request.default_folds)
    return _sparing_lone_classes(folds, frame.likelihood.y) if frame.family.categorical else folds


def _sparing_lone_classes(folds: list[Ints], y: Floats) -> list[Ints]:
    """A class that only one fold has could not be predicted without it, so its rows are never held out."""
    classes, counts = np.unique(np.concatenate([np.unique(y[rows]) for rows in folds]), return_counts=True)
    scored = np.isin(y, classes[counts > 1])
    if (counts > 1).sum() < 2:
        raise DataError(
            "Cross-validation needs two classes that each occur in more than one fold. Use other folds, or a 'size'."
        )
    return [rows[scored[rows]] for rows in folds if scored[rows].any()]
