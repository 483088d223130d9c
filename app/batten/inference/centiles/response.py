"""What the responses themselves say of how to model them: their zeros, ties and sign."""

import numpy as np

from batten.arrays import Floats
from batten.families.family import Family
from batten.inference.centiles.fan import ResponseForm
from batten.inference.centiles.law import ResponseScale
from batten.inference.centiles.layout import round_number

_FEW_VALUES = 20


def _whole(y: Floats, family: Family) -> bool:
    """Counts, and a measure of a few whole values, have whole centiles."""
    return not (y % 1).any() and (family.discrete or len(np.unique(y)) <= min(_FEW_VALUES, len(y) / 5))


def forms_for(y: Floats, family: Family, offset: bool) -> list[ResponseForm]:
    """Those worth trying. An offset must be taken out on the scale of the link, but a count's whole law follows it."""
    whole, size = _whole(y, family), round_number(float(np.median(np.abs(y[y != 0]))))
    if y.min() < 0 or (offset and not family.link.ratios):
        floor = None if y.min() < 0 else 1e-6 * size * bool(y.min())
        return [ResponseForm(ResponseScale("plain", size), whole, floor)]
    scales = [ResponseScale("log", size), ResponseScale("bent", size), ResponseScale("bent", size / 16)]
    if offset and not whole:
        return [ResponseForm(scales[0])]
    return [ResponseForm(scale, whole, holds_offset=offset) for scale in scales]


def untied(y: Floats, whole: bool) -> Floats:
    """Each tied value is spread over the interval that was rounded to it, or else a spread could shrink to nothing
    about a tie. Neighbouring rows get far-apart places in it."""
    values, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    ranks = np.empty(len(y))
    ranks[np.argsort(codes, kind="stable")] = np.arange(len(y))
    places = (ranks + 0.5) * 0.6180339887498949 % 1
    if whole:
        return y - places
    gaps = np.diff(values, prepend=0 if values[0] > 0 else -np.inf, append=np.inf)
    widths = np.where(sizes > 1, np.minimum(gaps[:-1], gaps[1:]), 0)
    return np.asarray(y + (places - 0.5) * (widths[codes] if len(values) > 1 else 1e-6 * y))
