"""The deviance of classes with no order, at several fits at once."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats, Ints
from batten.progress import checkpoint
from batten.solvers.glm.deviance_sums import added
from batten.solvers.path.stacked.loss import Measures, StackedLoss, are_dear, crosses
from batten.threads import blocks, spread

_RUN_ROWS, _SHARES, _PAIR_CELLS, _SAFE = 1024, 4, 2**17, 40
# Single precision cannot tell nearly collinear columns from collinear ones.
_WEAKEST = 1e-4

Run = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]


def _well_apart(z: Floats, w: Floats, sd: Floats) -> bool:
    """Whether single precision can hold the columns, and tell them apart."""
    varies = sd > 0
    if not (varies.any() and 0.1 < sd[varies].min() <= sd.max() < 10):
        return False
    gram = sum(crosses(z[:, run], w[None, run])[0, 1:, 1:] for run in blocks(len(w), _RUN_ROWS))
    return bool(np.linalg.eigvalsh((gram / np.outer(sd, sd).clip(min=0.01))[np.ix_(varies, varies)])[0] > _WEAKEST)


def _odds(links: NDArray[Any]) -> tuple[NDArray[Any], Any, Any]:
    """In place of the links: fits × classes × rows. Also the first class's, and what was taken off against overflow."""
    if links.max() < _SAFE:
        return np.exp(links, out=links), 1, 0
    shift = links.max(axis=1, initial=0)
    links -= shift[:, None]
    return np.exp(links, out=links), np.exp(-shift), shift


def _pair_weights(links: NDArray[Any], w: NDArray[Any]) -> NDArray[Any]:
    """w p q, for each fit and each pair of classes."""
    (odds, first, _), others = _odds(links), links.shape[1]
    unit, found = np.sqrt(w) / (odds.sum(axis=1) + first), np.empty((len(odds), comb(others + 1, 2), len(w)), w.dtype)
    odds *= unit[:, None]
    for k, own in enumerate([first * unit, *odds.swapaxes(0, 1)[:-1]]):
        start = k * others - comb(k, 2)
        np.multiply(own[:, None], odds[:, k:], out=found[:, start : start + others - k])
    return found.reshape(-1, len(w))


class StackedSoftmax(StackedLoss):
    """Links are taken less the first class's, which spares a row of each product."""

    def __init__(self, z: Floats, codes: Ints, w: Floats, classes: int, sd: Floats) -> None:
        (p, n), self.levels, self.sd = z.shape, classes, np.append(np.ones(classes), np.tile(sd, classes))
        self._pairs, self._size = np.triu_indices(classes, 1), n * classes
        self.dear = are_dear(p, n, classes - 1)
        self.rough = self.dear and n >= 4000 and _well_apart(z, w, sd)
        own = np.arange(1, classes)[:, None]
        runs: list[Run] = [(z[:, run], w[run], w[run] * (codes[run] == own)) for run in blocks(n, _RUN_ROWS)]
        singles: Any = [[part.astype(np.float32) for part in run] for run in runs] if self.rough else runs
        shares = blocks(len(runs), -(-len(runs) // _SHARES))
        self._shares = {True: [runs[one] for one in shares], False: [singles[one] for one in shares]}
        places = np.arange(classes * (p + 1)).reshape(classes, -1)
        self._order = np.append(places[:, 0], places[:, 1:])

    def _contrasts(self, fits: Floats, precision: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        """The levels and the slopes, with a row for each fit and each class but the first."""
        levels, slopes = fits[:, : self.levels], fits[:, self.levels :].reshape(len(fits), self.levels, -1)
        levels, slopes = levels[:, 1:] - levels[:, :1], slopes[:, 1:] - slopes[:, :1]
        return levels.reshape(-1, 1).astype(precision), slopes.reshape(levels.size, -1).astype(precision)

    def measure(self, fits: Floats, exact: bool) -> Measures:
        count, (levels, slopes) = len(fits), self._contrasts(fits, np.float64 if exact else np.float32)

        def sums(runs: list[Run]) -> tuple[Floats, ...]:
            deviance, on_levels, on_slopes = np.zeros(count), np.zeros(len(levels)), np.zeros(slopes.shape)
            for z, w, own in runs:
                checkpoint()
                flat = slopes @ z
                flat += levels
                deviance -= flat.reshape(count, -1) @ own.ravel()
                odds, first, shift = _odds(flat.reshape(count, -1, len(w)))
                total = odds.sum(axis=1) + first
                deviance += np.log(total) @ w + (shift @ w if np.ndim(shift) else 0)
                odds *= (w / total)[:, None]
                odds -= own
                on_levels -= flat @ np.ones_like(w)
                on_slopes -= flat @ z.T if exact else (z @ flat.T).T
            return 2 * deviance, on_levels.reshape(count, -1), on_slopes.reshape(count, self.levels - 1, -1)

        deviance, *parts = added(spread(sums, self._shares[exact], size=self._size))
        whole = [np.concatenate([-part.sum(axis=1, keepdims=True), part], axis=1).reshape(count, -1) for part in parts]
        # Half the deviance bounds the mean curvature.
        return Measures(deviance, np.hstack(whole), 1 + np.minimum(deviance, 1) / 2 * (np.abs(fits) @ self.sd))

    def hessians(self, fits: Floats) -> Floats:
        """Each pair of classes has one weighted cross-product, and a class's own block is the sum of its pairs'. So
        in any precision, adding one number to every class is exactly flat."""
        count, classes, (first, second) = len(fits), self.levels, self._pairs
        levels, slopes = self._contrasts(fits, np.float32 if self.rough else np.float64)
        size = slopes.shape[1] + 1

        def sums(runs: list[Run]) -> Floats:
            total = np.zeros((count, len(first), size, size))
            for z, w, _ in runs:
                checkpoint()
                links = (slopes @ z + levels).reshape(count, -1, len(w))
                for some in blocks(count, max(_PAIR_CELLS // (len(first) * len(w)), 1)):
                    weights, own = _pair_weights(links[some], w), total[some].reshape(-1, size, size)
                    if slopes.any():
                        own += crosses(z, weights)
                    else:
                        own += (weights.sum(axis=1) / w.sum())[:, None, None] * crosses(z, w[None])
            return total

        pairs = np.sum(spread(sums, self._shares[False], size=self._size), axis=0)
        grid, each = np.zeros((count, classes, classes, size, size)), np.arange(classes)
        grid[:, first, second] = grid[:, second, first] = -pairs
        grid[:, each, each] = -grid.sum(axis=2)
        whole = grid.swapaxes(2, 3).reshape(count, classes * size, -1).take(self._order, 1).take(self._order, 2)
        # No gradient points along the levels' flat direction, so any curvature will do there.
        whole[:, :classes, :classes] += whole[:, each, each].mean(axis=1)[:, None, None] / classes
        return whole
