"""The fit of some of an additive model's terms."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.solvers.additive.eliminated import LevelEffects
from batten.solvers.additive.smoothing_parameters import SmoothnessSearch
from batten.solvers.glm.linear_fit import LinearFit
from batten.solvers.glm.penalised import PenalisedFit


class Goodness(NamedTuple):
    deviance: float
    df: float


class TermsLayout(NamedTuple):
    """The first three are as in `TermsFit`. `diagonals` has the penalty of each smoothing parameter."""

    columns: Ints
    spans: dict[int, slice]
    parameters: dict[int, Ints]
    diagonals: Floats


@dataclass(frozen=True)
class TermsFit:
    """`spans` place each term of the subset among the coefficients, and `parameters` among the smoothing parameters.
    `free` is the penalised fit before any monotone constraint. A random term that was eliminated has an empty span,
    with its `effects` and their `effects_df` apart."""

    spans: dict[int, slice]
    columns: Ints
    linear: LinearFit
    parameters: dict[int, Ints]
    smoothing: SmoothnessSearch | None = None
    free: PenalisedFit | None = None
    converged: bool = True
    effects: dict[int, LevelEffects] = field(default_factory=dict)
    effects_df: dict[int, float] = field(default_factory=dict)

    @property
    def df(self) -> float:
        return float(self.linear.df.sum()) + sum(self.effects_df.values())

    def df_of(self, i: int) -> float:
        return float(self.linear.df[self.spans[i]].sum()) + self.effects_df.get(i, 0.0)

    def strengths(self, i: int) -> Floats:
        """The smoothing parameters of term i."""
        return np.exp(self.free.rho[self.parameters[i]]) if self.free and i in self.parameters else np.empty(0)

    @property
    def score(self) -> Goodness:
        return Goodness(self.linear.deviance, self.df)
