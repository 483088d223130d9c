"""Least squares on some terms of many, as a QR factorisation that terms join and leave."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from batten.arrays import Floats, Ints
from batten.caching import cached_property

# A column with less than this share of its length outside some others is a combination of them.
ALIASED = 1e-9
# A squared length that subtraction has brought below this has lost digits, and is measured afresh.
_CANCELLED = 1e-4


@dataclass(frozen=True)
class Candidates:
    """`columns` (p × m) and `y` are centred, with lengths of 1 or 0. Term t has the columns from `starts[t]` up to
    `starts[t + 1]`. A sum of squares of at most `floor` is rounding."""

    columns: Floats
    y: Floats
    starts: Ints
    floor: float

    @cached_property
    def widths(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self.widths)), self.widths)

    def span(self, term: int) -> range:
        return range(self.starts[term], self.starts[term + 1])

    def empty(self) -> "Projection":
        lengths = np.einsum("ij,ij->i", self.columns, self.columns)
        return Projection(self, (), [], [], np.empty((0, len(self.y))), np.empty((0, 0)), lengths)


@dataclass(frozen=True)
class Projection:
    """The `kept` columns are r'q, and the terms' other columns are `aliased` with them. `outside` is the squared
    length of every candidate column's part outside q."""

    of: Candidates
    terms: tuple[int, ...]
    kept: list[int]
    aliased: list[int]
    q: Floats
    r: Floats
    outside: Floats

    @cached_property
    def _effects(self) -> Floats:
        return self.q @ self.of.y

    @cached_property
    def _residual(self) -> Floats:
        return self._rest(self.of.y - self._effects @ self.q)

    @cached_property
    def rss(self) -> float:
        rss = float(self._residual @ self._residual)
        return rss if rss > self.of.floor else 0.0

    def _rest(self, vectors: Floats) -> Floats:
        return vectors - vectors @ self.q.T @ self.q

    def solve(self, effects: Floats | None = None) -> Floats:
        """Coefficients of the kept columns, from those of q."""
        effects = self._effects if effects is None else effects
        return np.asarray(linalg.solve_triangular(self.r, effects, check_finite=False))

    def add(self, *terms: int) -> "Projection":
        return self._with((*self.terms, *terms), [j for term in terms for j in self.of.span(term)])

    def _with(self, terms: Iterable[int], columns: list[int]) -> "Projection":
        """Gram-Schmidt, twice over. Of two columns that say the same, the one that came first is kept."""
        kept, aliased, k = list(self.kept), list(self.aliased), len(self.kept)
        room = min(k + len(columns), len(self.of.y))
        q, r = np.empty((room, len(self.of.y))), np.zeros((room, room))
        q[:k], r[:k, :k] = self.q, self.r
        for j in columns:
            first = q[:k] @ self.of.columns[j]
            rest = self.of.columns[j] - first @ q[:k]
            second = q[:k] @ rest
            rest -= second @ q[:k]
            if (length := np.sqrt(rest @ rest)) > ALIASED:
                q[k], r[:k, k], r[k, k], k = rest / length, first + second, length, k + 1
                kept.append(j)
            else:
                aliased.append(j)
        outside = self.outside - ((q[len(self.kept) : k] @ self.of.columns.T) ** 2).sum(axis=0)
        return Projection(self.of, tuple(sorted(terms)), kept, aliased, q[:k], r[:k, :k], outside)

    def drop(self, term: int) -> "Projection":
        own = self.of.span(term)
        kept, q, r, outside = [j for j in self.kept if j not in own], self.q, self.r, self.outside
        if places := [i for i, j in enumerate(self.kept) if j in own]:
            freed = np.linalg.qr(self._inverse[places].T)[0].T @ q
            outside, q = outside + ((freed @ self.of.columns.T) ** 2).sum(axis=0), q.T
            for place in reversed(places):
                q, r = linalg.qr_delete(q, r, place, which="col", check_finite=False)
            q, r = q.T[: len(kept)], r[: len(kept)]
        terms, waiting = tuple(t for t in self.terms if t != term), [j for j in self.aliased if j not in own]
        smaller = Projection(self.of, terms, kept, [], q, r, outside)
        return smaller._with(terms, waiting) if waiting else smaller

    @cached_property
    def _inverse(self) -> Floats:
        return np.asarray(linalg.lapack.dtrtri(self.r)[0]) if self.kept else self.r

    @cached_property
    def absent(self) -> Ints:
        return np.delete(np.arange(len(self.of.widths)), self.terms)

    @cached_property
    def _reach(self) -> tuple[Floats, Floats]:
        """For each absent term's first column, its product with the residual and its squared length outside q."""
        first = self.of.starts[self.absent]
        products, lengths = (self.of.columns @ self._residual)[first], self.outside[first]
        if (short := lengths < _CANCELLED).any():
            rest = self._rest(self.of.columns[first[short]])
            products[short], lengths[short] = rest @ self._residual, np.einsum("ij,ij->i", rest, rest)
        return products, lengths

    def gains(self) -> Floats:
        """The fall in the sum of squares if each absent term were added."""
        gains, widths = _gain(*self._reach), self.of.widths[self.absent]
        for width in np.unique(widths[widths > 1]):
            alike = widths == width
            columns = self.of.columns[(self.of.starts[self.absent[alike], None] + np.arange(width)).ravel()]
            _, strengths, directions = np.linalg.svd(self._rest(columns).reshape(-1, width, len(self.of.y)), False)
            gains[alike] = ((directions @ self._residual) ** 2 * (strengths > ALIASED)).sum(axis=1)
        return gains

    def _freed(self) -> Floats:
        """For each kept column, in q's coordinates, the unit direction that the other kept columns do not reach."""
        return np.asarray(self._inverse / np.linalg.norm(self._inverse, axis=1, keepdims=True))

    def losses(self) -> Floats:
        """The rise in the sum of squares if each of the terms were dropped."""
        freed, owners = self._freed(), self.of.owners[self.kept]
        losses = np.bincount(owners, (freed @ self._effects) ** 2, len(self.of.widths)).astype(np.float64)
        # What another term's aliased columns reach is not lost.
        spare, lenders = self.q @ self.of.columns[self.aliased].T, self.of.owners[self.aliased]
        losses[owners[((np.abs(freed @ spare) > ALIASED) & (lenders != owners[:, None])).any(axis=1)]] = 0.0
        for term in np.flatnonzero(np.bincount(owners) > 1):
            directions = np.linalg.qr(freed[owners == term].T)[0].T
            if (others := lenders != term).any():
                turn, strengths, _ = np.linalg.svd(directions @ spare[:, others])
                directions = turn.T[np.count_nonzero(strengths > ALIASED) :] @ directions
            losses[term] = ((directions @ self._effects) ** 2).sum()
        return losses[list(self.terms)]

    def exchanges(self) -> Floats:
        """The sum of squares with each of the terms (rows) replaced by each absent one (columns)."""
        if self.aliased or self.of.widths.max() > 1:
            smaller = map(self.drop, self.terms)
            return np.array([(one.rss - one.gains())[np.isin(one.absent, self.absent)] for one in smaller])
        freed, (products, lengths) = self._freed()[np.argsort(self.kept)], self._reach
        lost, along = (freed @ self._effects)[:, None], (freed @ self.q @ self.of.columns.T)[:, self.absent]
        return self.rss + lost**2 - _gain(products + lost * along, lengths + along**2)


def _gain(products: Floats, lengths: Floats) -> Floats:
    return np.where(lengths > ALIASED**2, products**2 / np.maximum(lengths, ALIASED**2), 0.0)
