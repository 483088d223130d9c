"""The model with an intercept alone."""

import numpy as np

from batten.families.likelihood import Likelihood
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import DesignRows, Expansion, RowsInMemory, loss_on, measure
from batten.solvers.glm.newton import penalised_irls


def null_fit(rows: DesignRows) -> Expansion:
    """Of rows whose only column is the intercept."""
    loss = loss_on(rows, measure(rows, np.array([rows.level])))
    return penalised_irls(loss, np.zeros(1), lambda step: abs(step[0]) < 1e-13 * (1 + abs(rows.level))).point


def null_level(likelihood: Likelihood) -> float:
    if likelihood.offset is None or likelihood.family.least_squares or likelihood.family.censored:
        return likelihood.family.start(likelihood)
    return float(null_fit(RowsInMemory(Dense(np.ones((1, len(likelihood.y)))), likelihood)).b[0])
