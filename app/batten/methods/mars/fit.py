"""`fits/mars`"""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.arrays import Floats
from batten.data.table import Table
from batten.design.inputs import Inputs
from batten.design.terms.knots import written
from batten.errors import DataError, counted
from batten.families.likelihood import Likelihood
from batten.methods.adaptive.result import ChosenSize, MarsFactor, MarsFit, MarsSize, MarsTerm
from batten.methods.adaptive.training import AdaptiveRequest, Training, shares
from batten.methods.method import Fitted
from batten.models.equation import Equation
from batten.selection.folds import FoldSpec
from batten.solvers.glm.least_squares import LinearFit, LinearProblem, null_level, triangle_of
from batten.solvers.mars.hinges import HingeFactor, HingeProduct, Hinges
from batten.solvers.mars.search import Mars, Pruned, rise_without
from batten.spec import Number

# A longer forward pass on few rows finds more noise than GCV can prune.
_FEWEST, _MOST, _ROWS_A_TERM = 20, 40, 100


class MarsRequest(AdaptiveRequest):
    """Give at most one of `select` and `size`."""

    degree: int = Field(2, ge=1, le=limits.MARS_DEGREE, description="The most columns in a term; 1 is additive.")
    max_size: int | None = Field(
        None,
        ge=1,
        le=limits.TERMS,
        description="The terms of the forward pass. Default: a hundredth of the rows, from 20 to 40; or `size`.",
    )
    knot_cost: Number | None = Field(
        None, ge=0, le=100, description="The df that GCV charges for a knot. Default: 3, or 2 at degree 1."
    )
    select: Literal["gcv"] | None = None
    size: int | None = Field(None, ge=0, le=limits.TERMS, description="Prune to at most this many terms.")
    cv: FoldSpec | None = Field(None, description="Not for this method, which is pruned by GCV.")

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        self.at_most_one("select", "size")
        if self.cv is not None:
            raise ValueError("MARS is pruned by GCV, so it takes no 'cv'. Leave it out.")
        return self


def fit(request: MarsRequest, table: Table) -> Fitted:
    training = Training.of(request, table)
    mars, own, inputs = _searcher(request, training), training.likelihood, training.inputs
    null = np.full(len(own.y), null_level(own))
    y, w = own.working(null)
    models = mars.search(y, w)
    chosen = _choose(request, models)
    if own.family == "poisson":
        # Around the null model, effects that multiply look like interactions. Around a first fit they do not.
        first = _refit(mars, chosen, own).coefficients @ mars.basis(chosen.products) - null
        eta = np.logaddexp(first + np.log(0.9), np.log(0.1))
        residual, w = own.working(null + eta)
        y = eta + residual
        models = mars.search(y, w)
        chosen = _choose(request, models)
    if request.size is None and chosen is models[-1] and len(chosen.products) >= mars.max_size - 1:
        training.warn("Pruning kept every term of the forward pass, so more may be better still. Raise 'max_size'.")
    linear, products = _refit(mars, chosen, own), chosen.products
    training.sample.report(linear.outcome)
    model = _in_data_units(mars, products, linear.coefficients)

    triangle = triangle_of(mars.basis(products), w, y)
    holders: dict[int, list[int]] = {}
    for place, product in enumerate(products, 1):
        for factor in product:
            holders.setdefault(int(inputs.owner[factor.column]), []).append(place)
    worth = [rise_without(triangle, holders[j]) if j in holders else 0.0 for j in range(len(inputs.columns))]
    term_shares = shares(np.array([rise_without(triangle, [place + 1]) for place in range(len(products))]))
    predictor, common = training.report(model, np.array(worth))
    result = MarsFit(
        **common,
        chosen=ChosenSize(by="gcv" if request.size is None else "size", size=len(products)),
        df=chosen.df,
        intercept=model.level,
        terms=[_term(inputs, *parts) for parts in zip(products, model.coefficients, term_shares, strict=True)],
        sizes=[MarsSize(size=size, df=one.df, rss=one.rss, gcv=one.gcv) for size, one in enumerate(models)],
    )
    return Fitted(result, Equation(predictor), df=chosen.df)


def _searcher(request: MarsRequest, training: Training) -> Mars:
    n = training.sample.rows.used
    most = request.max_size or max(_FEWEST, min(n // _ROWS_A_TERM, _MOST), request.size or 0)
    cost = (2.0 if request.degree == 1 else 3.0) if request.knot_cost is None else request.knot_cost
    mars = Mars(training.x, training.inputs.owner, request.degree, most, cost)
    if mars.df(1) >= n:
        raise DataError(
            f"One term costs {mars.df(1):g} degrees of freedom with the intercept, but the fit has only "
            f"{counted(n, 'row')}. Use more rows, or lower 'knot_cost'."
        )
    terms = min(most, n)
    way_out = "Lower 'max_size' or 'degree', or use fewer rows or columns."
    steps = training.x.size * (terms + 10) * terms * (1 if request.degree == 1 else terms // 2 + 1)
    limits.require(steps, limits.MARS_STEPS, "steps of search for knots", way_out)
    limits.require(n * terms, limits.ADAPTIVE_CELLS, "cells in the basis", way_out)
    return mars


def _choose(request: MarsRequest, models: list[Pruned]) -> Pruned:
    if request.size is not None:
        return models[min(request.size, len(models) - 1)]
    return min(models, key=lambda model: model.gcv)


def _refit(mars: Mars, chosen: Pruned, likelihood: Likelihood) -> LinearFit:
    basis = mars.basis(chosen.products)
    return LinearProblem(basis, likelihood).fit(np.arange(len(basis)))


def _in_data_units(mars: Mars, products: list[HingeProduct], coefficients: Floats) -> Hinges:
    units = mars.units
    scales = np.array([np.prod([units[factor.column] for factor in product]) for product in products])
    slopes = coefficients[1:] / scales
    if not (np.isfinite(slopes) & ((np.abs(slopes) > 1e-300) | (coefficients[1:] == 0))).all():
        raise DataError("A product of the predictors is too large or too small to hold. Change their units.")
    return Hinges(float(coefficients[0]), products, slopes)


def _term(inputs: Inputs, product: HingeProduct, coefficient: float, share: float) -> MarsTerm:
    names, factors = zip(*(_factor(inputs, factor) for factor in product), strict=True)
    return MarsTerm(name=" × ".join(names), coefficient=coefficient, factors=list(factors), share=share)


def _factor(inputs: Inputs, factor: HingeFactor) -> tuple[str, MarsFactor]:
    row, kind, knot = factor
    column, level = inputs.columns[inputs.owner[row]], inputs.levels[row]
    if level is not None:
        return f"{column}={level}", MarsFactor(column=column, kind="category", levels=[level])
    place = written(knot, inputs.kinds[row])
    shifted = f"{column} + {place[1:]}" if place.startswith("-") else f"{column} − {place}"
    name = {"above": f"({shifted})₊", "below": f"({place} − {column})₊", "linear": f"({shifted})" if knot else column}
    return name[kind], MarsFactor(column=column, kind=kind, knot=inputs.cell(row, knot))
