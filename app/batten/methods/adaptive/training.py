"""What `mars`, `cart` and `mart` share: their request, their rows, and what is reported of any such model."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table, cells
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.new_rows import NewRows
from batten.design.frame.variation import require_varying_predictor, require_varying_response, warn_of_constants
from batten.design.inputs import Inputs
from batten.design.terms.specs import CategorySpec
from batten.errors import ColumnError, DataError, Notice, hint, quoted
from batten.families.likelihood import Likelihood
from batten.methods.adaptive.result import Importance, PartialDependence
from batten.methods.predictors import ListRequest, prepare
from batten.models.adaptive_predictor import AdaptivePredictor
from batten.models.equation import Equation
from batten.models.predicting import predict
from batten.solvers.glm.least_squares import null_level
from batten.solvers.mars.hinges import Hinges
from batten.solvers.sorting import sort_by_all
from batten.solvers.trees.forest import Forest

_CURVES = 12
_POINTS = 51
_AVERAGED_ROWS = 2_000


class AdaptiveRequest(ListRequest):
    partial_dependence: list[str] | None = Field(
        None,
        max_length=limits.TERMS,
        description=f"The columns that get a curve. Default: the {_CURVES} most important of those the model uses.",
    )

    @model_validator(mode="after")
    def _plain_terms(self) -> Self:
        for term in self.x or ():
            if not isinstance(term, str | CategorySpec):
                raise ValueError(
                    f"This method finds its own basis, so 'x' cannot have a term of the kind '{term.kind}'. "
                    "Give column names, or terms of the kind 'category'."
                )
        return self


@dataclass(frozen=True)
class Training:
    """The rows are sorted by their values, so that their order in the data changes no tie, fold or subsample."""

    request: AdaptiveRequest
    sample: ModelFrame
    new: NewRows | None
    inputs: Inputs
    x: Floats

    @classmethod
    def of(cls, request: AdaptiveRequest, table: Table) -> "Training":
        sample, new = prepare(request, table)
        inputs, own = Inputs.learn(request.terms(table), sample.table), sample.likelihood
        limits.require(sample.rows.used, limits.ADAPTIVE_ROWS, "rows", "Fit a sample of them.")
        limits.require(len(inputs.owner), limits.ADAPTIVE_COLUMNS, "columns and levels", "Give fewer in 'x'.")
        for name in request.partial_dependence or ():
            if name not in inputs.columns:
                near = hint(name, inputs.columns)
                raise ColumnError(f"'partial_dependence' names {quoted(name)}, which is no predictor. {near}")
        x = inputs.matrix(sample.table)
        _require_variation(request, sample, inputs, x)
        order = sort_by_all([*x, own.y, own.link(np.zeros(len(own.y))), own.w])
        sample = replace(sample, table=sample.table.take(order), likelihood=own.take(order))
        return cls(request, sample, new, inputs, x.take(order, axis=1))

    @property
    def likelihood(self) -> Likelihood:
        return self.sample.likelihood

    def warn(self, message: str) -> None:
        self.sample.warnings.append(Notice(code="at-boundary", message=message))

    def report(self, model: Hinges | Forest, worth: Floats) -> tuple[AdaptivePredictor, dict[str, Any]]:
        """The predictor, and the fields that the three results have. `worth` is each column's importance."""
        predictor, own, columns = AdaptivePredictor(self.inputs, model), self.likelihood, self.inputs.columns
        deviance = max(own.deviance(model.link(self.x)), 0.0)
        if not np.isfinite(deviance):
            raise DataError("The fit overflowed: the response, weights or offset span too wide a range. Check them.")
        null = own.deviance(np.full(len(own.y), null_level(own)))
        share, asked = shares(worth), self.request.partial_dependence
        ranked = np.argsort(-share.round(12), kind="stable").tolist()
        drawn = [j for j in ranked[:_CURVES] if share[j] > 0] if asked is None else map(columns.index, asked)
        predictions = self.new and predict(Equation(predictor), self.new, own.family, self.sample.warnings)
        return predictor, self.sample.common() | {
            "predictions": predictions,
            "deviance": deviance,
            "deviance_explained": 1 - deviance / null if null > 0 else None,
            "importance": [Importance(column=columns[j], share=share[j]) for j in ranked],
            "partial_dependence": [self._dependence(model, j) for j in dict.fromkeys(drawn)],
        }

    def _dependence(self, model: Hinges | Forest, j: int) -> PartialDependence:
        inputs, n = self.inputs, self.x.shape[1]
        moved, is_number = inputs.owner == j, j < len(inputs.kinds)
        values = _grid(self.x[j], model, j)[None] if is_number else np.eye(int(moved.sum()))
        grid = np.zeros((len(moved), values.shape[1]))
        grid[moved] = values
        # A sum of products is averaged in one pass, but every row must be sent down every tree.
        many = isinstance(model, Forest) and len(model.roots) > 1 and n > _AVERAGED_ROWS
        rows = np.random.default_rng(0).choice(n, _AVERAGED_ROWS, replace=False) if many else slice(None)
        link = model.dependence(self.x[:, rows], shares(self.likelihood.w[rows]), moved, grid).tolist()
        if not is_number:
            levels = list(inputs.categories[j - len(inputs.kinds)].levels)
            return PartialDependence(column=inputs.columns[j], type="category", x=levels, link=link)
        kind, deciles = inputs.kinds[j], np.quantile(self.x[j], np.linspace(0, 1, 11), method="nearest")
        return PartialDependence(
            column=inputs.columns[j], type=kind, x=cells(values[0], kind), link=link, deciles=cells(deciles, kind)
        )


def shares(amounts: Floats) -> Floats:
    total = float(amounts.sum())
    return amounts / total if total > 0 else amounts


def _grid(x: Floats, model: Hinges | Forest, j: int) -> Floats:
    """Values of the data, spread evenly in rank and in size, with those at which one model bends or one tree steps."""
    distinct = np.unique(x)
    if len(distinct) <= 2 * _POINTS:
        return distinct
    marks = np.linspace(distinct[0], distinct[-1], _POINTS)
    places = [np.linspace(0, len(distinct) - 1, _POINTS).astype(np.int64), np.searchsorted(distinct, marks)]
    if isinstance(model, Hinges):
        places.append(np.searchsorted(distinct, [f.knot for one in model.products for f in one if f.column == j]))
    elif len(model.roots) == 1:
        beyond = np.searchsorted(distinct, (model.threshold + model.slack)[model.column == j], side="right")
        places += [beyond - 1, beyond]
    return np.asarray(distinct[np.unique(np.concatenate(places))])


def _require_variation(request: AdaptiveRequest, sample: ModelFrame, inputs: Inputs, x: Floats) -> None:
    varies = np.bincount(inputs.owner, np.ptp(x, axis=1) > 0) > 0
    require_varying_predictor(bool(varies.any()))
    require_varying_response(request.y, sample)
    warn_of_constants([name for name, used in zip(inputs.columns, varies, strict=True) if not used], sample)
