"""Sums over the whitened rows of a design, a chunk at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from batten.arrays import Floats
from batten.caching import cached_property
from batten.jit import kernel
from batten.progress import checkpoint
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.noise.even_steps import EvenSteps
from batten.solvers.noise.kalman import innovation_variances, innovations
from batten.solvers.noise.pieces import PiecewiseSeries
from batten.solvers.noise.whitening import Arrangement, Correlation, carried
from batten.threads import blocks

_CHUNK_ROWS = 8192
# Chunks are kept up to this many numbers a row. Wider ones are made again at each pass, unless they are few.
_KEPT_WIDTH, _KEPT_CELLS = 16, 4_000_000
# A search comes back to the best of its last few tries.
_RECENT = 7


@kernel
def _accumulate(values: Floats, phi: Floats, variance: float, out: Floats, last: Floats) -> None:
    """Adds, for each row, the sum of those before it, each times their covariance. `last` gets that of the last row
    and itself, for a variance of 1."""
    for j in range(len(values)):
        total = 0.0
        for i in range(len(phi)):
            out[j, i] += variance * phi[i] * total
            total = phi[i] * total + values[j, i]
        last[j] = total


def _dense(product: Any) -> Floats:
    return np.asarray(product.toarray() if sparse.issparse(product) else product)


class _Chunk(NamedTuple):
    """`mix` times `values` is √w [X r], for the `rows` and the one before them. `values` may be sparse."""

    rows: slice
    mix: Floats | None
    values: Any

    def lifted(self, own: Any) -> Floats:
        return _dense(own if self.mix is None else self.mix @ own)

    def cross(self, first: Any, second: Any) -> Floats:
        return self.lifted(self.lifted(first @ second.T).T).T

    def innovations(self, phi: Floats) -> Any:
        if not phi.any():
            return self.values[:, 1:]
        size = 1 / np.sqrt(1 - phi * phi)
        if sparse.issparse(self.values):
            return self.values @ sparse.diags_array(
                [-phi * size, size], offsets=[0, -1], shape=(len(phi) + 1, len(phi))
            )
        u = self.values[:, :-1] * -phi
        u += self.values[:, 1:]
        u *= size
        return u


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
        self._kept: dict[int, _Chunk] = {}
        self._even: EvenSteps | None = None
        self._recent: dict[Correlation, tuple[Floats, float]] = {}

    def _chunk(self, part: slice, dense: bool = False) -> _Chunk:
        rows = self.arrangement.order[np.arange(part.start - 1, part.stop)]
        (mix, values), size = self.columns.on(rows).factored(dense), np.sqrt(self.w[rows])
        if sparse.issparse(values):
            values = sparse.csc_array(sparse.vstack([values, sparse.csc_array(self.r[rows][None])]) * size)
        else:
            values = np.vstack([values, self.r[rows]])
            values *= size
        return _Chunk(part, None if mix is None else linalg.block_diag(mix, 1.0), values)

    def _chunks(self, dense: bool = False) -> Iterator[_Chunk]:
        for part in blocks(self.n, _CHUNK_ROWS):
            checkpoint()
            kept = self._kept.get(part.start)
            chunk = self._chunk(part, dense) if kept is None or (dense and sparse.issparse(kept.values)) else kept
            width = chunk.values.size / chunk.values.shape[1]
            if kept is None and (width <= _KEPT_WIDTH or width * self.n <= _KEPT_CELLS):
                # Every sparse chunk has the same mix, and one copy of it will do.
                first = self._kept.get(0, chunk)
                same = sparse.issparse(chunk.values) and sparse.issparse(first.values)
                self._kept[part.start] = chunk._replace(mix=first.mix) if same else chunk
            yield chunk

    def _filtered(self, rho: float, nugget: float) -> Floats:
        """The cross-product of Kalman's innovations. What a chunk inherits is one more column of it."""
        phi, size = carried(rho, self.arrangement.gaps), len(self.b) + 1
        variances, cross, carry = innovation_variances(phi, nugget), np.zeros((size, size)), np.zeros(size)
        for chunk in self._chunks(dense=True):
            if chunk.mix is None:
                u = np.array(chunk.values[:, 1:], order="C")
                innovations(u, phi[chunk.rows], variances[chunk.rows], nugget, carry)
                cross += u @ u.T
                continue
            u = np.pad(chunk.values[:, 1:], [(0, 1), (0, 0)])
            u, states = np.ascontiguousarray(u), np.eye(1, len(u), len(u) - 1)[0]
            innovations(u, phi[chunk.rows], variances[chunk.rows], nugget, states)
            mix = np.column_stack([chunk.mix, carry])
            cross += mix @ (u @ u.T) @ mix.T
            carry = mix @ states
        return cross

    def _whitened(self, rho: float) -> Iterator[tuple[_Chunk, Any, Floats]]:
        """Each chunk, with the innovations of its values and of the ones."""
        for chunk in self._chunks():
            phi = carried(rho, self.arrangement.gaps[chunk.rows])
            yield chunk, chunk.innovations(phi), self.arrangement.ones(phi, chunk.rows)

    def _add(self, totals: Floats, chunk: _Chunk, u: Any, factors: Floats) -> None:
        if (subjects := self.arrangement.subjects) is None:
            return
        own = subjects[chunk.rows]
        if sparse.issparse(u):
            summed = u @ sparse.csr_array((factors, own - own[0], np.arange(len(own) + 1)))
        else:
            summed = np.add.reduceat(u * factors, np.flatnonzero(np.diff(own, prepend=-1)), axis=1)
        totals[:, own[0] : own[-1] + 1] += chunk.lifted(summed)

    def _sums(self, rho: float) -> _Sums:
        if self._last is None or self._last.rho != rho:
            subjects, cross, self._last = self.arrangement.subjects, np.zeros((len(self.b) + 1,) * 2), None
            totals = np.zeros((len(cross), 0 if subjects is None else subjects[-1] + 1))
            squares, unmixed, last = np.empty(self.n), 0, None
            for chunk, u, ones in self._whitened(rho):
                if sparse.issparse(u):
                    unmixed, last = unmixed + u @ u.T, chunk
                else:
                    cross += chunk.cross(u, u)
                squares[chunk.rows] = ones * ones
                self._add(totals, chunk, u, ones)
            cross += last.lifted(last.lifted(unmixed).T) if last else 0
            self._last = _Sums(rho, cross, totals, np.zeros(0) if subjects is None else np.bincount(subjects, squares))
        return self._last

    @cached_property
    def _piecewise(self) -> PiecewiseSeries | None:
        return PiecewiseSeries.of(self.columns, self.r, self.w, self.arrangement)

    def _by_pieces(self, series: PiecewiseSeries, correlation: Correlation) -> tuple[Floats, float]:
        if (found := self._recent.get(correlation)) is None:
            checkpoint()
            found = series.whitened(correlation)
            self._recent = dict(list(self._recent.items())[-_RECENT:]) | {correlation: found}
        return found

    def expect_search(self) -> None:
        """Many values of ρ are about to be tried."""
        if self._even is None and self.arrangement.subjects is None:
            gaps = self.arrangement.gaps
            self._even = EvenSteps.of(gaps, lambda rho: self._cross(Correlation(rho)), self.shared_rows)

    @property
    def shared_rows(self) -> int:
        """The `size` for a `spread` over several correlations. Only pieces can serve two threads at once."""
        return 0 if self._piecewise is None else self.n

    def _even_for(self, correlation: Correlation) -> EvenSteps | None:
        return self._even if not correlation.nugget and EvenSteps.reaches(correlation.rho) else None

    def log_det(self, correlation: Correlation) -> float:
        if even := self._even_for(correlation):
            return even.log_det(correlation.rho)
        if self._piecewise is None:
            return self.arrangement.log_det(correlation)
        return self._by_pieces(self._piecewise, correlation)[1]

    def _cross(self, correlation: Correlation) -> Floats:
        if even := self._even_for(correlation):
            return even.cross(correlation.rho)
        if self._piecewise is not None:
            return self._by_pieces(self._piecewise, correlation)[0]
        if correlation.nugget:
            return self._filtered(correlation.rho, correlation.nugget)
        sums = self._sums(correlation.rho)
        shared = Dense(sums.totals).cross(correlation.pooling(sums.mass)) if correlation.share else 0.0
        return (sums.cross - shared) / (1 - correlation.share)

    def at(self, correlation: Correlation) -> Expansion:
        """The whitened sum of squares as a function of the coefficients."""
        cross = self._cross(correlation)
        return Expansion(self.b, max(float(cross[-1, -1]), 0.0), cross[:-1, -1], cross[:-1, :-1])

    def scores(self, correlation: Correlation) -> Floats:
        """Each subject's part of that function's gradient, as a column."""
        sums = self._sums(correlation.rho)
        scores = sums.totals * -(correlation.pooling(sums.mass) * sums.totals[-1])
        for chunk, u, _ in self._whitened(correlation.rho):
            self._add(scores, chunk, u, _dense(u[-1:])[0])
        scores /= 1 - correlation.share
        return np.asarray(scores[:-1])

    def forget(self) -> None:
        """Frees the sums, which are large where subjects are many."""
        self._last = None

    def of_subject(self, subject: int) -> "WhitenedRows":
        return WhitenedRows(self.columns, self.b, self.r, self.w, self.arrangement.of_subject(subject))

    def coloured(self, correlation: Correlation) -> Floats:
        """X √w C √w X', where C is the correlation of a series."""
        return self.blended([(1.0, correlation)])

    def blended(self, mixture: Sequence[tuple[float, Correlation]]) -> Floats:
        """The sum of those for several series, each times its variance."""
        series = [(variance * (1 - one.nugget), one.rho) for variance, one in mixture if one.rho]
        whole = sum(variance for variance, _ in mixture) * self.columns.cross(self.w)
        return np.asarray(whole + self._carried(series) if series else whole)

    def _carried(self, series: Sequence[tuple[float, float]]) -> Floats:
        """The part that is between different rows, for each variance and ρ."""
        half, carries = np.zeros((len(self.b) + 1,) * 2), np.zeros((len(series), len(self.b) + 1))
        for chunk in self._chunks(dense=True):
            values = np.ascontiguousarray(chunk.values[:, 1:])
            earlier, last = np.zeros_like(values), np.empty(len(values))
            for carry, (variance, rho) in zip(carries, series, strict=True):
                decay = np.cumprod(phi := carried(rho, self.arrangement.gaps[chunk.rows]))
                decay[np.abs(decay) < 1e-100] = 0
                _accumulate(values, phi, float(variance), earlier, last)
                half += np.outer(variance * chunk.lifted(values @ decay), carry)
                carry[:] = carry * decay[-1] + chunk.lifted(last)
            half += chunk.cross(values, earlier)
        return np.asarray((half + half.T)[:-1, :-1])
