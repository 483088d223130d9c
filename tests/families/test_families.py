"""What every family must satisfy, and that nothing else knows one by name."""

import ast
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, special, stats
from support import ROOT, close

from batten.families import FAMILIES

RANDOM = np.random.default_rng(0)
LINK, W = RANDOM.normal(size=40), RANDOM.integers(1, 6, 40) * 1.0
LEARNT = {"negative-binomial": {"theta": 2.5}, "gamma": {"scale": 0.7}, "tweedie": {"scale": 0.7, "power": 1.3}}
OF_ONE_LINK = {
    name: replace(one, **LEARNT.get(name, {}))
    for name, one in FAMILIES.items()
    if not (one.categorical or one.censored)
}


def rows_of(family):
    y = np.random.default_rng(1).binomial(W.astype(int), 0.4) / (W if family.binary else 1)
    return family.likelihood(np.where(family.admits(y), y, 0.3), W)


@pytest.mark.parametrize("family", OF_ONE_LINK.values(), ids=OF_ONE_LINK)
def test_each_derivative_is_that_of_the_one_before(family):
    rows, step = rows_of(family), 1e-5

    def chain(link):
        score, curvature = family.derivatives(rows, link)
        return np.array(
            [family.unit_deviances(rows, link) / 2, -score, curvature, *family.curvature_derivatives(rows, link)]
        )

    slopes = (chain(LINK + step) - chain(LINK - step))[:-1] / (2 * step)
    np.testing.assert_allclose(chain(LINK)[1:], slopes, atol=1e-6)
    close(family.link.function(family.link.inverse(LINK)), LINK, 1e-12)


@pytest.mark.parametrize("family", OF_ONE_LINK.values(), ids=OF_ONE_LINK)
def test_several_fits_at_once_are_each_alone(family):
    rows, links = rows_of(family), np.array([LINK, -2 * LINK])
    close(family.unit_deviances(rows, links), [family.unit_deviances(rows, link) for link in links], 1e-15)
    close(np.swapaxes(family.derivatives(rows, links), 0, 1), [family.derivatives(rows, link) for link in links], 1e-15)


@pytest.mark.parametrize("name", ["gaussian", "binomial", "poisson"])
def test_the_likelihood_is_the_distribution_s(name):
    family = FAMILIES[name]
    rows, mean = rows_of(family), family.link.inverse(LINK)
    deviance = rows.deviance(LINK)
    logs = {
        "gaussian": lambda: stats.norm.logpdf(rows.y, mean, np.sqrt(deviance / len(W) / W)),
        "binomial": lambda: stats.binom.logpmf(np.round(rows.y * W), W, mean),
        "poisson": lambda: W * stats.poisson.logpmf(rows.y, mean),
    }
    assert family.misfit(deviance, len(W)) + rows.constant == pytest.approx(-2 * logs[name]().sum(), rel=1e-12)


def tweedie_density(y, mean, scale, power):
    """As the mixture of gamma densities that it is."""
    pieces, shape = mean ** (2 - power) / (scale * (2 - power)), (2 - power) / (power - 1)
    j = np.arange(1, 2 * pieces + 2 * y / mean * pieces + 200)
    each = stats.poisson.logpmf(j, pieces) + stats.gamma.logpdf(y, j * shape, scale=mean / pieces / shape)
    return special.logsumexp(each) if y else -pieces


@pytest.mark.parametrize(
    ("name", "learnt"),
    [
        *LEARNT.items(),
        ("negative-binomial", {"theta": 1e-3}),
        ("negative-binomial", {"theta": 1e5}),
        ("gamma", {"scale": 1e-3}),
        ("tweedie", {"scale": 1e-3, "power": 1.9}),
        ("tweedie", {"scale": 30, "power": 1.99}),
        ("tweedie", {"scale": 0.4, "power": 1.01}),
    ],
)
def test_a_learnt_likelihood_is_the_distribution_s(name, learnt):
    rows, mean = rows_of(family := replace(FAMILIES[name], **learnt)), np.exp(LINK)
    logs = {
        "negative-binomial": lambda theta: W * stats.nbinom.logpmf(rows.y, theta, theta / (theta + mean)),
        "gamma": lambda scale: stats.gamma.logpdf(rows.y, W / scale, scale=mean * scale / W),
        "tweedie": lambda scale, power: np.vectorize(tweedie_density)(rows.y, mean, scale / W, power),
    }
    assert family.surprise(rows, LINK, None) == pytest.approx(-2 * logs[name](**learnt).sum(), rel=1e-9)


@pytest.mark.parametrize("mean", [0.02, 1.0, 40.0])
def test_a_new_observation_s_interval_has_the_distribution_s_tails(mean):
    def ends(name, scale):
        found = OF_ONE_LINK[name].new_observation(np.log([mean]), np.zeros(1), 1.0, scale, 0.9, stats.norm.ppf(0.95))
        return np.ravel(found)

    close(ends("gamma", 0.7), stats.gamma.ppf([0.05, 0.95], 1 / 0.7, scale=0.7 * mean), 1e-9)
    assert ends("negative-binomial", 1.0).tolist() == stats.nbinom.ppf([0.05, 0.95], 2.5, 2.5 / (2.5 + mean)).tolist()
    zero = np.exp(tweedie_density(0, mean, 0.7, 1.3))
    for end, level in zip(ends("tweedie", 0.7), (0.05, 0.95), strict=True):
        more = integrate.quad(lambda y: np.exp(tweedie_density(y, mean, 0.7, 1.3)), 0, end)[0] if end else 0
        assert zero + more == pytest.approx(max(level, zero), abs=1e-4)


def test_no_other_code_names_a_family():
    """An example's request names one, as any caller does."""
    source, named = ROOT / "app/batten", set()
    for file in source.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            module = (node.module or "").removeprefix("batten.families.") if isinstance(node, ast.ImportFrom) else None
            if module in FAMILIES or (isinstance(node, ast.Constant) and node.value in tuple(FAMILIES)):
                named.add(file.relative_to(source).as_posix())
    assert {name for name in named if not name.startswith("families/")} == {"server/service/examples.py"}
