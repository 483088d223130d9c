"""`cart` and `mart` in the families that have parameters of their own."""

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.metrics import mean_tweedie_deviance
from support import close


def draw(family, mean, rng):
    if family == "negative-binomial":
        return rng.negative_binomial(2, 2 / (2 + mean))
    if family == "gamma":
        return rng.gamma(2, mean / 2)
    return rng.gamma(rng.poisson(2 * np.sqrt(mean)), np.sqrt(mean) / 2)


def deviance(y, mean, w, parameters):
    if theta := parameters.get("theta"):
        return 2 * w @ (special.xlogy(y, y / mean) - (y + theta) * np.log((y + theta) / (mean + theta)))
    return w.sum() * mean_tweedie_deviance(y, mean, sample_weight=w, power=parameters.get("power", 2))


@pytest.mark.parametrize("family", ["gamma", "tweedie", "negative-binomial"])
def test_a_split_is_the_best_by_the_familys_own_deviance(api, family):
    rng = np.random.default_rng(2)
    x, w = np.arange(40.0), rng.integers(1, 3, 40)
    y = draw(family, np.exp(x / 8), rng)
    fit = api.fit("cart", {"x": x, "y": y, "w": w}, y="y", weights="w", family=family, size=2, max_size=2)

    def parted(k):
        means = [np.average(y[rows], weights=w[rows]) for rows in (x < k, x >= k)]
        return deviance(y, np.where(x < k, *means), w, fit.get("parameters", {}))

    close(fit["deviance"], min(map(parted, range(5, 36))), 1e-9)


@pytest.mark.parametrize("family", ["gamma", "tweedie", "negative-binomial"])
def test_under_an_offset_a_leaf_has_the_most_likely_rate(api, family):
    rng = np.random.default_rng(3)
    x, o = np.arange(60) // 30, rng.normal(size=60)
    y = draw(family, np.exp(1 + x + o), rng)
    fit = api.fit("cart", {"x": x, "y": y, "o": o}, y="y", offset="o", family=family, size=2)

    def misfit(link):
        return deviance(y[:30], np.exp(link + o[:30]), np.ones(30), fit.get("parameters", {}))

    close(fit["nodes"][1]["link"], optimize.minimize_scalar(misfit).x, 1e-6)


def test_a_leaf_of_zeros_gets_a_small_amount_in_the_units_of_the_response(api):
    x = np.arange(80.0)
    y = draw("tweedie", np.full(80, 3.0), np.random.default_rng(0)) * (x >= 40)
    body = {"y": "y", "family": "tweedie", "size": 2, "at": {"x": [0, 79]}}
    small, large = (api.fit("cart", {"x": x, "y": y * unit}, **body)["predictions"]["mean"] for unit in (1, 1e6))
    assert 0 < small[0] < small[1] / 40
    close(np.divide(large, small), [1e6, 1e6], 1e-5)


def test_a_tree_that_follows_the_noise_does_not_hide_the_clumping(api):
    rng = np.random.default_rng(0)
    data = {name: rng.uniform(size=600) for name in "abc"}
    data["y"] = draw("negative-binomial", np.exp(1 + 2 * (data["a"] > 0.5)), rng)
    fit = api.fit("cart", data, y="y", family="negative-binomial", size=40, cv={"folds": 3})
    assert 1.5 < fit["parameters"]["theta"] < 2.5
