"""The smoothing spline as a linear smoother: its fits at the knots."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.solvers.spline import filters, innovations
from batten.solvers.spline.blockwise import combined
from batten.threads import blocks, spread

# Below this λ, relative to the mean weight, the filter's products would leave the range of a double.
_LEAST_LAMBDA = 1e-100
# Steps of the filter that are worth a call.
_STEPS = 5_000


class KnotFit(NamedTuple):
    """One fit, at the knots. `slack` is 1 - leverage."""

    residual: Floats
    variance: Floats
    slack: Floats
    log_det: float


class SmootherSums(NamedTuple):
    """Summaries of fits, one entry per λ. `squares` is the sum of squares that their criterion asks for."""

    df: Floats
    slack: Floats
    squares: Floats
    log_det: Floats


def sums_over(h: Floats, w: Floats, y: Floats, spans: Ints, unit: Floats, lambdas: Floats, reml: bool) -> SmootherSums:
    """For GCV or REML. Each row of `spans` has some knots, the `unit` of their weights, and whole lanes of λ."""
    unit = unit[:, None]
    q = np.ascontiguousarray(unit / lambdas).reshape(-1, filters.LANES)
    out, m = np.empty((3, *q.shape)), spans[:, 1:] - spans[:, :1]
    innovations.sums_of(h, w, y, spans.repeat(lambdas.shape[1] // filters.LANES, axis=0), q, reml, out)
    slack, squares, log_det = out.reshape(3, *lambdas.shape)
    return SmootherSums(np.maximum(m - slack, 2), slack, unit * squares, log_det + 2 * np.log(unit))


@dataclass(frozen=True)
class Knots:
    """The distinct values of sorted x. `gaps` are on x scaled to [0, 1], in the form that the filters take."""

    x: Floats
    gaps: Floats
    starts: Ints
    rows: int

    @classmethod
    def of(cls, x: Floats, pool: bool = True) -> "Knots":
        """Without `pool`, tied rows stay apart with gaps of 0."""
        fresh = np.concatenate([[True], x[1:] != x[:-1]])
        starts = np.flatnonzero(fresh) if pool and not fresh.all() else np.arange(len(x))
        distinct = x if len(starts) == len(x) else x[starts]
        # Differences come before scaling: timestamps a millisecond apart keep their gap.
        gaps = np.zeros(len(distinct) + 1)
        np.subtract(distinct[1:], distinct[:-1], out=gaps[1:-1])
        gaps /= x[-1] - x[0]
        return cls(distinct, gaps, starts, len(x))

    @property
    def span(self) -> float:
        return float(self.x[-1] - self.x[0])

    def pool(self, w: Floats, y: Floats) -> "Smoother":
        if len(self.x) == self.rows:
            return Smoother(self, w, y)
        total = np.add.reduceat(w, self.starts)
        return Smoother(self, total, np.add.reduceat(w * y, self.starts) / total)

    def to_rows(self, values: Floats) -> Floats:
        return values if len(self.x) == self.rows else np.repeat(values, np.diff(self.starts, append=self.rows))


class Smoother:
    """Minimises Σ w (y - f)² + λ ∫ f''² for one weight and response at each knot. λ may be 0 or infinite."""

    def __init__(self, knots: Knots, w: Floats, y: Floats) -> None:
        self.knots, self.w, self.y = knots, w, y
        self.unit = float(w.mean())
        self.scaled_w = w if self.unit == 1 else combined(np.divide, w, self.unit)
        self._kept: tuple[tuple[float, bool], Floats] | None = None

    def lambda_range(self) -> tuple[float, float]:
        """From a λ that all but interpolates to one that all but gives the straight line."""
        gaps = self.knots.gaps
        least = 1e-5 * float(self.scaled_w.min()) * float(gaps.min(where=gaps > 0, initial=1.0)) ** 3
        return self.unit * max(least, _LEAST_LAMBDA), 100 * self.unit * len(self.w)

    def precision(self, lam: float) -> float:
        # Interpolation is reached, to rounding, long before λ is 0.
        least = 1e-13 * self.lambda_range()[0] / self.unit if lam < 1e-20 * self.unit else 0.0
        return 1 / max(lam / self.unit, least, _LEAST_LAMBDA)

    def milestones(self, lam: float, noisy: bool = False) -> Floats:
        """Of both filters. The last that were asked for are kept."""
        if (kept := self._kept) is None or kept[0] != (lam, noisy):
            data = self.knots.gaps, self.scaled_w, self.y, self.precision(lam)
            found = filters.room_for_milestones(len(self.w), noisy)
            spread(lambda side: filters.milestones(*data, side, found[side]), (0, 1), size=len(self.w))
            kept = self._kept = (lam, noisy), found
        return kept[1]

    def at_knots(self, lam: float) -> KnotFit:
        data, (ups, downs) = (self.knots.gaps, self.scaled_w, self.y, self.precision(lam)), self.milestones(lam)
        out = np.empty((3, len(self.w)))
        parts = spread(
            lambda part: filters.smooth(*data, ups, downs, part.start, part.stop, out), blocks(len(ups), 4096)
        )
        if self.unit != 1:
            combined(np.divide, out[1], self.unit, out[1])
        return KnotFit(out[0], out[1], out[2], sum(parts) + 2 * np.log(self.unit))

    def _in_lanes(self, measure: Callable[[Floats], Sequence[Floats]], lambdas: Floats, at_once: int) -> SmootherSums:
        """There are whole lanes of λ. Each call takes so many lanes `at_once`."""
        lanes = lambdas.reshape(-1, filters.LANES)
        parts = spread(lambda some: measure(lanes[some].ravel()), blocks(len(lanes), at_once), 0.3, 10 * len(self.w))
        return SmootherSums(*np.concatenate(parts, axis=-1).reshape(4, -1))

    def left_out(self, lambdas: Floats) -> SmootherSums:
        """With the squares of leave-one-out, and a df that keeps its digits next to 2."""

        def measure(own: Floats) -> Sequence[Floats]:
            df, slack, press = filters.score(self.knots.gaps, self.scaled_w, self.y, self.unit / own)
            return df, slack, self.unit * press, np.zeros(len(own))

        return self._in_lanes(measure, lambdas, 1)

    def sums(self, lambdas: Floats, reml: bool) -> SmootherSums:
        data = self.knots.gaps, self.scaled_w, self.y, np.array([[0, len(self.w)]]), np.array([self.unit])
        return self._in_lanes(lambda own: sums_over(*data, own[None], reml), lambdas, -(-_STEPS // len(self.w)))
