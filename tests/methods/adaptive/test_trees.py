"""`cart` and `mart`, against scikit-learn's own pruning and boosting on data that single precision holds exactly."""

import numpy as np
import pytest
from scipy import special
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor
from support import close, codes

BODY = {"x": ["a", "b", "c"], "y": "y", "weights": "w", "min_leaf_rows": 12}


def sample(n=180):
    rng = np.random.default_rng(4)
    x = rng.uniform(size=(n, 3)).astype(np.float32).astype(float)
    y = rng.normal(np.sin(5 * x[:, 0]) + 2 * (x[:, 1] > 0.5) * x[:, 2], 0.4)
    return x, dict(zip("abc", x.T, strict=True)) | {"y": y, "w": rng.uniform(1, 3, n), "fold": np.arange(n) % 3}


def shares(fit):
    return [share for _, share in sorted((one["column"], one["share"]) for one in fit["importance"])]


def test_pruning_and_its_cross_validation_match_refits(api):
    x, data = sample()
    y, w, new = data["y"], data["w"], np.random.default_rng(0).uniform(size=(200, 3))
    fit = api.fit("cart", data, **BODY, cv={"column": "fold"}, at=dict(zip("abc", new.T, strict=True)))

    def grown(lam, rows=slice(None)):
        return DecisionTreeRegressor(min_samples_leaf=12, ccp_alpha=lam, random_state=0).fit(x[rows], y[rows], w[rows])

    path = grown(0).cost_complexity_pruning_path(x, y, w)
    lambdas = path.ccp_alphas[::-1]
    close([one["lambda"] for one in fit["sizes"]], lambdas, 1e-10)
    close([one["deviance"] for one in fit["sizes"]], path.impurities[::-1] * w.sum(), 1e-10)

    middles, held = [1e9, *np.sqrt(lambdas[1:] * lambdas[:-1])], [data["fold"] == k for k in range(3)]
    errors = [sum(w[f] @ (y[f] - grown(lam, ~f).predict(x[f])) ** 2 for f in held) / w.sum() for lam in middles]
    close(fit["cv"]["mean"], errors, 1e-10)
    best = np.argmin(errors)
    chosen = grown(middles[np.argmax(errors <= errors[best] + fit["cv"]["se"][best])])
    assert fit["chosen"] == {"by": "cv-1se", "size": chosen.get_n_leaves()} and chosen.get_n_leaves() > 2
    close(fit["predictions"]["mean"], chosen.predict(new), 1e-10)
    close(shares(fit), chosen.feature_importances_, 1e-10)


def test_the_nodes_describe_the_predictions(api):
    data = sample()[1]
    data |= {"g": np.array(["p", "q", "r"])[data["fold"]], "h": np.array(["no", "yes"])[np.arange(180) % 2]}
    data["y"] += 3 * (data["g"] == "q") + 2 * (data["h"] == "yes")
    fit = api.fit("cart", data, x=["a", "g", "h"], y="y", size=12, at=data)
    reached = {0: np.ones(180, bool)}
    for place, node in enumerate(fit["nodes"]):
        rows = reached[place]
        assert (node["rows"], node["mean"]) == (rows.sum(), pytest.approx(data["y"][rows].mean()))
        if split := node.get("split"):
            values = data[split["column"]]
            met = np.isin(values, split["levels"]) if "levels" in split else values <= split["threshold"]
            reached |= {split["yes"]: rows & met, split["no"]: rows & ~met}
        else:
            assert np.array(fit["predictions"]["mean"])[rows] == pytest.approx(node["mean"])
    assert min(shares(fit)) > 0


@pytest.mark.parametrize(("method", "more"), [("cart", {"size": 2}), ("mart", {"size": 1, "learning_rate": 1})])
def test_values_that_single_precision_would_merge_are_split(api, method, more):
    x = 1.7e9 + np.arange(40.0)
    data, at = {"x": x, "y": 1e-30 * (x > x[16])}, {"x": x[16] + np.array([0, 0.5, 0.51])}
    fit = api.fit(method, data, y="y", at=at, **more, **({"subsample": 1} if method == "mart" else {}))
    close(fit["predictions"]["mean"], [0, 0, 1e-30], 1e-12)


def test_leaves_hold_rates_and_never_call_an_outcome_impossible(api):
    x, exposure = np.repeat([0, 1, 2], 10), np.tile([1.0, 4.0], 15)
    data = {"x": x, "y": np.array([0, 1, 30])[x] * exposure, "o": np.log(exposure)}
    fit = api.fit("cart", data, y="y", family="poisson", offset="o", size=3, at={"x": [0, 1, 2], "o": [0, 0, 0]})
    # The parent of the empty leaf has a rate of 0.5, at which that leaf would expect 12.5 events.
    close(fit["predictions"]["link"], np.log([0.5 / 26, 1, 30]), 1e-12)
    fit = api.fit("cart", {"x": x, "y": 1 * (x == 2)}, y="y", family="binomial", size=2, at={"x": [0, 2]})
    close(fit["predictions"]["mean"], [1 / 3 / (1 + 40 / 3), 1 - 2 / 3 / (1 + 40 / 3)], 1e-12)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_boosting_matches_scikit_learn(api, family):
    x, data = sample()
    data["y"] = data["y"] if family == "gaussian" else 1 * (data["y"] > 0.5)
    fit = api.fit("mart", data, **BODY, family=family, size=15, subsample=1, max_depth=2, at=data)
    kind = GradientBoostingRegressor if family == "gaussian" else GradientBoostingClassifier
    peer = kind(n_estimators=15, max_depth=2, min_samples_leaf=12, random_state=0).fit(x, data["y"], data["w"])
    close(fit["predictions"]["link"], peer.predict(x) if family == "gaussian" else peer.decision_function(x), 1e-9)
    close(shares(fit), peer.feature_importances_, 1e-9)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_boosting_on_two_groups_reaches_their_likelihood_equations(api, family):
    rng = np.random.default_rng(5)
    x, offset = np.arange(60) % 2, rng.normal(size=60)
    y = rng.poisson(np.exp(offset + 3 * x)) if family == "poisson" else rng.binomial(5, special.expit(offset + x)) / 5
    data = {"x": x, "y": y, "o": offset, "w": np.full(60, 5)}
    fit = api.fit(
        "mart", data, y="y", family=family, offset="o", weights="w", subsample=1, learning_rate=1, size=12, at=data
    )
    close(np.bincount(x, fit["predictions"]["mean"]), np.bincount(x, y), 1e-9)


def test_the_number_of_trees_is_cross_validated(api):
    x, data = sample()
    y, w = data["y"], data["w"]
    fit = api.fit("mart", data, **BODY, subsample=1, learning_rate=0.8, max_depth=1, cv={"column": "fold"})
    errors, trees = 0, fit["sizes"][-1]["size"]
    for f in (data["fold"] == k for k in range(3)):
        peer = GradientBoostingRegressor(n_estimators=trees, learning_rate=0.8, max_depth=1, min_samples_leaf=12)
        errors += (np.array(list(peer.fit(x[~f], y[~f], w[~f]).staged_predict(x[f]))) - y[f]) ** 2 @ w[f]
    close(fit["cv"]["mean"][1:], errors / w.sum(), 1e-9)
    assert fit["chosen"] == {"by": "cv-min", "size": 1 + np.argmin(errors)} and trees < 100 and not fit["warnings"]
    assert codes(api.fit("mart", data, **BODY, max_size=3)) == ["at-boundary"]


def test_the_seeds_and_not_the_order_of_rows_decide_subsamples_and_folds(api):
    data = sample()[1]
    backwards = {name: values[::-1] for name, values in data.items()}

    def scores(rows, **more):
        return api.fit("mart", rows, **BODY, max_size=3, **more)["cv"]["mean"]

    assert scores(data) == scores(backwards)
    assert scores(data, seed=1) != scores(data) != scores(data, cv={"folds": 5, "seed": 1})


def test_bounds_on_fields_hold(api):
    assert "learning_rate" in api.refusal("fits/mart", data=sample()[1], y="y", learning_rate=0)
    assert "600" in api.refusal("fits/subset", data=sample()[1], y="y", time_limit=601)
