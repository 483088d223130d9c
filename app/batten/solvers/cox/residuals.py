"""What each row and each event adds to the score of the partial likelihood."""

import numpy as np

from batten.arrays import Floats
from batten.families.partial_likelihood import Hazards


def schoenfeld(hazards: Hazards, x: Floats) -> Floats:
    """For each event, its row of x less the mean of the sets of its step."""
    sets = hazards.rows.sets
    firsts = np.cumsum(sets.sizes) - sets.sizes
    return np.asarray(x[:, sets.rows] - (np.add.reduceat(hazards.means(x), firsts, axis=1) / sets.sizes)[:, sets.steps])


def row_scores(hazards: Hazards, x: Floats, times: Floats | float = 1.0) -> Floats:
    """For each row, its weight times the slope of the score in that weight (Lin and Wei 1989). Each event's part may be
    multiplied by its entry in `times`."""
    rows, sets, jumps = hazards.rows, hazards.rows.sets, hazards.jumps * times
    found = hazards.risk * (sets.spread(jumps * hazards.means(x)) - x * sets.spread(jumps))
    found[:, sets.rows] += rows.w[sets.rows] * times * schoenfeld(hazards, x)
    return found


def row_jumps(hazards: Hazards, counted: Floats) -> Floats:
    """The same for the sum of the jumps of the cumulative hazard, each times its entry in `counted`."""
    rows, sets = hazards.rows, hazards.rows.sets
    found = -hazards.risk * sets.spread(counted * hazards.jumps / hazards.totals)
    found[sets.rows] += rows.w[sets.rows] * (np.bincount(sets.steps, counted / hazards.totals) / sets.sizes)[sets.steps]
    return found
