"""A model of terms as a linear model on whitened rows."""

import numpy as np

from batten.arrays import Floats
from batten.families import FOR_NUMBERS, UNIT_VARIANCE
from batten.methods.additive.model import AdditiveModel, TermsFit, TermSubset
from batten.methods.noise.generalised import BasisFit, CurveBasis
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import Expansion, RowsInMemory
from batten.solvers.glm.penalty_scan import root_of
from batten.solvers.noise.dependence import Penalties


def penalties_of(model: AdditiveModel, fit: TermsFit) -> Penalties:
    """Among the `model`'s columns."""
    each = np.zeros((sum(map(len, fit.parameters.values())), len(fit.columns)))
    free = np.zeros(len(each), bool)
    if fit.free is not None and fit.smoothing is not None:
        for i, own in fit.parameters.items():
            each[own, fit.spans[i]] = np.exp(fit.free.rho[own])[:, None] * np.array(model.terms[i].penalties)
        free = fit.smoothing.free
    each = each[:, fit.linear.kept]
    return Penalties(fit.columns[fit.linear.kept], each[~free].sum(axis=0), each[free])


def coefficients_of(model: AdditiveModel, fit: TermsFit) -> Floats:
    b = np.zeros(model.columns.shape[0])
    b[fit.columns] = fit.linear.coefficients
    return b


def chooses_smoothness(fit: TermsFit) -> bool:
    return fit.smoothing is not None and bool(fit.smoothing.free.any())


class TermsBasis(CurveBasis):
    def __init__(self, model: AdditiveModel, subset: TermSubset) -> None:
        self.model, self.subset, self.columns = model, subset, model.columns
        self.n = self.columns.shape[1]

    def solve(self, point: Expansion) -> BasisFit:
        """On a few rows that have the same cross-products. Its `detail` is the model on those, and its fit."""
        x = root_of(point.gram)
        size = np.linalg.norm(x, axis=0).clip(min=1e-300)
        along = np.linalg.lstsq((x / size).T, point.gradient / size)[0]
        y = np.append(x @ point.b + along, np.sqrt(max(point.deviance - along @ along, 0)))
        # The level is taken out, since these rows have no column of ones to take it.
        y[:-1] -= point.b[0] * x[:, 0]
        family = FOR_NUMBERS if self.has_scale else UNIT_VARIANCE
        columns, likelihood = Dense(np.pad(x.T, [(0, 0), (0, 1)])), family.likelihood(y, np.ones(len(y)))
        model = self.model.on(RowsInMemory(columns, likelihood, self.n, 0.0))
        fit = model.fit(self.subset)
        fit.linear.coefficients[0] += point.b[0]
        b, penalties = coefficients_of(model, fit), penalties_of(model, fit)
        objective = fit.linear.deviance + float(penalties.total @ b[penalties.places] ** 2)
        return BasisFit(b, penalties, fit.linear.root[:, fit.linear.kept], fit.df, objective, (model, fit))
