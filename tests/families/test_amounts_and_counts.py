"""Gamma, negative binomial and Tweedie fits at their edges, and what follows from them."""

import numpy as np
import pytest
from support import DATA, close, codes

CURVES = [("smoothing-spline", "x"), ("additive", [{"kind": "smooth", "column": "x", "k": 8}])]
X = np.random.default_rng(0).uniform(size=200)
MEAN = np.exp(1 + np.sin(5 * X))


def drawn(family, mean=MEAN, seed=1):
    rng = np.random.default_rng(seed)
    if family == "gamma":
        return rng.gamma(2, mean / 2)
    if family == "tweedie":
        return rng.gamma(rng.poisson(np.sqrt(mean)), np.sqrt(mean))
    return rng.negative_binomial(2, 2 / (2 + mean)) * 1.0


@pytest.mark.parametrize(("method", "x"), CURVES)
@pytest.mark.parametrize(
    ("family", "y", "words"),
    [
        ("negative-binomial", np.random.default_rng(1).binomial(9, MEAN / 9), "θ ran to infinity"),
        ("tweedie", MEAN * np.exp(np.random.default_rng(1).normal(size=200) * MEAN / 8), "upper limit"),
        ("tweedie", np.random.default_rng(1).poisson(MEAN), "lower limit"),
    ],
    ids=["poisson", "no zeros", "counts"],
)
def test_a_parameter_at_its_limit_is_told(api, method, x, family, y, words):
    fit = api.fit(method, {"x": X, "y": y}, y="y", x=x, family=family, noise="plain")
    assert [words in one["message"] for one in fit["warnings"] if one["code"] == "at-boundary"] == [True]
    if family == "negative-binomial":
        poisson = api.fit(method, {"x": X, "y": y}, y="y", x=x, family="poisson", noise="plain")
        close(fit["curve"]["mean"], poisson["curve"]["mean"], 1e-3)


@pytest.mark.parametrize("family", ["negative-binomial", "tweedie"])
def test_a_level_of_zeros_gets_a_finite_fit_and_a_group_of_zeros_a_refusal(api, family):
    data = {"x": X, "g": ["a"] * 180 + ["b"] * 20, "y": drawn(family) * (np.arange(200) < 180)}
    fit = api.fit("additive", data, y="y", x=["x", "g"], family=family, at={"x": [0.5, *X[180:]], "g": ["b"] * 21})
    assert "separation" in codes(fit) and 1e-5 < fit["predictions"]["mean"][0] < fit["predictions"]["upper"][0] < 2
    # Under the prior, μ^(2 - power) adds up to φ / 2 over the level's rows. For counts that is half a count.
    scale, power = fit.get("sigma", 1) ** 2, fit["parameters"].get("power", 1)
    assert np.power(fit["predictions"]["mean"][1:], 2 - power).sum() == pytest.approx(scale / 2, rel=0.1)
    first, second = api.post("fits/smoothing-spline/grouped", data=data, y="y", x="x", by="g", family=family)["groups"]
    assert first["fit"]["parameters"] and "0 in every row" in second["error"]["detail"]


@pytest.mark.parametrize(
    ("family", "y", "words"),
    [
        ("gamma", [1.5, 2, 0, 4], ["'y' is 0 in row 3", "'tweedie'"]),
        ("gamma", [1.5, None, 2, -4], ["'y' is -4 in row 4", "'gaussian'"]),
        ("negative-binomial", [1, 2.5, 3, 4], ["'y' is 2.5 in row 2", "'gamma'"]),
        ("poisson", [1, -2, 3, 4], ["'y' is -2 in row 2", "'gaussian'"]),
        ("binomial", [0, 1, 1, 0, 7], ["Row 5 has '7'", "'poisson'"]),
        ("binomial", ["a", "b", "a", "b", "c"], ["Row 5 has 'c'", "'multinomial'"]),
        ("gaussian", ["a", "b", "a", "c"], ["'y' holds 3 labels, such as 'a' in row 1", "'multinomial'", "'ordinal'"]),
    ],
)
def test_a_response_that_does_not_suit_is_refused_with_a_row_and_another_family(api, family, y, words):
    message = api.refusal("fits/additive", data={"x": list(range(len(y))), "y": y}, y="y", x=["x"], family=family)
    assert [one for one in words if one not in message] == []


@pytest.mark.parametrize("family", ["gamma", "tweedie"])
def test_the_units_of_amounts_and_of_weights_change_nothing(api, family):
    def fit(unit, w):
        data = {"x": X, "y": unit * drawn(family), "w": w * (1 + X)}
        curve = api.fit("smoothing-spline", data, y="y", x="x", weights="w", family=family, intervals=["prediction"])
        curve = curve["curve"]
        return np.array([curve["mean"], curve["upper"], curve["prediction"]["upper"]]) / unit

    close(fit(1e9, 1e-3), fit(1, 1), 1e-3)


def test_a_weight_repeats_a_clumped_count(api):
    y, w, request = (
        drawn("negative-binomial"),
        np.arange(200) % 3 + 1,
        {"family": "negative-binomial", "noise": "plain"},
    )
    weighted = api.fit("additive", {"x": X, "y": y, "w": w}, y="y", x=["x"], weights="w", **request)
    repeated = api.fit("additive", {"x": X.repeat(w), "y": y.repeat(w)}, y="y", x=["x"], **request)
    close([weighted["parameters"]["theta"], weighted["aic"]], [repeated["parameters"]["theta"], repeated["aic"]], 1e-6)


@pytest.mark.parametrize("family", ["gamma", "negative-binomial", "tweedie"])
def test_each_saved_group_keeps_its_own_parameters(api, family):
    data = {"x": [*X, *X], "g": ["a"] * 200 + ["b"] * 200, "y": [*drawn(family), *drawn(family, 9 * MEAN, 2)]}
    request = {"y": "y", "x": "x", "by": "g", "family": family, "intervals": ["prediction"], "at": {"x": [0.3]}}
    fit = api.post("fits/smoothing-spline/grouped", data=data, save_as=f"each-{family}", **request)
    later = api.post(f"models/each-{family}/predict", data={"x": [0.3, 0.3], "g": ["a", "b"]})["predictions"]
    want = [group["fit"]["predictions"]["prediction"]["upper"][0] for group in fit["groups"]]
    close(later["prediction"]["upper"], want, 1e-9)


def test_many_rows_of_amounts_get_the_smoothness_of_the_full_search(api, monkeypatch):
    x = np.random.default_rng(0).uniform(size=6000)
    data = {"x": x, "y": drawn("gamma", np.exp(np.sin(5 * x)))}
    full = api.fit("smoothing-spline", data, y="y", x="x", family="gamma", noise="plain")
    monkeypatch.setattr("batten.solvers.spline.binned_search.LEAST_ROWS", 1000)
    guided = api.fit("smoothing-spline", data, y="y", x="x", family="gamma", noise="plain")
    assert guided["criterion"] != full["criterion"] and guided["df"] == pytest.approx(full["df"], rel=1e-3)


def test_a_few_counts_far_above_a_small_mean_do_not_blow_up_the_dispersion(api):
    """R: summary(glm(trips ~ costS + costC + quality, quasipoisson))$dispersion"""
    data = api.upload(DATA / "recreation.csv")["id"]
    fit = api.fit("additive", data, y="trips", x=["costS", "costC", "quality"], family="poisson")
    assert fit["noise"]["dispersion"] == pytest.approx(7.216545, rel=1e-4)


def test_a_band_across_a_gap_does_not_flatten_the_rows(api):
    x = np.append(X, 30.0)
    y = np.append(drawn("gamma", np.exp(2 * np.sin(15 * X))), 1.0)
    fit = api.fit("smoothing-spline", {"x": x, "y": y}, y="y", x="x", family="gamma", figures=True)
    low, high = fit["figures"]["curve"]["layout"]["yaxis"]["range"]
    assert (
        low
        < y.min()
        < y.max()
        < high
        < 2 * max(y.max(), *fit["curve"]["mean"])
        < max(filter(None, fit["curve"]["upper"]))
    )


def test_a_large_level_of_zeros_is_not_taken_for_one_with_no_spread(api):
    data = {"g": ["a"] * 100 + ["b"] * 100, "y": drawn("tweedie") * (np.arange(200) >= 100)}
    at = {"at": {"g": ["a"]}, "intervals": ["prediction"]}
    found = api.fit("additive", data, y="y", x=["g"], family="tweedie", **at)["predictions"]
    assert found["se"][0] > 0.5 and found["prediction"]["lower"] == [0]


def test_a_few_huge_amounts_widen_the_band_but_do_not_move_the_quartiles(api):
    rng = np.random.default_rng(0)
    y = np.exp(1.8 * rng.normal(size=2000)) * (rng.uniform(size=2000) > 0.2)
    request = {
        "y": "y",
        "x": ["x"],
        "family": "tweedie",
        "at": {"x": [0.5]},
        "intervals": ["prediction"],
        "coverage": 0.5,
    }
    data = {"x": rng.uniform(size=2000), "y": y}
    found = api.fit("additive", data, **request)["predictions"]
    assert found["se"][0] == pytest.approx(y.std() / y.mean() / np.sqrt(2000), rel=0.1)
    assert 0.1 < np.mean(y > found["prediction"]["upper"][0]) < 0.3


def test_counts_that_are_all_in_one_row_are_told(api):
    fit = api.fit(
        "additive", {"x": np.sort(X), "y": [5] + [0] * 199}, y="y", x=CURVES[1][1], family="negative-binomial"
    )
    assert any("θ ran to 0" in one["message"] for one in fit["warnings"])


def test_one_zero_count_does_not_drag_the_centiles_of_small_exposures_to_0(api):
    rng = np.random.default_rng(1)
    mean = np.append(np.exp(rng.uniform(2, 5, 59)), 0.3)
    data = {"x": X[:60], "o": np.log(mean), "y": np.append(rng.poisson(mean[:-1]), 0)}
    request = {"y": "y", "x": "x", "offset": "o", "family": "poisson", "at": {"x": [0.5], "o": [np.log(2)]}}
    lines = api.fit("smoothing-spline", data, centiles=[50, 97], **request)["predictions"]["centiles"]
    # A Poisson count with a mean of 2 has 2 and 5.
    assert [one["values"][0] for one in lines] == pytest.approx([2, 5], abs=2) and lines[0]["values"][0] > 0


@pytest.mark.parametrize("family", ["gamma", "tweedie", "negative-binomial", "poisson"])
def test_far_from_the_rows_a_new_observation_s_interval_still_holds_the_band(api, family):
    y = drawn("negative-binomial" if family == "poisson" else family, np.full(200, 9.0))
    request = {"y": "y", "x": ["x"], "family": family, "at": {"x": [30]}, "intervals": ["prediction"]}
    found = api.fit("additive", {"x": X, "y": y}, **request)["predictions"]
    assert found["se"][0] > 3 and found["prediction"]["upper"][0] > found["upper"][0] / 2


def test_one_huge_amount_makes_a_peak_only_in_the_textbook_s_curve(api):
    x = np.random.default_rng(2).uniform(size=900)
    y = drawn("tweedie", np.full(900, 3.0))
    y[np.abs(x - 0.5).argmin()] = 900
    plain, auto = (
        api.fit("smoothing-spline", {"x": x, "y": y}, y="y", x="x", family="tweedie", noise=noise)
        for noise in ("plain", "auto")
    )
    assert plain["df"] > 15 and auto["df"] < plain["df"] / 2
