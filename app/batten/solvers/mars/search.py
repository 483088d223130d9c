"""The two passes of multivariate adaptive regression splines (Friedman 1991), by weighted least squares.

`x` is columns × rows. Columns of one `owner` are the indicators of one category, and never share a product.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from batten.arrays import Floats, Ints
from batten.jit import summing_kernel
from batten.progress import advance, checkpoint
from batten.solvers.glm.linear_fit import triangle_of
from batten.solvers.mars.hinges import HingeFactor, HingeProduct, evaluate
from batten.threads import spread

# A candidate with less than this share of its squared length outside the model is already in it.
_SPANNED = 1e-9
# Scores this close are ties, which go to the first, so that rounding does not choose.
_TIE = 1e-9
# Shares of the total and of the remaining sum of squares at which the forward pass has nothing left to find.
_EXACT = 1e-18
_NEGLIGIBLE = 1e-5
# The chance that a run of like-signed errors attracts a knot, in Friedman's equations 43 and 45.
_RISK = 0.05
_CLEARLY_LESS = 0.8
_THREADED_CELLS = 20_000


@summing_kernel
def _scan(x: Floats, order: Ints, b: Floats, q: Floats, r: Floats, end: int, span: int) -> Floats:
    """For each column: the fall in |r|² from adding u = b (x - min x), the further fall from h = b (x - t)₊ at the
    best knot t, and a row that holds t. With b in the model, u and h span the same as the pair of hinges at t.

    `q` (rows × terms) is orthonormal, `r` is orthogonal to it, and `order` sorts each column downwards. As t moves
    down, every inner product of h is updated from running sums. A knot has `end` rows on each side, and is `span`
    rows from the last one tried, unless one in between leaves clearly less: noise seldom does that, and a kink does.
    """
    (p, n), m = x.shape, q.shape[1]
    found = np.zeros((p, 3))
    qu, qb, qh = np.zeros(m), np.zeros(m), np.zeros(m)
    rss = 0.0
    for i in range(n):
        rss += r[i] * r[i]
    for j in range(p):
        for k in range(m):
            qu[k] = qb[k] = qh[k] = 0.0
        uu = ur = 0.0
        active = nonzero = 0
        for i in range(n):
            u = b[i] * x[j, i]
            active += b[i] != 0
            if u != 0:
                nonzero += 1
                uu += u * u
                ur += u * r[i]
                for k in range(m):
                    qu[k] += u * q[i, k]
        outside = uu
        for k in range(m):
            outside -= qu[k] * qu[k]
        inverse = 1 / outside if outside > _SPANNED * uu else 0.0
        if nonzero >= end or active == n:
            found[j, 0] = ur * ur * inverse
        bb = br = hb = hh = hr = 0.0
        t, above, tried, holder, finest_holder = 1.0, 0, -span, 0, 0
        pending = finest = 0.0
        spaced = False
        for i in order[j]:
            if b[i] == 0:
                continue
            if x[j, i] < t:
                # Only now is it known how many rows lie below the last knot.
                if active - above < end:
                    break
                if spaced and pending > found[j, 1] * (1 + _TIE):
                    found[j, 1], found[j, 2] = pending, holder
                if pending > finest * (1 + _TIE):
                    finest, finest_holder = pending, holder
                gap, t, pending = t - x[j, i], x[j, i], 0.0
                hh += gap * (2 * hb + gap * bb)
                hb += gap * bb
                hr += gap * br
                rest, hu = hh, hh + t * hb
                for k in range(m):
                    qh[k] += gap * qb[k]
                    rest -= qh[k] * qh[k]
                    hu -= qh[k] * qu[k]
                rest -= hu * hu * inverse
                # A knot that the model already has keeps its turn, or the next row would get it.
                spaced = above >= end and above - tried >= span
                tried = above if spaced else tried
                if above >= end and rest > _SPANNED * hh:
                    pending, holder = (hr - hu * ur * inverse) ** 2 / rest, i
            above += 1
            bb += b[i] * b[i]
            br += b[i] * r[i]
            for k in range(m):
                qb[k] += b[i] * q[i, k]
        left = rss - found[j, 0]
        if left - finest < _CLEARLY_LESS * (left - found[j, 1]):
            found[j, 1], found[j, 2] = finest, finest_holder
    return found


class Pruned(NamedTuple):
    """The model of one size."""

    products: list[HingeProduct]
    rss: float
    df: float
    gcv: float


@dataclass(frozen=True)
class Mars:
    x: Floats
    owner: Ints
    degree: int
    max_size: int
    knot_cost: float

    @property
    def units(self) -> Floats:
        ranges = np.ptp(self.x, axis=1)
        return np.where(ranges > 0, ranges, 1.0)

    def basis(self, products: Sequence[HingeProduct]) -> Floats:
        """The intercept and the products, on columns scaled to a range of 1."""
        units = self.units
        return np.array([evaluate(product, self.x, units) for product in [(), *products]])

    def df(self, size: int) -> float:
        """Each term counts once, and each pair of terms pays for a knot."""
        return 1 + size * (1 + self.knot_cost / 2)

    def gcv(self, rss: float, size: int) -> float:
        n = self.x.shape[1]
        return rss / n / (1 - self.df(size) / n) ** 2 if self.df(size) < n else math.inf

    def search(self, y: Floats, w: Floats) -> list[Pruned]:
        """The models of the backward pass, from size 0 up."""
        products = self._forward(y, w)
        triangle = triangle_of(self.basis(products), w, y)
        total, models = float((triangle[1:, -1] ** 2).sum()), []
        while True:
            checkpoint()
            rss, size = max(float(triangle[-1, -1] ** 2), _EXACT * total), len(products)
            models.append(Pruned(products, rss, self.df(size), self.gcv(rss, size)))
            if not products:
                return models[::-1]
            rises = np.maximum(_rises(triangle)[1:], _EXACT * total)
            weakest = int(np.flatnonzero(rises <= rises.min() * (1 + _TIE))[-1])
            products = products[:weakest] + products[weakest + 1 :]
            triangle = np.asarray(np.linalg.qr(np.delete(triangle, weakest + 1, axis=1), mode="r"))

    def _forward(self, y: Floats, w: Floats) -> list[HingeProduct]:
        low, units, n = self.x.min(axis=1), self.units, len(y)
        scaled = (self.x - low[:, None]) / units[:, None]
        order, root = np.argsort(-scaled, axis=1, kind="stable"), np.sqrt(w / w.max())
        q = (root / np.linalg.norm(root))[:, None]
        r = _outside(q, root * (y - np.median(y)))
        r /= np.abs(r).max()
        total, products = float(r @ r), list[HingeProduct]()

        def scan(parent: HingeProduct) -> Floats:
            checkpoint()
            b = root * evaluate(parent, self.x, units)
            found = _scan(scaled, order, b, q, r, *self._spans(int(np.count_nonzero(b)), bool(parent)))
            found[np.isin(self.owner, [self.owner[factor.column] for factor in parent])] = 0
            return found

        # The bound on the size leaves the residuals a degree of freedom.
        while (room := min(self.max_size, n - 2) - len(products)) > 0 and r @ r > _EXACT * total:
            advance(min(2 / room, 0.1))
            parents = [product for product in [(), *products] if len(product) < self.degree]
            found = np.array(spread(scan, parents) if scaled.size > _THREADED_CELLS else list(map(scan, parents)))
            step = self._best_step(found, float(r @ r), len(products), room)
            if step is None:
                break
            place, column, knotted = step
            knot = float(self.x[column, int(found[place, column, 2])] if knotted else low[column])
            pair = [HingeFactor(column, "above", knot), HingeFactor(column, "below", knot)]
            size = len(products)
            for factor in (pair if knotted else [HingeFactor(column, "linear", knot)])[:room]:
                product = (*parents[place], factor)
                values = root * evaluate(product, self.x, units)
                rest = _outside(q, values)
                if rest @ rest > _SPANNED**2 * (values @ values):
                    q = np.column_stack([q, rest / np.linalg.norm(rest)])
                    products.append(product)
            if len(products) == size:
                break
            r = _outside(q, r)
        return products

    def _spans(self, rows: int, interaction: bool) -> tuple[int, int]:
        """The rows that a knot needs on each side, and between it and the next. Products have sparse corners, so
        they need twice as many."""
        p = int(self.owner.max()) + 1
        end = min(int(3 - math.log2(_RISK / p)), max(self.x.shape[1] // 4, 2))
        span = int(-math.log2(-math.log1p(-_RISK) / (p * max(rows, 1))) / 2.5)
        return end * (1 + interaction), span

    def _best_step(self, found: Floats, rss: float, size: int, room: int) -> tuple[int, int, bool] | None:
        """The parent, the column and whether it has a knot, that give the lowest GCV."""
        line, knot = found[..., 0], found[..., 1]
        gains = np.stack([line, np.where(knot > 0, line + knot, 0)])
        terms = np.stack([np.ones_like(line), 1 + (line > 0)])
        slack = self.x.shape[1] - self.df(size) - terms * (1 + self.knot_cost / 2)
        allowed = (gains > _NEGLIGIBLE * rss) & (terms <= room) & (slack > 0)
        if not allowed.any():
            return None
        scores = np.full(gains.shape, np.inf)
        scores[allowed] = np.maximum(rss - gains[allowed], _TIE * rss) / slack[allowed] ** 2
        knotted, parent, column = np.argwhere(scores <= scores.min() * (1 + _TIE))[0].tolist()
        return parent, column, bool(knotted)


def _outside(q: Floats, values: Floats) -> Floats:
    """Twice, since once leaves rounding errors along `q`."""
    for _ in range(2):
        values = values - q @ (values @ q)
    return values


def _rises(triangle: Floats) -> Floats:
    """What dropping each column would add to the residual sum of squares. The triangle's last column is y's."""
    lengths = np.linalg.norm(triangle[:, :-1], axis=0)
    inverse = linalg.solve_triangular(triangle[:-1, :-1] / lengths, np.eye(len(lengths)))
    return np.asarray((inverse @ triangle[:-1, -1]) ** 2 / (inverse**2).sum(axis=1))


def rise_without(triangle: Floats, dropped: Sequence[int]) -> float:
    """The same for several columns at once."""
    kept = np.delete(np.arange(len(triangle) - 1), dropped)
    moved = np.asarray(np.linalg.qr(triangle[:, [*kept, *dropped, -1]], mode="r"))
    return float((moved[len(kept) : -1, -1] ** 2).sum())
