"""Paths that need IRLS, on many rows in memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats
from batten.caching import cached_property
from batten.solvers.glm.deviance_sums import added
from batten.solvers.glm.irls import Iterate
from batten.solvers.path.elastic_net.batches import BatchedPath, BatchMember, member_sums
from batten.solvers.path.elastic_net.rows import RowPath
from batten.solvers.path.solver import Solution
from batten.threads import blocks, spread

_PARTS = 4


def suits(p: int, n: int) -> bool:
    """At 5,000 rows it is 1.5 to 5 times as fast as one λ at a time."""
    return n >= max(20 * p, 4000) and p <= 1000


class TallPath(BatchedPath, RowPath):
    def path(self, lambdas: Floats, with_df: bool = True) -> list[Solution]:
        # `RowPath` may have reordered the columns.
        vars(self).pop("_single", None)
        return super().path(lambdas, with_df)

    @cached_property
    def _single(self) -> NDArray[np.float32]:
        single, unit = np.empty(self._z.shape, np.float32), self._unit
        spread(lambda part: np.multiply(self._z[part], 1 / unit[part, None], out=single[part]), blocks(len(unit), 16))
        return single

    def _in_precision(self, members: list[BatchMember], exact: bool) -> tuple[NDArray[Any], Floats, NDArray[Any]]:
        """Columns, what they were divided by, and the members' slopes on them, to which their fits are rounded."""
        z, scale = (self._z, np.ones(len(self._z))) if exact else (self._single, self._unit)
        slopes: Any = (np.array([one.fit[1:] for one in members]) * scale).astype(z.dtype)
        for one, rounded in zip(members, slopes, strict=True):
            one.fit = np.append(one.fit[0], rounded / scale)
        return z, scale, slopes

    def _sums(self, members: list[BatchMember], exact: bool, curved: bool) -> tuple[Floats, ...]:
        (z, scale, slopes), single, n = self._in_precision(members, exact), self._single, self._z.shape[1]
        levels = np.array([one.fit[:1] for one in members])

        def part(rows: slice) -> tuple[Floats, ...]:
            return member_sums(
                z[:, rows], single[:, rows] if curved else None, self._likelihood.take(rows), levels, slopes
            )

        gradients, *rest = added(spread(part, blocks(n, -(-n // _PARTS))))
        return gradients * scale, *rest

    def _resume_from(self, last: BatchMember) -> None:
        self._size, self._curvature, self._last, self._gradient = len(self._z), None, last.lam, last.gradient[1:].copy()
        self._fit = Iterate(last.fit, last.fit[0] + last.fit[1:] @ self._z)

    def _solution(self, one: BatchMember, with_df: bool) -> Solution:
        b, l2 = one.fit[1:], one.lam * (1 - self.alpha)
        active = np.flatnonzero(b)
        active, df = active[np.argsort(self._order[active])], float(self.intercepts + len(active))
        if l2 and with_df:
            w = self._likelihood.working(eta := one.fit[0] + b @ self._z)[1]
            df = self.intercepts + self._ridge_trace(self._z[active], eta, w, l2)
        elif l2:
            df = np.nan
        optimality, deviance = self.optimality(one.worst, one.lam), one.deviance * self._total
        return Solution(
            one.lam, float(one.fit[0]), self._order[active], b[active], deviance, df, self.penalty(b), optimality
        )
