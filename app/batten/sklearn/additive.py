"""Additive models."""

from typing import Any, Self

import numpy as np

from batten import limits
from batten.data.table import Table
from batten.design.terms.smooth_specs import SmoothSpec
from batten.families import FOR_NUMBERS
from batten.sklearn.base import Fields, TermsClassifier, TermsEstimator, TermsRegressor
from batten.sklearn.inputs import as_value_errors

_FEWEST_VALUES = 10
_ROWS_PER_COEFFICIENT = 3
# Each step of REML costs the cube of this.
_MOST_COEFFICIENTS = 400


def default_terms(table: Table, fields: Fields) -> list[Any]:
    """A smooth of each column with enough values. They share what coefficients the rows can bear."""
    if fields["weights"] is not None:
        table = table.take(np.flatnonzero(table.numbers(fields["weights"]) > 0))
    names = fields["x"]
    limits.require(len(names), limits.TERMS, "columns in an additive model", "Give 'terms', or use a path.")
    values = {name: table.numbers(name) for name in names if name in table.slots}
    counts = {name: len(np.unique(x[~np.isnan(x)])) for name, x in values.items()}
    curved = {name: count for name, count in counts.items() if count >= _FEWEST_VALUES}
    others = len(counts) - len(curved) + sum(len(table.levels(name)[0]) - 1 for name in names if name not in counts)
    each = (_coefficients(table, fields["y"]) - others) // max(len(curved), 1)
    k = min(each + 1, SmoothSpec.model_fields["k"].default)
    return [
        {"kind": "smooth", "column": name, "k": min(k, curved[name])} if name in curved and k >= 3 else name
        for name in names
    ]


def _coefficients(table: Table, y: str) -> int:
    """For each linear predictor. Of classes, only the rows outside the largest one tell much."""
    rows, links = table.rows, 1
    if y in table.labels:
        sizes = np.bincount(table.levels(y)[1])
        rows, links = rows - int(sizes.max()), len(sizes) - 1
    return min(rows // _ROWS_PER_COEFFICIENT, _MOST_COEFFICIENTS) // links


class _Additive(TermsEstimator):
    @as_value_errors
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table, fields = self._problem(X, y, sample_weight)
        self._solve("additive", table, fields | ({"x": default_terms(table, fields)} if self.terms is None else {}))
        return self


class AdditiveRegressor(_Additive, TermsRegressor):
    """A generalised additive model, whose smoothness REML chooses.

    Parameters
    ----------
    terms : str or list, default=None
        The right side of a formula, such as "s(age) + education", or a list of the API's terms. An array's columns
        are x0, x1 and so on. By default each column with 10 or more values is a smooth, as far as the rows allow.
    family : str, default="gaussian"
        Or "poisson", "negative-binomial", "gamma", "tweedie", or "binomial" for shares.
    noise : str or dict, default="auto"
        How the rows scatter. "plain" takes them for independent, with one variance.

    Attributes
    ----------
    model_ : batten.Model
        Gives bands, and can be saved, exported or published.
    """

    def __init__(self, terms: Any = None, *, family: str = FOR_NUMBERS.name, noise: Any = "auto") -> None:
        self.terms, self.family, self.noise = terms, family, noise


class AdditiveClassifier(_Additive, TermsClassifier):
    """An additive logistic, multinomial or ordinal model, whose smoothness REML chooses.

    Parameters
    ----------
    terms : str or list, default=None
        As for `AdditiveRegressor`.
    family : {"auto", "ordinal"}, default="auto"
        "auto" is binomial for two classes, and multinomial for more.
    noise : str or dict, default="auto"
        Under "auto", the scale of `sample_weight` does not matter unless the rows are a table of frequencies. Under
        "plain", a weight always counts cases.

    Attributes
    ----------
    classes_ : ndarray
    model_ : batten.Model
    """

    def __init__(self, terms: Any = None, *, family: str = "auto", noise: Any = "auto") -> None:
        self.terms, self.family, self.noise = terms, family, noise
