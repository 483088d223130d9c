"""From a request to the fit of a model of terms, wherever its rows are held."""

from functools import partial
from typing import cast

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.design.frame.block_frame import BlockFrame, observations
from batten.design.frame.model_frame import ModelFrame, Observations
from batten.families.learning import Learning
from batten.inference.noise.columns import SPARE_COLUMNS, noise_columns
from batten.methods.additive.fit import FittedAdditive, warn_after_selection
from batten.methods.additive.model import AdditiveModel, TermsFit
from batten.methods.additive.noise.fitter import TermsFitter
from batten.methods.additive.noise.in_blocks import fit_in_blocks
from batten.methods.additive.request import AdditiveRequest, StepwiseSpec, TermsRequest


def _observed(request: TermsRequest, table: Table) -> Observations:
    in_blocks = isinstance(table, BlockTable) and not request.noise.plain
    return observations(table, request, noise_columns(table, request)[:SPARE_COLUMNS] if in_blocks else None)


def model_of(request: TermsRequest, table: Table) -> AdditiveModel:
    return AdditiveModel(request.terms(table), _observed(request, table))


def fit_additive(request: AdditiveRequest, table: Table) -> FittedAdditive:
    return _fit_model(model_of(request, table), request)


def _fit_model(model: AdditiveModel, request: AdditiveRequest) -> FittedAdditive:
    fit = fit_terms(model, request, request.stepwise)
    if isinstance(request.family, Learning):
        fit.again = partial(_fit_again, model, fit.chosen)
    return fit


def _fit_again(model: AdditiveModel, earlier: TermsFit, request: AdditiveRequest, table: Table) -> FittedAdditive:
    """The terms do not depend on the family's parameters, so on the same rows they are not learnt again."""
    specs, frame, known = request.terms(table), _observed(request, table), model.subsample.table
    same = isinstance(model.frame, ModelFrame) and list(specs) == model.asked
    if same and isinstance(frame, ModelFrame) and frame.table.block is known.block and frame.table.types == known.types:
        return _fit_model(model.again(frame, earlier), request)
    return _fit_model(AdditiveModel(specs, frame), request)


def fit_terms(model: AdditiveModel, request: TermsRequest, stepwise: StepwiseSpec | None = None) -> FittedAdditive:
    if isinstance(model.frame, ModelFrame):
        fit = TermsFitter(request, model, stepwise).run(model.frame)
    else:
        fit = fit_in_blocks(model, cast(BlockFrame, model.frame), request, stepwise)
    if stepwise is not None:
        warn_after_selection(fit.frame, request.noise.plain)
    return fit
