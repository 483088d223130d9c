"""Half the deviance of classes, as a function of the levels and of one set of slopes, or of one for each class."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood


class ClassLoss(ABC):
    """On some rows. Each link is its level plus a row of `eta`, which has one for each set of slopes."""

    def __init__(self, family: Classes, rows: Likelihood) -> None:
        self._codes, self._w = family.codes(rows), rows.w

    @abstractmethod
    def scores(self, levels: Floats, eta: Floats) -> tuple[float, Floats, Floats]:
        """The deviance, and the log-likelihood's slope in the levels and in `eta`."""

    @abstractmethod
    def hessian(self, levels: Floats, eta: Floats, z: Floats, sets: Ints) -> Floats:
        """In the levels, and then in a slope for each row of `z`, which belongs to one of the sorted `sets`."""


class SoftmaxLoss(ClassLoss):
    def __init__(self, family: Classes, rows: Likelihood) -> None:
        super().__init__(family, rows)
        self._own = self._codes * len(rows.y) + np.arange(len(rows.y))

    def _chances(self, levels: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """And the log of that of each row's own class."""
        link = eta + levels[:, None]
        link -= link.max(axis=0)
        own = link.take(self._own)
        total = np.exp(link, out=link).sum(axis=0)
        link *= 1 / total
        return link, own - np.log(total)

    def scores(self, levels: Floats, eta: Floats) -> tuple[float, Floats, Floats]:
        score, logs = self._chances(levels, eta)
        score *= -self._w
        score.ravel()[self._own] += self._w
        return -2 * float(self._w @ logs), score.sum(axis=1), score

    def hessian(self, levels: Floats, eta: Floats, z: Floats, sets: Ints) -> Floats:
        chances, count, root = self._chances(levels, eta)[0], len(levels), np.sqrt(self._w)
        ends, scaled = np.searchsorted(sets, np.arange(count + 1)), np.empty((count + len(z), len(root)))
        scaled[:count] = chances * root
        for k in range(count):
            np.multiply(z[ends[k] : ends[k + 1]], scaled[k], out=scaled[count + ends[k] : count + ends[k + 1]])
        hessian = -(scaled @ scaled.T)
        for k in range(count):
            # 1 - p is summed from the other classes, since p - p² has no digits left near 1.
            v = root * np.sqrt(chances[k] * np.delete(chances, k, axis=0).sum(axis=0))
            own, places = np.vstack([v, z[ends[k] : ends[k + 1]] * v]), np.r_[k, count + ends[k] : count + ends[k + 1]]
            hessian[np.ix_(places, places)] = own @ own.T
        return hessian


class CumulativeLoss(ClassLoss):
    """A row between the links a > b has the chance expit(a) expit(-b) (1 - exp(b - a)). The last factor depends on the
    levels alone, and is NaN if they are out of order."""

    def _sides(self, levels: Floats, eta: Floats) -> tuple[Floats, Floats, Floats]:
        """a, b, and each class's a - b."""
        ends = np.r_[np.inf, levels, -np.inf]
        return ends[:-1][self._codes] + eta[0], ends[1:][self._codes] + eta[0], -np.diff(ends)

    def _by_class(self, values: Floats | float, count: int) -> Floats:
        return np.bincount(self._codes, self._w * values, count).astype(np.float64)

    def scores(self, levels: Floats, eta: Floats) -> tuple[float, Floats, Floats]:
        above, below, gaps = self._sides(levels, eta)
        short, past, count = special.expit(-above), special.expit(below), len(gaps)
        weights = self._by_class(1.0, count)
        logs = self._w @ (special.log_expit(above) + special.log_expit(-below)) + weights @ np.log(-np.expm1(-gaps))
        apart = weights / np.expm1(gaps)
        on_levels = (self._by_class(short, count) + apart)[1:] - (self._by_class(past, count) + apart)[:-1]
        return -2 * float(logs), on_levels, (self._w * (short - past))[None]

    def hessian(self, levels: Floats, eta: Floats, z: Floats, sets: Ints) -> Floats:
        above, below, gaps = self._sides(levels, eta)
        upper, lower = (self._w * special.expit(side) * special.expit(-side) for side in (above, below))
        places, widening = np.arange(len(levels))[:, None], np.diff(np.eye(len(gaps) + 1)[:, 1:-1], axis=0)
        shared = upper * (self._codes == places + 1) + lower * (self._codes == places)
        stiffness = self._by_class(1.0, len(gaps)) / (2 * np.sinh(gaps / 2)) ** 2
        corner = np.diag(shared.sum(axis=1)) + (widening.T * stiffness) @ widening
        border, scaled = shared @ z.T, z * np.sqrt(upper + lower)
        return np.block([[corner, border], [border.T, scaled @ scaled.T]])


def slope_sets(family: Classes) -> int:
    return 1 if family.ordered else family.link_count


def class_loss(family: Classes, rows: Likelihood) -> ClassLoss:
    return (CumulativeLoss if family.ordered else SoftmaxLoss)(family, rows)
