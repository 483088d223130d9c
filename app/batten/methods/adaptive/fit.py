"""The rows of an adaptive model, and the fit that it leaves."""

from dataclasses import dataclass, field, replace

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.table import Table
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
from batten.results.common import NoiseUsed
from batten.selection.folds import rarer_class
from batten.solvers.sorting import sort_by_all


@dataclass(frozen=True)
class AdaptiveFrame(ModelFrame):
    """The rows are sorted by their values, so that their order in the data changes no tie, fold or subsample."""

    inputs: Inputs
    x: Floats
    dependence: Dependence = INDEPENDENT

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
    predictor: AdaptivePredictor
    rule: SizeRule
    size: int
    deviance: float = field(init=False)

    def __post_init__(self) -> None:
        self.deviance = max(self.frame.likelihood.deviance(self.predictor.model.link(self.frame.x)), 0.0)
        if not np.isfinite(self.deviance):
            raise DataError("The fit overflowed: the response, weights or offset span too wide a range. Check them.")

    @property
    def noise_used(self) -> NoiseUsed:
        return self.frame.dependence.used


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
    return frame.dependence.folds(request.folding, frame, request.default_folds) if request.may_validate else []
