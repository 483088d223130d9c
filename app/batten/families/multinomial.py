"""Classes with no order."""

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.families.classes import Classes
from batten.families.family import Words
from batten.families.likelihood import Likelihood
from batten.families.links import SOFTMAX


class Multinomial(Classes):
    """Each class has a linear predictor. Adding one number to them all changes nothing."""

    name, link, canonical = "multinomial", SOFTMAX, True
    words = Words(
        "Multinomial",
        "one of several classes",
        "probability",
        "Mean probability",
        "Each class has a link, and its probability is in proportion to the exponential of that.",
        separated="some classes from the others",
        needed="case of one class",
        distribution="multinomial",
    )

    @property
    def link_count(self) -> int:
        return len(self.levels)

    def log_chances(self, link: Floats) -> Floats:
        return np.asarray(special.log_softmax(link, axis=0))

    def link_of(self, shares: Floats) -> Floats:
        return np.asarray(np.log(shares) - np.log(shares).mean())

    def log_odds_slopes(self, link: Floats) -> tuple[Floats, Floats]:
        own = np.eye(len(link))[:, :, None]
        others = np.where(own, -np.inf, link)
        most = others.max(axis=1)
        shares = np.exp(others - most[:, None])
        total = shares.sum(axis=1)
        return link - most - np.log(total), own - shares / total[:, None]

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        """The slope in each link, and the chances p: a row's curvature is diag(p) - pp'."""
        chances = self.chances(link)
        return (np.arange(len(link))[:, None] == self.codes(rows)) - chances, chances
