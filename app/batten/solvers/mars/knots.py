"""What each product that the model could take next would gain.

For a parent b and a column x: the fall in |r|² from adding u = b (x - min x), and the further fall from h = b (x - t)₊
at the best knot t. With b in the model, u and h span the same as the pair of hinges at t. As t moves down, every inner
product of h is updated from running sums (Friedman 1991).
"""

from itertools import product

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.jit import summing_kernel
from batten.progress import checkpoint
from batten.threads import blocks, spread

# A candidate with less than this share of its squared length outside the model is already in it.
SPANNED = 1e-9
# Scores this close are ties, which go to the first, so that rounding does not choose.
TIE = 1e-9
_CLEARLY_LESS = 0.8
_CACHED_ROWS, _PARENTS_AT_ONCE, _CELLS_AT_ONCE, _LANES = 256, 32, 5_000, 4


@summing_kernel
def _pass(rows: Floats, b: Floats, which: Ints, line: Floats, spans: Ints, sums: Floats, state: Floats) -> None:
    """Takes one parent on through `which` of some `rows`, each with the model's q and then x, r and its number.

    `line` has q'u, then u'r and 1 over what is left of u'u. A knot has `end` rows on each side, and is `span` rows from
    the last one tried. The `finest` is the best at any distance."""
    m, end, span, active = sums.shape[1], spans[0], spans[1], spans[2]
    best, row, finest, finest_row, pending, holder = state[0], state[1], state[2], state[3], state[4], state[5]
    bb, br, hb, hh, hr, t = state[6], state[7], state[8], state[9], state[10], state[11]
    above, tried, spaced, ur, inverse = state[12], state[13], state[14] > 0, line[m], line[m + 1]
    for place in which:
        i = np.uint64(place)
        gap, weight, along, shared = t - rows[i, m], b[i], 0.0, 0.0
        for k in range(m):
            qh = sums[0, k] + gap * sums[1, k]
            sums[0, k], sums[1, k] = qh, sums[1, k] + weight * rows[i, k]
            along, shared = along + qh * qh, shared + qh * line[k]
        # Only now is it known how many rows lie below the last knot.
        if gap > 0 and active - above >= end:
            if spaced and pending > best * (1 + TIE):
                best, row = pending, holder
            if pending > finest * (1 + TIE):
                finest, finest_row = pending, holder
            t, pending = rows[i, m], 0.0
            hh += gap * (2 * hb + gap * bb)
            hb += gap * bb
            hr += gap * br
            hu = hh + t * hb - shared
            rest = hh - along - hu * hu * inverse
            # A knot that the model already has keeps its turn, or the next row would get it.
            spaced = above >= end and above - tried >= span
            tried = above if spaced else tried
            if above >= end and rest > SPANNED * hh:
                pending, holder = (hr - hu * ur * inverse) ** 2 / rest, rows[i, m + 2]
        above, bb, br = above + 1, bb + weight * weight, br + weight * rows[i, m + 1]
    state[0], state[1], state[2], state[3], state[4], state[5] = best, row, finest, finest_row, pending, holder
    state[6], state[7], state[8], state[9], state[10], state[11] = bb, br, hb, hh, hr, t
    state[12], state[13], state[14] = above, tried, spaced


@summing_kernel
def _scan(
    x: Floats, order: Ints, q: Floats, r: Floats, b: Floats, first: int, allowed: Flags, lines: Floats, spans: Ints
) -> Floats:
    """For each column, and each parent from the `first`: the gain and the row of the best knot, and of the finest.
    The rows are fetched in a column's order once for all the parents, since each fetch misses the cache."""
    (p, n), count, m = x.shape, allowed.shape[1], lines.shape[2] - 2
    states, rows, own = np.zeros((p, count, 15)), np.empty((_CACHED_ROWS, m + _LANES)), np.empty((count, _CACHED_ROWS))
    which = np.empty(_CACHED_ROWS, np.int64)
    for j in range(p):
        sums = np.zeros((count, 2, m))
        for parent in range(count):
            states[j, parent, 11], states[j, parent, 13] = 1.0, -spans[parent, 1]
        for start in range(0, n, _CACHED_ROWS):
            size = min(_CACHED_ROWS, n - start)
            for place in range(size):
                i = np.uint64(order[j, start + place])
                for k in range(m):
                    rows[place, k] = q[i, k]
                rows[place, m], rows[place, m + 1], rows[place, m + 2] = x[j, i], r[i], i
                for parent in range(count):
                    own[parent, place] = b[i, np.uint64(first + parent)]
            for parent in range(count):
                met = 0
                for place in range(size * allowed[j, parent]):
                    which[met] = place
                    met += own[parent, place] != 0
                _pass(rows, own[parent], which[:met], lines[j, parent], spans[parent], sums[parent], states[j, parent])
    return states


class KnotSearch:
    """`x` is columns × rows, from 0 to 1. It has room for so many `terms` and `parents`, and keeps each u's products
    with the model from step to step."""

    def __init__(self, x: Floats, terms: int, parents: int) -> None:
        (p, n), width = x.shape, terms + -terms % _LANES
        self._x, self._order = np.ascontiguousarray(x), np.argsort(-x, axis=1, kind="stable")
        self._q, self._b, self._terms, self._parents = np.zeros((n, width)), np.zeros((n, parents)), 0, 0
        self._basis, self._qu, self._uu = np.empty((terms, n)), np.zeros((p, parents, width)), np.zeros((p, parents))
        self._allowed, self._has_line = np.zeros((p, parents), bool), np.zeros((p, parents), bool)
        self._spans = np.zeros((parents, 3), np.int64)

    @property
    def q(self) -> Floats:
        """Terms × rows, and orthonormal. The scan has its own copy, with each row in one place."""
        return self._basis[: self._terms]

    def _against_lines(self, v: Floats) -> Floats:
        return (self._x * v) @ self._b[:, : self._parents]

    def add_term(self, q: Floats) -> None:
        self._q[:, self._terms], self._qu[:, : self._parents, self._terms] = q, self._against_lines(q)
        self._basis[self._terms], self._terms = q, self._terms + 1

    def add_parent(self, b: Floats, allowed: Flags, end: int, span: int) -> None:
        """It may be multiplied by the `allowed` columns."""
        k, u, active = self._parents, self._x * b, np.count_nonzero(b)
        self._b[:, k], self._qu[:, k, : self._terms], self._uu[:, k] = b, u @ self.q.T, np.einsum("ji,ji->j", u, u)
        self._has_line[:, k] = allowed & ((np.count_nonzero(u, axis=1) >= end) | (active == len(b)))
        self._allowed[:, k], self._spans[k], self._parents = allowed, (end, span, active), k + 1

    def gains(self, r: Floats) -> Floats:
        """Parents × columns × 3: the two falls, and a row that holds the knot. `r` is orthogonal to `q`. A knot keeps
        its distance from others unless one in between leaves clearly less: noise seldom does that, and a kink does."""
        (p, n), count, m = self._x.shape, self._parents, self._terms + -self._terms % _LANES
        qu, uu, ur = self._qu[:, :count, :m], self._uu[:, :count], self._against_lines(r)
        outside = uu - np.einsum("jbk,jbk->jb", qu, qu)
        inverse = np.divide(1, outside, out=np.zeros_like(uu), where=outside > SPANNED * uu)
        lines, found = np.dstack([qu, ur, inverse]), np.empty((p, count, 4))

        def scan(part: tuple[slice, slice]) -> None:
            checkpoint()
            some, parents = part
            own = self._allowed[part].copy(), lines[part].copy(), self._spans[parents]
            found[part] = _scan(self._x[some], self._order[some], self._q, r, self._b, parents.start, *own)[..., :4]

        parts = product(blocks(p, max(_CELLS_AT_ONCE // n, 1)), blocks(count, _PARENTS_AT_ONCE))
        spread(scan, parts, size=n * p * count)
        line = ur * ur * inverse * self._has_line[:, :count]
        left = r @ r - line
        finer = left - found[..., 2] < _CLEARLY_LESS * (left - found[..., 0])
        return np.dstack([line, np.where(finer[..., None], found[..., 2:], found[..., :2])]).transpose(1, 0, 2)
