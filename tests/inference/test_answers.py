"""The answers that all three curve methods give."""

import numpy as np
import pytest
from scipy import special, stats
from support import close, codes, dense

TERMS = {
    "smoothing-spline": "x",
    "regression-spline": {"column": "x", "kind": "natural", "df": 8},
    "additive": [{"column": "x", "kind": "smooth"}],
}
every_method = pytest.mark.parametrize("method", TERMS)
X = np.linspace(0, 10, 300)


def noisy(mean, sd=0.3, seed=0):
    return {"x": X, "y": mean + sd * np.random.default_rng(seed).normal(size=len(X))}


def fit(api, method, data, **more):
    return api.fit(method, data, x=TERMS[method], y="y", **more)


def predicted(api, method, data, x, **more):
    return fit(api, method, data, at={"x": x}, **more)["predictions"]


@every_method
def test_features(api, method):
    data = noisy(np.sin(X))
    features = fit(api, method, data, features=True)["features"]
    peaks, troughs = ([turn for turn in features[key] if turn["sure"]] for key in ("peaks", "troughs"))
    for turn, true in zip(peaks + troughs, np.pi * np.array([0.5, 2.5, 1.5]), strict=True):
        assert turn["lower"] < turn["x"] < turn["upper"] and abs(turn["x"] - true) < 0.25
        got = predicted(api, method, data, [turn["lower"], turn["x"], turn["upper"]], derivative=1)
        slope = got["derivative"]
        assert np.minimum(np.abs(slope["lower"]), np.abs(slope["upper"]))[::2].max() < 1e-7 > abs(slope["estimate"][1])
        close(turn["mean"], got["mean"][1], 1e-12)
    for key, sign in ("rising", 1), ("falling", -1):
        assert len(features[key]) >= 2
        assert all((sign * np.cos(np.linspace(one["start"], one["end"]))).min() > 0 for one in features[key])


@pytest.mark.parametrize(("shift", "scale"), [(1013, 1), (-1013, 1), (1013, -1), (1e9, 1e-3), (0, -1e-9)])
def test_shape_follows_any_shift_and_scale_of_y(api, shift, scale):
    """Many turns, too faint for any slope to be sure."""
    x = np.linspace(0, 40, 1200)
    y = np.sin(2 * np.pi * x) + 0.85 * np.random.default_rng(0).normal(size=len(x))

    def turns(y):
        found = api.fit("smoothing-spline", {"x": x, "y": y}, x="x", y="y", df=200, noise="plain", features=True)
        return [[one["x"] for one in found["features"][key] if one["sure"]] for key in ("peaks", "troughs")]

    own, moved = turns(y), turns(shift + scale * y)[:: int(np.sign(scale))]
    for one, other, phase in zip(own, moved, (0.25, 0.75), strict=True):
        assert len(one) > 15 and np.abs(np.array(one) % 1 - phase).max() < 0.25
        assert other == pytest.approx(one, abs=1e-3)


@every_method
def test_a_peak_can_be_sure_where_no_slope_is(api, method):
    rng = np.random.default_rng(0)
    data = {"x": X, "y": rng.uniform(size=300) < special.expit(2 * np.sin(X / 1.6 - 1.5))}
    features = fit(api, method, data, family="binomial", features=True)["features"]
    assert [abs(turn["x"] - 4.9) < 1 for turn in features["peaks"] if turn["sure"]] == [True]


@every_method
def test_noise_seldom_has_a_sure_turn(api, method):
    found = (fit(api, method, noisy(0, seed=seed), features=True)["features"] for seed in range(60))
    assert sum(any(turn["sure"] for turn in one["peaks"] + one["troughs"]) for one in found) <= 3


@every_method
def test_noise_has_no_sure_features(api, method):
    features = fit(api, method, noisy(0), features=True)["features"]
    assert features["rising"] == features["falling"] == [] == [turn for turn in features["peaks"] if turn["sure"]]


@every_method
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_inverse_prediction(api, method, family):
    data = noisy(0.5 + np.sin(X))
    if family == "binomial":
        data["y"] = np.random.default_rng(1).uniform(size=300) < special.expit(3 * np.sin(X))
    found, never = fit(api, method, data, family=family, inverse=[0.7, 0.999999 if family == "binomial" else 9])[
        "inverse"
    ]
    inner = [one for one in found["crossings"] if one["x"] > 1]
    assert len(inner) == 3 and never["crossings"] == []
    for one in inner:
        got = predicted(api, method, data, [one["lower"], one["x"], one["upper"]], family=family)
        ends = np.minimum(np.abs(np.subtract(got["lower"], 0.7)), np.abs(np.subtract(got["upper"], 0.7)))
        assert max(abs(got["mean"][1] - 0.7), *ends[::2]) < 1e-8


def test_the_inverse_of_a_line_is_fiellers_interval(api):
    data = noisy(1 + 0.2 * X, 1)
    (crossing,) = api.fit("regression-spline", data, x="x", y="y", inverse=[2])["inverse"][0]["crossings"]
    (b, a), cov = np.polyfit(X, data["y"], 1, cov=True)
    t2 = stats.t.ppf(0.975, 298) ** 2
    roots = np.roots([b * b - t2 * cov[0, 0], 2 * (b * (a - 2) - t2 * cov[0, 1]), (a - 2) ** 2 - t2 * cov[1, 1]])
    close([crossing["lower"], crossing["x"], crossing["upper"]], [roots.min(), (2 - a) / b, roots.max()], 1e-9)


def test_a_jump_is_no_crossing_and_dates_stay_dates(api):
    term = {"column": "x", "kind": "piecewise", "degree": 0, "knots": [5]}
    assert (
        api.fit("regression-spline", noisy(X >= 5, 0.1), x=term, y="y", inverse=[0.5])["inverse"][0]["crossings"] == []
    )
    data = {"x": (np.datetime64("2024-01-01") + np.arange(61)).astype(str), "y": -((np.arange(61) - 30) ** 2)}
    found = api.fit(
        "regression-spline", data, x={"column": "x", "kind": "polynomial"}, y="y", features=True, inverse=[-100]
    )
    assert [peak["x"] for peak in found["features"]["peaks"]] == ["2024-01-31"]
    assert [one["x"] for one in found["inverse"][0]["crossings"]] == ["2024-01-21", "2024-02-10"]


def joint_covariance(x, lam, points, band):
    knots = np.union1d(x, points)
    q, r = dense.penalty_parts((knots - x.min()) / np.ptp(x))
    weight = np.diag(np.isin(knots, x) * 1.0)
    v = np.linalg.inv(weight + lam * q @ np.linalg.solve(r, q.T))
    places = np.searchsorted(knots, points)
    return (v if band == "bayesian" else v @ weight @ v)[np.ix_(places, places)]


@pytest.mark.parametrize("band", ["bayesian", "frequentist"])
def test_a_smoothing_splines_contrast_uses_the_whole_covariance(api, band):
    data, at = {name: values[::10] for name, values in noisy(np.sin(X)).items()}, [-1, 0, 2.5, 4.2, X[200], 11]
    got = fit(api, "smoothing-spline", data, lambda_=1e-3, band=band, at={"x": at}, reference={"x": 4.2})
    v, mean, contrast = (
        joint_covariance(data["x"], 1e-3, at, band),
        got["predictions"]["mean"],
        got["predictions"]["contrast"],
    )
    se = got["sigma"] * np.sqrt(np.abs(np.diag(v) + v[3, 3] - 2 * v[3]))
    close(contrast["estimate"], np.subtract(mean, mean[3]), 1e-12)
    close(np.subtract(contrast["upper"], contrast["estimate"]), stats.t.ppf(0.975, 30 - got["df"]) * se, 1e-6)


@pytest.mark.parametrize("band", ["bayesian", "frequentist"])
def test_a_simultaneous_band_holds_95_percent_of_curves_drawn_from_its_own_covariance(api, band):
    rng, x = np.random.default_rng(0), np.arange(101.0)
    data = {"x": x, "y": rng.poisson(5, 101)}
    got = fit(api, "smoothing-spline", data, lambda_=1e-3, band=band, intervals=["simultaneous"])
    curve, v = got["curve"], joint_covariance(x, 1e-3, x, band)
    critical = (curve["simultaneous"]["upper"][0] - curve["mean"][0]) / curve["se"][0]
    draws = rng.multivariate_normal(0 * x, v, 40_000, method="eigh", check_valid="ignore") / np.sqrt(np.diag(v))
    studentised = np.abs(draws).max(axis=1) / np.sqrt(rng.chisquare(101 - got["df"], 40_000) / (101 - got["df"]))
    assert 0.947 < np.mean(studentised < critical) < 0.962 and "whole curve" in curve["simultaneous"]["covers"]


def test_a_prediction_interval_is_the_textbooks(api):
    data = noisy(X) | {"w": np.full(300, 4.0)}
    got = api.fit(
        "regression-spline", data, x="x", y="y", weights="w", intervals=["prediction"], at={"x": [2, 2], "w": [4, 1]}
    )
    sigma = np.sqrt(np.polyfit(X, data["y"], 1, full=True)[1][0] / 298)
    want = stats.t.ppf(0.975, 298) * sigma * np.sqrt(np.array([1, 4]) + 1 / 300 + 9 / (300 * X.var()))
    close(np.subtract(got["predictions"]["prediction"]["upper"], got["predictions"]["mean"]), want, 1e-10)
    assert "weight is 4" in got["curve"]["prediction"]["covers"]


def test_a_count_is_predicted_by_poisson_quantiles_once_its_mean_is_known(api):
    data = {"x": [0, 1] * 20_000, "y": [7, 300] * 20_000}
    band = api.fit(
        "regression-spline", data, x="x", y="y", family="poisson", intervals=["prediction"], at={"x": [0, 1]}
    )
    band = band["predictions"]["prediction"]
    assert [band["lower"], band["upper"]] == np.array(stats.poisson.interval(0.95, [7, 300])).tolist()
    assert "is a label" in api.refusal(
        "fits/smoothing-spline", data=data, x="x", y="y", family="binomial", intervals=["prediction"]
    )


def two_groups():
    first, second = noisy(np.sin(X)), noisy(np.sin(X) + np.maximum(X - 6, 0) ** 2 / 4, 0.5, 1)
    return {"x": [*X, *X[30:]], "y": [*first["y"], *second["y"][30:]], "g": ["a"] * 300 + ["b"] * 270}


@every_method
def test_the_difference_of_groups_fitted_apart(api, method):
    body = {"data": two_groups(), "x": TERMS[method], "y": "y", "by": "g"}
    (found,) = api.post(f"fits/{method}/grouped", **body, difference={})["differences"]
    assert (found["level"], found["baseline"], found["x"][0], found["below"]) == ("b", "a", X[30], [])
    assert [(6 < one["start"] < 8, one["end"]) for one in found["above"]] == [(True, 10)]
    a, b = (
        group["fit"]["predictions"]
        for group in api.post(f"fits/{method}/grouped", **body, at={"x": found["x"]})["groups"]
    )
    close(found["estimate"], np.subtract(b["mean"], a["mean"]), 1e-12)
    close(found["se"], np.hypot(a["se"], b["se"]), 1e-12)


def test_the_difference_of_groups_in_one_model_is_their_contrast(api):
    body = {"x": [{"column": "x", "kind": "smooth", "by": "g"}], "y": "y"}
    (found,) = api.fit("additive", two_groups(), **body, difference={"baseline": "b"})["differences"]
    at = {"x": found["x"], "g": ["a"] * len(found["x"])}
    contrast = api.fit("additive", two_groups(), **body, at=at, reference={"g": "b"})["predictions"]["contrast"]
    assert (found["level"], found["above"], len(found["below"])) == ("a", [], 1)
    close([found["estimate"], found["lower"]], [contrast["estimate"], contrast["lower"]], 1e-10)


def test_an_additive_curve_holds_the_other_columns(api):
    data = two_groups() | {"z": np.arange(570) % 11}
    body = {"x": ["z", {"column": "x", "kind": "smooth"}, "g"], "y": "y"}
    assert api.fit("additive", data, **body)["held"] == {"z": 5, "g": "a"}
    got = api.fit("additive", data, **body, hold={"g": "b"}, at={"x": [0], "z": [5], "g": ["b"]})
    assert got["along"] == "x" and got["curve"]["mean"][0] == pytest.approx(got["predictions"]["mean"][0])


@every_method
def test_diagnostics(api, method):
    order = np.random.default_rng(0).permutation(300)
    data = {name: [None, *values[order]] for name, values in noisy(np.sin(X)).items()}
    got = fit(api, method, data, diagnostics=True, at=data, noise="plain")
    found, mean = got["diagnostics"], got["predictions"]["mean"][1:]
    leverage = (np.array(got["predictions"]["se"][1:]) / got["sigma"]) ** 2
    assert found["row"] == list(range(2, 302))
    close([found["fitted"], found["leverage"]], [mean, leverage], 1e-9)
    close(found["residual"], np.subtract(data["y"][1:], mean) / got["sigma"] / np.sqrt(1 - leverage), 1e-9)
    assert found["quantiles"]["observed"] == sorted(found["residual"]) and "calibration" not in found


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_right_model_has_normal_quantile_residuals_and_is_calibrated(api, family):
    rng, x = np.random.default_rng(2), np.linspace(-2, 2, 1500)
    y = rng.poisson(np.exp(x - 1)) if family == "poisson" else rng.uniform(size=1500) < special.expit(x)
    found = api.fit("regression-spline", {"x": x, "y": y}, x="x", y="y", family=family, diagnostics=True)["diagnostics"]
    assert stats.kstest(found["quantiles"]["observed"], "norm").pvalue > 0.05
    if family == "binomial":
        table = found["calibration"]
        close(table["observed"], y.reshape(10, -1).mean(axis=1), 1e-12)
        close(
            [table["lower"][0], table["upper"][0]],
            stats.binomtest(y[:150].sum(), 150).proportion_ci(method="wilson"),
            1e-9,
        )


@every_method
def test_each_warning_fires_on_its_own_fault(api, method):
    rng, x = np.random.default_rng(3), np.linspace(0, 10, 2000)
    noise, rate = rng.normal(size=2001), np.exp(1 + np.sin(x))
    for y, family, want in [
        (np.sin(x) + noise[1:], "gaussian", []),
        (rng.poisson(rate), "poisson", []),
        (np.sin(x) + noise[1:] + 0.4 * noise[:-1], "gaussian", ["autocorrelation"]),
        (np.sin(x) + noise[1:] * (1 + x / 5), "gaussian", ["uneven-spread"]),
        (rng.poisson(rate * rng.gamma(4, 0.25, 2000)), "poisson", ["overdispersion"]),
    ]:
        # Correlated noise also looks like pattern that more knots would find.
        found = codes(fit(api, method, {"x": x, "y": y}, family=family, noise="plain"))
        assert [code for code in found if code != "basis-too-small"] == want


def three_groups():
    rng = np.random.default_rng(0)
    g = np.repeat(["a", "b", "c"], 100)
    x, z = rng.uniform(0, 10, 300), rng.uniform(size=300) + (g == "b")
    return {"x": x, "g": g, "z": z, "y": np.sin(x) + 3 * z + rng.normal(size=300) * 0.3}


WAVE = {"column": "x", "kind": "smooth"}


def test_groups_that_follow_one_model_do_not_differ_whatever_their_covariates(api):
    result = api.post("fits/additive/grouped", data=three_groups(), y="y", x=[WAVE, "z"], by="g", difference={})
    assert len({group["fit"]["held"]["z"] for group in result["groups"]}) == 1
    # Held at their own medians of z, the groups a and b would be 3 apart.
    assert all(abs(np.mean(one["estimate"])) < 3 * np.mean(one["se"]) < 1 for one in result["differences"])


def test_groups_with_no_common_range_are_named(api):
    data = three_groups()
    data["x"] = data["x"] + 20 * (data["g"] == "c")
    apart = api.post("fits/smoothing-spline/grouped", data=data, y="y", x="x", by="g", difference={})
    together = api.fit("additive", data, y="y", x=[WAVE | {"by": "g"}, "z"], difference={})
    for result in apart, together:
        assert [one["level"] for one in result["differences"]] == ["b"] and "no-overlap" in codes(result)


def test_a_smooth_by_a_category_keeps_to_each_level_s_range(api):
    data = three_groups()
    data["x"] = np.where(data["g"] == "a", data["x"] / 2, data["x"])
    body = {"y": "y", "x": [WAVE | {"by": "g"}, "z"], "hold": {"g": "a"}}
    inside, outside = (api.fit("additive", data, at={"x": [8], "z": [1], "g": [g]}, **body) for g in "ba")
    assert "extrapolation" not in codes(inside) and "extrapolation" in codes(outside)
    assert inside["curve"]["x"][-1] == data["x"][:100].max()


def test_a_curve_is_found_even_if_its_df_is_fixed_far_too_high(api):
    data = three_groups()
    data["y"] = data["y"] - np.sin(data["x"]) + (data["x"] - 5) ** 2 / 50
    fit = api.fit("additive", data, y="y", x=[WAVE | {"k": 40, "df": 38}, "z"])
    assert fit["terms"][0]["nonlinear"]["p_value"] < 1e-6


def test_spread_that_differs_by_level_is_noticed(api):
    data = three_groups()
    data["y"] = 5 * np.sin(data["x"]) + np.random.default_rng(1).normal(size=300) * np.where(data["g"] == "c", 1, 0.3)
    (warning,) = api.fit("additive", data, y="y", x=[WAVE, "g"], noise="plain")["warnings"]
    assert warning["code"] == "uneven-spread" and "'g'" in warning["message"]
    mended = api.fit("additive", data, y="y", x=[WAVE, "g"])
    assert mended["noise"]["spread_follows"] == ["g"] and codes(mended) == []


def test_data_that_go_against_monotone_say_so(api):
    data, x = three_groups(), [WAVE | {"monotone": "increasing"}, "z"]
    fit = api.fit("additive", data, y="y", x=x)
    assert "at-boundary" in codes(fit) and "basis-too-small" not in codes(fit) and fit["terms"][0]["nonlinear"] is None
    assert codes(api.fit("additive", data | {"y": data["y"] + data["x"]}, y="y", x=x)) == []


def test_a_reference_that_selection_drops_is_named(api):
    data = three_groups() | {"idle": np.tile([0, 1, 2], 100)}
    fit = api.fit("additive", data, y="y", x=[WAVE, "z", "idle"], stepwise={"select": "bic"}, reference={"idle": 1})
    assert "column-left-out" in codes(fit)


def test_what_cannot_be_held_or_varied_by_is_refused(api):
    body = {"data": three_groups(), "y": "y"}
    assert "'hold'" in api.refusal("fits/additive", x=[WAVE, "z"], along="x", hold={"x": 1}, **body)
    assert api.fit("additive", x=[WAVE, "z"], hold={"x": 1}, **body)["along"] == "z"
    assert "needs a category" in api.refusal("fits/additive", x=[WAVE | {"by": "z"}], **body)
