"""From a request to the fit of a model of terms, wherever its rows are held."""

from typing import cast

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.design.frame.block_frame import BlockFrame, observations
from batten.design.frame.model_frame import ModelFrame
from batten.inference.noise.columns import SPARE_COLUMNS, noise_columns
from batten.methods.additive.fit import FittedAdditive, warn_after_selection
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.noise.fitter import TermsFitter
from batten.methods.additive.noise.in_blocks import fit_in_blocks
from batten.methods.additive.request import AdditiveRequest, StepwiseSpec, TermsRequest


def model_of(request: TermsRequest, table: Table) -> AdditiveModel:
    in_blocks = isinstance(table, BlockTable) and not request.noise.plain
    spare = noise_columns(table, request)[:SPARE_COLUMNS] if in_blocks else None
    return AdditiveModel(request.terms(table), observations(table, request, spare))


def fit_additive(request: AdditiveRequest, table: Table) -> FittedAdditive:
    return fit_terms(model_of(request, table), request, request.stepwise)


def fit_terms(model: AdditiveModel, request: TermsRequest, stepwise: StepwiseSpec | None = None) -> FittedAdditive:
    if isinstance(model.frame, ModelFrame):
        fit = TermsFitter(request, model, stepwise).run(model.frame)
    else:
        fit = fit_in_blocks(model, cast(BlockFrame, model.frame), request, stepwise)
    if stepwise is not None:
        warn_after_selection(fit.frame, request.noise.plain)
    return fit
