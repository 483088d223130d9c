"""A design of cubic splines, beside any plain columns.

A spline of any size is four numbers on a row: the powers of the row's place within its piece. `Compact` keeps splines
so, and maps those powers to the real columns only after summing over the rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.jit import kernel_array
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.powers import Places, add_forms, add_products, add_sums, add_values, aligned_zeros, locate
from batten.threads import blocks, spread

_EXPONENTS = np.add.outer(np.arange(4), np.arange(4))
_ROWS_AT_ONCE, _MANY_SPLINES = 16_384, 8
# So many products of two splines on a row take as long as one row of a `spread`.
_PAIRS_A_ROW = 50


class Reach(NamedTuple):
    """The powers that one spline's rows meet, the columns that use those, and the `mix` of the one in the other."""

    span: slice
    users: Ints
    mix: Floats

    @property
    def ends(self) -> tuple[int, int]:
        return self.span.start, self.span.stop


@dataclass(frozen=True)
class Compact(Columns):
    """`of_plain` `plain` + `of_powers` (the powers). For each spline and row, 1, t, t² and t³ start at its `place`."""

    plain: Dense
    place: Places
    t: Floats
    of_plain: Floats
    of_powers: Floats

    @classmethod
    def spline(cls, knots: Floats, x: Floats, pieces: Floats) -> "Compact":
        """`pieces` is p × pieces × 4, in t from 0 to 1 across each piece. x lies within the knots."""
        place, t = np.empty((1, len(x)), np.uint32), np.empty((1, len(x)))
        locate(knots, kernel_array(x), place[0], t[0])
        return cls(Dense(np.empty((0, len(x)))), place, t, np.empty((len(pieces), 0)), pieces.reshape(len(pieces), -1))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.of_powers), self.t.shape[1]

    def less(self, constants: Floats) -> "Compact":
        """For the columns of one spline."""
        return replace(
            self, of_powers=self.of_powers - np.outer(constants, np.arange(self.of_powers.shape[1]) % 4 == 0)
        )

    def times(self, b: Floats) -> Floats:
        own, plain = b @ self.of_plain, self.plain.values
        out = own[0] * plain[0] if len(plain) == 1 else np.dot(own, plain)
        add_values(self.place, self.t, b @ self.of_powers, out)
        return np.asarray(out)

    def _powers_against(self, v: Floats) -> Floats:
        out = aligned_zeros(self.of_powers.shape[1])
        add_sums(self.place, self.t, kernel_array(v), out)
        return out

    def against(self, v: Floats) -> Floats:
        return self.of_plain @ self.plain.against(v) + self.of_powers @ self._powers_against(v)

    @cached_property
    def reaches(self) -> list[Reach]:
        if not self.shape[1]:
            return []
        spans = map(slice, self.place.min(axis=1).tolist(), (self.place.max(axis=1) + 4).tolist())
        used = ((span, np.flatnonzero(self.of_powers[:, span].any(axis=1))) for span in spans)
        return [Reach(span, users, self.of_powers[users, span]) for span, users in used]

    def _products(self, s: int, other: "Compact", first: int, w: Floats) -> tuple[Floats, Floats]:
        """Of the columns of spline s: with the powers of the `other`'s splines from the `first`, which is 0 for earlier
        ones; and the moments of its own pieces."""
        own, size = self.reaches[s], other.of_powers.shape[1]
        width, start = own.mix.shape[1], other.reaches[first].span.start if first < len(other.t) else size
        moments, table = aligned_zeros(2 * width), aligned_zeros(size * width if start < size else 0)
        add_products(self.place[s], self.t[s], other.place[first:], other.t[first:], w, own.ends, moments, table)
        found = np.zeros((len(own.users), size))
        if start < size:
            pairs = table[start * width :].reshape(-1, width // 4, 4, 4).transpose(0, 2, 1, 3)
            found[:, start:] = own.mix @ pairs.reshape(-1, width).T
        return found, moments.reshape(-1, 8)

    def cross(self, w: Floats) -> Floats:
        plain, size, w = self.plain.values, self.of_powers.shape[1], kernel_array(w)
        used = [s for s, own in enumerate(self.reaches) if len(own.users)]
        parts = spread(lambda s: self._products(s, self, s + 1, w), used, size=len(w) * len(used) ** 2 / _PAIRS_A_ROW)
        mixed, totals = np.zeros((self.shape[0], size)), np.zeros(size)
        # The blocks above the diagonal, and half of those on it.
        for s, (found, moments) in zip(used, parts, strict=True):
            span, users, mix = self.reaches[s]
            pieces = mix.reshape(len(users), -1, 4).transpose(1, 0, 2) @ moments[:, _EXPONENTS]
            found[:, span], totals[span] = pieces.transpose(1, 0, 2).reshape(mix.shape) / 2, moments[:, :4].ravel()
            mixed[users] += found
        sums = [totals if (one == 1).all() else self._powers_against(one * w) for one in plain]
        mixed += self.of_plain @ np.array(sums).reshape(len(plain), size)
        own, half = self.plain.cross(w) if len(plain) > 8 else (plain * w) @ plain.T, self._of_powers @ mixed.T
        return np.asarray(half + half.T + self.of_plain @ own @ self.of_plain.T)

    def between(self, other: Columns, w: Floats) -> Floats:
        if not isinstance(other, Compact) or len(self.plain.values):
            return super().between(other, w)
        plain = np.array([self.against(one * w) for one in other.plain.values]).reshape(-1, self.shape[0])
        total = np.asarray(plain.T @ other.of_plain.T)
        for s, own in enumerate(self.reaches):
            found = self._products(s, other, 0, kernel_array(w))[0]
            total[own.users] += (other._of_powers @ found.T).T
        return total

    @cached_property
    def _of_powers(self) -> Any:
        """For products. Among many splines, each column has few of the powers."""
        if len(self.reaches) <= _MANY_SPLINES:
            return self.of_powers
        places = [np.broadcast_arrays(own.users[:, None], np.arange(*own.ends)) for own in self.reaches]
        rows, columns = np.hstack([np.reshape(pair, (2, -1)) for pair in places])
        return sparse.csr_array((self.of_powers[rows, columns], (rows, columns)), self.of_powers.shape)

    def _forms(self, s: int, covariance: Floats) -> tuple[Floats, Floats]:
        """The blocks of the powers' covariance within spline s, and twice those that it has with later ones."""
        (span, users, mix), size = self.reaches[s], self.of_powers.shape[1]
        half, width = covariance[:, users] @ mix, mix.shape[1]
        table = aligned_zeros(size * width if s + 1 < len(self.t) else 0)
        if len(table):
            shared = (self._of_powers.T @ (2 * half))[span.stop :].reshape(-1, 4, width // 4, 4)
            table[span.stop * width :].reshape(-1, width // 4, 4, 4)[:] = shared.transpose(0, 2, 1, 3)
        first, second = (one.reshape(len(users), width // 4, 4) for one in (mix, half[users]))
        return (first.transpose(1, 2, 0) @ second.transpose(1, 0, 2)).ravel(), table

    def variances(self, root: Floats) -> Floats:
        plain, covariance, n = root @ self.of_plain, root.T @ root, self.shape[1]
        if len(self.plain.values) == 1:
            out = float((plain * plain).sum()) * self.plain.values[0] ** 2
        else:
            out = self.plain.variances(np.asarray(np.linalg.qr(plain, mode="r")))
        forms = [self._forms(s, covariance) for s in range(len(self.reaches))]

        def add(rows: slice) -> None:
            for s, (own, table) in enumerate(forms):
                add_forms(self.place[s:], self.t[s:], self.reaches[s].ends, own, table, rows.start, out[rows])

        spread(add, blocks(n, _ROWS_AT_ONCE))
        for column, shared in zip(self.plain.values, plain.T @ root @ self.of_powers, strict=True):
            add_values(self.place, self.t, 2 * shared, cross := np.zeros(n))
            out += column * cross
        return np.asarray(np.maximum(out, 0))

    def mixed(self, combinations: Floats) -> Columns:
        return replace(self, of_plain=combinations @ self.of_plain, of_powers=combinations @ self.of_powers)

    def take(self, columns: Ints | slice) -> Columns:
        of_plain = self.of_plain[columns]
        used = slice(np.flatnonzero(of_plain.any(axis=0)).max(initial=-1) + 1)
        wanted = np.zeros(self.shape[0], bool)
        wanted[columns] = True
        splines = [s for s, own in enumerate(self.reaches) if wanted[own.users].any()] or [0]
        kept, plain = slice(splines[0], splines[-1] + 1), Dense(self.plain.values[used])
        return Compact(plain, self.place[kept], self.t[kept], of_plain[:, used], self.of_powers[columns])

    def on(self, rows: Ints | slice) -> Columns:
        place, t = np.ascontiguousarray(self.place[:, rows]), np.ascontiguousarray(self.t[:, rows])
        return replace(self, plain=Dense(self.plain.values[:, rows]), place=place, t=t)

    def matrix(self) -> Floats:
        out = self.of_plain @ self.plain.values
        for s, own in enumerate(self.reaches):
            for j in own.users.tolist():
                add_values(self.place[s : s + 1], self.t[s : s + 1], np.array(self.of_powers[j]), out[j])
        return out

    def factored(self, dense: bool = False) -> tuple[Floats | None, Any]:
        """Rows that are close in x meet few pieces."""
        firsts, ends, (p, n) = self.place.min(axis=1), self.place.max(axis=1) + 4, self.shape
        plain, met = self.plain.values, (ends - firsts).sum()
        if not dense and min(met + len(plain), p) > 10 * (4 * len(self.t) + len(plain)):
            places = (self.place.T[:, :, None] + np.arange(4)).ravel()
            powers = np.stack([np.ones_like(self.t.T), self.t.T, self.t.T**2, self.t.T**2 * self.t.T], axis=2).ravel()
            own = sparse.csc_array((powers, places, 4 * len(self.t) * np.arange(n + 1)), (self.of_powers.shape[1], n))
            return np.hstack([self.of_plain, self.of_powers]), sparse.vstack([sparse.csc_array(plain), own])
        if met + len(plain) >= p:
            return super().factored()
        mixes, values = [self.of_plain], [self.plain.values]
        for place, t, first, end in zip(self.place, self.t, firsts, ends, strict=True):
            mixes.append(self.of_powers[:, first:end])
            values.append(powers := np.zeros((end - first, n)))
            powers[place - first + np.arange(4)[:, None], np.arange(n)] = np.ones(n), t, t * t, t * t * t
        return np.hstack(mixes), np.vstack(values)


def join(parts: Sequence[Columns]) -> Columns:
    splines = [part for part in parts if isinstance(part, Compact)]
    plain = Dense(np.vstack([(part.plain if isinstance(part, Compact) else part).matrix() for part in parts]))
    if not splines:
        return plain
    starts = np.cumsum([0, *(part.of_powers.shape[1] for part in splines)], dtype=np.uint32)
    place = np.vstack([part.place + start for part, start in zip(splines, starts, strict=False)])
    of_plain = (one.of_plain if isinstance(one, Compact) else np.eye(one.shape[0]) for one in parts)
    of_powers = (one.of_powers if isinstance(one, Compact) else np.empty((one.shape[0], 0)) for one in parts)
    t = np.vstack([part.t for part in splines])
    return Compact(plain, place, t, linalg.block_diag(*of_plain), linalg.block_diag(*of_powers))
