"""`cart` and `mart` for classes, against scikit-learn and mathematics."""

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy import optimize, special
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import close, codes

LEVELS = np.array(["<b>low", "mid", "top"])
BODY = {"x": ["a", "b"], "y": "y", "weights": "w", "min_leaf_rows": 12, "levels": LEVELS}
EVERY = (
    pytest.mark.parametrize("method", ["cart", "mart"]),
    pytest.mark.parametrize("family", ["multinomial", "ordinal"]),
)


def sample(n=240):
    rng = np.random.default_rng(1)
    x = rng.uniform(size=(n, 2)).astype(np.float32).astype(float)
    y = np.searchsorted([0.3, 1.8], 2.5 * x[:, 0] * (x[:, 1] > 0.3) + rng.logistic(size=n))
    return x, y, {"a": x[:, 0], "b": x[:, 1], "y": LEVELS[y], "w": rng.uniform(1, 3, n), "fold": np.arange(n) % 3}


def chances(fit):
    return np.array([fit["predictions"]["classes"][level]["mean"] for level in fit["levels"]]).T


def test_a_tree_splits_by_gini_and_its_leaves_hold_the_shares(api):
    x, y, data = sample()
    fit = api.fit("cart", data, **BODY, family="multinomial", max_depth=2, size=4, at=data)
    tree = DecisionTreeClassifier(min_samples_leaf=12, max_depth=2).fit(x, y, data["w"])
    close(chances(fit), want := tree.predict_proba(x), 1e-10)
    close(fit["deviance"], -2 * data["w"] @ np.log(want[np.arange(len(y)), y]), 1e-10)
    close(list(fit["nodes"][0]["classes"].values()), np.bincount(y, data["w"]) / data["w"].sum(), 1e-10)


def test_an_ordinal_tree_splits_by_the_squared_error_of_each_cut(api):
    x, y, data = sample()
    fit = api.fit("cart", data, **BODY | {"min_leaf_rows": 25}, family="ordinal", max_depth=2, size=4, at=data)
    tree = DecisionTreeRegressor(min_samples_leaf=25, max_depth=2).fit(x, y[:, None] <= np.arange(2), data["w"])
    close(chances(fit).cumsum(axis=1)[:, :2], tree.predict(x), 1e-10)


def test_the_held_out_deviance_of_the_root_is_that_of_the_other_folds_shares(api):
    _, y, data = sample()
    fit, w, total = api.fit("cart", data, **BODY, family="multinomial", cv={"column": "fold"}), data["w"], 0
    for held in (data["fold"] == k for k in range(3)):
        total -= 2 * w[held] @ np.log(np.bincount(y[~held], w[~held]) / w[~held].sum())[y[held]]
    close(fit["cv"]["mean"][0], total / w.sum(), 1e-10)


def test_boosting_classes_matches_scikit_learn(api):
    x, y, data = sample()
    fit = api.fit("mart", data, **BODY, family="multinomial", size=6, subsample=1, max_depth=2, at=data)
    theirs = GradientBoostingClassifier(n_estimators=6, max_depth=2, min_samples_leaf=12).fit(x, y, data["w"])
    close(chances(fit), theirs.predict_proba(x), 1e-9)


def test_boosting_grades_on_two_groups_reaches_proportional_odds(api):
    x, y, data = sample()
    data |= {"a": (x[:, 0] > 0.5) * 1.0}
    body = BODY | {"x": ["a"], "size": 60, "subsample": 1, "learning_rate": 1}
    fit = api.fit("mart", data, **body, family="ordinal")

    def deviance(b):
        below = special.expit(np.array([-np.inf, b[0], b[0] + np.exp(b[1]), np.inf]) - b[2] * data["a"][:, None])
        return -2 * data["w"] @ np.log(np.diff(below)[np.arange(len(y)), y])

    close(fit["deviance"], optimize.minimize(deviance, np.zeros(3)).fun, 1e-9)


@EVERY[0]
@EVERY[1]
def test_dependence_figures_and_the_saved_model_agree_with_the_predictions(api, method, family):
    data = sample(90)[2] | {"b": np.array(["p", "q", "r"])[np.arange(90) % 3]}
    body = BODY | {"family": family, "size": 5, "partial_dependence": ["a", "b"]}
    fit = api.fit(method, data, **body, figures=True, save_as=f"{method}-{family}", at=data)
    saved = api.post(f"models/{fit['model']['id']}/predict", data={name: data[name] for name in "ab"})
    close(chances(saved | {"levels": LEVELS}), chances(fit), 1e-12)
    for curve in fit["partial_dependence"]:
        moved = api.fit(method, data, **body, at=data | {curve["column"]: [curve["x"][-2]] * 90})
        close([one[-2] for one in curve["classes"].values()], data["w"] @ chances(moved) / data["w"].sum(), 1e-10)
    assert [one.name for one in go.Figure(fit["figures"]["partial-dependence:a"]).data] == [
        "&lt;b&gt;low",
        "mid",
        "top",
    ]
    assert "<b>low" not in str(fit["figures"])


@EVERY[0]
@EVERY[1]
def test_a_class_of_one_row_is_warned_of_and_is_nowhere_impossible(api, method, family):
    data = {"x": np.arange(61.0), "y": np.r_[np.zeros(30), 1, np.full(30, 2)]}
    fit = api.fit(method, data, y="y", family=family, max_size=20, cv={"folds": 3}, at=data)
    assert "few-events" in codes(fit) and None not in fit["cv"]["mean"]
    assert chances(fit).min() > 0 and fit["predictions"]["label"][::60] == ["0", "2"]
    close(chances(fit).sum(axis=1), np.ones(61), 1e-12)


def test_folds_that_share_no_class_are_refused(api):
    data = sample(90)[2]
    detail = api.refusal("fits/cart", data=data | {"fold": data["y"]}, **BODY, family="ordinal", cv={"column": "fold"})
    assert "two classes that each occur in more than one fold" in detail


def test_each_group_has_the_classes_of_its_own_rows(api):
    data = sample()[2]
    data["y"][(data["fold"] == 1) & (data["y"] == "mid")] = "top"
    groups = api.fit("mart/grouped", data, **BODY, family="ordinal", size=3, by="fold")["groups"]
    assert [len(one["fit"]["levels"]) for one in groups] == [3, 2, 3]
