"""What GCV and REML need of a smoothing spline, from one Kalman filter. The model and `h` are those of `filters`.

The filter's errors of prediction v, with variances F, give RSS + λ ∫ f''² = Σ v² / F and the log determinant. Multiply
the noise's variance by s: then RSS is minus the slope of the first in s, and Σ (1 - leverage) is the slope of Σ log F.
So each quantity is carried with its slope. The covariance is carried with its determinant, which leaves no step that
cancels.
"""

import numpy as np

from batten.arrays import Floats, Ints
from batten.jit import inlined, kernel
from batten.solvers.spline.filters import LANES

Moments = tuple[float, float, float, float, float, float]

_SLOPES, _SUMS = 6 * LANES, 12 * LANES
_HUGE = 2.0**300
# A smaller weight or first gap says as good as nothing too, and would overflow.
_LIGHTEST, _NEAREST = 1e-100, 1e-40


@inlined
def _load(a: Floats, at: int) -> Moments:
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    i, k = np.uint64(at), np.uint64(LANES)
    j = i + k + k + k
    return a[i], a[i + k], a[i + k + k], a[j], a[j + k], a[j + k + k]


@inlined
def _store(a: Floats, at: int, values: Moments) -> None:
    i, k = np.uint64(at), np.uint64(LANES)
    j = i + k + k + k
    a[i], a[i + k], a[i + k + k], a[j], a[j + k], a[j + k + k] = values


@inlined
def _moved(state: Floats, lane: int, h: float, r: float, y: float) -> tuple[float, float, float]:
    """Takes a lane over a gap, and then an observation with variance r. Returns its shares of RSS and of Σ v² / F,
    and its F. The moments are the variance of f, its covariance with f', that of f', their determinant, and the means.
    """
    p, c, s, d, f, b = _load(state, lane)
    dp, dc, ds, dd, df, db = _load(state, _SLOPES + lane)
    q = state[_SUMS + 5 * LANES + lane]
    h2, h3 = h * h, h * h * h * (1 / 3)
    d += q * (h * p + h2 * c + h3 * s + q * (h2 * h2 * (1 / 12)))
    dd += q * (h * dp + h2 * dc + h3 * ds)
    u, du = p + h * c, dp + h * dc
    c, dc = c + h * s, dc + h * ds
    p, dp = u + h * c + q * h3, du + h * dc
    c, s = c + q * (h2 / 2), s + q * h
    inverse = 1 / (p + r)
    slack, kept = (dp + r) * inverse, r * inverse
    v, dv = y - f - h * b, -df - h * db
    z = v * inverse
    dz = dv * inverse - z * slack
    # After a near-tie f' is wild, so it is weighed afresh rather than corrected.
    old = r + u - q * (h3 / 2)
    b2, s2 = (b * old + c * (y - f)) * inverse, (d + s * r) * inverse
    db2 = (db * old + b * (r + du) + dc * (y - f) - c * df) * inverse - b2 * slack
    ds2, rest = (dd + (ds + s) * r) * inverse - s2 * slack, 1 - slack
    dp, dc, dd = (dp + p * rest) * kept, (dc + c * rest) * kept, (dd + d * rest) * kept
    _store(state, lane, (p * kept, c * kept, s2, d * kept, y - r * z, b2))
    _store(state, _SLOPES + lane, (dp, dc, ds2, dd, -r * (z + dz), db2))
    state[_SUMS + lane] += slack
    return -v * dz - dv * z, v * z, p + r


@kernel
def sums_of(h: Floats, w: Floats, y: Floats, spans: Ints, q: Floats, reml: bool, out: Floats) -> None:
    """Each row of `spans` has a first knot and an end, and each row of `q` the `LANES` values for them. `out` gets
    Σ (1 - leverage); then RSS, or with `reml` RSS + λ ∫ f''² and the log determinant of `filters.smooth`."""
    state = np.empty(18 * LANES)
    for k in range(len(q)):
        first, end = spans[k, 0], spans[k, 1]
        gap, r0, r = max(h[first + 1], _NEAREST), 1 / max(w[first], _LIGHTEST), 1 / max(w[first + 1], _LIGHTEST)
        for lane in range(LANES):
            drift, level, lone = q[k, lane] * gap / 3, y[first + 1], r0 / gap / gap
            spread, slope = lone + r / gap / gap, (level - y[first]) / gap
            _store(state, lane, (r, r / gap, spread + drift, r * (lone + drift), level, slope))
            _store(state, _SLOPES + lane, (r, r / gap, spread, r * (2 * lone + drift), 0.0, 0.0))
            _store(state, _SUMS + lane, (0.0, 0.0, 1.0, 0.0, 0.0, q[k, lane]))
        start = -np.log(r * r0 / gap / gap)
        for i in range(first + 2, end):
            gap, weight, yi = h[i], max(w[i], _LIGHTEST), y[i]
            r = 1 / weight
            # A test inside the lanes would be made with masks, at half the speed.
            for lane in range(0 if reml else LANES):
                state[_SUMS + LANES + lane] += _moved(state, lane, gap, r, yi)[0]
            for lane in range(LANES if reml else 0):
                _, penalised, variance = _moved(state, lane, gap, r, yi)
                product = state[_SUMS + 2 * LANES + lane] * (variance * weight)
                state[_SUMS + LANES + lane] += penalised
                state[_SUMS + 2 * LANES + lane] = product * (1 / _HUGE if product > _HUGE else 1.0)
                state[_SUMS + 3 * LANES + lane] += 1.0 if product > _HUGE else 0.0
        for lane in range(LANES):
            out[0, k, lane], out[1, k, lane], product, overflows, _, _ = _load(state, _SUMS + lane)
            out[2, k, lane] = start + np.log(product) + overflows * np.log(_HUGE) if reml else 0.0
