"""The columns of a path under the partial likelihood, and their information.

Risk sets couple the rows, so the information in the links is no diagonal. Steps on its diagonal part alone converge
only linearly, and ever more slowly as the hazards spread.
"""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from batten.arrays import Flags, Floats
from batten.families.likelihood import Likelihood
from batten.families.partial_likelihood import Hazards, PartialLikelihood
from batten.progress import checkpoint
from batten.solvers.cox.rows import RiskRows, information
from batten.solvers.path.curvature import Curvature
from batten.solvers.path.scaling import Scaling, standardised
from batten.threads import blocks, spread

# The information is a difference, which may round to below 0 by this share of its parts.
INFORMATION_ROUNDING = 1e-14


def hazards_at(rows: Likelihood, eta: Floats) -> Hazards:
    return cast(PartialLikelihood, rows).hazards(eta)


def in_time_order(columns: Floats, rows: Likelihood, standardize: bool) -> tuple[Floats, Scaling, Likelihood]:
    """Standardised, and sorted so that passes run through memory. A column that varies in no risk set, such as one
    that the strata fix, counts as constant."""
    order = RiskRows.order(own := cast(PartialLikelihood, rows))
    (z, scaling), own = standardised(columns, rows.w, standardize), own.take(order)
    seen = np.flatnonzero(~own.sets.never)
    _, firsts, parts = np.unique(own.sets.components[seen], return_index=True, return_inverse=True)
    leaders, least = seen[firsts][parts], 1e-12 * scaling.sd / scaling.scale

    def arrange(part: slice) -> Flags:
        z[part] = own_z = z[part].take(order, axis=1)
        # A few rows clear nearly every column.
        varies: Flags = np.abs(own_z[:, seen[-32:]] - own_z[:, leaders[-32:]]).max(axis=1) > least[part]
        for j in np.flatnonzero(~varies):
            varies[j] = (np.abs(own_z[j, seen] - own_z[j, leaders]) > least[part][j]).any()
        return varies

    varies = np.concatenate(spread(arrange, blocks(len(z), max(2**18 // len(order), 1))))
    z[~varies] = 0
    return z, replace(scaling, sd=scaling.sd * varies, scale=np.where(varies, scaling.scale, np.inf)), own


def information_diagonal(hazards: Hazards, z: Floats) -> Floats:
    def part(some: slice) -> Floats:
        whole = z[some] ** 2 @ hazards.expected
        left = whole - hazards.means(z[some]) ** 2 @ hazards.rows.shares
        return np.asarray(np.maximum(left, INFORMATION_ROUNDING * whole))

    return np.concatenate(spread(part, blocks(len(z), max(2**18 // z.shape[1], 1))))


def rough_information(hazards: Hazards, z: NDArray[Any], unit: Floats) -> Floats:
    """Of the columns over their `unit`, in single precision, which halves its time and its memory."""
    means, rows = np.empty((len(z), len(hazards.totals)), np.float32), hazards.rows
    scales, roots = np.sqrt(rows.shares) / hazards.totals, np.sqrt(hazards.expected).astype(z.dtype)
    shrink = (1 / unit[:, None]).astype(z.dtype)

    def fill(j: int) -> None:
        means[j] = rows.sets.sums(z[j].astype(np.float64, copy=False), hazards.risk) * (scales / unit[j])

    def square(x: NDArray[np.float32]) -> Floats:
        return np.asarray(x @ x.T, np.float64)

    def part(run: slice) -> Floats:
        total = np.zeros((len(z), len(z)))
        for first in range(run.start, run.stop, 2048):
            checkpoint()
            some = slice(first, min(first + 2048, run.stop))
            total += square((z[:, some] * roots[some] * shrink).astype(np.float32, copy=False))
            total -= square(means[:, some])
        return total

    spread(fill, range(len(z)), size=len(roots))
    return np.asarray(sum(spread(part, blocks(len(roots), -(-len(roots) // 4)))))


def link_root(hazards: Hazards) -> Floats:
    """The lower Cholesky factor of the n × n information in the links, made just definite."""
    whole = hazards.curvature(np.eye(len(hazards.link)))
    whole += np.diag(1e-10 * hazards.expected + 1e-14 * hazards.expected.max())
    return np.asarray(linalg.cholesky(whole, lower=True))


@dataclass
class RiskCurvature(Curvature):
    """The likelihood cannot see the level, which its infinite `total` leaves where it is."""

    hazards: Hazards = field(kw_only=True)

    @classmethod
    def at(cls, hazards: Hazards, z: Floats) -> "RiskCurvature":
        matrix = information(hazards, z) if len(z) else np.empty((0, 0))
        matrix.flat[:: len(z) + 1] += INFORMATION_ROUNDING * np.einsum("ji,ji,i->j", z, z, hazards.expected)
        return cls(np.inf, np.zeros(len(z)), matrix, hazards=hazards)

    def _weighed(self, z: Floats, mean: Floats, v: Floats) -> Floats:
        return self.hazards.curvature(z) + INFORMATION_ROUNDING * v * z
