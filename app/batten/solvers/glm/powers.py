"""Passes over the rows of cubic splines, each of which is the powers 1, t, t² and t³ of a row's place in its piece.

`place` has, for each spline and row, where those four start among the powers of all the pieces. A table of two splines
has a 4 × 4 block for each pair of pieces, held as [other's piece, own piece, other's power, own power].
"""

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats
from batten.jit import inlined, kernel
from batten.jit.fours import four_at, four_of, put_four

Places = NDArray[np.uint32]
# The rows whose own powers are held while the other splines go by.
_HELD = 2048
# Unsigned indices spare the test for negative ones.
_ONE, _TWO, _THREE = np.uint64(1), np.uint64(2), np.uint64(3)


def aligned_zeros(size: int) -> Floats:
    """So that no four powers straddle two cache lines."""
    room = np.zeros(size + 8)
    start = -room.__array_interface__["data"][0] % 64 // 8
    return room[start : start + size]


@kernel
def locate(knots: Floats, x: Floats, place: Places, t: Floats) -> None:
    """A table over even cells nearly always has the piece. A search would guess its branches wrong."""
    cells, last = 64 * len(knots), len(knots) - 2
    scale, table, piece = cells / (knots[-1] - knots[0]), np.empty(cells + 1, np.int64), 0
    for cell in range(cells + 1):
        while piece < last and (knots[piece + 1] - knots[0]) * scale < cell:
            piece += 1
        table[cell] = piece
    origin, end = knots[0], np.uint64(last)
    for i in range(len(x)):
        own = np.uint64(table[np.uint32((x[i] - origin) * scale)])
        while knots[own + _ONE] <= x[i] and own < end:
            own += _ONE
        place[i], t[i] = 4 * own, (x[i] - knots[own]) / (knots[own + _ONE] - knots[own])


@inlined
def _powers(u: float) -> Floats:
    return four_of(1.0, u, u * u, u * u * u)


@inlined
def _cubic(c: Floats, a: np.uint64, u: float) -> float:
    return float(c[a] + u * (c[a + _ONE] + u * (c[a + _TWO] + u * c[a + _THREE])))


@inlined
def _cubics(table: Floats, a: np.int64, v: float) -> Floats:
    """A block of a table times the other's powers."""
    return four_at(table, a) + (four_at(table, a + 4) + (four_at(table, a + 8) + four_at(table, a + 12) * v) * v) * v


@kernel
def add_values(place: Places, t: Floats, c: Floats, out: Floats) -> None:
    """Of the splines whose powers have the coefficients c."""
    for s in range(len(t)):
        for i in range(len(out)):
            out[i] += _cubic(c, np.uint64(place[s, i]), t[s, i])


@kernel
def add_sums(place: Places, t: Floats, v: Floats, out: Floats) -> None:
    for s in range(len(t)):
        for i in range(len(v)):
            put_four(out, place[s, i], four_at(out, place[s, i]) + _powers(t[s, i]) * v[i])


@kernel
def add_products(
    place: Places, t: Floats, places: Places, ts: Floats, w: Floats, span: tuple[int, int], own: Floats, table: Floats
) -> None:
    """Of one spline, whose powers lie within the `span`. `own` gets the sums of w, wt, ... wt⁷ in each of its pieces,
    and `table` its products with several others."""
    first, width, held = span[0], span[1] - span[0], np.empty(4 * _HELD)
    for start in range(0, len(w), _HELD):
        rows = slice(start, start + _HELD)
        mine, us, weights = place[rows], t[rows], w[rows]
        for i in range(len(mine)):
            a, x = 2 * (np.int64(mine[i]) - first), _powers(us[i]) * weights[i]
            put_four(held, 4 * i, x)
            put_four(own, a, four_at(own, a) + x)
            put_four(own, a + 4, four_at(own, a + 4) + x * (us[i] * us[i]) ** 2)
        for other in range(len(ts)):
            theirs, vs = places[other, rows], ts[other, rows]
            for i in range(len(mine)):
                a, x, v = np.int64(theirs[i]) * width + 4 * (np.int64(mine[i]) - first), four_at(held, 4 * i), vs[i]
                y, square = x * v, v * v
                put_four(table, a, four_at(table, a) + x)
                put_four(table, a + 4, four_at(table, a + 4) + y)
                put_four(table, a + 8, four_at(table, a + 8) + x * square)
                put_four(table, a + 12, four_at(table, a + 12) + y * square)


@kernel
def add_forms(
    place: Places, t: Floats, span: tuple[int, int], own: Floats, table: Floats, start: int, out: Floats
) -> None:
    """For the rows from `start`, the first spline's powers times its `own` blocks and themselves, and times its `table`
    and the later splines' powers."""
    first, width, held = span[0], span[1] - span[0], np.empty(4 * _HELD)
    for done in range(0, len(out), _HELD):
        found = out[done : done + _HELD]
        rows = slice(start + done, start + done + len(found))
        mine, us = place[0, rows], t[0, rows]
        for i in range(len(found)):
            put_four(held, 4 * i, _cubics(own, 4 * (np.int64(mine[i]) - first), us[i]))
        for other in range(1, len(t)):
            theirs, vs = place[other, rows], t[other, rows]
            for i in range(len(found)):
                a = np.int64(theirs[i]) * width + 4 * (np.int64(mine[i]) - first)
                put_four(held, 4 * i, four_at(held, 4 * i) + _cubics(table, a, vs[i]))
        for i in range(len(found)):
            found[i] += _cubic(held, np.uint64(4 * i), us[i])
