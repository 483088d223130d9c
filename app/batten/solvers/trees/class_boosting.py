"""Boosting for classes. The training rows must have every class."""

from typing import cast

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.families import FOR_TWO_VALUES
from batten.families.classes import Classes
from batten.families.family import Family
from batten.families.likelihood import Likelihood
from batten.solvers.trees.boosting import Booster
from batten.solvers.trees.forest import Forest

_FLAT = 1e-60


def booster_for(family: Family) -> type[Booster]:
    if not isinstance(family, Classes):
        return Booster
    return _GradeBooster if family.ordered else _ClassBooster


class _ClassBooster(Booster):
    """A sum of trees for each class: Friedman's (2001) algorithm 6."""

    def link(self, rows: Ints | slice = slice(None)) -> Floats:
        return self.eta[:, rows]

    def _start(self, own: Likelihood) -> Floats:
        return cast(Classes, own.family).null_link(own)[:, 0]

    def _targets(self, own: Likelihood, link: Floats) -> list[Floats]:
        chances, count = cast(Classes, own.family).chances(link), len(link)
        # The links move together, so each takes only a part of its own Newton step.
        curvatures = np.maximum(chances * (1 - chances), _FLAT) * count / (count - 1)
        return [own.w * np.array([(own.y == k) - chances[k], curvatures[k], np.ones(len(own.y))]) for k in range(count)]

    def _leaf_step(self, newton: Floats) -> Floats:
        return FOR_TWO_VALUES.leaf_step(newton)


class _GradeBooster(_ClassBooster):
    """One sum of trees, less each of the `cuts`. Those move after every tree, since they must part as the sum grows."""

    cuts: Floats

    def link(self, rows: Ints | slice = slice(None)) -> Floats:
        return self.eta[:, rows] - self.cuts[:, None]

    def step(self) -> list[Forest]:
        trees = super().step()
        self.cuts = _better_cuts(self.cuts, self.eta[0, self._training], self._trained)
        return trees

    def _start(self, own: Likelihood) -> Floats:
        self.cuts, self._trained = -super()._start(own), own
        return np.zeros(1)

    def _targets(self, own: Likelihood, link: Floats) -> list[Floats]:
        slope, curvature = own.family.derivatives(own, link)
        return [own.w * np.array([slope, np.maximum(curvature, _FLAT), np.ones(len(slope))])]


def _better_cuts(cuts: Floats, eta: Floats, own: Likelihood) -> Floats:
    """By one Newton step, short enough to keep their order.

    A row between the cuts a and b has the log likelihood log σ(η - a) + log σ(b - η) + log(1 - exp(a - b))."""
    codes, ends = own.y.astype(np.int64), np.concatenate([[-np.inf], cuts, [np.inf]])

    def by_class(values: Floats | float) -> Floats:
        return np.asarray(np.bincount(codes, own.w * values, len(cuts) + 1), np.float64)

    short, past = special.expit(ends[codes] - eta), special.expit(eta - ends[codes + 1])
    odds = 1 / np.expm1(np.diff(ends))
    apart = by_class(1.0) * odds
    coupling = apart * (1 + odds)
    slope = (by_class(past) + apart)[:-1] - (by_class(short) + apart)[1:]
    diagonal = (by_class(past * (1 - past)) + coupling)[:-1] + (by_class(short * (1 - short)) + coupling)[1:]
    information = np.diag(diagonal * (1 + 1e-9) + _FLAT) - np.diag(coupling[1:-1], 1) - np.diag(coupling[1:-1], -1)
    step = np.linalg.solve(information, slope)
    return np.asarray(cuts + step / max(1.0, np.abs(step).max(), (-2 * np.diff(step) / np.diff(cuts)).max(initial=0)))
