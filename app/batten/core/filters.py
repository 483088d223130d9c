"""The two information filters whose sum is the cubic smoothing spline.

The minimiser of Σ w (y - f)² + λ ∫ f''² is the posterior mean of an integrated Wiener process with state (f, f')
(Wahba 1978; Wecker and Ansley 1983). One filter runs up the knots and one down, each from no information at all.

A filter's state is (J11, J12, J22, D, η1, η2, μ1, μ2): the information matrix J, D = det J, the information vector η,
and μ = adj(J) η. D and μ follow from the rest, but carrying them leaves no step that cancels or divides by a gap,
which keeps full precision from the straight line (q = 1/λ = 0) to interpolation, and through near-ties.
The downward filter is the upward one in a mirror, so its slopes have the opposite sign.

Throughout, `h` has one more entry than there are knots: h[i] is the gap below knot i, and both ends are 0.
"""

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.core.jit import inlined, kernel

State = tuple[float, float, float, float, float, float, float, float]

LANES = 16
_STATE = 8 * LANES
_BLOCK = 128
_HUGE = 2.0**300


@inlined
def _observe(state: State, w: float, y: float) -> State:
    j11, j12, j22, d, e1, e2, m1, m2 = state
    return j11 + w, j12, j22, d + w * j22, e1 + w * y, e2, m1 + w * y * j22, m2 + w * (e2 - j12 * y)


@inlined
def _advance(state: State, h: float, q: float) -> tuple[State, float]:
    """The state after a gap, and the factor s whose product over all gaps gives the likelihood's determinant."""
    j11, j12, j22, d, e1, e2, m1, m2 = state
    q22 = q * h
    q12 = q * (h * h / 2)
    q11 = q * (h * h * h * (1 / 3))
    s = 1 + j11 * q11 - 2 * j12 * q12 + j22 * q22 + d * (q11 * q22 / 4)
    r = 1 / s
    m1 += h * m2
    moved = (
        (j11 + d * q22) * r,
        (j12 - h * j11 - d * q12) * r,
        (j22 - 2 * h * j12 + h * h * j11 + d * q11) * r,
        d * r,
        (e1 + q22 * m1 - q12 * m2) * r,
        (e2 - h * e1 - q12 * m1 + q11 * m2) * r,
        m1 * r,
        m2 * r,
    )
    return moved, s


@inlined
def _join(up: State, down: State) -> tuple[float, float, float]:
    """(a, d, m) such that all the other knots predict f = m / d at this one, with variance a / d."""
    d = up[3] + down[3] + up[0] * down[2] + up[2] * down[0] + 2 * up[1] * down[1]
    m = up[6] + down[6] + up[2] * down[4] + up[1] * down[5] + down[2] * up[4] + down[1] * up[5]
    return up[2] + down[2], d, m


@inlined
def _load(a: Floats, at: int, step: int) -> State:
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    i, k = np.uint64(at), np.uint64(step)
    j = i + k + k + k + k
    return a[i], a[i + k], a[i + k + k], a[i + k + k + k], a[j], a[j + k], a[j + k + k], a[j + k + k + k]


@inlined
def _store(a: Floats, at: int, step: int, state: State) -> None:
    i, k = np.uint64(at), np.uint64(step)
    j = i + k + k + k + k
    a[i], a[i + k], a[i + k + k], a[i + k + k + k], a[j], a[j + k], a[j + k + k], a[j + k + k + k] = state


@kernel
def smooth(h: Floats, w: Floats, y: Floats, q: float) -> tuple[Floats, Floats, Floats, float]:
    """At each knot: y - f, the variance V, and 1 - wV. Also log det(W + λK) - log det⁺(λK), up to a constant."""
    m = len(w)
    residual, variance, slack = np.empty(m), np.empty(m), np.empty(m)
    downs = np.empty(8 * m)
    down = up = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for i in range(m - 1, -1, -1):
        _store(downs, 8 * i, 1, down)
        down, _ = _advance(_observe(down, w[i], y[i]), h[i], q)
    product, log_det = 1.0, 0.0
    for i in range(m):
        a, d, mean = _join(up, _load(downs, 8 * i, 1))
        r = 1 / (d + w[i] * a)
        residual[i], variance[i], slack[i] = (y[i] * d - mean) * r, a * r, d * r
        up, s = _advance(_observe(up, w[i], y[i]), h[i + 1], q)
        product *= s
        if product > _HUGE:
            product, log_det = 1.0, log_det + np.log(product)
    return residual, variance, slack, log_det + np.log(product) + np.log(up[3])


@kernel
def _descend(h: Floats, w: Floats, y: Floats, q: Floats, first: int, last: int, state: Floats, kept: Floats) -> None:
    """Runs every lane's downward filter over knots `last` - 1 to `first`, keeping the state above each."""
    for i in range(last - 1, first - 1, -1):
        # LLVM will not vectorise the lanes if it can see that `at` runs backwards, as with i - first.
        wi, yi, hi, at = w[i], y[i], h[i], i % _BLOCK * _STATE
        for lane in range(LANES):
            down = _load(state, lane, LANES)
            _store(kept, at + lane, LANES, down)
            _store(state, lane, LANES, _advance(_observe(down, wi, yi), hi, q[lane])[0])


@kernel
def _ascend(h: Floats, w: Floats, y: Floats, q: Floats, first: int, last: int, state: Floats, kept: Floats) -> None:
    """Runs every lane's upward filter against the kept states. The second half of `state` holds the sums."""
    for i in range(first, last):
        wi, yi, hi, at = w[i], y[i], h[i + 1], (i - first) * _STATE
        for lane in range(LANES):
            up = _load(state, lane, LANES)
            df, slack, rss, press, penalised, product, overflows, spare = _load(state, _STATE + lane, LANES)
            a, d, mean = _join(up, _load(kept, at + lane, LANES))
            r = 1 / (d + wi * a)
            error = yi * d - mean
            df += wi * a * r
            slack += d * r
            rss += wi * (error * r) ** 2
            press += wi * (error / d) ** 2
            # The squared errors of predicting each knot from those below it add up to RSS + λ ∫ f''².
            surprise = yi * up[3] - up[6]
            gain = wi * (surprise / up[3]) * (surprise / (up[3] + wi * up[2]))
            penalised += gain if up[3] > 0 else 0.0
            up, s = _advance(_observe(up, wi, yi), hi, q[lane])
            product *= s
            overflows += 1.0 if product > _HUGE else 0.0
            product *= 1 / _HUGE if product > _HUGE else 1.0
            _store(state, lane, LANES, up)
            _store(state, _STATE + lane, LANES, (df, slack, rss, press, penalised, product, overflows, spare))


@kernel
def score(h: Floats, w: Floats, y: Floats, q: Floats) -> Floats:
    """Summaries of the fits at `LANES` values of q, one to a vector lane.

    Rows: Σ leverage, Σ (1 - leverage), RSS, the leave-one-out sum of squares, RSS + λ ∫ f''², and the log determinant
    of `smooth`. The downward states are kept only at the top of each block and made again when needed, so that they
    stay in the cache.
    """
    m = len(w)
    blocks = (m + _BLOCK - 1) // _BLOCK
    tops, kept = np.zeros((blocks, _STATE)), np.empty(_BLOCK * _STATE)
    for block in range(blocks - 1, 0, -1):
        for k in range(_STATE):
            tops[block - 1, k] = tops[block, k]
        _descend(h, w, y, q, block * _BLOCK, min(m, (block + 1) * _BLOCK), tops[block - 1], kept)
    state = np.zeros(2 * _STATE)
    sums = state[_STATE:].reshape(8, LANES)
    sums[5] = 1.0
    for block in range(blocks):
        first, last = block * _BLOCK, min(m, (block + 1) * _BLOCK)
        _descend(h, w, y, q, first, last, tops[block], kept)
        _ascend(h, w, y, q, first, last, state, kept)
    for lane in range(LANES):
        sums[5, lane] = np.log(sums[5, lane]) + sums[6, lane] * np.log(_HUGE) + np.log(state[3 * LANES + lane])
    return sums[:6]


@inlined
def _transform(noise: Floats, state: State, w: float, h: float, q: float) -> None:
    """Carries the covariance of (η, μ) over an observation of variance 1 / w and the gap that follows it."""
    j11, j12, j22, d = state[0], state[1], state[2], state[3]
    for _ in range(2):
        for k in range(4):
            column = (j11, j12, j22, d, noise[0, k], noise[1, k], noise[2, k], noise[3, k])
            noise[0, k], noise[1, k], noise[2, k], noise[3, k] = _advance(_observe(column, w, 0.0), h, q)[0][4:]
        for k in range(4):
            for j in range(k):
                noise[j, k], noise[k, j] = noise[k, j], noise[j, k]
    fresh = _advance(_observe((j11, j12, j22, d, 0.0, 0.0, 0.0, 0.0), w, 1.0), h, q)[0][4:]
    for j in range(4):
        for k in range(4):
            noise[j, k] += fresh[j] * fresh[k] / w


@kernel
def states(h: Floats, w: Floats, y: Floats, q: float, knot: Ints, beyond: Floats, noisy: bool) -> tuple[Floats, Floats]:
    """The upward filter's state at points that lie `beyond` past a `knot` (ascending; -1 is below them all).

    With `noisy`, also the sampling covariance of (η, μ) there when each y has variance 1 / w.
    """
    found, noises = np.zeros(8 * len(knot)), np.zeros((len(knot) if noisy else 0, 4, 4))
    state, noise = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0), np.zeros((4, 4))
    i = 0
    for point in range(len(knot)):
        if knot[point] < 0:
            continue
        while i < knot[point]:
            if noisy:
                _transform(noise, state, w[i], h[i + 1], q)
            state, _ = _advance(_observe(state, w[i], y[i]), h[i + 1], q)
            i += 1
        _store(found, 8 * point, 1, _advance(_observe(state, w[i], y[i]), beyond[point], q)[0])
        if noisy:
            for j in range(4):
                for k in range(4):
                    noises[point, j, k] = noise[j, k]
            _transform(noises[point], state, w[i], beyond[point], q)
    return found.reshape(-1, 8), noises


@kernel
def carried(h: Floats, w: Floats, q: float, fresh: Flags) -> Floats:
    """At each knot, what has become of a unit of information on f and on f' (columns) given at the last `fresh` knot
    below it. The posterior covariance of the two knots' states is this one's own covariance times that 2 × 2 matrix."""
    found = np.zeros((len(w), 2, 2))
    level = slope = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for i in range(len(w)):
        found[i, 0, 0], found[i, 1, 0], found[i, 0, 1], found[i, 1, 1] = level[4], level[5], slope[4], slope[5]
        if fresh[i]:
            j11, j12, j22, d = level[0], level[1], level[2], level[3]
            level, slope = (j11, j12, j22, d, 1.0, 0.0, j22, -j12), (j11, j12, j22, d, 0.0, 1.0, -j12, j11)
        level, _ = _advance(_observe(level, w[i], 0.0), h[i + 1], q)
        slope, _ = _advance(_observe(slope, w[i], 0.0), h[i + 1], q)
    return found
