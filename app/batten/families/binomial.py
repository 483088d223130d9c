"""Events, and shares of trials."""

from typing import Any

import numpy as np
from scipy import optimize, special

from batten.arrays import Floats
from batten.families.family import Family, Words
from batten.families.likelihood import Likelihood
from batten.families.links import LOGIT
from batten.jit import kernel, kernel_array

# A leaf whose rows are all predicted surely, one of them wrongly, would otherwise take a step without bound.
_LONGEST_STEP = 4.0
_FAR_APART = 30


def entropy(y: Floats) -> Floats:
    found, shares = np.zeros(len(y)), np.flatnonzero((y > 0) & (y < 1))
    found[shares] = special.entr(y[shares]) + special.entr(1 - y[shares])
    return found


class Binary(Family):
    """All that does not depend on the link."""

    binary, discrete, bounds = True, True, (0.0, 1.0)

    def variance(self, mean: Any) -> Any:
        return mean * (1 - mean)

    def constant(self, rows: Likelihood) -> float:
        shares = (rows.y > 0) & (rows.y < 1)
        y, w = rows.y[shares], rows.w[shares]
        ways = special.gammaln(w + 1) - special.gammaln(w * y + 1) - special.gammaln(w * (1 - y) + 1)
        return -2 * float(ways.sum() - rows.w @ rows.once(entropy))

    def start(self, rows: Likelihood) -> float:
        """The mean of offsets that lie far apart says little, so then the level is found that gives the rows' mean."""
        if (offset := rows.offset) is None or np.ptp(offset) < _FAR_APART or not 0 < rows.mean < 1:
            return super().start(rows)

        def excess(level: float) -> float:
            return float(rows.w @ (self.link.inverse(level + offset) - rows.y))

        link = float(self.link.function(rows.mean))
        return float(optimize.brentq(excess, link - offset.max() - 1, link - offset.min() + 1))

    def leaf_step(self, newton: Floats) -> Floats:
        return np.clip(newton, -_LONGEST_STEP, _LONGEST_STEP)

    def with_prior(self, rows: Likelihood, leverage: Floats, eta: Floats) -> Likelihood:
        return self.likelihood((rows.w * rows.y + leverage / 2) / (rows.w + leverage), rows.w + leverage, rows.offset)

    def count_tails(self, rows: Likelihood, mean: Floats) -> tuple[Floats, Floats] | None:
        w, count = rows.w, np.round(rows.w * rows.y)
        if (w % 1).any() or not np.allclose(count, w * rows.y, atol=1e-3):
            return None
        below, up_to = (special.betaincc(count + step, w - count + 1 - step, mean) for step in (0, 1))
        return np.where(count == 0, 0, below), np.where(count == w, 1, up_to)

    def dispersion_evidence(self, rows: Likelihood, mean: Floats) -> tuple[Floats, Floats] | None:
        """A response of only 0 and 1 has none."""
        v = self.variance(mean)
        return ((1 - 6 * v) / (rows.w * v), np.ones_like(v)) if rows.once(entropy).any() else None


def _odds(link: Floats) -> Floats:
    """Of the rarer outcome, for each of one or more fits. NumPy's exponential is vectorised, and Numba's is not."""
    odds = np.copysign(np.atleast_2d(link), -1.0, order="C")
    return np.asarray(np.exp(odds, out=odds))


@kernel
def _derivatives(link: Floats, y: Floats, odds: Floats, score: Floats) -> None:
    """The curvature takes the place of the `odds`."""
    for k in range(len(link)):
        eta, own, out = link[k], odds[k], score[k]
        for i in range(len(y)):
            commoner = 1 / (1 + own[i])
            rarer = own[i] * commoner
            out[i], own[i] = y[i] - 1 + rarer if eta[i] > 0 else y[i] - rarer, rarer * commoner


@kernel
def _deviances(link: Floats, y: Floats, saturated: Floats, softened: Floats) -> None:
    """They take the place of `softened`, which is log(1 + odds)."""
    for k in range(len(link)):
        eta, own = link[k], softened[k]
        for i in range(len(y)):
            own[i] = 2 * (own[i] + eta[i] * (1 - y[i] if eta[i] > 0 else -y[i]) - saturated[i])


class Binomial(Binary):
    name, link, canonical = "binomial", LOGIT, True
    words = Words(
        "Binomial",
        "a yes or no",
        "probability",
        "Mean log odds",
        "The mean is the probability of the event, and the link is its log odds.",
        "a probability between 0 and 1",
        "the two classes",
        "case of one class",
        distribution="binomial",
    )

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        odds = _odds(link)
        _deviances(
            kernel_array(np.atleast_2d(link)), kernel_array(rows.y), rows.once(entropy), np.log1p(odds, out=odds)
        )
        return odds.reshape(link.shape)

    def derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        odds = _odds(link)
        _derivatives(kernel_array(np.atleast_2d(link)), kernel_array(rows.y), odds, score := np.empty_like(odds))
        return score.reshape(link.shape), odds.reshape(link.shape)

    def curvature_derivatives(self, rows: Likelihood, link: Floats) -> tuple[Floats, Floats]:
        v = self.derivatives(rows, link)[1]
        return -v * np.tanh(link / 2), v * (1 - 6 * v)
