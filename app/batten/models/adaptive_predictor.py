"""A fitted MARS model, tree or sum of trees as a function of new rows."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.design.inputs import Inputs
from batten.errors import Notice
from batten.models.predictors import Predictor
from batten.solvers.mars.hinges import Hinges
from batten.solvers.trees.forest import Forest


@dataclass(frozen=True)
class AdaptivePredictor(Predictor):
    inputs: Inputs
    model: Hinges | Forest

    @property
    def columns(self) -> list[str]:
        return self.inputs.columns

    def link(self, table: Table) -> Floats:
        x = self.inputs.matrix(table)
        return np.where(np.isnan(x).any(axis=0), np.nan, self.model.link(x))

    def cautions(self, table: Table) -> list[Notice]:
        return self.inputs.cautions(table)
