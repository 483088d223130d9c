"""AIC and BIC on counts that clump, and under survey weights."""

import numpy as np
import pytest
from scipy import special, stats
from support import close

GROUP = np.arange(120) % 3
LEVELS = np.array(["a", "b", "c"])[GROUP]


def group_means(y, w):
    """The fit of any family to one category."""
    return (np.bincount(GROUP, w * y) / np.bincount(GROUP, w))[GROUP]


def useless(rng, n, p=10):
    return {f"z{j}": rng.normal(size=n) for j in range(p)}


def full_model(fit):
    return fit["sizes"][-1] if "sizes" in fit else {name: fit[name][-1] for name in ("aic", "bic")}


@pytest.mark.parametrize(("method", "more"), [("path", {"lambdas": [0.1, 0]}), ("subset", {})])
def test_the_likelihood_is_divided_by_pearsons_dispersion(api, method, more):
    rng, trials = np.random.default_rng(0), np.full(120, 20.0)
    counts, shares = rng.negative_binomial(2, 0.3 - GROUP / 20), rng.binomial(20, rng.beta(2 + GROUP, 3)) / 20
    mu, p = group_means(counts, trials), group_means(shares, trials)
    cases = [
        ({"family": "poisson"}, counts, (counts - mu) ** 2 / mu, stats.poisson.logpmf(counts, mu)),
        (
            {"family": "binomial", "weights": "w"},
            shares,
            20 * (shares - p) ** 2 / (p * (1 - p)),
            stats.binom.logpmf((20 * shares).round(), 20, p),
        ),
    ]
    for family, y, squares, logs in cases:
        for noise, phi in ("auto", squares.sum() / 117), ({"dispersion": "fixed"}, 1), ("plain", 1):
            fit = api.fit(method, {"g": LEVELS, "y": y, "w": trials}, x=["g"], y="y", noise=noise, **family, **more)
            full, misfit = full_model(fit), -2 * logs.sum() / phi
            close(fit["noise"]["dispersion"], phi, 1e-7)
            close([full["aic"], full["bic"]], [misfit + 6, misfit + 3 * np.log(120)], 1e-7)


def test_a_dispersion_is_taken_without_evidence_only_if_it_is_named(api):
    y = np.random.default_rng(0).poisson(3 + GROUP)
    mu, data = group_means(y, np.ones(120)), {"g": LEVELS, "y": y}
    auto, named = (
        api.fit("path", data, y="y", family="poisson", noise={"dispersion": one}) for one in ("auto", "estimated")
    )
    assert auto["noise"]["dispersion"] == 1
    close(named["noise"]["dispersion"], ((y - mu) ** 2 / mu).sum() / 117, 1e-7)


def test_clumped_counts_keep_no_useless_term(api):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    data = {"x": x, "y": rng.poisson(np.exp(3 + x / 2) * rng.gamma(2, 0.5, 300))} | useless(rng, 300)
    auto, plain = (api.fit("subset", data, y="y", family="poisson", noise=one) for one in ("auto", "plain"))
    assert auto["chosen"]["term_names"] == ["x"] and plain["chosen"]["size"] > 4
    fall = (auto["sizes"][1]["deviance"] - auto["sizes"][2]["deviance"]) / auto["noise"]["dispersion"]
    close(auto["steps"][1]["p_value"], stats.chi2.sf(fall, 1), 1e-9)


def test_survey_weights_count_for_their_effective_sample_size(api):
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=400), rng.integers(1000, 5000, 400)
    data = {"x": x, "y": 1 * (rng.uniform(size=400) < special.expit(x)), "w": w} | useless(rng, 400)
    more = {"y": "y", "family": "binomial", "weights": "w"}
    auto, plain = (api.fit("subset", data, noise=one, **more) for one in ("auto", "plain"))
    assert auto["chosen"]["term_names"] == ["x"] and plain["chosen"]["size"] > 8 and auto["noise"]["survey_weights"]
    path = api.fit("path", data, **more)
    close(path["aic"], np.array(path["deviance"]) * w.sum() / (w @ w) + 2 * np.array(path["df"]), 1e-12)
