"""Each part of the noise, against R or against mathematics."""

import json

import numpy as np
import pytest
from scipy import special
from support import DATA, close, codes
from support.noisy import KINDS, autoregression, hill

R = json.loads((DATA / "noise_answers.json").read_text(encoding="utf-8"))
NONE = {"spread": "constant", "dispersion": "fixed", "correlation": "none", "subject": "none"}
YEARS = {"y": "flow", "at": {"year": [1880, 1920, 1965]}, "noise": NONE | {"correlation": {"along": "year"}}}


def table(api, name):
    return api.upload(DATA / f"{name}.csv")["id"]


def test_a_named_series_with_gaps_is_generalised_least_squares(api):
    fit = api.fit(
        "regression-spline", table(api, "nile"), x={"column": "year", "kind": "polynomial", "degree": 2}, **YEARS
    )
    assert fit["noise"]["correlation"] == {"along": "year", "rho": pytest.approx(R["gls"]["rho"], abs=0.003), "step": 1}
    close(fit["predictions"]["mean"], R["gls"]["mean"], 1e-4)
    # nlme takes ρ as known.
    assert all(1 < ours / theirs < 1.15 for ours, theirs in zip(fit["predictions"]["se"], R["gls"]["se"], strict=True))


@pytest.mark.parametrize(
    ("method", "x"), [("additive", [{"column": "year", "kind": "smooth"}]), ("smoothing-spline", "year")]
)
def test_reml_chooses_the_smoothness_under_the_series(api, method, x):
    fit = api.fit(method, table(api, "nile"), x=x, **YEARS)
    close([fit["noise"]["correlation"]["rho"]], [R["gamm"]["rho"]], 0.02)
    close([fit["df"]], [R["gamm"]["df"]], 0.02)
    close(fit["predictions"]["mean"], R["gamm"]["mean"], 1e-3)


def test_a_pinned_spline_of_a_given_df_is_the_one_with_every_knot(api):
    rng, n = np.random.default_rng(0), 300
    x = np.linspace(0, 1, n)
    y, noise = hill(x) + autoregression(rng, n, 0.6) / 2, NONE | {"correlation": {"along": "x"}}
    fits = [
        api.fit("smoothing-spline", {"x": x, "y": y}, x="x", y="y", df=df, noise=noise, at={"x": x}) for df in (9, 5, 9)
    ]
    assert fits[0] == fits[2] and fits[0]["noise"] == fits[1]["noise"]
    second = np.diff(np.eye(n), 2, axis=0) * (n - 1)
    band = (4 * np.eye(n - 2) + np.eye(n - 2, k=1) + np.eye(n - 2, k=-1)) / 6 / (n - 1)
    inverse = np.linalg.inv(fits[0]["noise"]["correlation"]["rho"] ** np.abs(np.subtract.outer(range(n), range(n))))
    smoother = np.linalg.solve(inverse + fits[0]["lambda"] * second.T @ np.linalg.solve(band, second), inverse)
    assert np.abs((fits[0]["predictions"]["mean"] - smoother @ y) / fits[0]["predictions"]["se"]).max() < 0.02
    close([np.trace(smoother)], [9], 0.005)


def test_subjects_are_found_and_their_band_is_the_jackknife(api):
    data, body = table(api, "orthodont"), {"x": ["age", "Sex"], "y": "distance"}
    fit = api.fit("additive", data, **body, noise=NONE | {"subject": "auto"})
    assert fit["noise"]["subject"] == {
        "column": "Subject",
        "count": 27,
        "share": pytest.approx(R["lme"]["share"], abs=3e-3),
    }
    close([fit["sigma"]], [R["lme"]["sigma"]], 3e-3)
    rows = api.values({"id": data})
    x = np.column_stack([np.ones(108), rows["age"], np.equal(rows["Sex"], "Male")])
    left_out = [np.not_equal(rows["Subject"], one) for one in set(rows["Subject"])]
    fits = np.array([np.linalg.lstsq(x[kept], np.array(rows["distance"])[kept])[0] for kept in left_out])
    found = [term["coefficients"][0] for term in fit["terms"]]
    close([one["se"] for one in found], np.sqrt(26 * fits.var(axis=0))[1:], 1e-8)
    close([found[0]["estimate"]], [R["lme"]["slope"]], 1e-8)
    close([found[0]["upper"] - found[0]["estimate"]], [found[0]["se"] * special.stdtrit(26, 0.975)], 1e-9)


def test_chicks_numbered_by_diet_are_subjects_and_the_curve_keeps_to_the_rows(api):
    """lme gives diet 3 a gain of 36.5 ± 9.5. The chicks start alike, so weights alone would make it a few grams."""
    diet, data = {"kind": "category", "column": "Diet"}, table(api, "chicks")
    for time in "Time", {"kind": "smooth", "column": "Time", "k": 8}:
        for noise in "auto", {"subject": {"column": "Chick"}, "correlation": "none"}:
            fit = api.fit("additive", data, x=[time, diet], y="weight", noise=noise)
            third = fit["terms"][1]["coefficients"][1]
            assert fit["noise"]["subject"]["column"] == "Chick" and fit["noise"]["spread"] == "varying"
            assert third["estimate"] == pytest.approx(36.5, abs=0.5) and 8 < third["se"] < 12


def test_a_simpler_model_s_aic_is_on_the_fit_s_own_scale(api):
    fit = api.fit("additive", table(api, "quine"), x=["Eth", "Age"], y="Days", family="poisson")
    without = fit["terms"][1]["drop"]
    close([without["aic"] - fit["aic"]], [(without["deviance"] - fit["deviance"]) / R["quasi"]["dispersion"] - 6], 1e-5)


def test_clumped_counts_get_the_quasi_likelihood_s_answers(api):
    body = {"x": ["Eth", "Age"], "y": "Days", "family": "poisson", "at": {"Eth": ["A", "N"], "Age": ["F0", "F2"]}}
    fit, want = api.fit("additive", table(api, "quine"), **body), R["quasi"]
    close([fit["noise"]["dispersion"]], [want["dispersion"]], 1e-6)
    close([fit["predictions"]["link"], fit["predictions"]["se"]], [want["link"], want["se"]], 1e-6)
    close([fit["terms"][1]["drop"]["p_value"]], [want["p_value"]], 1e-5)
    assert codes(fit) == []


@pytest.mark.parametrize("rule", [{"df": 7}, {"lambda": 0.01}, {"select": "gcv"}])
@pytest.mark.parametrize("kind", ["Spread that fans out", "A series, ρ = 0.7", "12 subjects of 20 rows"])
def test_a_given_smoothness_keeps_the_textbook_s_curve(api, kind, rule):
    data = KINDS[kind].table(np.random.default_rng(0))
    auto, plain = (api.fit("smoothing-spline", data, x="x", y="y", noise=one, **rule) for one in ("auto", "plain"))
    assert auto["curve"]["mean"] == plain["curve"]["mean"] and auto["noise"] != plain["noise"]
    assert np.max(np.divide(auto["curve"]["se"], plain["curve"]["se"])) > 1.3


def test_survey_weights_get_the_sandwich_whatever_their_scale(api):
    data = KINDS["Survey weights"].table(np.random.default_rng(0))
    body = {"x": "x", "y": "y", "family": "binomial", "weights": "w", "at": {"x": data["x"]}}
    fit, doubled = (api.fit("regression-spline", data | {"w": k * data["w"]}, **body) for k in (1, 2))
    x, p, w = np.column_stack([np.ones(800), data["x"]]), np.array(fit["predictions"]["mean"]), data["w"]
    bread = np.linalg.inv((x.T * (w * p * (1 - p))) @ x)
    shifts = x @ bread * (w * (data["y"] - p) / (1 - w * p * (1 - p) * (x @ bread * x).sum(axis=1)))[:, None]
    close(fit["predictions"]["se"], np.sqrt(799 * (shifts @ x.T).var(axis=0)), 1e-7)
    close(doubled["predictions"]["se"], fit["predictions"]["se"], 1e-8)


def test_a_table_of_frequencies_is_its_rows(api):
    counts = {
        "x": [1, 1, 2, 2, 3, 3, 4, 4],
        "y": [0, 1] * 4,
        "n": [50, 9, 41, 20, 28, 33, 15, 40],
        "row": list(range(8)),
    }
    rows = {name: np.repeat(counts[name], counts["n"]) for name in "xy"}
    body = {"x": "x", "y": "y", "family": "binomial", "at": {"x": [2.5]}}
    want = api.fit("regression-spline", rows, **body)["predictions"]["se"]
    close(api.fit("regression-spline", counts, weights="n", **body)["predictions"]["se"], want, 1e-8)


def test_separation_gives_firth_s_fit(api):
    """For a table of two by two, that adds a half to every cell."""
    data = {"g": ["a"] * 12 + ["b"] * 20, "y": [0] * 12 + [1] * 11 + [0] * 9}
    body = {"x": ["g"], "y": "y", "at": {"g": ["a", "b"]}}
    fit = api.fit("additive", data, family="binomial", **body)
    close(fit["predictions"]["mean"], [0.5 / 13, 11.5 / 21], 1e-8)
    assert codes(fit) == ["separation"] and "Firth" in fit["warnings"][0]["message"]
    chosen = api.fit("subset", data, family="binomial", size=1, **body)
    close(chosen["predictions"]["mean"], [0.5 / 13, 11.5 / 21], 1e-8)
    close(api.fit("additive", data, family="poisson", **body)["predictions"]["mean"], [0.5 / 12, 11.5 / 20], 1e-8)


@pytest.mark.parametrize(
    ("method", "x"), [("smoothing-spline", "x"), ("additive", [{"column": "x", "kind": "smooth"}])]
)
def test_a_smooth_of_separated_classes_is_finite(api, method, x):
    fit = api.fit(
        method, {"x": np.arange(40), "y": np.arange(40) >= 20}, x=x, y="y", family="binomial", at={"x": [0, 19.5]}
    )
    assert (
        codes(fit) == ["separation"] and -40 < fit["predictions"]["link"][0] < -3 and max(fit["predictions"]["se"]) < 20
    )
    close(fit["predictions"]["mean"][1:], [0.5], 1e-4)


def test_firth_s_curve_never_turns_back_where_a_line_separates(api):
    x = np.random.default_rng(0).normal(size=300)
    fit = api.fit("smoothing-spline", {"x": x, "y": x > 0}, x="x", y="y", family="binomial", at={"x": [-3, -1, 1, 3]})
    assert (np.diff(fit["predictions"]["link"]) > 0).all() and fit["df"] < 2.1


def test_a_series_that_a_rough_curve_hides_is_named_when_it_is_ignored(api):
    data = KINDS["A series, ρ = 0.7"].table(np.random.default_rng(0))
    fit = api.fit("smoothing-spline", data, x="x", y="y", noise={"correlation": "none"})
    assert fit["df"] > 25 and any("says to ignore" in warning["message"] for warning in fit["warnings"])


def test_a_subject_is_preferred_to_a_fact_about_it(api):
    fit = api.fit("regression-spline", table(api, "epil"), x="trt", y="y", family="poisson")
    assert fit["noise"]["subject"]["column"] == "subject"


def test_selection_leaves_no_p_value_but_the_textbook_s(api):
    body = {"data": table(api, "birthwt"), "x": ["age", "lwt", "smoke"], "y": "bwt", "stepwise": {}}
    auto, plain = (api.post("fits/additive", **body, noise=noise)["terms"] for noise in ("auto", "plain"))
    assert auto and all(term[test]["p_value"] is None for term in auto for test in ("test", "drop"))
    assert all(0 < term["test"]["p_value"] < 1 for term in plain)


def test_noise_that_is_ignored_leaves_nothing_sure(api):
    body = {"data": table(api, "mcycle"), "x": "times", "y": "accel", "features": True}
    auto, plain = (api.post("fits/smoothing-spline", **body, noise=noise) for noise in ("auto", "plain"))
    assert codes(auto) == [] and auto["features"]["falling"] and any(one["sure"] for one in auto["features"]["troughs"])
    assert codes(plain) == ["uneven-spread"] and plain["features"]["troughs"] and not plain["features"]["falling"]
    assert not any(one["sure"] for one in plain["features"]["troughs"])


@pytest.mark.parametrize(
    ("noise", "words"),
    [
        ("honest", "'auto', 'plain'"),
        ({"subject": {"column": "Sex"}}, "fewer than 3"),
        ({"subject": {"column": "subject"}}, "Did you mean 'Subject'"),
        ({"correlation": {"along": "Sex"}}, "holds labels"),
        ({"correlation": {"along": "age"}, "subject": {"column": "age"}}, "one value within each 'age'"),
    ],
)
def test_refusals(api, noise, words):
    assert words in api.refusal(
        "fits/smoothing-spline", data=table(api, "orthodont"), x="age", y="distance", noise=noise
    )
