"""Predictions for new rows. A fit and its saved model make them with the same code."""

import numpy as np
from scipy import special

from batten.design.frame.new_rows import NewRows
from batten.errors import Notice
from batten.families.classes import Classes
from batten.inference.bands import Bands
from batten.inference.centiles.new_rows import centiles_at, of_population
from batten.models.class_predictors import BandedClassPredictor
from batten.models.equation import Equation
from batten.models.predictors import BandedPredictor
from batten.models.risks import risks_at
from batten.results.common import Chance, ClassPredictions, Predictions


def predict(equation: Equation, new: NewRows, warnings: list[Notice]) -> Predictions | ClassPredictions:
    warnings += equation.predictor.cautions(new.table)
    if isinstance(equation.family, Classes):
        return _predict_classes(equation, equation.family, new)
    predictions = _predict_mean(equation, new)
    predictions.risks = risks_at(equation, new, warnings) if equation.asked.horizons else None
    return predictions


def _predict_mean(equation: Equation, new: NewRows) -> Predictions:
    predictor, family, noise, asked = equation.predictor, equation.family, equation.noise, equation.asked
    if noise is None:
        link = predictor.link(new.table) + new.offset
        return Predictions(mean=new.fill(family.link.inverse(link)), link=new.fill(link))
    assert isinstance(predictor, BandedPredictor)
    bands = Bands(family, noise.sigma, noise.residual_df, asked.coverage, noise.scatter)
    eta, variance = predictor.estimate(new.table)
    predictions = bands.predictions(new, eta, variance)
    if asked.prediction:
        w = noise.weight if new.weights is None else np.where(new.weights > 0, new.weights, np.nan)
        variance = variance + predictor.unexplained(new.table)
        predictions.prediction = bands.prediction(eta + new.offset, variance, w, new.table, new)
    if noise.fan is not None:
        link = predictor.link(of_population(new.table, predictor.optional)) if predictor.optional else eta
        predictions.centiles, predictions.centile = centiles_at(noise.fan, asked.centiles, new, link, noise.weight)
    if (order := asked.derivative) and predictor.along is not None:
        predictions.derivative = bands.derivative(
            predictor.estimate(new.table, order), predictor.frequentist(order), new
        )
    if asked.reference is not None:
        predictions.contrast = bands.contrast(*predictor.against(new.table, asked.reference), new)
    return predictions


def _predict_classes(equation: Equation, family: Classes, new: NewRows) -> ClassPredictions:
    predictor, noise = equation.predictor, equation.noise
    if noise is not None and isinstance(predictor, BandedClassPredictor):
        log_odds, variance = predictor.log_odds(new.table, family)
        ends = Bands(family, noise.sigma, noise.residual_df, equation.asked.coverage).around(log_odds, variance)[1:]
        found = special.expit([log_odds, *ends])
    else:
        found = family.chances(predictor.link(new.table))[None]
    classes = {
        level: Chance(**dict(zip(Chance.model_fields, map(new.fill, found[:, k]), strict=False)))
        for k, level in enumerate(family.levels)
    }
    best = new.fill(np.where(np.isnan(found[0]).any(axis=0), np.nan, found[0].argmax(axis=0)))
    return ClassPredictions(
        label=[family.levels[int(k)] if k is not None and k >= 0 else None for k in best], classes=classes
    )
