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
from batten.caching import cached_property
from batten.progress import advance, checkpoint
from batten.solvers.glm.linear_fit import triangle_of
from batten.solvers.mars.hinges import HingeFactor, HingeProduct, evaluate
from batten.solvers.mars.knots import SPANNED, TIE, KnotSearch

# Shares of the total and of the remaining sum of squares at which the forward pass has nothing left to find.
_EXACT = 1e-18
_NEGLIGIBLE = 1e-5
# The chance that a run of like-signed errors attracts a knot, in Friedman's equations 43 and 45.
_RISK = 0.05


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

    @cached_property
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
            weakest = int(np.flatnonzero(rises <= rises.min() * (1 + TIE))[-1])
            products = products[:weakest] + products[weakest + 1 :]
            triangle = np.asarray(np.linalg.qr(np.delete(triangle, weakest + 1, axis=1), mode="r"))

    def _forward(self, y: Floats, w: Floats) -> list[HingeProduct]:
        low, units, n = self.x.min(axis=1), self.units, len(y)
        # The bound on the size leaves the residuals a degree of freedom.
        most, root = min(self.max_size, n - 2), np.sqrt(w / w.max())
        terms, products, parents = max(most, 0) + 1, list[HingeProduct](), list[HingeProduct]()
        search = KnotSearch((self.x - low[:, None]) / units[:, None], terms, terms if self.degree > 1 else 1)

        def take(product: HingeProduct, values: Floats, rest: Floats) -> None:
            search.add_term(rest / np.linalg.norm(rest))
            if len(product) < self.degree:
                allowed = ~np.isin(self.owner, [self.owner[factor.column] for factor in product])
                search.add_parent(values, allowed, *self._spans(int(np.count_nonzero(values)), bool(product)))
                parents.append(product)

        take((), root, root)
        r = _outside(search.q, root * (y - np.median(y)))
        r /= np.abs(r).max()
        total = float(r @ r)
        while (room := most - len(products)) > 0 and r @ r > _EXACT * total:
            advance(min(2 / room, 0.1))
            found = search.gains(r)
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
                rest = _outside(search.q, values)
                if rest @ rest > SPANNED**2 * (values @ values):
                    take(product, values, rest)
                    products.append(product)
            if len(products) == size:
                break
            r = _outside(search.q, r)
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
        scores[allowed] = np.maximum(rss - gains[allowed], TIE * rss) / slack[allowed] ** 2
        knotted, parent, column = np.argwhere(scores <= scores.min() * (1 + TIE))[0].tolist()
        return parent, column, bool(knotted)


def _outside(q: Floats, values: Floats) -> Floats:
    """Where most of it cancels, once leaves rounding errors along the rows of `q`."""
    for _ in range(2):
        whole, values = values @ values, values - (q @ values) @ q
        if values @ values > whole / 2:
            break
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
