"""What is reported of a random term."""

import numpy as np

from batten.arrays import Floats
from batten.design.terms.random_effects import RandomTerm
from batten.inference.bands import Bands
from batten.methods.additive.result import Coefficient, TermFit
from batten.methods.additive.terms.checks import TermChecks

_LISTED_LEVELS = 200


def _estimates(checks: TermChecks, i: int) -> tuple[Floats, Floats]:
    """Each level's effect on the stable basis, and its unscaled variance."""
    linear, span = checks.fit.linear, checks.fit.spans[i]
    if (own := checks.fit.effects.get(i)) is None:
        return linear.coefficients[span], (linear.root[:, span] ** 2).sum(axis=0)
    return own.values, ((own.pulls @ linear.root.T) ** 2).sum(axis=1) + (own.roots**2).sum(axis=1)


def describe_random(checks: TermChecks, i: int, term: RandomTerm, bands: Bands, stepwise: bool) -> TermFit:
    fit, test, levels = checks.fit, checks.variance_test(i), term.group.levels
    value, variance = _estimates(checks, i)
    ranks = np.linspace(0, len(levels) - 1, min(len(levels), _LISTED_LEVELS)).round().astype(np.int64)
    shown = np.argsort(value, kind="stable")[ranks]
    value, variance = value[shown] / term.scale, variance[shown] / term.scale**2
    found = zip(shown.tolist(), value, *bands.around(value, variance), strict=True)
    return TermFit(
        name=term.name,
        columns=list(term.inputs),
        df=fit.df_of(i),
        knots=[],
        curve=None,
        sd=float(bands.sigma / np.sqrt(fit.strengths(i)[0]) / term.scale),
        level_count=len(levels),
        effects=[
            Coefficient(name=levels[j], estimate=b, se=se, lower=low, upper=high) for j, b, se, low, high in found
        ],
        test=test,
        drop=checks.drop(i, test, stepwise),
        nonlinear=None,
    )
