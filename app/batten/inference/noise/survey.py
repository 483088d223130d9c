"""Whether the weights of events or labels count rows."""

import numpy as np

from batten.design.frame.follow_up import strata_of
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest

_MOST_COLUMNS = 50


def survey_weights(frame: ModelFrame, request: FitRequest) -> bool:
    """Any but those of a table of frequencies say how much a row matters, and not how well it is known."""
    if frame.family.censored:
        return _weighs_times(frame, request)
    return _weighs_labels(frame, request) and not is_frequency_table(frame, request)


def _weighs_times(frame: ModelFrame, request: FitRequest) -> bool:
    """In a life table the weights are whole, times and patterns recur, and no row repeats another."""
    own, table = frame.likelihood, frame.table
    if request.noise.plain or (own.w == 1).all():
        return False
    if (own.w % 1).any() or 2 * len(table.levels(request.y)[0]) > table.rows:
        return True
    columns = [name for name in request.columns(table) if name != request.weights]
    patterns = strata_of(table, request.predictors(table)).max() + 1
    return bool(strata_of(table, columns).max() + 1 < table.rows or 2 * patterns > table.rows)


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
