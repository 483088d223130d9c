"""Paths whose λ are solved side by side are the ones that are solved a λ at a time."""

from dataclasses import replace

import numpy as np
import pytest

from batten.families import FAMILIES
from batten.families.partial_likelihood import PartialLikelihood
from batten.families.risk_sets import FollowUp
from batten.solvers.path.problem import PathProblem
from batten.solvers.path.settings import PathSettings


def rows_of(name, p, n):
    rng = np.random.default_rng(0)
    x, w, offset = rng.normal(size=(p, n)), rng.uniform(0.5, 2, n), rng.normal(size=n) / 5
    signal, family = (x[0] - x[1] + x[2] / 2) / 2, FAMILIES[name]
    x[1], x[2], x[3] = 1e9 + x[1], x[2] * 1e-40, 7.0
    if family.categorical:
        codes = np.digitize(signal + rng.logistic(size=n), [-1, 0, 1]).astype(float)
        return x, replace(family, levels=tuple("abcd")).likelihood(codes, w)
    if name == "cox":
        stop = np.ceil(10 * rng.exponential(np.exp(-signal)))
        follow = FollowUp(stop, np.floor(stop * rng.uniform(0, 0.5, n)), rng.integers(0, 2, n))
        return x, PartialLikelihood(family, 1.0 * (rng.uniform(size=n) < 0.7), w, offset, follow=follow)
    return x, family.likelihood(rng.poisson(np.exp(signal + offset)).astype(float), w, offset)


@pytest.mark.parametrize(
    ("family", "alpha", "p", "n"),
    [
        ("poisson", 1.0, 6, 80),
        ("poisson", 0.0, 6, 80),
        ("poisson", 0.5, 30, 2500),
        ("cox", 1.0, 6, 150),
        ("cox", 0.5, 30, 1500),
        ("ordinal", 1.0, 30, 2500),
        ("multinomial", 1.0, 5, 200),
        ("multinomial", 1.0, 30, 4000),
    ],
)
def test_a_stacked_path_is_the_plain_one(family, alpha, p, n, monkeypatch):
    problem = PathProblem(*rows_of(family, p, n), PathSettings(alpha))
    plain, fast = problem.solver(), problem.solver()
    lambdas = plain.grid(wide=False)[::5]
    with monkeypatch.context() as patch:
        patch.setattr(fast, "_solve", None)
        got = fast.path(lambdas)
    for ours in [*got, fast.solve(lambdas[9] * 0.9)]:
        theirs = plain.solve(ours.lam)
        assert ours.index.tolist() == theirs.index.tolist() and ours.optimality <= 2e-9
        assert (ours.deviance, ours.df) == pytest.approx((theirs.deviance, theirs.df), rel=1e-8)
        assert ours.values == pytest.approx(theirs.values, abs=1e-7)
