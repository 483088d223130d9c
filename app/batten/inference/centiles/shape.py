"""The quantiles of what the law leaves, which mend whatever it gets wrong everywhere alike."""

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.inference.centiles.fan import SHAPE_SCORES

# So many rows at each end are never read one by one: they are too few to go by, and would be given away.
_OUTERMOST = 4


def shape_of(scores: Floats, counts: Floats, worth: float, df: float) -> Floats:
    """At the `SHAPE_SCORES`, from held-out scores that are `worth` so many independent ones. It is Student's law,
    moved towards theirs by as much as they surely differ from it."""
    order = np.argsort(scores)
    scores, counts = scores[order], counts[order] / counts.sum()
    normal = special.ndtri(np.cumsum(counts) - counts / 2)
    tame = scores.clip(-1.5 - np.abs(normal), 1.5 + np.abs(normal))
    centre = counts @ tame
    spread = max(np.sqrt(counts @ (tame - centre) ** 2), 0.1)
    plain = centre + spread * special.stdtrit(max(worth / 2, 4), special.ndtr(SHAPE_SCORES))
    inner = slice(_OUTERMOST, -_OUTERMOST)
    gaps = (scores - np.interp(normal, SHAPE_SCORES, plain))[inner]
    shape = plain + _sure_part(gaps, normal[inner], worth)
    # One step back from the fit leaves each row's say in the choice of scale, warp and smoothness.
    shape = centre + (shape - centre) * (1 + 0.3 * df / len(scores))
    # Rows with next to no noise can have any scores, and long tails would magnify those without bound.
    slack = 1.2 + 0.5 * np.abs(SHAPE_SCORES)
    shape = shape.clip(SHAPE_SCORES - slack, SHAPE_SCORES + slack)
    return np.asarray(np.maximum.accumulate(shape - 0.02 * SHAPE_SCORES) + 0.02 * SHAPE_SCORES)


def _sure_part(gaps: Floats, normal: Floats, worth: float) -> Floats:
    """Smoothed, and shrunk by James and Stein's rule."""
    width = 0.8 * worth**-0.2
    at = SHAPE_SCORES.clip(normal[0], normal[-1])
    distances = ((at[:, None] - normal) / width) ** 2
    kernel = np.exp((distances.min(axis=1, keepdims=True) - distances + normal * normal) / 2)
    smooth, share = kernel @ gaps / kernel.sum(axis=1), special.ndtr(at)
    variance = share * (1 - share) * 2 * np.pi * np.exp(at * at) / worth
    evidence = np.mean((smooth * smooth / variance)[np.abs(SHAPE_SCORES) <= 2.5])
    return np.asarray(smooth * max(1 - 0.3 / max(evidence, 1e-12), 0))
