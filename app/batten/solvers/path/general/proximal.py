"""One form for every penalty, and the first-order steps that minimise ½ b'Gb - c'b + λ P(b).

    P(b) = Σⱼ (l1ⱼ |bⱼ| + powerⱼ |bⱼ|^q / q) + Σ_g norm_g √(b_g' M_g b_g),   with signⱼ bⱼ ≥ 0.

`g` is always the negative gradient of the smooth part, c - Gb.
"""

from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.jit import kernel, summing_kernel
from batten.solvers.path.elastic_net.active_set import solve_afresh

# Just above q = 1 the optimum of a weak column can be too small for a double, and is then 0.
_TINY = 1e-300


class PenaltyWeights(NamedTuple):
    """Each array has an entry for every column. A block is one column, or the neighbouring columns of a group, and
    `size` is that of the column's block. Row j of `metric` starts with its row of M_g; with no columns, M_g is the
    identity. A group has one `l1`, no `power`, and with a metric no `sign`."""

    l1: Floats
    power: Floats
    norm: Floats
    sign: Floats
    size: Ints
    metric: Floats
    q: float

    def on(self, columns: Ints) -> "PenaltyWeights":
        """`columns` holds whole blocks."""
        l1, power, norm, sign = (array[columns] for array in (self.l1, self.power, self.norm, self.sign))
        return PenaltyWeights(l1, power, norm, sign, self.size[columns], self.metric[columns], self.q)


@kernel
def block_starts(size: Ints) -> Ints:
    starts, count, j = np.empty(len(size), np.int64), 0, 0
    while j < len(size):
        starts[count] = j
        count, j = count + 1, j + size[j]
    return starts[:count]


@kernel
def _threshold(u: float, h: float, l1: float, t: float, q: float, sign: float) -> float:
    """The global minimiser of ½ h b² - u b + l1 |b| + t |b|^q / q. Each Newton loop falls to its root from above."""
    m = abs(u) - l1
    if m <= 0 or u * sign < 0 or h <= 0:
        return 0.0
    if t == 0 or q == 2:
        b = m / (h + t)
    elif q > 1:
        k = 1 / (q - 1)
        v = min(m / t, (m / h) ** (q - 1))
        for _ in range(100):
            pull = h * v**k
            change = (pull + t * v - m) / (k * pull / v + t)
            if not change > 1e-16 * v:
                break
            v -= change
        b = v**k
    else:
        # The least b that is as good as 0.
        least = (2 * t * (1 - q) / (q * h)) ** (1 / (2 - q))
        if m <= h * least * (2 - q) / (2 * (1 - q)):
            return 0.0
        b = m / h
        for _ in range(100):
            pull = t * b ** (q - 1)
            change = (h * b + pull - m) / (h + (q - 1) * pull / b)
            if not change > 1e-16 * b:
                break
            b -= change
    return float(np.sign(u) * b) if b > _TINY else 0.0


@kernel
def _measure(penalty: PenaltyWeights, first: int, b: Floats, out: Floats) -> float:
    """Writes M_g b_g into the group's part of `out`, and returns the group's norm."""
    size, total = penalty.size[first], 0.0
    for i in range(first, first + size):
        out[i] = 0.0 if penalty.metric.shape[1] else b[i]
        for j in range(size if penalty.metric.shape[1] else 0):
            out[i] += penalty.metric[i, j] * b[first + j]
        total += out[i] * b[i]
    return float(np.sqrt(max(total, 0.0)))


@kernel
def _unshrunk(penalty: PenaltyWeights, lam: float, first: int, u: Floats, out: Floats) -> float:
    """Writes the minimiser of ½ b'M_g b - u'b + λ l1 ‖b‖₁ into `out` and returns its norm. `u` is overwritten."""
    size, l1 = penalty.size[first], lam * penalty.l1[first]
    if penalty.metric.shape[1]:
        solve_afresh(
            penalty.metric[first : first + size, :size].copy(), u[first : first + size], l1, out[first : first + size]
        )
    else:
        for i in range(first, first + size):
            out[i] = _threshold(u[i], 1.0, l1, 0.0, 2.0, penalty.sign[i])
    return _measure(penalty, first, out, u)


@kernel
def _step_group(
    penalty: PenaltyWeights, lam: float, first: int, g: Floats, b: Floats, h: float, u: Floats, out: Floats
) -> None:
    """Both norms grow in proportion to b, so the answer is the one without the group's norm, shrunk."""
    _measure(penalty, first, b, u)
    for i in range(first, first + penalty.size[first]):
        u[i] = g[i] + h * u[i]
    length, limit = _unshrunk(penalty, lam, first, u, out), lam * penalty.norm[first]
    for i in range(first, first + penalty.size[first]):
        out[i] = out[i] * (1 - limit / length) / h if length > limit and h > 0 else 0.0


@kernel
def step(penalty: PenaltyWeights, lam: float, g: Floats, b: Floats, h: Floats) -> Floats:
    """A proximal step in every block at once, as if each had the curvature h M_g."""
    out, u, j = np.empty(len(b)), np.empty(len(b)), 0
    while j < len(b):
        if penalty.size[j] > 1:
            _step_group(penalty, lam, j, g, b, h[j], u, out)
        else:
            l1, t = lam * penalty.l1[j], lam * penalty.power[j]
            out[j] = _threshold(g[j] + h[j] * b[j], h[j], l1, t, penalty.q, penalty.sign[j])
        j += penalty.size[j]
    return out


@summing_kernel
def _move(gram: Floats, j: int, change: float, g: Floats) -> None:
    if change != 0:
        row = gram[j]
        for i in range(len(g)):
            g[i] -= change * row[i]


@kernel
def sweep(gram: Floats, penalty: PenaltyWeights, lam: float, h: Floats, g: Floats, b: Floats, count: int) -> None:
    """Cyclic descent, a block at a time. It updates `b` and `g`."""
    out, u = np.empty(len(b)), np.empty(len(b))
    for _ in range(count):
        j = 0
        while j < len(b):
            if penalty.size[j] > 1:
                _step_group(penalty, lam, j, g, b, h[j], u, out)
            else:
                l1, t = lam * penalty.l1[j], lam * penalty.power[j]
                out[j] = _threshold(g[j] + h[j] * b[j], h[j], l1, t, penalty.q, penalty.sign[j])
            for i in range(j, j + penalty.size[j]):
                _move(gram, i, out[i] - b[i], g)
                b[i] = out[i]
            j += penalty.size[j]


@kernel
def iterate(
    gram: Floats,
    c: Floats,
    penalty: PenaltyWeights,
    lam: float,
    h: Floats,
    b: Floats,
    ahead: Floats,
    t: float,
    count: int,
) -> float:
    """ISTA if `t` is 0; otherwise FISTA (Beck and Teboulle 2009), whose momentum starts again whenever it points
    uphill. It updates `b` and the point `ahead` of it, and returns the next t."""
    for _ in range(count):
        g = c.copy()
        for j in range(len(b)):
            _move(gram, j, ahead[j], g)
        new, uphill, momentum = step(penalty, lam, g, ahead, h), 0.0, 0.0
        for j in range(len(b)):
            uphill += (ahead[j] - new[j]) * (new[j] - b[j])
        if t and uphill > 0:
            t = 1.0
        elif t:
            before, t = t, (1 + np.sqrt(1 + 4 * t * t)) / 2
            momentum = (before - 1) / t
        for j in range(len(b)):
            ahead[j], b[j] = new[j] + momentum * (new[j] - b[j]), new[j]
    return t


@kernel
def value(penalty: PenaltyWeights, b: Floats) -> float:
    total, scratch = 0.0, np.empty(len(b))
    for j in range(len(b)):
        if b[j] != 0:
            total += penalty.l1[j] * abs(b[j])
            if penalty.power[j]:
                total += penalty.power[j] * abs(b[j]) ** penalty.q / penalty.q
    for j in block_starts(penalty.size):
        if penalty.size[j] > 1:
            total += penalty.norm[j] * _measure(penalty, j, b, scratch)
    return total


@kernel
def violations(penalty: PenaltyWeights, lam: float, g: Floats, b: Floats) -> tuple[Floats, Floats]:
    """How far each column is from its optimality condition; and g less the penalty's gradient where b is not 0.

    Below q = 1 a coefficient of 0 is always a local optimum.
    """
    excess, net, pull, q = np.empty(len(b)), g.copy(), np.zeros(len(b)), penalty.q
    for first in block_starts(penalty.size):
        end = first + penalty.size[first]
        length = _measure(penalty, first, b, pull) if end > first + 1 else 1.0
        if length == 0:
            over = _unshrunk(penalty, lam, first, net, pull) - lam * penalty.norm[first]
            for j in range(first, end):
                excess[j] = over
            continue
        for j in range(first, end):
            net[j] -= lam * penalty.norm[j] * pull[j] / length
            slope = lam * penalty.l1[j]
            if lam * penalty.power[j]:
                slope += lam * penalty.power[j] * max(abs(b[j]), _TINY) ** (q - 1) if b[j] or q > 1 else np.inf
            if b[j] == 0:
                excess[j] = (0.0 if net[j] * penalty.sign[j] < 0 else abs(net[j])) - slope
            else:
                net[j] -= slope * np.sign(b[j])
                excess[j] = abs(net[j])
    return excess, net


@kernel
def curvature(penalty: PenaltyWeights, b: Floats, active: Ints) -> Floats:
    """The penalty's Hessian on the ascending columns `active`, none of whose coefficients is 0."""
    out, owner = np.zeros((len(active), len(active))), np.empty(len(b), np.int64)
    pull, lengths = np.empty(len(b)), np.ones(len(b))
    for first in block_starts(penalty.size):
        for j in range(first, first + penalty.size[first]):
            owner[j] = first
        if penalty.size[first] > 1:
            lengths[first] = _measure(penalty, first, b, pull)
    for row, i in enumerate(active):
        first = owner[i]
        if penalty.power[i]:
            out[row, row] = penalty.power[i] * (penalty.q - 1) * abs(b[i]) ** (penalty.q - 2)
        for column in range(row, len(active) if penalty.size[i] > 1 and lengths[first] > 0 else 0):
            j, length = active[column], lengths[first]
            if owner[j] != first:
                break
            entry = penalty.metric[i, j - first] if penalty.metric.shape[1] else 1.0 * (i == j)
            out[row, column] = penalty.norm[i] * (entry - pull[i] / length * pull[j] / length) / length
            out[column, row] = out[row, column]
    return out
