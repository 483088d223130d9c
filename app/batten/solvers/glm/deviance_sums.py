"""The deviance as a function of a design's coefficients, summed over blocks of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import linalg

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.compact import Compact
from batten.solvers.glm.gram_form import WHOLE, GramForm
from batten.solvers.glm.linear_fit import ColumnSpace, triangle_of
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
    """`n` rows of a design that starts with the intercept. `level` is near the null fit. `floor` is as in `irls`.
    `form` is how their cross-products are held. `null_gram` is the information at that level, if it is known."""

    n: int
    family: Family
    floor: float
    level: float
    form: GramForm = WHOLE
    null_gram: Floats | None = None
    _source: "DesignRows | None" = None

    @abstractmethod
    def total(self, function: Callable[[RowBlock], Answer], merge: Callable[[Sequence[Answer]], Answer]) -> Answer:
        """One pass."""

    @abstractmethod
    def take(self, columns: Ints) -> "DesignRows": ...

    @abstractmethod
    def orthonormal(self, free: Flags) -> tuple[ColumnSpace, "DesignRows"]:
        """What the rows say of the `free` columns; and the rows with those made orthonormal, followed by the rest."""

    @cached_property
    def triangle(self) -> Floats:
        """The R of √w [X r] at that `level`."""
        return self.total(partial(_triangle, self.level), _stacked)

    def compressed(self) -> "DesignRows":
        """For least squares, the `triangle` in place of the rows: it is all there is to know, so no pass follows."""
        if not self.family.least_squares:
            return self
        x, y = self.triangle[:, :-1].T.copy(), self.triangle[:, -1] + self.level * self.triangle[:, 0]
        other = RowsInMemory(Dense(x), self.family.likelihood(y, np.ones(len(y))), self.n, self.level)
        other.triangle, other._source = self.triangle, self
        return other

    def uncompressed(self) -> "DesignRows":
        return self._source or self


def _triangle(level: float, block: RowBlock) -> Floats:
    r, w = block.likelihood.scoring(np.full(block.columns.shape[1], level))
    return _stacked([triangle_of(block.columns.on(rows).matrix(), w[rows], r[rows]) for rows in blocks(len(w), 2**15)])


def _stacked(triangles: Sequence[Floats]) -> Floats:
    return np.asarray(np.linalg.qr(np.vstack(triangles), mode="r"))


def lift_of(space: ColumnSpace, free: Flags) -> Floats:
    return np.vstack([space.known @ np.eye(len(free))[free], np.eye(len(free))[~free]])


class RowsInMemory(DesignRows):
    """Rows in memory. With an `n` and a `level` they stand for other rows that have the same cross-products."""

    def __init__(
        self, columns: Columns, likelihood: Likelihood, n: int | None = None, level: float | None = None
    ) -> None:
        self._columns, self._likelihood, self.n = columns, likelihood, n or columns.shape[1]
        self.family, self.floor = likelihood.family, likelihood.floor
        self.level = self.family.start(likelihood) if level is None else level
        self._parts = [RowBlock(columns, likelihood)]

    def take(self, columns: Ints) -> DesignRows:
        return RowsInMemory(self._columns.take(columns), self._likelihood, self.n, self.level)

    def total(self, function: Callable[[RowBlock], Answer], merge: Callable[[Sequence[Answer]], Answer]) -> Answer:
        return merge(spread(function, self._parts))

    def orthonormal(self, free: Flags) -> tuple[ColumnSpace, DesignRows]:
        (space, columns, gram), other = self._space(free), copy(self)
        lift, dense = lift_of(space, free), columns.plain if isinstance(columns, Compact) else columns
        parts = self._likelihood.parts(min(_BLOCK_ROWS, max(2**29 // max(dense.shape[0], 1) ** 2, 2048)))
        other._parts = spread(lambda part: RowBlock(columns.on(part[0]).mixed(lift), part[1]), parts)
        same = self.family.canonical and not self.family.categorical
        other.null_gram = lift @ gram @ lift.T if same and gram is not None else None
        return space, other

    def _space(self, free: Flags) -> tuple[ColumnSpace, Columns, Floats | None]:
        """Cross-products lose twice the digits of QR, so they serve only for columns that are far from collinear."""
        columns, w = self._columns, self._likelihood.scoring(np.full(self._columns.shape[1], self.level))[1]
        if isinstance(columns, Compact):
            gram = (whole := columns.cross(w))[np.ix_(free, free)]
            size = np.sqrt(np.diag(gram))
            if size.all() and np.linalg.eigvalsh(gram / size / size[:, None])[0] > 1e-5:
                return ColumnSpace.of(linalg.cholesky(gram)), columns, whole
        matrix = columns.matrix()
        return ColumnSpace.of(triangle_of(matrix[free], w, w)[:, :-1]), Dense(matrix), None


class Expansion(NamedTuple):
    """At the coefficients `b`: the deviance, X'Wr, X'WX, and how far any link `moved` on the way there."""

    b: Floats
    deviance: float
    gradient: Floats
    gram: Floats
    moved: float = 0.0


def _sums(b: Floats, before: Floats | None, gram: bool, block: RowBlock) -> Expansion:
    moved = 0.0 if before is None else float(np.abs(block.likelihood.predictors(block.columns, b - before)).max())
    return Expansion(b, *block.likelihood.expansion(block.columns, b, gram), moved)


def _merged(points: Sequence[Expansion]) -> Expansion:
    if len(points) == 1:
        return points[0]
    deviance, gradient, gram = added([point[1:4] for point in points])
    return Expansion(points[0].b, float(deviance), gradient, gram, max(point.moved for point in points))


def measure(rows: DesignRows, b: Floats, before: Floats | None = None, gram: Floats | None = None) -> Expansion:
    """`gram` may be known already."""
    found = rows.total(partial(_sums, b, before, gram is None), _merged)
    return found._replace(b=b, gram=found.gram if gram is None else gram)


class SummedLoss:
    """A loss for `irls`, whose `eta` is the coefficients and whose working values are X'Wr and X'WX."""

    weights_move = True

    def __init__(self, rows: DesignRows, start: Expansion) -> None:
        self.rows, self.family, self.floor, self.form = rows, rows.family, rows.floor, rows.form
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
    """The quadratic about a point, which takes no pass. For least squares it is the deviance itself, and the
    rows are consulted again only where it would lose digits."""

    weights_move = False

    def __init__(self, rows: DesignRows, start: Expansion) -> None:
        super().__init__(rows, start)
        self._anchor, self._sizes = start, np.abs(start.gram)

    def _measure(self, b: Floats) -> Expansion:
        anchor = self._anchor
        step = b - anchor.b
        gradient = anchor.gradient - self.form.times(anchor.gram, step)
        deviance = anchor.deviance - float(step @ (anchor.gradient + gradient))
        terms = anchor.deviance + np.abs(step) @ self.form.times(self._sizes, np.abs(step))
        if self.family.least_squares and not terms <= _CANCELLATION * deviance:
            self._anchor = measure(self.rows, b, gram=anchor.gram)
            return self._anchor
        return Expansion(b, deviance, gradient, anchor.gram)


def loss_on(rows: DesignRows, start: Expansion) -> SummedLoss:
    return (QuadraticLoss if rows.family.least_squares else SummedLoss)(rows, start)
