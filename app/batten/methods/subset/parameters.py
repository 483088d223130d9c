"""AIC and BIC of subsets in a family with parameters of its own, which each subset learns for itself."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from batten.arrays import Floats
from batten.design.frame.model_frame import ModelFrame
from batten.families.learning import Learning
from batten.selection.scores import information


def own_criteria(frame: ModelFrame, family: Learning, fits: Iterable[tuple[Floats, int]]) -> dict[str, Floats]:
    """`fits` has each subset's link and df. At the chosen subset's parameters, every other would look worse than it is,
    and the choice would stay wherever it began. The coefficients are kept, since they hardly depend on those."""
    aic, bic = np.array(list(_scored(frame, family, fits))).T
    return {"aic": aic, "bic": bic}


def _scored(frame: ModelFrame, family: Learning, fits: Iterable[tuple[Floats, int]]) -> Iterator[list[Floats]]:
    rows = frame.likelihood
    for eta, df in fits:
        family = family.most_likely(rows, eta)[0]
        own = replace(frame, family=family, likelihood=family.likelihood(rows.y, rows.w, rows.offset))
        deviance = own.likelihood.deviance(eta)
        yield [information(own, deviance, df, "aic"), information(own, deviance, df, "bic")]
