"""An autoregression on even steps. Its whitened cross-product times 1 - ρ² is a quadratic in ρ, so three passes over
the rows give it for a whole search."""

from collections.abc import Callable

import numpy as np

from batten.arrays import Floats
from batten.threads import spread

_NODES = 0.0, 0.6, 0.99
# Steps that differ by no more than this do so by the rounding of x.
_ROUNDING = 1e-9


class EvenSteps:
    def __init__(self, known: Floats, pairs: int) -> None:
        self._known, self._pairs = known, pairs

    @classmethod
    def of(cls, gaps: Floats, cross: Callable[[float], Floats], size: int) -> "EvenSteps | None":
        """None for uneven steps. `size` is as in `spread`."""
        pairs = np.count_nonzero((gaps > 1 - _ROUNDING) & (gaps < 1 + _ROUNDING))
        if pairs + np.count_nonzero(np.isinf(gaps)) < len(gaps):
            return None
        return cls(np.array(spread(lambda rho: cross(rho) * (1 - rho * rho), _NODES, size=size)), int(pairs))

    @staticmethod
    def reaches(rho: float) -> bool:
        """Nearer to 1, the quadratic is a small difference of large numbers."""
        return rho <= _NODES[-1]

    def cross(self, rho: float) -> Floats:
        weights = [np.prod([(rho - other) / (node - other) for other in _NODES if other != node]) for node in _NODES]
        return np.tensordot(np.array(weights) / (1 - rho * rho), self._known, 1)

    def log_det(self, rho: float) -> float:
        return self._pairs * float(np.log1p(-rho * rho))
