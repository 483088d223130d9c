"""Predictions for new rows. A fit and its saved model make them with the same code."""

import numpy as np

from batten.design.frame.new_rows import NewRows
from batten.errors import Notice
from batten.families.family import Family
from batten.inference.bands import Bands
from batten.models.equation import Equation
from batten.models.predictors import BandedPredictor
from batten.results.common import Predictions


def predict(equation: Equation, new: NewRows, family: Family, warnings: list[Notice]) -> Predictions:
    predictor, noise, asked = equation.predictor, equation.noise, equation.asked
    warnings += predictor.cautions(new.table)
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
    if (order := asked.derivative) and predictor.along is not None:
        predictions.derivative = bands.derivative(
            predictor.estimate(new.table, order), predictor.frequentist(order), new
        )
    if asked.reference is not None:
        predictions.contrast = bands.contrast(*predictor.against(new.table, asked.reference), new)
    return predictions
