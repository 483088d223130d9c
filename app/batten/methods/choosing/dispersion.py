"""What the likelihood is divided by in AIC and BIC."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.design.frame.model_frame import Observations
from batten.design.frame.request import FitRequest
from batten.families.likelihood import Likelihood
from batten.inference.noise.survey import survey_weights
from batten.results.common import NoiseUsed

# Below this, the same terms would be chosen.
_MATTERS = 1.1


@dataclass(frozen=True)
class CriterionScale:
    """`survey` is the weight of one independent row, if the weights count no rows."""

    dispersion: float = 1.0
    survey: float | None = None

    @property
    def factor(self) -> float:
        return self.survey or self.dispersion

    def added_to(self, used: NoiseUsed) -> NoiseUsed:
        return used.model_copy(update={"dispersion": self.dispersion, "survey_weights": bool(self.survey) or None})


UNSCALED = CriterionScale()


def survey_scale(own: Likelihood) -> CriterionScale:
    """Σw over Kish's effective sample size, (Σw)² / Σw²."""
    return CriterionScale(survey=float(own.w @ (own.w / own.total_weight)))


def criterion_scale(
    request: FitRequest, frame: Observations, ample: Callable[[], tuple[Floats, float]]
) -> CriterionScale:
    """`ample` gives the link on the subsample, and the df, of a model that leaves out nothing that matters."""
    rows, family, asked = frame.subsample(), frame.family, request.noise.dispersion
    own = rows.likelihood
    if family.has_scale:
        return UNSCALED
    if request.weights is not None and survey_weights(rows, request):
        return survey_scale(own)
    if asked == "fixed" or family.dispersion_evidence(own, np.full(len(own.y), own.mean)) is None:
        return UNSCALED
    eta, df = ample()
    mean = family.link.inverse(own.link(eta))
    evidence, squares = family.dispersion_evidence(own, mean), own.w * (own.y - mean) ** 2 / family.variance(mean)
    assert evidence is not None
    usable = np.isfinite(squares) & np.isfinite(evidence[0])
    kurtosis, repeats, squares = evidence[0][usable], evidence[1][usable], squares[usable]
    spare = 1 - df * len(own.y) / frame.rows.used / repeats.sum()
    if not (spare > 0 and (dispersion := float(squares.sum() / repeats.sum() / spare)) > 0):
        return UNSCALED
    # In the test, each row counts by how much it can say.
    weight = 1 / np.maximum(2 + kurtosis, 1)
    p_value = special.chdtrc(2 * weight.sum() * spare, 2 * weight @ (squares / repeats))
    return (
        CriterionScale(dispersion) if asked == "estimated" or (p_value < 0.01 and dispersion > _MATTERS) else UNSCALED
    )


def well_chosen(deviance: Floats, df: Floats, n: int, cost: float) -> int:
    """The place of the model to take a dispersion from, where the full one has too few rows to spare. The criterion
    needs no dispersion of its own, and charges that `cost` for a df."""
    scores = n * np.log(np.maximum(deviance, 1e-300)) + cost * df * n / np.maximum(n - df, 1)
    return int(np.argmin(np.where(df <= max(n / 2, df.min()), scores, np.inf)))
