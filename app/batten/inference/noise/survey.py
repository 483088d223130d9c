"""Whether the weights of a response of labels count rows."""

import numpy as np

from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest

_MOST_COLUMNS = 50


def survey_weights(frame: ModelFrame, request: FitRequest) -> bool:
    """Any but those of a table of frequencies say how much a row matters, and not how well it is known."""
    return _weighs_labels(frame, request) and not is_frequency_table(frame, request)


def _weighs_labels(frame: ModelFrame, request: FitRequest) -> bool:
    own = frame.likelihood
    weighted = not request.noise.plain and request.weights is not None
    return bool(weighted and own.family.labelled and not (own.y % 1).any() and (own.w != 1).any())


def is_frequency_table(frame: ModelFrame, request: FitRequest) -> bool:
    """The weights are whole, no row repeats another, and most come with a twin that has another outcome."""
    own = frame.likelihood
    if not _weighs_labels(frame, request) or (own.w % 1).any():
        return False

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
    return tabulated(predictors[:_MOST_COLUMNS]) or tabulated(others[:_MOST_COLUMNS])
