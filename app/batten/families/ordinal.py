"""Ordered classes, with proportional odds."""

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.families.classes import Classes
from batten.families.family import Words
from batten.families.likelihood import Likelihood
from batten.families.links import CUMULATIVE_LOGIT


def _padded(link: Floats) -> Floats:
    return np.pad(link, [(1, 1), (0, 0)], constant_values=[(np.inf, -np.inf), (0, 0)])


def _log_between(above: Floats, below: Floats) -> Floats:
    """Of expit(above) - expit(below), as a product that loses no digits in the tails."""
    return np.asarray(special.log_expit(above) + special.log_expit(-below) + np.log(-np.expm1(below - above)))


class Ordinal(Classes):
    """Link k is the log odds of a class above the k-th: one linear predictor, less that class's cut."""

    name, link, ordered = "ordinal", CUMULATIVE_LOGIT, True
    words = Words(
        "Ordinal",
        "one of several grades",
        "probability",
        "Mean log odds of a higher class",
        "Each link is the log odds of a class above one of the levels.",
        separated="the lower classes from the higher",
        needed="case of one class",
        distribution="ordinal",
    )

    @property
    def link_count(self) -> int:
        return len(self.levels) - 1

    def log_chances(self, link: Floats) -> Floats:
        return _log_between((ends := _padded(link))[:-1], ends[1:])

    def link_of(self, shares: Floats) -> Floats:
        return np.asarray(np.log(np.cumsum(shares[::-1])[-2::-1]) - np.log(np.cumsum(shares)[:-1]))

    def log_odds_slopes(self, link: Floats) -> tuple[Floats, Floats]:
        above, below = (ends := _padded(link))[:-1], ends[1:]
        lower, higher = special.log_expit(-above), special.log_expit(below)
        others, k = np.logaddexp(lower, higher), np.arange(len(link))
        widening = np.exp(below - above - others) / -np.expm1(below - above)
        slopes = np.zeros((len(above), *link.shape))
        slopes[k + 1, k] = (np.exp(lower - others) + widening)[1:]
        slopes[k, k] = -(np.exp(higher - others) + widening)[:-1]
        return _log_between(above, below) - others, slopes

    def sides(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        """Each row's log odds of its own class or a higher one, and of a higher one."""
        ends, codes = np.broadcast_to(_padded(link), (len(link) + 2, len(rows.y))), self.codes(rows)
        return ends[codes, np.arange(len(codes))], ends[codes + 1, np.arange(len(codes))]

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        return -2 * _log_between(*self.sides(rows, link))

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        """In the linear predictor, which moves all the links together."""
        above, below = self.sides(rows, link)
        short, past = special.expit(-above), special.expit(below)
        return short - past, short * special.expit(above) + past * special.expit(-below)
