"""What the responses themselves say of how to model them: their zeros, ties and sign."""

import numpy as np

from batten.arrays import Floats
from batten.families.family import Family
from batten.inference.centiles.form import ResponseForm
from batten.inference.centiles.law import ResponseScale
from batten.inference.centiles.layout import round_number
from batten.inference.centiles.surfaces import CentileInputs

_FEW_VALUES = 20


def _whole(y: Floats, family: Family) -> bool:
    """Counts, and a measure of a few whole values, have whole centiles."""
    return not (y % 1).any() and (family.discrete or len(np.unique(y)) <= min(_FEW_VALUES, len(y) / 5))


def _limit(y: Floats, end: float) -> float | None:
    """An end that many rows share, such as a full score or a limit of detection."""
    return float(end) if np.count_nonzero(y == end) >= max(10, len(y) / 50) else None


def forms_for(y: Floats, family: Family, rows: CentileInputs) -> list[ResponseForm]:
    """Those worth trying. An offset can be taken out only on the scale of the link."""
    offset = bool(rows.offset.any())
    whole, size = _whole(y, family), round_number(float(np.median(np.abs(y[y != 0]))))
    floor, ceiling = (None if family.discrete or offset else _limit(y, end) for end in (y.min(), y.max()))
    if y.min() < 0 or (offset and not family.link.ratios):
        floor = floor if y.min() < 0 else 1e-6 * size * bool(y.min())
        return [ResponseForm(ResponseScale("plain", size), whole, floor, ceiling)]
    scales = [ResponseScale("log", size), ResponseScale("bent", size), ResponseScale("bent", size / 16)]
    if offset and not whole:
        return [ResponseForm(scales[0])]
    highest = (np.floor(10 * np.max(rows.link + rows.offset)).item() + 1) / 10 if offset else None
    return [ResponseForm(scale, whole, floor, ceiling, highest) for scale in scales]


def _mirrored(y: Floats, limit: float, places: Floats, positive: bool) -> Floats:
    """The rows at a limit go as far beyond it as the same number of others lie within."""
    on = y == limit
    others = y[~on][np.argsort(np.abs(y[~on] - limit))[: on.sum()]]
    images = others[(places * len(others)).astype(np.int64)]
    return np.asarray(limit * limit / images if positive and others[0] > limit else 2 * limit - images)


def untied(y: Floats, form: ResponseForm) -> Floats:
    """Each tied value is spread over the interval that was rounded to it, or else a spread could shrink to nothing
    about a tie. Neighbouring rows get far-apart places in it."""
    values, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    ranks = np.empty(len(y))
    ranks[np.argsort(codes, kind="stable")] = np.arange(len(y))
    places = (ranks + 0.5) * 0.6180339887498949 % 1
    if form.whole:
        return y - places
    gaps = np.diff(values, prepend=0 if values[0] > 0 else -np.inf, append=np.inf)
    widths = np.where(sizes > 1, np.minimum(gaps[:-1], gaps[1:]), 0)
    spread = y + (places - 0.5) * (widths[codes] if len(values) > 1 else 1e-6 * y)
    for limit in form.ends if len(values) > 1 else ():
        if np.any(y == limit):
            spread = np.where(y == limit, _mirrored(y, limit, places, form.scale.kind != "plain"), spread)
    return np.asarray(spread)
