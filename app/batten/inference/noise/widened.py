"""A smoothing spline whose covariance is not the textbook's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.terms.bases import Basis
from batten.inference.curves import SmoothingCurve
from batten.solvers.spline.curve import SplineCurve


@dataclass(frozen=True)
class WidenedCurve(SmoothingCurve):
    """The covariance is `own` times the textbook's, plus the products of some functions with themselves: each of
    `errors`, and the curve's distance from the one at the λ `rougher`, over `sigma`."""

    own: float = 1.0
    errors: Basis | None = None
    rougher: float | None = None
    sigma: float = 1.0

    @cached_property
    def _plain(self) -> SmoothingCurve:
        return SmoothingCurve(self.curve, self.level, self.frequentist)

    @cached_property
    def _other(self) -> SplineCurve | None:
        return None if self.rougher is None else SplineCurve(self.curve.smoother, self.rougher)

    @property
    def width(self) -> int:
        return super().width + (0 if self.errors is None else self.errors.size)

    def is_frequentist(self, order: int) -> bool:
        return self.frequentist or (order == 2 and self.own > 0)

    def stored(self) -> dict[str, Any]:
        errors = self.errors and self.errors.stored()
        return {"widening": {"own": self.own, "errors": errors, "rougher": self.rougher, "sigma": self.sigma}}

    def _roots(self, x: Floats, order: int) -> Floats:
        roots = np.empty((0, len(x))) if self.errors is None else self.errors.stable(x, order)
        if self._other is None:
            return roots
        apart = self._other.evaluate(x, order, order == 2)[0] - self.curve.evaluate(x, order, order == 2)[0]
        return np.vstack([roots, apart / self.sigma])

    def _with(self, textbook: tuple[Floats, Floats], roots: Floats) -> tuple[Floats, Floats]:
        return textbook[0], (roots * roots).sum(axis=0) + (self.own and self.own * textbook[1])

    def estimate(self, x: Floats, order: int = 0) -> tuple[Floats, Floats]:
        return self._with(self._plain.estimate(x, order), self._roots(x, order))

    def neighbours(self, x: Floats, order: int = 0) -> Floats:
        roots = self._roots(x, order)
        return np.asarray(
            (roots[:, 1:] * roots[:, :-1]).sum(axis=0) + (self.own and self.own * self._plain.neighbours(x, order))
        )

    def covariance(self, x: Floats) -> Floats:
        roots = self._roots(x, 0)
        return np.asarray(roots.T @ roots + (self.own and self.own * self._plain.covariance(x)))

    def against(self, x: Floats, reference: float) -> tuple[Floats, Floats]:
        roots = self._roots(points := np.append(x, reference), 0)
        if self.own:
            return self._with(self._plain.against(x, reference), roots[:, :-1] - roots[:, -1:])
        value = self._plain.estimate(points)[0]
        return self._with((value[:-1] - value[-1], value), roots[:, :-1] - roots[:, -1:])
