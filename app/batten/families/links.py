"""Links between the mean and the linear predictor."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from scipy import special

from batten.arrays import Floats

Language = Literal["python", "javascript", "sql", "xlsx"]


@dataclass(frozen=True)
class Link:
    """`scale` is what the linear predictor is called, unless it is the mean itself. Two of its values are compared by
    their difference, or by its exponential if the `contrast` is a ratio. `code` is the inverse in each language that a
    model is exported to, with {0} for its argument. `slope` is that of the inverse, as a function of the mean."""

    name: str
    function: Callable[[Any], Any]
    inverse: Callable[[Floats], Floats]
    scale: str | None
    contrast: str
    code: Mapping[Language, str]
    slope: Callable[[Any], Any] = np.asarray

    @property
    def ratios(self) -> bool:
        return self.contrast != "difference"


def _logistic_slope(mean: Any) -> Any:
    return mean * (1 - mean)


IDENTITY = Link(
    "identity", np.asarray, np.asarray, None, "difference", dict.fromkeys(get_args(Language), "{0}"), np.ones_like
)
LOGIT = Link(
    "logit",
    special.logit,
    special.expit,
    "log odds",
    "odds-ratio",
    {
        "python": "exp(min({0}, 0)) / (1 + exp(-abs({0})))",
        "javascript": "1 / (1 + exp(-{0}))",
        "sql": "CASE WHEN {0} < -700 THEN 0 WHEN {0} > 700 THEN 1 ELSE 1 / (1 + EXP(-{0})) END",
        "xlsx": "EXP(MIN({0},0))/(1+EXP(-ABS({0})))",
    },
    _logistic_slope,
)
LOG = Link(
    "log",
    np.log,
    np.exp,
    "log mean",
    "rate-ratio",
    {
        "python": "exp({0})",
        "javascript": "exp({0})",
        "sql": "CASE WHEN {0} < -700 THEN 0 WHEN {0} < 709.78 THEN EXP({0}) END",
        "xlsx": "IF({0}<709.78,EXP({0}),NA())",
    },
)
LOG_HAZARD = Link("log hazard", np.log, np.exp, "log hazard", "hazard-ratio", LOG.code)
# These two are of one of several linear predictors. `Classes.chances` reads them together.
SOFTMAX = Link("softmax", np.log, np.exp, "log odds", "odds-ratio", LOG.code)
CUMULATIVE_LOGIT = Link(
    "cumulative logit", special.logit, special.expit, "log odds of a higher class", "odds-ratio", LOGIT.code
)
