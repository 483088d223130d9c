"""Fitting multivariate adaptive regression splines."""

from dataclasses import dataclass, replace

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.errors import DataError, counted
from batten.families.likelihood import Likelihood
from batten.families.links import LOG
from batten.methods.adaptive.fit import AdaptiveFrame, FittedAdaptive
from batten.methods.adaptive.result import SizeRule
from batten.methods.choosing.evidence import warn_if_unheeded
from batten.methods.mars.folds import cross_validate_sizes
from batten.methods.mars.request import MarsRequest
from batten.models.adaptive_predictor import HingePredictor
from batten.selection.rules import Validation
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import RowsInMemory
from batten.solvers.glm.null_model import null_level
from batten.solvers.glm.penalised import fit_unpenalised
from batten.solvers.mars.hinges import HingeProduct, Hinges
from batten.solvers.mars.search import Mars, Pruned

# A longer forward pass on few rows finds more noise than GCV can prune.
_FEWEST, _MOST, _ROWS_A_TERM = 20, 40, 100
_UNEXPOSED = 1e-16


@dataclass
class FittedMars(FittedAdaptive):
    """`pruned` has a model of each size, all searched for on the `working` response and weights."""

    mars: Mars
    predictor: HingePredictor
    pruned: list[Pruned]
    working: tuple[Floats, Floats]
    validation: Validation | None

    @property
    def restricted_df(self) -> float:
        return 0.0


def fit_mars(request: MarsRequest, table: Table) -> FittedMars:
    frame = AdaptiveFrame.of(request, table)
    whole, level = _searcher(request, frame), null_level(frame.likelihood)
    # Folds are of all the rows.
    mars, own = (whole, frame.likelihood) if frame.dependence else _on_exposed_rows(whole, frame.likelihood, level)
    null = np.full(len(own.y), level)
    y, w = own.scoring(null)
    models = mars.search(y, w)
    chosen = _choose(request, models)
    if own.family.link is LOG:
        # Around the null model, effects that multiply look like interactions. Around a first fit they do not.
        basis = mars.basis(chosen.products)
        first = fit_unpenalised(RowsInMemory(Dense(basis), own), len(basis)).coefficients @ basis - null
        eta = np.logaddexp(first + np.log(0.9), np.log(0.1))
        residual, w = own.scoring(null + eta)
        y = eta + residual
        models = mars.search(y, w)
        chosen = _choose(request, models)
    rule: SizeRule = "gcv" if request.size is None else "size"
    cv = None
    if frame.dependence:
        # GCV counts every row as independent, and would keep knots that only tell subjects or moments apart.
        folds = frame.dependence.folds(request.folding, frame, request.default_folds)
        cv = cross_validate_sizes(mars, y, w, folds, len(models), frame.refill)
        rule, chosen = "cv-min", models[cv.lowest]
    warn_if_unheeded(request, frame, rule)
    if request.size is None and chosen is models[-1] and len(chosen.products) >= mars.max_size - 1:
        message = "Pruning kept every term of the forward pass, so more may be better still. Raise 'max_size'."
        frame.warn("at-boundary", message)
    b = frame.coefficients(whole.basis(chosen.products), not request.noise.plain)
    model = _in_data_units(whole, chosen.products, b)
    predictor, size = HingePredictor(frame.inputs, model), len(chosen.products)
    return FittedMars(frame, predictor, rule, size, mars, models, (y, w), cv, df=chosen.df)


def _searcher(request: MarsRequest, frame: AdaptiveFrame) -> Mars:
    n = frame.rows.used
    most = request.max_size or max(_FEWEST, min(n // _ROWS_A_TERM, _MOST), request.size or 0)
    cost = (2.0 if request.degree == 1 else 3.0) if request.knot_cost is None else request.knot_cost
    mars = Mars(frame.x, frame.inputs.owner, request.degree, most, cost)
    if mars.df(1) >= n:
        raise DataError(
            f"One term costs {mars.df(1):g} degrees of freedom with the intercept, but the fit has only "
            f"{counted(n, 'row')}. Use more rows, or lower 'knot_cost'."
        )
    terms = min(most, n)
    way_out = "Lower 'max_size' or 'degree', or use fewer rows or columns."
    steps = frame.x.size * (terms + 10) * terms * (1 if request.degree == 1 else terms // 2 + 1)
    limits.require(steps, limits.MARS_STEPS, "steps of search for knots", way_out)
    limits.require(n * terms, limits.ADAPTIVE_CELLS, "cells in the basis", way_out)
    return mars


def _on_exposed_rows(mars: Mars, own: Likelihood, level: float) -> tuple[Mars, Likelihood]:
    """A row whose offset all but rules out any event says nothing of where knots go, and must not count as a row."""
    if own.offset is None:
        return mars, own
    information = own.family.derivatives(own, own.offset + level)[1]
    exposed = information > _UNEXPOSED * information.max()
    if exposed.all() or exposed.sum() <= mars.df(1):
        return mars, own
    return replace(mars, x=mars.x.compress(exposed, axis=1)), own.take(exposed)


def _choose(request: MarsRequest, models: list[Pruned]) -> Pruned:
    if request.size is not None:
        return models[min(request.size, len(models) - 1)]
    return min(models, key=lambda model: model.gcv)


def _in_data_units(mars: Mars, products: list[HingeProduct], coefficients: Floats) -> Hinges:
    units = mars.units
    scales = np.array([np.prod([units[factor.column] for factor in product]) for product in products])
    slopes = coefficients[1:] / scales
    if not (np.isfinite(slopes) & ((np.abs(slopes) > 1e-300) | (coefficients[1:] == 0))).all():
        raise DataError("A product of the predictors is too large or too small to hold. Change their units.")
    return Hinges(float(coefficients[0]), products, slopes)
