"""Whether the weights of a response of labels count rows."""

import numpy as np

from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest

_MOST_COLUMNS = 50


def survey_weights(frame: ModelFrame, request: FitRequest) -> bool:
    """Counts come as a table of frequencies: whole numbers, in which no row repeats another, and most come with a twin
    that has another outcome. Any other weights say how much a row matters, and not how well it is known."""
    own = frame.likelihood
    if (
        request.noise.plain
        or request.weights is None
        or not own.family.labelled
        or (own.y % 1).any()
        or (own.w == 1).all()
    ):
        return False
    if (own.w % 1).any():
        return True

    def tabulated(names: list[str]) -> bool:
        pattern = np.zeros(len(own.y), np.int64)
        for name in names:
            levels, codes = frame.column(name).levels(name)
            # A column that numbers the rows, or counts them in another way, is no part of a pattern.
            if name in predictors or 2 * len(levels) <= len(codes) + 1:
                pattern = np.unique(pattern * (len(levels) + 1) + codes, return_inverse=True)[1]
        sizes, cells = np.bincount(pattern), np.unique(pattern * (own.y.max() + 1) + own.y)
        return bool(len(cells) == len(pattern) and 3 * (sizes > 1).sum() >= len(sizes))

    predictors = request.predictors(frame.table)
    others = [name for name in frame.types if name not in (request.y, request.weights)]
    return not (tabulated(predictors[:_MOST_COLUMNS]) or tabulated(others[:_MOST_COLUMNS]))
