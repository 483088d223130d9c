"""The deviance as a function of a design's coefficients, summed over blocks of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import linalg

from batten.arrays import Flags, Floats
from batten.families.likelihood import Family, Likelihood
from batten.solvers.glm.columns import Columns, Compact, Dense
from batten.solvers.glm.irls import Iterate, irls
from batten.solvers.glm.least_squares import ColumnSpace, triangle_of
from batten.threads import blocks, spread

Answer = TypeVar("Answer")
_BLOCK_ROWS = 65_536
# An expansion whose terms are this many times their sum has lost more digits than REML's line search can spare.
_CANCELLATION = 50


class RowBlock(NamedTuple):
    columns: Columns
    likelihood: Likelihood


def added(parts: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
    return tuple(reduce(np.add, own) for own in zip(*parts, strict=True))


class DesignRows(ABC):
    """`n` rows of a design that starts with the intercept. `level` is near the null fit. `floor` is as in `irls`."""

    n: int
    family: Family
    floor: float
    level: float

    @abstractmethod
    def total(self, function: Callable[[RowBlock], Answer], merge: Callable[[Sequence[Answer]], Answer]) -> Answer:
        """One pass."""

    @abstractmethod
    def orthonormal(self, free: Flags) -> tuple[ColumnSpace, "DesignRows"]:
        """What the rows say of the `free` columns; and the rows with those made orthonormal, followed by the rest."""


def lift_of(frame: ColumnSpace, free: Flags) -> Floats:
    return np.vstack([frame.known @ np.eye(len(free))[free], np.eye(len(free))[~free]])


class RowsInMemory(DesignRows):
    """Rows in memory. With an `n` and a `level` they stand for other rows that have the same cross-products."""

    def __init__(
        self, columns: Columns, likelihood: Likelihood, n: int | None = None, level: float | None = None
    ) -> None:
        self._columns, self._likelihood, self.n = columns, likelihood, n or columns.shape[1]
        self.family, self.floor = likelihood.family, likelihood.floor
        self.level = likelihood.null_intercept() if level is None else level
        self._parts: list[RowBlock] = []

    def total(self, function: Callable[[RowBlock], Answer], merge: Callable[[Sequence[Answer]], Answer]) -> Answer:
        return merge(spread(function, self._parts))

    def orthonormal(self, free: Flags) -> tuple[ColumnSpace, DesignRows]:
        (frame, columns), other, (p, n) = self._frame(free), copy(self), self._columns.shape
        lift, parts = lift_of(frame, free), blocks(n, min(_BLOCK_ROWS, max(2**29 // p**2, 2048)))
        other._parts = spread(lambda rows: RowBlock(columns.on(rows).mixed(lift), self._likelihood.take(rows)), parts)
        return frame, other

    def _frame(self, free: Flags) -> tuple[ColumnSpace, Columns]:
        """Cross-products lose twice the digits of QR, so they serve only for columns that are far from collinear."""
        columns, w = self._columns, self._likelihood.working(np.full(self._columns.shape[1], self.level))[1]
        if isinstance(columns, Compact):
            gram = columns.take(np.flatnonzero(free)).cross(w)
            size = np.sqrt(np.diag(gram))
            if size.all() and np.linalg.eigvalsh(gram / size / size[:, None])[0] > 1e-5:
                return ColumnSpace.of(linalg.cholesky(gram)), columns
        matrix = columns.matrix()
        return ColumnSpace.of(triangle_of(matrix[free], w, w)[:, :-1]), Dense(matrix)


class Expansion(NamedTuple):
    """At the coefficients `b`: the deviance, X'Wr, X'WX, and how far any link `moved` on the way there."""

    b: Floats
    deviance: float
    gradient: Floats
    gram: Floats
    moved: float = 0.0


def _sums(b: Floats, before: Floats | None, gram: bool, block: RowBlock) -> Expansion:
    columns, likelihood = block
    eta = columns.times(b)
    r, w = likelihood.working(eta)
    moved = 0.0 if before is None else float(np.abs(columns.times(b - before)).max())
    return Expansion(
        b, likelihood.deviance(eta), columns.against(w * r), columns.cross(w) if gram else np.zeros(0), moved
    )


def _merged(points: Sequence[Expansion]) -> Expansion:
    deviance, gradient, gram = added([point[1:4] for point in points])
    return Expansion(points[0].b, float(deviance), gradient, gram, max(point.moved for point in points))


def measure(rows: DesignRows, b: Floats, before: Floats | None = None, gram: Floats | None = None) -> Expansion:
    """`gram` may be known already."""
    found = rows.total(partial(_sums, b, before, gram is None), _merged)
    return found._replace(b=b, gram=found.gram if gram is None else gram)


class SummedLoss:
    """A loss for `irls`, whose `eta` is the coefficients and whose working values are X'Wr and X'WX."""

    def __init__(self, rows: DesignRows, start: Expansion) -> None:
        self.rows, self.family, self.floor = rows, rows.family, rows.floor
        self.current = self._latest = start

    def at(self, b: Floats) -> Expansion:
        for known in self.current, self._latest:
            if known.b is b:
                return known
        self._latest = self._measure(b)
        return self._latest

    def _measure(self, b: Floats) -> Expansion:
        return measure(self.rows, b, self.current.b)

    def deviance(self, eta: Floats) -> float:
        return self.at(eta).deviance

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        self.current = self.at(eta)
        return self.current.gradient, self.current.gram

    def distance(self, old: Floats, new: Floats) -> float:
        return self.at(new).moved


class QuadraticLoss(SummedLoss):
    """The quadratic about a point, which takes no pass. For the Gaussian family it is the deviance itself, and the
    rows are consulted again only where it would lose digits."""

    def __init__(self, rows: DesignRows, start: Expansion) -> None:
        super().__init__(rows, start)
        self._anchor, self._sizes = start, np.abs(start.gram)

    def _measure(self, b: Floats) -> Expansion:
        anchor = self._anchor
        step = b - anchor.b
        gradient = anchor.gradient - anchor.gram @ step
        deviance = anchor.deviance - float(step @ (anchor.gradient + gradient))
        terms = anchor.deviance + np.abs(step) @ self._sizes @ np.abs(step)
        if self.family == "gaussian" and not terms <= _CANCELLATION * deviance:
            self._anchor = measure(self.rows, b, gram=anchor.gram)
            return self._anchor
        return Expansion(b, deviance, gradient, anchor.gram)


def null_point(rows: DesignRows, size: int) -> Expansion:
    """Where the intercept, which is all ones, is fitted and the other coefficients are 0."""
    first = np.eye(1, size)[0]
    start = measure(rows, rows.level * first)
    loss = (QuadraticLoss if rows.family == "gaussian" else SummedLoss)(rows, start)

    def solve(now: Iterate, gradient: Floats, gram: Floats) -> Iterate | None:
        step = gradient[0] / gram[0, 0]
        done = (
            now.coefficients is not start.b if rows.family == "gaussian" else abs(step) < 1e-13 * (1 + abs(now.eta[0]))
        )
        return None if done else Iterate(b := now.coefficients + step * first, b)

    return loss.at(irls(loss, Iterate(start.b, start.b), solve).iterate.coefficients)
