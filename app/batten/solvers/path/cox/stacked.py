"""The partial likelihood at several fits at once."""

import numpy as np

from batten.arrays import Floats
from batten.families.partial_likelihood import PartialLikelihood
from batten.progress import checkpoint
from batten.solvers.path.cox.information import INFORMATION_ROUNDING
from batten.solvers.path.stacked.loss import Measures, StackedLoss, are_dear, crosses
from batten.threads import blocks

_CELLS, _RUN_ROWS = 2**16, 2048


class StackedHazards:
    """As `Hazards`, with a row for each row of `eta`."""

    def __init__(self, rows: PartialLikelihood, eta: Floats) -> None:
        link, sets, self._rows = rows.link(eta), rows.sets, rows
        link = np.minimum(link - np.where(sets.never, -np.inf, link).max(axis=1, keepdims=True), 0)
        self.risk = rows.w * (relative := np.exp(link))
        totals, least = sets.sums(relative, rows.w), self.risk.sum(axis=1, keepdims=True)
        least *= 1e-24 if sets.late else 1e-140
        self.totals = np.maximum(totals, least)
        found = np.log(self.totals / rows.least_totals) @ rows.shares - link[:, sets.rows] @ rows.w[sets.rows]
        self.deviance: Floats = np.where((totals > least).all(axis=1), 2 * found, np.inf)

    @property
    def expected(self) -> Floats:
        return np.asarray(self.risk * self._rows.sets.spread(self._rows.shares / self.totals))


class StackedTimes(StackedLoss):
    levels = 0

    def __init__(self, z: Floats, rows: PartialLikelihood, sd: Floats, reach: float) -> None:
        self._z, self._rows, self.sd, self._reach, self.dear = z, rows, sd, reach, are_dear(*z.shape)

    def _in_turn(self, fits: Floats) -> list[Floats]:
        return [fits[some] for some in blocks(len(fits), max(_CELLS // self._z.shape[1], 1))]

    def measure(self, fits: Floats, exact: bool) -> Measures:
        deviance, gradient, weight = map(np.concatenate, zip(*map(self._sums, self._in_turn(fits)), strict=True))
        return Measures(deviance, gradient, self._reach + weight * (np.abs(fits) @ self.sd))

    def _sums(self, fits: Floats) -> tuple[Floats, Floats, Floats]:
        checkpoint()
        expected = (hazards := StackedHazards(self._rows, fits @ self._z)).expected
        return hazards.deviance, (self._rows.w * self._rows.y - expected) @ self._z.T, expected.sum(axis=1)

    def hessians(self, fits: Floats) -> Floats:
        return np.concatenate([self._information(some) for some in self._in_turn(fits)])

    def _information(self, fits: Floats) -> Floats:
        z, rows, hazards = self._z, self._rows, StackedHazards(self._rows, fits @ self._z)
        expected, whole = hazards.expected, np.zeros((len(fits), len(z), len(z)))
        for run in blocks(z.shape[1], _RUN_ROWS):
            checkpoint()
            whole += crosses(z[:, run], expected[:, run])[:, 1:, 1:]
        whole *= 1 + INFORMATION_ROUNDING * np.eye(len(z))
        for one, risk, root in zip(whole, hazards.risk, np.sqrt(rows.shares) / hazards.totals, strict=True):
            means = rows.sets.sums(z, risk)
            means *= root
            one -= means @ means.T
        return whole
