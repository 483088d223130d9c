"""The deviance as a function of a design's coefficients, summed over blocks of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple, TypeVar

import numpy as np

from batten.arrays import Floats
from batten.core.columns import Columns
from batten.core.likelihood import Likelihood
from batten.threads import blocks, spread

Answer = TypeVar("Answer")
_BLOCK_ROWS = 65_536
# An expansion whose terms are this many times their sum has lost more digits than REML's line search can spare.
_CANCELLATION = 50


class Block(NamedTuple):
    columns: Columns
    likelihood: Likelihood


class Rows(ABC):
    @abstractmethod
    def map(self, function: Callable[[Block], Answer]) -> list[Answer]:
        """One pass."""

    @abstractmethod
    def mixed(self, combinations: Floats) -> "Rows": ...


@dataclass(frozen=True)
class HeldRows(Rows):
    """Rows in memory."""

    parts: list[Block]

    @classmethod
    def of(cls, columns: Columns, likelihood: Likelihood) -> "HeldRows":
        p, n = columns.shape
        parts = blocks(n, min(_BLOCK_ROWS, max(2**29 // p**2, 2048)))
        return cls([Block(columns.on(rows), likelihood.take(rows)) for rows in parts])

    def map(self, function: Callable[[Block], Answer]) -> list[Answer]:
        return spread(function, self.parts)

    def mixed(self, combinations: Floats) -> Rows:
        return HeldRows(self.map(lambda block: Block(block.columns.mixed(combinations), block.likelihood)))


class Point(NamedTuple):
    """At the coefficients `b`: the deviance, X'Wr, X'WX, and how far any link `moved` on the way there."""

    b: Floats
    deviance: float
    gradient: Floats
    gram: Floats
    moved: float = 0.0


def _sums(b: Floats, before: Floats | None, with_gram: bool, block: Block) -> tuple[float, Floats, Floats, float]:
    columns, likelihood = block
    eta = columns.times(b)
    r, w = likelihood.working(eta)
    moved = 0.0 if before is None else float(np.abs(columns.times(b - before)).max())
    return likelihood.deviance(eta), columns.against(w * r), columns.cross(w) if with_gram else np.zeros(0), moved


def measure(rows: Rows, b: Floats, before: Floats | None = None, gram: Floats | None = None) -> Point:
    """`gram` may be known already."""
    deviances, gradients, grams, moves = zip(*rows.map(partial(_sums, b, before, gram is None)), strict=True)
    return Point(
        b, sum(deviances), np.sum(gradients, axis=0), reduce(np.add, grams) if gram is None else gram, max(moves)
    )


class Summed:
    """A loss for `irls`, whose `eta` is the coefficients and whose working values are X'Wr and X'WX."""

    def __init__(self, rows: Rows, likelihood: Likelihood, start: Point) -> None:
        self.rows, self.family, self.floor = rows, likelihood.family, likelihood.floor
        self.current = self._latest = start

    def at(self, b: Floats) -> Point:
        for known in self.current, self._latest:
            if known.b is b:
                return known
        self._latest = self._measure(b)
        return self._latest

    def _measure(self, b: Floats) -> Point:
        return measure(self.rows, b, self.current.b)

    def deviance(self, eta: Floats) -> float:
        return self.at(eta).deviance

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        self.current = self.at(eta)
        return self.current.gradient, self.current.gram

    def distance(self, old: Floats, new: Floats) -> float:
        return self.at(new).moved


class Expanded(Summed):
    """The quadratic about a point, which takes no pass. For the Gaussian family it is the deviance itself, and the
    rows are consulted again only where it would lose digits."""

    def __init__(self, rows: Rows, likelihood: Likelihood, start: Point) -> None:
        super().__init__(rows, likelihood, start)
        self._anchor, self._sizes = start, np.abs(start.gram)

    def _measure(self, b: Floats) -> Point:
        anchor = self._anchor
        step = b - anchor.b
        gradient = anchor.gradient - anchor.gram @ step
        deviance = anchor.deviance - float(step @ (anchor.gradient + gradient))
        terms = anchor.deviance + np.abs(step) @ self._sizes @ np.abs(step)
        if self.family == "gaussian" and not terms <= _CANCELLATION * deviance:
            self._anchor = measure(self.rows, b, gram=anchor.gram)
            return self._anchor
        return Point(b, deviance, gradient, anchor.gram)
