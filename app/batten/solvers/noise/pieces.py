"""One spline along its own series. The rows meet its pieces in turn, so whitening needs six numbers a row: the four
powers, the residual, and what the filter inherits from the pieces before."""

import numpy as np

from batten.arrays import Floats, Ints
from batten.jit import kernel
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.compact import Compact
from batten.solvers.noise.whitening import Arrangement, Correlation

_ROWS_PER_PIECE = 3


@kernel
def _sum_pieces(rows: Floats, bounds: Ints, rho: float, nugget: float, grams: Floats, ends: Floats) -> float:
    """For each piece, the lower triangle of the innovations' cross-product, and the last states of Kalman's filter.
    `rows` has the gaps, t, √w and √w r. Returns the correlation's log determinant."""
    rate, known, carry = np.log(abs(rho)), np.inf, 0.0
    left, product, log_det = 0.0, 1.0, 0.0
    for piece in range(len(grams)):
        gram, a, b, c, d, e, f = np.zeros(36), 0.0, 0.0, 0.0, 0.0, 0.0, 1.0
        for i in range(np.uint64(bounds[piece]), np.uint64(bounds[piece + 1])):
            gap, t, size = rows[0, i], rows[1, i], rows[2, i]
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
            left = nugget * gain
            a, b, c, d, e, f = phi * a, phi * b, phi * c, phi * d, phi * e, phi * f
            u = size - a, size * t - b, size * t * t - c, size * t * t * t - d, rows[3, i] - e, -f
            a, b, c, d, e = a + gain * u[0], b + gain * u[1], c + gain * u[2], d + gain * u[3], e + gain * u[4]
            # What has died away is cut off, since subnormal numbers are slow.
            f = f * nugget * precision if abs(f) > 1e-100 else 0.0
            for j in range(6):
                for k in range(j + 1):
                    gram[6 * j + k] += u[j] * precision * u[k]
            product *= variance
            if product < 1e-200:
                product, log_det = 1.0, log_det + np.log(product)
        for j, state in enumerate((a, b, c, d, e, f)):
            ends[piece, j] = state
            for k in range(6):
                grams[piece, j, k] = gram[6 * max(j, k) + min(j, k)]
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
        grams, ends, mix = np.empty((count, 6, 6)), np.empty((count, 6)), np.zeros((count, 6, p + 1))
        log_det = _sum_pieces(self._rows, self._bounds, float(correlation.rho), float(correlation.nugget), grams, ends)
        mix[:, :4, :p], mix[:, 4, p] = self._powers, 1.0
        for piece in range(1, count):
            np.dot(ends[piece - 1], mix[piece - 1], out=mix[piece, 5])
        cross = mix.reshape(-1, p + 1).T @ (grams @ mix).reshape(-1, p + 1)
        return (cross + cross.T) / 2, log_det
