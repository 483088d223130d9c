"""The exact minimiser of ½ b'Gb - c'b + l1 ‖b‖₁ + ½ l2 ‖b‖², by an active-set method.

With the signs of the non-zero coefficients fixed, the problem is a linear system. Each round solves it through a
Cholesky factor that is updated as columns come and go, stops at the first coefficient to reach zero, and then admits
columns that violate their optimality condition (Osborne, Presnell and Turlach 2000).
"""

import numpy as np
from scipy.linalg import lapack

from batten.arrays import Floats, Ints
from batten.jit import summing_kernel

# A gradient is known only to about this fraction of the terms that are summed to make it.
ROUNDING = 8 * float(np.finfo(np.float64).eps)
# A column with less than this share of its variance outside the active ones is a combination of them.
_DEPENDENT = 1e-12
# With at least so many active columns, and most of all, a look for those that clearly enter is worth having.
_MANY, _CLEARLY = 200, 1e-4
_UNKNOWN = np.empty(0)


@summing_kernel
def _forward_from(factor: Floats, first: int, k: int, x: Floats) -> None:
    for i in range(first, k):
        row, total = factor[i], 0.0
        for j in range(i):
            total += row[j] * x[j]
        x[i] = (x[i] - total) / row[i]


@summing_kernel
def _forward(factor: Floats, k: int, x: Floats) -> None:
    _forward_from(factor, k - k, k, x)


@summing_kernel
def _forward_four(factor: Floats, k: int, x: Floats) -> None:
    """A large factor waits on memory, so four right-hand sides take little longer than one."""
    a, b, c, d = x[0], x[1], x[2], x[3]
    for i in range(k):
        row, s, t, u, v = factor[i], 0.0, 0.0, 0.0, 0.0
        for j in range(i):
            s, t, u, v = s + row[j] * a[j], t + row[j] * b[j], u + row[j] * c[j], v + row[j] * d[j]
        a[i], b[i], c[i], d[i] = (a[i] - s) / row[i], (b[i] - t) / row[i], (c[i] - u) / row[i], (d[i] - v) / row[i]


@summing_kernel
def _backward(factor: Floats, k: int, x: Floats) -> None:
    for i in range(k - 1, -1, -1):
        row = factor[i]
        value = x[i] = x[i] / row[i]
        for j in range(i):
            x[j] -= value * row[j]


@summing_kernel
def _append(gram: Floats, l2: float, factor: Floats, order: Ints, k: int, column: int, known: Floats) -> bool:
    """Writes row k of the factor, whose start may be `known`. Says whether the column is independent enough to stay."""
    row = factor[k]
    for i in range(k):
        row[i] = known[i] if i < len(known) else gram[column, order[i]]
    _forward_from(factor, len(known), k, row)
    pivot = whole = gram[column, column] + l2
    for i in range(k):
        pivot -= row[i] * row[i]
    row[k], order[k] = np.sqrt(abs(pivot)), column
    return bool(pivot > _DEPENDENT * whole)


@summing_kernel
def _remove(factor: Floats, order: Ints, k: int, place: int) -> None:
    """Deletes a row, and restores the triangle by Givens rotations."""
    cos, sin = np.empty(k), np.empty(k)
    for i in range(place, k - 1):
        row, order[i] = factor[i], order[i + 1]
        for j in range(i + 2):
            row[j] = factor[i + 1, j]
        for j in range(place, i):
            row[j], row[j + 1] = cos[j] * row[j] + sin[j] * row[j + 1], cos[j] * row[j + 1] - sin[j] * row[j]
        length = np.hypot(row[i], row[i + 1])
        cos[i], sin[i], row[i] = row[i] / length, row[i + 1] / length, length


@summing_kernel
def violations(gram: Floats, c: Floats, l1: float, l2: float, b: Floats) -> tuple[Floats, Floats]:
    """The negative gradient of the smooth part, and by how much more than rounding each column is from optimal."""
    return _judge(gram, c, l1, l2, b, _product(gram, b))


@summing_kernel
def _product(gram: Floats, b: Floats) -> Floats:
    """Gb, four rows at a time, so that the sum is read and written less often than G is read."""
    active, total = np.flatnonzero(b), np.zeros(len(b))
    for first in range(0, len(active) - 3, 4):
        e, f, g, h = active[first], active[first + 1], active[first + 2], active[first + 3]
        r, s, t, u, be, bf, bg, bh = gram[e], gram[f], gram[g], gram[h], b[e], b[f], b[g], b[h]
        for i in range(len(b)):
            total[i] += be * r[i] + bf * s[i] + bg * t[i] + bh * u[i]
    for j in active[len(active) - len(active) % 4 :]:
        row, value = gram[j], b[j]
        for i in range(len(b)):
            total[i] += value * row[i]
    return total


@summing_kernel
def _outside(gram: Floats, c: Floats, l1: float, b: Floats) -> tuple[Floats, Floats]:
    """As `violations`, with the active columns taken to be at their optimum. It reads only the others' rows of G."""
    gradient, excess = l1 * np.sign(b), np.zeros(len(b))
    for j in range(len(b)):
        if b[j] == 0:
            row, total = gram[j], 0.0
            for i in range(len(b)):
                total += row[i] * b[i]
            gradient[j], excess[j] = c[j] - total, abs(c[j] - total) - l1 * (1 + _CLEARLY)
    return gradient, excess


@summing_kernel
def _judge(gram: Floats, c: Floats, l1: float, l2: float, b: Floats, product: Floats) -> tuple[Floats, Floats]:
    p = len(c)
    gradient, excess, size = np.empty(p), np.empty(p), 0.0
    for j in range(p):
        size += abs(b[j]) * np.sqrt(gram[j, j])
    for j in range(p):
        gradient[j] = c[j] - product[j] - l2 * b[j]
        off = abs(gradient[j]) - l1 if b[j] == 0 else abs(gradient[j] - l1 * np.sign(b[j]))
        excess[j] = max(off - ROUNDING * (abs(c[j]) + np.sqrt(gram[j, j]) * size), 0.0)
    return gradient, excess


@summing_kernel
def _exchange(gram: Floats, b: Floats, factor: Floats, order: Ints, k: int, column: int, sign: float) -> bool:
    """Brings in a column that the active ones span, keeping the fit, until one of them reaches zero and leaves."""
    combination = factor[k, :k].copy()
    _backward(factor, k, combination)
    step, place = np.inf, -1
    for i in range(k):
        j = order[i]
        matters = combination[i] ** 2 * gram[j, j] > 1e-16 * gram[column, column]
        if matters and 0 < b[j] / (sign * combination[i]) < step:
            step, place = b[j] / (sign * combination[i]), i
    if place < 0:
        return False
    for i in range(k):
        b[order[i]] -= sign * step * combination[i]
    b[order[place]], b[column] = 0.0, sign * step
    _remove(factor, order, k, place)
    return True


@summing_kernel
def _descend(l1: float, b: Floats, signs: Floats, gradient: Floats, factor: Floats, order: Ints, k: int) -> int:
    """Moves to the optimum for these signs, shedding coefficients that reach zero. Returns how many remain."""
    remaining, step = 1.0, np.empty(k)
    while True:
        first = k
        for i in range(k - 1, -1, -1):
            step[i] = remaining * (gradient[order[i]] - l1 * signs[order[i]])
            first = i if step[i] else first
        _forward_from(factor, first, k, step)
        _backward(factor, k, step)
        share, place = 1.0, -1
        for i in range(k if l1 > 0 else 0):
            if signs[order[i]] * step[i] < 0 and -b[order[i]] / step[i] <= share:
                share, place = max(-b[order[i]] / step[i], 0.0), i
        for i in range(k):
            b[order[i]] += share * step[i]
        if place < 0:
            return k
        b[order[place]] = 0.0
        _remove(factor, order, k, place)
        k, remaining = k - 1, remaining * (1 - share)


@summing_kernel
def _solve(
    gram: Floats,
    c: Floats,
    l1: float,
    l2: float,
    tolerance: float,
    b: Floats,
    factor: Floats,
    order: Ints,
    k: int,
    product: Floats,
) -> tuple[int, float, Floats]:
    """The first `k` of `order` are already factored, and `product` is Gb or empty. Returns the new k, the largest
    violation, and Gb or again nothing."""
    p = len(c)
    idle, worst, wanted, ahead = 0, np.inf, np.empty(p, np.int64), np.empty((4, p + 1))
    gradient = excess = product
    for turn in range(50 + 5 * p):
        inside = np.zeros(p, np.bool_)
        for i in range(k):
            inside[order[i]] = True
        for j in range(p):
            if b[j] != 0 and not inside[j]:
                inside[j] = _append(gram, l2, factor, order, k, j, ahead[0, :0])
                k, b[j], product = k + inside[j], b[j] * inside[j], product[:0]
        looking = 0 < turn < 3 and idle < 2 and l1 > 0 and k >= max(_MANY, p // 2) and not len(product)
        if looking:
            gradient, excess = _outside(gram, c, l1, b)
        if not (looking and excess.max() > tolerance):
            product = product if len(product) else _product(gram, b)
            gradient, excess = _judge(gram, c, l1, l2, b, product)
        worst, signs, before = 0.0, np.sign(b), k
        for j in range(p):
            worst = max(worst, excess[j])
            if b[j] == 0:
                signs[j] = np.sign(gradient[j])
            excess[j] *= not inside[j]
        if worst <= tolerance or idle == 4:
            break
        exchanged = False
        # The first turn settles the columns that are already in, so that the violations seen next are real.
        count, known = 0, k
        while count < (max(16, k // 2) if turn else 0):
            j = int(np.argmax(excess))
            if not excess[j] > tolerance:
                break
            wanted[count], excess[j], count = j, 0.0, count + 1
        for place in range(count):
            j = wanted[place]
            if place % 4 == 0:
                for side in range(4):
                    for i in range(k):
                        ahead[side, i] = gram[wanted[min(place + side, count - 1)], order[i]]
                _forward_four(factor, k, ahead)
                known = k
            if _append(gram, l2, factor, order, k, j, ahead[place % 4, :known]):
                k += 1
            elif k == before and l1 > 0 and _exchange(gram, b, factor, order, k, j, signs[j]):
                exchanged = True
                k -= not _append(gram, l2, factor, order, k - 1, j, ahead[0, :0])
                break
        idle = 0 if exchanged or k > before else idle + 1
        k, product = _descend(l1, b, signs, gradient, factor, order, k), product[:0]
    return k, worst, product


@summing_kernel
def solve_afresh(gram: Floats, c: Floats, l1: float, b: Floats) -> None:
    """A small lasso, written into `b`."""
    room, largest = len(c) + 1, 0.0
    for j in range(len(c)):
        b[j], largest = 0.0, max(largest, abs(c[j]))
    factor, order = np.empty((room, room)), np.empty(room, np.int64)
    _solve(gram, c, l1, 0.0, 1e-13 * largest, b, factor, order, int(np.int64(0)), np.empty(0))


class CholeskyFactor:
    """The Cholesky factor of the cross-products of at most `room` columns, which come and go."""

    def __init__(self, room: int) -> None:
        self._factor, self._order, self._size = np.empty((room + 1, room + 1)), np.empty(room + 1, np.int64), 0

    @property
    def columns(self) -> Ints:
        return self._order[: self._size].copy()

    def add(self, column: int, cross: Floats, own: float) -> bool:
        """`cross` is with those that are in. A column that is a combination of them stays out."""
        k, row = self._size, np.array(cross)
        _forward(self._factor, k, row)
        pivot = own - float(row @ row)
        if pivot <= _DEPENDENT * own or k + 1 == len(self._order):
            return False
        self._factor[k, :k], self._factor[k, k], self._order[k], self._size = row, np.sqrt(pivot), column, k + 1
        return True

    def remove(self, place: int) -> None:
        _remove(self._factor, self._order, self._size, place)
        self._size -= 1

    def solve(self, right: Floats) -> Floats:
        x = np.array(right)
        _forward(self._factor, self._size, x)
        _backward(self._factor, self._size, x)
        return x


class ActiveSet:
    """Keeps its factor between calls for as long as G and l2 stay the same. G may gain rows and columns."""

    def __init__(self) -> None:
        self._factor, self._order = np.empty((0, 0)), np.empty(0, np.int64)
        self._size, self._l2 = 0, 0.0

    @classmethod
    def of(cls, gram: Floats, columns: Ints) -> "ActiveSet":
        """With these columns factored at once, which is far quicker than one at a time; if they are independent."""
        made, k = cls(), len(columns)
        upper, failed = lapack.dpotrf(gram[np.ix_(columns, columns)].T, overwrite_a=True) if k else (gram, 1)
        if not failed and (np.diag(upper) ** 2 > _DEPENDENT * np.diag(gram)[columns]).all():
            made._factor, made._order = np.empty((len(gram) + 1,) * 2), np.empty(len(gram) + 1, np.int64)
            made._factor[:k, :k], made._order[:k], made._size = upper.T, columns, k
        return made

    def solve(
        self, gram: Floats, c: Floats, l1: float, l2: float, tolerance: float, b: Floats, product: Floats = _UNKNOWN
    ) -> tuple[float, Floats]:
        """Improves `b` in place. Returns the largest violation that is left, and Gb, which spares the next call a pass
        as its `product`. `gram` may be longer than `c`."""
        if l2 != self._l2:
            self._size, self._l2 = 0, l2
        if len(self._order) <= len(c):
            room, k = len(gram) + 1, self._size
            factor, order = np.empty((room, room)), np.empty(room, np.int64)
            factor[:k, :k], order[:k] = self._factor[:k, :k], self._order[:k]
            self._factor, self._order = factor, order
        self._size, worst, product = _solve(
            gram, c, l1, l2, tolerance, b, self._factor, self._order, self._size, product
        )
        return worst, product if len(product) else _product(gram, b)

    def trace(self) -> float:
        """tr G (G + l2)⁻¹ on the active columns."""
        k = self._size
        if self._l2 == 0 or k == 0:
            return float(k)
        inverse = lapack.dtrtri(np.tril(self._factor[:k, :k]).T, overwrite_c=True)[0]
        return k - self._l2 * float((inverse * inverse).sum())
