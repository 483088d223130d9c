"""Folds that keep a subject whole, and cut a series into runs."""

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy import signal
from support import application, assert_alike, close, codes
from support.importing import imported

from batten.selection.runs import SeriesRuns

X = ["dose", "a", "b", "c"]
NAMED = {"subject": {"column": "id"}}
VALIDATED = {"path": {"cv": {}}, "lars": {"cv": {}}, "subset": {"cv": {}}, "cart": {}, "mart": {"max_size": 20}}


def patients(seed=0, sd=2.0, count=30):
    """Only the dose matters. a, b and c describe the patient, and so can tell one from another."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(count), 8)
    dose, (*traits, own) = rng.normal(size=len(who)), rng.normal(size=(4, count))[:, who]
    y = 2 * dose + sd * own + rng.normal(size=len(who)) / 2
    return dict(zip(X, [dose, *traits], strict=True)) | {"id": np.char.add("p", who.astype(str)), "y": y}


def series(seed=0, rho=0.8, n=300):
    rng, t = np.random.default_rng(seed), np.arange(n)
    noise = signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=n + 50))[50:]
    return {"t": t, "a": rng.normal(size=n), "y": 2 * np.sin(8 * t / n) + noise}


def test_a_tree_that_remembers_subjects_no_longer_wins(api):
    line = {"name": "truth", "method": "path", "request": {"x": ["dose"], "lambda": 0}}
    tree = {"name": "memory", "method": "cart", "request": {"x": X, "size": 80, "min_leaf_rows": 2}}
    for seed in range(3):
        plain, auto = (
            api.post("compare", data=patients(seed, sd=3), y="y", fits=[line, tree], noise=noise)
            for noise in ("plain", "auto")
        )
        assert (plain["best"], plain["noise"]["subject"]) == ("memory", None)
        assert (auto["best"], auto["noise"]["subject"]["column"], auto["noise"]["subject"]["count"]) == (
            "truth",
            "id",
            30,
        )


def test_a_curve_that_follows_the_drift_no_longer_wins(api):
    fits = [{"name": str(df), "method": "smoothing-spline", "request": {"x": "t", "df": df}} for df in (3, 7, 80)]
    plain, auto = (api.post("compare", data=series(), y="y", fits=fits, noise=noise) for noise in ("plain", "auto"))
    assert (plain["best"], auto["best"]) == ("80", "7")
    assert auto["noise"]["correlation"] == {"along": "t", "rho": pytest.approx(0.8, abs=0.1), "step": 1}


def test_a_comparison_tunes_by_the_subjects_that_it_found_though_rows_are_dropped(api):
    data = patients()
    data["y"] = [None, *data["y"][1:]]
    fits = [{"method": "path", "request": {"x": X, "select": "cv-min"} | cv} for cv in ({}, {"cv": {"group": "id"}})]
    found = api.post("compare", data=data, y="y", fits=fits[:1], cv={"folds": 3})
    given = api.post("compare", data=data, y="y", fits=fits[1:], cv={"folds": 3, "group": "id"}, noise="plain")
    assert_alike(found["fits"], given["fits"])
    assert "another 'noise'" in api.refusal(
        "compare", data=data, y="y", fits=[{"method": "mars", "request": {"noise": "plain"}}]
    )


@pytest.mark.parametrize("method", VALIDATED)
def test_subjects_found_or_named_give_the_folds_of_a_group(api, method):
    data, more = patients(), VALIDATED[method] | {"y": "y"}
    data["y"] = [None, *data["y"][1:]]
    given = api.fit(method, data, **more | {"cv": {"group": "id"}}, noise="plain")
    # Without `x`, a subject that is named is no predictor.
    for fit in api.fit(method, data, x=X, **more), api.fit(method, data, noise=NAMED, **more):
        assert fit["cv"] == given["cv"] and fit["noise"]["subject"]["column"] == "id"


def test_folds_that_are_given_win(api):
    data = patients() | {"fold": np.arange(240) % 4}
    fits = [api.fit("path", data, x=X, y="y", cv={"column": "fold"}, noise=one) for one in ("plain", "auto", NAMED)]
    assert fits[0] == fits[1] == fits[2]


def test_few_subjects_make_few_folds(api):
    assert api.fit("path", patients(count=4), y="y", noise=NAMED, cv={"folds": 10})["cv"]["folds"] == 4
    assert "fewer than 3" in api.refusal("fits/path", data=patients(count=2), y="y", noise=NAMED)


@pytest.mark.parametrize(("method", "rule"), [("path", "bic"), ("lars", "bic"), ("subset", "bic"), ("mars", "gcv")])
def test_a_default_rule_that_counts_rows_gives_way_and_a_given_one_is_warned_of(api, method, rule):
    auto, plain = (api.fit(method, patients(), x=X, y="y", noise=one, figures=True) for one in ("auto", "plain"))
    assert (auto["chosen"]["by"], plain["chosen"]["by"]) == ("cv-min", rule) and go.Figure(auto["figures"]["cv"]).data
    told = api.fit(method, patients(), x=X, y="y", noise=NAMED, select=rule)
    assert told["chosen"] == plain["chosen"] and "autocorrelation" in codes(told) and not told["noise"]["subject"]


def test_mars_predicts_new_subjects_better(api):
    new = {name: values for name, values in patients(1, count=100).items() if name in X}
    auto, plain = (api.fit("mars", patients(), x=X, y="y", noise=one, at=new) for one in ("auto", "plain"))
    errors = [np.mean((fit["predictions"]["mean"] - 2 * new["dose"]) ** 2) for fit in (auto, plain)]
    assert errors[0] < errors[1] / 3


def test_stability_resamples_whole_subjects(api):
    more = {"x": X, "y": "y", "lambda": 0.4, "stability": {"resamples": 10}}
    found, given, plain = (
        api.fit("path", patients(), **more, **own)["stability"]
        for own in ({}, {"cv": {"group": "id"}}, {"noise": "plain"})
    )
    assert found == given != plain


def test_a_series_that_is_no_predictor_has_one_run_to_a_fold(api):
    data, shuffled = series(), np.random.default_rng(0).permutation(300)
    data = {"a": data["a"], "y": data["y"], "day": (np.datetime64("2020-01-01") + data["t"]).astype(str)}
    given = api.fit("path", data | {"fold": np.arange(300) // 30}, y="y", x=["a"], cv={"column": "fold"})
    found = api.fit("path", {name: values[shuffled] for name, values in data.items()}, y="y", x=["a"])
    close(found["cv"]["mean"], given["cv"]["mean"], 1e-12)
    assert found["noise"]["correlation"]["along"] == "day"


def test_runs_are_dealt_round_the_folds_with_short_ends_and_keep_ties_together():
    x = np.arange(480.0)
    # At a correlation of 0.5, 12 rows are worth 4 independent ones.
    assert (SeriesRuns.of("x", x, 10, 0.5, dealt=True).folds(x) == (x + 6) // 12 % 10).all()
    assert SeriesRuns.of("x", x, 480, 0.5, dealt=False).count == 40
    tied = np.repeat([0.0, 1.0], [95, 5])
    assert (SeriesRuns.of("x", tied, 10, 0.5, dealt=False).folds(tied) == tied).all()


@pytest.mark.parametrize("draw", [lambda seed: patients(seed, sd=0), lambda seed: series(seed, rho=0)])
def test_clean_rows_get_the_plain_answer_even_about_a_curved_trend(api, draw):
    def same(data):
        more = {"x": [name for name in data if name not in ("id", "y")], "y": "y", "lambdas": [0.1, 0.01]}
        return api.fit("path", data, **more) == api.fit("path", data, noise="plain", **more)

    assert sum(same(draw(seed)) for seed in range(20)) >= 18


def test_a_subject_that_holds_every_event_causes_no_refusal(api):
    data = patients()
    fit = api.fit("path", data | {"y": 1 * (data["id"] == "p3")}, x=["dose"], y="y", family="binomial")
    assert fit["noise"]["subject"] is None


def test_a_table_in_blocks_follows_its_noise(tmp_path):
    rng, n = np.random.default_rng(0), 1200
    data = patients(count=150) | {
        "t": np.arange(n),
        "drifting": series(n=n)["y"],
        "count": rng.negative_binomial(2, 0.2, n),
    }
    lines = [",".join(data), *(",".join(map(str, row)) for row in zip(*data.values(), strict=True))]
    (file := tmp_path / "rows.csv").write_text("\n".join(lines))
    with application(tmp_path / "store", cache_bytes=0) as api:
        blocks = imported(file, tmp_path / "store").stdout.strip()
        given = api.fit("path", blocks, x=X, y="y", cv={"group": "id"})
        for noise in {"correlation": "none"}, NAMED:
            fit = api.fit("path", blocks, x=X, y="y", noise=noise)
            assert fit["cv"] == given["cv"] and fit["noise"]["subject"]["count"] == 150
        for more in (
            {"x": ["t", "a"], "y": "drifting"},
            {"x": ["a"], "y": "drifting", "noise": {"correlation": {"along": "t"}}},
            {"x": ["a"], "y": "count", "family": "poisson", "lambdas": [0.1, 0.01]},
        ):
            got, want = (api.fit("path", one, **more) for one in (blocks, data))
            assert got["noise"]["correlation"] or got["noise"]["dispersion"] > 3
            assert_alike([got[part] for part in ("noise", "bic")], [want[part] for part in ("noise", "bic")], 1e-7)
            assert_alike(got.get("cv"), want.get("cv"), 1e-9)


def test_a_category_of_periods_causes_no_refusal(api):
    data = series() | {"era": np.char.add("e", (np.arange(300) // 15).astype(str))}
    data["t"] = (np.datetime64("2020-01-01") + data["t"]).astype(str)
    fits = [{"method": "additive", "request": {"x": [name]}} for name in ("a", "era")]
    assert all("score" in fit for fit in api.post("compare", data=data, y="y", fits=fits)["fits"])
