"""Generalised least squares on a basis. Outside least squares it is repeated on IRLS's working model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.noise.dependence import DependenceSearch, Penalties
from batten.solvers.noise.whitened_rows import WhitenedRows
from batten.solvers.noise.whitening import Arrangement, Correlation

_LONGEST_STEP, _STEPS = 3.0, 40


class BasisFit(NamedTuple):
    """`b` has a coefficient for every column. `root` is of the inverse of the penalised cross-product, for those at the
    penalties' places. `objective` is the deviance plus the penalty. `detail` is the basis's own."""

    b: Floats
    penalties: Penalties
    root: Floats
    df: float
    objective: float
    detail: Any = None


class CurveBasis(ABC):
    """A method's curve as a linear model, whose `columns` start with the intercept. It is `settled` once it has been
    made to suit a fit. Its rows count as `n`, and their variance is 1 unless it `has_scale`."""

    columns: Columns
    n: int
    has_scale = True
    settled = False

    def like(self, other: "CurveBasis") -> Self:
        self.n, self.has_scale = other.n, other.has_scale
        return self

    @abstractmethod
    def solve(self, point: Expansion) -> BasisFit:
        """For a sum of squares, which is the quadratic about that point."""


@dataclass(frozen=True)
class GeneralisedFit:
    """`rows` are the working model that it was solved on."""

    basis: CurveBasis
    rows: WhitenedRows
    dependence: Correlation
    fit: BasisFit

    @cached_property
    def eta(self) -> Floats:
        return self.basis.columns.times(self.fit.b)

    @cached_property
    def leverage(self) -> Floats:
        """The share of a row's variance that its residual lacks."""
        variances = self.basis.columns.take(self.fit.penalties.places).variances(self.fit.root)
        return np.minimum(variances * self.rows.w, 0.95)

    @property
    def scale(self) -> float:
        return self.fit.objective / max(self.basis.n - int((self.fit.penalties.total == 0).sum()), 1)

    def search(self, rows: WhitenedRows | None = None, named: bool = False) -> DependenceSearch:
        return DependenceSearch(rows or self.rows, self.fit.penalties, self.basis.has_scale, named)

    @classmethod
    def start(
        cls, basis: CurveBasis, likelihood: Likelihood, eta: Floats, arrangement: Arrangement
    ) -> "GeneralisedFit":
        """As if the rows were independent, from a link that need not be in the basis."""
        (r, w), columns = likelihood.scoring(eta), basis.columns
        z, b = eta + r, np.zeros(columns.shape[0])
        b[0] = z @ w / w.sum()
        z = z - b[0]
        fit = basis.solve(Expansion(b, float(w * z @ z), columns.against(w * z), columns.cross(w)))
        return cls(
            basis, WhitenedRows(columns, fit.b, z + b[0] - columns.times(fit.b), w, arrangement), Correlation(), fit
        )

    def working_rows(self, likelihood: Likelihood, arrangement: Arrangement) -> WhitenedRows:
        return WhitenedRows(self.basis.columns, self.fit.b, *likelihood.scoring(self.eta), arrangement)

    def on(self, rows: WhitenedRows, dependence: Correlation) -> "GeneralisedFit":
        checkpoint()
        fit = GeneralisedFit(self.basis, rows, dependence, self.basis.solve(rows.at(dependence)))
        if rows.arrangement.subjects is not None:
            rows.forget()
        return fit

    def at(self, b: Floats) -> "GeneralisedFit":
        return GeneralisedFit(self.basis, self.rows, self.dependence, self.fit._replace(b=b))

    def converged(self, likelihood: Likelihood) -> tuple["GeneralisedFit", bool]:
        """Steps that do not shrink are damped, since the working correlation makes this no descent."""
        current, share, last = self, 1.0, np.inf
        for _ in range(0 if likelihood.family.least_squares else _STEPS):
            after = current.on(current.working_rows(likelihood, self.rows.arrangement), self.dependence)
            moved = float(np.abs(after.eta - current.eta).max())
            if moved < 1e-5:
                return after, True
            share, last = share / 2 if moved > 0.9 * last else share, moved
            b = current.fit.b + (after.fit.b - current.fit.b) * min(share, _LONGEST_STEP / moved)
            current = after.at(b)
        return current, likelihood.family.least_squares
