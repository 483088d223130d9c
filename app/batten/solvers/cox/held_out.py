"""What a fit without a fold says of that fold."""

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.partial_likelihood import PartialLikelihood
from batten.solvers.cox.concordance import Pairs, concordant_pairs


class HeldOutTimes:
    """The fold's deviance is that of all the rows less that of the rest (Verweij and van Houwelingen 1993), so that it
    needs no risk sets of its own. Each `eta` is of all the rows."""

    def __init__(self, rows: PartialLikelihood, fold: Ints) -> None:
        self._fold, self._rest = fold, np.delete(np.arange(len(rows.y)), fold)
        self._all, self._held, self._fitted = rows, rows.take(fold), rows.take(self._rest)

    def deviance(self, eta: Floats) -> float:
        found = self._all.deviance(eta) - self._fitted.deviance(eta[self._rest])
        return found if np.isfinite(found) else np.inf

    def pairs(self, eta: Floats) -> Pairs:
        """Within the fold, since a pair with a fitted row would flatter the fit."""
        return concordant_pairs(self._held, eta[self._fold])
