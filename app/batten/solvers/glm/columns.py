"""A design matrix as the few products that fits need of it. It is p × n, as everywhere in `solvers`.

A cubic spline of any size is four numbers on a row: the powers of the row's place within its piece. `Compact` keeps
splines so, and maps those powers to the real columns only after summing over the rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy import linalg, sparse

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.jit import inlined, kernel, kernel_array
from batten.progress import checkpoint
from batten.threads import blocks

_Places = NDArray[np.uint32]
_CACHED_ROWS = 2048
_EXPONENTS = np.add.outer(np.arange(4), np.arange(4))


class Columns(ABC):
    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def times(self, b: Floats) -> Floats:
        """b'X"""

    @abstractmethod
    def against(self, v: Floats) -> Floats:
        """Xv"""

    @abstractmethod
    def cross(self, w: Floats) -> Floats:
        """X diag(w) X'"""

    @abstractmethod
    def variances(self, root: Floats) -> Floats:
        """‖root x‖² for each row x."""

    @abstractmethod
    def mixed(self, combinations: Floats) -> "Columns":
        """combinations X"""

    @abstractmethod
    def take(self, columns: Ints | slice) -> "Columns": ...

    @abstractmethod
    def on(self, rows: Ints | slice) -> "Columns": ...

    @abstractmethod
    def matrix(self) -> Floats: ...

    def between(self, other: "Columns", w: Floats) -> Floats:
        """X diag(w) Z', where Z is the `other` and the wider."""
        mine = self.matrix() * w
        if isinstance(other, Dense):
            return mine @ other.values.T
        return np.array([other.against(column) for column in mine]).reshape(len(mine), other.shape[0])

    def factored(self, dense: bool = False) -> tuple[Floats | None, Any]:
        """Two matrices whose product it is, if the second can be smaller than it or sparse; otherwise None and
        itself."""
        return None, self.matrix()


@dataclass(frozen=True)
class Dense(Columns):
    values: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    def times(self, b: Floats) -> Floats:
        return b @ self.values

    def against(self, v: Floats) -> Floats:
        return self.values @ v

    def cross(self, w: Floats) -> Floats:
        total = np.zeros((len(self.values), len(self.values)))
        for rows in blocks(len(w), _CACHED_ROWS):
            checkpoint()
            block, weight = self.values[:, rows], w[rows]
            if weight.min() < 0:
                total += (block * weight) @ block.T
            else:
                block = block * np.sqrt(weight)
                total += block @ block.T
        return total

    def variances(self, root: Floats) -> Floats:
        found = np.empty(self.shape[1])
        for rows in blocks(len(found), _CACHED_ROWS):
            checkpoint()
            found[rows] = ((root @ self.values[:, rows]) ** 2).sum(axis=0)
        return found

    def mixed(self, combinations: Floats) -> Columns:
        return Dense(combinations @ self.values)

    def take(self, columns: Ints | slice) -> Columns:
        first = not isinstance(columns, slice) and np.array_equal(columns, np.arange(len(columns)))
        return Dense(self.values[: np.size(columns)] if first else self.values[columns])  # type: ignore[arg-type]

    def on(self, rows: Ints | slice) -> Columns:
        return Dense(self.values[:, rows])

    def matrix(self) -> Floats:
        return self.values


@kernel
def _locate(knots: Floats, x: Floats, place: _Places, t: Floats) -> None:
    """A table over even cells nearly always has the piece. A search would guess its branches wrong."""
    cells, last = 16 * len(knots), len(knots) - 2
    scale, table, piece = cells / (knots[-1] - knots[0]), np.empty(cells + 1, np.int64), 0
    for cell in range(cells + 1):
        while piece < last and (knots[piece + 1] - knots[0]) * scale < cell:
            piece += 1
        table[cell] = piece
    for i in range(len(x)):
        piece = table[np.uint32((x[i] - knots[0]) * scale)]
        while piece < last and knots[piece + 1] <= x[i]:
            piece += 1
        place[i], t[i] = 4 * piece, (x[i] - knots[piece]) / (knots[piece + 1] - knots[piece])


# Unsigned indices spare the test for negative ones.
_ONE, _TWO, _THREE = np.uint64(1), np.uint64(2), np.uint64(3)


@intrinsic  # type: ignore[untyped-decorator]
def _add_powers(_: Any, out: Any, a: Any, value: Any, u: Any) -> Any:
    """out[a : a + 4] += value × (1, u, u², u³), as one vector. Numba would move the four one by one, which
    makes a logistic model of four smooths about 30% slower (benchmarks/vector_sums.py)."""

    def write(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        array, place, scale, base = arguments
        vector, lane = ir.VectorType(ir.DoubleType(), 4), ir.IntType(32)

        def lanes(*values: Any) -> Any:
            filled = vector(ir.Undefined)
            for k, one in enumerate(values):
                filled = builder.insert_element(filled, one, lane(k))
            return filled

        square = builder.fmul(base, base)
        added = builder.fmul(lanes(*[scale] * 4), lanes(ir.DoubleType()(1), base, square, builder.fmul(square, base)))
        start = builder.gep(context.make_array(out)(context, builder, array).data, [place])
        target = builder.bitcast(start, vector.as_pointer())
        builder.store(builder.fadd(builder.load(target, align=8), added), target, align=8)

    return types.void(out, a, value, u), write


def add_powers_plainly(out: Floats, a: np.uint64, value: float, u: float) -> None:
    for power in 1.0, u, u * u, u * u * u:
        out[a] += value * power
        a += _ONE


if config.DISABLE_JIT:
    _add_powers = add_powers_plainly


@inlined
def _cubic(c: Floats, a: np.uint64, u: float) -> float:
    return float(c[a] + u * (c[a + _ONE] + u * (c[a + _TWO] + u * c[a + _THREE])))


@kernel
def _times(place: _Places, t: Floats, c: Floats, out: Floats) -> None:
    for s in range(len(t)):
        for i in range(len(out)):
            out[i] += _cubic(c, np.uint64(place[s, i]), t[s, i])


@kernel
def _against(place: _Places, t: Floats, v: Floats, out: Floats) -> None:
    for s in range(len(t)):
        for i in range(len(v)):
            _add_powers(out, np.uint64(place[s, i]), v[i], t[s, i])


@kernel
def _moments(place: _Places, t: Floats, w: Floats, out: Floats) -> None:
    """The sums of w, wt, ... wt⁷ in each piece."""
    for s in range(len(t)):
        for i in range(len(w)):
            a, u = np.uint64(place[s, i]) * _TWO, t[s, i]
            _add_powers(out, a, w[i], u)
            _add_powers(out, a + _TWO * _TWO, w[i] * (u * u) ** 2, u)


@kernel
def _cross(place: _Places, t: Floats, places: _Places, ts: Floats, w: Floats, first: int, out: Floats) -> None:
    """Of one spline's powers, from the `first`, with those of several others."""
    size, flat, start = np.uint64(out.shape[1]), out.ravel(), np.uint64(first)
    for other in range(len(ts)):
        for i in range(len(w)):
            a, u, v, value = (place[i] - start) * size + places[other, i], t[i], ts[other, i], w[i]
            for _ in range(4):
                _add_powers(flat, a, value, v)
                a, value = a + size, value * u


def _aligned_zeros(rows: int, columns: int) -> Floats:
    """So that no four powers straddle two cache lines."""
    room = np.zeros(rows * columns + 4)
    start = -room.ctypes.data % 32 // 8
    return room[start : start + rows * columns].reshape(rows, columns)


@kernel
def _forms(place: _Places, t: Floats, m: Floats, out: Floats) -> None:
    size, flat = np.uint64(len(m)), m.ravel()
    for s in range(len(t)):
        for other in range(s, len(t)):
            count = 1.0 if other == s else 2.0
            for i in range(len(out)):
                a, u, v = place[s, i] * size + place[other, i], t[s, i], t[other, i]
                high = _cubic(flat, a + _TWO * size, v) + u * _cubic(flat, a + _THREE * size, v)
                out[i] += count * (_cubic(flat, a, v) + u * (_cubic(flat, a + size, v) + u * high))


@dataclass(frozen=True)
class Compact(Columns):
    """`of_plain` `plain` + `of_powers` (the powers). For each spline and row, 1, t, t² and t³ start at its `place`."""

    plain: Dense
    place: _Places
    t: Floats
    of_plain: Floats
    of_powers: Floats

    @classmethod
    def spline(cls, knots: Floats, x: Floats, pieces: Floats) -> "Compact":
        """`pieces` is p × pieces × 4, in t from 0 to 1 across each piece. x lies within the knots."""
        place, t = np.empty((1, len(x)), np.uint32), np.empty((1, len(x)))
        _locate(knots, kernel_array(x), place[0], t[0])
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
        _times(self.place, self.t, b @ self.of_powers, out)
        return np.asarray(out)

    def _powers_against(self, v: Floats) -> Floats:
        out = _aligned_zeros(1, self.of_powers.shape[1]).ravel()
        _against(self.place, self.t, kernel_array(v), out)
        return out

    def against(self, v: Floats) -> Floats:
        return self.of_plain @ self.plain.against(v) + self.of_powers @ self._powers_against(v)

    @cached_property
    def _reaches(self) -> list[tuple[slice, Ints]]:
        """For each spline, the powers that its rows meet, and the columns that use those."""
        if not self.shape[1]:
            return []
        spans = map(slice, self.place.min(axis=1).tolist(), (self.place.max(axis=1) + 4).tolist())
        return [(span, np.flatnonzero(self.of_powers[:, span].any(axis=1))) for span in spans]

    def _strip(self, s: int, other: "Compact", others: slice, w: Floats) -> Floats:
        """Spline s's powers against all of the `other`'s, of which only the splines `others` are summed."""
        span = self._reaches[s][0]
        strip = _aligned_zeros(span.stop - span.start, other.of_powers.shape[1])
        _cross(self.place[s], self.t[s], other.place[others], other.t[others], w, span.start, strip)
        return strip

    def cross(self, w: Floats) -> Floats:
        plain, size, w = self.plain.values, self.of_powers.shape[1], kernel_array(w)
        used = [s for s, (_, users) in enumerate(self._reaches) if len(users)]
        first, end = (used[0], used[-1] + 1) if used else (0, 0)
        _moments(self.place[first:end], self.t[first:end], w, (moments := _aligned_zeros(size // 4, 8)).ravel())
        sums = [moments[:, :4].ravel() if (one == 1).all() else self._powers_against(one * w) for one in plain]
        mixed = self.of_plain @ np.array(sums).reshape(len(plain), size)
        # The blocks above the diagonal, and half of those on it.
        for s in used:
            span, users = self._reaches[s]
            strip, pieces = self._strip(s, self, slice(s + 1, end), w), np.arange(span.start // 4, span.stop // 4)
            strip.reshape(len(pieces), 4, -1, 4)[pieces - pieces[0], :, pieces] = moments[pieces][:, _EXPONENTS] / 2
            mixed[users, span.start :] += self.of_powers[users, span] @ strip[:, span.start :]
        own, half = self.plain.cross(w) if len(plain) > 8 else (plain * w) @ plain.T, mixed @ self.of_powers.T
        return np.asarray(half + half.T + self.of_plain @ own @ self.of_plain.T)

    def between(self, other: Columns, w: Floats) -> Floats:
        if not isinstance(other, Compact) or len(self.plain.values):
            return super().between(other, w)
        mixed = np.zeros((self.shape[0], other.of_powers.shape[1]))
        for s, (span, users) in enumerate(self._reaches):
            mixed[users] += self.of_powers[users, span] @ self._strip(s, other, slice(None), kernel_array(w))
        plain = np.array([self.against(one * w) for one in other.plain.values]).reshape(-1, self.shape[0])
        return np.asarray(mixed @ other.of_powers.T + plain.T @ other.of_plain.T)

    def variances(self, root: Floats) -> Floats:
        plain, powers = root @ self.of_plain, root @ self.of_powers
        if len(self.plain.values) == 1:
            out = float((plain * plain).sum()) * self.plain.values[0] ** 2
        else:
            out = self.plain.variances(np.asarray(np.linalg.qr(plain, mode="r")))
        _forms(self.place, self.t, powers.T @ powers, out)
        for column, shared in zip(self.plain.values, plain.T @ powers, strict=True):
            _times(self.place, self.t, 2 * shared, cross := np.zeros(len(out)))
            out += column * cross
        return np.asarray(np.maximum(out, 0))

    def mixed(self, combinations: Floats) -> Columns:
        return replace(self, of_plain=combinations @ self.of_plain, of_powers=combinations @ self.of_powers)

    def take(self, columns: Ints | slice) -> Columns:
        of_plain = self.of_plain[columns]
        used = slice(np.flatnonzero(of_plain.any(axis=0)).max(initial=-1) + 1)
        return Compact(Dense(self.plain.values[used]), self.place, self.t, of_plain[:, used], self.of_powers[columns])

    def on(self, rows: Ints | slice) -> Columns:
        place, t = np.ascontiguousarray(self.place[:, rows]), np.ascontiguousarray(self.t[:, rows])
        return replace(self, plain=Dense(self.plain.values[:, rows]), place=place, t=t)

    def matrix(self) -> Floats:
        out = self.of_plain @ self.plain.values
        for place, t in zip(self.place, self.t, strict=True):
            own = self.of_powers[:, place.min() : place.max() + 4].any(axis=1)
            for j in np.flatnonzero(own).tolist():
                _times(place[None], t[None], np.array(self.of_powers[j]), out[j])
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
