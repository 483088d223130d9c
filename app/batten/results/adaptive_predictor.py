"""A fitted MARS model, tree or sum of trees as a function of new rows."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.core.forest import Forest
from batten.core.hinges import Hinges
from batten.design.inputs import Inputs
from batten.errors import Notice
from batten.results.predictors import Predictor
from batten.table.model import Table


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
