"""Batten's additive models, penalised paths and spline bases, as scikit-learn estimators."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "batten.sklearn needs scikit-learn. Install Batten with the extra 'sklearn', or run: pip install scikit-learn",
        name="sklearn",
    )

from batten.sklearn.additive import AdditiveClassifier, AdditiveRegressor
from batten.sklearn.path import PathClassifier, PathRegressor
from batten.sklearn.splines import SplineTransformer

__all__ = ["AdditiveClassifier", "AdditiveRegressor", "PathClassifier", "PathRegressor", "SplineTransformer"]
