"""A quadratic model of the deviance for each of several fits."""

from dataclasses import dataclass, field, replace

import numpy as np

from batten.arrays import Floats
from batten.solvers.path.elastic_net.active_set import ActiveSet
from batten.threads import spread

# From so many columns, LAPACK factors them quicker than the solver takes them in.
_MANY = 100


def _mixed(ours: Floats, theirs: Floats, share: float) -> Floats:
    found = theirs - ours
    found *= share
    found += ours
    return found


@dataclass
class LevelledModel:
    """A Hessian with the levels profiled out. They move by `inverse` of their gradient, less `border` of the slopes'
    move. It may lag behind the fit: that costs steps, and never accuracy."""

    inverse: Floats
    border: Floats
    gram: Floats
    active: ActiveSet | None = field(default=None, init=False)

    def towards(self, other: "LevelledModel", share: float) -> "LevelledModel":
        if share in (0, 1):
            return replace(other if share else self)
        pairs = (self.inverse, other.inverse), (self.border, other.border), (self.gram, other.gram)
        return LevelledModel(*(_mixed(ours, theirs, share) for ours, theirs in pairs))

    def step(self, fit: Floats, gradient: Floats, l1: float, l2: float, tolerance: float, out: Floats) -> None:
        """Writes the minimiser of the model about `fit` to `out`, which holds where to start looking."""
        q = len(self.inverse)
        b, moved = fit[q:], out[q:]
        if self.active is None:
            many = len(b) > _MANY and not l2
            self.active = ActiveSet.of(self.gram, np.flatnonzero(moved)) if many else ActiveSet()
        pull = gradient[q:] - gradient[:q] @ self.border + self.gram @ b
        self.active.solve(self.gram, pull, l1, l2, tolerance, moved)
        out[:q] = fit[:q] + self.inverse @ gradient[:q] - self.border @ (moved - b)


def levelled(hessians: Floats, q: int) -> list[LevelledModel]:
    """The first `q` coefficients are the levels."""
    if not np.isfinite(hessians).all():
        raise np.linalg.LinAlgError
    inverse = np.linalg.inv(hessians[:, :q, :q])
    border = inverse @ hessians[:, :q, q:]
    gram = np.ascontiguousarray(hessians[:, q:, q:] - hessians[:, q:, :q] @ border)
    return list(map(LevelledModel, inverse, border, gram))


def between(ends: list[LevelledModel], first: Floats, last: Floats, fits: Floats) -> list[LevelledModel]:
    """For each of the `fits`, by how far it is along the line between those at which the two `ends` were taken."""
    q = len(ends[0].inverse)
    way = (last - first)[q:]
    along = ends[1].gram @ way
    shares = (fits - first)[:, q:] @ along / max(float(way @ along), 1e-300)
    return spread(lambda share: ends[0].towards(ends[1], share), shares.clip(0, 1).tolist(), size=len(way) ** 2 / 8)
