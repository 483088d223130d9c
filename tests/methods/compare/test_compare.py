import numpy as np
import plotly.graph_objects as go
import pytest
from support import close, codes
from support.paths import simulate

LINE = {"name": "line", "method": "additive", "request": {"x": ["x0", "x1"]}}


def with_folds(family, n=90):
    return simulate(family, n, 3) | {"fold": np.arange(n) % 4}


def test_least_squares_left_out_one_at_a_time_is_press(api):
    data = simulate("gaussian", 30, 2)
    result = api.post("compare", data=data, y="y", fits=[LINE], cv={"folds": 30}, figures=True)
    x = np.c_[np.ones(30), data["x0"], data["x1"]]
    hat = x @ np.linalg.pinv(x)
    errors = ((data["y"] - hat @ data["y"]) / (1 - hat.diagonal())) ** 2
    score = result["fits"][0]["score"]
    close([score["held_out"]["mean"], score["held_out"]["se"]], [errors.mean(), errors.std(ddof=1) / 30**0.5], 1e-9)
    close(result["null"]["mean"], data["y"].var() * (30 / 29) ** 2, 1e-9)
    assert score["df"] == 3 and go.Figure(result["figures"]["ranking"]).data


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_each_fold_is_a_fit_of_its_own(api, family):
    data, shared = with_folds(family), {"y": "y", "family": family, "weights": "w", "offset": "o"}
    requests = {
        "smoothing-spline": {"x": "x0"},
        "regression-spline": {"x": {"column": "x0", "kind": "natural", "df": 3}},
        "additive": {"x": [{"column": "x0", "kind": "smooth", "k": 5}, "x1"]},
        "path": {"x": ["x0", "x1", "x2"], "cv": {"folds": 3}},
    }
    fits = [{"method": method, "request": request} for method, request in requests.items()]
    result = api.post("compare", data=data, fits=fits, cv={"column": "fold"}, **shared)
    best = next(one["score"] for one in result["fits"] if one["name"] == result["best"])
    for one in result["fits"]:
        train, test = ({name: v[(data["fold"] == 2) == held] for name, v in data.items()} for held in (False, True))
        mean = np.array(
            api.fit(one["method"], train, at=test, **shared, **requests[one["method"]])["predictions"]["mean"]
        )
        y, score = test["y"], one["score"]
        each = (y - mean) ** 2 if family == "gaussian" else 2 * (y * np.log(np.maximum(y, 1) / mean) - y + mean)
        close(score["held_out"]["folds"][2], np.average(each, weights=test["w"]), 1e-9)
        close(score["difference"]["folds"], np.subtract(score["held_out"]["folds"], best["held_out"]["folds"]), 1e-9)
        assert (score["difference"]["mean"] > 0) == (score["rank"] > 1)


def test_selection_inside_the_folds_finds_nothing_in_noise(api):
    rng = np.random.default_rng(0)
    data = {f"x{j}": rng.normal(size=40) for j in range(300)} | {"y": rng.normal(size=40)}
    result = api.post("compare", data=data, y="y", fits=[{"method": "path", "request": {"df": 11}}])
    assert result["fits"][0]["score"]["held_out"]["mean"] > 0.9 * result["null"]["mean"]


def test_all_fits_share_their_rows(api):
    data = with_folds("binomial") | {"g": ["rare"] + ["a", "b"] * 44 + [None]}
    fits = [LINE, {"method": "path"}, {"method": "smoothing-spline", "request": {"x": "x0", "df": 80}}]
    body = {"y": "y", "family": "binomial", "cv": {"column": "fold"}}
    result = api.post("compare", data=data, fits=fits, **body)
    assert (result["rows"]["used"], result["rows"]["dropped"]) == (89, 1)
    assert codes(result) == ["rows-dropped", "unseen-level"]
    assert "Without fold 1" in result["fits"][2]["error"]["detail"]
    alone = api.post("compare", data={name: values[:-1] for name, values in data.items()}, fits=[LINE], **body)
    folds = [one["fits"][0]["score"]["held_out"]["folds"] for one in (result, alone)]
    assert folds[0][1:] == folds[1][1:] and folds[0][0] != folds[1][0]


@pytest.mark.parametrize(
    ("fits", "words"),
    [
        ([], "at least 1"),
        ([{"method": "paht"}], "Did you mean 'path'"),
        ([{"method": "additive"}], "'fits[0].request.x' is required"),
        ([LINE, {"method": "path", "request": {"df": 0}}], "'fits[1].request.df'"),
        ([{"method": "path", "request": {"y": "x0"}}], "another 'y'"),
        ([{"method": "path", "request": {"x": ["X0"]}}], "Did you mean 'x0'"),
        ([{"method": "path", "request": 3}], "'fits[0].request'"),
        ([LINE, LINE], "named 'line'"),
    ],
)
def test_refusals(api, fits, words):
    assert words in api.refusal("compare", data=with_folds("gaussian"), y="y", fits=fits)


def subjects():
    """Near copies of each subject's row, with a response that no predictor explains."""
    rng = np.random.default_rng(0)
    own = np.repeat(rng.normal(size=(30, 13)), 6, axis=0) + 0.01 * rng.normal(size=(180, 13))
    return {f"x{j}": own[:, j] for j in range(12)} | {"y": own[:, 12], "s": [f"P{i // 6}" for i in range(180)]}


@pytest.mark.parametrize("method", ["path", "lars", "subset", "cart"])
def test_whole_groups_are_kept_in_the_folds_that_a_rule_implies(api, method):
    rule = {"select": "cv-min"}
    fits = [{"method": method, "request": rule | cv} for cv in ({}, {"cv": {"group": "s"}})]
    result = api.post("compare", data=subjects(), y="y", cv={"group": "s", "folds": 3}, fits=fits)
    implied, given = (fit["score"]["held_out"] for fit in result["fits"])
    assert implied == given
    close(result["null"]["difference"]["folds"], np.subtract(result["null"]["folds"], given["folds"]), 1e-12)


def test_a_predictor_that_is_also_the_group_is_named(api):
    fits = [{"method": "additive", "request": {"x": ["x0", "s"]}}]
    assert "levels of 's' occur in no other" in api.refusal(
        "compare", data=subjects(), y="y", cv={"group": "s"}, fits=fits
    )
