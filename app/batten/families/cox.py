"""The time to an event, under proportional hazards."""

from typing import Any, cast

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.families.family import Family, Words
from batten.families.likelihood import Likelihood
from batten.families.links import LOG_HAZARD
from batten.families.partial_likelihood import PartialLikelihood


class Cox(Family):
    """Its rows are a `PartialLikelihood`. What is asked of one row is Poisson's, given the fitted baseline."""

    name, link, bounds = "cox", LOG_HAZARD, (0.0, np.inf)
    censored = canonical = True
    words = Words(
        "Cox",
        "a time to an event",
        "hazard ratio",
        "Mean log hazard",
        "The mean is the hazard against that of an average row, and the link is its log.",
        "a hazard ratio above 0",
        "the earlier events from the rest",
        "event",
        "a time to an event, with proportional hazards",
    )

    def likelihood(self, y: Floats, w: Floats, offset: Floats | None = None) -> Likelihood:
        raise TypeError("A partial likelihood needs its rows' follow-up.")

    def variance(self, mean: Any) -> Any:
        return mean

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        residual, expected = self.derivatives(rows, link)
        return np.asarray(-2 * (residual + special.xlogy(rows.y, expected)))

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        hazards = cast(PartialLikelihood, rows).hazards(link if rows.offset is None else link - rows.offset)
        return hazards.score / rows.w, hazards.expected / rows.w

    def constant(self, rows: Likelihood) -> float:
        own = cast(PartialLikelihood, rows)
        return 2 * float(own.shares @ np.log(own.least_totals))

    def start(self, rows: Likelihood) -> float:
        return 0.0
