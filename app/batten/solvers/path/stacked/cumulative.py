"""The deviance of ordered classes, at several fits at once."""

import numpy as np

from batten.arrays import Floats, Ints
from batten.progress import checkpoint
from batten.solvers.glm.deviance_sums import added
from batten.solvers.path.stacked.loss import Measures, StackedLoss, are_dear, crosses
from batten.threads import blocks, spread

_RUN_ROWS = 2048


class StackedCumulative(StackedLoss):
    """As `CumulativeLoss`, but in odds, which need one exponential for both sides. An overflow fails its step."""

    def __init__(self, z: Floats, codes: Ints, w: Floats, classes: int, sd: Floats) -> None:
        self.levels, self.sd, self.dear = classes - 1, np.append(np.ones(classes - 1), sd), are_dear(*z.shape)
        self._z, self._codes, self._w, self._weights = z, codes, w, np.bincount(codes, w, classes)
        self._runs = blocks(len(w), _RUN_ROWS)

    def _ends(self, fits: Floats) -> Floats:
        far = np.full((len(fits), 1), np.inf)
        return np.hstack([far, fits[:, : self.levels], -far])

    def _odds(self, fits: Floats, run: slice) -> tuple[Floats, Floats]:
        """Of falling short of each row's class, and of going past it."""
        checkpoint()
        ends, codes, rising = self._ends(fits), self._codes[run], np.exp(fits[:, self.levels :] @ self._z[:, run])
        return np.exp(-ends[:, :-1]).take(codes, axis=1) / rising, np.exp(ends[:, 1:]).take(codes, axis=1) * rising

    def _classes(self, run: slice) -> Floats:
        """Rows × classes: each row's weight, in its own."""
        return np.asarray(self._w[run, None] * (self._codes[run, None] == np.arange(self.levels + 1)))

    def measure(self, fits: Floats, exact: bool) -> Measures:
        def sums(run: slice) -> tuple[Floats, ...]:
            (short, past), own, w = self._odds(fits, run), self._classes(run), self._w[run]
            short /= (above := 1 + short)
            past /= (below := 1 + past)
            on_levels = short @ own[:, 1:] - past @ own[:, :-1]
            return np.log(above * below) @ w, on_levels, ((short - past) * w) @ self._z[:, run].T

        logs, on_levels, on_slopes = added(spread(sums, self._runs, size=len(self._w)))
        gaps = -np.diff(self._ends(fits))
        deviance = 2 * (logs - np.log(-np.expm1(-gaps)) @ self._weights)
        gradient = np.hstack([on_levels + np.diff(self._weights / np.expm1(gaps)), on_slopes])
        return Measures(deviance, gradient, 1 + np.minimum(deviance, 1) / 2 * (np.abs(fits) @ self.sd))

    def hessians(self, fits: Floats) -> Floats:
        q, whole = self.levels, np.zeros((len(fits), len(self.sd), len(self.sd)))
        for run in self._runs:
            z, own = self._z[:, run], self._classes(run).T
            upper, lower = (odds / (1 + odds) ** 2 for odds in self._odds(fits, run))
            whole[:, q:, q:] += crosses(z, (upper + lower) * self._w[run])[:, 1:, 1:]
            for k in range(q):
                shared = upper * own[k + 1] + lower * own[k]
                whole[:, k, k] += shared.sum(axis=1)
                whole[:, k, q:] += shared @ z.T
        widening = np.diff(np.eye(q + 2)[:, 1:-1], axis=0)
        stiffness = self._weights / (2 * np.sinh(np.diff(self._ends(fits)) / 2)) ** 2
        whole[:, :q, :q] += (widening.T * stiffness[:, None]) @ widening
        whole[:, q:, :q] = whole[:, :q, q:].swapaxes(1, 2)
        return whole
