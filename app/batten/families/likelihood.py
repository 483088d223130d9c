"""A family applied to some rows: what solvers minimise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.jit import kernel, kernel_array
from batten.threads import blocks, spread

if TYPE_CHECKING:
    from batten.families.family import Family

_BLOCK = 65_536


class DesignMatrix(Protocol):
    def against(self, v: Floats) -> Floats: ...
    def times(self, b: Floats) -> Floats: ...
    def cross(self, w: Floats) -> Floats: ...


@kernel
def _to_working(score: Floats, curvature: Floats, prior: Floats) -> None:
    for i in range(len(score)):
        # The floor keeps a badly predicted row's working residual in bounds. It cannot move the optimum, since
        # their product is unchanged.
        floor = 1e-8 * abs(score[i]) + 1e-60
        v = floor if curvature[i] < floor else curvature[i]
        score[i], curvature[i] = score[i] / v, prior[i] * v


@dataclass(frozen=True)
class Likelihood:
    """A response with its weights and offset. Every `eta` below leaves the offset out.

    Penalised IRLS asks only for its `parts`, `predictors` and `expansion`. A likelihood that couples its rows, or has
    several linear predictors, overrides those.
    """

    family: "Family"
    y: Floats
    w: Floats
    offset: Floats | None = None

    def take(self, rows: Ints | Flags | slice) -> "Likelihood":
        y = self.y[rows]
        w = self.w[: len(y)] if len(y) <= len(self.w) and self.even else self.w[rows]
        return self.family.likelihood(y, w, None if self.offset is None else self.offset[rows])

    def normalised(self) -> tuple["Likelihood", float]:
        """With weights that sum to 1. A least-squares response also loses its offset and its mean, which is given."""
        if not self.family.least_squares:
            return replace(self, w=self.w / self.total_weight), 0.0
        shift = self.family.start(self)
        return self.family.likelihood(self.y - self.link(np.array(shift)), self.w / self.total_weight), shift

    @cached_property
    def even(self) -> bool:
        return bool((self.w == self.w[:1]).all())

    def parts(self, most: int) -> list[tuple[slice, "Likelihood"]]:
        """Runs of about so many rows, whose deviances add up to this one's."""
        return [(rows, self.take(rows)) for rows in blocks(len(self.y), most)]

    @cached_property
    def _blocks(self) -> list[tuple[slice, "Likelihood"]]:
        """Each step of a formula is a pass, so many rows are worked on in blocks that stay in the cache."""
        return self.parts(_BLOCK)

    def once(self, function: Callable[[Floats], Floats]) -> Floats:
        """That function of the response, which is kept for the next call."""
        if function.__name__ not in vars(self):
            vars(self)[function.__name__] = function(self.y)
        return cast(Floats, vars(self)[function.__name__])

    def link(self, eta: Floats) -> Floats:
        return eta if self.offset is None else eta + self.offset

    @cached_property
    def total_weight(self) -> float:
        return float(self.w.sum())

    @cached_property
    def mean(self) -> float:
        return float(self.w @ self.y) / self.total_weight

    @cached_property
    def floor(self) -> float:
        """The size below which the deviance is rounding."""
        return 0.0 if self.family.least_squares else self.total_weight * float(self.family.information(self.mean))

    def distance(self, old: Floats, new: Floats) -> float:
        if len(new) > _BLOCK:
            return float(np.max(spread(lambda rows: self.distance(old[rows], new[rows]), blocks(len(new), _BLOCK))))
        moved = new - old
        return float(np.abs(moved, out=moved).max())

    def unit_deviances(self, eta: Floats) -> Floats:
        return self.family.unit_deviances(self, self.link(eta))

    def deviance(self, eta: Floats) -> float:
        if len(eta) > _BLOCK:
            return sum(spread(lambda block: block[1].deviance(eta[block[0]]), self._blocks))
        return float(self.w @ self.unit_deviances(eta))

    def deviance_under(self, family: "Family", eta: Floats) -> float:
        """With other parameters, and whatever was worked out `once`."""
        if len(eta) > _BLOCK:
            return sum(spread(lambda block: block[1].deviance_under(family, eta[block[0]]), self._blocks))
        return float(self.w @ family.unit_deviances(self, self.link(eta)))

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        """IRLS's working residual and working weight, for Newton's method."""
        if self.family.least_squares:
            return self.y - self.link(eta), self.w
        if len(eta) <= _BLOCK:
            r, w = self.family.derivatives(self, self.link(eta))
            _to_working(r, w, kernel_array(self.w))
            return r, w
        r, w = np.empty(len(eta)), np.empty(len(eta))

        def fill(block: tuple[slice, Likelihood]) -> None:
            r[block[0]], w[block[0]] = block[1].working(eta[block[0]])

        spread(fill, self._blocks)
        return r, w

    def scoring(self, eta: Floats) -> tuple[Floats, Floats]:
        """The same by Fisher's expected information, from which residuals and covariances come."""
        family = self.family
        if family.canonical:
            return self.working(eta)
        r = family.derivatives(self, link := self.link(eta))[0]
        _to_working(r, w := family.information(family.link.inverse(link)), kernel_array(self.w))
        return r, w

    def pearson(self, eta: Floats) -> Floats:
        """Its residuals, neither scaled nor standardised."""
        r, w = self.scoring(eta)
        return np.asarray(r * np.sqrt(w))

    def predictors(self, x: DesignMatrix, b: Floats) -> Floats:
        return x.times(b)

    def expansion(self, x: DesignMatrix, b: Floats, curved: bool) -> tuple[float, Floats, Floats]:
        """The deviance at the coefficients b, the score and, if `curved`, the information."""
        eta = self.predictors(x, b)
        r, w = self.working(eta)
        return self.deviance(eta), x.against(w * r), x.cross(w) if curved else np.zeros(0)

    def overlap(self, eta: Floats, rows: slice = slice(None)) -> tuple[float, float]:
        """The highest link of a row that pulls down, and the lowest of one that pulls up. A response that lies on one
        of the family's bounds pulls one way only."""
        link, y, (low, high) = self.link(eta)[rows], self.y[rows], self.family.bounds
        return link[y < high].max(initial=-np.inf), link[y > low].min(initial=np.inf)

    def splits(self, eta: Floats) -> bool:
        """Whether some threshold on the link puts every event on one side and every non-event on the other."""
        few = slice(None, None, max(len(eta) // 256, 1))
        return all(np.less(*self.overlap(eta, rows)) for rows in (few, slice(None))) and not np.isnan(eta).any()

    @cached_property
    def constant(self) -> float:
        return self.family.constant(self)
