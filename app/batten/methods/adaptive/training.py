"""The rows of an adaptive model, and the fit that it leaves."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.design.frame.variation import require_varying_predictor, require_varying_response, warn_of_constants
from batten.design.inputs import Inputs
from batten.errors import ColumnError, DataError, counted, hint, quoted
from batten.families.likelihood import Likelihood
from batten.methods.adaptive.request import AdaptiveRequest, TreesRequest
from batten.methods.adaptive.result import SizeRule
from batten.methods.method import Fit
from batten.models.adaptive_predictor import AdaptivePredictor
from batten.selection.folds import make_folds, rarer_class
from batten.solvers.sorting import sort_by_all


@dataclass(frozen=True)
class Training:
    """The rows are sorted by their values, so that their order in the data changes no tie, fold or subsample."""

    sample: ModelFrame
    inputs: Inputs
    x: Floats

    @classmethod
    def of(cls, request: AdaptiveRequest, table: Table) -> "Training":
        sample = model_frame(table, request)
        request.warn_of_unread(table, sample)
        inputs, own = Inputs.learn(request.terms(table), sample.table), sample.likelihood
        limits.require(sample.rows.used, limits.ADAPTIVE_ROWS, "rows", "Fit a sample of them.")
        limits.require(len(inputs.owner), limits.ADAPTIVE_COLUMNS, "columns and levels", "Give fewer in 'x'.")
        for name in request.partial_dependence or ():
            if name not in inputs.columns:
                near = hint(name, inputs.columns)
                raise ColumnError(f"'partial_dependence' names {quoted(name)}, which is no predictor. {near}")
        x = inputs.matrix(sample.table)
        _require_variation(request, sample, inputs, x)
        order = sort_by_all(
            [*x, rarer_class(own.y, *x) if own.family.binary else own.y, own.link(np.zeros(len(own.y))), own.w]
        )
        sample = replace(sample, table=sample.table.take(order), likelihood=own.take(order))
        return cls(sample, inputs, x.take(order, axis=1))

    @property
    def likelihood(self) -> Likelihood:
        return self.sample.likelihood

    def fitted(self, predictor: AdaptivePredictor, rule: SizeRule, size: int) -> dict[str, Any]:
        """The fields of a `FittedAdaptive`."""
        deviance = max(self.likelihood.deviance(predictor.model.link(self.x)), 0.0)
        if not np.isfinite(deviance):
            raise DataError("The fit overflowed: the response, weights or offset span too wide a range. Check them.")
        return {
            "frame": self.sample,
            "predictor": predictor,
            "deviance": deviance,
            "training": self,
            "rule": rule,
            "size": size,
        }


@dataclass(kw_only=True)
class FittedAdaptive(Fit):
    predictor: AdaptivePredictor
    training: Training
    rule: SizeRule
    size: int


def _require_variation(request: AdaptiveRequest, sample: ModelFrame, inputs: Inputs, x: Floats) -> None:
    varies = np.bincount(inputs.owner, np.ptp(x, axis=1) > 0) > 0
    require_varying_predictor(bool(varies.any()))
    require_varying_response(request.y, sample)
    warn_of_constants([name for name, used in zip(inputs.columns, varies, strict=True) if not used], sample)


def tree_folds(request: TreesRequest, training: Training) -> list[Ints]:
    """The held-out rows of each fold; none if a size is given without `cv`."""
    sample, n = training.sample, training.sample.rows.used
    if n < 2 * request.min_leaf_rows:
        raise DataError(
            f"A split needs twice the 'min_leaf_rows' of {request.min_leaf_rows:,}, but the fit has "
            f"{counted(n, 'row')}. Lower 'min_leaf_rows'."
        )
    if request.size is not None and request.cv is None:
        return []
    return make_folds(request.folding, sample, request.default_folds)
