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
from batten.jit import inlined, kernel

State = tuple[float, float, float, float, float, float, float, float]

LANES = 16
_STATE = 8 * LANES
_BLOCK = 256
_STRIDE = 16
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
def smooth(
    h: Floats, w: Floats, y: Floats, q: float, ups: Floats, downs: Floats, first: int, last: int, out: Floats
) -> float:
    """The fit from both filters' `milestones`, over the stretches between those numbered `first` and `last`.

    The rows of `out` get y - f, the variance V, and 1 - wV. What is returned adds up, over all the stretches, to
    log det(W + λK) - log det⁺(λK) and a constant.
    """
    below, above = np.empty(8 * _STRIDE), np.empty(8 * _STRIDE)
    product, log_det = 1.0, 0.0
    for stretch in range(first, last):
        start = stretch * _STRIDE
        count = min(_STRIDE, len(w) - start)
        up, down = _load(ups[stretch], 0, 1), _load(downs[stretch], 0, 1)
        # A step waits for the one before it, so the two filters take theirs side by side.
        for k in range(count):
            i, j = start + k, start + count - 1 - k
            _store(below, 8 * k, 1, up)
            _store(above, 8 * (count - 1 - k), 1, down)
            up, s = _advance(_observe(up, w[i], y[i]), h[i + 1], q)
            down, _ = _advance(_observe(down, w[j], y[j]), h[j], q)
            product *= s
            if product > _HUGE:
                product, log_det = 1.0, log_det + np.log(product)
        for k in range(count):
            i = start + k
            a, d, mean = _join(_load(below, 8 * k, 1), _load(above, 8 * k, 1))
            r = 1 / (d + w[i] * a)
            out[0, i], out[1, i], out[2, i] = (y[i] * d - mean) * r, a * r, d * r
        if start + count == len(w):
            log_det += np.log(up[3])
    return float(log_det + np.log(product))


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
    """Runs every lane's upward filter against the kept states. The sums follow its own in `state`."""
    for i in range(first, last):
        wi, yi, hi, at = w[i], y[i], h[i + 1], (i - first) * _STATE
        for lane in range(LANES):
            up = _load(state, lane, LANES)
            a, d, mean = _join(up, _load(kept, at + lane, LANES))
            r = 1 / (d + wi * a)
            state[_STATE + lane] += wi * a * r
            state[_STATE + LANES + lane] += d * r
            state[_STATE + 2 * LANES + lane] += wi * ((yi * d - mean) / d) ** 2
            _store(state, lane, LANES, _advance(_observe(up, wi, yi), hi, q[lane])[0])


@kernel
def score(h: Floats, w: Floats, y: Floats, q: Floats) -> Floats:
    """Σ leverage, Σ (1 - leverage) and the leave-one-out sum of squares at `LANES` values of q, one to a vector lane.

    The downward states are kept only at the top of each block and made again when needed, so that they stay in the
    cache.
    """
    m = len(w)
    blocks = (m + _BLOCK - 1) // _BLOCK
    tops, kept = np.zeros((blocks, _STATE)), np.empty(_BLOCK * _STATE)
    for block in range(blocks - 1, 0, -1):
        for k in range(_STATE):
            tops[block - 1, k] = tops[block, k]
        _descend(h, w, y, q, block * _BLOCK, min(m, (block + 1) * _BLOCK), tops[block - 1], kept)
    state = np.zeros(_STATE + 3 * LANES)
    for block in range(blocks):
        first, last = block * _BLOCK, min(m, (block + 1) * _BLOCK)
        _descend(h, w, y, q, first, last, tops[block], kept)
        _ascend(h, w, y, q, first, last, state, kept)
    return state[_STATE:].reshape(3, LANES)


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
def milestones(h: Floats, w: Floats, y: Floats, q: float, side: int, found: Floats) -> None:
    """The upward (`side` 0) or downward filter's state as it enters each stretch of `_STRIDE` knots.

    If the rows of `found` have room, each state is followed by the sampling covariance of (η, μ) when each y has
    variance 1 / w.
    """
    m, noisy, noise = len(w), found.shape[1] > 8, np.zeros((4, 4))
    state = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for turn in range(len(found)):
        stretch = len(found) - 1 - turn if side else turn
        start, end = stretch * _STRIDE, min(stretch * _STRIDE + _STRIDE, m)
        _store(found[stretch], 0, 1, state)
        for j in range(16 if noisy else 0):
            found[stretch, 8 + j] = noise[j // 4, j % 4]
        for k in range(end - start):
            i = np.uint64(end - 1 - k if side else start + k)
            gap = h[i + np.uint64(1 - side)]
            if noisy:
                _transform(noise, state, w[i], gap, q)
            state = _advance(_observe(state, w[i], y[i]), gap, q)[0]


def room_for_milestones(knots: int, noisy: bool) -> Floats:
    return np.empty((2, -(-knots // _STRIDE), 24 if noisy else 8))


@inlined
def _at_most(x: Floats, point: float, guess: int) -> int:
    """How many of ascending x are not above the point."""
    low, high = 0, len(x)
    if 0 < guess < high - 4 and x[guess - 1] <= point < x[guess + 4]:
        low, high = guess, guess + 4
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if x[middle] > point else (middle + 1, high)
    return low


@kernel
def evaluate(
    x: Floats, h: Floats, w: Floats, y: Floats, q: float, ups: Floats, downs: Floats, points: Floats, order: int
) -> Floats:
    """The curve at any points, from both filters' `milestones`. A knot at a point counts for the upward filter.

    Rows: that derivative; its sampling variance, if the milestones are noisy; and the Bayesian variance of f, its
    covariance with f', and the variance of f'.
    """
    m, size = len(w), (ups.shape[1] - 8) // 4
    found, states, noises = np.zeros((5, len(points))), np.empty(16), np.empty((2, size, 4))
    # Points often share a stretch, so each filter's way through its last one is kept.
    way, held, walked = np.empty(16 * _STRIDE), np.zeros(2, np.int64), np.zeros(2, np.int64)
    below = 0
    for p in range(len(points)):
        below = _at_most(x, points[p], below)
        for side in range(2):
            nearest, onward = below - 1 + side, 1 - 2 * side
            stretch = min(max(nearest, 0), m - 1) // _STRIDE
            entry, first = min(stretch * _STRIDE + (_STRIDE - 1) * side, m - 1), 8 * _STRIDE * side
            if size or not p or held[side] != stretch:
                stone, held[side], walked[side] = (downs if side else ups)[stretch], stretch, 0
                _store(way, first, 1, _load(stone, 0, 1))
                for j in range(4 * size):
                    noises[side, j // 4, j % 4] = stone[8 + j]
            known = max(min(walked[side], (nearest - entry) * onward), 0)
            state = _load(way, first + 8 * known, 1)
            for i in range(entry + known * onward, nearest + onward, onward):
                _store(way, first + 8 * known, 1, state)
                walked[side], known = max(walked[side], known), known + 1
                gap = abs(points[p] - x[i]) / (x[-1] - x[0]) if i == nearest else h[i + 1 - side]
                if size:
                    _transform(noises[side], state, w[i], gap, q)
                state = _advance(_observe(state, w[i], y[i]), gap, q)[0]
            _store(states, 8 * side, 1, state)
        up, down = _load(states, 0, 1), _load(states, 8, 1)
        _, det, mean = _join(up, down)
        for side in range(2 if order or size else 0):
            weights, sign = _functional(order, up if side else down, q), -1.0 if side and order == 1 else 1.0
            for j in range(4):
                found[0, p] += sign * weights[j] / det * states[8 * side + 4 + j]
                for k in range(size):
                    found[1, p] += weights[j] / det * noises[side, j, k] * (weights[k] / det)
        if not order:
            found[0, p] = mean / det
        found[2, p], found[4, p] = (up[2] + down[2]) / det, (up[0] + down[0]) / det
        found[3, p] = (down[1] - up[1]) / det
    return found


@inlined
def _functional(order: int, other: State, q: float) -> tuple[float, float, float, float]:
    """Weights on one filter's (η, μ) that give det × a derivative of f, given the other filter's state."""
    j11, j12, j22, d = other[0], other[1], other[2], other[3]
    if order == 0:
        return j22, j12, 1.0, 0.0
    if order == 1:
        return j12, j11, 0.0, 1.0
    return 0.0, -q * d, q * j12, -q * j22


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


@kernel
def _both_ways(h: Floats, w: Floats, y: Floats, q: float, first: int, end: int, states: Floats) -> None:
    """For each of those knots, the upward and then the downward filter's state as it reaches it."""
    up = down = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for k in range(end - first):
        i, j = np.uint64(first + k), np.uint64(end - 1 - k)
        _store(states, 16 * k, 1, up)
        _store(states, 16 * (end - first - 1 - k) + 8, 1, down)
        up, _ = _advance(_observe(up, w[i], y[i]), h[i + np.uint64(1)], q)
        down, _ = _advance(_observe(down, w[j], y[j]), h[j], q)


@kernel
def evaluate_each(
    x: Floats, h: Floats, w: Floats, y: Floats, spans: Ints, q: Floats, points: Floats, bounds: Ints, out: Floats
) -> None:
    """f and its Bayesian variance for each group, whose knots are a row of `spans`, at its stretch of the points.
    Those ascend, and lie among its knots."""
    for k in range(len(q)):
        first, end = spans[k, 0], spans[k, 1]
        states, span, i = np.empty(16 * (end - first)), x[end - 1] - x[first], first
        _both_ways(h, w, y, q[k], first, end, states)
        for p in range(bounds[k], bounds[k + 1]):
            while i + 1 < end and x[i + 1] <= points[p]:
                i += 1
            up = _observe(_load(states, 16 * (i - first), 1), w[i], y[i])
            up, down = _advance(up, (points[p] - x[i]) / span, q[k])[0], _load(states, 16 * (i - first) + 8, 1)
            if i + 1 < end:
                down = _observe(_load(states, 16 * (i - first) + 24, 1), w[i + 1], y[i + 1])
                down = _advance(down, (x[i + 1] - points[p]) / span, q[k])[0]
            a, d, mean = _join(up, down)
            out[0, p], out[1, p] = mean / d, a / d


@kernel
def smooth_each(h: Floats, w: Floats, y: Floats, starts: Ints, q: Floats, out: Floats) -> None:
    """The rows of `smooth` for every group, whose knots lie end to end from their `starts`."""
    for k in range(len(q)):
        first, end = starts[k], starts[k + 1]
        states = np.empty(16 * (end - first))
        _both_ways(h, w, y, q[k], first, end, states)
        for i in range(first, end):
            a, d, mean = _join(_load(states, 16 * (i - first), 1), _load(states, 16 * (i - first) + 8, 1))
            r = 1 / (d + w[i] * a)
            out[0, i], out[1, i], out[2, i] = (y[i] * d - mean) * r, a * r, d * r
