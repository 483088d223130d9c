"""What every family must satisfy, and that nothing else knows one by name."""

import ast

import numpy as np
import pytest
from scipy import stats
from support import ROOT, close

from batten.families import FAMILIES

RANDOM = np.random.default_rng(0)
LINK, W = RANDOM.normal(size=40), RANDOM.integers(1, 6, 40) * 1.0


def rows_of(family):
    return family.likelihood(np.random.default_rng(1).binomial(W.astype(int), 0.4) / (W if family.binary else 1), W)


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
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


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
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


def test_no_other_code_names_a_family():
    """An example's request names one, as any caller does."""
    source, named = ROOT / "app/batten", set()
    for file in source.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            module = (node.module or "").removeprefix("batten.families.") if isinstance(node, ast.ImportFrom) else None
            if module in FAMILIES or (isinstance(node, ast.Constant) and node.value in tuple(FAMILIES)):
                named.add(file.relative_to(source).as_posix())
    assert {name for name in named if not name.startswith("families/")} == {"server/service/examples.py"}
