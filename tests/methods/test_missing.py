"""Filling is held to fits of tables that were filled by hand."""

import numpy as np
import pytest
from support import assert_alike, close, codes

N = 60
FOLD = np.arange(N) % 3
REQUESTS = {
    "smoothing-spline": {"x": "a", "df": 4},
    "regression-spline": {"x": {"kind": "natural", "column": "a", "df": 3}},
    "additive": {"x": [{"kind": "log", "column": "a"}, "b", "g"]},
    "path": {"x": ["a", "b", "g"], "lambdas": [0.01]},
    "lars": {"x": ["a", "b", "g"], "lambda_": 0.01},
    "subset": {"x": ["a", "b", "g"], "size": 3},
    "mars": {"x": ["a", "b", "g"]},
    "cart": {"x": ["a", "b", "g"], "size": 6},
    "mart": {"x": ["a", "b", "g"], "size": 5},
}


def table(holes=15):
    """The first fold has far larger values of `a`, so its mean depends on which rows it is learnt from."""
    random = np.random.default_rng(0)
    a, b, g = random.uniform(1, 3, N) + 4 * (FOLD == 0), random.normal(size=N), random.choice(["u", "v"], N).tolist()
    y = a + 2 * b + 3 * (np.arange(N) < 6) + random.normal(0, 0.3, N)
    a[:holes] = np.nan
    return {"a": a, "b": b, "g": [None] * min(holes, 6) + g[min(holes, 6) :], "y": y, "fold": FOLD}


def by_hand(data, rows=slice(None)):
    a = np.where(np.isnan(data["a"]), np.nanmean(data["a"][rows]), data["a"])
    return data | {"a": a, "g": [label or "zz" for label in data["g"]]}


def part(data, rows):
    return {name: np.asarray(values)[rows].tolist() for name, values in data.items()}


@pytest.mark.parametrize("method", REQUESTS)
def test_a_fit_and_its_model_fill_with_the_means_of_the_rows_used(api, method):
    data, body = table(), {"y": "y", "noise": "plain", **REQUESTS[method]}
    data["y"][-1] = np.nan
    whole, at = by_hand(data, slice(-1)), {"a": [None, 2], "b": [1, None], "g": ["u", None]}
    filled = {"a": [whole["a"][0], 2], "b": [1, data["b"][:-1].mean()], "g": ["u", "zz"]}
    fit = api.fit(method, data, missing="fill", at=at, save_as="filled", **body)
    want = api.fit(method, whole, at=filled, **body)
    close(fit["predictions"]["mean"], want["predictions"]["mean"], 1e-7)
    assert fit["rows"] == {
        "used": N - 1,
        "dropped": 1,
        "costliest": {"column": "y", "missing": 1},
        "filled": 15 if "spline" in method else 21,
        "most_filled": {"column": "a", "missing": 15},
    }
    saved = api.post("models/filled/predict", data=at)
    assert_alike(saved["predictions"], fit["predictions"], 1e-9)
    assert "values-filled" in codes(fit) and codes(saved).count("values-filled") == 1


@pytest.mark.parametrize(
    ("method", "holes", "missing", "used"),
    [
        ("path", 6, None, 54),
        ("path", 7, None, 60),
        ("cart", 7, None, 60),
        ("path", 7, "drop", 53),
        ("additive", 7, None, 53),
    ],
)
def test_the_default_fills_only_to_save_over_a_tenth(api, method, holes, missing, used):
    at = {"a": [None], "b": [0], "g": ["u"]}
    fit = api.fit(method, table(holes), y="y", missing=missing, at=at, **REQUESTS[method])
    assert fit["rows"]["used"] == used and (fit["predictions"]["mean"] == [None]) == (used < N)
    assert fit["rows"].get("costliest") == (None if used == N else {"column": "a", "missing": holes})


def test_only_predictors_are_filled(api):
    data = table(0) | {name: np.arange(N) % 10 + 1.0 for name in ("w", "offset", "subject")} | {"fold": FOLD * 1.0}
    for place, name in enumerate(["y", "w", "offset", "subject", "fold"]):
        data[name][4 * place : 4 * place + 4] = np.nan
    roles = {"weights": "w", "offset": "offset", "cv": {"column": "fold"}, "noise": {"subject": {"column": "subject"}}}
    fit = api.fit("path", data, y="y", x=["a", "subject"], missing="fill", lambdas=[1], **roles)
    assert (fit["rows"]["used"], "filled" in fit["rows"]) == (N - 20, False)


def held_out_error(api, method, data, leaky=False, **body):
    total = 0
    for fold in range(3):
        own = by_hand(data, slice(None) if leaky else fold != FOLD)
        fit = api.fit(method, part(own, fold != FOLD), y="y", at=part(own, fold == FOLD), noise="plain", **body)
        total += np.sum((data["y"][fold == FOLD] - fit["predictions"]["mean"]) ** 2)
    return total / N


NATURAL = {"kind": "natural", "column": "a", "df": 2}


@pytest.mark.parametrize(
    ("method", "body", "place"),
    [
        ("path", {"x": ["a", "b"], "lambdas": [0.01]}, 0),
        ("path", {"x": [NATURAL, {"kind": "log", "column": "a", "name": "log"}], "lambdas": [0.01]}, 0),
        ("subset", {"x": ["a", "b"], "size": 2}, 2),
        ("mart", {"x": ["a"], "size": 4, "subsample": 1, "learning_rate": 0.5}, 4),
    ],
)
def test_each_fold_learns_its_own_means(api, method, body, place):
    fit = api.fit(method, table(), y="y", cv={"column": "fold"}, **body)
    honest, leaky = (held_out_error(api, method, table(), leaky, **body) for leaky in (False, True))
    assert fit["cv"]["mean"][place] == pytest.approx(honest, rel=1e-6) != pytest.approx(leaky, rel=1e-3)


def test_so_does_each_fold_of_a_tree(api):
    """With one split, the second subtree of every fold is its whole tree."""
    data, body = table(), {"x": ["a"], "max_depth": 1, "size": 2}
    data["y"] -= 2 * data["b"]
    fit = api.fit("cart", data, y="y", cv={"column": "fold"}, **body)
    honest, leaky = (held_out_error(api, "cart", data, leaky, **body) for leaky in (False, True))
    assert fit["cv"]["mean"][1] == pytest.approx(honest) != pytest.approx(leaky, rel=1e-3)


def test_and_each_fold_of_a_comparison(api):
    body = {"data": table(), "y": "y", "cv": {"column": "fold"}, "noise": "plain"}
    fits = [{"method": "additive", "request": {"x": ["a", "b", "g"]}}, {"method": "subset", "request": {"size": 3}}]
    result = api.post("compare", fits=fits, missing="fill", **body)
    honest = held_out_error(api, "additive", table(), x=["a", "b", "g"])
    assert [one["score"]["held_out"]["mean"] for one in result["fits"]] == pytest.approx([honest] * 2)
    assert [api.post("compare", fits=own, **body)["rows"]["used"] for own in (fits, fits[1:])] == [45, 60]


@pytest.mark.parametrize("term", ["c", {"kind": "natural", "column": "c", "df": 2}])
def test_a_column_may_be_empty_in_a_fold(api, term):
    data = table(0) | {"c": np.where(FOLD == 0, np.arange(N), np.nan)}
    fit = api.fit("path", data, y="y", x=["b", term], cv={"column": "fold"}, lambdas=[0.1])
    assert np.isfinite(fit["cv"]["mean"]).all() and fit["rows"]["filled"] == 40


def test_an_empty_column_is_a_constant_or_is_refused(api):
    data = table(0) | {"c": [None] * N}
    assert {"values-filled", "constant-column"} <= set(codes(api.fit("subset", data, y="y", x=["b", "c"])))
    for x in ["c"], ["b", {"kind": "log", "column": "c"}]:
        assert "'c' has no value" in api.refusal("fits/subset", data=data, y="y", x=x)


def test_the_missing_level_is_no_label_of_the_data_and_no_baseline(api):
    data = {"g": ["(Missing)", "b", None] * 4, "code": [10, 10, 2, 2, None, None] * 2}
    data["y"] = np.tile([1, 2, 4], 4) + np.tile([10, 10, 0, 0, 30, 30], 2)
    at = {"g": [None, "(missing)", "b"], "code": [2, None, 7]}
    x = ["g", {"kind": "category", "column": "code"}]
    fit = api.fit("subset", data, y="y", x=x, size=2, at=at, save_as="levels")
    assert fit["chosen"]["coefficients"] == pytest.approx(
        {"g=b": 1, "g=(missing 2)": 3, "code=10": 10, "code=(missing)": 30}
    )
    for reply in fit, api.post("models/levels/predict", data=at):
        assert reply["predictions"]["mean"] == [pytest.approx(4), pytest.approx(31), None]
    assert [(one["type"], one["levels"]) for one in api.get("models/levels")["inputs"]][1] == ("number", ["2", "10"])


def test_a_label_that_the_fit_never_lacked_gives_no_prediction(api):
    at = {"a": [None, 2], "g": ["u", None]}
    fit = api.fit("additive", table(0), y="y", x=["a", "g"], missing="fill", at=at)
    assert [one is None for one in fit["predictions"]["mean"]] == [False, True] and "unseen-level" in codes(fit)


def test_each_group_has_its_own_means_after_the_filter(api):
    data, where = table(), [{"column": "b", "above": -1}]
    body = {"y": "y", "x": ["a"], "missing": "fill", "noise": "plain"}
    result = api.fit("additive/grouped", data, by="fold", where=where, save_as="each", **body)
    got = api.post("models/each/predict", data={"fold": [0, 1, 2], "a": [None] * 3})["predictions"]["mean"]
    # A line passes through the means.
    close(got, [data["y"][(fold == FOLD) & (data["b"] > -1)].mean() for fold in range(3)], 1e-9)
    assert result["rows"]["filled"] == np.isnan(data["a"][data["b"] > -1]).sum()
