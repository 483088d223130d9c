"""What the families of amounts share: a variance of φ μᵖ over the row's weight."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.families.learning import Learning
from batten.families.likelihood import Likelihood
from batten.families.log_mean import LogMean

# Of the log of a typical row's squared coefficient of variation.
TIGHTEST, LOOSEST = -60.0, 30.0
# A smaller change of the scale hardly moves a curve.
_MATTERS = 1.25


@dataclass(frozen=True, kw_only=True)
class Amounts(LogMean, Learning):
    """`scale` is the likelihood's φ. `row_worth` is the mean deviance over it, which only a normal law makes 1.
    `excess` is Pearson's scale over it, where that is surely more than the law allows."""

    scale: float | None = None
    row_worth: float = 1.0
    excess: float = 1.0

    has_scale = True

    @property
    def contrast(self) -> str:
        return "mean-ratio"

    @property
    def dispersion(self) -> float:
        return self.scale or 1.0

    def worth(self, n: Any) -> Any:
        return n * self.row_worth / self.excess

    def examined(self, rows: Likelihood, eta: Floats) -> Self:
        return self._judged_by(rows, self.likelihood(rows.y, rows.w, rows.offset).pearson(eta) ** 2)

    def _judged_by(self, rows: Likelihood, squares: Floats) -> Self:
        """By Pearson's `squares`. Under too small a scale, the smoothness would follow each huge amount."""
        ratio = float(squares.mean()) / self.dispersion
        # The law's kurtosis is at most 6 times its squared coefficient of variation.
        error = np.sqrt((2 + 6 * self.dispersion / self._unit(rows)) / len(squares))
        return replace(self, excess=ratio if max(1 + 3 * error, _MATTERS) < ratio < np.inf else 1.0)

    def fitted(self, deviance: float, df: float, n: int) -> Self:
        worth = (deviance / self.dispersion + df) / n
        return replace(self, row_worth=worth if worth * n > df + 0.5 else 1.0)

    def misfit(self, deviance: Floats, n: int) -> Floats:
        """The `constant` is taken at the `scale`, and about there it changes as the rows' worth times log φ."""
        return np.asarray(n * self.row_worth * (1 + np.log(deviance / (n * self.row_worth * self.dispersion))))

    def surprise(self, rows: Likelihood, link: Floats, sigma: float | None) -> float:
        return float(rows.w @ self.unit_deviances(rows, link)) / self.dispersion + rows.constant

    def _unit(self, rows: Likelihood) -> float:
        """The φ that gives a typical row a coefficient of variation of 1."""
        return float(self.information(rows.mean)) * rows.total_weight / len(rows.y)

    def _log_scale(self, rows: Likelihood, link: Floats) -> float:
        scale = self.scale or rows.w @ self.unit_deviances(rows, link) / len(link)
        return float(np.log(max(scale / self._unit(rows), 1e-300)))

    def _widened(
        self, link: Floats, variance: Floats, dispersion: Floats | float, critical: float
    ) -> tuple[Floats, Floats, float]:
        """A new observation's mean and squared coefficient of variation, with the fit's own uncertainty; and the chance
        of each tail, which allows for that of the scale."""
        own = dispersion / self.information(np.exp(link))
        return np.exp(link), own * np.exp(variance) + np.expm1(variance), float(special.ndtr(-critical))
