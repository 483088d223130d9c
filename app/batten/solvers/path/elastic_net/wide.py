"""Paths with far more columns than rows.

Checking every column at every λ is most of their work, and waits on memory. So a run of λ is solved on the columns
nearest to entering, and the rest are checked for the whole run in one matrix product. A λ that fails is solved again.
"""

import numpy as np

from batten.arrays import Floats
from batten.progress import counting
from batten.solvers.path.elastic_net.rows import RowPath
from batten.solvers.path.solver import Solution
from batten.threads import blocks, spread

_RUN, _NEAR_SHARE = 17, 12


def suits(p: int, n: int) -> bool:
    return p >= 20 * n and p >= 2000


class WidePath(RowPath):
    def path(self, lambdas: Floats, with_df: bool = True) -> list[Solution]:
        ordered, solved = np.unique(lambdas)[::-1].tolist(), dict[float, Solution]()
        for lam in (lam for lam in ordered if lam >= self.lambda_max):
            solved[lam] = self.solve(lam)
        inner = [lam for lam in ordered if 0 < lam < self.lambda_max]
        for run in counting(blocks(len(inner), _RUN) if inner else [], 1.0):
            solved |= zip(inner[run], self._run(inner[run], with_df), strict=True)
        return [solved.get(lam) or self.solve(lam, with_df) for lam in lambdas.tolist()]

    def _run(self, lambdas: list[float], with_df: bool) -> list[Solution]:
        p = len(self._z)
        near = self._size + p // _NEAR_SHARE
        if near >= p:
            return [self.solve(lam, with_df) for lam in lambdas]
        wanted = (
            self._size + np.argpartition(-np.abs(self._gradient[self._size :]), near - self._size)[: near - self._size]
        )
        self._near, found, scores = self._gather(wanted), [], []
        for lam in lambdas:
            found.append(self.solve(lam, with_df))
            scores.append(self._score)
        self._near, far, together = p, self._z[near:], np.array(scores).T

        def steepest_of(part: slice) -> Floats:
            gradients = far[part] @ together
            self._gradient[near:][part] = gradients[:, -1]
            return np.asarray(np.abs(gradients.T, order="C").max(axis=1))

        steepest = np.max(spread(steepest_of, blocks(len(far), max(2**17 // len(together), 64))), axis=0)
        return [
            one if pull <= lam * self.alpha else self.solve(lam, with_df)
            for lam, one, pull in zip(lambdas, found, steepest, strict=True)
        ]
