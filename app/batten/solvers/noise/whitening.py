"""Whitening rows that form series, belong to subjects, or both.

Rows of weight 1 have the correlation (1 - share) R + share 11' within a subject, where R is ρ to the power of their
distance. R's inverse has a bidiagonal root, and the rest is one rank for each subject, so everything is O(n).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from batten.arrays import Floats, Ints
from batten.jit import kernel
from batten.progress import checkpoint
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.deviance_sums import Expansion
from batten.threads import blocks, spread

_CHUNK_ROWS = 4096


class Correlation(NamedTuple):
    rho: float = 0.0
    share: float = 0.0

    def pooling(self, mass: Any) -> Any:
        """What a subject's squared total takes from its sum of squares."""
        return self.share / (1 - self.share + self.share * mass)


def _carried(rho: float, gaps: Floats) -> Floats:
    """Each row's correlation with the one before. A negative ρ needs whole steps."""
    if not rho:
        return np.zeros(len(gaps))
    size: Floats = np.exp(np.log(abs(rho)) * gaps)
    return size if rho > 0 else np.where(np.minimum(gaps, 1e9).round() % 2, -size, size)


@dataclass(frozen=True)
class Arrangement:
    """The rows in `order`: each one's gap from the one before, infinite at a start, and its subject, ascending."""

    order: Ints
    gaps: Floats
    subjects: Ints | None = None

    def of_subject(self, subject: int) -> "Arrangement":
        assert self.subjects is not None
        own = slice(*np.searchsorted(self.subjects, [subject, subject + 1]))
        return Arrangement(self.order[own], self.gaps[own], self.subjects[own] - subject)

    def whiten(self, values: Floats, dependence: Correlation) -> Floats:
        """In the rows' own order."""
        phi, u = _carried(dependence.rho, self.gaps), values[self.order]
        u = (u - phi * np.roll(u, 1)) / np.sqrt(1 - phi * phi)
        if self.subjects is not None:
            ones = np.sqrt((1 - phi) / (1 + phi))
            mass, total = (np.bincount(self.subjects, ones * v) for v in (ones, u))
            u -= ones * ((1 - np.sqrt(1 - dependence.pooling(mass) * mass)) * total / mass)[self.subjects]
        whitened = np.empty(len(u))
        whitened[self.order] = u / np.sqrt(1 - dependence.share)
        return whitened

    def log_det(self, dependence: Correlation) -> float:
        phi, share = _carried(dependence.rho, self.gaps), dependence.share
        mass = np.zeros(0) if self.subjects is None else np.bincount(self.subjects, (1 - phi) / (1 + phi))
        return float(
            np.log1p(-phi * phi).sum() + np.log1p(share / (1 - share) * mass).sum() + len(phi) * np.log1p(-share)
        )


@kernel
def _accumulate(values: Floats, phi: Floats, out: Floats) -> None:
    """For each row, the sum of those before it, each times their correlation."""
    for j in range(len(values)):
        out[j, 0] = 0.0
        for i in range(1, len(phi)):
            out[j, i] = phi[i] * (out[j, i - 1] + values[j, i - 1])


class _Chunk(NamedTuple):
    """`mix` times `values` is √w [X r], for the `rows` and the one before them."""

    rows: slice
    mix: Floats | None
    values: Floats

    def lifted(self, own: Floats) -> Floats:
        return own if self.mix is None else self.mix @ own

    def cross(self, first: Floats, second: Floats) -> Floats:
        return self.lifted(self.lifted(first @ second.T).T).T


class _Sums(NamedTuple):
    """Whitened by R alone: the cross-product of [X r], and each subject's totals of those and of the ones."""

    rho: float
    cross: Floats
    totals: Floats
    mass: Any


class WhitenedRows:
    """A design with weights `w`, and its residuals `r` at the coefficients `b`."""

    def __init__(self, columns: Columns, b: Floats, r: Floats, w: Floats, arrangement: Arrangement) -> None:
        self.columns, self.b, self.r, self.w, self.arrangement = columns, b, r, w, arrangement
        self.n = len(arrangement.order)
        self._last: _Sums | None = None

        def chunk(part: slice) -> _Chunk:
            rows = arrangement.order[np.arange(part.start - 1, part.stop)]
            mix, values = columns.on(rows).factored()
            values = np.vstack([values, r[rows]])
            values *= np.sqrt(w[rows])
            return _Chunk(part, None if mix is None else linalg.block_diag(mix, 1.0), values)

        self._chunks = spread(chunk, blocks(self.n, _CHUNK_ROWS))

    def _innovations(self, chunk: _Chunk, rho: float) -> tuple[Floats, Floats]:
        """Of its values, and of the ones."""
        checkpoint()
        if not rho:
            return chunk.values[:, 1:], np.ones(chunk.values.shape[1] - 1)
        phi = _carried(rho, self.arrangement.gaps[chunk.rows])
        u = chunk.values[:, :-1] * -phi
        u += chunk.values[:, 1:]
        u /= np.sqrt(1 - phi * phi)
        return u, np.sqrt((1 - phi) / (1 + phi))

    def _per_subject(self) -> Floats:
        subjects = self.arrangement.subjects
        return np.zeros((len(self.b) + 1, 0 if subjects is None else subjects[-1] + 1))

    def _add(self, totals: Floats, chunk: _Chunk, values: Floats) -> None:
        if (subjects := self.arrangement.subjects) is not None:
            own = subjects[chunk.rows]
            starts = np.flatnonzero(np.diff(own, prepend=-1))
            totals[:, own[0] : own[-1] + 1] += chunk.lifted(np.add.reduceat(values, starts, axis=1))

    def _sums(self, rho: float) -> _Sums:
        if self._last is None or self._last.rho != rho:
            subjects, totals, cross = self.arrangement.subjects, self._per_subject(), np.zeros((len(self.b) + 1,) * 2)
            squares = np.empty(self.n)
            for chunk in self._chunks:
                u, ones = self._innovations(chunk, rho)
                cross += chunk.cross(u, u)
                squares[chunk.rows] = ones * ones
                if subjects is not None:
                    self._add(totals, chunk, u * ones)
            self._last = _Sums(rho, cross, totals, np.zeros(0) if subjects is None else np.bincount(subjects, squares))
        return self._last

    def at(self, dependence: Correlation) -> Expansion:
        """The whitened sum of squares as a function of the coefficients."""
        sums = self._sums(dependence.rho)
        cross = (sums.cross - (sums.totals * dependence.pooling(sums.mass)) @ sums.totals.T) / (1 - dependence.share)
        return Expansion(self.b, max(float(cross[-1, -1]), 0.0), cross[:-1, -1], cross[:-1, :-1])

    def scores(self, dependence: Correlation) -> Floats:
        """Each subject's part of that function's gradient, as a column."""
        sums, scores = self._sums(dependence.rho), self._per_subject()
        for chunk in self._chunks:
            u = self._innovations(chunk, dependence.rho)[0]
            self._add(scores, chunk, u * u[-1])
        scores -= sums.totals * (dependence.pooling(sums.mass) * sums.totals[-1])
        return np.asarray(scores[:-1] / (1 - dependence.share))

    def of_subject(self, subject: int) -> "WhitenedRows":
        return WhitenedRows(self.columns, self.b, self.r, self.w, self.arrangement.of_subject(subject))

    def coloured(self, rho: float) -> Floats:
        """X √w R √w X'"""
        half, carry = np.zeros((len(self.b) + 1,) * 2), np.zeros(len(self.b) + 1)
        for chunk in self._chunks:
            checkpoint()
            values, phi = np.ascontiguousarray(chunk.values[:, 1:]), _carried(rho, self.arrangement.gaps[chunk.rows])
            _accumulate(values, phi, earlier := np.empty_like(values))
            decay = np.cumprod(phi)
            half += chunk.cross(values, earlier + values / 2) + np.outer(chunk.lifted(values @ decay), carry)
            carry = carry * decay[-1] + chunk.lifted(earlier[:, -1] + values[:, -1])
        return np.asarray((half + half.T)[:-1, :-1])
