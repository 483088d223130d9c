"""What defines a path, apart from its rows."""

from dataclasses import dataclass
from typing import Literal

from batten.arrays import Floats, Ints
from batten.solvers.path.general.quadratic import FirstOrder

Solver = Literal["auto", "lars"] | FirstOrder
Variant = Literal["lasso", "lar", "stagewise"]


@dataclass(frozen=True)
class PathSettings:
    """P(b) = α ‖b‖₁ + (1 - α) R(b). R is Σ √size ‖b_g‖ with `groups`, ‖Γb‖² / 2 with a `matrix` Γ, and else
    Σ |b|^q / q. Arrays have an entry for each column, and `groups` numbers them from 0.

    `adaptive` is the power of the weights that come from a ridge fit at the λ `pilot`. With `relax`, the chosen
    columns are fitted again at that share of λ. The last two fields are for LARS.
    """

    alpha: float = 1.0
    standardize: bool = True
    q: float = 2.0
    groups: Ints | None = None
    orthonormalize: bool = False
    matrix: Floats | None = None
    factors: Floats | None = None
    signs: Floats | None = None
    adaptive: float | None = None
    pilot: float = 0.0
    relax: float = 1.0
    solver: Solver = "auto"
    variant: Variant = "lasso"
    step: float | None = None

    @property
    def elastic(self) -> bool:
        """Whether it is an elastic net and no more, for which there are quicker solvers."""
        extras = self.groups, self.matrix, self.factors, self.signs, self.adaptive
        return all(extra is None for extra in extras) and (self.q, self.relax, self.solver) == (2, 1, "auto")

    @property
    def ridge(self) -> "PathSettings":
        return PathSettings(0.0, self.standardize)

    @property
    def sparse(self) -> bool:
        return self.alpha > 0 or self.groups is not None or self.q < 1
