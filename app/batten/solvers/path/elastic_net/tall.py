"""Paths that need IRLS, on many rows in memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats
from batten.caching import cached_property
from batten.solvers.glm.deviance_sums import added
from batten.solvers.path.elastic_net.batches import BatchedPath, BatchMember, member_sums
from batten.solvers.path.solver import Solution
from batten.solvers.path.stacked.rows import StackedPath
from batten.threads import blocks, spread

_PARTS = 4


def suits(p: int, n: int) -> bool:
    """At 5,000 rows it is 1.5 to 5 times as fast as one λ at a time."""
    return n >= max(20 * p, 4000) and p <= 1000


class TallPath(BatchedPath, StackedPath):
    def path(self, lambdas: Floats, with_df: bool = True) -> list[Solution]:
        solutions = super().path(lambdas, with_df)
        # It is large, and `RowPath` may reorder the columns before the next path.
        vars(self).pop("_single", None)
        return solutions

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
        self._resume(last.lam, last.fit, last.gradient[1:])

    def _solution(self, one: BatchMember, with_df: bool) -> Solution:
        return self._described(one.lam, one.fit, one.deviance, one.worst, with_df)
