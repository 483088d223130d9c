"""One spline along its own series. The rows meet its pieces in turn, so whitening needs six numbers a row: the four
powers, the residual, and what the filter inherits from the pieces before."""

import numpy as np

from batten.arrays import Floats, Ints
from batten.jit import kernel
from batten.jit.fours import four_of, put_four
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.compact import Compact
from batten.solvers.noise.whitening import Arrangement, Correlation

_ROWS_PER_PIECE = 3
# Where `_sum_pieces` leaves each entry of a piece's cross-product.
_GRAM = np.c_[np.arange(24).reshape(6, 4), [16, 17, 18, 19, 24, 25], [20, 21, 22, 23, 26, 27]]


@kernel
def _sum_pieces(rows: Floats, bounds: Ints, rho: float, nugget: float, sums: Floats) -> float:
    """For each piece, nine fours: the innovations of the powers times those of the four powers, the residual and what
    is inherited; the products of those two; and the powers' last states in Kalman's filter, and then theirs.
    `rows` has the gaps, t, √w and √w r. Returns the correlation's log determinant."""
    rate, known, carry, none = np.log(abs(rho)), np.inf, 0.0, four_of(0.0, 0.0, 0.0, 0.0)
    left, product, log_det, held = 0.0, 1.0, 0.0, np.empty(4)
    for piece in range(len(sums)):
        a = b = c = d = by_own = by_inherited = state = none
        own, inherited, squares, products, inherited_squares = 0.0, 1.0, 0.0, 0.0, 0.0
        for i in range(np.uint64(bounds[piece]), np.uint64(bounds[piece + 1])):
            gap, t = rows[0, i], rows[1, i]
            # Even steps differ by rounding, and so near 0 the exponential is its tangent to the last digit.
            change = rate * (gap - known) if rho else 0.0
            if not abs(change) < 1e-8 or (rho < 0 and abs(gap - known) > 1e-3):
                known, change = gap, 0.0
                carry = np.exp(rate * gap) * (-1.0 if rho < 0 and int(min(gap, 1e9) + 0.5) % 2 else 1.0)
            phi = carry + carry * change
            variance = (1 - nugget) * (1 - phi * phi)
            if nugget:
                variance += phi * phi * left + nugget
            precision = 1 / variance
            gain = 1 - nugget * precision
            left, state, own, inherited = nugget * gain, state * phi, own * phi, inherited * phi
            u, e = four_of(1.0, t, t * t, t * t * t) * rows[2, i] - state, rows[3, i] - own
            put_four(held, 0, u)
            v = u * precision
            a, b, c, d = a + v * held[0], b + v * held[1], c + v * held[2], d + v * held[3]
            by_own, by_inherited = by_own + v * e, by_inherited - v * inherited
            squares, products = squares + e * precision * e, products - e * precision * inherited
            inherited_squares += inherited * precision * inherited
            state, own = state + u * gain, own + gain * e
            # What has died away is cut off, since subnormal numbers are slow.
            inherited = inherited * nugget * precision if abs(inherited) > 1e-100 else 0.0
            product *= variance
            if product < 1e-200:
                product, log_det = 1.0, log_det + np.log(product)
        rest = four_of(squares, products, products, inherited_squares), state, four_of(own, inherited, 0.0, 0.0)
        for j, four in enumerate((a, b, c, d, by_own, by_inherited) + rest):  # noqa: RUF005
            put_four(sums[piece], 4 * j, four)
    return float(log_det + np.log(product))


class PiecewiseSeries:
    def __init__(self, powers: Floats, bounds: Ints, rows: Floats) -> None:
        self._powers, self._bounds, self._rows = powers, bounds, rows

    @classmethod
    def of(cls, columns: Columns, r: Floats, w: Floats, arrangement: Arrangement) -> "PiecewiseSeries | None":
        """None for any other design."""
        if not isinstance(columns, Compact) or arrangement.subjects is not None:
            return None
        if len(columns.t) != 1 or len(columns.plain.values):
            return None
        place = columns.place[0][order := arrangement.order]
        starts = np.append(0, 1 + np.flatnonzero(place[1:] != place[:-1]))
        if len(starts) > min(columns.of_powers.shape[1] // 4, len(order) // _ROWS_PER_PIECE):
            return None
        rows = np.empty((4, len(order)))
        rows[0], rows[1], rows[3] = arrangement.gaps, columns.t[0][order], r[order]
        rows[3] *= np.sqrt(w[order], out=rows[2])
        return cls(columns.of_powers.T[place[starts, None] + np.arange(4)], np.append(starts, len(order)), rows)

    def whitened(self, correlation: Correlation) -> tuple[Floats, float]:
        """The cross-product of [X r], and the correlation's log determinant."""
        count, _, p = self._powers.shape
        sums, mix = np.empty((count, 36)), np.zeros((count, 6, p + 1))
        log_det = _sum_pieces(self._rows, self._bounds, float(correlation.rho), float(correlation.nugget), sums)
        grams, ends = np.ascontiguousarray(sums[:, _GRAM]), sums[:, 28:34]
        mix[:, :4, :p], mix[:, 4, p] = self._powers, 1.0
        for piece in range(1, count):
            np.dot(ends[piece - 1], mix[piece - 1], out=mix[piece, 5])
        cross = mix.reshape(-1, p + 1).T @ (grams @ mix).reshape(-1, p + 1)
        return (cross + cross.T) / 2, log_det
